import type { ManifestEntry } from '../../format/manifest.ts';
import { commit, conflictError } from '../commit/commit.ts';
import { entryOf, liveBuckets } from '../log/live-files.ts';
import { requireSupport } from '../options/support.ts';
import type { Table } from '../table.ts';

/** Takes data files that have been lost out of the table, so that the rest can be read again. Gives their paths. */
export async function forgetMissingFiles(table: Table, dryRun: boolean): Promise<string[]> {
  requireSupport(table, 'write');
  const base = await table.snapshots.latest();
  const missing = new Map<string, ManifestEntry>();
  for (const bucket of await liveBuckets(table, base)) {
    for (const file of bucket.files) {
      const path = table.paths.dataFile(bucket, file);
      if (!(await table.context.store.status(path))) missing.set(path, entryOf('delete', bucket, file));
    }
  }
  if (!dryRun && missing.size > 0) {
    const outcome = await commit(table, { kind: 'OVERWRITE', base, files: [...missing.values()] });
    if (outcome.kind === 'conflict') throw conflictError(table, outcome);
  }
  return [...missing.keys()];
}
