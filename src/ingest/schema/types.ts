// The types in which columns meet without losing a value.
import { isIdentityCast } from '../../expr/cast-rules.ts';
import { commonType } from '../../expr/coercion.ts';
import { asDecimal, bitsOf, MAX_PRECISION, wholeDigits } from '../../expr/numbers.ts';
import {
  bareTypeName,
  type DataType,
  isBinary,
  isFloating,
  isInteger,
  isNested,
  isNumeric,
  isText,
  isTimestamp,
  types,
  withNullable,
} from '../../types/data-type.ts';

export const isSameType = (left: DataType, right: DataType): boolean => bareTypeName(left) === bareTypeName(right);

/** A type for the values of both, as Flink CDC merges shards: STRING if there is no closer one. */
export function mergedType(left: DataType, right: DataType): DataType {
  return withNullable(meet(left, right) ?? types.string, left.nullable || right.nullable);
}

/** A column of the one type can take what a column of the other holds. */
export function holdsType(wide: DataType, narrow: DataType): boolean {
  return narrow.kind === 'NULL' || isSameType(mergedType(wide, narrow), wide);
}

function meet(left: DataType, right: DataType): DataType | undefined {
  if (isSameType(left, right) || (isNested(left) && isIdentityCast(right, left))) return left;
  if (isNumeric(left) && isNumeric(right)) return meetNumbers(left, right);
  if (left.kind === 'TIME' && right.kind === 'TIME') return left.precision > right.precision ? left : right;
  if (isTimestamp(left) && isTimestamp(right)) {
    const precision = Math.max(left.precision, right.precision);
    return left.kind === right.kind ? { ...left, precision } : types.timestampLtz(precision);
  }
  // One CHAR would pad the other's values.
  if (isText(left) && isText(right)) return types.varchar(Math.max(left.length, right.length));
  return commonType([left, right]);
}

function meetNumbers(left: DataType, right: DataType): DataType | undefined {
  const both = [left, right];
  if (both.some(isFloating)) {
    if (both.some(({ kind }) => kind === 'DECIMAL')) return undefined;
    const isSmall = (type: DataType): boolean => type.kind === 'FLOAT' || (isInteger(type) && bitsOf(type) <= 16);
    return both.every(isSmall) ? types.float : types.double;
  }
  const decimals = both.map(asDecimal);
  const digits = Math.max(...decimals.map(wholeDigits)) + Math.max(...decimals.map(({ scale }) => scale));
  return digits > MAX_PRECISION ? undefined : commonType(both);
}

/** Both are integers, both floating, both text, both binary, or both of one other kind. */
export function isSameFamily(left: DataType, right: DataType): boolean {
  return left.kind === right.kind || [isInteger, isFloating, isText, isBinary].some((is) => is(left) && is(right));
}
