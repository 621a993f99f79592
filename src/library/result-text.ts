// A result as CSV or JSON lines. The engine makes the text, so JavaScript only joins lines.
import { type Printing, printCsvLine, printObject, printValue } from '../connectors/text/print-value.ts';
import { column } from '../engine/relation.ts';
import { literal, quoteText } from '../engine/sql-text.ts';
import type { Work } from '../engine/work.ts';
import type { Piece } from '../session/outcome.ts';
import { type Field, types } from '../types/data-type.ts';
import { ROW_KIND_NAMES } from '../types/datum.ts';

export type TextFormat = 'csv' | 'jsonl';

/** The same spellings as the library's values. */
export const PRINTING: Printing = { separator: ' ', instantSeparator: 'T', quoteDecimals: true };
export const CSV = { delimiter: ',', quote: '"', nullText: '' };
/** The engine's SQL for the name of a change's kind. */
export const kindText = `${literal([...ROW_KIND_NAMES], types.array(types.string))}[kind + 1]`;

/** The fields after a column for the kind of each change, whose name is none of theirs. */
export function withKindField(fields: readonly Field[]): Field[] {
  let name = 'op';
  while (fields.some((field) => field.name === name)) name = `_${name}`;
  return [{ name, type: types.string }, ...fields];
}

export async function* resultText(
  pieces: AsyncIterable<Piece>,
  columns: readonly Field[],
  format: TextFormat,
  hasKinds: boolean,
): AsyncIterable<string> {
  const fields = hasKinds ? withKindField(columns) : columns;
  const values = [...(hasKinds ? [kindText] : []), ...columns.map((_, i) => column(i))];
  const line =
    format === 'jsonl'
      ? printObject(values, fields, PRINTING)
      : printCsvLine(
          fields.map(({ type }, i) => ({ text: printValue(values[i]!, type, PRINTING), type })),
          CSV,
        );
  let needsHeader = format === 'csv';
  for await (const { work, relation } of pieces) {
    // The header waits for the first rows, so that a query that fails at once prints nothing.
    let header = needsHeader ? `${await csvHeader(work, fields)}\n` : '';
    needsHeader = false;
    const lines = relation
      ? work.batches({ sql: `SELECT ${line} AS c0 FROM (${relation.sql})`, types: [types.string] })
      : [];
    for await (const batch of lines) {
      yield `${header}${batch.columns[0]!.join('\n')}\n`;
      header = '';
    }
    if (header) yield header;
  }
}

async function csvHeader(work: Work, fields: readonly Field[]): Promise<string> {
  const names = fields.map(({ name }) => ({ text: quoteText(name), type: types.string }));
  return (await work.rows(`SELECT ${printCsvLine(names, CSV)}`, [types.string]))[0]![0] as string;
}
