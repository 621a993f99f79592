// Exact decimal arithmetic in the engine's SQL.
import { LRUCache } from 'lru-cache';
import { literal } from '../../engine/sql-text.ts';
import { engineCast } from '../../expr/cast.ts';
import { alwaysFits, type DecimalType, decimalType, MAX_PRECISION, wholeDigits } from '../../expr/numbers.ts';
import { isRepeatable } from '../../expr/share.ts';
import { formatDecimal, powerOfTen } from '../../types/decimal.ts';

export type Operator = '+' | '-' | '*' | '/' | '%';

export interface Operand {
  readonly sql: string;
  readonly type: DecimalType;
}

/** The most digits that the engine computes with in 64 bits, which is several times faster than in 128. */
const NARROW = 18;

/** Values with too many digits for the engine's 128 bits go to `script`. */
export function nativeSql(
  operator: Operator,
  a: Operand,
  b: Operand,
  result: DecimalType,
  script: () => string,
): string {
  /** `exact` where the operands' unscaled values have at most so many digits. */
  const within = (aDigits: number, bDigits: number, exact: Operand): string => {
    if (aDigits < 1 || bDigits < 1) return script();
    const rounded = `${alwaysFits(exact.type, result) ? '' : 'TRY_'}${engineCast(exact.sql, result)}`;
    const tooWide = [...exceedsSql(a, aDigits), ...exceedsSql(b, bDigits)];
    return tooWide.length === 0 ? rounded : `CASE WHEN ${tooWide.join(' OR ')} THEN ${script()} ELSE ${rounded} END`;
  };
  const [aScale, bScale] = [a.type.scale, b.type.scale];
  if (operator === '*') {
    const scale = aScale + bScale;
    if (scale >= MAX_PRECISION) return script();
    const type = decimalType(Math.min(a.type.precision + b.type.precision, MAX_PRECISION), scale);
    // The engine keeps the product of two narrow decimals narrow, and fails if it does not fit.
    const widens = type.precision > NARROW && Math.max(a.type.precision, b.type.precision) <= NARROW;
    const sql = `${widens ? engineCast(a.sql, decimalType(NARROW + 1, aScale)) : a.sql} * ${b.sql}`;
    return within(...shareDigits(a.type, b.type, MAX_PRECISION), { sql, type });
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

/** A value in 64 bits. `sql` is good only on rows where `tooWide`, if there is such a condition, does not hold. */
interface Narrow extends Operand {
  readonly tooWide?: string;
}

/** The narrow forms of recent products by their full SQL, so that a further factor can go on in 64 bits. */
const narrowProducts = new LRUCache<string, Narrow>({ max: 100 });

function narrowForm({ sql, type }: Operand): Narrow | undefined {
  if (type.precision > NARROW) return narrowProducts.get(sql);
  return isRepeatable(sql) ? { sql, type } : undefined;
}

/** `general`, the product of two operands, with a short cut for small values. Statistics often let the engine drop the test. */
export function withNarrowProduct(left: Operand, right: Operand, result: DecimalType, general: string): string {
  const [a, b] = [narrowForm(left), narrowForm(right)];
  if (!a || !b || a.type.precision + b.type.precision <= NARROW || !isRepeatable(`${a.sql}${b.sql}`)) return general;
  const scale = a.type.scale + b.type.scale;
  const [aDigits, bDigits] = shareDigits(a.type, b.type, NARROW);
  if (scale >= NARROW || aDigits < 1 || bDigits < 1) return general;
  const own = [...exceedsSql(a, aDigits), ...exceedsSql(b, bDigits)].join(' OR ');
  const inherited = [a.tooWide, b.tooWide].filter(Boolean).join(' OR ');
  const tooWide = inherited ? `CASE WHEN ${inherited} THEN true ELSE ${own} END` : own;
  const product = { sql: `(${a.sql} * ${b.sql})`, type: decimalType(NARROW, scale), tooWide };
  const sql = `CASE WHEN ${tooWide} THEN ${general} ELSE ${engineCast(product.sql, result)} END`;
  narrowProducts.set(sql, product);
  return sql;
}
