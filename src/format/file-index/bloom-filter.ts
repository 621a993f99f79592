// A count of hash functions, and then the bits, lowest first in each byte.
import { type DataType, isNested } from '../../types/data-type.ts';
import type { IndexKey } from './keys.ts';

const HEAD_BYTES = 4;
/** Java reads the count's bytes as signed. */
const MAX_HASHES = 127;
/** Positions are signed 32-bit integers. */
const MAX_BYTES = 2 ** 28 - 1;

export type BytesHash = (bytes: Uint8Array) => bigint;

let loaded: Promise<BytesHash> | undefined;

export function loadBytesHash(): Promise<BytesHash> {
  loaded ??= import('xxhash-wasm').then(async ({ default: load }) => (await load()).h64Raw);
  return loaded;
}

export const fitsBloomFilter = (type: DataType): boolean =>
  type.kind !== 'BOOLEAN' && type.kind !== 'DECIMAL' && type.kind !== 'VARIANT' && !isNested(type);

/** Splits a 64-bit hash without making an object of it. */
const HASH = new BigInt64Array(1);
const HALVES = new Int32Array(HASH.buffer);

export class BloomFilter {
  private readonly hashCount: number;
  private readonly bitCount: number;

  constructor(
    readonly bytes: Buffer,
    private readonly hashBytes: BytesHash,
  ) {
    this.hashCount = bytes.readInt32BE(0);
    this.bitCount = (bytes.length - HEAD_BYTES) * 8;
    if (this.hashCount < 1 || this.hashCount > 16 * MAX_HASHES || this.bitCount === 0) {
      throw new Error(`a Bloom filter cannot have ${this.hashCount} hashes and ${this.bitCount} bits`);
    }
  }

  /** An empty filter that, once it holds `items` keys, wrongly admits the share `falsePositives` of all others. */
  static sized(items: number, falsePositives: number, hashBytes: BytesHash): BloomFilter {
    const wanted = (-items * Math.log(falsePositives)) / Math.LN2 ** 2;
    const size = Math.min(MAX_BYTES, Math.floor(wanted / 8) + 1);
    const bytes = Buffer.alloc(HEAD_BYTES + size);
    bytes.writeInt32BE(Math.min(MAX_HASHES, Math.max(1, Math.round(((size * 8) / items) * Math.LN2))));
    return new BloomFilter(bytes, hashBytes);
  }

  addLongs(keys: BigInt64Array): void {
    for (let i = 0; i < keys.length; i++) {
      hashLong(keys, i);
      this.setBits();
    }
  }

  addBytes(key: Uint8Array): void {
    HASH[0] = this.hashBytes(key);
    this.setBits();
  }

  mayHave(key: IndexKey): boolean {
    if (typeof key === 'bigint') hashLong(BigInt64Array.of(key), 0);
    else HASH[0] = this.hashBytes(key);
    for (let i = 1; i <= this.hashCount; i++) {
      const bit = this.bitOf(i);
      if ((this.bytes[HEAD_BYTES + (bit >>> 3)]! & (1 << (bit & 7))) === 0) return false;
    }
    return true;
  }

  private setBits(): void {
    for (let i = 1; i <= this.hashCount; i++) {
      const bit = this.bitOf(i);
      this.bytes[HEAD_BYTES + (bit >>> 3)]! |= 1 << (bit & 7);
    }
  }

  private bitOf(hashNumber: number): number {
    const combined = (HALVES[0]! + Math.imul(hashNumber, HALVES[1]!)) | 0;
    return (combined ^ (combined >> 31)) % this.bitCount;
  }
}

/** Thomas Wang's 64-bit mix, with signed shifts as in Java. Each store into `HASH` wraps. */
function hashLong(keys: BigInt64Array, index: number): void {
  HASH[0] = BigInt.asIntN(64, keys[index]! * 0x1fffffn - 1n);
  HASH[0] = BigInt.asIntN(64, (HASH[0] ^ (HASH[0] >> 24n)) * 265n);
  HASH[0] = BigInt.asIntN(64, (HASH[0] ^ (HASH[0] >> 14n)) * 21n);
  HASH[0] = BigInt.asIntN(64, (HASH[0] ^ (HASH[0] >> 28n)) * 0x80000001n);
}
