// The ranges of the numeric types, and Java's way of leaving them.

import { engineType } from '../engine/sql-text.ts';
import { type DataType, type TypeOf, types } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { powerOfTen } from '../types/decimal.ts';

export type DecimalType = TypeOf<'DECIMAL'>;

export const MAX_PRECISION = 38;

/** The bits of an integer type or an interval. */
export function bitsOf(type: DataType): number {
  if (type.kind === 'TINYINT') return 8;
  if (type.kind === 'SMALLINT') return 16;
  return type.kind === 'BIGINT' || type.kind === 'INTERVAL_MILLIS' ? 64 : 32;
}

export function integerRange(type: DataType): [min: bigint, max: bigint] {
  const limit = 1n << BigInt(bitsOf(type) - 1);
  return [-limit, limit - 1n];
}

/** The low bits of `value`, as a value of the integer type. */
export function wrapInteger(value: bigint, type: DataType): Datum {
  const bits = bitsOf(type);
  return bits === 64 ? BigInt.asIntN(64, value) : Number(BigInt.asIntN(bits, value));
}

/** `wrapInteger` in SQL. `wide` must have an engine type with more bits than `type`. */
export function wrapIntegerSql(wide: string, type: DataType): string {
  const [min, max] = integerRange(type);
  return `CAST(xor(${wide} & ${max - min}, ${-min}) - ${-min} AS ${engineType(type)})`;
}

export function decimalType(precision: number, scale: number): DecimalType {
  return types.decimal(precision, scale) as DecimalType;
}

/** The decimal type that holds every value of an integer or decimal type. */
export function asDecimal(type: DataType): DecimalType {
  return type.kind === 'DECIMAL' ? type : decimalType(String(integerRange(type)[1]).length, 0);
}

export function wholeDigits(type: DecimalType): number {
  return type.precision - type.scale;
}

/** The unscaled value, or NULL if it has too many digits. */
export function fitDecimal(unscaled: bigint, type: DecimalType): bigint | null {
  return (unscaled < 0n ? -unscaled : unscaled) < powerOfTen(type.precision) ? unscaled : null;
}

/** Whether every value of `from`, rounded to the scale of `to`, fits it. */
export function alwaysFits(from: DecimalType, to: DecimalType): boolean {
  return wholeDigits(to) >= wholeDigits(from) + (to.scale < from.scale ? 1 : 0);
}

/** The engine's `%` and `//` round toward zero; this remainder is never negative. */
export function floorModSql(value: string, divisor: number | bigint): string {
  return `((${value} % ${divisor} + ${divisor}) % ${divisor})`;
}
