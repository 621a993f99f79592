import type { Work } from '../../engine/work.ts';
import type { Query, Statement } from '../../sql/parse/ast.ts';
import type { Table } from '../../table/table.ts';
import { type Field, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import type { Parameter } from './parameters.ts';

/** What procedures need of the catalog that they are called in. */
export interface ProcedureContext {
  readonly work: Work;
  readonly catalog: string;
  readonly timeZone: string;
  /** Opens a data table. The name may end in `$branch_…`. */
  table(database: string, name: string): Promise<Table>;
  databases(): Promise<string[]>;
  tables(database: string): Promise<string[]>;
  /** Compiles `SELECT * FROM rows WHERE condition`, where `rows` has these fields, and gives the rows that it keeps. */
  select(fields: readonly Field[], rows: readonly (readonly Datum[])[], condition: string): Promise<Datum[][]>;
  /** Runs a query with a small result. */
  query(query: Query): Promise<{ fields: readonly Field[]; rows: Datum[][] }>;
  /** A session in batch mode, in the catalog's default database. What is declared in it does not outlast the call. */
  newSession(): {
    execute(statement: Statement): Promise<unknown>;
    /** `table` is a name as SQL writes it. */
    columnsOf(table: string): Promise<string[]>;
  };
  /** Sets the value that a column takes when an INSERT leaves it out. */
  setColumnDefault(database: string, name: string, column: string, value: string): Promise<void>;
}

type Rows = readonly (readonly Datum[])[];

export interface Procedure {
  readonly name: string;
  readonly description: string;
  /** In their positional order. */
  readonly parameters: Readonly<Record<string, Parameter<unknown>>>;
  readonly result: readonly Field[];
  /** The tables that a call would rewrite, if a cluster can do that instead. */
  targets?(args: Record<string, unknown>, context: ProcedureContext): Promise<Table[]>;
  run(args: Record<string, unknown>, context: ProcedureContext): Promise<Rows>;
}

export type Arguments<Parameters> = {
  readonly [Name in keyof Parameters]: Parameters[Name] extends Parameter<infer Value> ? Value : never;
};

const RESULT: readonly Field[] = [{ name: 'result', type: types.string }];

/** Unless it says otherwise, a procedure has the one column `result` and answers `Success`. */
export function procedure<Parameters extends Procedure['parameters']>(entry: {
  readonly name: string;
  readonly description: string;
  readonly parameters: Parameters;
  readonly result?: readonly Field[];
  targets?(args: Arguments<Parameters>, context: ProcedureContext): Promise<Table[]>;
  run(args: Arguments<Parameters>, context: ProcedureContext): Promise<Rows> | Promise<void>;
}): Procedure {
  return {
    result: RESULT,
    ...entry,
    run: async (args, context) => (await entry.run(args as Arguments<Parameters>, context)) ?? [['Success']],
  };
}
