// What a checkpoint holds of a MySQL source.
import type { Effect } from '../../capture.ts';
import type { EpochKey } from '../columns/epoch-keys.ts';
import type { SchemaState } from '../schema/state.ts';
import type { MysqlTable } from '../schema/table.ts';

export type LogOffset = Readonly<{ file: string; offset: number }>;

/** A point between transactions. It has an offset, GTIDs or both. */
export type Place = Readonly<{
  /** The UUID of the server, for which alone `log` holds. */
  server: string;
  log?: LogOffset | undefined;
  /** The transactions that lie behind. */
  gtids?: string | undefined;
}>;

export type TableName = Readonly<{ database: string; name: string }>;

/** The values of a key's leading columns, as text. */
export type Bound = Readonly<{ columns: readonly string[]; values: readonly string[] }>;

/** A table whose rows up to `through` have been given. Without that, none have. */
export type Copy = TableName & Readonly<{ rows: number; through?: Bound | undefined }>;

/** A foreign key or a new type may have changed its rows since they were read. Older checkpoints do not say how. */
export type Stale = TableName & Readonly<{ effects?: readonly Effect[]; columns?: readonly string[] }>;

/** Of the rows that the job was given: their number, plus the number of values that they have in `columns`. */
export type Tally = TableName & Readonly<{ columns: readonly string[]; sum: number }>;

/** A table that is to be copied once its schema has been read. Its changes do not matter until then. */
type Newcomer = TableName &
  Readonly<{
    reload: boolean;
    /** What it was when rows were last given, for the event of its drop if it turns out to be gone. */
    former?: MysqlTable | undefined;
  }>;

/** The schemas at a job's launch, which stand in for the unknown ones of a start in the past. */
type Assumption = Readonly<{
  until: Place;
  /** Those that no row has needed yet. */
  unused: readonly MysqlTable[];
  used: readonly TableName[];
}>;

export type TablesState = Readonly<{
  schemas: SchemaState;
  /** The `create` events of the tables in `schemas` have been given. */
  announced: boolean;
  copies: readonly Copy[];
  newcomers: readonly Newcomer[];
  /** They are captured again if they come back. */
  dropped: readonly TableName[];
  stale?: readonly Stale[] | undefined;
  /** Their rows may have been given with a misprinted label. */
  mislabelled?: readonly TableName[] | undefined;
  /** Labels with a true question mark, as rows have shown. */
  trueLabels?: readonly (TableName & Readonly<{ labels: readonly string[] }>)[] | undefined;
  /** The names that columns had before they were dropped or renamed. */
  retired?: readonly (TableName & Readonly<{ columns: readonly string[] }>)[] | undefined;
  assumption?: Assumption | undefined;
}>;

export type Position = TablesState &
  Readonly<{ place: Place; tallies?: readonly Tally[] | undefined; epochKeys?: readonly EpochKey[] | undefined }>;

export const nameOf = ({ database, name }: TableName): TableName => ({ database, name });
export const tableText = ({ database, name }: TableName): string => `${database}.${name}`;
export const isTable =
  (table: TableName) =>
  (other: TableName): boolean =>
    table.name === other.name && table.database === other.database;

export function without<T extends TableName>(tables: readonly T[], table: TableName): T[] {
  return tables.filter((other) => !isTable(table)(other));
}

const fileNumber = (file: string): number => Number(file.slice(file.lastIndexOf('.') + 1));

export function isBefore(left: LogOffset, right: LogOffset): boolean {
  return left.file === right.file ? left.offset < right.offset : fileNumber(left.file) < fileNumber(right.file);
}

export function placeText({ log, gtids }: Place): string {
  const parts = [log && `${log.file}:${log.offset}`, gtids && `GTID set ${gtids}`];
  return parts.filter(Boolean).join(', ') || 'the start of the binlog';
}
