// Keys looked up in the disposable indexes of files, and when a file earns one.
import { LRUCache } from 'lru-cache';
import type { Work } from '../../engine/work.ts';
import { isFloating, types } from '../../types/data-type.ts';
import { compareRows, type Datum } from '../../types/datum.ts';
import { forgetAfter } from '../../types/idle-cache.ts';
import { lastNotAbove } from '../../types/search.ts';
import type { Table } from '../table.ts';
import { type HashedKey, KeyIndex } from './key-index.ts';
import { keyRangeOf } from './key-ranges.ts';
import { groupField, type PlacedFile, readRecords, recordColumns } from './records.ts';

/** What a scan decodes to find one key: a row group. */
const RECORDS_PER_SCANNED_KEY = 120_000;
/** Building an index costs about this many scans, so it is built once as many have been spent on the file. */
const SCANS_PER_BUILD = 2;

/** An unused index is kept by what it cost to build. Compaction soon replaces small files, whose indexes hold descriptors. */
const IDLE_MILLIS = { least: 30_000, perRecord: 0.6, most: 10 * 60_000 };

const indexes = new LRUCache<string, KeyIndex>({
  max: 512,
  maxSize: 16 * 2 ** 30,
  sizeCalculation: (index) => index.size + 1,
  ...forgetAfter(IDLE_MILLIS.most),
  dispose: (index) => index.close(),
});
const recordsScanned = new LRUCache<string, number>({ max: 10_000, ...forgetAfter(5 * 60_000) });
const building = new Set<string>();

/** What the other way, a scan, costs the caller. The unit is the time to scan one record. */
export interface ScanCosts {
  /** An index is no use with more keys than the file has records divided by this. */
  readonly perProbe: number;
  /** Of the query that a scan of this file would be part of. */
  readonly share: number;
  /** The least that a file counts as when it is indexed. */
  readonly leastBuild: number;
}

/** Equal floats may differ in their bytes. */
export const canProbe = (table: Table): boolean => !table.typesOf(table.trimmedKey).some(isFloating);

/** Of keys in key order, those within the file's range. */
export function keysWithin<Key extends HashedKey>(table: Table, { file }: PlacedFile, keys: readonly Key[]): Key[] {
  const { first, last } = keyRangeOf(table, file);
  const start = lastNotAbove(keys.length, (i) => (compareRows(keys[i]!.key, first) < 0 ? -1 : 1)) + 1;
  return keys.slice(start, lastNotAbove(keys.length, (i) => compareRows(keys[i]!.key, last)) + 1);
}

export class FileProbe {
  /** The fields that files hold; the others are the same throughout a file. */
  private readonly stored: readonly number[];

  /** The trimmed key comes first in `fields`. */
  constructor(
    private readonly work: Work,
    private readonly table: Table,
    private readonly fields: readonly number[],
  ) {
    this.stored = fields.filter((position) => position !== groupField(table) && !table.partitionKey.includes(position));
  }

  /** Shows `take` the file's record of each key: the fields, `seq`, `kind`, `pos` and `number`. False if a scan is the cheaper way. */
  async search<Key extends HashedKey>(
    placed: PlacedFile,
    number: number,
    keys: readonly Key[],
    costs: ScanCosts,
    take: (key: Key, record: Datum[]) => void,
  ): Promise<boolean> {
    const name = this.nameOf(placed);
    if (!indexes.has(name)) await this.earnIndex(name, placed, keys.length, costs);
    const index = indexes.get(name);
    const { table, stored } = this;
    const { bucket, group = 0, deleted } = placed;
    const columns = [...this.fields.map((field) => stored.indexOf(field)), stored.length, stored.length + 1];
    const constants = this.fields.map((field) =>
      field === groupField(table) ? group : (bucket.partition.values[table.partitionKey.indexOf(field)] ?? null),
    );
    const blank: Datum[] = [...constants, null, null, null, number];
    index?.find(keys, (key, read, position) => {
      if (deleted && deleted[lastNotAbove(deleted.length, (i) => deleted[i]! - position)] === position) return;
      const record = blank.slice();
      for (let i = 0; i < columns.length; i++) if (columns[i]! >= 0) record[i] = read(columns[i]!);
      record[columns.length] = BigInt(position);
      take(key, record);
    });
    return index !== undefined;
  }

  private nameOf({ bucket, file }: PlacedFile): string {
    const { paths, schema } = this.table;
    return `${paths.dataFile(bucket, file)} ${schema.id}/${schema.timeMillis} ${this.stored}`;
  }

  private async earnIndex(
    name: string,
    { bucket, file }: PlacedFile,
    keyCount: number,
    costs: ScanCosts,
  ): Promise<void> {
    if (keyCount * costs.perProbe > file.rowCount || building.has(name)) return;
    const scanned = recordsScanned.get(name) ?? 0;
    if (scanned < SCANS_PER_BUILD * Math.max(file.rowCount, costs.leastBuild)) {
      recordsScanned.set(name, scanned + costs.share + Math.min(file.rowCount, keyCount * RECORDS_PER_SCANNED_KEY));
      return;
    }
    recordsScanned.delete(name);
    building.add(name);
    try {
      const { work, table, stored } = this;
      const records = await readRecords(work, table, [{ bucket, file }], stored);
      const rows = {
        sql: `SELECT ${recordColumns(stored)} FROM (${records})`,
        types: [...table.typesOf(stored), types.bigint, types.tinyint],
      };
      const index = await KeyIndex.build(work, rows, table.trimmedKey.length, file.rowCount);
      const { least, perRecord, most } = IDLE_MILLIS;
      indexes.set(name, index, { ttl: Math.min(most, least + Math.ceil(perRecord * file.rowCount)) });
    } finally {
      building.delete(name);
    }
  }
}
