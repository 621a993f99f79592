import { type Vector, valueWidth } from '../vector.ts';
import type { Cells } from './cells.ts';

/** A sign, 19 digits, and a point with its leading zero. */
const LONGEST_NUMBER = 22;
const [ZERO, MINUS, POINT] = [0x30, 0x2d, 0x2e];
/** Beyond this high half, a number may lose digits as a double. */
const EXACT_HIGH_HALF = 2 ** 20;
const BILLION = 1e9;

/** The numbers below 100, each as its two characters. */
export const PAIRS = Uint16Array.from(
  { length: 100 },
  (_, n) => (ZERO + Math.floor(n / 10)) | ((ZERO + (n % 10)) << 8),
);

/** Writes a number below 2^31 as `count` digits. */
export function putDigits(value: number, count: number, into: DataView, at: number): number {
  let rest = value | 0;
  for (let i = at + count - 2; i >= at; i -= 2) {
    const hundreds = (rest / 100) | 0;
    into.setUint16(i, PAIRS[rest - hundreds * 100]!, true);
    rest = hundreds;
  }
  if (count & 1) into.setUint8(at, ZERO + rest);
  return at + count;
}

/** Of a number below 10^10. */
function digitCount(n: number): number {
  if (n < 1e5) return n < 100 ? (n < 10 ? 1 : 2) : n < 1e3 ? 3 : n < 1e4 ? 4 : 5;
  return n < 1e7 ? (n < 1e6 ? 6 : 7) : n < 1e8 ? 8 : n < 1e9 ? 9 : 10;
}

/** `billions` and `units` are the digits above and below 10^9. */
function putNumber(
  isNegative: boolean,
  billions: number,
  units: number,
  scale: number,
  into: DataView,
  at: number,
): number {
  const count = Math.max(billions > 0 ? 9 + digitCount(billions) : digitCount(units), scale + 1);
  let end = at;
  if (isNegative) into.setUint8(end++, MINUS);
  if (count > 18) end = putDigits(billions / BILLION, count - 18, into, end);
  if (count > 9) end = putDigits(billions % BILLION, Math.min(count - 9, 9), into, end);
  end = putDigits(units, Math.min(count, 9), into, end);
  if (scale > 0) {
    for (let i = end; i > end - scale; i--) into.setUint8(i, into.getUint8(i - 1));
    into.setUint8(end++ - scale, POINT);
  }
  return end;
}

/** Truth values, integers, and decimals of up to 18 digits, as text. */
export function numberCells(vector: Vector): Cells {
  const { type, length } = vector;
  const [width, scale] = [valueWidth(type), type.kind === 'DECIMAL' ? type.scale : 0];
  const words =
    width >= 4
      ? vector.view(Int32Array)
      : new Int32Array(width === 2 ? vector.view(Int16Array) : vector.view(Int8Array));
  const step = width === 8 ? 2 : 1;
  return {
    room: length * LONGEST_NUMBER,
    put(row, into, at) {
      const low = words[row * step]!;
      const high = step === 2 ? words[row * 2 + 1]! : low >> 31;
      if (high === 0 && scale === 0 && low >= 0) return putDigits(low, digitCount(low), into, at);
      if (Math.abs(high) >= EXACT_HIGH_HALF) {
        const value = (BigInt(high) << 32n) + BigInt(low >>> 0);
        const size = high < 0 ? -value : value;
        return putNumber(high < 0, Number(size / 1_000_000_000n), Number(size % 1_000_000_000n), scale, into, at);
      }
      const value = high * 2 ** 32 + (low >>> 0);
      const size = Math.abs(value);
      const billions = size < BILLION ? 0 : Math.floor(size / BILLION);
      return putNumber(value < 0, billions, size - billions * BILLION, scale, into, at);
    },
  };
}
