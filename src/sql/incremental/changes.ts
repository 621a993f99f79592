// What every operator does with changes.
import { column as columnName } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { types, withNullable } from '../../types/data-type.ts';
import { RowKind } from '../../types/datum.ts';
import type { Json } from '../../types/json.ts';
import { nameOf } from '../emit/scalars.ts';
import type { Column } from '../plan/plan.ts';
import type { Changes } from './operator.ts';

/** The columns that changes have beside those of their stream. A negative id makes the name the engine's. */
export const WEIGHT: Column = { kind: 'column', id: -1, name: 'weight', type: withNullable(types.bigint, false) };
export const KIND: Column = { kind: 'column', id: -2, name: 'kind', type: withNullable(types.tinyint, false) };
export const MET: Column = { kind: 'column', id: -3, name: 'met', type: types.bigint };
export const PART: Column = { kind: 'column', id: -4, name: 'part', type: types.int };
/** A row's number from `Arrivals`. */
export const ARRIVAL: Column = { kind: 'column', id: -5, name: 'arrival', type: types.bigint };

export const ONE = 'CAST(1 AS BIGINT)';

export const kindSql = (kind: keyof typeof RowKind): string => `CAST(${RowKind[kind]} AS TINYINT)`;

export const WEIGHT_OF_KIND = `CAST(CASE WHEN kind IN (${RowKind.insert}, ${RowKind.updateAfter}) THEN 1 ELSE -1 END AS BIGINT)`;

export interface StagedChanges extends Changes {
  readonly table: string;
}

/** Evaluates a query once. Undefined if it has no rows. */
export async function stageRows(work: Work, sql: string): Promise<StagedChanges | undefined> {
  const { table, rowCount } = await work.stage({ sql, types: [] });
  return rowCount === 0 ? undefined : { sql: `SELECT * FROM ${table}`, table, rowCount };
}

/** The changes in a form that can be read more than once. Undefined if there are none. */
export async function staged(work: Work, changes: Changes | undefined): Promise<StagedChanges | undefined> {
  if (!changes || changes.table !== undefined) return changes as StagedChanges | undefined;
  const rows = await stageRows(work, changes.sql);
  return rows && { ...rows, met: changes.met, part: changes.part };
}

/** Items of a select list, leaving out the empty ones. */
export const listOf = (...items: readonly (string | readonly string[])[]): string =>
  items
    .flat()
    .filter((item) => item !== '')
    .join(', ');

/** The columns as `c0`, `c1`, …, which is how state takes them. */
export const asStored = (columns: readonly Column[]): string => selectList(columns.map(nameOf));

/** State's `c0`, `c1`, … as the columns again. */
export const fromStored = (columns: readonly Column[]): string[] =>
  columns.map((column, i) => `${columnName(i)} AS ${nameOf(column)}`);

/** Each row once, with the sum of its weights unless that is 0. */
export function netSql(columns: readonly Column[], sql: string): string {
  const names = columns.map(nameOf);
  const items = listOf(names, 'CAST(sum(weight) AS BIGINT) AS weight');
  return `SELECT * FROM (SELECT ${items} FROM (${sql}) GROUP BY ${listOf(names) || '()'}) WHERE weight <> 0`;
}

/** A watermark as a BIGINT. */
export const millisSql = (millis: number): string =>
  `CAST(${Math.max(Number.MIN_SAFE_INTEGER, Math.min(Number.MAX_SAFE_INTEGER, millis))} AS BIGINT)`;

/** SQL for the watermark by which a row is late or not. `before` is the operator's, from the last step. */
export const watermarkMet = (changes: Changes, before: number): string =>
  changes.met ? `greatest(met, ${millisSql(before)})` : millisSql(before);

export const hasColumn = (columns: readonly Column[], { id }: Column): boolean =>
  columns.some((column) => column.id === id);

/** The columns once each. */
export const distinctColumns = (columns: readonly Column[]): Column[] => [
  ...new Map(columns.map((column) => [column.id, column])).values(),
];

export const withoutColumns = (columns: readonly Column[], unwanted: readonly Column[]): Column[] =>
  columns.filter((column) => !hasColumn(unwanted, column));

export const partitionSql = (keys: readonly Column[]): string =>
  keys.length === 0 ? '' : `PARTITION BY ${keys.map(nameOf).join(', ')}`;

export const groupSql = (keys: readonly Column[]): string => `GROUP BY ${keys.map(nameOf).join(', ') || '()'}`;

/** A condition that joins rows of two relations by the keys. NULL is a key like any other. */
export const sameKeysSql = (keys: readonly Column[], left: string, right: string): string =>
  keys.map((key) => `${left}.${nameOf(key)} IS NOT DISTINCT FROM ${right}.${nameOf(key)}`).join(' AND ') || 'true';

/** Numbers rows in their order of arrival, across steps and restarts. */
export class Arrivals {
  private count: number;

  constructor(saved: Json | undefined) {
    this.count = (saved as { rows: number } | undefined)?.rows ?? 0;
  }

  /** SQL for the number of each row of the table. */
  number({ rowCount }: StagedChanges): string {
    this.count += rowCount;
    return `(rowid + ${this.count - rowCount})`;
  }

  save(): Json {
    return { rows: this.count };
  }
}
