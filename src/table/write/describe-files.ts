import type { Work } from '../../engine/work.ts';
import type { WrittenFile } from '../../files/file-format.ts';
import { EMPTY_ROW, encodeRow } from '../../format/binary-row.ts';
import type { DataFile } from '../../format/manifest.ts';
import { type ColumnStats, EMPTY_STATS, encodeStats, valueStatsOf } from '../../format/stats.ts';
import { types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { wallClockAt } from '../history/wall-clock.ts';
import type { KeyRange } from '../scan/key-ranges.ts';
import { columnList } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { rowIdColumn } from '../tracking/row-ids.ts';
import type { FileRequest } from './data-files.ts';
import type { FileStyle } from './formats.ts';

type KeyDetails = Pick<DataFile, 'minKey' | 'maxKey' | 'keyStats' | 'minSequence' | 'maxSequence' | 'deleteRowCount'>;

/** What the manifest will say of each file. */
export async function describeFiles(
  work: Work,
  table: Table,
  { purpose, targets, columns, side }: FileRequest,
  written: readonly WrittenFile[],
  style: FileStyle,
): Promise<DataFile[]> {
  const format = (side?.infix ?? '') + style.format.name;
  const fields = columns?.map((position) => table.fields[position]!) ?? table.fields;
  const details =
    table.primaryKey.length > 0 ? await keyDetails(work, table, written, style) : appendDetails(targets, written);
  return written.map((file, i) => {
    const { level } = targets[file.group]!;
    return {
      name: purpose === 'changelog' ? table.paths.newChangelogName(format) : table.paths.newDataName(format),
      size: file.size,
      rowCount: file.rowCount,
      ...details[i]!,
      ...valueStatsOf(file.stats.slice(-fields.length), fields, table.options, level),
      schemaId: table.schema.id,
      level,
      extraFiles: [],
      creationTime: wallClockAt(table.context.environment.now()),
      source: purpose === 'write' ? 'write' : 'compaction',
      ...((columns || rowIdColumn(table) >= 0) && { writeColumns: fields.map(({ name }) => name) }),
    };
  });
}

/** The table's own columns come last in a file, after the sequence number and the kind. */
const valueStats = (table: Table, file: WrittenFile): ColumnStats[] => file.stats.slice(-table.fields.length);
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

async function keyDetails(
  work: Work,
  table: Table,
  written: readonly WrittenFile[],
  style: FileStyle,
): Promise<KeyDetails[]> {
  const keyTypes = table.typesOf(table.trimmedKey);
  const ranges = await keyRanges(work, table, written, style);
  return written.map((file, i) => ({
    minKey: encodeRow(ranges[i]!.first, keyTypes),
    maxKey: encodeRow(ranges[i]!.last, keyTypes),
    keyStats: encodeStats(
      table.trimmedKey.map((position) => valueStats(table, file)[position]!),
      keyTypes,
    ),
    minSequence: sequenceStats(table, file).min as bigint,
    maxSequence: sequenceStats(table, file).max as bigint,
    deleteRowCount: file.tally,
  }));
}

async function keyRanges(
  work: Work,
  table: Table,
  written: readonly WrittenFile[],
  { format, options }: FileStyle,
): Promise<KeyRange[]> {
  const keyTypes = table.typesOf(table.trimmedKey);
  if (written.every(({ ends }) => ends)) return written.map(({ ends }) => ends!);
  const bounds = written.map((file) => valueStats(table, file)[table.trimmedKey[0]!]!);
  if (bounds.every(({ exact }) => exact && keyTypes.length === 1)) {
    return bounds.map(({ min, max }) => ({ first: [min], last: [max] }));
  }
  const fields = table.trimmedKey.map((position) => table.fields[position]!);
  const keys = await format.read(work, written, fields, { options });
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
