// Errors as the API gives them.
import { LochanError, messageOf } from '../types/errors.ts';
import type { Failure, StartRequest } from './api/types.ts';

/** What only a server says: the client is unknown, or its path names nothing. */
export class Refusal extends Error {
  constructor(
    readonly kind: 'unauthorized' | 'not-found',
    message: string,
  ) {
    super(message);
  }
}

/** A job's text is sound, but cannot go on from the checkpoint under its name. */
export class NeedsNewStart extends LochanError {
  constructor(
    message: string,
    readonly start: StartRequest,
  ) {
    super('conflict', message);
  }
}

export const STATUS_OF: Readonly<Record<Failure['kind'], number>> = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  unsupported: 422,
  cancelled: 499,
  corrupt: 500,
  internal: 500,
  unavailable: 503,
};

export function failureOf(error: unknown): Failure {
  if (error instanceof Refusal) return { kind: error.kind, message: error.message };
  if (error instanceof NeedsNewStart) return { kind: error.kind, message: error.message, start: error.start };
  if (error instanceof LochanError) return { kind: error.kind, message: error.message, position: error.position };
  const isOfSystem = error instanceof Error && 'syscall' in error;
  return { kind: isOfSystem ? 'unavailable' : 'internal', message: messageOf(error) };
}
