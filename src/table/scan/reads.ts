import type { Work } from '../../engine/work.ts';
import type { Predicate } from '../../expr/predicate.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import type { Table } from '../table.ts';

/** A statement's read of a table's newest snapshot. */
export interface Read {
  readonly branchFolder: string;
  readonly snapshot: Snapshot | undefined;
  readonly partitions: Predicate;
}

const reads = new WeakMap<Work, Read[]>();

export function noteRead(work: Work, table: Table, snapshot: Snapshot | undefined, partitions: Predicate): void {
  reads.set(work, [...(reads.get(work) ?? []), { branchFolder: table.paths.branchFolder, snapshot, partitions }]);
}

export function readsOf(work: Work, table: Table): Read[] {
  return reads.get(work)?.filter(({ branchFolder }) => branchFolder === table.paths.branchFolder) ?? [];
}
