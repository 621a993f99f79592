const BITS_PER_KEY = 10;
const PROBES = 4;

/** A Bloom filter of 32-bit hashes. A hash's bits share a word, to cost one cache miss. */
export class HashFilter {
  private readonly words: Int32Array;

  constructor(keyCount: number) {
    this.words = new Int32Array(Math.ceil((keyCount * BITS_PER_KEY) / 32) + 1);
  }

  add(hash: number): void {
    this.words[this.wordOf(hash)]! |= bitsOf(hash);
  }

  mayHave(hash: number): boolean {
    const bits = bitsOf(hash);
    return (this.words[this.wordOf(hash)]! & bits) === bits;
  }

  private wordOf(hash: number): number {
    return (hash >>> 0) % this.words.length;
  }
}

function bitsOf(hash: number): number {
  const mixed = Math.imul(hash, 0x9e3779b1);
  let bits = 0;
  for (let probe = 0; probe < PROBES; probe++) bits |= 1 << (mixed >>> (27 - probe * 5));
  return bits;
}
