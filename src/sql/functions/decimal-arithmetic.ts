// Flink's decimals: exact results, rounded half up to a type that follows from the operands', and NULL on overflow.
import { literal, raise } from '../../engine/sql-text.ts';
import { engineCast } from '../../expr/cast.ts';
import {
  alwaysFits,
  asDecimal,
  type DecimalType,
  decimalType,
  fitDecimal,
  MAX_PRECISION,
  powerOfTen,
  wholeDigits,
} from '../../expr/numbers.ts';
import { unlessNull } from '../../expr/share.ts';
import { formatDecimal, rescale } from '../../types/decimal.ts';
import { invalid } from '../../types/errors.ts';
import type { Argument, ScalarCall } from './call.ts';
import { anyNullable, type Invocation, translate } from './definition.ts';

export type Operator = '+' | '-' | '*' | '/' | '%';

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
  return translate(call, [a, b], {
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

interface Operand {
  readonly sql: string;
  readonly type: DecimalType;
}

/** The engine computes in 128 bits, so values with too many digits for that go to `script`. */
function nativeSql(operator: Operator, a: Operand, b: Operand, result: DecimalType, script: () => string): string {
  /** `compute` gets the operands narrowed to these precisions. */
  const within = (aDigits: number, bDigits: number, compute: (a: Operand, b: Operand) => Operand): string => {
    if (aDigits < 1 || bDigits < 1) return script();
    const exact = compute(a, b);
    const rounded = `${alwaysFits(exact.type, result) ? '' : 'TRY_'}${engineCast(exact.sql, result)}`;
    const tooWide = [...exceedsSql(a, aDigits), ...exceedsSql(b, bDigits)];
    return tooWide.length === 0 ? rounded : `CASE WHEN ${tooWide.join(' OR ')} THEN ${script()} ELSE ${rounded} END`;
  };
  const [aScale, bScale] = [a.type.scale, b.type.scale];
  if (operator === '*') {
    if (aScale + bScale >= MAX_PRECISION) return script();
    const bDigits = Math.min(b.type.precision, Math.max(MAX_PRECISION / 2, MAX_PRECISION - a.type.precision));
    return within(MAX_PRECISION - bDigits, bDigits, multiply);
  }
  if (operator === '/') {
    // One more digit than the result has decides its rounding.
    const shift = result.scale + 1 - aScale + bScale;
    if (result.scale + 1 >= MAX_PRECISION || Math.max(aScale, bScale) > 18) return script();
    return within(MAX_PRECISION - 1 - Math.max(shift, aScale), MAX_PRECISION - 1 - bScale, () => {
      const quotient = `CAST(${unscaledSql(a)} * ${powerOfTen(shift)} // ${unscaledSql(b)} AS DECIMAL(38,0))`;
      const unit = literal(1n, decimalType(result.scale + 1, result.scale + 1));
      return { sql: `${quotient} * ${unit}`, type: decimalType(MAX_PRECISION, result.scale + 1) };
    });
  }
  const scale = Math.max(aScale, bScale);
  const whole = Math.min(Math.max(wholeDigits(a.type), wholeDigits(b.type)), MAX_PRECISION - 1 - scale);
  if (whole < 0) return script();
  const common = decimalType(whole + scale, scale);
  return within(whole + aScale, whole + bScale, () => ({
    sql: `${engineCast(a.sql, common)} ${operator} ${engineCast(b.sql, common)}`,
    type: decimalType(common.precision + 1, scale),
  }));
}

function multiply(a: Operand, b: Operand): Operand {
  const precision = Math.min(a.type.precision + b.type.precision, MAX_PRECISION);
  // The engine keeps the product of two 64-bit decimals in 64 bits, and fails if it does not fit.
  const widens = precision > 18 && a.type.precision <= 18 && b.type.precision <= 18;
  const left = widens ? engineCast(a.sql, decimalType(19, a.type.scale)) : a.sql;
  return { sql: `${left} * ${b.sql}`, type: decimalType(precision, a.type.scale + b.type.scale) };
}

/** The condition that the unscaled value has more than `digits` digits, if it can. */
function exceedsSql({ sql, type }: Operand, digits: number): string[] {
  if (type.precision <= digits) return [];
  const limit = (sign: bigint): string =>
    engineCast(`'${formatDecimal(sign * (powerOfTen(digits) - 1n), type.scale)}'`, type);
  return [`${sql} NOT BETWEEN ${limit(-1n)} AND ${limit(1n)}`];
}

function unscaledSql({ sql, type }: Operand): string {
  if (type.scale === 0) return `CAST(${sql} AS HUGEINT)`;
  const factor = decimalType(type.scale + 1, 0);
  const scaled = multiply({ sql, type }, { sql: literal(powerOfTen(type.scale), factor), type: factor });
  return `CAST(${scaled.sql} AS HUGEINT)`;
}
