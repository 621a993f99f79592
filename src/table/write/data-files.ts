import pLimit from 'p-limit';
import { column } from '../../engine/relation.ts';
import type { FileFormat } from '../../files/file-format.ts';
import type { DataFile } from '../../format/manifest.ts';
import { allDone } from '../../types/all-done.ts';
import type { Clustering } from '../clustering/options.ts';
import { attachIndexes } from '../file-index/attach.ts';
import type { BucketPlace } from '../log/paths.ts';
import { groupField } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { splitsColumns } from '../tracking/options.ts';
import { writeRanges } from '../tracking/write-ranges.ts';
import { writeBatch } from './batch.ts';
import { describeFiles } from './describe-files.ts';
import type { Draft } from './draft.ts';
import { type FileStyle, fileStyle } from './formats.ts';
import type { Unmerged } from './held-files.ts';
import { type HeldRecords, LARGE_FILE_ROWS } from './held-records.ts';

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
  /** The records of all groups, or the `unmerged` ones, are at hand and need no query. */
  readonly held?: HeldRecords | undefined;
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

const PARALLEL_QUERY_ROWS = 500_000;
const MAX_PASSES_OVER_SHARED_INPUT = 8;
const MAX_ROWS_OF_SMALL_GROUPS = 2_000_000;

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

/** A large group gets a query of its own, which the engine sorts a third faster than a grouped one. */
function batchesOf({ targets, sharedInput, held }: FileRequest, groups: number[]): number[][] {
  if (held) return [groups];
  const isLarge = (group: number): boolean => targets[group]!.rowCount >= LARGE_FILE_ROWS;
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
