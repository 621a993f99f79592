// InnoDB carries out a foreign key's actions without logging the rows that they change.
import type { RowsEvent } from '../binlog/events.ts';
import { imagesOf } from '../binlog/row-images.ts';
import { tableKey } from '../schema/state.ts';
import type { MysqlConnection } from '../wire/connection.ts';
import { isTable, type TableName } from './position.ts';

type Change = 'update' | 'delete';
type Action = Change | 'null';

export interface ForeignKey {
  readonly name: string;
  readonly child: TableName;
  readonly parent: TableName;
  /** What each change to a parent's row does to its children, if anything. */
  readonly effects: Readonly<Record<Change, Action | undefined>>;
  /** `position` is that of `referenced` in the parent, unless the account cannot see it. */
  readonly columns: { readonly own: string; readonly referenced: string; readonly position: number | undefined }[];
}

const ACTING = "('CASCADE', 'SET NULL')";

/** Those that change rows. */
export async function readForeignKeys(connection: MysqlConnection): Promise<ForeignKey[]> {
  const rows = await connection.query(`
    SELECT k.table_schema, k.table_name, k.constraint_name, k.referenced_table_schema, k.referenced_table_name,
      r.update_rule, r.delete_rule, k.column_name, k.referenced_column_name,
      (SELECT c.ordinal_position FROM information_schema.columns c WHERE c.table_schema = k.referenced_table_schema
        AND c.table_name = k.referenced_table_name AND c.column_name = k.referenced_column_name)
    FROM information_schema.referential_constraints r JOIN information_schema.key_column_usage k
      ON k.constraint_schema = r.constraint_schema AND k.table_name = r.table_name
      AND k.constraint_name = r.constraint_name AND k.referenced_table_name IS NOT NULL
    WHERE r.delete_rule IN ${ACTING} OR r.update_rule IN ${ACTING}`);
  const keys = new Map<string, ForeignKey>();
  for (const [database, table, name, parentDatabase, parent, onUpdate, onDelete, own, referenced, ordinal] of rows) {
    const id = tableKey({ database: database!, name: name! });
    const effect = (rule: string, change: Change): Action | undefined =>
      rule === 'CASCADE' ? change : rule === 'SET NULL' ? 'null' : undefined;
    const key: ForeignKey = keys.get(id) ?? {
      name: name!,
      child: { database: database!, name: table! },
      parent: { database: parentDatabase!, name: parent! },
      effects: { update: effect(onUpdate!, 'update'), delete: effect(onDelete!, 'delete') },
      columns: [],
    };
    key.columns.push({ own: own!, referenced: referenced!, position: ordinal ? Number(ordinal) - 1 : undefined });
    keys.set(id, key);
  }
  return [...keys.values()];
}

/** The keys that one key's action may set off, through any number of others, and what each does to its child. */
export function setOffBy(
  keys: readonly ForeignKey[],
  first: ForeignKey,
  change: Change,
): { key: ForeignKey; effect: Action }[] {
  const steps = [{ key: first, effect: first.effects[change]! }];
  for (const { key, effect } of steps) {
    for (const next of keys) {
      const shares = next.columns.some(({ referenced }) => key.columns.some(({ own }) => own === referenced));
      const passed =
        isTable(key.child)(next.parent) && (effect === 'delete' ? next.effects.delete : shares && next.effects.update);
      if (passed && !steps.some((step) => step.key === next && step.effect === passed))
        steps.push({ key: next, effect: passed });
    }
  }
  return steps;
}

/** Whether an update changes one of these columns. It needs no schema, and says yes where it cannot tell. */
export function updatesAny(event: RowsEvent, positions: readonly (number | undefined)[]): boolean {
  if (!positions.every((at) => at! < event.table.columns().length)) return true;
  const images = imagesOf(event);
  // No row refers to a NULL, and a new row lacks only columns that have kept their values.
  const changes = (before: Buffer | null | undefined, after: Buffer | null | undefined): boolean =>
    before !== null && after !== undefined && !(before && after?.equals(before));
  return images.some((before, i) => i % 2 === 0 && positions.some((at) => changes(before[at!], images[i + 1]![at!])));
}
