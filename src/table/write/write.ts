import type { Relation } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { ALWAYS, allOf, anyOf, type Predicate } from '../../expr/predicate.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { allDone } from '../../types/all-done.ts';
import { spoolBlobs } from '../blob/spool.ts';
import { type Incoming, partitionsOf, place } from '../buckets/placement.ts';
import { chainRoleOf } from '../chain/options.ts';
import { clusteringOf } from '../clustering/options.ts';
import { type Change, conflictError } from '../commit/commit.ts';
import { findReadConflict } from '../commit/history-conflicts.ts';
import { maintain } from '../compact/maintain.ts';
import type { Partition } from '../log/partition.ts';
import { requireSupport } from '../options/support.ts';
import { readsOf } from '../scan/reads.ts';
import type { Table } from '../table.ts';
import { rowsInMainFiles } from '../tracking/ranges.ts';
import { admit } from './admit.ts';
import type { Draft } from './draft.ts';
import { flush } from './flush.ts';
import { inTurn, untilCommitted } from './turns.ts';

export interface WriteRequest {
  readonly overwrite?: boolean | undefined;
  /** The partitions that an overwrite covers; by default all. */
  readonly partition?: Predicate | undefined;
}

/** Writes all the rows in one commit, or none of them, and returns their number. They have the table's own types. */
export function writeTable(work: Work, table: Table, rows: Relation, request: WriteRequest = {}): Promise<number> {
  const overwrite = request.overwrite ? (request.partition ?? ALWAYS) : undefined;
  // Rows worked out from the table itself would replace, unseen, whatever others have written since it was read.
  const reads = overwrite ? readsOf(work, table) : [];
  const read = reads.length > 0 ? allOf([overwrite!, anyOf(reads.map(({ partitions }) => partitions))]) : undefined;
  return commitWrite(work, table, async (_, latest) => {
    for (const { snapshot } of reads) {
      const conflict = await findReadConflict(table, { base: snapshot, read }, latest);
      if (conflict) throw conflictError(table, conflict);
    }
    return {
      changes: admit(table, rows),
      estimate: rows.rowCount,
      overwrite,
      read,
      clustering: clusteringOf(table),
      isNew: true,
    };
  });
}

export interface PlannedWrite extends Incoming {
  /** The partitions from whose rows the changes were worked out. */
  readonly read?: Predicate | undefined;
  /** Changes to stored files that go into the same snapshot. */
  readonly revised?: Pick<Change, 'files' | 'indexes'> & { readonly partitions: readonly Partition[] };
  /** The rows come from outside, and are not the table's own in another layout. */
  readonly isNew?: boolean;
  /** What the statement reports, if not the number of changes. */
  readonly rowCount?: number;
}

/** Plans a write on the newest snapshot and commits it, starting again after a conflict; then compacts and expires. */
export async function commitWrite(
  work: Work,
  table: Table,
  plan: (draft: Draft, base: Snapshot | undefined) => Promise<PlannedWrite>,
): Promise<number> {
  requireSupport(table, 'write');
  return inTurn(table, async () => {
    let drafted: Drafted | undefined;
    let sequel: (() => Promise<void>) | undefined;
    await untilCommitted(work, table, async (draft, base, attempt) => {
      const planned = await plan(draft, base);
      drafted = await draftWrite(draft, base, planned, attempt);
      if (planned.isNew && drafted.change && chainRoleOf(table)) {
        const { vetWrite } = await import('../chain/upkeep.ts');
        sequel = await vetWrite(table, drafted.change.overwrite, drafted.partitions);
      }
      const conflict = drafted.change && (await draft.commit(drafted.change));
      if (drafted.change && !conflict) drafted.onCommit();
      return conflict;
    });
    await sequel?.();
    if (drafted!.change) await maintain(work, table, drafted!.partitions);
    return drafted!.rowCount;
  });
}

export interface Drafted {
  /** Undefined if there is nothing to commit. */
  readonly change: Change | undefined;
  readonly rowCount: number;
  /** Those written. */
  readonly partitions: readonly Partition[];
  /** Lets the next write start from what this one has in memory. */
  onCommit(): void;
}

/** Writes the files of one attempt, counted from 0. */
export async function draftWrite(
  draft: Draft,
  base: Snapshot | undefined,
  planned: PlannedWrite,
  attempt: number,
): Promise<Drafted> {
  const { work, table } = draft;
  const { revised } = planned;
  work.step(`reading rows for ${table.name}`);
  const placement = await place(work, table, base, {
    ...planned,
    changes: await spoolBlobs(work, table, planned.changes),
  });
  const { groups, replaced, hashIndexes = [] } = placement;
  work.step(`writing ${table.name}`);
  // Each retry leaves more room, so that a slow write cannot lose to quick ones for ever.
  const flushing = flush(draft, placement, 16n ** BigInt(Math.min(attempt, 8)) - 1n, planned.clustering);
  const saving = allDone(hashIndexes.map((index) => index.save(draft)));
  await allDone<unknown>([flushing, saving]).finally(() => placement.held?.release());
  const { files, changelog } = await flushing;
  const routed = groups.reduce((sum, group) => sum + group.rowCount, 0);
  const rowCount =
    planned.rowCount ?? (Number.isFinite(routed) ? routed : rowsInMainFiles(files.map(({ file }) => file)));
  const revises = revised !== undefined && revised.partitions.length > 0;
  const change: Change = {
    kind: replaced || revises ? 'OVERWRITE' : 'APPEND',
    base,
    files: [...(revised?.files ?? []), ...files],
    changelog,
    indexes: [...(revised?.indexes ?? []), ...(await saving).flat()],
    overwrite: replaced,
    read: planned.read && placement.read ? anyOf([planned.read, placement.read]) : (planned.read ?? placement.read),
  };
  return {
    change: files.length > 0 || replaced || revises ? change : undefined,
    rowCount,
    partitions: partitionsOf([...groups, ...(revised?.partitions ?? []).map((partition) => ({ partition }))]),
    onCommit() {
      for (const index of hashIndexes) index.keep();
    },
  };
}
