// Changes to sink tables. A checkpoint holds them before they are made, so making one twice must do no harm.
import { isDeepStrictEqual } from 'node:util';
import type { Work } from '../../engine/work.ts';
import { alterTable } from '../../table/schema/alter.ts';
import { type Column, definitionOf, type TableDefinition } from '../../table/schema/definition.ts';
import type { Table } from '../../table/table.ts';

import type { SinkName, Sync } from '../sync.ts';

export interface Alteration {
  /** All of them, in order. Those that the table has already are known by their ids. */
  readonly columns: readonly Column[];
  readonly changedIds: readonly number[];
  readonly droppedIds: readonly number[];
  readonly comment?: string | undefined;
}

/** Its parts are carried out in this order. */
export interface SchemaAction {
  readonly table: SinkName;
  readonly drop?: true | undefined;
  readonly create?: TableDefinition | undefined;
  readonly alter?: Alteration | undefined;
}

export async function findSink(sync: Sync, name: SinkName): Promise<Table | undefined> {
  const found = await (await sync.catalog(name.catalog)).findTable(name);
  return found?.kind === 'paimon' ? found.table : undefined;
}

export async function carryOut(
  work: Work,
  sync: Sync,
  { table: name, drop, create, alter }: SchemaAction,
): Promise<void> {
  const catalog = await sync.catalog(name.catalog);
  if (drop) await catalog.dropTable(name);
  if (create) {
    await catalog.createDatabase(name.database);
    await catalog.createTable(name, create);
  }
  const table = alter && (await findSink(sync, name));
  if (!alter || !table) return;
  const stored = definitionOf(table.schema);
  if (isDeepStrictEqual(altered(stored, alter), stored)) return;
  await alterTable(work, table, (definition) => altered(definition, alter));
}

const idOf = (column: Column): number | undefined => (column.kind === 'physical' ? column.id : undefined);

/** What somebody else has meanwhile done to other columns stays. */
function altered(
  definition: TableDefinition,
  { columns, changedIds, droppedIds, comment }: Alteration,
): TableDefinition {
  const knownIds = new Set([...droppedIds, ...columns.flatMap((column) => idOf(column) ?? [])]);
  const others = new Map(
    definition.columns.filter((column) => !knownIds.has(idOf(column) ?? -1)).map((column) => [column.name, column]),
  );
  const wanted = columns.flatMap((column) => {
    const id = idOf(column);
    const old = definition.columns.find((each) => idOf(each) === id);
    if (id !== undefined) return old && changedIds.includes(id) ? column : (old ?? []);
    const made = others.get(column.name);
    others.delete(column.name);
    return made ?? column;
  });
  return { ...definition, columns: [...wanted, ...others.values()], comment };
}
