import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { dynamicBucketOptions } from './options.ts';

/** Java keeps a bucket's number in 16 bits. */
const MAX_BUCKETS = 32_767;
const MAX_LOAD = 0.75;
/** Keeps the compiler from dropping reads whose results nothing needs. */
const sink = new Int32Array(1);

/** A list of hashes that grows. */
class Hashes {
  length = 0;
  private words = new Int32Array(16);

  push(hash: number): void {
    if (this.length === this.words.length) {
      const larger = new Int32Array(this.length * 2);
      larger.set(this.words);
      this.words = larger;
    }
    this.words[this.length++] = hash;
  }

  toArray(): Int32Array {
    return this.words.subarray(0, this.length);
  }
}

/** One partition's dynamic buckets: a key's hash keeps the bucket that it first got. */
export class HashBuckets {
  /**
   * Open addressing, with two words to a slot: a hash, and its bucket plus one. A hash's high bits pick its slot, so
   * that growing passes through memory in order.
   */
  private slots = new Int32Array(32);
  private shift = 28;
  private used = 0;
  private readonly sizes: number[] = [];
  private added: (Hashes | undefined)[] = [];
  private open = 0;
  private targetSize = 0;
  private maxBuckets = 0;

  get byteLength(): number {
    return this.slots.byteLength;
  }

  /** The hashes that each bucket has gained since `begin`. */
  get gained(): Map<number, Int32Array> {
    return new Map(this.added.flatMap((hashes, bucket) => (hashes ? [[bucket, hashes.toArray()]] : [])));
  }

  begin(options: Options): void {
    this.targetSize = dynamicBucketOptions.targetRows.read(options);
    this.maxBuckets = dynamicBucketOptions.maxBuckets.read(options);
    this.open = 0;
    this.added = [];
  }

  /** Notes what a bucket holds: its size, and the hashes that must go on leading to it. */
  record(bucket: number, size: number, hashes: Int32Array = new Int32Array()): void {
    this.sizes[bucket] = size;
    this.reserve(hashes.length);
    for (let i = 0; i < hashes.length; i++) this.put(this.slotOf(hashes[i]!), hashes[i]!, bucket);
  }

  find(hash: number): number | undefined {
    const stored = this.slots[this.slotOf(hash) + 1]!;
    return stored === 0 ? undefined : stored - 1;
  }

  /** Brings the slots of these hashes into the cache. Its reads overlap, where those of `assign` wait for each other. */
  expect(hashes: Int32Array): void {
    this.reserve(hashes.length);
    const { slots, shift } = this;
    let seen = 0;
    for (let i = 0; i < hashes.length; i++) seen |= slots[(hashes[i]! >>> shift) << 1]!;
    sink[0] = seen;
  }

  assign(hash: number): number {
    this.reserve(1);
    const slot = this.slotOf(hash);
    if (this.slots[slot + 1] !== 0) return this.slots[slot + 1]! - 1;
    const bucket = this.bucketWithRoom(hash);
    this.put(slot, hash, bucket);
    this.sizes[bucket] = (this.sizes[bucket] ?? 0) + 1;
    this.added[bucket] ??= new Hashes();
    this.added[bucket].push(hash);
    return bucket;
  }

  private bucketWithRoom(hash: number): number {
    while ((this.sizes[this.open] ?? 0) >= this.targetSize) this.open++;
    if (this.maxBuckets > 0 && this.open >= this.maxBuckets) return (hash >>> 0) % this.maxBuckets;
    if (this.open < MAX_BUCKETS) return this.open;
    throw invalid(`a partition needs more than ${MAX_BUCKETS} buckets; raise '${dynamicBucketOptions.targetRows.key}'`);
  }

  private slotOf(hash: number): number {
    const { slots } = this;
    let slot = (hash >>> this.shift) << 1;
    while (slots[slot + 1] !== 0 && slots[slot] !== hash) slot = (slot + 2) & (slots.length - 1);
    return slot;
  }

  private put(slot: number, hash: number, bucket: number): void {
    if (this.slots[slot + 1] === 0) this.used++;
    this.slots[slot] = hash;
    this.slots[slot + 1] = bucket + 1;
  }

  private reserve(count: number): void {
    const old = this.slots;
    if (this.used + count <= (old.length / 2) * MAX_LOAD) return;
    const bits = Math.ceil(Math.log2((this.used + count) / MAX_LOAD));
    [this.slots, this.shift, this.used] = [new Int32Array(2 ** (bits + 1)), 32 - bits, 0];
    for (let i = 0; i < old.length; i += 2) {
      if (old[i + 1] !== 0) this.put(this.slotOf(old[i]!), old[i]!, old[i + 1]! - 1);
    }
  }
}
