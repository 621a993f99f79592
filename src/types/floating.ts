/** Any decimal of this many digits survives a DOUBLE. */
export const DOUBLE_DIGITS = 15;

/** As Java prints a double: `1.0`, `0.001`, `1.0E7`, with the fewest digits that identify the value. */
export function formatDouble(value: number): string {
  return javaText(value, value);
}

/** As Java prints a float, with the fewest digits that identify it among floats. */
export function formatFloat(value: number): string {
  const float = Math.fround(value);
  let digits = 1;
  while (digits < 9 && Math.fround(Number(float.toPrecision(digits))) !== float) digits++;
  return javaText(float, Number(float.toPrecision(digits)));
}

function javaText(value: number, shortest: number): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const size = Math.abs(shortest);
  if (size >= 1e-3 && size < 1e7) return Number.isInteger(shortest) ? `${shortest}.0` : String(shortest);
  const text = shortest.toExponential();
  // Java always shows two digits, and the second is not 0 for the tiniest values: 4.9E-324.
  return (text.includes('.') ? text : value.toExponential(1)).replace(/e\+?/, 'E');
}
