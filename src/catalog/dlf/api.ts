// The metastore part of Data Lake Formation's API of 2020-07-10.

import { requireMachineCredentials } from '../../storage/machine-credentials.ts';
import { encodeQuery, originOf, type Query } from '../../storage/remote/address.ts';
import { type CredentialSource, keysInOptions, withoutSecrets } from '../../storage/remote/credentials.ts';
import { type HttpReply, type HttpRequest, jsonOf } from '../../storage/remote/http/exchange.ts';
import { networkSettings } from '../../storage/remote/http/network-options.ts';
import { HttpService, PassingFault, passingFault } from '../../storage/remote/http/service.ts';
import { ambientAlibabaCredentials } from '../../storage/remote/oss/credentials.ts';
import type { Environment } from '../../types/environment.ts';
import { invalid, LochanError } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { dlfOptions } from './options.ts';
import { signForGateway } from './signature.ts';

const ACTIONS = {
  ListDatabases: ['GET', 'list'],
  GetDatabase: ['GET'],
  CreateDatabase: ['POST'],
  DeleteDatabase: ['DELETE'],
  ListTableNames: ['GET', 'tables/names'],
  GetTable: ['GET', 'tables'],
  CreateTable: ['POST', 'tables'],
  UpdateTable: ['PUT', 'tables'],
  DeleteTable: ['DELETE', 'tables'],
  RenameTable: ['PUT', 'tables/rename'],
  CreateLock: ['POST', 'tables/locks'],
  UnLock: ['DELETE', 'tables/locks'],
} satisfies Record<string, [HttpRequest['method'], string?]>;

type Action = keyof typeof ACTIONS;

export interface Call {
  /** Completes "cannot …". */
  readonly purpose: string;
  /** They go in the query or the body, as the action asks. */
  readonly parameters: Readonly<Record<string, unknown>>;
  /** The error codes that are answers to this call, and not failures. */
  readonly accepts?: readonly ('NoSuchObject' | 'AlreadyExists')[];
}

export interface Answer<Result> {
  /** Undefined if the call met one of the errors that it accepts. */
  readonly result: Partial<Result> | undefined;
  /** An earlier try may have been carried out, and be the cause of that error. */
  readonly inDoubt: boolean;
}

interface Envelope {
  readonly Success: boolean;
  readonly Code: string;
  readonly Message: string;
}

const CREDENTIAL_CODES = /^(InvalidAccessKeyId|SignatureDoesNotMatch|IncompleteSignature|InvalidSecurityToken)/;
const PAGE_SIZE = 500;

export class DlfApi {
  /** As most calls name it. */
  readonly catalog: { readonly CatalogId?: string };
  readonly #origin: URL;
  readonly #credentials: CredentialSource;
  readonly #environment: Environment;
  readonly #service: HttpService;

  constructor(options: Options, environment: Environment) {
    const { endpoint, region } = dlfOptions;
    const [catalogId, inRegion] = [dlfOptions.catalogId.read(options), region.read(options)];
    const host = endpoint.read(options) || (inRegion && `dlf.${inRegion}.aliyuncs.com`);
    if (!host) throw invalid(`a DLF catalog needs the option '${endpoint.key}' or '${region.key}'`);
    this.catalog = catalogId ? { CatalogId: catalogId } : {};
    this.#origin = originOf(host, endpoint.key, true);
    const keys = keysInOptions(dlfOptions, options);
    if (!keys) requireMachineCredentials(options, dlfOptions.keyId, dlfOptions.secret);
    this.#credentials = keys ?? ambientAlibabaCredentials('DLF', dlfOptions, environment);
    this.#environment = environment;
    const remedy = `Check '${endpoint.key}' and the network`;
    this.#service = new HttpService(networkSettings(dlfOptions, options), environment, remedy);
  }

  async call<Result = object>(action: Action, call: Call): Promise<Answer<Result>> {
    let inDoubt = false;
    const onDoubt = (): void => {
      inDoubt = true;
    };
    const result = await this.#service.retrying({ action: call.purpose, onDoubt }, () =>
      this.#attempt<Result>(action, call),
    );
    return { result, inDoubt };
  }

  /** All pages of a listing; none if its database is missing. */
  async list<Item>(action: Action, member: string, call: Call): Promise<Item[]> {
    const items: Item[] = [];
    for (let token = ''; ; ) {
      const parameters = { ...call.parameters, PageSize: PAGE_SIZE, NextPageToken: token };
      const { result } = await this.call<Record<string, Item[]> & { NextPageToken: string }>(action, {
        ...call,
        parameters,
      });
      items.push(...(result?.[member] ?? []));
      if (!result?.NextPageToken) return items;
      if (result.NextPageToken === token)
        throw new LochanError('unavailable', `cannot ${call.purpose}: DLF repeats a page`);
      token = result.NextPageToken;
    }
  }

  async #attempt<Result>(action: Action, { purpose, parameters, accepts }: Call): Promise<Partial<Result> | undefined> {
    const [method, ...tail] = ACTIONS[action];
    const path = ['/api/metastore/catalogs/databases', ...tail].join('/');
    const body = method === 'POST' || method === 'PUT' ? Buffer.from(JSON.stringify(parameters)) : undefined;
    const query: Query = body
      ? {}
      : Object.fromEntries(Object.entries(parameters).map(([name, value]) => [name, String(value)]));
    const own = {
      'x-acs-action': action,
      'x-acs-version': '2020-07-10',
      ...(body && { 'content-type': 'application/json; charset=utf-8' }),
    };
    const origin = this.#origin;
    const credentials = await this.#credentials.get();
    const unsigned = { method, host: origin.host, path, query, headers: own, body, time: this.#environment.now() };
    const headers = { ...signForGateway(unsigned, credentials, this.#environment.uuid()), accept: 'application/json' };
    const target = body ? path : `${path}?${encodeQuery(query)}`;
    const reply = await this.#service.exchange(purpose, { origin, method, target, headers, body });

    const answer = jsonOf<Result & Envelope>(reply.body);
    if (reply.status < 300 && answer.Success === true) return answer;
    const code = String(answer.Code ?? '');
    if (accepts?.some((accepted) => accepted === code)) return undefined;
    throw this.#errorFor(purpose, reply, code, withoutSecrets(String(answer.Message ?? ''), credentials));
  }

  #errorFor(purpose: string, reply: HttpReply, code: string, message: string): LochanError {
    const [cannot, source] = [`cannot ${purpose}:`, this.#credentials.origin];
    if (CREDENTIAL_CODES.test(code))
      return invalid(`${cannot} DLF says that the credentials are wrong (${code}). Check ${source}`);
    const said = code ? `${code}: ${message.slice(0, 300)}` : `HTTP ${reply.status}`;
    if (reply.status === 403 || code === 'NoPermission')
      return invalid(`${cannot} access is denied (${said}). Check ${source}`);
    const text = `${cannot} DLF at ${this.#origin.origin} answered ${said}`;
    if (code === 'InternalError') return new PassingFault(text, { inDoubt: true });
    const hint = code === '' ? `. Check '${dlfOptions.endpoint.key}'` : '';
    return passingFault(reply, text, code.startsWith('Throttling')) ?? invalid(text + hint);
  }
}
