// The files that one query fills, written on this thread if they are small and otherwise by the engine.
import { column } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { FileFormat, WriteRequest, WrittenFile } from '../../files/file-format.ts';
import type { Field } from '../../types/data-type.ts';
import { RowKind } from '../../types/datum.ts';
import { sortKeys } from '../clustering/sort-keys.ts';
import { allFields, groupField, KIND_FIELD, SEQUENCE_FIELD } from '../scan/records.ts';
import type { Table } from '../table.ts';
import type { FileRequest } from './data-files.ts';
import type { Draft } from './draft.ts';
import type { FileStyle } from './formats.ts';
import { type Unmerged, writeHeld } from './held-files.ts';
import { heldFormatOf, holdRecords } from './held-records.ts';
import { targetFileSize, writeOptions } from './options.ts';

const KEY_FIELD_ID_BASE = 1073741823;

export interface Batch extends Pick<WriteRequest, 'fields' | 'folder' | 'targetSize' | 'options'> {
  /** For each field, the column of the records that has its values. */
  readonly values: readonly string[];
  /** In place of `seq`. */
  readonly sequence: bigint | undefined;
  readonly groups: readonly number[];
  /** An estimate. */
  readonly rowCount: number;
  /** What orders the records of one key, or those of one group in an append table. */
  readonly tieBreak: 'seq' | 'kind' | undefined;
}

export async function writeBatch(
  draft: Draft,
  request: FileRequest,
  groups: readonly number[],
  style: FileStyle,
): Promise<WrittenFile[]> {
  const { work, table } = draft;
  const { unmerged, sequence, columns = allFields(table) } = request;
  const keyed = table.primaryKey.length > 0;
  const batch: Batch = {
    ...fileColumns(table, columns),
    sequence,
    groups,
    rowCount: groups.reduce((sum, group) => sum + request.targets[group]!.rowCount, 0),
    tieBreak: keyed ? request.tieBreak : groups.length > 1 ? 'seq' : undefined,
    options: style.options,
    folder: await draft.stagingFolder(),
    targetSize: request.targetSize ?? targetFileSize(table),
  };
  if (request.held) return writeHeld(work, table, request.held, batch, unmerged);

  let format = request.clustering ? undefined : await heldFormatOf(table, [style], batch.rowCount, groups.length);
  const tryHeld = async (records: string, repeating?: Unmerged): Promise<WrittenFile[] | undefined> => {
    const held = await holdRecords(work, table, format!, {
      records,
      rowCount: batch.rowCount,
      fields: groups.length > 1 ? [...columns, groupField(table)] : columns,
      keepsSequence: keyed && sequence === undefined,
      tieBreak: repeating?.picks ? 'seq' : batch.tieBreak,
    });
    if (!held) format = undefined;
    try {
      const needsMerge = repeating && !repeating.picks && held?.repeats;
      return held && !needsMerge ? await writeHeld(work, table, held, batch, repeating) : undefined;
    } finally {
      held?.release();
    }
  };
  const spared = format && unmerged && (await tryHeld(await unmerged.records(groups), unmerged));
  if (spared) return spared;
  const records = await request.records(groups);
  return (format && (await tryHeld(records))) ?? writeInEngine(draft, request, style.format, batch, records);
}

function fileColumns(table: Table, columns: readonly number[]): Pick<Batch, 'fields' | 'values'> {
  const [values, fields] = [columns.map(column), columns.map((position) => table.fields[position]!)];
  if (table.primaryKey.length === 0) return { values, fields };
  const keyCopies = writeOptions.thinFiles.read(table.options) ? [] : table.trimmedKey;
  return {
    values: [...keyCopies.map(column), 'seq', 'kind', ...values],
    fields: [...keyCopies.map((position) => keyField(table, position)), SEQUENCE_FIELD, KIND_FIELD, ...fields],
  };
}

async function writeInEngine(
  { work, table }: Draft,
  request: FileRequest,
  format: FileFormat,
  { values: names, groups, tieBreak, sequence, ...batch }: Batch,
  records: string,
): Promise<WrittenFile[]> {
  const keyed = table.primaryKey.length > 0;
  const values = names.map((name) => (name === 'seq' && sequence !== undefined ? `${sequence}::BIGINT` : name));
  const grouped = groups.length > 1;
  const inBatch = new Set(groups);
  const rowCounts = request.targets.map(({ rowCount }, group) => (inBatch.has(group) ? rowCount : 0));
  const clustered = request.clustering && (await sortKeys(work, table, request.clustering, records, rowCounts));
  const tieBreaks = (keyed ? undefined : clustered) ?? (tieBreak ? [tieBreak] : []);
  const tally = `${column(values.indexOf('kind'))} IN (${RowKind.updateBefore}, ${RowKind.delete})`;
  const common = { ...batch, tally: keyed ? tally : undefined };
  if (grouped) {
    const ties = tieBreaks.map((value, i) => `${value} AS tie${i}, `).join('');
    const sql = `SELECT ${selectList(values)}, ${ties}${column(groupField(table))} AS grp FROM (${records})`;
    const keys = table.trimmedKey.map((position) => column(values.indexOf(column(position))));
    return format.write(work, { ...common, sql, grouped, orderBy: [...keys, ...tieBreaks.map((_, i) => `tie${i}`)] });
  }
  const sorts = keyed ? !request.isSorted?.() : clustered !== undefined;
  const order = sorts ? ` ORDER BY ${[...table.trimmedKey.map(column), ...tieBreaks].join(', ')}` : '';
  const sql = `SELECT ${selectList(values)} FROM (SELECT * FROM (${records})${order})`;
  return (await format.write(work, { ...common, sql })).map((file) => ({ ...file, group: groups[0]! }));
}

export function keyField(table: Table, position: number): Field {
  const { name, type, id } = table.fields[position]!;
  return { name: `_KEY_${name}`, type, id: KEY_FIELD_ID_BASE + id! };
}
