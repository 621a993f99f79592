// A client of the REST API of Flink's SQL Gateway.
import { parse as parseJson } from 'lossless-json';
import type { Submission } from '../jobs/hand-over.ts';
import { exchange, type HttpReply, type HttpRequest, NetworkError } from '../storage/remote/http/exchange.ts';
import type { Environment } from '../types/environment.ts';
import { invalid, LochanError } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
import { flinkFailure } from './failure.ts';

/** A row as Flink's `json` format writes it. Numbers are their text, so that none loses a digit. */
export interface GatewayRow {
  readonly kind: 'INSERT' | 'UPDATE_BEFORE' | 'UPDATE_AFTER' | 'DELETE';
  readonly fields: readonly unknown[];
}

interface Page {
  readonly resultType: 'NOT_READY' | 'PAYLOAD' | 'EOS';
  readonly results?: { readonly data: readonly GatewayRow[] };
  readonly nextResultUri?: string | null;
}

const TIMEOUTS = { connectMillis: 5000, idleMillis: 120_000 };
const POLL_MILLIS = { first: 5, longest: 250 };

export class Gateway {
  /** Without a closing slash. */
  readonly url: string;
  private settings: Options | undefined;
  private readonly plans = new Map<string, string>();

  constructor(
    url: string,
    readonly environment: Environment,
  ) {
    const parsed = URL.canParse(url) ? new URL(url) : undefined;
    if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password || parsed.search)
      throw invalid(
        "a cluster is named by the URL of its SQL Gateway, such as 'http://flink:8083', without a password",
      );
    this.url = `${parsed.origin}${parsed.pathname.replace(/\/+$/, '')}`;
  }

  /** Proves that a gateway answers. */
  async check(): Promise<void> {
    await this.request('GET', '/v2/info');
  }

  /** The cluster's own configuration. */
  async clusterSettings(): Promise<Options> {
    if (this.settings) return this.settings;
    const session = await this.open();
    const settings = await session.settings().finally(() => session.close());
    this.settings = settings;
    return settings;
  }

  private async open(settings: Options = {}): Promise<GatewaySession> {
    const body = { sessionName: 'lochan', properties: settings };
    const { sessionHandle } = await this.request<{ sessionHandle: string }>('POST', '/v2/sessions', body);
    return new GatewaySession(this, `/v2/sessions/${sessionHandle}`);
  }

  /** Gives the statement's rows as they come, from a session of its own. Ending the loop cancels a query. */
  async *stream(submission: Submission, signal?: AbortSignal): AsyncGenerator<readonly GatewayRow[]> {
    const session = await this.open(submission.settings);
    try {
      for (const declaration of submission.declarations) await session.rows(declaration, signal);
      yield* session.pages(submission.statement, signal);
    } finally {
      await session.close();
    }
  }

  rows(submission: Submission, signal?: AbortSignal): Promise<GatewayRow[]> {
    return allRows(this.stream(submission, signal));
  }

  /** Flink's plan for a query or for INSERTs. */
  async explain({ settings, declarations, statement }: Submission, signal?: AbortSignal): Promise<string> {
    const asked = { settings, declarations, statement: `EXPLAIN ${statement.replace(/^EXECUTE /, '')}` };
    const key = JSON.stringify(asked);
    if (!this.plans.has(key)) this.plans.set(key, String((await this.rows(asked, signal))[0]?.fields[0]));
    return this.plans.get(key)!;
  }

  async request<Reply>(method: HttpRequest['method'], path: string, body?: object): Promise<Reply> {
    const origin = new URL(this.url + path);
    const headers = { 'content-type': 'application/json' };
    const request = { origin, method, target: origin.pathname + origin.search, headers };
    const reply = await exchange({ ...request, body: body && Buffer.from(JSON.stringify(body)) }, TIMEOUTS).catch(
      (error) => Promise.reject(error instanceof NetworkError ? this.unreachable(error.message) : error),
    );
    const json = objectIn(reply);
    if (json && reply.status === 200) return json as Reply;
    if (Array.isArray(json?.errors) && reply.status !== 404) throw flinkFailure(json.errors.join('\n'));
    throw this.unreachable(`something else answers there, with status ${reply.status}`);
  }

  private unreachable(reason: string): LochanError {
    return new LochanError(
      'unavailable',
      `cannot reach a Flink SQL Gateway at ${this.url}: ${reason}. Install Flink 1.20, put paimon-flink-1.20 and Hadoop's client jars into its lib/, and run 'bin/sql-gateway.sh start -Dsql-gateway.endpoint.rest.address=HOST'. It listens on port 8083, not on the web interface's 8081`,
    );
  }
}

class GatewaySession {
  constructor(
    private readonly gateway: Gateway,
    private readonly path: string,
  ) {}

  async settings(): Promise<Options> {
    return (await this.gateway.request<{ properties: Options }>('GET', this.path)).properties;
  }

  /** A page is empty while a running query has nothing new. */
  async *pages(statement: string, signal?: AbortSignal): AsyncGenerator<readonly GatewayRow[]> {
    const { gateway, path } = this;
    signal?.throwIfAborted();
    const started = await gateway.request<{ operationHandle: string }>('POST', `${path}/statements`, { statement });
    let next: Page['nextResultUri'] = `${path}/operations/${started.operationHandle}/result/0?rowFormat=JSON`;
    for (let rest = POLL_MILLIS.first; next; ) {
      const page: Page = await gateway.request<Page>('GET', next);
      const rows = page.results?.data ?? [];
      if (page.resultType === 'PAYLOAD') yield rows;
      next = page.nextResultUri;
      rest = rows.length > 0 ? POLL_MILLIS.first : Math.min(rest * 2, POLL_MILLIS.longest);
      if (next && rows.length === 0) await gateway.environment.sleep(rest, signal).catch(() => undefined);
      signal?.throwIfAborted();
    }
  }

  rows(statement: string, signal?: AbortSignal): Promise<GatewayRow[]> {
    return allRows(this.pages(statement, signal));
  }

  /** It never fails, as the gateway drops an idle session by itself. */
  async close(): Promise<void> {
    await Promise.allSettled([this.gateway.request('DELETE', this.path)]);
  }
}

async function allRows(pages: AsyncIterable<readonly GatewayRow[]>): Promise<GatewayRow[]> {
  const all = [];
  for await (const rows of pages) all.push(rows);
  return all.flat();
}

function objectIn({ body }: HttpReply): Readonly<Record<string, unknown>> | undefined {
  try {
    return parseJson(body.toString(), null, (digits) => digits) as Record<string, unknown>;
  } catch {
    return undefined;
  }
}
