// The types in which values of different types meet.
import {
  childTypes,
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
} from '../types/data-type.ts';
import { isIdentityCast } from './cast-rules.ts';
import { asDecimal, bitsOf, MAX_PRECISION, wholeDigits } from './numbers.ts';

/** The narrowest type for all of them, as in CASE, VALUES and UNION; undefined if there is none. */
export function commonType(members: readonly DataType[]): DataType | undefined {
  let common: DataType | undefined = types.null;
  let nullable = false;
  for (const type of members) {
    common = common && meet(common, type);
    nullable ||= type.nullable;
  }
  return common && withNullable(common, nullable);
}

function meet(left: DataType, right: DataType): DataType | undefined {
  if (left === right || right.kind === 'NULL') return left;
  if (left.kind === 'NULL') return right;
  if (isNested(left)) return meetNested(left, right);
  if (isIdentityCast(right, left)) return left;
  if (isNumeric(left) && isNumeric(right)) return meetNumbers(left, right);
  if (isText(left) && isText(right)) return types.varchar(Math.max(left.length, right.length));
  if (isBinary(left) && isBinary(right)) return types.varbinary(Math.max(left.length, right.length));
  if (isTimestamp(left) && isTimestamp(right)) return right.precision > left.precision ? right : left;
  if (isTimestamp(left) && right.kind === 'DATE') return left;
  return left.kind === 'DATE' && isTimestamp(right) ? right : undefined;
}

function meetNumbers(left: DataType, right: DataType): DataType {
  if (isFloating(left) || isFloating(right)) {
    return [left, right].every((type) => type.kind === 'FLOAT' || isInteger(type)) ? types.float : types.double;
  }
  if (isInteger(left) && isInteger(right)) return bitsOf(left) > bitsOf(right) ? left : right;
  const [a, b] = [asDecimal(left), asDecimal(right)];
  const whole = Math.max(wholeDigits(a), wholeDigits(b));
  const scale = Math.min(Math.max(a.scale, b.scale), MAX_PRECISION - whole);
  return types.decimal(whole + scale, scale);
}

function meetNested(left: DataType, right: DataType): DataType | undefined {
  const others = childTypes(right);
  if (left.kind !== right.kind || childTypes(left).length !== others.length) return undefined;
  const parts = childTypes(left).map((part, i) => commonType([part, others[i]!]));
  if (!parts.every((part) => part !== undefined)) return undefined;
  if (left.kind === 'ROW') return types.row(left.fields.map(({ name }, i) => ({ name, type: parts[i]! })));
  if (left.kind === 'MAP') return types.map(parts[0]!, parts[1]!);
  return left.kind === 'ARRAY' ? types.array(parts[0]!) : types.multiset(parts[0]!);
}

/** The type in which two values are compared; undefined if they cannot be. Text is read as the other side's type. */
export function comparisonType(left: DataType, right: DataType): DataType | undefined {
  if ([left, right].some(isTimestamp) && (left.kind === 'DATE' || right.kind === 'DATE')) return undefined;
  const [text, other] = isText(left) ? [left, right] : [right, left];
  const readsText = isTimestamp(other) || other.kind === 'DATE' || other.kind === 'TIME' || other.kind === 'BOOLEAN';
  if (isText(text) && readsText) return withNullable(other, left.nullable || right.nullable);
  return commonType(
    isText(text) && isNumeric(other) ? [other, withNullable(types.bigint, text.nullable)] : [left, right],
  );
}
