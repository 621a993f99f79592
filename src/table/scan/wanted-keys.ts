// Primary keys that a caller holds in JavaScript.
import { batchOf } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { allOf, anyOf, holds, type Predicate, predicateSql } from '../../expr/predicate.ts';
import { bucketOf, bucketOfHash, RowWriter } from '../../format/binary-row.ts';
import { isFloating } from '../../types/data-type.ts';
import { compareDatums, compareRows, type Datum } from '../../types/datum.ts';
import type { BucketFiles } from '../log/live-files.ts';
import type { Table } from '../table.ts';
import type { HashedKey } from './key-index.ts';
import { between } from './lookup.ts';
import { allFields, columnList } from './records.ts';

/** Past this many keys a filter gives each column's range instead of its values. */
const MAX_LISTED_KEYS = 32;

/** `key` is the trimmed key. */
export interface WantedKey extends HashedKey {
  /** In the order of the primary key. */
  readonly values: readonly Datum[];
  /** Its place among the distinct keys. */
  readonly number: number;
}

export class WantedKeys {
  readonly distinct: WantedKey[] = [];
  /** For each key as it was given, its `number`. */
  readonly numbers: readonly number[];
  /** A condition that all the keys meet. */
  readonly filter: Predicate;
  private readonly byIdentity = new Map<unknown, WantedKey>();
  private readonly hasFloats: boolean;

  /** There is at least one key, and each lists its values in the order of the primary key. */
  constructor(
    private readonly table: Table,
    keys: readonly (readonly Datum[])[],
  ) {
    const writer = new RowWriter(table.typesOf(table.trimmedKey));
    const trim = this.picker(table.trimmedKey);
    this.numbers = keys.map((values) => {
      const identity = identityOf(values);
      const known = this.byIdentity.get(identity);
      if (known) return known.number;
      const key = trim(values);
      const wanted = { key, hash: writer.setRow(key).hash(), values, number: this.distinct.length };
      this.byIdentity.set(identity, wanted);
      return this.distinct.push(wanted) - 1;
    });
    this.hasFloats = table.typesOf(table.primaryKey).some(isFloating);
    this.filter = this.filterOf();
  }

  /** Gives a function that tells the key of a row with these fields, if it is wanted. */
  finder(fields: readonly number[]): (row: readonly Datum[]) => WantedKey | undefined {
    const places = this.table.primaryKey.map((position) => fields.indexOf(position));
    return (row) => this.byIdentity.get(identityOf(places.map((place) => row[place]!)));
  }

  /** The rows of a query, whose columns are named by their fields, that have one of the keys. */
  async among(work: Work, rows: string): Promise<string> {
    const { table, distinct } = this;
    const { primaryKey } = table;
    if (distinct.length <= MAX_LISTED_KEYS && !this.hasFloats)
      return `SELECT * FROM (${rows}) WHERE ${predicateSql(this.filter, table.typesOf(allFields(table)))}`;
    const batch = batchOf(
      distinct.map(({ values }) => values),
      primaryKey.length,
    );
    const loaded = await work.load(table.typesOf(primaryKey), [batch]);
    const columns = columnList(primaryKey);
    return `SELECT * FROM (${rows}) SEMI JOIN ${loaded.table} AS wanted(${columns}) USING (${columns})`;
  }

  /** Gives a function that tells the keys which a bucket may hold, in key order. */
  router(): (bucket: BucketFiles) => readonly WantedKey[] {
    const { table } = this;
    const sorted = this.distinct.toSorted((left, right) => compareRows(left.key, right.key));
    // 0.0 and -0.0 are equal, but hash differently.
    if (this.hasFloats) return () => sorted;
    const shared = table.partitionKey.filter((position) => table.primaryKey.includes(position));
    const [partitionOf, bucketKeyOf] = [this.picker(shared), this.picker(table.bucketKey)];
    const byPartition =
      shared.length === 0 ? undefined : grouped(sorted, ({ values }) => identityOf(partitionOf(values)));
    const [bucketTypes, bucketFunction] = [table.typesOf(table.bucketKey), table.bucketFunction];
    const hashesKey = bucketFunction === 'default' && `${table.bucketKey}` === `${table.trimmedKey}`;
    const byBucket = new Map<string, Map<unknown, WantedKey[]>>();
    return ({ partition, bucket, totalBuckets: count }) => {
      const values = shared.map((position) => partition.values[table.partitionKey.indexOf(position)]!);
      const keys = byPartition ? (byPartition.get(identityOf(values)) ?? []) : sorted;
      if (table.bucketMode !== 'fixed' || count <= 0) return keys;
      const name = `${count} ${partition.key}`;
      if (!byBucket.has(name)) {
        const place = ({ hash, values }: WantedKey): number =>
          hashesKey ? bucketOfHash(hash, count) : bucketOf(bucketKeyOf(values), bucketTypes, count, bucketFunction);
        byBucket.set(name, grouped(keys, place));
      }
      return byBucket.get(name)!.get(bucket) ?? [];
    };
  }

  /** Takes some of the primary key's fields from a key. */
  private picker(fields: readonly number[]): (values: readonly Datum[]) => readonly Datum[] {
    const { primaryKey } = this.table;
    const places = fields.map((position) => primaryKey.indexOf(position));
    return `${fields}` === `${primaryKey}` ? (values) => values : (values) => places.map((place) => values[place]!);
  }

  private filterOf(): Predicate {
    const { distinct } = this;
    const { primaryKey, fields } = this.table;
    if (distinct.length <= MAX_LISTED_KEYS)
      return anyOf(distinct.map(({ values }) => allOf(primaryKey.map((position, i) => holds(position, values[i]!)))));
    return allOf(
      primaryKey.flatMap((position, i) => {
        // NaN lies in no range.
        if (isFloating(fields[position]!.type)) return [];
        let [least, greatest] = [distinct[0]!.values[i]!, distinct[0]!.values[i]!];
        for (const { values } of distinct) {
          if (compareDatums(values[i]!, least) < 0) least = values[i]!;
          else if (compareDatums(values[i]!, greatest) > 0) greatest = values[i]!;
        }
        return between(position, least, greatest);
      }),
    );
  }
}

/** Equal exactly for equal lists of scalars of the same types. */
function identityOf(values: readonly Datum[]): unknown {
  if (values.length === 1 && typeof values[0] !== 'object') return values[0];
  let identity = '';
  for (const value of values) {
    const text = value instanceof Uint8Array ? value.join() : String(value);
    identity += value === null ? '-' : `${text.length}:${text}`;
  }
  return values.length === 1 && values[0] === null ? null : identity;
}

function grouped(keys: readonly WantedKey[], groupOf: (key: WantedKey) => unknown): Map<unknown, WantedKey[]> {
  const groups = new Map<unknown, WantedKey[]>();
  for (const key of keys) {
    const group = groupOf(key);
    if (!groups.get(group)?.push(key)) groups.set(group, [key]);
  }
  return groups;
}
