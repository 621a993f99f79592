// Changes the unit of 64-bit counts, such as timestamps, without a BigInt for each. A factor is at most a million.

const WORD = 2 ** 32;

/** In place. Throws if a product does not fit. */
export function multiplyTicks(words: Int32Array, factor: number): void {
  for (let i = 0; i < words.length; i += 2) {
    const high = words[i + 1]! * factor + Math.floor(((words[i]! >>> 0) * factor) / WORD);
    if (high !== (high | 0)) throw new Error('a timestamp is out of range');
    words[i] = Math.imul(words[i]!, factor);
    words[i + 1] = high;
  }
}

/** Rounds down. `remainders` gets what is left of each count. */
export function divideTicks(words: Int32Array, factor: number, remainders?: Int32Array): Int32Array {
  const quotients = new Int32Array(words.length);
  for (let i = 0; i < words.length; i += 2) {
    const high = Math.floor(words[i + 1]! / factor);
    const rest = (words[i + 1]! - high * factor) * WORD + (words[i]! >>> 0);
    const low = Math.floor(rest / factor);
    quotients[i] = low;
    quotients[i + 1] = high;
    if (remainders) remainders[i >> 1] = rest - low * factor;
  }
  return quotients;
}

/** In place. No amount is negative. */
export function addToTicks(words: Int32Array, amounts: Int32Array): void {
  for (let i = 0; i < amounts.length; i++) {
    const low = (words[i * 2]! >>> 0) + amounts[i]!;
    words[i * 2] = low;
    if (low >= WORD) words[i * 2 + 1]!++;
  }
}
