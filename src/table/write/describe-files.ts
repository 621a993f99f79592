import type { Work } from '../../engine/work.ts';
import type { WrittenFile } from '../../files/file-format.ts';
import { fileFormat } from '../../files/formats.ts';
import { EMPTY_ROW, encodeRow } from '../../format/binary-row.ts';
import type { DataFile } from '../../format/manifest.ts';
import { type ColumnStats, EMPTY_STATS, encodeStats, valueStatsOf } from '../../format/stats.ts';
import { isInteger, types } from '../../types/data-type.ts';
import { type Datum, RowKind } from '../../types/datum.ts';
import { wallClockAt } from '../history/wall-clock.ts';
import { RETRACTS } from '../merge/records.ts';
import type { KeyRange } from '../scan/key-ranges.ts';
import { columnList, KIND_FIELD } from '../scan/records.ts';
import type { Table } from '../table.ts';
import type { FileRequest } from './data-files.ts';
import { writeOptions } from './options.ts';

type KeyDetails = Pick<DataFile, 'minKey' | 'maxKey' | 'keyStats' | 'minSequence' | 'maxSequence' | 'deleteRowCount'>;

/** What the manifest will say of each file. */
export async function describeFiles(
  work: Work,
  table: Table,
  { purpose, targets }: FileRequest,
  written: readonly WrittenFile[],
): Promise<DataFile[]> {
  const format = fileFormat(writeOptions.format.read(table.options)).name;
  const details =
    table.primaryKey.length > 0 ? await keyDetails(work, table, written) : appendDetails(targets, written);
  return written.map((file, i) => {
    const { level } = targets[file.group]!;
    return {
      name: purpose === 'changelog' ? table.paths.newChangelogName(format) : table.paths.newDataName(format),
      size: file.size,
      rowCount: file.rowCount,
      ...details[i]!,
      ...valueStatsOf(valueStats(table, file), table.fields, table.options, level),
      schemaId: table.schema.id,
      level,
      extraFiles: [],
      creationTime: wallClockAt(table.context.environment.now()),
      source: purpose === 'write' ? 'write' : 'compaction',
    };
  });
}

/** The table's own columns come last in a file, after the sequence number and the kind. */
const valueStats = (table: Table, file: WrittenFile): ColumnStats[] => file.stats.slice(-table.fields.length);
const kindStats = (table: Table, file: WrittenFile): ColumnStats => file.stats.at(-table.fields.length - 1)!;
const sequenceStats = (table: Table, file: WrittenFile): ColumnStats => file.stats.at(-table.fields.length - 2)!;

function appendDetails(targets: FileRequest['targets'], written: readonly WrittenFile[]): KeyDetails[] {
  const next = targets.map(({ firstSequence = 0n }) => firstSequence);
  return written.map(({ group, rowCount }) => {
    const minSequence = next[group]!;
    next[group] = minSequence + BigInt(rowCount);
    const maxSequence = next[group] - 1n;
    return { minKey: EMPTY_ROW, maxKey: EMPTY_ROW, keyStats: EMPTY_STATS, minSequence, maxSequence, deleteRowCount: 0 };
  });
}

async function keyDetails(work: Work, table: Table, written: readonly WrittenFile[]): Promise<KeyDetails[]> {
  const keyTypes = table.typesOf(table.trimmedKey);
  const [ranges, retractions] = await Promise.all([
    keyRanges(work, table, written),
    retractionCounts(work, table, written),
  ]);
  return written.map((file, i) => ({
    minKey: encodeRow(ranges[i]!.first, keyTypes),
    maxKey: encodeRow(ranges[i]!.last, keyTypes),
    keyStats: encodeStats(
      table.trimmedKey.map((position) => valueStats(table, file)[position]!),
      keyTypes,
    ),
    minSequence: sequenceStats(table, file).min as bigint,
    maxSequence: sequenceStats(table, file).max as bigint,
    deleteRowCount: retractions[i]!,
  }));
}

async function keyRanges(work: Work, table: Table, written: readonly WrittenFile[]): Promise<KeyRange[]> {
  const keyTypes = table.typesOf(table.trimmedKey);
  if (written.length === 0 || (keyTypes.length === 1 && isInteger(keyTypes[0]!))) {
    const bounds = written.map((file) => valueStats(table, file)[table.trimmedKey[0]!]!);
    return bounds.map(({ min, max }) => ({ first: [min], last: [max] }));
  }
  const fields = table.trimmedKey.map((position) => table.fields[position]!);
  const keys = await fileFormat(writeOptions.format.read(table.options)).read(work, written, fields);
  const lastRows = written.map(({ rowCount }) => rowCount - 1);
  // The first condition alone lets the engine skip row groups.
  const rows = await work.rows(
    `SELECT file, ${columnList([...fields.keys()])} FROM (${keys.sql})
     WHERE pos IN (${[...new Set([0, ...lastRows])]}) AND pos IN (0, [${lastRows}][file + 1]) ORDER BY file, pos`,
    [types.int, ...keyTypes],
  );
  const ends = written.map((): Datum[][] => []);
  for (const [file, ...key] of rows) ends[file as number]!.push(key);
  return ends.map((keysAtEnds) => ({ first: keysAtEnds[0]!, last: keysAtEnds.at(-1)! }));
}

async function retractionCounts(work: Work, table: Table, written: readonly WrittenFile[]): Promise<number[]> {
  const mixed = written.filter((file) => kindStats(table, file).min !== kindStats(table, file).max);
  const counted = new Map<WrittenFile, number>();
  if (mixed.length > 0) {
    const kinds = await fileFormat(writeOptions.format.read(table.options)).read(work, mixed, [KIND_FIELD]);
    const sql = `SELECT file, count(*) FILTER (${RETRACTS}) FROM (${kinds.sql}) AS kinds(kind) GROUP BY file`;
    for (const [file, count] of await work.rows(sql, [types.int, types.bigint]))
      counted.set(mixed[file as number]!, Number(count));
  }
  const retracts = (kind: Datum): boolean => kind === RowKind.updateBefore || kind === RowKind.delete;
  return written.map((file) => counted.get(file) ?? (retracts(kindStats(table, file).min) ? file.rowCount : 0));
}
