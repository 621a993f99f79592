import { LRUCache } from 'lru-cache';
import { decodeHashIndex, encodeHashIndex } from '../../format/hash-index.ts';
import { type IndexEntry, type IndexFile, IndexType } from '../../format/manifest.ts';
import { readAhead } from '../../storage/read-ahead.ts';
import { allDone } from '../../types/all-done.ts';
import type { BucketFiles, Partition } from '../log/live-files.ts';
import { readIndexFile } from '../scan/deletion-vectors.ts';
import type { Table } from '../table.ts';
import type { Draft } from '../write/draft.ts';
import { HashBuckets } from './hash-buckets.ts';

interface Loaded {
  readonly buckets: HashBuckets;
  /** By bucket, the index files whose hashes it holds. */
  readonly files: Map<number, IndexFile>;
}

/** An entry is taken out while a write changes it, and comes back only with that write's commit. */
const cache = new LRUCache<string, Loaded>({
  maxSize: 2 ** 31,
  sizeCalculation: ({ buckets }) => buckets.byteLength + 1024,
  ttl: 10 * 60_000,
  ttlAutopurge: true,
});

/** The stored assignment of key hashes to the dynamic buckets of one partition. */
export class HashIndex {
  private constructor(
    private readonly table: Table,
    private readonly partition: Partition,
    private readonly loaded: Loaded,
  ) {}

  /** `live` are the partition's buckets. */
  static async load(table: Table, partition: Partition, live: readonly BucketFiles[]): Promise<HashIndex> {
    const files = new Map(
      live.flatMap(({ bucket, indexes }) =>
        indexes.filter(({ type }) => type === IndexType.hash).map((file) => [bucket, file]),
      ),
    );
    const key = cacheKey(table, partition);
    const known = cache.get(key);
    cache.delete(key);
    const current =
      known?.files.size === files.size &&
      [...files].every(([bucket, { name }]) => known.files.get(bucket)?.name === name);
    const index = new HashIndex(table, partition, current ? known : { buckets: new HashBuckets(), files });
    const read = async ([bucket, file]: [number, IndexFile]): Promise<[number, number, Int32Array]> => [
      bucket,
      file.rowCount,
      await index.read(bucket),
    ];
    for await (const stored of readAhead(table.context.store, current ? [] : files, read))
      index.buckets.record(...stored);
    index.buckets.begin(table.options);
    return index;
  }

  get buckets(): HashBuckets {
    return this.loaded.buckets;
  }

  /** Writes the index files of the buckets that have gained keys. */
  async save(draft: Draft): Promise<IndexEntry[]> {
    const entries = [...this.buckets.gained].map(async ([bucket, gained]): Promise<IndexEntry[]> => {
      const [old, known] = [this.loaded.files.get(bucket), await this.read(bucket)];
      const hashes = new Int32Array(known.length + gained.length);
      hashes.set(known);
      hashes.set(gained, known.length);
      const details = { type: IndexType.hash, rowCount: hashes.length };
      const file = await draft.writeIndex({ partition: this.partition, bucket }, encodeHashIndex(hashes), details);
      this.loaded.files.set(bucket, file);
      const place = { partition: this.partition.bytes, bucket };
      return [...(old ? [{ kind: 'delete', ...place, file: old } as const] : []), { kind: 'add', ...place, file }];
    });
    return (await allDone(entries)).flat();
  }

  /** Call once the files from `save` are committed. */
  keep(): void {
    this.buckets.begin(this.table.options);
    cache.set(cacheKey(this.table, this.partition), this.loaded);
  }

  private async read(bucket: number): Promise<Int32Array> {
    const file = this.loaded.files.get(bucket);
    if (!file) return new Int32Array();
    const path = this.table.paths.indexFile({ partition: this.partition, bucket }, file);
    return decodeHashIndex(await readIndexFile(this.table, path), path);
  }
}

const cacheKey = (table: Table, partition: Partition): string => `${table.paths.branchFolder}\0${partition.key}`;
