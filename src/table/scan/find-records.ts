import { batchOf, column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { RowWriter } from '../../format/binary-row.ts';
import { type DataType, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import type { Table } from '../table.ts';
import { canProbe, FileProbe, keysWithin, type ScanCosts } from './file-probe.ts';
import type { HashedKey } from './key-index.ts';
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
/** The records that are found go into a query either way. Compaction soon replaces small files. */
const COSTS: ScanCosts = { perProbe: 64, share: 0, leastBuild: 120_000 };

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
  const probing = keys.count <= MAX_PROBED_KEYS && files.length > 0 && canProbe(table);
  const keysByGroup = probing ? await readKeys(work, table, keys) : undefined;
  const probe = new FileProbe(work, table, fields);
  const found: Datum[][] = [];
  const scanned: number[] = [];
  for (const [i, placed] of files.entries()) {
    const within =
      keysByGroup && keysWithin(table, placed, keysByGroup.get(undefined) ?? keysByGroup.get(placed.group) ?? []);
    if (within?.length === 0) continue;
    if (!within || !(await probe.search(placed, i, within, COSTS, (_, record) => found.push(record)))) scanned.push(i);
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
    const rowTypes = foundTypes(table, fields);
    const loaded = await work.load(rowTypes, [batchOf(found, rowTypes.length)]);
    parts.push(`SELECT * FROM ${loaded.table} AS found(${recordColumns(fields)}, pos, file)`);
  }
  return `SELECT * FROM (${unionAll(parts)}) SEMI JOIN (${keys.sql}) USING (${columnList(keys.fields)})`;
}

/** Those of a record's fields, `seq`, `kind`, `pos` and `file`. */
export function foundTypes(table: Table, fields: readonly number[]): DataType[] {
  return [
    ...fields.map((position) => fieldType(table, position)),
    types.bigint,
    types.tinyint,
    types.bigint,
    types.int,
  ];
}

/** In key order. Keys that may lie in any group are under `undefined`. */
async function readKeys(work: Work, table: Table, keys: KeySet): Promise<Map<number | undefined, HashedKey[]>> {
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
  return keysByGroup;
}
