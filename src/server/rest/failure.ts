// Errors in the shape that Paimon's clients expect. They go by `code` and `resourceType`.
import type { ResourceType } from '../../catalog/rest/protocol/names.ts';
import { failureOf, STATUS_OF } from '../failure.ts';

export class RestFailure extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly resourceType?: ResourceType,
    readonly resourceName?: string,
  ) {
    super(message);
  }
}

export function missing(type: ResourceType, name: string): RestFailure {
  return new RestFailure(404, `${type.toLowerCase()} '${name}' does not exist`, type, name);
}

export function taken(type: ResourceType, name: string): RestFailure {
  return new RestFailure(409, `${type.toLowerCase()} '${name}' already exists`, type, name);
}

/** Clients send a request again after 503, so a change that may have been made gets 500, and damage 422. */
export function restFailureOf(error: unknown, onlyReads: boolean): RestFailure {
  if (error instanceof RestFailure) return error;
  const { kind, message } = failureOf(error);
  if (kind === 'unsupported') return new RestFailure(501, message);
  if (kind === 'corrupt') return new RestFailure(422, message);
  if (kind === 'conflict') return new RestFailure(503, message);
  if (kind === 'unavailable') return new RestFailure(onlyReads ? 503 : 500, message);
  // Fastify's own refusals, such as that of a body that is too large.
  const { statusCode } = error as { statusCode?: number };
  return new RestFailure(statusCode ?? STATUS_OF[kind], message);
}
