// Arithmetic on integers that are wider than 32 bits, and held as words, lowest first.

export const WORD = 2 ** 32;

/** The bits of each value of a run of integers, by the five-bit code in its header. */
export const RUN_WIDTHS = [...Array.from({ length: 24 }, (_, code) => code + 1), 26, 28, 30, 32, 40, 48, 56, 64];
export const RunKind = { repeat: 0, direct: 1, patched: 2, delta: 3 } as const;
export const MAX_RUN = 512;

/** Rounded if it lies beyond 2^53. */
export const numberAt = (pairs: Int32Array, index: number): number =>
  pairs[2 * index + 1]! * WORD + (pairs[2 * index]! >>> 0);

export function setNumber(pairs: Int32Array, index: number, value: number): void {
  pairs[2 * index] = value;
  pairs[2 * index + 1] = Math.floor(value / WORD);
}

export function invert(words: Int32Array): void {
  for (let i = 0; i < words.length; i++) words[i] = ~words[i]!;
}

/** Makes it `words * factor + addend`, for a factor of up to 2^20. */
export function multiplyAdd(words: Int32Array, factor: number, addend: number): void {
  for (let i = 0, carry = addend; i < words.length; i++) {
    const product = (words[i]! >>> 0) * factor + carry;
    words[i] = product;
    carry = Math.floor(product / WORD);
  }
}

export function lengthsOf(offsets: Int32Array): Int32Array {
  const lengths = new Int32Array(offsets.length - 1);
  for (let i = 0; i < lengths.length; i++) lengths[i] = offsets[i + 1]! - offsets[i]!;
  return lengths;
}
