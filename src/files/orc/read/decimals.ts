// A decimal is a varint of any length with a scale of its own, as Java drops trailing zeros.
import { rescale } from '../../../types/decimal.ts';
import { invert, multiplyAdd, setNumber } from '../words.ts';
import type { Input } from './input.ts';

const LONGEST_VARINT = 19;
/** So many bytes of a varint fit a double. */
const SHORT_VARINT = 7;
const MAX_SCALE = 38;
const POWERS = Array.from({ length: 16 }, (_, exponent) => 10 ** exponent);
const MAX_STEP = 6;

const wide = new Int32Array(4);

/** One value of `words` words for each of `scales`, all at the scale `wanted`. */
export function readDecimals(input: Input, scales: Int32Array, wanted: number, words: number): Int32Array {
  const values = new Int32Array(scales.length * words);
  for (let i = 0; i < scales.length; i++) {
    input.want(LONGEST_VARINT);
    const { bytes, at: start } = input;
    const shift = wanted - scales[i]!;
    let at = start;
    let zigzag = 0;
    let byte = 128;
    for (let weight = 1; byte >= 128 && at < start + SHORT_VARINT; weight *= 128) {
      byte = bytes[at++]! | 0;
      zigzag += (byte & 127) * weight;
    }
    const value = (zigzag & 1 ? -(zigzag + 1) / 2 : zigzag / 2) * (POWERS[shift] ?? Number.NaN);
    if (byte < 128 && Math.abs(value) <= Number.MAX_SAFE_INTEGER) {
      setNumber(values, (i * words) >> 1, value);
      if (words === 4 && value < 0) values.fill(-1, 4 * i + 2, 4 * i + 4);
    } else {
      at = readWide(bytes, start, shift);
      for (let word = 0; word < words; word++) values[i * words + word] = wide[word]!;
    }
    input.moveTo(at);
  }
  return values;
}

/** Reads into `wide`, and returns where the value ends. */
function readWide(bytes: Buffer, start: number, shift: number): number {
  let end = start;
  while (bytes[end++]! >= 128) if (end - start === LONGEST_VARINT) throw new Error('a decimal has over 38 digits');
  if (Math.abs(shift) > 2 * MAX_SCALE) throw new Error('a decimal has an impossible scale');
  // The lowest bit is the sign, and a negative value is stored as its magnitude less one.
  const sign = bytes[start]! & 1;
  wide.fill(0);
  for (let at = end - 1; at > start; at--) multiplyAdd(wide, 128, bytes[at]! & 127);
  multiplyAdd(wide, 64, ((bytes[start]! & 127) >> 1) + sign);
  for (let left = shift; left > 0; left -= MAX_STEP) multiplyAdd(wide, POWERS[Math.min(left, MAX_STEP)]!, 0);
  if (shift < 0) roundOff(-shift);
  if (sign === 1) {
    invert(wide);
    multiplyAdd(wide, 1, 1);
  }
  return end;
}

/** Only Hive's oldest files have more digits than their type. */
function roundOff(digits: number): void {
  const halves = new BigUint64Array(wide.buffer);
  const rounded = rescale((halves[1]! << 64n) | halves[0]!, digits, 0);
  halves.set([rounded, rounded >> 64n]);
}
