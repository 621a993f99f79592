// Statements that stand for the calls of a library. Each engine makes them in its own language. A table's first column
// is its key, `id`, and a read answers with the number of rows and the sum of their keys.
import type { Answer } from '../../scripts/conformance/script.ts';

export const CALLS = {
  /** Reads round 0 of an input into plain objects, for `write`. */
  hold: (input: string): string => `HOLD ${input}`,
  /** One commit of some of the held rows. */
  write: (table: string, from: number, to: number): string => `WRITE ${table} ROWS ${from} TO ${to}`,
  objects: (table: string): string => `OBJECTS ${table}`,
  columns: (table: string): string => `COLUMNS ${table}`,
  /** Looks up the keys that `keysOf` gives. */
  get: (table: string, from: number, to: number, rows: number): string =>
    `GET ${table} KEYS ${from} TO ${to} OF ${rows}`,
};

export interface Call {
  readonly verb: keyof typeof CALLS;
  readonly table: string;
  readonly numbers: readonly number[];
}

const STRIDE = 7919;

export function callOf(statement: string): Call | undefined {
  const [first, table, ...rest] = statement.split(' ');
  const verb = (Object.keys(CALLS) as Call['verb'][]).find((name) => name.toUpperCase() === first);
  return verb && { verb, table: table!, numbers: rest.map(Number).filter(Number.isFinite) };
}

export function keysOf({ numbers: [from, to, rows] }: Call): bigint[] {
  return Array.from({ length: to! - from! }, (_, i) => BigInt(((from! + i) * STRIDE) % rows!));
}

export class Tally {
  private rows = 0;
  private keys = 0;

  add(key: unknown): void {
    this.rows++;
    this.keys += Number(key);
  }

  get answer(): Answer {
    return { kind: 'rows', types: '', rows: [`[${this.rows},${this.keys}]`] };
  }
}
