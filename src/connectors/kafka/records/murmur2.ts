const SEED = 0x9747b28c;
const MULTIPLIER = 0x5bd1e995;

/** The partition that Java's producer chooses for a key. The library's hash works in BigInt, many times slower. */
export function partitionOfKey(bytes: Buffer, start: number, length: number, partitions: number): number {
  const tail = start + (length & ~3);
  let hash = SEED ^ length;
  for (let at = start; at < tail; at += 4) {
    const word = Math.imul(bytes.readInt32LE(at), MULTIPLIER);
    hash = Math.imul(hash, MULTIPLIER) ^ Math.imul(word ^ (word >>> 24), MULTIPLIER);
  }
  if (length & 3) hash = Math.imul(hash ^ bytes.readUIntLE(tail, length & 3), MULTIPLIER);
  hash = Math.imul(hash ^ (hash >>> 13), MULTIPLIER);
  return ((hash ^ (hash >>> 15)) & 0x7fffffff) % partitions;
}
