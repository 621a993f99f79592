import type { Environment } from '../../../types/environment.ts';
import { invalid, LochanError } from '../../../types/errors.ts';
import { maskText } from '../../../types/secrecy.ts';
import { encodeKey, encodeQuery, type Query } from '../address.ts';
import { type Body, type HttpReply, type HttpRequest, jsonOf } from '../http/exchange.ts';
import { type Errand, HttpService, PassingFault, passingFault } from '../http/service.ts';
import type { Cluster } from './cluster.ts';
import { hdfsOptions } from './options.ts';

export interface Operation extends Errand {
  readonly method: HttpRequest['method'];
  readonly key: string;
  readonly query: Query & { readonly op: string };
  /** It goes to the data node that the name node picks. */
  readonly body?: Body;
  /** Takes what the data node sends. */
  readonly receive?: HttpRequest['receive'];
  /** The exceptions that are answers to this operation, and not failures. */
  readonly accepts?: (exception: RemoteException) => boolean;
}

export interface RemoteException {
  /** The Java class, without its package. */
  readonly name: string;
  readonly message: string;
}

export interface Answer {
  readonly body: Buffer;
  readonly exception?: RemoteException;
}

const STANDING_BY = ['StandbyException', 'ObserverRetryOnActiveException'];
const PASSING = [
  ...STANDING_BY,
  'RetriableException',
  'SafeModeException',
  'AlreadyBeingCreatedException',
  'RecoveryInProgressException',
];
const MISTAKES = /^(InvalidPath|IllegalArgument|ParentNotDirectory|PathComponentTooLong|FileAlreadyExists)Exception$/;
const CHECK_ADDRESS = `Check '${hdfsOptions.httpAddress.key}', which is the name node's port for HTTP and not that for RPC`;

/** WebHDFS operations. It finds the active name node, and follows it to data nodes. */
export class WebHdfs {
  readonly #cluster: Cluster;
  readonly #service: HttpService;
  #active = 0;

  constructor(cluster: Cluster, environment: Environment) {
    this.#cluster = cluster;
    this.#service = new HttpService(cluster.network, environment, CHECK_ADDRESS);
  }

  run(operation: Operation): Promise<Answer> {
    return this.#service.retrying(operation, async () => {
      const [nameNode, reply] = await this.#askNameNodes(operation);
      const movesData = operation.query.op === 'OPEN' || operation.query.op === 'CREATE';
      if (movesData && reply.status === 307) return this.#askDataNode(operation, nameNode, reply);
      // A success without a data node is some other server's page.
      if (movesData && reply.status < 300) throw notWebHdfs(operation, nameNode);
      return this.#answerOf(operation, nameNode, reply);
    });
  }

  /** Tries each once, starting with the one that was active last. */
  async #askNameNodes({ action, method, key, query, signal, onDoubt }: Operation): Promise<[URL, HttpReply]> {
    const { nameNodes, identity } = this.#cluster;
    const target = `/webhdfs/v1/${encodeKey(key)}?${encodeQuery({ ...query, ...identity })}`;
    const first = this.#active;
    for (let step = 0; ; step++) {
      const [index, isLast] = [(first + step) % nameNodes.length, step === nameNodes.length - 1];
      const origin = nameNodes[index]!;
      try {
        const reply = await this.#service.exchange(action, { origin, method, target, signal });
        if (!isLast && STANDING_BY.includes(exceptionIn(reply)?.name ?? '')) continue;
        this.#active = index;
        return [origin, reply];
      } catch (error) {
        if (isLast || !(error instanceof PassingFault)) throw error;
        if (error.traits.inDoubt) onDoubt?.();
      }
    }
  }

  async #askDataNode(operation: Operation, nameNode: URL, redirect: HttpReply): Promise<Answer> {
    const { action, method, body, signal, receive } = operation;
    const place = URL.parse(redirect.headers.location ?? '');
    if (!place || (place.protocol !== 'https:' && place.protocol !== nameNode.protocol))
      throw notWebHdfs(operation, nameNode);
    const headers = { 'content-type': 'application/octet-stream' };
    const request = { origin: place, method, target: place.pathname + place.search, headers, body, signal, receive };
    const remedy = 'That is a data node: this machine must be able to reach each by the name that the name node gives';
    return this.#answerOf(operation, place, await this.#service.exchange(action, request, remedy));
  }

  #answerOf(operation: Operation, server: URL, reply: HttpReply): Answer {
    if (reply.status < 300) return reply;
    const exception = exceptionIn(reply);
    if (exception && operation.accepts?.(exception)) return { body: reply.body, exception };
    throw this.#errorFor(operation, server, reply, exception);
  }

  #errorFor(operation: Operation, server: URL, reply: HttpReply, exception: RemoteException | undefined): Error {
    const cannot = `cannot ${operation.action}:`;
    const { identity } = this.#cluster;
    const [token, option] =
      'delegation' in identity ? [identity.delegation, hdfsOptions.delegationToken] : ['', hdfsOptions.user];
    if (/^Negotiate/i.test(reply.headers['www-authenticate'] ?? '') && !token) {
      const remedy = `Set '${hdfsOptions.delegationToken.key}'`;
      return new LochanError(
        'unsupported',
        `${cannot} the cluster asks for Kerberos, which is not supported. ${remedy}`,
      );
    }
    const { name = `HTTP ${reply.status}`, message = '' } = exception ?? {};
    const said = `${name}${message && `: ${maskText(message, token ? [token] : [])}`}`;
    if (
      reply.status === 401 ||
      /^(AccessControlException|SecurityException|InvalidToken|AuthorizationException)$/.test(name)
    ) {
      return invalid(`${cannot} access is denied (${said}). Check '${option.key}'`);
    }
    const text = `${cannot} HDFS at ${server.origin} answered ${said}`;
    if (PASSING.includes(name)) return new PassingFault(text, { inDoubt: false });
    // A data node reports its own lost connections in this way.
    if (/^(Connect|Socket|SocketTimeout|EOF)Exception$/.test(name)) return new PassingFault(text, { inDoubt: true });
    return (
      passingFault(reply, text, false) ??
      (exception
        ? new LochanError(MISTAKES.test(name) ? 'invalid' : 'unavailable', text)
        : notWebHdfs(operation, server))
    );
  }
}

export function notWebHdfs({ action }: Errand, server?: URL): LochanError {
  return invalid(
    `cannot ${action}: ${server?.origin ?? 'the name node'} does not answer as WebHDFS does. ${CHECK_ADDRESS}`,
  );
}

function exceptionIn({ status, body }: HttpReply): RemoteException | undefined {
  if (status < 400) return undefined;
  const found = jsonOf<{ RemoteException: { exception: string; message: string | null } }>(body).RemoteException;
  // A data node adds the name node's stack trace.
  return found && { name: found.exception, message: (found.message ?? '').split('\n')[0]!.slice(0, 300) };
}
