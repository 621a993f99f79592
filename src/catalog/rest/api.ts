import type { JsonObject } from '../../format/json.ts';
import { machineCredentials } from '../../storage/machine-credentials.ts';
import { requireSafeName } from '../../storage/names.ts';
import type { Headers } from '../../storage/remote/http/exchange.ts';
import type { TableContext } from '../../table/table.ts';
import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import type { ObjectId } from '../catalog.ts';
import { catalogOptions } from '../options.ts';
import { Authenticator } from './auth/authenticator.ts';
import { restOptions } from './options.ts';
import { formEncode } from './protocol/names.ts';
import { Refusal, type Request, Transport } from './transport.ts';

/** The steps of a path after the catalog's prefix, not encoded. */
export type Route = readonly string[];

const HEADER_PREFIX = 'header.';

export function databaseRoute(database: string): Route {
  return ['databases', requireSafeName(database, 'database')];
}

export function objectRoute(kind: 'table' | 'view', { database, name }: ObjectId): Route {
  return [...databaseRoute(database), `${kind}s`, requireSafeName(name, kind)];
}

/** Gives `otherwise` if the server answers with that status: 404 for what is missing, 409 for what exists. */
export async function unless<T, Other>(status: 404 | 409, answer: Promise<T>, otherwise: Other): Promise<T | Other> {
  try {
    return await answer;
  } catch (error) {
    if (error instanceof Refusal && error.status === status) return otherwise;
    throw error;
  }
}

/** One catalog of a server. */
export class RestApi {
  private readonly headers: Headers;

  private constructor(
    private readonly transport: Transport,
    /** The user's options, between the server's defaults and its overrides. */
    readonly options: Options,
  ) {
    this.headers = headersIn(options);
  }

  static async connect(resolved: () => Promise<Options>, context: TableContext): Promise<RestApi> {
    const own = await resolved();
    const authenticator = new Authenticator(resolved, context);
    const transport = new Transport(own, authenticator, context.environment);
    const warehouse = catalogOptions.warehouse.read(own);
    // Java encodes this one value twice, and servers expect that.
    const query: Options = warehouse ? { warehouse: formEncode(warehouse) } : {};
    const request = { method: 'GET', path: '/v1/config', query, headers: headersIn(own) } as const;
    const options = await transport.send(request, (json) => {
      const [defaults, overrides] = ['defaults', 'overrides'].map((key) => json.optional(key, json.object));
      // A null among the overrides removes an option.
      return withoutNulls({ ...offered(defaults), ...own, ...offered(overrides) });
    });
    return new RestApi(transport, options);
  }

  get<T>(route: Route, read: (json: JsonObject) => T, extras: Pick<Request, 'query' | 'headers'> = {}): Promise<T> {
    return this.send(route, { method: 'GET', ...extras }, read);
  }

  /** True, so that `unless` can make a refusal false. */
  post(route: Route, body: object): Promise<true> {
    return this.send(route, { method: 'POST', body }, () => true);
  }

  delete(route: Route): Promise<true> {
    return this.send(route, { method: 'DELETE' }, () => true);
  }

  /** The names under `member` of every page. */
  async list(route: Route, member: string, filter: Options = {}): Promise<string[]> {
    const [pages, tokens] = [[] as string[][], new Set<string>()];
    for (let query = filter; ; ) {
      const read = (json: JsonObject): string | undefined => {
        pages.push(json.optional(member, json.texts) ?? []);
        return json.optional('nextPageToken', json.text);
      };
      const pageToken = await this.get(route, read, { query });
      if (!pageToken) return pages.flat();
      if (tokens.has(pageToken))
        throw invalid(`${this.transport.name} lists the same page of ${member} again and again`);
      tokens.add(pageToken);
      query = { ...filter, pageToken };
    }
  }

  send<T>(route: Route, request: Omit<Request, 'path'>, read: (json: JsonObject) => T): Promise<T> {
    const prefix = restOptions.prefix.read(this.options);
    const path = `/v1/${[...(prefix ? [prefix] : []), ...route].map(formEncode).join('/')}`;
    return this.transport.send({ ...request, path, headers: { ...this.headers, ...request.headers } }, read);
  }
}

/** The options that a server has given, but for any that would have this machine read a file or use its credentials. */
export function offered(json: JsonObject | undefined): Record<string, string | undefined> {
  const keys =
    json?.keys().filter((key) => key !== machineCredentials.key && !/(path|location|file|dir|profile)$/i.test(key)) ??
    [];
  return Object.fromEntries(keys.map((key) => [key, json!.raw(key)?.toString()]));
}

export function withoutNulls(options: Record<string, string | undefined>): Options {
  return Object.fromEntries(
    Object.entries(options).flatMap(([key, value]) => (value === undefined ? [] : [[key, value]])),
  );
}

function headersIn(options: Options): Headers {
  const named = Object.entries(options).filter(([key]) => key.startsWith(HEADER_PREFIX));
  const headers = named.map(([key, value]) => [key.slice(HEADER_PREFIX.length).toLowerCase(), value]);
  return Object.fromEntries(headers);
}
