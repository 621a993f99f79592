import { rowsOf } from '../../src/engine/relation.ts';
import type { Lake } from '../../src/index.ts';
import { ROW_KIND_NAMES, type RowKind } from '../../src/types/datum.ts';
import { rowNotation, typesNotation } from './notation.ts';
import type { Answer } from './script.ts';

/** Runs one statement and gives its answer as a script would record it. A failure is thrown. */
export async function answerOf(lake: Lake, sql: string): Promise<Answer> {
  for await (const result of lake.execute(sql)) {
    if (result.kind !== 'rows') continue;
    const types = result.fields.map((field) => field.type);
    const rows: string[] = [];
    for await (const batch of result.columns()) {
      for (const row of rowsOf(batch)) {
        const change = row.length > types.length ? `${ROW_KIND_NAMES[row.at(-1) as RowKind]} ` : '';
        rows.push(change + rowNotation(row, types));
      }
    }
    return { kind: 'rows', types: typesNotation(types), rows };
  }
  return { kind: 'done' };
}
