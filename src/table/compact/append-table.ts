import type { Clustering } from '../clustering/options.ts';
import { allFields, columnList, groupField, type PlacedFile, readRecords, rowCountOf } from '../scan/records.ts';
import { inWriteOrder } from '../scan/scan.ts';
import type { Table } from '../table.ts';
import { mergeableRuns, mergeRanges, rewrittenSize, sequencesOf } from '../tracking/compact.ts';
import { splitsColumns, tracksRows } from '../tracking/options.ts';
import { isBlobFile, partsOf } from '../tracking/ranges.ts';
import { withRowIds } from '../tracking/row-ids.ts';
import { writeDataFiles } from '../write/data-files.ts';
import type { Draft } from '../write/draft.ts';
import { smallFileSize } from '../write/options.ts';
import type { Revision } from '../write/revision.ts';
import { compactionOptions } from './options.ts';

/** Files this small are always worth rewriting. */
const TINY_FILE_BYTES = 2 ** 18;
/** A larger file joins newer ones only if it is at most this many times their size, so a row is rewritten rarely. */
const GROWTH = 2;
/** A file is rewritten once this share of its rows is deleted. */
const DELETED_SHARE = 0.2;
const FULL_COMPACTION_FILES = 3;
/** With data evolution, a range's columns are put into one file again after this many updates. */
const UPDATES_BEFORE_MERGE = 4;

export interface AppendRewrite {
  readonly revision: Revision;
  /** Neighbours in the order of writing, which the new files keep unless they are clustered. */
  readonly files: readonly PlacedFile[];
}

/** The stretches of a bucket's files that are worth rewriting. */
export function pickAppendFiles(table: Table, files: readonly PlacedFile[], full: boolean): PlacedFile[][] {
  const rewritesAll = full && compactionOptions.rewriteAll.read(table.options);
  const smallBelow = smallFileSize(table);
  const inRanges = splitsColumns(table);
  const isDirty = (placed: PlacedFile): boolean =>
    rewritesAll || (inRanges ? hasManyUpdates : hasManyDeletes)(placed, full);
  const least = leastFiles(table, full);
  const stretches: PlacedFile[][] = [[]];
  let size = 0;
  for (const placed of inWriteOrder(files).reverse()) {
    const own = rewrittenSize(placed);
    const small = own < smallBelow;
    const joins = full ? small || isDirty(placed) : small && own <= Math.max(TINY_FILE_BYTES, GROWTH * size);
    if (!joins) [stretches[stretches.length], size] = [[], 0];
    if (joins || small || isDirty(placed)) {
      stretches.at(-1)!.unshift(placed);
      size += own;
    }
  }
  const runs = inRanges ? stretches.flatMap((stretch) => mergeableRuns(table, stretch)) : stretches;
  return runs.filter((run) => run.length >= Math.max(2, least) || run.some(isDirty));
}

function hasManyDeletes({ file, deleted }: PlacedFile, full: boolean): boolean {
  return deleted !== undefined && (full || deleted.length > file.rowCount * DELETED_SHARE);
}

function hasManyUpdates(range: PlacedFile, full: boolean): boolean {
  const updates = partsOf(range).filter((file) => !isBlobFile(file) && file.maxSequence > range.file.maxSequence);
  return new Set(updates.map(({ maxSequence }) => maxSequence)).size >= (full ? 1 : UPDATES_BEFORE_MERGE);
}

/** As in Java, except that its batch writes never compact a table without buckets. Ours do, but late. */
function leastFiles({ bucketMode, options }: Table, full: boolean): number {
  const minFiles = compactionOptions.minFiles.read(options);
  if (bucketMode === 'unaware') return full ? minFiles : 2 * minFiles;
  return full ? Math.min(minFiles, FULL_COMPACTION_FILES) : minFiles;
}

export async function rewriteAppendFiles(
  draft: Draft,
  rewrites: readonly AppendRewrite[],
  clustering?: Clustering,
): Promise<void> {
  const { table } = draft;
  const written = splitsColumns(table)
    ? await mergeRanges(draft, rewrites)
    : await mergeFiles(tracksRows(table) ? draft.as(withRowIds(table)) : draft, rewrites, clustering);
  for (const [i, { revision, files }] of rewrites.entries()) {
    const gone = new Set(files);
    revision.after = [...revision.after.filter((placed) => !gone.has(placed)), ...written[i]!];
  }
}

async function mergeFiles(
  draft: Draft,
  rewrites: readonly AppendRewrite[],
  clustering: Clustering | undefined,
): Promise<PlacedFile[][]> {
  const { work, table } = draft;
  const fields = [...allFields(table), groupField(table)];
  const written = await writeDataFiles(draft, {
    purpose: 'compaction',
    clustering,
    targets: rewrites.map(({ revision, files }) => ({
      place: revision.bucket,
      level: 0,
      rowCount: rowCountOf(files),
      firstSequence: files[0]!.file.minSequence,
    })),
    async records(groups) {
      const files = groups.flatMap((group) => rewrites[group]!.files.map((placed) => ({ ...placed, group })));
      return `SELECT ${columnList(fields)}, (file::BIGINT << 32) + pos AS seq FROM (${await readRecords(work, table, files, fields)})`;
    },
  });
  return rewrites.map(({ revision: { bucket }, files }, i) => {
    // Where rows are tracked, sequence numbers are snapshot ids, not row counts.
    const sequences = tracksRows(table) && sequencesOf(files.map(({ file }) => file));
    return written[i]!.map((file) => ({ bucket, file: { ...file, ...sequences } }));
  });
}
