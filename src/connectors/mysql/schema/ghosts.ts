// gh-ost and pt-online-schema-change alter a copy of a table, the ghost, and then rename it into the table's place.
import type { TableId } from '../../capture.ts';
import type { Altered } from './alter.ts';
import { sameName } from './define.ts';
import type { MysqlTable } from './table.ts';

export type Ghost = Readonly<{
  table: MysqlTable;
  /** For each column, the name that it has in the original table, or null if it is new. */
  formerNames: readonly (string | null)[];
}>;

/** pt-online-schema-change adds underscores until a name is free, and gh-ost may put the time in the old table's. */
const HELPER_NAME = /^(_+)(.+?)(?:_\d{14}(?=_del))?_(gho|new|ghc|del|old)$/;

export interface Helper {
  readonly original: TableId;
  /** Otherwise it is the tool's log, or the original after the swap. */
  readonly isGhost: boolean;
}

/** What a table is to such a tool, if its name is made from that of a table that `isKnown`. */
export function asHelper({ database, name }: TableId, isKnown: (id: TableId) => boolean): Helper | undefined {
  const [, underscores = '', stem, suffix] = HELPER_NAME.exec(name) ?? [];
  for (let own = underscores.length - 1; own >= 0; own--) {
    const original = { database, name: '_'.repeat(own) + stem };
    if (isKnown(original)) return { original, isGhost: suffix === 'gho' || suffix === 'new' };
  }
  return undefined;
}

export function newGhost(table: MysqlTable): Ghost {
  return { table, formerNames: table.columns.map(({ name }) => name) };
}

export function alteredGhost({ formerNames }: Ghost, { table, origins }: Altered): Ghost {
  return { table, formerNames: origins.map((origin) => (origin === undefined ? null : formerNames[origin]!)) };
}

/** The swap, as one change to the original. */
export function swapped(original: MysqlTable, { table, formerNames }: Ghost): Altered {
  const origins = formerNames.map((former) => {
    const index = original.columns.findIndex(({ name }) => former !== null && sameName(name, former));
    return index < 0 ? undefined : index;
  });
  return { table: { ...table, database: original.database, name: original.name }, origins };
}
