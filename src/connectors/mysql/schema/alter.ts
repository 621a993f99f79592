import { invalid } from '../../../types/errors.ts';
import { charsetOf, collationOf } from './collations.ts';
import { columnIndex, converted, defineColumn, inlineKey, sameName, settled } from './define.ts';
import type { Alteration, TableOptions } from './parse/statement.ts';
import type { MysqlColumn, MysqlTable } from './table.ts';

export interface Altered {
  readonly table: MysqlTable;
  /** For each column, its position before, or undefined if it is new. */
  readonly origins: readonly (number | undefined)[];
}

interface Slot {
  readonly name: string;
  readonly column: MysqlColumn;
  readonly origin: number | undefined;
}

type Clause<Kind> = Extract<Alteration, { readonly kind: Kind }>;

/** Clauses do not run in turn. As in the server, each names a column as it was, and AFTER names one as it will be. */
export function alterTable(table: MysqlTable, alterations: readonly Alteration[], sessionCollation: string): Altered {
  const clauses = <Kind extends Alteration['kind']>(kind: Kind): Clause<Kind>[] =>
    alterations.filter((clause): clause is Clause<Kind> => clause.kind === kind);
  for (const { reason } of clauses('unreadable')) throw invalid(reason);
  const options: TableOptions = Object.assign(
    {},
    ...alterations.map((clause) =>
      clause.kind === 'options' ? clause.options : clause.kind === 'convert' ? clause.encoding : {},
    ),
  );
  const collation = collationOf(options, options.charset === undefined ? table.collation : sessionCollation);
  const converts = clauses('convert').length > 0;

  const kept = table.columns.map((column, origin): Slot | undefined =>
    slot(converts ? converted(column, collation) : column, origin),
  );
  for (const { name, edit } of clauses('edit-column')) {
    const origin = columnIndex(table.columns, name);
    kept[origin] = slot({ ...kept[origin]!.column, ...edit }, origin);
  }
  for (const { name } of clauses('drop-column')) kept[columnIndex(table.columns, name)] = undefined;
  const defined = clauses('define-column').map(({ column, replaces, placement }) => {
    const origin = replaces === undefined ? undefined : columnIndex(table.columns, replaces);
    const overridden = converts && charsetOf(collationOf(column, '')) !== 'binary';
    const made = slot(
      defineColumn(overridden ? { ...column, charset: undefined, collation: undefined } : column, collation),
      origin,
    );
    if (origin !== undefined) kept[origin] = made;
    return { made, placement };
  });

  let slots = kept.filter((each) => each !== undefined);
  for (const { made, placement } of defined) {
    if (placement === undefined && made.origin !== undefined) continue;
    slots = slots.filter((other) => other !== made);
    const at =
      placement === undefined ? slots.length : placement === 'first' ? 0 : columnIndex(slots, placement.after) + 1;
    slots.splice(at, 0, made);
  }

  const generatedKey = hasGeneratedKey(table) ? slots.findIndex(({ origin }) => origin === 0) : -1;
  if (generatedKey > 0) slots.unshift(...slots.splice(generatedKey, 1));

  const addedKey = [
    ...clauses('add-primary-key').flatMap(({ columns }) => columns),
    ...inlineKey(clauses('define-column').map(({ column }) => column)),
  ];
  const replacesKey = addedKey.length > 0 || clauses('drop-primary-key').length > 0;
  return {
    table: settled({
      ...table,
      columns: slots.map(({ column }) => column),
      primaryKey: replacesKey ? addedKey : remainingKey(table, slots),
      collation,
      comment: options.comment ?? table.comment,
    }),
    origins: slots.map(({ origin }) => origin),
  };
}

/** The key that `sql_generate_invisible_primary_key` adds, whose column the server keeps in first place. */
function hasGeneratedKey({ columns: [first], primaryKey }: MysqlTable): boolean {
  return primaryKey.join() === 'my_row_id' && first!.name === 'my_row_id' && first!.invisible === true;
}

function slot(column: MysqlColumn, origin: number | undefined): Slot {
  return { name: column.name, column, origin };
}

/** A key column follows its renaming, and one that is dropped and added again stays in the key. */
function remainingKey(before: MysqlTable, slots: readonly Slot[]): string[] {
  const formerName = ({ name, origin }: Slot): string => (origin === undefined ? name : before.columns[origin]!.name);
  return before.primaryKey.flatMap((name) => slots.find((each) => sameName(formerName(each), name))?.name ?? []);
}
