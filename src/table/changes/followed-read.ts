import { mapColumns } from '../../expr/predicate.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { type DataType, typeName, withNullable } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import { rising } from '../merge/records.ts';
import type { TableRead } from '../scan/scan.ts';
import type { Table } from '../table.ts';
import type { Extent } from './commit-changes.ts';

/** A long read of some columns, which keeps to them while the table's schema changes. */
export class FollowedRead {
  constructor(
    readonly table: Table,
    /** In the positions of `table`. */
    readonly read: TableRead,
  ) {}

  get extent(): Extent {
    return { fields: rising(this.read.columns, this.table.primaryKey), filter: this.read.filter };
  }

  /** Under the snapshot's schema, if that is newer. Throws if a column that is read has gone, or may no longer fit. */
  async at(snapshot: Snapshot): Promise<FollowedRead> {
    const { table, read } = this;
    if (snapshot.schemaId <= table.schema.id) return this;
    const later = table.withSchema(await table.schemas.get(snapshot.schemaId));
    const moved = (position: number): number => {
      const { id, name, type } = table.fields[position]!;
      const found = later.fields.findIndex((field) => field.id === id);
      const now = later.fields[found]?.type;
      if (now && fits(now, type)) return found;
      const change = now ? `changed from ${typeName(type)} to ${typeName(now)}` : 'was dropped';
      throw invalid(
        `column '${name}' of table ${table.name} ${change} while a stream was reading it; start the statement again, a job with --fresh`,
      );
    };
    return new FollowedRead(later, { columns: read.columns.map(moved), filter: mapColumns(read.filter, moved) });
  }
}

/** Nothing cuts a text that is longer than its type says. */
function fits(now: DataType, before: DataType): boolean {
  if (now.nullable && !before.nullable) return false;
  if (now.kind === 'VARCHAR' || now.kind === 'VARBINARY') return now.kind === before.kind;
  return typeName(withNullable(now, true)) === typeName(withNullable(before, true));
}
