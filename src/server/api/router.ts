// Binds the routes of `types.ts` to handlers, so that the compiler checks each one's input and answer.
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { ZodType } from 'zod';
import type { Lake } from '../../library/lake.ts';
import { forbidden, invalid, LochanError } from '../../types/errors.ts';
import type { Access } from '../access.ts';
import type { ServerContext } from '../context.ts';
import type { Routes } from './types.ts';

type ParamsOf<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParamsOf<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;
type InputOf<Shape> = Shape extends { body: infer Body } ? Body : Shape extends { query: infer Query } ? Query : never;
/** A route that streams sends its answer itself. */
type AnswerOf<Shape> = Shape extends { answer: infer Answer } ? Answer : unknown;

export interface Call<Param extends string = never, Input = unknown> {
  readonly access: Access;
  readonly params: Readonly<Record<Param, string>>;
  /** The body or, for GET and DELETE, the query string. */
  readonly input: Input;
  /** Aborts when the client has gone. */
  readonly signal: AbortSignal;
  readonly reply: FastifyReply;
  /** A new session with the caller's rights. */
  readonly lake: Lake;
}

type Rules<Input> = { readonly needs: Access } & ([Input] extends [never]
  ? { readonly input?: undefined }
  : { readonly input: ZodType<Input> });

export class Router {
  constructor(
    private readonly app: FastifyInstance,
    private readonly context: ServerContext,
    private readonly authenticate: (request: FastifyRequest) => Access,
  ) {}

  on<Key extends keyof Routes>(
    key: Key,
    rules: Rules<InputOf<Routes[Key]>>,
    handle: (call: Call<ParamsOf<Key>, InputOf<Routes[Key]>>) => Promise<AnswerOf<Routes[Key]>>,
  ): void {
    const [method, url] = key.split(' ') as [string, string];
    const { context, authenticate } = this;
    this.app.route({
      method,
      url,
      // Before the body is read, so that only a known client can make the server hold one.
      async onRequest(request) {
        if (authenticate(request) !== 'full' && rules.needs === 'full')
          throw forbidden(`the read-only token does not allow ${key}; use the full token`);
      },
      async handler(request, reply) {
        const access = authenticate(request);
        const given = method === 'GET' || method === 'DELETE' ? request.query : (request.body ?? {});
        let lake: Lake | undefined;
        const answer = await handle({
          access,
          params: request.params as Record<ParamsOf<Key>, string>,
          input: (rules.input && parsed(rules.input, given)) as InputOf<Routes[Key]>,
          signal: departure(reply),
          reply,
          get lake() {
            lake ??= context.openSession(access);
            return lake;
          },
        });
        return answer === undefined && !reply.sent ? reply.code(204).send() : answer;
      },
    });
  }
}

function parsed<T>(schema: ZodType<T>, given: unknown): T {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  const { path, message } = error.issues[0]!;
  throw invalid(`${path.length > 0 ? `'${path.join('.')}' in the request` : 'the request'} is wrong: ${message}`);
}

/** Aborts if the connection closes before the answer is complete. */
export function departure({ raw }: FastifyReply): AbortSignal {
  const controller = new AbortController();
  const leave = (): void => {
    if (!raw.writableFinished) controller.abort(new LochanError('cancelled', 'the client has gone'));
  };
  if (raw.destroyed) leave();
  else raw.once('close', leave);
  return controller.signal;
}
