import type { FastifyBaseLogger } from 'fastify';
import type { Lake } from '../library/lake.ts';
import type { Environment } from '../types/environment.ts';
import type { Access } from './access.ts';
import type { Admission } from './admission.ts';

/** What all parts of a server share. */
export interface ServerContext {
  /** The operator's own connection. Clients get sessions of it, and never the connection itself. */
  readonly lake: Lake;
  readonly environment: Environment;
  readonly log: FastifyBaseLogger;
  /** The values of `${name}` in jobs. */
  readonly variables: Readonly<Record<string, string>>;
  readonly admission: Admission;
  /** A new session, which can reach only what the operator allows. */
  openSession(access: Access): Lake;
}
