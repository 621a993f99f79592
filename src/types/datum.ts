/**
 * One value inside Lochan, read together with its `DataType`:
 *
 * - BOOLEAN: boolean. TINYINT, SMALLINT, INT, FLOAT, DOUBLE: number. BIGINT: bigint.
 * - DECIMAL: the unscaled bigint.
 * - CHAR, VARCHAR: string. BINARY, VARBINARY: Uint8Array.
 * - DATE: days since 1970. TIME: milliseconds of the day. Both timestamps: nanoseconds since 1970, a bigint.
 * - INTERVAL_MONTHS: number. INTERVAL_MILLIS: bigint.
 * - VARIANT: a Uint8Array, as `variant/encoding.ts` describes it.
 * - ARRAY, ROW: an array. MAP, MULTISET: an array of `[key, value]`.
 */
export type Datum = null | boolean | number | bigint | string | Uint8Array | readonly Datum[];

/** Paimon's codes for what a record does to its key. */
export const RowKind = { insert: 0, updateBefore: 1, updateAfter: 2, delete: 3 } as const;
export type RowKind = (typeof RowKind)[keyof typeof RowKind];

/** Flink's short names, indexed by `RowKind`. */
export const ROW_KIND_NAMES = ['+I', '-U', '+U', '-D'] as const;

/** Orders two scalars of one type as Paimon orders keys. NULL is lowest. */
export function compareDatums(left: Datum, right: Datum): number {
  if (left === null || right === null) return Number(right === null) - Number(left === null);
  if (typeof left === 'string') return compareCodePoints(left, right as string);
  if (left instanceof Uint8Array) return Buffer.compare(left, right as Uint8Array);
  return left < right ? -1 : left > right ? 1 : 0;
}

export function compareRows(left: readonly Datum[], right: readonly Datum[]): number {
  for (let i = 0; i < left.length; i++) {
    const order = compareDatums(left[i]!, right[i]!);
    if (order !== 0) return order;
  }
  return 0;
}

/** The order of UTF-8 bytes. JavaScript's `<` compares UTF-16 units, which puts 😀 before ～. */
function compareCodePoints(left: string, right: string): number {
  const shared = Math.min(left.length, right.length);
  for (let i = 0; i < shared; i++) {
    if (left.charCodeAt(i) !== right.charCodeAt(i)) return left.codePointAt(i)! - right.codePointAt(i)!;
  }
  return left.length - right.length;
}
