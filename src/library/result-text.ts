// A result as CSV or JSON lines. The engine makes the text, so JavaScript only joins lines.
import { type Printing, printCsvLine, printObject, printValue } from '../connectors/text/print-value.ts';
import { column, type Relation } from '../engine/relation.ts';
import { literal, quoteText } from '../engine/sql-text.ts';
import type { Work } from '../engine/work.ts';
import { type Field, types } from '../types/data-type.ts';
import { ROW_KIND_NAMES } from '../types/datum.ts';

export type TextFormat = 'csv' | 'jsonl';

/** The same spellings as the library's values. */
const PRINTING: Printing = { separator: ' ', instantSeparator: 'T', quoteDecimals: true };
const CSV = { delimiter: ',', quote: '"', nullText: '' };

/** The column that shows the kind of each change. */
export const KIND_FIELD: Field = { name: 'op', type: types.string };

export async function* resultText(
  work: Work,
  rows: Relation,
  columns: readonly Field[],
  format: TextFormat,
): AsyncIterable<string> {
  const fields = rows.changes ? [KIND_FIELD, ...columns] : columns;
  const kinds = `${literal([...ROW_KIND_NAMES], types.array(types.string))}[kind + 1]`;
  const values = [...(rows.changes ? [kinds] : []), ...columns.map((_, i) => column(i))];
  const line =
    format === 'jsonl'
      ? printObject(values, fields, PRINTING)
      : printCsvLine(
          fields.map(({ type }, i) => ({ text: printValue(values[i]!, type, PRINTING), type })),
          CSV,
        );
  // The header waits for the first rows, so that a query that fails at once prints nothing.
  let header = format === 'csv' ? `${await csvHeader(work, fields)}\n` : '';
  for await (const batch of work.batches({ sql: `SELECT ${line} AS c0 FROM (${rows.sql})`, types: [types.string] })) {
    yield `${header}${batch.columns[0]!.join('\n')}\n`;
    header = '';
  }
  if (header) yield header;
}

async function csvHeader(work: Work, fields: readonly Field[]): Promise<string> {
  const names = fields.map(({ name }) => ({ text: quoteText(name), type: types.string }));
  return (await work.rows(`SELECT ${printCsvLine(names, CSV)}`, [types.string]))[0]![0] as string;
}
