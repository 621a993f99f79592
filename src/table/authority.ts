import type { ManifestEntry } from '../format/manifest.ts';
import type { TableSchema } from '../format/schema.ts';
import type { Snapshot } from '../format/snapshot.ts';
import type { Table } from './table.ts';

/**
 * The catalog that decides a table's history. It alone writes snapshots, schemas and branches, though it keeps them in
 * the table's folder, where they can be read as ever. Tags, consumers and expiry stay with the writers, as in Java.
 */
export interface TableAuthority {
  latestSnapshot(branch: string): Promise<Snapshot | undefined>;
  /** Stands in for `publish` and the LATEST hint. `entries` are the snapshot's delta. It may throw `UncertainCommit`. */
  commit(
    table: Table,
    parent: Snapshot | undefined,
    snapshot: Snapshot,
    entries: readonly ManifestEntry[],
  ): Promise<'published' | 'lost'>;
  /** False if another writer's change was in the way. The stored schema may differ from `next` in its id and time. */
  changeSchema(table: Table, next: TableSchema): Promise<boolean>;
  rollBack(table: Table, target: Snapshot): Promise<void>;
  createBranch(table: Table, name: string, tagName: string | undefined): Promise<void>;
  deleteBranch(table: Table, name: string): Promise<void>;
  fastForward(table: Table, name: string): Promise<void>;
}
