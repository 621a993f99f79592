import { LRUCache } from 'lru-cache';
import { batchOf, column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { RowWriter } from '../../format/binary-row.ts';
import { isFloating, types } from '../../types/data-type.ts';
import { compareRows, type Datum } from '../../types/datum.ts';
import { forgetAfter } from '../../types/idle-cache.ts';
import { lastNotAbove } from '../../types/search.ts';
import type { Table } from '../table.ts';
import { KeyIndex } from './key-index.ts';
import { keyRangeOf } from './key-ranges.ts';
import {
  columnList,
  fieldType,
  groupField,
  type PlacedFile,
  readRecords,
  recordColumns,
  unionAll,
  valueAt,
} from './records.ts';

/** More keys than this are joined with the files in the engine. */
const MAX_PROBED_KEYS = 50_000;
/** A scan reads this many records in the time of one probe of an index. */
const RECORDS_PER_PROBE = 64;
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

export interface KeySet {
  /** A query that is cheap to repeat, with the columns of `fields`. */
  readonly sql: string;
  /** The trimmed key, and whichever partition or group fields must match too. */
  readonly fields: readonly number[];
  /** At least the number of keys. */
  readonly count: number;
}

/** As `readRecords`, but only the records of the given keys, in no order. The cost follows the number of keys. */
export async function findRecords(
  work: Work,
  table: Table,
  files: readonly PlacedFile[],
  keys: KeySet,
  wanted: readonly number[],
): Promise<string> {
  const fields = [...new Set([...table.trimmedKey, ...keys.fields, ...wanted])];
  const probing =
    keys.count <= MAX_PROBED_KEYS && files.length > 0 && !table.typesOf(table.trimmedKey).some(isFloating);
  const probe = probing ? await Probe.of(work, table, keys, fields) : undefined;
  const found: Datum[][] = [];
  const scanned: number[] = [];
  for (const [i, placed] of files.entries()) {
    const records = await probe?.search(placed);
    if (records) for (const record of records) found.push([...record, i]);
    else scanned.push(i);
  }
  const parts: string[] = [];
  if (scanned.length > 0 || found.length === 0) {
    const records = await readRecords(
      work,
      table,
      scanned.map((i) => files[i]!),
      fields,
    );
    const file = scanned.length === files.length ? 'file' : valueAt('file', scanned, types.int);
    parts.push(`SELECT ${recordColumns(fields)}, pos, ${file} AS file FROM (${records})`);
  }
  if (found.length > 0) {
    const rowTypes = [
      ...fields.map((position) => fieldType(table, position)),
      types.bigint,
      types.tinyint,
      types.bigint,
      types.int,
    ];
    const loaded = await work.load(rowTypes, [batchOf(found, rowTypes.length)]);
    parts.push(`SELECT * FROM ${loaded.table} AS found(${recordColumns(fields)}, pos, file)`);
  }
  return `SELECT * FROM (${unionAll(parts)}) SEMI JOIN (${keys.sql}) USING (${columnList(keys.fields)})`;
}

interface HashedKey {
  readonly key: readonly Datum[];
  readonly hash: number;
}

/** Looks a few keys up in the indexes of files. */
class Probe {
  /** The fields that files hold; the others are the same throughout a file. The trimmed key comes first. */
  private readonly stored: readonly number[];

  private constructor(
    private readonly work: Work,
    private readonly table: Table,
    /** In key order. Keys that may lie in any group are under `undefined`. */
    private readonly keysByGroup: ReadonlyMap<number | undefined, readonly HashedKey[]>,
    private readonly fields: readonly number[],
  ) {
    this.stored = fields.filter((position) => position !== groupField(table) && !table.partitionKey.includes(position));
  }

  static async of(work: Work, table: Table, keys: KeySet, fields: readonly number[]): Promise<Probe> {
    const keyTypes = table.typesOf(table.trimmedKey);
    const group = keys.fields.includes(groupField(table)) ? column(groupField(table)) : 'NULL::INTEGER';
    const sql = `SELECT DISTINCT ${group}, ${columnList(table.trimmedKey)} FROM (${keys.sql}) ORDER BY ALL`;
    const writer = new RowWriter(keyTypes);
    const keysByGroup = new Map<number | undefined, HashedKey[]>();
    for (const [group, ...key] of await work.rows(sql, [types.int, ...keyTypes])) {
      const id = (group as number | null) ?? undefined;
      if (!keysByGroup.has(id)) keysByGroup.set(id, []);
      keysByGroup.get(id)!.push({ key, hash: writer.setRow(key).hash() });
    }
    return new Probe(work, table, keysByGroup, fields);
  }

  /** The file's records for the keys, each with `seq`, `kind` and `pos`; undefined if a scan is the cheaper way. */
  async search(placed: PlacedFile): Promise<Datum[][] | undefined> {
    const keys = this.keysWithin(placed);
    if (keys.length === 0) return [];
    const index = await this.indexOf(placed, keys.length);
    if (!index) return undefined;
    const { table, stored } = this;
    const { bucket, group = 0, deleted = new Uint32Array() } = placed;
    return keys.flatMap(({ key, hash }) => {
      const record = index.find(key, hash);
      if (!record) return [];
      const position = Number(record.at(-1));
      if (deleted[lastNotAbove(deleted.length, (i) => deleted[i]! - position)] === position) return [];
      let next = 0;
      const values = this.fields.map((field) => {
        if (field === stored[next]) return record[next++]!;
        return field === groupField(table) ? group : bucket.partition.values[table.partitionKey.indexOf(field)]!;
      });
      return [[...values, ...record.slice(next)]];
    });
  }

  private keysWithin({ file, group }: PlacedFile): readonly HashedKey[] {
    const keys = this.keysByGroup.get(undefined) ?? this.keysByGroup.get(group) ?? [];
    const { first, last } = keyRangeOf(this.table, file);
    const start = lastNotAbove(keys.length, (i) => (compareRows(keys[i]!.key, first) < 0 ? -1 : 1)) + 1;
    return keys.slice(start, lastNotAbove(keys.length, (i) => compareRows(keys[i]!.key, last)) + 1);
  }

  private async indexOf({ bucket, file }: PlacedFile, keyCount: number): Promise<KeyIndex | undefined> {
    const { work, table, stored } = this;
    const name = `${table.paths.dataFile(bucket, file)} ${table.schema.id}/${table.schema.timeMillis} ${stored}`;
    const known = indexes.get(name);
    if (known || keyCount * RECORDS_PER_PROBE > file.rowCount) return known;
    const scanned = recordsScanned.get(name) ?? 0;
    if (scanned < SCANS_PER_BUILD * Math.max(file.rowCount, RECORDS_PER_SCANNED_KEY)) {
      recordsScanned.set(name, scanned + Math.min(file.rowCount, keyCount * RECORDS_PER_SCANNED_KEY));
      return undefined;
    }
    recordsScanned.delete(name);
    const records = await readRecords(work, table, [{ bucket, file }], stored);
    const rows = {
      sql: `SELECT ${recordColumns(stored)} FROM (${records})`,
      types: [...table.typesOf(stored), types.bigint, types.tinyint],
    };
    const index = await KeyIndex.build(work, rows, table.trimmedKey.length, file.rowCount);
    const { least, perRecord, most } = IDLE_MILLIS;
    indexes.set(name, index, { ttl: Math.min(most, least + Math.ceil(perRecord * file.rowCount)) });
    return indexes.get(name);
  }
}
