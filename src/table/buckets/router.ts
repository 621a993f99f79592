import { column } from '../../engine/relation.ts';
import type { Vector } from '../../engine/vector.ts';
import type { Work } from '../../engine/work.ts';
import { workFunction } from '../../engine/work-function.ts';
import { bucketOf, bucketOfHash } from '../../format/binary-row.ts';
import { types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { type Partition, partitionOf } from '../log/partition.ts';
import type { Table } from '../table.ts';
import type { HashBuckets } from './hash-buckets.ts';
import { VectorRows } from './vector-rows.ts';

/** The rows of one write that go to one bucket. */
export interface Group {
  readonly partition: Partition;
  readonly bucket: number;
  rowCount: number;
}

/** Picks buckets within one partition, by the hash of a key. */
type Assigner = Pick<HashBuckets, 'assign'> & Partial<Pick<HashBuckets, 'expect'>>;

interface Destination {
  readonly partition: Partition;
  readonly dynamic: Assigner | undefined;
  readonly groupByBucket: number[];
}

/** A tree with one level for each partition column. */
interface Branch {
  readonly children: Map<unknown, Branch>;
  destination?: Destination;
}

/** Gives each row the number of its group while the engine stages it, so that the input is read only once. */
export class Router {
  readonly groups: Group[] = [];
  private readonly root: Branch = { children: new Map() };
  private readonly hashed: readonly number[];
  private readonly keys: VectorRows;

  /** Without `bucketsOf` the buckets are fixed, or there are none. */
  constructor(
    private readonly table: Table,
    private readonly bucketsOf?: (partition: Partition) => Assigner,
  ) {
    this.hashed = bucketsOf ? table.trimmedKey : table.bucketCount > 1 ? table.bucketKey : [];
    this.keys = new VectorRows(table.typesOf(this.hashed));
  }

  /** The expression for a row's group. `bucket` is an INTEGER expression that decides where it is not NULL. */
  groupSql(work: Work, bucket?: string): string {
    const fields = [...this.table.partitionKey, ...this.hashed];
    const call = workFunction(work, {
      parameters: [...this.table.typesOf(fields), ...(bucket ? [types.int] : [])],
      returns: types.int,
      volatile: true,
      compute: (vectors, length) => this.route(vectors.slice(0, fields.length), vectors[fields.length], length),
    });
    return call(...fields.map(column), ...(bucket ? [bucket] : []));
  }

  private route(vectors: readonly Vector[], given: Vector | undefined, length: number): Int32Array {
    const { table, groups } = this;
    const partitionValues = vectors.slice(0, table.partitionKey.length).map((vector) => vector.values());
    const keyVectors = vectors.slice(table.partitionKey.length);
    const buckets = given?.values() ?? this.modBuckets(keyVectors);
    const routed = this.keys.hashesOf(keyVectors, length);
    const fixed = Math.max(1, table.bucketCount);
    let destination = this.destinationOf(partitionValues, 0);
    if (partitionValues.length === 0) destination.dynamic?.expect?.(routed);
    for (let row = 0; row < length; row++) {
      if (partitionValues.length > 0) destination = this.destinationOf(partitionValues, row);
      const { partition, dynamic, groupByBucket } = destination;
      const known = buckets ? (buckets[row] as number | null) : null;
      const bucket = known ?? (dynamic ? dynamic.assign(routed[row]!) : bucketOfHash(routed[row]!, fixed));
      const group = groupByBucket[bucket] ?? groups.push({ partition, bucket, rowCount: 0 }) - 1;
      groupByBucket[bucket] = group;
      groups[group]!.rowCount++;
      routed[row] = group;
    }
    return routed;
  }

  private modBuckets([key]: readonly Vector[]): number[] | undefined {
    const { table } = this;
    if (!key || this.bucketsOf || table.bucketFunction !== 'mod') return undefined;
    const count = table.bucketCount;
    return key.values().map((value) => bucketOf([value], [key.type], count, 'mod'));
  }

  private destinationOf(partitionValues: readonly Datum[][], row: number): Destination {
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
    if (!branch.destination) {
      const partition = partitionOf(
        this.table,
        partitionValues.map((values) => values[row]!),
      );
      branch.destination = { partition, dynamic: this.bucketsOf?.(partition), groupByBucket: [] };
    }
    return branch.destination;
  }
}

/** A map would take -0.0 for 0.0, and tell equal byte arrays apart. */
function identityOf(value: Datum): unknown {
  if (value instanceof Uint8Array) return value.join();
  return Object.is(value, -0) ? '-0' : value;
}
