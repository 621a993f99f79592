// One request to a catalog's server: authentication, retries, and what its failures mean.
import { encodeJson, JsonObject, parseJson } from '../../format/json.ts';
import type { Headers, HttpReply } from '../../storage/remote/http/exchange.ts';
import { networkSettings } from '../../storage/remote/http/network-options.ts';
import { HttpService, PassingFault, passingFault } from '../../storage/remote/http/service.ts';
import type { Environment } from '../../types/environment.ts';
import { type ErrorKind, invalid, LochanError, messageOf } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { type Authenticator, type Proof, serverAddress } from './auth/authenticator.ts';
import { restNetworkOptions } from './options.ts';

export interface Request {
  readonly method: 'GET' | 'POST' | 'DELETE';
  /** From `/v1` on, encoded. */
  readonly path: string;
  readonly query?: Options | undefined;
  readonly headers?: Headers | undefined;
  readonly body?: object | undefined;
  /** Lets a change be sent again after a try that may have taken effect, and tells of each such try. */
  readonly onDoubt?: (() => void) | undefined;
}

/** The server has answered, and has not done it. */
export class Refusal extends LochanError {
  constructor(
    kind: ErrorKind,
    message: string,
    readonly status: number,
    /** What is missing or exists already, such as `TABLE`. */
    readonly resourceType: string | undefined,
  ) {
    super(kind, message);
  }
}

/** Dropping or renaming a table on object storage takes as long as it has files. */
const CHANGE_MILLIS = 600_000;
const REMEDY = "Check the option 'uri', and that the server is running";
const ACTION = 'use the REST catalog';

export class Transport {
  /** What messages call the server. */
  readonly name: string;
  private readonly origin: URL;
  private readonly root: string;
  private readonly repeatable: HttpService;
  private readonly once: HttpService;

  constructor(
    options: Options,
    private readonly authenticator: Authenticator,
    environment: Environment,
  ) {
    this.origin = serverAddress(options);
    this.root = this.origin.pathname.replace(/\/+$/, '');
    this.name = `the REST catalog at ${this.origin.origin}${this.root}`;
    const settings = networkSettings(restNetworkOptions, options);
    this.repeatable = new HttpService(settings, environment, REMEDY);
    const idleMillis = Math.max(settings.idleMillis, CHANGE_MILLIS);
    this.once = new HttpService({ ...settings, idleMillis }, environment, REMEDY);
  }

  /** `read` gets the answer, which is an empty object if it has no body. */
  async send<T>(request: Request, read: (json: JsonObject) => T): Promise<T> {
    const service = request.method === 'GET' || request.onDoubt ? this.repeatable : this.once;
    const text = await service.retrying({ action: ACTION, onDoubt: request.onDoubt }, () =>
      this.attempt(service, request).catch((error) => {
        if (service === this.repeatable || !(error instanceof PassingFault && error.traits.inDoubt)) throw error;
        throw new LochanError('unavailable', `${error.message}. Look whether the change was made before you repeat it`);
      }),
    );
    let json: JsonObject | undefined;
    try {
      json = new JsonObject(parseJson(text.trim() || '{}'), this.name);
      return read(json);
    } catch (error) {
      if (error instanceof LochanError) throw error;
      // The parser's message would quote the answer, which may hold a token.
      const problem = json ? messageOf(error) : 'it is no JSON object';
      throw invalid(`${this.name} gave a strange answer to ${request.path}: ${problem}; check the option 'uri'`);
    }
  }

  private async attempt(service: HttpService, request: Request): Promise<string> {
    const { method, path, query = {} } = request;
    const body = request.body && encodeJson(request.body);
    const proof = await this.authenticator.prove({ method, path, query, body });
    const headers = { ...(body && { 'content-type': 'application/json' }), ...request.headers, ...proof.headers };
    const search = Object.entries(query).map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
    const target = this.root + path + (search.length > 0 ? `?${search.join('&')}` : '');
    const reply = await service.exchange(ACTION, { origin: this.origin, method, target, headers, body });
    if (reply.status >= 200 && reply.status < 300) return reply.body.toString();
    // With 503 a server asks for the request again. Only where a repeat is harmless can we afford to doubt that.
    throw this.failureOf(reply, proof, reply.status === 503 && service === this.once);
  }

  private failureOf(reply: HttpReply, proof: Proof, isThrottled: boolean): Error {
    const { status, headers } = reply;
    const { message, resourceType } = errorBodyOf(reply);
    const id = headers['x-request-id'] ?? headers['x-acs-request-id'];
    const detail = proof.mask(message ?? `status ${status}`).slice(0, 1000) + (id ? ` (request ${id})` : '');
    const refusal = (kind: ErrorKind, what: string): Refusal =>
      new Refusal(kind, `${this.name} ${what}`, status, resourceType);
    if (status === 401) return refusal('invalid', `refused the credentials: ${detail}; ${proof.refused()}`);
    if (status === 403) return refusal('forbidden', `does not permit that: ${detail}`);
    if (status === 501) return refusal('unsupported', `cannot do that: ${detail}`);
    const fault = passingFault(reply, `${this.name} failed: ${detail}`, isThrottled);
    if (fault) return fault;
    // A page that is missing says nothing of whether a table is.
    if (message === undefined && resourceType === undefined) {
      return invalid(`${this.name} answers with status ${status}, as no catalog would; check the option 'uri'`);
    }
    return refusal('invalid', `refused: ${detail}`);
  }
}

function errorBodyOf({ body }: HttpReply): { message?: string | undefined; resourceType?: string | undefined } {
  try {
    const json = new JsonObject(parseJson(body.toString()), 'error');
    // Alibaba Cloud's gateway capitalises its members.
    const message = json.optional('message', json.text) ?? json.optional('Message', json.text);
    return { message, resourceType: json.optional('resourceType', json.text)?.toUpperCase() };
  } catch {
    return {};
  }
}
