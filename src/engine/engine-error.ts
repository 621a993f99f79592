import { type ErrorKind, LochanError, messageOf, REPORT_BUG } from '../types/errors.ts';
import { RAISED } from './sql-text.ts';

const RAISED_ERROR = new RegExp(`${RAISED}(\\w+):(.*)`, 's');

const DAMAGED_FILE =
  /Failed to read file|No magic bytes|too small to be a Parquet|TProtocolException|Decompression fail/i;

/** The engine may have wrapped it in JSON. */
const FULL_DISK = /file \\?"([^"]+?)\\?": No space left on device/;

const NULL_MAP_KEY = /map key column is not allowed to contain NULL/;

/** By the class that starts the engine's message. The other classes mean that Lochan wrote bad SQL. */
const KINDS: Readonly<Record<string, ErrorKind>> = {
  Conversion: 'invalid',
  'Divide by Zero': 'invalid',
  'Invalid Input': 'invalid',
  'Out of Range': 'invalid',
  Invalid: 'corrupt',
  Serialization: 'corrupt',
  IO: 'unavailable',
  Permission: 'unavailable',
  'Not implemented': 'unsupported',
};

/** The query may succeed if it is run in smaller pieces. */
export class OutOfMemory extends LochanError {
  constructor(detail: string) {
    super('unavailable', `out of memory: ${detail}; raise --memory`);
  }
}

/** The text that carries an error thrown by a JavaScript function through the engine. */
export function raisedText(error: unknown): string {
  return `${RAISED}${error instanceof LochanError ? error.kind : 'invalid'}:${messageOf(error)}`;
}

export function translateError(error: unknown): LochanError {
  if (error instanceof LochanError) return error;
  // The engine quotes its own SQL after the message, which would mean nothing to a user.
  const message = messageOf(error).replace(/\n+(LINE \d+:|Stack Trace:).*/s, '');
  const raised = RAISED_ERROR.exec(message);
  if (raised) return new LochanError(raised[1] as ErrorKind, raised[2]!);
  const [, errorClass = '', detail = message] = /^([\w ]+?) Error: (.*)/s.exec(message) ?? [];
  if (errorClass === 'Out of Memory') return new OutOfMemory(detail.split('\n')[0]!);
  if (/More than one row returned by a subquery/.test(message)) {
    return new LochanError(
      'invalid',
      'a subquery that is used as a value returned more than one row; aggregate it or add LIMIT 1',
    );
  }
  const [, unwritten] = FULL_DISK.exec(message) ?? [];
  if (unwritten)
    return new LochanError('unavailable', `cannot write ${unwritten}: the disk is full; free some space on it`, {
      cause: error,
    });
  if (DAMAGED_FILE.test(message))
    return new LochanError('corrupt', `a data file is damaged: ${detail}`, { cause: error });
  const kind = NULL_MAP_KEY.test(message) ? 'invalid' : KINDS[errorClass];
  return kind
    ? new LochanError(kind, detail, { cause: error })
    : new LochanError('internal', `the engine failed: ${message}; ${REPORT_BUG}`, { cause: error });
}

/** After such an error the engine refuses every query until it is opened again. */
export function isFatal(error: unknown): boolean {
  return !(error instanceof LochanError) && /^(FATAL|INTERNAL) Error/i.test(messageOf(error));
}
