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

/** The most digits that the engine computes with in 64 bits, which is several times faster than in 128. */
const NARROW = 18;

/** Values with too many digits for the engine's 128 bits go to `script`. */
function nativeSql(operator: Operator, a: Operand, b: Operand, result: DecimalType, script: () => string): string {
  /** `exact` where the operands' unscaled values have at most so many digits. */
  const within = (aDigits: number, bDigits: number, exact: Operand, otherwise = script): string => {
    if (aDigits < 1 || bDigits < 1) return otherwise();
    const rounded = `${alwaysFits(exact.type, result) ? '' : 'TRY_'}${engineCast(exact.sql, result)}`;
    const tooWide = [...exceedsSql(a, aDigits), ...exceedsSql(b, bDigits)];
    return tooWide.length === 0 ? rounded : `CASE WHEN ${tooWide.join(' OR ')} THEN ${otherwise()} ELSE ${rounded} END`;
  };
  const [aScale, bScale] = [a.type.scale, b.type.scale];
  if (operator === '*') {
    const scale = aScale + bScale;
    if (scale >= MAX_PRECISION) return script();
    const product = (most: number): Operand => ({
      sql: `${a.sql} * ${b.sql}`,
      type: decimalType(Math.min(a.type.precision + b.type.precision, most), scale),
    });
    if (a.type.precision > NARROW || b.type.precision > NARROW) {
      return within(...shareDigits(a.type, b.type, MAX_PRECISION), product(MAX_PRECISION));
    }
    // The engine keeps the product of two narrow decimals narrow, and fails if it does not fit.
    const wide = (): string => engineCast(`${engineCast(a.sql, decimalType(NARROW + 1, aScale))} * ${b.sql}`, result);
    return scale >= NARROW ? wide() : within(...shareDigits(a.type, b.type, NARROW), product(NARROW), wide);
  }
  if (operator === '/') {
    // The engine rounds half to even. Moving the dividend away from zero by a digit too small to matter breaks the ties.
    const scale = result.scale + bScale + 1;
    const whole = Math.min(wholeDigits(a.type), MAX_PRECISION - 1 - scale);
    if (whole < 0) return script();
    const fine = decimalType(whole + scale, scale);
    const nudge = `CASE WHEN ${a.sql} < 0 THEN ${literal(-1n, fine)} ELSE ${literal(1n, fine)} END`;
    const sql = `decimal_division(${engineCast(a.sql, fine)} + ${nudge}, ${b.sql}, ${result.scale})`;
    return within(whole + aScale, MAX_PRECISION - 1, { sql, type: decimalType(whole + scale - 1, result.scale) });
  }
  const scale = Math.max(aScale, bScale);
  const whole = Math.min(Math.max(wholeDigits(a.type), wholeDigits(b.type)), MAX_PRECISION - 1 - scale);
  if (whole < 0) return script();
  const common = decimalType(whole + scale, scale);
  const sql = `${engineCast(a.sql, common)} ${operator} ${engineCast(b.sql, common)}`;
  return within(whole + aScale, whole + bScale, { sql, type: decimalType(common.precision + 1, scale) });
}

/** Divides a product's digits between its factors: to each its scale, and of the rest half or what the other leaves. */
function shareDigits(a: DecimalType, b: DecimalType, total: number): [number, number] {
  const half = b.scale + Math.floor((total - a.scale - b.scale) / 2);
  const bDigits = Math.min(b.precision, Math.max(half, total - a.precision));
  return [total - bDigits, bDigits];
}

/** The condition that the unscaled value has more than `digits` digits, if it can. */
function exceedsSql({ sql, type }: Operand, digits: number): string[] {
  if (type.precision <= digits) return [];
  const limit = (sign: bigint): string =>
    engineCast(`'${formatDecimal(sign * (powerOfTen(digits) - 1n), type.scale)}'`, type);
  return [`${sql} NOT BETWEEN ${limit(-1n)} AND ${limit(1n)}`];
}
