// One request and its reply, on connections that stay open. It uses node:http, because fetch costs several times the
// CPU, and fails on the `100 Continue` that a Hadoop data node sends unasked.

import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import http from 'node:http';
import https from 'node:https';
import { invalid, LochanError, messageOf } from '../../../types/errors.ts';
import type { ByteRange } from '../../file-store.ts';

export interface FileSlice extends ByteRange {
  readonly file: string;
}

export type Body = Uint8Array | FileSlice;
export type Headers = Readonly<Record<string, string>>;

export interface HttpRequest {
  readonly origin: URL;
  readonly method: 'GET' | 'HEAD' | 'PUT' | 'POST' | 'DELETE';
  /** Encoded, with the query. */
  readonly target: string;
  readonly headers?: Headers | undefined;
  readonly body?: Body | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Takes the body of a successful reply. Gathering a large one would cost more CPU than all else in its download. */
  readonly receive?: ((bytes: Buffer, at: number, status: number) => void) | undefined;
}

export interface HttpReply {
  readonly status: number;
  readonly headers: http.IncomingHttpHeaders;
  /** Empty if `receive` took it. */
  readonly body: Buffer;
}

export interface Timeouts {
  readonly connectMillis: number;
  /** How long no byte may move. A slow transfer of any length is in order. */
  readonly idleMillis: number;
}

export class NetworkError extends Error {
  /** The service may have got the request. */
  readonly wasSent: boolean;

  constructor(reason: string, wasSent: boolean) {
    super(reason);
    this.wasSent = wasSent;
  }
}

/** S3 closes a connection that has been idle for 20 s, and a request that meets the closing is lost. */
const POOL = { keepAlive: true, timeout: 15_000 };
const TRANSPORTS = {
  plain: { request: http.request, agent: new http.Agent(POOL), connected: 'connect' },
  secure: { request: https.request, agent: new https.Agent(POOL), connected: 'secureConnect' },
};
const UPLOAD_CHUNK = 1 << 20;

const REASONS: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was cut',
  EPIPE: 'the connection was cut',
  ENOTFOUND: 'the host name is unknown',
  EAI_AGAIN: 'the host name could not be looked up',
  HPE_INVALID_CONSTANT: 'it does not speak HTTP',
  EPROTO: 'it does not speak TLS (is it http:// rather than https://?)',
};

/** A string is a local file. */
export async function bodyOf(content: Uint8Array | string): Promise<Body> {
  if (typeof content !== 'string') return content;
  const { size } = await stat(content).catch((error: unknown) => Promise.reject(unreadable(error)));
  return { file: content, offset: 0, length: size };
}

/** Empty if the body is not JSON, as a gateway's error page is not. */
export function jsonOf<Shape>(body: Buffer): Partial<Shape> {
  try {
    return JSON.parse(body.toString()) ?? {};
  } catch {
    return {};
  }
}

export function exchange(request: HttpRequest, timeouts: Timeouts): Promise<HttpReply> {
  const { origin, body } = request;
  const transport = origin.protocol === 'https:' ? TRANSPORTS.secure : TRANSPORTS.plain;
  return new Promise((resolve, reject) => {
    const outgoing = open(request, transport);
    let wasSent = false;
    let hasFailed = false;
    const fail = (error: NodeJS.ErrnoException): void => {
      hasFailed = true;
      outgoing.destroy();
      if (error instanceof LochanError) reject(error);
      else reject(new NetworkError(reasonOf(error), wasSent));
    };
    outgoing.on('error', fail);
    outgoing.once('socket', (socket) => {
      const onConnected = (): void => {
        wasSent = true;
        outgoing.setTimeout(timeouts.idleMillis, () => fail(new Error(`no reply for ${timeouts.idleMillis / 1000} s`)));
      };
      if (outgoing.reusedSocket) return onConnected();
      // After a busy spell timers run before sockets, so the connection gets one more turn of the loop.
      const giveUp = (): unknown => wasSent || fail(new Error(`no connection in ${timeouts.connectMillis / 1000} s`));
      const timer = setTimeout(() => setImmediate(giveUp), timeouts.connectMillis);
      outgoing.once('close', () => clearTimeout(timer));
      socket.once(transport.connected, onConnected);
    });
    outgoing.once('response', (incoming) => {
      const status = incoming.statusCode!;
      const receive = status < 300 ? request.receive : undefined;
      const chunks: Buffer[] = [];
      let at = 0;
      incoming.on('error', fail);
      incoming.on('data', (chunk: Buffer) => {
        if (!receive) return void chunks.push(chunk);
        // Whoever gave the request up may have closed what the bytes go to.
        if (hasFailed) return;
        try {
          receive(chunk, at, status);
          at += chunk.length;
        } catch (error) {
          fail(error as Error);
        }
      });
      incoming.once('end', () => {
        // A refusal may come before the whole body has gone.
        if (!outgoing.writableEnded) outgoing.destroy();
        const bytes = chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks);
        resolve({ status, headers: incoming.headers, body: bytes });
      });
    });
    if (body === undefined || body instanceof Uint8Array) outgoing.end(body);
    else sendSlice(body, outgoing, fail);
  });
}

function open(request: HttpRequest, transport: (typeof TRANSPORTS)['plain' | 'secure']): http.ClientRequest {
  const { origin, method, target, headers, body, signal } = request;
  const length = method === 'PUT' || method === 'POST' ? { 'content-length': body?.length ?? 0 } : {};
  try {
    return transport.request({
      agent: transport.agent,
      hostname: origin.hostname.replace(/^\[|]$/g, ''),
      port: origin.port,
      method,
      path: target,
      headers: { 'user-agent': 'lochan', ...length, ...headers },
      signal,
    });
  } catch (error) {
    throw invalid(`an option or a credential for ${origin.origin} cannot be sent: ${messageOf(error)}`);
  }
}

function sendSlice({ file, offset, length }: FileSlice, to: http.ClientRequest, fail: (error: Error) => void): void {
  if (length === 0) return void to.end();
  const source = createReadStream(file, { start: offset, end: offset + length - 1, highWaterMark: UPLOAD_CHUNK });
  source.on('error', (cause) => fail(unreadable(cause)));
  to.once('close', () => source.destroy());
  source.pipe(to);
}

function reasonOf({ code = '', message }: NodeJS.ErrnoException): string {
  if (/SELF_SIGNED|^UNABLE_TO_/.test(code)) return `${message} (NODE_EXTRA_CA_CERTS names an authority to trust)`;
  return REASONS[code] ?? (message || code);
}

function unreadable(cause: unknown): LochanError {
  return new LochanError('unavailable', `cannot upload a local file: ${messageOf(cause)}`, { cause });
}
