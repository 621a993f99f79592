// Errors by the numbers that MySQL's clients act on.
import { type ErrorKind, LochanError, messageOf } from '../../types/errors.ts';

/** The number and the SQLSTATE. */
type Code = readonly [number, string];

export const CODES = {
  tooManyConnections: [1040, '08004'],
  badHandshake: [1043, '08S01'],
  accessDenied: [1045, '28000'],
  unknownCommand: [1047, '08S01'],
  unknownDatabase: [1049, '42000'],
  tableExists: [1050, '42S01'],
  unknownColumn: [1054, '42S22'],
  syntax: [1064, '42000'],
  emptyQuery: [1065, '42000'],
  unknownConnection: [1094, 'HY000'],
  general: [1105, 'HY000'],
  unknownTable: [1146, '42S02'],
  packetTooLarge: [1153, '08S01'],
  unknownVariable: [1193, 'HY000'],
  notRolledBack: [1196, 'HY000'],
  conflict: [1213, '40001'],
  forbidden: [1227, '42000'],
  unsupported: [1235, '42000'],
  unknownStatement: [1243, 'HY000'],
  interrupted: [1317, '70100'],
  tooManyStatements: [1461, '42000'],
  malformedPacket: [1835, 'HY000'],
  timedOut: [3024, 'HY000'],
  insecureTransport: [3159, 'HY000'],
} as const satisfies Record<string, Code>;

/** An error of the port itself, whose number is known where it is thrown. */
export class PortError extends Error {
  constructor(
    readonly code: Code,
    message: string,
  ) {
    super(message);
  }
}

const BY_KIND: Partial<Record<ErrorKind, Code>> = {
  unsupported: CODES.unsupported,
  forbidden: CODES.forbidden,
  conflict: CODES.conflict,
  cancelled: CODES.interrupted,
};

/** The mistakes that clients tell apart, as when they ask whether a table exists. */
const BY_MESSAGE: readonly (readonly [RegExp, Code])[] = [
  [/^(table|view) '.*' does not exist/s, CODES.unknownTable],
  [/^(database|catalog) '.*' does not exist/s, CODES.unknownDatabase],
  [/^a table or view '.*' already exists/s, CODES.tableExists],
  [/^there is no column '/, CODES.unknownColumn],
  [/^expected .*, found |^this .* is never closed/s, CODES.syntax],
];

export function codeOf(error: unknown): Code {
  if (error instanceof PortError) return error.code;
  if (!(error instanceof LochanError)) return CODES.general;
  return BY_KIND[error.kind] ?? BY_MESSAGE.find(([pattern]) => pattern.test(error.message))?.[1] ?? CODES.general;
}

export function messageWithPlace(error: unknown): string {
  const position = error instanceof LochanError && error.kind !== 'cancelled' ? error.position : undefined;
  return messageOf(error) + (position ? ` (line ${position.line}, column ${position.column})` : '');
}
