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
  const match = DECIMAL_TEXT.exec(text);
  if (!match) return undefined;
  const fraction = match[3] ?? '';
  const digits = match[2] + fraction;
  const unscaled = BigInt(digits.length < 16 ? Number(digits) : digits);
  const size = rescale(unscaled, fraction.length - Number(match[4] ?? 0), scale);
  if (size >= powerOfTen(precision)) return undefined;
  return match[1] === '-' ? -size : size;
}

/** Moves an unscaled value to another scale, rounding half away from zero. */
export function rescale(unscaled: bigint, from: number, to: number): bigint {
  if (to === from) return unscaled;
  if (to > from) return unscaled * 10n ** BigInt(to - from);
  const divisor = 10n ** BigInt(from - to);
  return (unscaled + (unscaled < 0n ? -divisor : divisor) / 2n) / divisor;
}
