/** What the caller should do next. */
export type ErrorKind =
  | 'invalid' // change the statement, the option or the input
  | 'unsupported' // Lochan does not implement the feature that the message names
  | 'forbidden' // the session may not do this: use one that may, or ask its operator
  | 'conflict' // another writer was in the way: run it again
  | 'unavailable' // a resource failed or ran out: run it again later
  | 'cancelled' // the caller asked to stop
  | 'corrupt' // stored data is damaged: repair the table
  | 'internal'; // a bug in Lochan

/** A place in a script. Lines and columns count from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

export interface ErrorDetails {
  readonly position?: Position | undefined;
  readonly cause?: unknown;
}

export class LochanError extends Error {
  override readonly name = 'LochanError';
  readonly kind: ErrorKind;
  position: Position | undefined;

  constructor(kind: ErrorKind, message: string, details: ErrorDetails = {}) {
    super(message, details.cause === undefined ? {} : { cause: details.cause });
    this.kind = kind;
    this.position = details.position;
  }
}

export function invalid(message: string, details?: ErrorDetails): LochanError {
  return new LochanError('invalid', message, details);
}

/** `feature` completes the sentence "… is not supported", and `remedy` says what to do instead. */
export function unsupported(
  feature: string,
  details: ErrorDetails & { readonly remedy?: string | undefined } = {},
): LochanError {
  const { remedy } = details;
  return new LochanError('unsupported', `${feature} is not supported${remedy ? `; ${remedy}` : ''}`, details);
}

export function forbidden(message: string, details?: ErrorDetails): LochanError {
  return new LochanError('forbidden', message, details);
}

export function corrupt(message: string, details?: ErrorDetails): LochanError {
  return new LochanError('corrupt', message, details);
}

export const REPORT_BUG = 'this is a bug in Lochan, so please report it';

/** For Lochan's own mistakes; bad input gets `invalid`. */
export function invariant(condition: unknown, claim: string): asserts condition {
  if (!condition) throw new LochanError('internal', `broken invariant: ${claim}; ${REPORT_BUG}`);
}

export function hasKind<Kind extends ErrorKind>(
  error: unknown,
  ...kinds: readonly Kind[]
): error is LochanError & { readonly kind: Kind } {
  return error instanceof LochanError && kinds.some((kind) => kind === error.kind);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Reports a failure that the statement survives. */
export function warn(message: string, error: unknown): void {
  process.emitWarning(`${message}: ${messageOf(error)}`, 'LochanWarning');
}
