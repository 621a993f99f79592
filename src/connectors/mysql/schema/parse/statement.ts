// What a statement in the binlog does to tables, their columns and their primary keys.
import type { TableId } from '../../../capture.ts';
import type { MysqlColumn } from '../table.ts';

/** A part that is not understood. Whether that matters depends on the table. */
export interface Unreadable {
  readonly kind: 'unreadable';
  readonly reason: string;
}

/** As written. A `charset` of 'default' stands for that of the session's database, or for a database that of the server. */
export interface Encoding {
  charset?: string;
  collation?: string;
}

/** A column as written: its character set, and with that the size of a TEXT(n), may still depend on the table. */
export type ColumnDefinition = { -readonly [Key in keyof MysqlColumn]: MysqlColumn[Key] } & {
  /** The attribute BINARY, which picks the character set's binary collation. */
  binaryCollation?: true;
  /** Some label was written as bytes, and read as UTF-8. */
  rawLabels?: true;
  primaryKey?: true;
};

export interface TableOptions extends Encoding {
  comment?: string;
}

export interface TableDefinition {
  readonly kind: 'columns';
  readonly columns: readonly ColumnDefinition[];
  readonly primaryKey: readonly string[];
  readonly options: TableOptions;
}

export type Placement = 'first' | { readonly after: string } | undefined;

export type Alteration = Readonly<
  /** Without `replaces`, the column is new. */
  | { kind: 'define-column'; column: ColumnDefinition; placement?: Placement; replaces?: string }
  | { kind: 'drop-column'; name: string }
  | { kind: 'edit-column'; name: string; edit: Partial<Pick<MysqlColumn, 'name' | 'default' | 'invisible'>> }
  | { kind: 'add-primary-key'; columns: readonly string[] }
  | { kind: 'drop-primary-key' }
  | { kind: 'options'; options: TableOptions }
  | { kind: 'convert'; encoding: Encoding }
  | { kind: 'rename'; to: TableId }
  /** Rows come or go without row events: in the altered table, and in the one that it exchanges them with. */
  | { kind: 'replace-rows'; other?: TableId; adds?: true }
  | Unreadable
>;

export type DdlStatement = Readonly<
  | {
      kind: 'create-table';
      table: TableId;
      ifNotExists: boolean;
      /** Undefined if the log does not hold all of the definition. */
      body: undefined | TableDefinition | { readonly kind: 'like'; readonly model: TableId } | Unreadable;
    }
  | { kind: 'alter-table'; table: TableId; alterations: readonly Alteration[] }
  | { kind: 'rename-tables'; renames: readonly { readonly from: TableId; readonly to: TableId }[] }
  /** `write-rows` is an INSERT, UPDATE or the like that was logged as text. */
  | { kind: 'drop-tables' | 'truncate' | 'write-rows'; tables: readonly TableId[] }
  | { kind: 'create-database'; database: string; ifNotExists: boolean; encoding: Encoding }
  | { kind: 'alter-database'; database: string; encoding: Encoding }
  | { kind: 'drop-database'; database: string }
  | { kind: 'other' }
  | Unreadable
>;
