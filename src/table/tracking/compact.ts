// Compaction with data evolution. Row ids are positions, so it merges only neighbouring ranges and keeps deleted rows.
import type { DataFile } from '../../format/manifest.ts';
import { isBlob } from '../../types/data-type.ts';
import { blobFields } from '../blob/spool.ts';
import type { AppendRewrite } from '../compact/append-table.ts';
import { allFields, columnList, groupField, type PlacedFile, readRecords, rowCountOf } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { writeDataFiles } from '../write/data-files.ts';
import type { Draft } from '../write/draft.ts';
import { targetFileSize } from '../write/options.ts';
import { endOf, holdersOf, isBlobFile, joinRanges, numberFiles, partsOf, schemasOf } from './ranges.ts';

/** Without its blobs, which are never rewritten. */
export const rewrittenSize = (range: PlacedFile): number =>
  partsOf(range).reduce((sum, file) => sum + (isBlobFile(file) ? 0 : file.size), 0);

/** Cuts neighbours in the order of row ids wherever one main file cannot hold both. */
export function mergeableRuns(table: Table, ranges: readonly PlacedFile[]): PlacedFile[][] {
  // Paimon's readers want the blob files of a column to cover a whole range, under one name.
  const blobColumns = (range: PlacedFile): string =>
    JSON.stringify([...new Set(partsOf(range).flatMap((file) => (isBlobFile(file) ? file.writeColumns! : [])))].sort());
  const runs: PlacedFile[][] = [];
  let size = 0;
  for (const range of ranges) {
    const last = runs.at(-1)?.at(-1);
    const follows = last && endOf(last.file) === range.file.firstRowId && blobColumns(last) === blobColumns(range);
    if (!follows || size >= targetFileSize(table)) [runs[runs.length], size] = [[], 0];
    runs.at(-1)!.push(range);
    size += rewrittenSize(range);
  }
  return runs;
}

/** Makes one range of each rewrite's ranges. */
export async function mergeRanges(draft: Draft, rewrites: readonly AppendRewrite[]): Promise<PlacedFile[][]> {
  const { work, table } = draft;
  const columns = allFields(table).filter((position) => !isBlob(table.fields[position]!.type));
  const fields = [...columns, groupField(table)];
  const written = await writeDataFiles(draft, {
    // Paimon 1.3 puts columns together only from files that are marked as written.
    purpose: 'write',
    ...(columns.length < table.fields.length && { columns }),
    targetSize: Number.POSITIVE_INFINITY,
    targets: rewrites.map(({ revision, files }) => ({ place: revision.bucket, level: 0, rowCount: rowCountOf(files) })),
    async records(groups) {
      const ranges = groups.flatMap((group) =>
        rewrites[group]!.files.map((range) => ({ ...range, group, deleted: undefined })),
      );
      return `SELECT ${columnList(fields)}, (file::BIGINT << 32) + pos AS seq FROM (${await readRecords(work, table, ranges, fields)})`;
    },
  });
  const schemas = await schemasOf(
    table,
    rewrites.flatMap(({ files }) => files),
  );
  return rewrites.map(({ revision: { bucket }, files: ranges }, i) => {
    const sequences = sequencesOf(ranges.flatMap(partsOf));
    const { items } = numberFiles(
      written[i]!.map((file) => ({ bucket, file: { ...file, ...sequences } })),
      ranges[0]!.file.firstRowId!,
    );
    // This leaves out the files of dropped columns.
    const blobs = blobFields(table).flatMap((position) =>
      ranges.flatMap((range) => holdersOf(range, table.fields[position]!, schemas).map((file) => ({ bucket, file }))),
    );
    return joinRanges(table, [...items, ...blobs]).map((range) => ({ ...range, deleted: deletedIn(ranges) }));
  });
}

/** Those of a file that takes the place of these. */
export function sequencesOf(files: readonly DataFile[]): Pick<DataFile, 'minSequence' | 'maxSequence'> {
  const sequences = BigInt64Array.from(files.flatMap((file) => [file.minSequence, file.maxSequence])).sort();
  return { minSequence: sequences[0]!, maxSequence: sequences.at(-1)! };
}

function deletedIn(ranges: readonly PlacedFile[]): Uint32Array | undefined {
  const merged = new Uint32Array(ranges.reduce((sum, { deleted }) => sum + (deleted?.length ?? 0), 0));
  let next = 0;
  for (const { file, deleted = [] } of ranges) {
    const shift = file.firstRowId! - ranges[0]!.file.firstRowId!;
    for (const position of deleted) merged[next++] = position + shift;
  }
  return merged.length > 0 ? merged : undefined;
}
