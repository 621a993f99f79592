import type { Table } from './table.ts';

/** A metastore that lists a table, whose files still decide its history. */
export interface TableMetastore {
  /** Runs the creation of a snapshot under the lock by which Java's writers keep out of each other's way. */
  exclusively<T>(table: Table, create: () => Promise<T>): Promise<T>;
  /** Tells it of the table's new schema. */
  describe(table: Table): Promise<void>;
}
