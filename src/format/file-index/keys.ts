import { type DataType, isFloating, isTimestamp } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { floorDivide } from '../../types/temporal.ts';

/**
 * A value as indexes know it: the bytes of a string, or else a signed integer. That of a float is its bits, and that of
 * a timestamp a count of `nanosPerKey`.
 */
export type IndexKey = bigint | Uint8Array;

/** The keys that Java gives every NaN. */
export const NAN_KEYS = { FLOAT: 0x7fc00000n, DOUBLE: 0x7ff8000000000000n } as const;

/** Indexes count milliseconds or microseconds, never less. */
export const nanosPerKey = (precision: number): bigint => (precision <= 3 ? 1_000_000n : 1000n);

/** The keys of the values that equal `value`, which is not NULL. Only zero has two. */
export function keysOf(value: Datum, type: DataType): IndexKey[] {
  if (typeof value === 'string') return [Buffer.from(value)];
  if (value instanceof Uint8Array) return [value];
  if (isTimestamp(type)) return [floorDivide(value as bigint, nanosPerKey(type.precision))];
  if (!isFloating(type)) return [BigInt(value as number | bigint | boolean)];
  if (Number.isNaN(value)) return [NAN_KEYS[type.kind]];
  return (value === 0 ? [0, -0] : [value as number]).map((float) =>
    type.kind === 'FLOAT'
      ? BigInt(new Int32Array(Float32Array.of(float).buffer)[0]!)
      : new BigInt64Array(Float64Array.of(float).buffer)[0]!,
  );
}

/** As Java orders the values: the bits of negative floats fall as they rise. */
export function compareKeys(left: IndexKey, right: IndexKey, type: DataType): number {
  if (typeof left !== 'bigint' || typeof right !== 'bigint')
    return Buffer.compare(left as Uint8Array, right as Uint8Array);
  const order = left < right ? -1 : left > right ? 1 : 0;
  return isFloating(type) && left < 0n && right < 0n ? -order : order;
}
