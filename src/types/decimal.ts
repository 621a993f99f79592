import { DOUBLE_DIGITS } from './floating.ts';

/** Prints an unscaled value with exactly `scale` fraction digits. */
export function formatDecimal(unscaled: bigint | number, scale: number): string {
  if (scale === 0) return unscaled.toString();
  const digits = (unscaled < 0 ? -unscaled : unscaled).toString().padStart(scale + 1, '0');
  return `${unscaled < 0 ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

const POWERS_OF_TEN = Array.from({ length: 39 }, (_, exponent) => 10n ** BigInt(exponent));

export const powerOfTen = (exponent: number): bigint => POWERS_OF_TEN[exponent] ?? 10n ** BigInt(exponent);

const DECIMAL_TEXT = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d{1,4}))?$/;

/** The unscaled value, rounded half up as Flink does; undefined if the text is no number or does not fit. */
export function parseDecimal(text: string, precision: number, scale: number): bigint | undefined {
  const plain = plainUnscaled(text, scale);
  if (Math.abs(plain) < EXACT_POWERS[Math.min(precision, DOUBLE_DIGITS)]!) return BigInt(plain);
  const match = DECIMAL_TEXT.exec(text);
  if (!match) return undefined;
  const fraction = match[3] ?? '';
  const digits = match[2] + fraction;
  const unscaled = BigInt(digits.length < 16 ? Number(digits) : digits);
  const size = rescale(unscaled, fraction.length - Number(match[4] ?? 0), scale);
  if (size >= powerOfTen(precision)) return undefined;
  return match[1] === '-' ? -size : size;
}

const EXACT_POWERS = POWERS_OF_TEN.slice(0, DOUBLE_DIGITS + 1).map(Number);
const [MINUS, POINT, ZERO] = [0x2d, 0x2e, 0x30];

/** The unscaled value of digits that need no rounding, in a double and so without a bigint. NaN for other text. */
function plainUnscaled(text: string, scale: number): number {
  const first = text.charCodeAt(0) === MINUS ? 1 : 0;
  let [value, point] = [0, -1];
  for (let i = first; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code >= ZERO && code <= ZERO + 9) value = value * 10 + (code - ZERO);
    else if (code === POINT && point < 0 && i > first) point = i;
    else return Number.NaN;
  }
  const missing = point < 0 ? scale : scale - (text.length - point - 1);
  if (text.length === first || missing < 0 || missing > DOUBLE_DIGITS) return Number.NaN;
  return (first === 0 ? value : -value) * EXACT_POWERS[missing]!;
}

/** Moves an unscaled value to another scale, rounding half away from zero. */
export function rescale(unscaled: bigint, from: number, to: number): bigint {
  if (to === from) return unscaled;
  if (to > from) return unscaled * 10n ** BigInt(to - from);
  const divisor = 10n ** BigInt(from - to);
  return (unscaled + (unscaled < 0n ? -divisor : divisor) / 2n) / divisor;
}
