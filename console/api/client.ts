import { Stored, Watched } from '../ui/stored.ts';
import type { ErrorAnswer, Failure, Position, Routes, SqlEvent, SqlRequest, StartRequest } from './types.ts';

export const token = new Stored<string>('token', '');
/** False from a request that found no server until one that does. */
export const reachable = new Watched(true);

export type Problem = Pick<Failure, 'message' | 'position'>;

export class ApiError extends Error implements Failure {
  readonly kind: Failure['kind'];
  readonly position: Position | undefined;
  readonly start: StartRequest | undefined;

  constructor({ kind, message, position, start }: Failure) {
    super(message);
    this.kind = kind;
    this.position = position;
    this.start = start;
  }
}

type Names<Path> = Path extends `${string}:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | Names<Tail>
    : Rest
  : never;

export type Route = keyof Routes;
export type Answer<R extends Route> = Routes[R] extends { answer: infer A } ? A : undefined;
export type Request<R extends Route> = ([Names<R>] extends [never] ? unknown : { path: Record<Names<R>, string> }) &
  (Routes[R] extends { body: infer B } ? { body: B } : unknown) &
  (Routes[R] extends { query: infer Q } ? { query?: Q } : unknown);

interface Parts {
  readonly path?: Readonly<Record<string, string>>;
  readonly query?: object;
  readonly body?: unknown;
}

/** Relative to the page, which a proxy may have put under a prefix. */
export const apiUrl = (path: string): string => path.replace(/^\//, './');

async function send(route: Route, { path, query = {}, body }: Parts, init: RequestInit): Promise<Response> {
  const [method, pattern] = route.split(' ') as [string, string];
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined));
  const url = apiUrl(pattern.replace(/:(\w+)/g, (_, name: string) => encodeURIComponent(path![name]!)));
  const response = await fetch(search.size > 0 ? `${url}?${search}` : url, {
    ...init,
    method,
    headers: {
      authorization: `Bearer ${token.get()}`,
      ...(body !== undefined && { 'content-type': 'application/json' }),
    },
    body: JSON.stringify(body),
  }).catch((error) => {
    if (init.signal?.aborted) throw error;
    reachable.set(false);
    throw new ApiError({ kind: 'unavailable', message: 'The server does not answer. Is `lochan serve` running?' });
  });
  reachable.set(true);
  if (response.ok) return response;
  // A proxy's own errors are not in the API's form.
  const answer: Partial<ErrorAnswer> = await response.json().catch(() => ({}));
  throw new ApiError(answer.error ?? { kind: 'unavailable', message: `The server answered ${response.status}.` });
}

export async function call<R extends Route>(route: R, request: Request<R>, init: RequestInit = {}): Promise<Answer<R>> {
  const response = await send(route, request as Parts, init);
  return (response.status === 204 ? undefined : await response.json()) as Answer<R>;
}

/** The events of a script. Aborting the signal cancels it. */
export async function* scriptEvents(body: SqlRequest, signal: AbortSignal): AsyncGenerator<SqlEvent> {
  const response = await send('POST /api/sql', { body }, { signal });
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  const lost = (): never => {
    throw new ApiError({ kind: 'unavailable', message: 'The connection broke before the script had ended.' });
  };
  let unfinished = '';
  for (;;) {
    const { value = lost() } = await reader.read().catch(lost);
    const lines = value.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    for (const line of lines) {
      const event: SqlEvent = JSON.parse(line);
      yield event;
      if (event.type === 'done' || event.type === 'error') return;
    }
  }
}
