import { column, type Relation } from '../../engine/relation.ts';
import { literal, quoteText, raise } from '../../engine/sql-text.ts';
import { toVariant } from '../../expr/cast-variant.ts';
import { type DataType, dimensionOf, isBinary, isNested, isText, isTimestamp, types } from '../../types/data-type.ts';
import { type Datum, RowKind } from '../../types/datum.ts';
import { mergeEngineOf } from '../merge/engines.ts';
import { mergeOptions } from '../merge/options.ts';
import { IS_ROW, withKind } from '../scan/records.ts';
import { bucketOptions, type Table } from '../table.ts';
import { usesOrc } from './formats.ts';

/** The rows as the table will store them, with `kind`. The query fails at a row that the table cannot take. */
export function admit(table: Table, rows: Relation): string {
  const keyed = table.primaryKey.length > 0;
  const changes = rows.changes ? rows.sql : withKind(rows.sql, RowKind.insert);
  const admitted = keyed ? mergeEngineOf(table).admit(changes) : rows.changes ? onlyInserts(table, changes) : changes;
  const values = table.fields.map(({ name, type }, position) => {
    const value = placeable(table, position, wholeVector(table, position, `admitted.${column(position)}`));
    if (type.nullable) return value;
    const failure = raise(quoteText(`column '${name}' of table ${table.name} is NOT NULL, but a row has NULL there`));
    // A delete need only name its key, but Java cannot compact a NULL in such a column.
    const needed = table.primaryKey.includes(position) || table.partitionKey.includes(position);
    const missing = needed || !rows.changes ? failure : `if(${IS_ROW}, ${failure}, ${literal(zeroOf(type), type)})`;
    return `coalesce(${value}, ${missing})`;
  });
  return `SELECT ${values.map((value, i) => `${value} AS ${column(i)}`).join(', ')}, kind FROM (${admitted}) AS admitted`;
}

function wholeVector(table: Table, position: number, value: string): string {
  const { name, type } = table.fields[position]!;
  const dimension = dimensionOf(type);
  if (dimension === undefined) return value;
  const place = `column '${name}' of table ${table.name}`;
  const wrongLength = `${quoteText(`${place} takes vectors of ${dimension} elements, but a row has `)} || len(${value})`;
  const hasNull = quoteText(`${place} takes no NULL inside a vector; only the whole vector may be NULL`);
  return `CASE WHEN len(${value}) <> ${dimension} THEN ${raise(wrongLength)} WHEN list_count(${value}) <> ${dimension} THEN ${raise(hasNull)} ELSE ${value} END`;
}

/** ORC reads a CHAR without its trailing spaces. Such a key would lie in another bucket than the one it then hashes to. */
function placeable(table: Table, position: number, value: string): string {
  const { name, type } = table.fields[position]!;
  if (type.kind !== 'CHAR' || !table.bucketKey.includes(position)) return value;
  if (bucketOptions.bucket.read(table.options) === 1 || !usesOrc(table)) return value;
  const message = `column '${name}' of table ${table.name} chooses the bucket, but ORC files drop the spaces at the end of a CHAR; trim the value, or make the column a VARCHAR`;
  return `if(ends_with(${value}, ' '), ${raise(quoteText(message))}, ${value})`;
}

function onlyInserts(table: Table, changes: string): string {
  if (mergeOptions.ignoreDelete.read(table.options)) return `SELECT * FROM (${changes}) WHERE ${IS_ROW}`;
  const message = `table ${table.name} has no primary key, so it cannot take updates or deletes; give it one, or set 'ignore-delete' = 'true'`;
  return `SELECT * FROM (${changes}) WHERE if(${IS_ROW}, true, ${raise(quoteText(message))})`;
}

function zeroOf(type: DataType): Datum {
  if (type.kind === 'ROW') return type.fields.map((field) => zeroOf(field.type));
  if (type.kind === 'ARRAY') return new Array<Datum>(type.dimension ?? 0).fill(0);
  if (isNested(type)) return [];
  if (isText(type)) return '';
  if (type.kind === 'VARIANT') return toVariant(null, types.null);
  if (isBinary(type)) return new Uint8Array();
  return type.kind === 'DECIMAL' || isTimestamp(type) ? 0n : 0;
}
