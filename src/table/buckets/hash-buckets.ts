import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { dynamicBucketOptions } from './options.ts';

/** Java keeps a bucket's number in 16 bits. */
const MAX_BUCKETS = 32_767;
const MAX_LOAD = 0.75;

/** One partition's dynamic buckets: a key's hash keeps the bucket that it first got. */
export class HashBuckets {
  /** Open addressing. A slot holds a hash and its bucket plus one. */
  private hashes = new Int32Array(16);
  private buckets = new Uint16Array(16);
  private used = 0;
  private readonly sizes = new Map<number, number>();
  private open = 0;
  private targetSize = 0;
  private maxBuckets = 0;
  /** The hashes that each bucket has gained since `begin`. */
  gained = new Map<number, number[]>();

  get byteLength(): number {
    return this.hashes.byteLength + this.buckets.byteLength;
  }

  begin(options: Options): void {
    this.targetSize = dynamicBucketOptions.targetRows.read(options);
    this.maxBuckets = dynamicBucketOptions.maxBuckets.read(options);
    this.open = 0;
    this.gained = new Map();
  }

  /** Notes what a bucket holds: its size, and the hashes that must go on leading to it. */
  record(bucket: number, size: number, hashes: Int32Array = new Int32Array()): void {
    this.sizes.set(bucket, size);
    this.reserve(hashes.length);
    for (const hash of hashes) this.put(this.slotOf(hash), hash, bucket);
  }

  assign(hash: number): number {
    this.reserve(1);
    const slot = this.slotOf(hash);
    if (this.buckets[slot] !== 0) return this.buckets[slot]! - 1;
    const bucket = this.bucketWithRoom(hash);
    this.put(slot, hash, bucket);
    this.sizes.set(bucket, (this.sizes.get(bucket) ?? 0) + 1);
    if (!this.gained.has(bucket)) this.gained.set(bucket, []);
    this.gained.get(bucket)!.push(hash);
    return bucket;
  }

  private bucketWithRoom(hash: number): number {
    while ((this.sizes.get(this.open) ?? 0) >= this.targetSize) this.open++;
    if (this.maxBuckets > 0 && this.open >= this.maxBuckets) return (hash >>> 0) % this.maxBuckets;
    if (this.open < MAX_BUCKETS) return this.open;
    throw invalid(`a partition needs more than ${MAX_BUCKETS} buckets; raise '${dynamicBucketOptions.targetRows.key}'`);
  }

  private slotOf(hash: number): number {
    const { hashes, buckets } = this;
    const mask = hashes.length - 1;
    let slot = hash & mask;
    while (buckets[slot] !== 0 && hashes[slot] !== hash) slot = (slot + 1) & mask;
    return slot;
  }

  private put(slot: number, hash: number, bucket: number): void {
    if (this.buckets[slot] === 0) this.used++;
    this.hashes[slot] = hash;
    this.buckets[slot] = bucket + 1;
  }

  private reserve(count: number): void {
    const { hashes, buckets } = this;
    if (this.used + count <= hashes.length * MAX_LOAD) return;
    const capacity = 2 ** Math.ceil(Math.log2((this.used + count) / MAX_LOAD));
    [this.hashes, this.buckets, this.used] = [new Int32Array(capacity), new Uint16Array(capacity), 0];
    for (let i = 0; i < hashes.length; i++) {
      if (buckets[i] !== 0) this.put(this.slotOf(hashes[i]!), hashes[i]!, buckets[i]! - 1);
    }
  }
}
