// Statements as they were written. Queries and expressions are in query-ast.ts.
import type { DataType } from '../../types/data-type.ts';
import type { Options } from '../../types/options.ts';
import type { Expression, FromItem, Identifier, Located, Name, Query, TableReference } from './query-ast.ts';

export type * from './query-ast.ts';

export type Statement = Located & {
  /** The statement's own text, without the `;` and with `${…}` left as written. */
  readonly text: string;
} & StatementBody;

export type StatementBody = Readonly<
  | { kind: 'query'; query: Query }
  | Insert
  | Modification
  | { kind: 'truncate'; table: Name }
  /** `EXECUTE STATEMENT SET BEGIN … END` and `BEGIN STATEMENT SET; … END` alike. */
  | { kind: 'statementSet'; inserts: readonly (Insert & Located)[] }
  /** One CTAS or CDAS, or a statement set of them. */
  | { kind: 'sync'; parts: readonly SyncPart[] }
  | { kind: 'explain'; statement: Statement }
  | { kind: 'call'; procedure: Name; arguments: readonly Argument[] }
  | { kind: 'createCatalog'; name: Name; ifNotExists: boolean; comment: string | undefined; options: Options }
  | { kind: 'createDatabase'; name: Name; ifNotExists: boolean; comment: string | undefined; options: Options }
  | CreateTable
  | CreateView
  | CreateFunction
  | { kind: 'alterCatalog' | 'alterDatabase'; name: Name; change: OptionChange | CommentChange }
  | { kind: 'alterTable'; name: Name; ifExists: boolean; change: TableChange }
  | { kind: 'alterView'; name: Name; change: Rename | ({ kind: 'query' } & StoredQuery) }
  | ({ kind: 'alterFunction'; ifExists: boolean } & FunctionDefinition)
  | Drop
  | { kind: 'useCatalog' | 'useDatabase'; name: Name }
  /** A bare `SET` has no setting, and lists them all. */
  | { kind: 'set'; setting: { readonly key: string; readonly value: string } | undefined }
  | { kind: 'reset'; key: string | undefined }
  | { kind: 'stopJob'; name: string }
  | Show
  | { kind: 'showCurrent'; object: 'catalog' | 'database' }
  | { kind: 'showCreate'; object: 'catalog' | 'table' | 'view'; name: Name }
  | { kind: 'showPartitions'; table: Name; partition: PartitionSpec }
  | { kind: 'describe'; object: 'catalog' | 'database' | 'table' | 'function'; name: Name; extended: boolean }
>;

export type StatementOf<Kind extends Statement['kind']> = Statement & { readonly kind: Kind };

export interface Argument {
  readonly name: string | undefined;
  readonly value: Expression;
}

export interface Assignment {
  readonly column: Identifier;
  readonly value: Expression;
}

/** `PARTITION (a = 1, b = 'x')`; empty without the clause. */
export type PartitionSpec = readonly Assignment[];

export interface Insert {
  readonly kind: 'insert';
  readonly target: TableReference;
  readonly overwrite: boolean;
  readonly partition: PartitionSpec;
  readonly columns: readonly Identifier[] | undefined;
  readonly query: Query;
}

export type Modification = Readonly<
  | { kind: 'update'; target: TableReference; assignments: readonly Assignment[]; where: Expression | undefined }
  | { kind: 'delete'; target: TableReference; where: Expression | undefined }
  | { kind: 'merge'; target: TableReference; source: FromItem; on: Expression; clauses: readonly MergeClause[] }
>;

export interface MergeClause extends Located {
  readonly when: 'matched' | 'notMatched' | 'notMatchedBySource';
  readonly condition: Expression | undefined;
  /** `'*'` takes each column from the source's column of the same name. */
  readonly action: Readonly<
    | { kind: 'update'; assignments: readonly Assignment[] | '*' }
    | { kind: 'delete' }
    | { kind: 'insert'; columns: readonly Identifier[] | undefined; values: readonly Expression[] | '*' }
  >;
}

/** An expression with the text that a catalog keeps of it. `parseExpression` reads that text back. */
export interface StoredExpression {
  readonly expression: Expression;
  readonly text: string;
}

/** A query with the text that a catalog keeps of it. `parseQuery` reads that text back. */
export interface StoredQuery {
  readonly query: Query;
  readonly queryText: string;
}

export type ColumnDefinition = Located & { readonly name: string; readonly comment: string | undefined } & Readonly<
    | { kind: 'physical'; type: DataType; defaultValue: StoredExpression | undefined }
    | ({ kind: 'computed' } & StoredExpression)
    | { kind: 'metadata'; type: DataType; key: string | undefined; virtual: boolean }
  >;

/** A key declared on a column is listed as a constraint too. ENFORCED and UNIQUE keys are refused when parsed. */
export interface PrimaryKey extends Located {
  readonly name: string | undefined;
  readonly columns: readonly Identifier[];
}

export interface Watermark extends StoredExpression, Located {
  readonly column: Identifier;
}

/** `DISTRIBUTED [BY [HASH] (columns)] [INTO n BUCKETS]`. */
export interface Distribution extends Located {
  readonly columns: readonly Identifier[];
  readonly buckets: number | undefined;
}

export interface LikeOption {
  readonly strategy: 'INCLUDING' | 'EXCLUDING' | 'OVERWRITING';
  readonly feature:
    | 'ALL'
    | 'CONSTRAINTS'
    | 'DISTRIBUTION'
    | 'GENERATED'
    | 'METADATA'
    | 'OPTIONS'
    | 'PARTITIONS'
    | 'WATERMARKS';
}

export interface CreateTable {
  readonly kind: 'createTable';
  /** `CREATE`, `REPLACE` or `CREATE OR REPLACE`. The last two always have a query. */
  readonly mode: 'create' | 'replace' | 'createOrReplace';
  readonly name: Name;
  readonly temporary: boolean;
  readonly ifNotExists: boolean;
  readonly columns: readonly ColumnDefinition[];
  readonly primaryKey: PrimaryKey | undefined;
  readonly watermark: Watermark | undefined;
  readonly comment: string | undefined;
  readonly distribution: Distribution | undefined;
  readonly partitionedBy: readonly Identifier[];
  readonly options: Options;
  readonly like: { readonly table: Name; readonly options: readonly LikeOption[] } | undefined;
  readonly query: Query | undefined;
}

/** `CREATE TABLE … AS TABLE source [hint] [ADD COLUMN …]`. */
export interface TableSync
  extends Pick<
    CreateTable,
    'name' | 'ifNotExists' | 'primaryKey' | 'comment' | 'distribution' | 'partitionedBy' | 'options'
  > {
  readonly kind: 'table';
  readonly source: Name;
  readonly hint: Options;
  readonly added: readonly PlacedColumn[];
}

/** `CREATE DATABASE … AS DATABASE source INCLUDING … [EXCLUDING TABLE …] [hint]`. */
export interface DatabaseSync extends Pick<TableSync, 'name' | 'ifNotExists' | 'options' | 'source' | 'hint'> {
  readonly kind: 'database';
  /** Regular expressions for the names of tables. */
  readonly including: string | undefined;
  readonly excluding: string | undefined;
}

export type SyncPart = TableSync | DatabaseSync;

export interface CreateView extends StoredQuery {
  readonly kind: 'createView';
  readonly name: Name;
  readonly temporary: boolean;
  readonly ifNotExists: boolean;
  readonly orReplace: boolean;
  readonly columns: readonly Identifier[] | undefined;
  readonly comment: string | undefined;
}

export type FunctionScope = 'catalog' | 'temporary' | 'temporarySystem';

export interface FunctionDefinition {
  readonly name: Name;
  readonly scope: FunctionScope;
  /** The text after AS. */
  readonly identifier: string;
  /** In upper case. */
  readonly language: string | undefined;
  /** The paths of `USING JAR '…'` or `USING FILE '…'`. */
  readonly resources: readonly string[];
}

export interface CreateFunction extends FunctionDefinition {
  readonly kind: 'createFunction';
  readonly ifNotExists: boolean;
}

export type Drop = Readonly<
  { name: Name; ifExists: boolean } & (
    | { kind: 'dropCatalog' }
    | { kind: 'dropDatabase'; cascade: boolean }
    | { kind: 'dropTable' | 'dropView'; temporary: boolean }
    | { kind: 'dropFunction'; scope: FunctionScope }
  )
>;

export interface Show {
  readonly kind: 'show';
  readonly objects:
    | 'catalogs'
    | 'databases'
    | 'tables'
    | 'views'
    | 'columns'
    | 'functions'
    | 'userFunctions'
    | 'procedures'
    | 'modules'
    | 'fullModules'
    | 'jars'
    | 'jobs';
  /** The name after FROM or IN. */
  readonly within: Name | undefined;
  readonly like: { readonly pattern: string; readonly negated: boolean; readonly ignoreCase: boolean } | undefined;
}

export type OptionChange = Readonly<{ kind: 'set'; options: Options } | { kind: 'reset'; keys: readonly string[] }>;
export type CommentChange = Readonly<{ kind: 'comment'; comment: string }>;
export type Rename = Readonly<{ kind: 'rename'; to: Name }>;

/** A column of ADD or MODIFY. For the nested field `a.b.c`, `parents` is `a`, `b` and the column's name is `c`. */
export interface PlacedColumn {
  readonly parents: readonly string[];
  readonly column: ColumnDefinition;
  readonly place: 'first' | { readonly after: Identifier } | undefined;
}

export type TableChange =
  | OptionChange
  | CommentChange
  | Rename
  | Readonly<
      | {
          kind: 'add' | 'modify';
          columns: readonly PlacedColumn[];
          primaryKey: PrimaryKey | undefined;
          watermark: Watermark | undefined;
          distribution: Distribution | undefined;
        }
      /** A name of several parts is a nested field. */
      | { kind: 'renameColumn'; column: Name; to: Identifier }
      | { kind: 'dropColumns'; columns: readonly Name[] }
      | { kind: 'dropPrimaryKey' | 'dropWatermark' | 'dropDistribution' }
      | { kind: 'dropConstraint'; name: Identifier }
      | { kind: 'addPartitions'; ifNotExists: boolean; partitions: readonly PartitionSpec[] }
      | { kind: 'dropPartitions'; ifExists: boolean; partitions: readonly PartitionSpec[] }
    >;
