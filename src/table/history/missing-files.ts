import type { ManifestEntry } from '../../format/manifest.ts';
import { missingAmong } from '../../storage/read-ahead.ts';
import { commit, conflictError } from '../commit/commit.ts';
import { entryOf, liveBuckets } from '../log/live-files.ts';
import { requireSupport } from '../options/support.ts';
import type { Table } from '../table.ts';

/** Takes data files that have been lost out of the table, so that the rest can be read again. Gives their paths. */
export async function forgetMissingFiles(table: Table, dryRun: boolean): Promise<string[]> {
  requireSupport(table, 'write');
  const base = await table.snapshots.latest();
  const entries = new Map<string, ManifestEntry>();
  for (const bucket of await liveBuckets(table, base)) {
    for (const file of bucket.files) entries.set(table.paths.dataFile(bucket, file), entryOf('delete', bucket, file));
  }
  const missing = await missingAmong(table.context.store, [...entries.keys()]);
  if (!dryRun && missing.length > 0) {
    const outcome = await commit(table, { kind: 'OVERWRITE', base, files: missing.map((path) => entries.get(path)!) });
    if (outcome.kind === 'conflict') throw conflictError(table, outcome);
  }
  return missing;
}
