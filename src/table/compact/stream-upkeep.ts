// What follows the commits of a stream. Unlike a batch write, it can put off whatever readers do not wait for.
import type { Work } from '../../engine/work.ts';
import { ALWAYS } from '../../expr/predicate.ts';
import type { Partition } from '../log/live-files.ts';
import { requireSupport } from '../options/support.ts';
import type { Table } from '../table.ts';
import { compactBuckets } from './compact-buckets.ts';
import { compactIfDue, expireAfterWrite } from './maintain.ts';
import { compactionOptions, logsAtTop, usesLookup } from './options.ts';

export class StreamUpkeep {
  /** By key, the partitions written since the last `maintain`, and since the last full compaction. */
  private readonly unchecked = new Map<string, Partition>();
  private readonly sinceFull = new Map<string, Partition>();
  private commitsSinceFull = 0;

  /** Does the compaction without which readers would miss the commit's rows or its changelog. */
  async afterCommit(work: Work, table: Table, partitions: readonly Partition[]): Promise<void> {
    for (const partition of partitions) this.unchecked.set(partition.key, partition);
    if (!compactsKeys(table)) return;
    const fullEvery = commitsPerFullCompaction(table);
    if (fullEvery !== undefined) for (const partition of partitions) this.sinceFull.set(partition.key, partition);
    if (fullEvery !== undefined && ++this.commitsSinceFull >= fullEvery) await this.finish(work, table, false);
    else if (usesLookup(table.options)) await compactBuckets(work, table, { partitions: ALWAYS, full: false });
  }

  /** The compaction and expiry that only keep the table in shape. */
  async maintain(work: Work, opened: Table): Promise<void> {
    const partitions = [...this.unchecked.values()];
    this.unchecked.clear();
    if (!compactsKeys(opened) || !isCompactedAtCommit(opened)) await compactIfDue(work, opened, partitions);
    await expireAfterWrite(opened);
  }

  /** Makes the full compaction that is owed. After a crash, which partitions owe it is `unknown`. */
  async finish(work: Work, table: Table, unknown: boolean): Promise<void> {
    const owes = unknown || this.sinceFull.size > 0;
    if (!owes || !compactsKeys(table) || commitsPerFullCompaction(table) === undefined) return;
    await compactBuckets(work, table, { partitions: unknown ? ALWAYS : [...this.sinceFull.values()], full: true });
    this.sinceFull.clear();
    this.commitsSinceFull = 0;
  }
}

function compactsKeys(table: Table): boolean {
  if (table.primaryKey.length === 0 || compactionOptions.writeOnly.read(table.options)) return false;
  if (isCompactedAtCommit(table)) requireSupport(table, 'compact');
  return true;
}

/** A compaction beside those of the commits would only conflict with them. */
const isCompactedAtCommit = (table: Table): boolean =>
  usesLookup(table.options) || commitsPerFullCompaction(table) === 1;

function commitsPerFullCompaction(table: Table): number | undefined {
  return compactionOptions.fullEveryCommits.read(table.options) ?? (logsAtTop(table.options) ? 1 : undefined);
}
