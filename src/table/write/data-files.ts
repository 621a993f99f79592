import pLimit from 'p-limit';
import { column } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { FileFormat, WrittenFile } from '../../files/file-format.ts';
import type { DataFile } from '../../format/manifest.ts';
import { allDone } from '../../types/all-done.ts';
import type { Field } from '../../types/data-type.ts';
import { RowKind } from '../../types/datum.ts';
import type { Clustering } from '../clustering/options.ts';
import { sortKeys } from '../clustering/sort-keys.ts';
import { attachIndexes } from '../file-index/attach.ts';
import type { BucketPlace } from '../log/paths.ts';
import { allFields, groupField, KIND_FIELD, SEQUENCE_FIELD } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { splitsColumns } from '../tracking/options.ts';
import { writeRanges } from '../tracking/write-ranges.ts';
import { describeFiles } from './describe-files.ts';
import type { Draft } from './draft.ts';
import { type FileStyle, fileStyle } from './formats.ts';
import { type Batch, mayHold, type Unmerged, writeHeld } from './held-files.ts';
import { targetFileSize, writeOptions } from './options.ts';

/** Where the records of one group go. */
export interface Target {
  readonly place: BucketPlace;
  readonly level: number;
  /** An estimate. A target with 0 is skipped. */
  readonly rowCount: number;
  /** In an append table, the sequence number of the first row. */
  readonly firstSequence?: bigint;
}

export interface FileRequest {
  readonly purpose: 'write' | 'compaction' | 'changelog';
  /** By group. */
  readonly targets: readonly Target[];
  /** The records of some groups, with all fields and the group field. An append table's come in the order of `seq`. */
  records(groups: readonly number[]): string | Promise<string>;
  /** The same before they are merged. A writer that can settle repeated keys by itself is spared the merge. */
  readonly unmerged?: (Unmerged & Pick<FileRequest, 'records'>) | undefined;
  /** Every call of `records` reads the same input. */
  readonly sharedInput?: boolean;
  /** Whether what `records` has given is in key order already. */
  isSorted?(): boolean;
  /** What orders the records of one key, which only a changelog has several of. */
  readonly tieBreak?: 'seq' | 'kind';
  /** Orders the rows of an append table in place of `seq`. The targets' row counts must be known. */
  readonly clustering?: Clustering | undefined;
  /** The sequence number that all records get in place of their own. */
  readonly sequence?: bigint;
  /** With data evolution: the only fields that the records and the files have. */
  readonly columns?: readonly number[];
  /** In place of the table's. */
  readonly targetSize?: number | undefined;
  /** For side files: their format, and what their names have in front of its suffix. */
  readonly side?: { readonly format: FileFormat; readonly infix: string };
}

/** A group of this many rows gets a query of its own, which the engine sorts a third faster than a grouped one. */
const OWN_QUERY_ROWS = 20_000;
const PARALLEL_QUERY_ROWS = 500_000;
const MAX_PASSES_OVER_SHARED_INPUT = 8;
const MAX_ROWS_OF_SMALL_GROUPS = 2_000_000;
const KEY_FIELD_ID_BASE = 1073741823;

/** Writes each group's records to durable files in its bucket. Returns them by group, each group's in row order. */
export function writeDataFiles(draft: Draft, request: FileRequest): Promise<DataFile[][]> {
  return (splitsColumns(draft.table) ? writeRanges : writeRowFiles)(draft, request);
}

/** As `writeDataFiles`, with all of a record in one file. */
export async function writeRowFiles(draft: Draft, request: FileRequest): Promise<DataFile[][]> {
  const { work, table } = draft;
  // A large query keeps all threads busy by itself, and the next one then reuses its memory.
  const limit = pLimit(request.targets.some(({ rowCount }) => rowCount > PARALLEL_QUERY_ROWS) ? 1 : work.threads);
  const indexing = pLimit(work.threads);
  const byGroup = request.targets.map((): DataFile[] => []);
  // While one batch is synced to disk, the engine writes the next.
  const finishBatch = async (groups: readonly number[], style: FileStyle): Promise<void> => {
    const written = await limit(writeBatch, draft, request, groups, style);
    const described = await describeFiles(work, table, request, written, style);
    const indexed = await allDone(
      described.map((file, i) =>
        request.purpose === 'changelog'
          ? Promise.resolve({ file, localFiles: [written[i]!.path] })
          : indexing(attachIndexes, work, table, style.format, written[i]!, file),
      ),
    );
    await draft.adopt(
      indexed.flatMap(({ file, localFiles }, i) => {
        const paths = table.paths.dataFileWithExtras(request.targets[written[i]!.group]!.place, file);
        return [file.name, ...file.extraFiles].map((name, j) => ({ name, localFile: localFiles[j]!, path: paths[j]! }));
      }),
    );
    for (const [i, { file }] of indexed.entries()) byGroup[written[i]!.group]!.push(file);
  };
  const styled = byStyle(table, request);
  await allDone(
    styled.flatMap(({ style, groups }) => batchesOf(request, groups).map((batch) => finishBatch(batch, style))),
  );
  return byGroup;
}

/** For `FileRequest.records`, where one query holds the records of all groups. */
export function ofGroups(table: Table, records: string, groups: readonly number[]): string {
  return `SELECT * FROM (${records}) WHERE ${column(groupField(table))} IN (${groups})`;
}

/** The groups that have rows. One query can write only those of one style. */
function byStyle(table: Table, { targets, purpose, side }: FileRequest): { style: FileStyle; groups: number[] }[] {
  const styled = new Map<string, { style: FileStyle; groups: number[] }>();
  for (const [group, { level, rowCount }] of targets.entries()) {
    if (rowCount === 0) continue;
    const style = { ...fileStyle(table, level, purpose === 'changelog'), ...(side && { format: side.format }) };
    if (!styled.has(style.label)) styled.set(style.label, { style, groups: [] });
    styled.get(style.label)!.groups.push(group);
  }
  return [...styled.values()];
}

function batchesOf({ targets, sharedInput }: FileRequest, groups: number[]): number[][] {
  const isLarge = (group: number): boolean => targets[group]!.rowCount >= OWN_QUERY_ROWS;
  const batches = groups.filter(isLarge).map((group) => [group]);
  if (sharedInput && batches.length > MAX_PASSES_OVER_SHARED_INPUT) return [groups];
  let rows: number | undefined;
  for (const group of groups.filter((candidate) => !isLarge(candidate))) {
    if (rows === undefined || (!sharedInput && rows > MAX_ROWS_OF_SMALL_GROUPS))
      [batches[batches.length], rows] = [[], 0];
    batches.at(-1)!.push(group);
    rows += targets[group]!.rowCount;
  }
  return batches;
}

async function writeBatch(
  draft: Draft,
  request: FileRequest,
  groups: readonly number[],
  { format, options }: FileStyle,
): Promise<WrittenFile[]> {
  const { work, table } = draft;
  const batch: Batch = {
    ...fileColumns(table, request),
    groups,
    options,
    folder: await draft.stagingFolder(),
    targetSize: request.targetSize ?? targetFileSize(table),
    rowCount: groups.reduce((sum, group) => sum + request.targets[group]!.rowCount, 0),
  };
  const holds = !request.clustering && mayHold(table, batch);
  let held = holds ? await format.held?.(batch.fields, options) : undefined;
  const { unmerged } = request;
  if (held && unmerged) {
    const outcome = await writeHeld(work, table, held, batch, await unmerged.records(groups), unmerged);
    if (outcome === 'tooLarge') held = undefined;
    else if (outcome !== 'repeats') return outcome;
  }
  const records = await request.records(groups);
  const outcome = held && (await writeHeld(work, table, held, batch, records));
  return Array.isArray(outcome) ? outcome : writeInEngine(draft, request, format, batch, records);
}

function fileColumns(table: Table, request: FileRequest): Pick<Batch, 'fields' | 'values' | 'tieBreak'> {
  const { columns = allFields(table) } = request;
  const [values, fields] = [columns.map(column), columns.map((position) => table.fields[position]!)];
  if (table.primaryKey.length === 0) return { values, fields, tieBreak: 'seq' };
  const keyCopies = writeOptions.thinFiles.read(table.options) ? [] : table.trimmedKey;
  const sequence = request.sequence === undefined ? 'seq' : `${request.sequence}::BIGINT`;
  return {
    values: [...keyCopies.map(column), sequence, 'kind', ...values],
    fields: [...keyCopies.map((position) => keyField(table, position)), SEQUENCE_FIELD, KIND_FIELD, ...fields],
    tieBreak: request.tieBreak,
  };
}

async function writeInEngine(
  { work, table }: Draft,
  request: FileRequest,
  format: FileFormat,
  { values, groups, tieBreak, ...batch }: Batch,
  records: string,
): Promise<WrittenFile[]> {
  const keyed = table.primaryKey.length > 0;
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
