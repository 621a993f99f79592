// Events that hold SQL text: DDL, and the statements that steer transactions.
import { Cursor } from '../wire/cursor.ts';
import type { BinlogEvent, Place, SessionState } from './events.ts';
import type { Collations } from './table-map.ts';

export interface Query {
  readonly status: Buffer;
  readonly database: Buffer;
  readonly text: Buffer;
}

export function readQuery(body: Cursor): Query {
  // The thread and the running time, and after the name's length an error code.
  body.skip(8);
  const nameLength = body.uint(1);
  body.skip(2);
  const status = body.take(body.uint(2));
  const database = body.take(nameLength);
  body.skip(1);
  return { status, database, text: body.take(body.remaining) };
}

const PLAIN = new Map<string, 'begin' | 'commit' | 'rollback'>([
  ['BEGIN', 'begin'],
  ['COMMIT', 'commit'],
  ['ROLLBACK', 'rollback'],
]);
const XA_KINDS = { START: 'xa-start', COMMIT: 'xa-commit', ROLLBACK: 'xa-rollback' } as const;
/** The server writes these statements itself, so they have one spelling. */
const XA = /^XA (START|END|COMMIT|ROLLBACK) (X'[0-9a-f]*',X'[0-9a-f]*',\d+)/;
const SAVEPOINT = /^(SAVEPOINT|ROLLBACK TO) (.*)$/s;
const LONGEST_CONTROL = 1024;

/** Undefined for an ordinary statement, and null for one that means nothing to a reader. */
export function controlEvent({ text }: Query, { file, end, time }: Place): BinlogEvent | null | undefined {
  if (text.length > LONGEST_CONTROL) return undefined;
  const sql = text.toString();
  const kind = PLAIN.get(sql);
  if (kind) return { kind, file, end, time };
  const [, verb, xid] = XA.exec(sql) ?? [];
  if (verb === 'END') return null;
  if (xid) return { kind: XA_KINDS[verb as keyof typeof XA_KINDS], xid, file, end, time };
  const [, action, quoted] = SAVEPOINT.exec(sql) ?? [];
  if (quoted === undefined) return undefined;
  return { kind: action === 'SAVEPOINT' ? 'savepoint' : 'rollback-to', name: savepointName(quoted), file, end, time };
}

/** The server compares these names without regard to case or accents. */
function savepointName(quoted: string): string {
  const quote = quoted[0];
  const name = quote === '`' || quote === '"' ? quoted.slice(1, -1).replaceAll(quote + quote, quote) : quoted;
  return name.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
}

/** Names an XA transaction as its statements do. */
export function readXid(body: Cursor): string {
  const [format, globalLength, branchLength] = [body.uint(4), body.uint(4), body.uint(4)];
  return `X'${body.take(globalLength).toString('hex')}',X'${body.take(branchLength).toString('hex')}',${format}`;
}

const Status = { sqlMode: 1, charsets: 4, invoker: 11, databases: 12, explicitDefaults: 16 } as const;
/** The bytes of the status variables that are passed over, or for text -1. */
const STATUS_SIZES: Readonly<Record<number, number>> = {
  0: 4,
  3: 4,
  5: -1,
  6: -1,
  7: 2,
  8: 2,
  9: 8,
  10: 4,
  13: 3,
  17: 8,
  18: 2,
  19: 1,
  20: 1,
};
const SqlMode = { realAsFloat: 1, ansiQuotes: 4, noBackslashEscapes: 1 << 20, strict: 3 << 21 } as const;
const TOO_MANY_DATABASES = 254;

export function readSession({ status }: Query, collations: Collations): { session: SessionState; charset: string } {
  const cursor = new Cursor(status);
  let mode = 0;
  let charset = 'utf8mb4';
  let serverCharset: string | undefined;
  let explicitDefaultsForTimestamp: boolean | undefined;
  while (cursor.remaining > 0) {
    const code = cursor.uint(1);
    const size = STATUS_SIZES[code];
    if (size !== undefined) cursor.skip(size < 0 ? cursor.uint(1) : size);
    else if (code === Status.sqlMode) mode = cursor.take(8).readUInt32LE();
    else if (code === Status.charsets) {
      charset = collations.get(cursor.uint(2)) ?? charset;
      cursor.skip(2);
      serverCharset = collations.get(cursor.uint(2));
    } else if (code === Status.invoker) for (let i = 0; i < 2; i++) cursor.skip(cursor.uint(1));
    else if (code === Status.databases) {
      for (let count = cursor.uint(1) % TOO_MANY_DATABASES; count > 0; count--) {
        cursor.skip(status.indexOf(0, cursor.at) + 1 - cursor.at);
      }
    } else if (code === Status.explicitDefaults) explicitDefaultsForTimestamp = cursor.uint(1) !== 0;
    // Newer variables come last, and their sizes are not known.
    else break;
  }
  const session = {
    ansiQuotes: (mode & SqlMode.ansiQuotes) !== 0,
    noBackslashEscapes: (mode & SqlMode.noBackslashEscapes) !== 0,
    realAsFloat: (mode & SqlMode.realAsFloat) !== 0,
    coerces: (mode & SqlMode.strict) === 0,
    serverCharset,
    explicitDefaultsForTimestamp,
  };
  return { session, charset };
}
