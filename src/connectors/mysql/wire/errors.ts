// A failure is passing, with the kind `unavailable`, if the same request may succeed on a new connection.
import { corrupt, hasKind, LochanError } from '../../../types/errors.ts';

/** The server's numbers for errors that time mends. */
const PASSING_CODES = new Set([
  1037, // out of memory
  1040, // too many connections
  1041, // out of resources
  1043, // bad handshake
  1053, // shutting down
  1135, // cannot create a thread
  1152, // aborted connection
  1158, // read error
  1159, // read timeout
  1160, // write error
  1161, // write timeout
  1203, // too many connections for the user
  1205, // lock wait timeout
  1213, // deadlock
  1226, // the user's resource limit
  1317, // query interrupted
  3032, // offline mode
  3169, // session killed
  4031, // disconnected for inactivity
]);

class ServerError extends LochanError {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(PASSING_CODES.has(code) ? 'unavailable' : 'invalid', message);
  }
}

export function serverError(server: string, code: number, message: string): LochanError {
  return new ServerError(code, `${server} reports error ${code}: ${message}`);
}

export function serverErrorCode(error: unknown): number | undefined {
  return error instanceof ServerError ? error.code : undefined;
}

export function isPassing(error: unknown): boolean {
  return hasKind(error, 'unavailable');
}

export function closedByCaller(): LochanError {
  return new LochanError('cancelled', 'the connection to MySQL was closed');
}

/** Buffers and data views answer a read past their end with a RangeError. */
export function asDamage(error: unknown): unknown {
  return error instanceof RangeError ? corrupt('the data ends early', { cause: error }) : error;
}

/** Puts the place of a decoder's failure before its message. */
export function failureAt(place: string, error: unknown): unknown {
  const known = asDamage(error);
  return known instanceof LochanError ? new LochanError(known.kind, `${place}: ${known.message}`) : known;
}
