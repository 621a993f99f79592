import { column, type Relation } from '../../../engine/relation.ts';
import { literal, selectList } from '../../../engine/sql-text.ts';
import { type Field, types, withNullable } from '../../../types/data-type.ts';
import { invalid } from '../../../types/errors.ts';
import type { Options } from '../../../types/options.ts';
import type { CapturedTable } from '../../capture.ts';
import { mysqlOptions } from '../options.ts';

const [MILLIS, NAME] = [withNullable(types.bigint, false), withNullable(types.string, false)];

/** `op_ts` is when the change's statement began, and 0 for a copied row. */
export const MYSQL_METADATA: readonly Field[] = [
  { name: 'op_ts', type: MILLIS },
  { name: 'database_name', type: NAME },
  { name: 'table_name', type: NAME },
];

export function checkMetadataList(options: Options): void {
  const known = MYSQL_METADATA.map(({ name }) => name);
  const unknown = mysqlOptions.metadata.read(options)?.find((key) => !known.includes(key));
  if (unknown)
    throw invalid(`'${mysqlOptions.metadata.key}' has '${unknown}', but MySQL gives only ${known.join(', ')}`);
}

/** A buffer's rows must end with their time. */
export const isStamped = (keys: readonly string[]): boolean => keys.includes('op_ts');

export function withMetadata(rows: Relation, table: CapturedTable, keys: readonly string[]): Relation {
  if (keys.length === 0) return rows;
  const values = keys.map((key) =>
    key === 'op_ts' ? column(table.fields.length) : literal(key === 'table_name' ? table.name : table.database, NAME),
  );
  const list = selectList([...table.fields.map((_, i) => column(i)), ...values]);
  return {
    ...rows,
    sql: `SELECT ${list}${rows.changes ? ', kind' : ''} FROM (${rows.sql})`,
    types: [...table.fields.map(({ type }) => type), ...keys.map((key) => (key === 'op_ts' ? MILLIS : NAME))],
  };
}
