// Values as MySQL's drivers write them: a truth value as 0 or 1, and a date or a decimal as text. Each rule here gives
// a meaning to what would otherwise be refused, so no query that Flink takes gets another answer, but for a date
// pattern in MySQL's notation, of which Flink would make nonsense.
import {
  type DataType,
  isInteger,
  isNested,
  isNumeric,
  isText,
  isTimestamp,
  types,
  withNullable,
} from '../../types/data-type.ts';
import { resolveScalar } from '../functions/registry.ts';
import { isNumberText } from '../parse/cursor.ts';
import { numberLiteral } from '../parse/literals.ts';
import { constant } from '../plan/intrinsics.ts';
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

/** The operands of an operator, in types that it can compare. */
export function loosened(operator: string, operands: readonly Scalar[], binder: Binder): readonly Scalar[] {
  if (!COMPARES.test(operator)) return operands;
  const hasTruth = operands.some(({ type }) => type.kind === 'BOOLEAN');
  const moment = operands.find(({ type }) => isTimestamp(type))?.type;
  // Flink orders text against a number, but does not equate them.
  const equatesNumber = (operator === '=' || operator === '<>') && operands.some(({ type }) => isNumeric(type));
  return operands.map((operand) => {
    if (hasTruth && isBit(operand)) return binder.cast(operand, types.boolean);
    if (equatesNumber) return asNumber(operand);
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

export function isLooselyAssignable(from: DataType, to: DataType): boolean {
  if (to.kind === 'BOOLEAN') return isInteger(from);
  if (to.kind === 'DATE' && isTimestamp(from)) return true;
  return isText(from) && !isNested(to) && to.kind !== 'VARIANT';
}
