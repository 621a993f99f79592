// Flink's decimals: exact results, rounded half up to a type that follows from the operands', and NULL on overflow.
import { raise } from '../../engine/sql-text.ts';
import {
  asDecimal,
  type DecimalType,
  decimalType,
  fitDecimal,
  MAX_PRECISION,
  wholeDigits,
} from '../../expr/numbers.ts';
import { unlessNull } from '../../expr/share.ts';
import { powerOfTen, rescale } from '../../types/decimal.ts';
import { invalid } from '../../types/errors.ts';
import type { Argument, ScalarCall } from './call.ts';
import { nativeSql, type Operand, type Operator, withNarrowProduct } from './decimal-sql.ts';
import { anyNullable, convertArgument, type Invocation, translate } from './definition.ts';

const DIVISION_BY_ZERO = 'division by zero; NULLIF(divisor, 0) makes the result NULL instead';

export function checkDivisor(divisor: bigint): void {
  if (divisor === 0n) throw invalid(DIVISION_BY_ZERO);
}

/** `result`, unless the divisor is zero. */
export function guardDivisorSql(dividend: string, divisor: string, known: Argument, result: string): string {
  if (known.constant !== undefined && Number(known.constant) !== 0) return result;
  return `CASE WHEN ${divisor} = 0 THEN ${unlessNull([dividend], raise(`'${DIVISION_BY_ZERO}'`))} ELSE ${result} END`;
}

/** The whole digits and the scale that a result would have, were there no limit of 38 digits. */
function idealDigits(operator: Operator, a: DecimalType, b: DecimalType): [whole: number, scale: number] {
  if (operator === '*') return [wholeDigits(a) + wholeDigits(b) + 1, a.scale + b.scale];
  if (operator === '/') return [wholeDigits(a) + b.scale, Math.max(6, a.scale + b.precision + 1)];
  const scale = Math.max(a.scale, b.scale);
  if (operator !== '%') return [Math.max(wholeDigits(a), wholeDigits(b)) + 1, scale];
  return [scale === 0 ? b.precision : Math.min(wholeDigits(a), wholeDigits(b)), scale];
}

export function decimalResultType(operator: Operator, a: DecimalType, b: DecimalType): DecimalType {
  const [whole, scale] = idealDigits(operator, a, b);
  if (whole + scale <= MAX_PRECISION) return decimalType(whole + scale, scale);
  return decimalType(MAX_PRECISION, Math.max(MAX_PRECISION - whole, Math.min(scale, 6)));
}

/** An operator on two exact numbers, of which at least one is a decimal. */
export function decimalArithmetic(operator: Operator, call: Invocation): ScalarCall {
  const [left, right] = call.args as [Argument, Argument];
  const result = decimalResultType(operator, asDecimal(left.type), asDecimal(right.type));
  const [a, b] = [tightType(left), tightType(right)];
  const overflows = idealDigits(operator, a, b)[0] > wholeDigits(result);
  const general = translate(call, [a, b], {
    returns: result,
    nullable: anyNullable(call.args) || (overflows && call.args.some((arg) => arg.constant === undefined)),
    evaluate: (x: bigint, y: bigint) => fitDecimal(compute(operator, x, a.scale, y, b.scale, result.scale), result),
    sql([x, y], script) {
      const operands = [
        { sql: x!, type: a },
        { sql: y!, type: b },
      ] as const;
      const exact = nativeSql(operator, ...operands, result, script);
      return operator === '/' || operator === '%' ? guardDivisorSql(x!, y!, right, exact) : exact;
    },
  });
  if (operator !== '*' || general.constant !== undefined) return general;
  const operand = (sql: string, arg: Argument, type: DecimalType): Operand => ({
    sql: convertArgument(sql, arg, type, call.context),
    type,
  });
  return {
    ...general,
    emit: (given) =>
      withNarrowProduct(operand(given[0]!, left, a), operand(given[1]!, right, b), result, general.emit(given)),
  };
}

/** A constant needs only its own digits, which often keeps the engine's arithmetic within 64 bits. */
function tightType({ type, constant }: Argument): DecimalType {
  const declared = asDecimal(type);
  if (constant === undefined || constant === null) return declared;
  return decimalType(Math.max(digitCount(BigInt(constant as bigint)), declared.scale), declared.scale);
}

const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);
const digitCount = (value: bigint): number => String(magnitude(value)).length;

function compute(operator: Operator, x: bigint, xScale: number, y: bigint, yScale: number, scale: number): bigint {
  if (operator === '*') return rescale(x * y, xScale + yScale, scale);
  const shared = Math.max(xScale, yScale);
  const [a, b] = [rescale(x, xScale, shared), rescale(y, yScale, shared)];
  if (operator === '+' || operator === '-') return rescale(operator === '+' ? a + b : a - b, shared, scale);
  checkDivisor(b);
  if (operator === '%') return rescale(a % b, shared, scale);
  // Flink rounds a quotient twice: to 38 significant digits, then to its type's scale.
  const places = MAX_PRECISION + digitCount(b) + 1;
  const quotient = (a * powerOfTen(places)) / b;
  const kept = places - Math.max(0, digitCount(quotient) - MAX_PRECISION);
  return rescale(rescale(quotient, places, kept), kept, scale);
}
