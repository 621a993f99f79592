// LZO1X, of which the usual libraries are under the GPL. A block alternates between literals and copies of earlier output.

/** After a longer run of literals, the shortest kind of copy reaches further back. */
const MANY_LITERALS = 4;
const FAR = 16_384;

/** Throws rather than give more than `limit` bytes. */
export function unlzo(block: Buffer, limit: number): Buffer {
  const plain = Buffer.allocUnsafe(limit);
  let at = 0;
  let length = 0;
  const byte = (): number => {
    if (at >= block.length) throw new Error('an LZO block ends early');
    return block[at++]!;
  };
  /** A count that does not fit its bits is zero there, and goes on in whole bytes. */
  const count = (code: number, mask: number): number => {
    if ((code & mask) !== 0) return code & mask;
    let total = mask;
    let next = byte();
    for (; next === 0; next = byte()) total += 255;
    return total + next;
  };
  const literals = (size: number): number => {
    if (at + size > block.length || length + size > limit) throw new Error('an LZO block is too long');
    for (const end = at + size; at < end; ) plain[length++] = block[at++]!;
    return Math.min(size, MANY_LITERALS);
  };

  let lastLiterals = block[0]! > 17 ? literals(byte() - 17) : 0;
  for (;;) {
    const code = byte();
    if (code < 16 && lastLiterals === 0) {
      lastLiterals = literals(3 + count(code, 15));
      continue;
    }
    let size: number;
    let distance: number;
    let trailer = code;
    if (code < 16) {
      size = lastLiterals === MANY_LITERALS ? 3 : 2;
      distance = (byte() << 2) + (code >> 2) + (lastLiterals === MANY_LITERALS ? 2049 : 1);
    } else if (code < 64) {
      size = 2 + count(code, code < 32 ? 7 : 31);
      trailer = byte() | (byte() << 8);
      distance = (trailer >> 2) + (code < 32 ? FAR + ((code & 8) << 11) : 1);
      if (code < 32 && distance === FAR) return plain.subarray(0, length);
    } else {
      size = (code >> 5) + 1;
      distance = (byte() << 3) + ((code >> 2) & 7) + 1;
    }
    if (distance > length || length + size > limit) throw new Error('an LZO block points outside itself');
    for (const end = length + size; length < end; length++) plain[length] = plain[length - distance]!;
    lastLiterals = literals(trailer & 3);
  }
}
