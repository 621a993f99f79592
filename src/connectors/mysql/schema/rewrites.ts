// Which changes to a column's definition may change its stored values, none of which MySQL logs.
import { BLOB_TYPES, INTEGER_TYPES, type MysqlColumn, TEXT_TYPES } from './table.ts';
import { columnType, type TypeMapping } from './types.ts';

/** Whether a change of type may leave values in MySQL that a cast of the captured ones does not give. */
export function rewritesValues(before: MysqlColumn, after: MysqlColumn, mapping: TypeMapping): boolean {
  const [wasFlag, isFlag] = [before, after].map((column) => columnType(column, mapping).kind === 'BOOLEAN');
  const [had, has] = [before, after].map(
    ({ type, scale }) => scale ?? (type === 'float' || type === 'double' ? Number.POSITIVE_INFINITY : 0),
  );
  const isText = after.charset !== undefined;
  if ((wasFlag && !isFlag) || (has! < had! && !isText)) return true;
  // JSON is printed anew, and a TIMESTAMP is converted in the time zone of the ALTER TABLE's session.
  return before.type !== after.type && (after.type === 'json' || [before.type, after.type].includes('timestamp'));
}

/** Whether a value may not fit the new definition. Outside strict mode, MySQL then stores the nearest that does. */
export function narrows(before: MysqlColumn, after: MysqlColumn): boolean {
  if (before.nullable && !after.nullable) return true;
  if (before.charset !== after.charset && after.charset !== 'utf8mb4') return true;
  if (after.labels)
    return before.type !== after.type || !before.labels!.every((label) => after.labels!.includes(label));
  if (after.unsigned && !before.unsigned) return true;
  const sizes: readonly string[] | undefined = GROWING.find((names) => names.some((name) => name === before.type));
  if (!sizes?.includes(after.type) && before.type !== after.type) return true;
  const growth = sizes ? sizes.indexOf(after.type) - sizes.indexOf(before.type) : 0;
  if (sizes === INTEGER_TYPES) return growth < (before.unsigned && !after.unsigned ? 1 : 0);
  return growth < 0 || wholeLength(after) < wholeLength(before);
}

/** In each list, a type holds all values of those before it. No VARCHAR is longer than a TEXT. */
const GROWING = [
  INTEGER_TYPES,
  ['char', 'varchar', ...TEXT_TYPES.slice(1)],
  ['varbinary', ...BLOB_TYPES.slice(1)],
  ['float', 'double'],
] as const;

function wholeLength({ length, scale = 0 }: MysqlColumn): number {
  return length === undefined ? Number.POSITIVE_INFINITY : length - scale;
}
