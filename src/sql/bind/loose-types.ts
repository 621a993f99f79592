// Values as MySQL's drivers write them: a truth value as 0 or 1, a date or a decimal as text, and any number as a
// DOUBLE. Each rule here gives a meaning to what would otherwise be refused, so no query that Flink takes gets another
// answer, but for a date pattern in MySQL's notation and a number in quotes, which Flink would spoil.
import {
  bareTypeName,
  type DataType,
  isInteger,
  isNested,
  isNumeric,
  isText,
  isTimestamp,
  types,
  withNullable,
} from '../../types/data-type.ts';
import { LochanError } from '../../types/errors.ts';
import { resolveScalar } from '../functions/registry.ts';
import { isNumberText } from '../parse/cursor.ts';
import { numberLiteral } from '../parse/literals.ts';
import { constant, unless } from '../plan/intrinsics.ts';
import type { Scalar } from '../plan/plan.ts';
import { applied, type Binder } from './binder.ts';
import { hasTimeOfDay, isPercentPattern, javaPattern } from './percent-patterns.ts';

const COMPARES = /^(=|<>|<=?|>=?|IN|BETWEEN|IS (NOT )?DISTINCT FROM)$/;

const isBit = (value: Scalar): boolean =>
  value.kind === 'literal' && isInteger(value.type) && /^[01]$/.test(String(value.constant));

function asNumber(value: Scalar): Scalar {
  if (value.kind !== 'literal' || typeof value.constant !== 'string' || !isNumberText(value.constant)) return value;
  const number = numberLiteral({ line: 1, column: 1 }, value.constant);
  return constant(number.value, number.type);
}

/** A whole DOUBLE constant as an integer, and any other value as it is. */
function asWhole(value: Scalar): Scalar {
  if (value.kind !== 'literal' || value.type.kind !== 'DOUBLE' || !Number.isSafeInteger(value.constant)) return value;
  return asNumber(constant(String(value.constant), types.string));
}

/** Whole DOUBLEs become integers only where the call refuses them, so that `1 / ?` keeps its fraction. */
export function looselyResolved(
  operator: string,
  operands: readonly Scalar[],
  binder: Binder,
  resolve: (operands: readonly Scalar[]) => Scalar,
): Scalar {
  try {
    return resolve(loosened(operator, operands, binder));
  } catch (error) {
    const whole = operands.map(asWhole);
    if (!(error instanceof LochanError) || whole.every((operand, i) => operand === operands[i])) throw error;
    return resolve(loosened(operator, whole, binder));
  }
}

/** The operands of an operator, in types that it can compare. */
function loosened(operator: string, operands: readonly Scalar[], binder: Binder): readonly Scalar[] {
  if (!COMPARES.test(operator)) return operands;
  const hasTruth = operands.some(({ type }) => type.kind === 'BOOLEAN');
  const moment = operands.find(({ type }) => isTimestamp(type))?.type;
  // Flink would cut '1.5' to the other side's type.
  const hasNumber = isNumeric(operands[0]!.type) || (operands.length === 2 && isNumeric(operands[1]!.type));
  return operands.map((operand) => {
    if (hasTruth && isBit(operand)) return binder.cast(operand, types.boolean);
    if (hasNumber) return asNumber(operand);
    return moment && operand.type.kind === 'DATE' ? binder.cast(operand, moment) : operand;
  });
}

/** DATE_FORMAT, FROM_UNIXTIME and STR_TO_DATE with one of MySQL's patterns. */
function percentCall(name: string, value: Scalar, pattern: Scalar, binder: Binder): Scalar | undefined {
  const written = pattern.kind === 'literal' ? pattern.constant : undefined;
  if (!isPercentPattern(written)) return undefined;
  const call = (own: string, first: Scalar): Scalar => {
    const args = [first, constant(javaPattern(written), types.string)];
    return applied(own, resolveScalar(own, args, binder.context), args);
  };
  const as = (time: Scalar, type: DataType): Scalar => binder.cast(time, withNullable(type, time.type.nullable));
  if (name === 'FROM_UNIXTIME') return percentCall('DATE_FORMAT', binder.call(name, value), pattern, binder);
  if (name === 'DATE_FORMAT') return call(name, isTimestamp(value.type) ? value : as(value, types.timestamp(6)));
  if (name !== 'STR_TO_DATE') return undefined;
  const time = call('TO_TIMESTAMP', value);
  return hasTimeOfDay(written) ? time : as(time, types.date);
}

/** `DATE(time)`, `UNIX_TIMESTAMP` of a time and not of text, and MySQL's date patterns. Undefined for any other call. */
export function looseCall(name: string, [time, ...more]: readonly Scalar[], binder: Binder): Scalar | undefined {
  if (time && more.length === 1) return percentCall(name, time, more[0]!, binder);
  if (!time || more.length > 0) return undefined;
  if (name === 'DATE') return binder.cast(time, withNullable(types.date, time.type.nullable));
  if (name !== 'UNIX_TIMESTAMP' || !(isTimestamp(time.type) || time.type.kind === 'DATE')) return undefined;
  const instant = binder.cast(time, withNullable(types.timestampLtz(0), time.type.nullable));
  const args = [constant('EPOCH', types.char('EPOCH'.length)), instant];
  // EXTRACT reads the session's clocks, and only UTC's show the instant itself.
  return applied('EXTRACT', resolveScalar('EXTRACT', args, { ...binder.context, timeZone: 'UTC' }), args);
}

/** What to cast to the type of `column`, which Flink would not assign the value to. Undefined if no driver means that. */
export function looselyAssigned(value: Scalar, to: DataType, column: string, binder: Binder): Scalar | undefined {
  const from = value.type;
  if (isText(from)) return isNested(to) || to.kind === 'VARIANT' ? undefined : value;
  if (to.kind === 'DATE' && isTimestamp(from)) return value;
  if (!isNumeric(from)) return undefined;
  if (to.kind === 'BOOLEAN') return binder.call('<>', value, constant(0, types.int));
  if (!isInteger(to)) return to.kind === 'FLOAT' ? value : undefined;
  // A cast alone would wrap or cut the number in silence.
  const narrowed = binder.cast(value, withNullable(to, from.nullable));
  const message = `${column} is ${bareTypeName(to)}, but a value has a fraction or is too large; round it, or widen the column`;
  return unless(binder.call('<>', narrowed, value), message, narrowed);
}
