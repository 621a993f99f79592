// A proxy in front of an object store, which delays, logs and spoils requests.
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { signForAws } from '../../src/storage/remote/s3/signature.ts';
import type { Options } from '../../src/types/options.ts';
import { LOOPBACK } from '../peers/servers.ts';
import { S3_KEYS, s3OptionsAt } from './server.ts';

export interface CannedReply {
  readonly status: number;
  /** It becomes an S3 error document, unless there is a `body`. */
  readonly code?: string;
  readonly body?: string;
  readonly headers?: Readonly<Record<string, string>>;
}

export type Fault =
  | 'error' // 500, and the store never sees the request
  | 'slow-down' // 503 SlowDown, likewise
  | 'reset' // the connection is cut, likewise
  | 'stall' // no reply ever, likewise
  | 'lost-reply' // the store carries it out, and then the connection is cut
  | 'late-error' // the store carries it out, and the reply is 500
  | 'cut-body' // the reply breaks off half-way
  | 'ignore-condition' // the store does not see If-None-Match
  | CannedReply;

export interface LoggedRequest {
  readonly method: string;
  /** Decoded, and without the bucket. For a listing it is the prefix. */
  readonly key: string;
  readonly isListing: boolean;
  readonly query: Readonly<Record<string, string>>;
  readonly headers: http.IncomingHttpHeaders;
  readonly range: string | undefined;
  /** By `performance.now()`. */
  readonly start: number;
  /** When the reply began to leave; infinite until then. */
  end: number;
  status?: number | undefined;
  /** Of the reply's body. */
  bytes: number;
  fault?: Fault | undefined;
}

export interface S3Proxy extends AsyncDisposable {
  readonly endpoint: string;
  /** Those of a catalog that goes through the proxy. */
  readonly options: Options;
  /** In order of arrival. It may be emptied. */
  readonly requests: LoggedRequest[];
  /** Added to each request. */
  delayMillis: number;
  /** Chooses each request's fault. It may also hold a request back, or act before it goes on. */
  inject: (request: LoggedRequest) => Fault | undefined | Promise<Fault | undefined>;
  stop(): Promise<void>;
}

const CANNED: Partial<Record<Fault & string, CannedReply>> = {
  error: { status: 500, code: 'InternalError' },
  'slow-down': { status: 503, code: 'SlowDown' },
};

export async function startProxy(store: { readonly endpoint: string }, { delayMillis = 0 } = {}): Promise<S3Proxy> {
  const agent = new http.Agent({ keepAlive: true });
  const server = http.createServer({ keepAliveTimeout: 60_000 }, (incoming, outgoing) => {
    serve(incoming, outgoing).catch(() => outgoing.destroy());
  });
  await once(server.listen(0, LOOPBACK).unref(), 'listening');
  const endpoint = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  const stop = async (): Promise<void> => {
    server.close().closeAllConnections();
    agent.destroy();
    await once(server, 'close');
  };
  const proxy: S3Proxy = {
    endpoint,
    options: s3OptionsAt(endpoint),
    requests: [],
    delayMillis,
    inject: () => undefined,
    stop,
    [Symbol.asyncDispose]: stop,
  };

  async function serve(incoming: http.IncomingMessage, outgoing: http.ServerResponse): Promise<void> {
    const logged = describe(incoming);
    proxy.requests.push(logged);
    const [body] = await Promise.all([buffer(incoming), proxy.delayMillis > 0 && setTimeout(proxy.delayMillis)]);
    const fault = await proxy.inject(logged);
    logged.fault = fault;
    if (fault === 'stall') return;
    const canned = typeof fault === 'string' ? CANNED[fault] : fault;
    if (canned || fault === 'reset') return spoil(logged, outgoing, canned);

    const headers = fault === 'ignore-condition' ? withoutCondition(incoming, logged, body) : incoming.headers;
    const forwarded = http.request(store.endpoint, { method: incoming.method, path: incoming.url, headers, agent });
    const [reply] = (await once(forwarded.end(body), 'response')) as [http.IncomingMessage];
    forwarded.on('error', () => outgoing.destroy());
    if (fault === 'lost-reply' || fault === 'late-error') {
      await buffer(reply);
      return spoil(logged, outgoing, fault === 'late-error' ? CANNED.error : undefined);
    }
    Object.assign(logged, { status: reply.statusCode, end: performance.now() });
    outgoing.writeHead(reply.statusCode!, reply.headers);
    if (fault === 'cut-body') {
      const whole = await buffer(reply);
      outgoing.write(whole.subarray(0, whole.length >> 1), () => outgoing.destroy());
      return;
    }
    reply.on('data', (chunk: Buffer) => {
      logged.bytes += chunk.length;
    });
    outgoing.once('close', () => reply.destroy());
    reply.on('error', () => outgoing.destroy()).pipe(outgoing);
  }
  return proxy;
}

/** The longest chain of requests in which each began after the one before had its reply. */
export function sequentialRoundTrips(requests: readonly LoggedRequest[]): number {
  let [trips, reached] = [0, Number.NEGATIVE_INFINITY];
  for (const { start, end } of requests.toSorted((a, b) => a.end - b.end)) {
    if (start >= reached) [trips, reached] = [trips + 1, end];
  }
  return trips;
}

function describe({ method = '', url = '', headers }: http.IncomingMessage): LoggedRequest {
  const [path = '', search] = url.split('?');
  const query = Object.fromEntries(new URLSearchParams(search));
  const key = decodeURIComponent(path.split('/').slice(2).join('/'));
  const isListing = method === 'GET' && key === '';
  const times = { start: performance.now(), end: Number.POSITIVE_INFINITY };
  return {
    method,
    key: isListing ? (query.prefix ?? '') : key,
    isListing,
    query,
    headers,
    range: headers.range,
    ...times,
    bytes: 0,
  };
}

/** Sends the reply, or without one cuts the connection. */
function spoil(logged: LoggedRequest, outgoing: http.ServerResponse, reply: CannedReply | undefined): void {
  Object.assign(logged, { status: reply?.status, end: performance.now() });
  const body = reply?.body ?? `<Error><Code>${reply?.code}</Code><Message>An injected fault.</Message></Error>`;
  if (reply) outgoing.writeHead(reply.status, reply.headers).end(body);
  else outgoing.destroy();
}

/** The condition is signed, so the request needs a new signature. */
function withoutCondition(
  incoming: http.IncomingMessage,
  logged: LoggedRequest,
  body: Buffer,
): http.OutgoingHttpHeaders {
  const { 'if-none-match': condition, authorization: _, host = '', ...rest } = incoming.headers;
  if (condition === undefined) return incoming.headers;
  const [{ method, query }, path] = [logged, incoming.url!.split('?')[0]!];
  const headers = Object.fromEntries(Object.entries(rest).filter(([name]) => name.startsWith('x-amz-')));
  const unsigned = { method, host, path, query, headers: headers as Record<string, string>, body };
  return { ...rest, ...signForAws({ ...unsigned, region: 'us-east-1', time: Date.now() }, S3_KEYS, 's3') };
}
