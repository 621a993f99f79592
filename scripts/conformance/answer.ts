import { rowsOf } from '../../src/engine/relation.ts';
import type { Lake } from '../../src/index.ts';
import { ROW_KIND_NAMES, RowKind } from '../../src/types/datum.ts';
import { rowNotation, typesNotation } from './notation.ts';
import type { Answer, Directive } from './script.ts';
import { orderedBy } from './stream-order.ts';

/**
 * Runs one statement and gives its answer as a script would record it. A failure is thrown. A stream is read as far as
 * its sources reach, unless it is to run in the background.
 */
export async function answerOf(lake: Lake, sql: string, directives: readonly Directive[] = []): Promise<Answer> {
  for await (const result of lake.execute(sql, { once: !directives.includes('background') })) {
    if (result.kind !== 'rows' && result.kind !== 'changes') continue;
    const types = result.fields.map((field) => field.type);
    const changes: Change[] = [];
    for await (const batch of result.columns())
      for (const row of rowsOf(batch))
        changes.push({ kind: row[types.length] as RowKind, text: rowNotation(row, types) });
    const answer = { kind: 'rows', types: typesNotation(types) } as const;
    if (result.kind === 'rows') return { ...answer, rows: changes.map(({ text }) => text) };
    if (directives.includes('final')) return { ...answer, rows: folded(changes) };
    const names = result.fields.map(({ name }) => name);
    return { ...answer, rows: changes.map(changeNotation), orderedBy: await orderedBy(lake, sql, names) };
  }
  return { kind: 'done' };
}

interface Change {
  readonly kind: RowKind;
  readonly text: string;
}

const changeNotation = ({ kind, text }: Change): string => `${ROW_KIND_NAMES[kind]} ${text}`;

/** The rows that the changes leave. One that takes back a row that is not there stays, so that it shows. */
function folded(changes: readonly Change[]): string[] {
  const rows: string[] = [];
  for (const change of changes) {
    const at = rows.lastIndexOf(change.text);
    if (change.kind === RowKind.insert || change.kind === RowKind.updateAfter) rows.push(change.text);
    else if (at >= 0) rows.splice(at, 1);
    else rows.push(changeNotation(change));
  }
  return rows;
}
