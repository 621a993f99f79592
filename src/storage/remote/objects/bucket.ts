import type { XmlElement } from '@rgrove/parse-xml';
import type { Environment } from '../../../types/environment.ts';
import { invalid } from '../../../types/errors.ts';
import type { Options } from '../../../types/options.ts';
import { encodeKey, encodeQuery, type Query } from '../address.ts';
import type { Credentials } from '../credentials.ts';
import type { Body, Headers, HttpReply, HttpRequest } from '../http/exchange.ts';
import { type Errand, HttpService, PassingFault } from '../http/service.ts';
import { parseDocument } from '../xml.ts';
import { type BucketSettings, type Dialect, regionName } from './dialect.ts';
import { presignedUrl } from './links.ts';
import { describeRefusal, EXPIRED_CODES, errorFor, type Refusal, refusalOf } from './refusal.ts';

export interface ObjectRequest extends Errand {
  readonly method: HttpRequest['method'];
  /** Empty for the bucket itself. */
  readonly key: string;
  readonly query?: Query;
  readonly headers?: Headers;
  readonly body?: Body | undefined;
  readonly receive?: HttpRequest['receive'];
  /** The refusals that are answers to this request, and not failures. */
  readonly accepts?: (refusal: Refusal) => boolean;
  /** The root element that a successful reply must have. */
  readonly expects?: string;
}

export interface ObjectReply extends HttpReply {
  readonly refused?: true;
  readonly document?: XmlElement;
}

/** What the tries of one request have learnt. */
interface Tries {
  rejected?: Credentials | undefined;
  hasSetClock?: boolean;
}

/** Signed requests to one bucket. It follows the bucket to its region, sets its clock right and renews credentials. */
export class Bucket {
  readonly dialect: Dialect;
  readonly #options: () => Promise<Options>;
  readonly #environment: Environment;
  readonly #service: HttpService;
  #parsed: { readonly options: Options; readonly region: string | undefined; readonly settings: BucketSettings };
  #region: string | undefined;
  #clockOffset = 0;
  #isKnownToExist = false;

  constructor(dialect: Dialect, options: () => Promise<Options>, first: Options, environment: Environment) {
    this.dialect = dialect;
    this.#options = options;
    this.#environment = environment;
    this.#parsed = { options: first, region: undefined, settings: dialect.settings(first, undefined) };
    const remedy = `Check '${dialect.endpointOption}' and the network`;
    this.#service = new HttpService(this.settings.network, environment, remedy);
  }

  /** As of the latest request. */
  get settings(): BucketSettings {
    return this.#parsed.settings;
  }

  /** Until then, a 404 without a body may mean the bucket or the object. */
  get isKnownToExist(): boolean {
    return this.#isKnownToExist;
  }

  send(request: ObjectRequest): Promise<ObjectReply> {
    const tries: Tries = {};
    return this.#service.retrying(request, () => this.#attempt(request, tries));
  }

  async presign(key: string, seconds: number): Promise<string> {
    const settings = this.#settingsOf(await this.#options());
    const credentials = await settings.credentials?.get(undefined);
    const time = this.#environment.now() + this.#clockOffset;
    return presignedUrl(this.dialect, settings, credentials, { key, time, seconds });
  }

  async #attempt(request: ObjectRequest, tries: Tries): Promise<ObjectReply> {
    const { action, expects } = request;
    const settings = this.#settingsOf(await this.#options());
    const credentials = await settings.credentials?.get(tries.rejected);
    const reply = await this.#service.exchange(action, this.#signed(request, settings, credentials));
    if (reply.status < 300) {
      this.#isKnownToExist = true;
      if (expects === undefined) return reply;
      const document = parseDocument(reply.body);
      if (document?.name === expects) return { ...reply, document };
      if (document?.name !== 'Error') throw this.#strangeReply(request, settings);
    }
    const refusal = refusalOf(reply, credentials);
    if (refusal.code === 'NoSuchKey') this.#isKnownToExist = true;
    if (this.#adapt(refusal, settings, credentials, tries)) {
      throw new PassingFault(`cannot ${action}: ${describeRefusal(refusal)}`, { inDoubt: false });
    }
    if (request.accepts?.(refusal)) return { ...reply, refused: true };
    throw errorFor(refusal, { action, dialect: this.dialect, settings });
  }

  #strangeReply({ action, method }: ObjectRequest, { origin }: BucketSettings): Error {
    const message = `cannot ${action}: ${origin.origin} does not answer as ${this.dialect.name} does. Check '${this.dialect.endpointOption}'`;
    // The reply to a long copy or completion has its status first, and may break off after it.
    return method === 'GET' ? invalid(message) : new PassingFault(message, { inDoubt: true });
  }

  #settingsOf(options: Options): BucketSettings {
    const region = this.#region;
    if (options !== this.#parsed.options || region !== this.#parsed.region) {
      this.#parsed = { options, region, settings: this.dialect.settings(options, region) };
    }
    return this.settings;
  }

  #signed(request: ObjectRequest, settings: BucketSettings, credentials: Credentials | undefined): HttpRequest {
    const { method, key, query = {}, body, signal, receive } = request;
    const { origin, region } = settings;
    const path = `${settings.pathStyle ? `/${this.dialect.bucket}` : ''}/${encodeKey(key)}`;
    const headers = { ...settings.everyRequestHeaders, ...request.headers };
    const time = this.#environment.now() + this.#clockOffset;
    const unsigned = { method, host: origin.host, path, query, headers, body, region, time };
    const search = encodeQuery(query);
    return {
      origin,
      method,
      target: search === '' ? path : `${path}?${search}`,
      headers: credentials ? this.dialect.sign(unsigned, credentials, key) : headers,
      body,
      signal,
      receive,
    };
  }

  /** Whether the refusal has taught something that makes another try worth while. */
  #adapt(refusal: Refusal, settings: BucketSettings, credentials: Credentials | undefined, tries: Tries): boolean {
    const { reply, code } = refusal;
    const region = regionName.parse(refusal.region ?? '');
    if (region !== undefined && region !== settings.region && [301, 307, 400].includes(reply.status)) {
      this.#region = region;
      return true;
    }
    const serverTime = Date.parse(reply.headers.date ?? '');
    if (code === 'RequestTimeTooSkewed' && !tries.hasSetClock && Number.isFinite(serverTime)) {
      this.#clockOffset = serverTime - this.#environment.now();
      tries.hasSetClock = true;
      return true;
    }
    // OSS calls the key of an expired token unknown.
    const mayHaveExpired = EXPIRED_CODES.includes(code) || code === 'InvalidAccessKeyId';
    if (mayHaveExpired && credentials?.token !== undefined && tries.rejected === undefined) {
      tries.rejected = credentials;
      return true;
    }
    return false;
  }
}
