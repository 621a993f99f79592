import type { Work } from '../../engine/work.ts';
import { ALWAYS } from '../../expr/predicate.ts';
import { LochanError, warn } from '../../types/errors.ts';
import { upkeep } from '../history/upkeep.ts';
import type { Partition } from '../log/live-files.ts';
import { requireSupport } from '../options/support.ts';
import type { Table } from '../table.ts';
import { type Compaction, compactBuckets } from './compact-buckets.ts';
import { compactionOptions, hidesLevel0, logsAtTop, usesLookup } from './options.ts';

/**
 * What follows a write's commit: compaction of the partitions written, then expiry. The write stands whatever happens
 * here, and an error would invite the caller to repeat it, so a failure is only a warning. The next write tries again.
 */
export async function maintain(work: Work, table: Table, partitions: readonly Partition[]): Promise<void> {
  const { options } = table;
  const keyed = table.primaryKey.length > 0;
  const full = keyed && (logsAtTop(options) || compactionOptions.fullEveryCommits.isSet(options));
  const owed = keyed && (logsAtTop(options) || usesLookup(options));
  // Other writers may have left rows on level 0 too, and a key that has moved needs both of its partitions settled.
  await compactAfterWrite(work, table, { partitions: owed && !full ? ALWAYS : partitions, full }, owed);
  await expireAfterWrite(table);
}

export function compactIfDue(work: Work, table: Table, partitions: readonly Partition[]): Promise<void> {
  return compactAfterWrite(work, table, { partitions, full: false }, false);
}

export function expireAfterWrite(table: Table): Promise<void> {
  return upkeep(table).catch((error) =>
    warn(`the write to ${table.name} is committed, but the expiry after it failed`, error),
  );
}

/** Unless readers are `owed` the compaction, it gives way to other writers. */
async function compactAfterWrite(work: Work, table: Table, compaction: Compaction, owed: boolean): Promise<void> {
  if (compactionOptions.writeOnly.read(table.options)) return;
  try {
    requireSupport(table, 'compact');
    await compactBuckets(work, table, { ...compaction, ...(!owed && { attempts: 1 }) });
  } catch (error) {
    const harmless = !owed && error instanceof LochanError && (error.kind === 'conflict' || error.kind === 'cancelled');
    const hidden = table.primaryKey.length > 0 && hidesLevel0(table.options);
    const effect = hidden ? 'reads will not show it until the next write or CALL sys.compact, as its' : 'its';
    if (!harmless) warn(`the write to ${table.name} is committed, but ${effect} compaction failed`, error);
  }
}
