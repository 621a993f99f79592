// Rows by their primary keys, for a caller in JavaScript. Once the files have indexes, most need no query at all.
import { batchOf } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { restrictTo } from '../../expr/predicate.ts';
import { type Datum, RowKind } from '../../types/datum.ts';
import { isChained } from '../chain/options.ts';
import type { Table } from '../table.ts';
import { placeFiles } from './deletion-vectors.ts';
import { canProbe, FileProbe, keysWithin } from './file-probe.ts';
import { foundTypes } from './find-records.ts';
import { groupedEngine, mergeFound } from './merged.ts';
import { scanOptions } from './options.ts';
import { allFields, columnList, groupField, IS_ROW, type PlacedFile, readRecords, recordColumns } from './records.ts';
import { scanTable, visibleBuckets } from './scan.ts';
import { type WantedKey, WantedKeys } from './wanted-keys.ts';

/** A query takes as long before its first record as a scan of so many does. */
const RECORDS_PER_QUERY = 20_000;

/** The fields, `seq`, `kind`, `pos`, and the number of the file. */
type Found = Datum[];

export interface GotRows {
  /** The row of each key, if it has one. A row may go on after its fields. */
  readonly rows: (readonly Datum[] | undefined)[];
  /** Where in a row each of the table's fields is. */
  readonly places: readonly number[];
}

/** Each of the keys, of which there is at least one, lists its values in the order of the primary key. */
export async function getRows(work: Work, table: Table, keys: readonly (readonly Datum[])[]): Promise<GotRows> {
  const wanted = new WantedKeys(table, keys);
  const needed = groupedEngine(table).fieldsNeeded(allFields(table));
  const fields = [...new Set([...table.trimmedKey, ...allFields(table), groupField(table)])];
  const getter = new Getter(work, table, wanted, fields);
  await (scanOptions.fallbackBranch.isSet(table.options) || isChained(table)
    ? getter.scanBranches()
    : getter.find(needed));
  return {
    rows: wanted.numbers.map((number) => getter.rows[number]),
    places: allFields(table).map((position) => fields.indexOf(position)),
  };
}

class Getter {
  /** By the number of the key. */
  readonly rows: (readonly Datum[] | undefined)[];
  private readonly found: (Found[] | undefined)[];
  private readonly files: PlacedFile[] = [];

  constructor(
    private readonly work: Work,
    private readonly table: Table,
    private readonly wanted: WantedKeys,
    private readonly fields: readonly number[],
  ) {
    this.rows = new Array(wanted.distinct.length);
    this.found = new Array(wanted.distinct.length);
  }

  async scanBranches(): Promise<void> {
    const { work, table, wanted } = this;
    const columns = this.fields.filter((position) => position !== groupField(table));
    const { sql } = await scanTable(work, table, { columns, filter: wanted.filter });
    await this.takeRows(await wanted.among(work, `SELECT * FROM (${sql}) AS found(${columnList(columns)})`));
  }

  /** `needed` are the fields that merging takes. */
  async find(needed: readonly number[]): Promise<void> {
    const { work, table, fields, files } = this;
    await this.scan(await this.probe());
    const contested = this.settle();
    if (contested.length === 0) return;
    const types = foundTypes(table, fields);
    const loaded = await work.load(types, [batchOf(contested, types.length)]);
    const records = `SELECT * FROM ${loaded.table} AS found(${recordColumns(fields)}, pos, file)`;
    await this.takeRows(`SELECT * FROM (${await mergeFound(work, table, files, records, needed)}) WHERE ${IS_ROW}`);
  }

  /** Gives the numbers of the files that may hold a key and have no index. */
  private async probe(): Promise<number[]> {
    const { work, table, wanted, files } = this;
    const keysOf = wanted.router();
    const probes = canProbe(table);
    const keysByFile: (readonly WantedKey[])[] = [];
    const buckets = (await visibleBuckets(work, table, wanted.filter)).filter((bucket) => keysOf(bucket).length > 0);
    const placed = await Promise.all(buckets.map((bucket, group) => placeFiles(table, bucket, group)));
    for (const [group, bucket] of buckets.entries()) {
      const keys = keysOf(bucket);
      for (const file of placed[group]!) {
        const within = probes ? keysWithin(table, file, keys) : keys;
        if (within.length > 0) keysByFile[files.push(file) - 1] = within;
      }
    }
    const probe = new FileProbe(work, table, this.fields);
    const costs = { perProbe: 0, share: RECORDS_PER_QUERY / files.length, leastBuild: RECORDS_PER_QUERY / 2 };
    const unindexed: number[] = [];
    for (const [i, file] of files.entries()) {
      work.signal.throwIfAborted();
      const take = (key: WantedKey, record: Datum[]): void => this.add(key, record);
      if (!(probes && (await probe.search(file, i, keysByFile[i]!, costs, take)))) unindexed.push(i);
    }
    return unindexed;
  }

  private async scan(numbers: readonly number[]): Promise<void> {
    if (numbers.length === 0) return;
    const { work, table, wanted, fields } = this;
    const files = numbers.map((i) => this.files[i]!);
    const records = await readRecords(work, table, files, fields, restrictTo(wanted.filter, table.trimmedKey));
    const sql = await wanted.among(work, `SELECT ${recordColumns(fields)}, pos, file FROM (${records})`);
    const keyOf = wanted.finder(fields);
    for (const record of await work.rows(sql, foundTypes(table, fields), { width: fields.length })) {
      const key = keyOf(record);
      record.push(numbers[record.pop() as number]!);
      if (key) this.add(key, record);
    }
  }

  private add({ number }: WantedKey, record: Found): void {
    if (!this.found[number]?.push(record)) this.found[number] = [record];
  }

  /** Takes the row of each key that needs no merging, and gives the records of the others. */
  private settle(): Found[] {
    const { length } = this.fields;
    const [seq, kind, file] = [length, length + 1, length + 3];
    const placed = (record: Found): PlacedFile => this.files[record[file] as number]!;
    const picksLast = groupedEngine(this.table).picks === 'last';
    const replaces = (winner: Found, other: Found): boolean =>
      winner === other ||
      (picksLast &&
        placed(winner).group === placed(other).group &&
        placed(winner).file.level <= placed(other).file.level &&
        (winner[seq] as bigint) > (other[seq] as bigint));
    const contested: Found[] = [];
    this.found.forEach((records, number) => {
      const newest = records!.reduce((best, record) =>
        (record[seq] as bigint) > (best[seq] as bigint) ? record : best,
      );
      if (!records!.every((other) => replaces(newest, other))) contested.push(...records!);
      else if (newest[kind] === RowKind.insert || newest[kind] === RowKind.updateAfter) this.rows[number] = newest;
    });
    return contested;
  }

  private async takeRows(query: string): Promise<void> {
    const { work, table, wanted } = this;
    const columns = this.fields.filter((position) => position !== groupField(table));
    const keyOf = wanted.finder(columns);
    const types = table.typesOf(columns);
    for (const row of await work.rows(`SELECT ${columnList(columns)} FROM (${query})`, types, {
      width: columns.length,
    })) {
      const key = keyOf(row);
      if (key) this.rows[key.number] = row;
    }
  }
}
