import { batchOf, type Relation } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { type DataType, type Field, types, withNullable } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { nanosOf } from '../../types/time-zone.ts';
import { wallClockAt } from '../history/wall-clock.ts';
import type { TableRead } from '../scan/scan.ts';

export interface SystemTable {
  readonly fields: readonly Field[];
  scan(work: Work, read: TableRead): Promise<Relation>;
}

export interface Column<Item> extends Field {
  value(item: Item): Datum;
}

type ColumnMaker<Value> = <Item>(name: string, value: (item: Item) => Value | undefined) => Column<Item>;

function columnOf<Value>(type: DataType, toDatum: (value: Value) => Datum): ColumnMaker<Value> {
  return (name, read) => ({
    name,
    type: withNullable(type, false),
    value(item) {
      const value = read(item);
      return value === undefined || value === null ? null : toDatum(value);
    },
  });
}

export const text = columnOf<string>(types.string, String);
export const int = columnOf<number>(types.int, Number);
export const bigint = columnOf<number | bigint>(types.bigint, BigInt);
export const wallTime = columnOf<number>(types.timestamp(3), nanosOf);
/** An instant in milliseconds, shown on the machine's clock. */
export const instant = columnOf<number>(types.timestamp(3), (millis) => nanosOf(wallClockAt(Math.floor(millis))));

export function nullable<Item>(column: Column<Item>): Column<Item> {
  return { ...column, type: withNullable(column.type, true) };
}

/** A table with one row for each item. Only the columns that a query reads are computed. */
export function listing<Item>(
  items: (read: TableRead) => Promise<readonly Item[]>,
  columns: readonly Column<Item>[],
): SystemTable {
  return {
    fields: columns.map(({ name, type }) => ({ name, type })),
    async scan(work, read) {
      // A count reads no column, but the engine's tables need one.
      const chosen = (read.columns.length > 0 ? read.columns : [0]).map((position) => columns[position]!);
      const chosenTypes = chosen.map(({ type }) => type);
      const rows = (await items(read)).map((item) => chosen.map((column) => column.value(item)));
      const { sql } = await work.load(chosenTypes, [batchOf(rows, chosen.length)]);
      return { sql, types: chosenTypes.slice(0, read.columns.length) };
    },
  };
}
