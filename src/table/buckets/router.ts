import type { Vector } from '../../engine/vector.ts';
import type { RowBuffer, Tagging } from '../../files/buffer/row-buffer.ts';
import { bucketOf } from '../../format/binary-row.ts';
import { type DataType, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { type Partition, partitionOf } from '../log/partition.ts';
import type { Table } from '../table.ts';
import { VectorRows } from './vector-rows.ts';

/** A tree with one level for each partition column. */
interface Branch {
  readonly children: Map<unknown, Branch>;
  number?: number;
}

/**
 * Tags rows as they arrive: the group becomes the number of the row's partition, and the hash that of its bucket key.
 * Where the bucket is known already it takes the hash's place, and the partition's number is complemented.
 */
export class Router implements Tagging {
  /** By number. */
  readonly partitions: Partition[] = [];
  /** A cross-partition write ends each row with its key's bucket, or NULL for a new key. */
  readonly extraTypes: readonly DataType[];
  private readonly root: Branch = { children: new Map() };
  private readonly hashed: readonly number[];
  private readonly keys: VectorRows;

  constructor(private readonly table: Table) {
    this.extraTypes = table.bucketMode === 'cross-partition' ? [types.int] : [];
    this.hashed = table.bucketCount > 1 ? table.bucketKey : table.bucketCount === 1 ? [] : table.trimmedKey;
    this.keys = new VectorRows(table.typesOf(this.hashed));
  }

  tag(rows: RowBuffer, vectors: readonly Vector[], length: number): void {
    const { table, keys } = this;
    const partitionValues = table.partitionKey.map((position) => vectors[position]!.values());
    const partitions = new Int32Array(length).fill(this.numberOf(partitionValues, 0));
    if (partitionValues.length > 0)
      for (let row = 1; row < length; row++) partitions[row] = this.numberOf(partitionValues, row);

    const hashes = new Int32Array(length);
    keys.use(this.hashed.map((position) => vectors[position]!));
    if (this.hashed.length > 0) for (let row = 0; row < length; row++) hashes[row] = keys.at(row).hash();
    this.knownBuckets(vectors)?.forEach((bucket, row) => {
      if (bucket !== null) [partitions[row], hashes[row]] = [~partitions[row]!, bucket as number];
    });
    rows.groups.appendWords(partitions);
    rows.hashes.appendWords(hashes);
  }

  private knownBuckets(vectors: readonly Vector[]): Datum[] | undefined {
    if (this.extraTypes.length > 0) return vectors.at(-1)!.values();
    const { bucketCount, bucketFunction } = this.table;
    if (bucketCount <= 1 || bucketFunction !== 'mod') return undefined;
    const key = vectors[this.hashed[0]!]!;
    return key.values().map((value) => bucketOf([value], [key.type], bucketCount, 'mod'));
  }

  private numberOf(partitionValues: readonly Datum[][], row: number): number {
    let branch = this.root;
    for (const values of partitionValues) {
      const key = identityOf(values[row]!);
      let child = branch.children.get(key);
      if (!child) {
        child = { children: new Map() };
        branch.children.set(key, child);
      }
      branch = child;
    }
    branch.number ??=
      this.partitions.push(
        partitionOf(
          this.table,
          partitionValues.map((values) => values[row]!),
        ),
      ) - 1;
    return branch.number;
  }
}

/** A map would take -0.0 for 0.0, and tell equal byte arrays apart. */
function identityOf(value: Datum): unknown {
  if (value instanceof Uint8Array) return value.join();
  return Object.is(value, -0) ? '-0' : value;
}
