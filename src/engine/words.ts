/**
 * Divides 64 bits of microseconds, given as two halves, by 1,000, rounding down. Puts the halves of the result into
 * `millis` and returns the remainder. A bigint would do the same ten times slower.
 */
export function microsToMillis(low: number, high: number, millis: Int32Array): number {
  const highPart = Math.floor(high / 1000);
  const rest = (high - highPart * 1000) * 2 ** 32 + (low >>> 0);
  const lowPart = Math.floor(rest / 1000);
  millis[0] = lowPart;
  millis[1] = highPart;
  return rest - lowPart * 1000;
}
