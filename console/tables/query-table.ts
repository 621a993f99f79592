import { spelled } from '../../src/sql/parse/completion.ts';
import type { Scope } from '../api/types.ts';
import { runnerOf } from '../sql/runner.ts';
import { openSheet } from '../sql/sheets.ts';

export interface TablePath extends Scope {
  readonly table: string;
}

/** Opens a tab that shows some of the table's rows, or follows all of them. */
export function queryTable({ catalog, database, table }: TablePath, streaming = false): void {
  const text = `SELECT * FROM ${spelled(table)}${streaming ? '' : ' LIMIT 1000'};`;
  const { id, state } = openSheet({ title: table, text, state: { catalog, database, streaming } });
  void runnerOf(id).run(text, state);
}
