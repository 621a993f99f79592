import type { Work } from '../../engine/work.ts';
import type { DataFile } from '../../format/manifest.ts';
import { missingAmong } from '../../storage/read-ahead.ts';
import { conflictError } from '../commit/commit.ts';
import { type BucketFiles, liveBuckets } from '../log/live-files.ts';
import { requireSupport } from '../options/support.ts';
import { placeFiles } from '../scan/deletion-vectors.ts';
import type { Table } from '../table.ts';
import { partsOf } from '../tracking/ranges.ts';
import { Draft } from '../write/draft.ts';
import { entriesOf, type Revision } from '../write/revision.ts';

/**
 * Takes data files that have been lost out of the table, so that the rest can be read again. Gives their paths. With data
 * evolution, the other files of their rows go too.
 */
export async function forgetMissingFiles(work: Work, table: Table, dryRun: boolean): Promise<string[]> {
  requireSupport(table, 'write');
  const base = await table.snapshots.latest();
  const buckets = await liveBuckets(table, base);
  const paths = buckets.flatMap((bucket) => bucket.files.map((file) => table.paths.dataFile(bucket, file)));
  const missing = await missingAmong(table.context.store, paths);
  if (dryRun || missing.length === 0) return missing;
  const lost = new Set(missing);
  const anyLost = (bucket: BucketFiles, files: readonly DataFile[]): boolean =>
    files.some((file) => lost.has(table.paths.dataFile(bucket, file)));
  const revisions: Revision[] = [];
  for (const bucket of buckets.filter((each) => anyLost(each, each.files))) {
    const before = await placeFiles(table, bucket, 0);
    revisions.push({ bucket, before, after: before.filter((placed) => !anyLost(bucket, partsOf(placed))) });
  }
  const conflict = await Draft.use(work, table, async (draft) =>
    draft.commit({ kind: 'OVERWRITE', base, ...(await entriesOf(draft, revisions)) }),
  );
  if (conflict) throw conflictError(table, conflict);
  return missing;
}
