// A result's rows as the API sends them. The engine makes the text, so JavaScript only joins lines.
import { printCsvLine, printValue } from '../../connectors/text/print-value.ts';
import { column } from '../../engine/relation.ts';
import { quoteText } from '../../engine/sql-text.ts';
import type { QueryResult, StreamResult } from '../../library/result.ts';
import { CSV, kindText, PRINTING } from '../../library/result-text.ts';
import type { Piece } from '../../session/outcome.ts';
import { bareTypeName, type DataType, type Field, isBinary, isText, types } from '../../types/data-type.ts';
import type { ResultColumn } from './types.ts';

export function resultColumns(fields: readonly Field[]): ResultColumn[] {
  return fields.map(({ name, type }) => ({ name, type: bareTypeName(type) }));
}

/** `line` is the engine's SQL for a row's text. */
async function* lines(pieces: AsyncIterable<Piece>, line: string): AsyncIterable<readonly string[]> {
  for await (const { work, relation } of pieces) {
    if (!relation) continue;
    for await (const { columns } of work.batches({
      sql: `SELECT ${line} AS c0 FROM (${relation.sql})`,
      types: [types.string],
    }))
      yield columns[0] as string[];
  }
}

/** Batches of rows, each row the JSON of its `Cells`, led by its kind if it is a change. */
export function jsonRows(result: QueryResult | StreamResult): AsyncIterable<readonly string[]> {
  const texts = result.fields.map(({ type }, i) => printValue(column(i), type, PRINTING));
  const cells = [...(result.kind === 'changes' ? [kindText] : []), ...texts];
  const line = `CAST(to_json([${cells.map((text) => `CAST(${text} AS VARCHAR)`)}]) AS VARCHAR)`;
  return result.explained(lines(result.pieces(), line));
}

/** A spreadsheet would run a text that starts like a formula, so such a text gets an apostrophe in front. */
const FORMULA = String.raw`^[\t\r\n]|^\s*[=+\-@]`;

/** CSV with a header, in pieces of whole lines. The first piece waits for the first rows, or for the query's failure. */
export async function* spreadsheetCsv(result: QueryResult): AsyncIterable<string> {
  const cell = (value: string, type: DataType): { text: string; type: DataType } => {
    const text = printValue(value, type, PRINTING);
    const defused = `CASE WHEN regexp_matches(${text}, ${quoteText(FORMULA)}) THEN '''' || ${text} ELSE ${text} END`;
    return { text: isText(type) || isBinary(type) ? defused : text, type };
  };
  const heading = printCsvLine(
    result.fields.map(({ name }) => cell(quoteText(name), types.string)),
    CSV,
  );
  const line = printCsvLine(
    result.fields.map(({ type }, i) => cell(column(i), type)),
    CSV,
  );
  let header = '';
  const pieces = async function* (): AsyncIterable<Piece> {
    for await (const piece of result.pieces()) {
      header = `${(await piece.work.rows(`SELECT ${heading}`, [types.string]))[0]![0]}\n`;
      yield piece;
    }
  };
  for await (const batch of result.explained(lines(pieces(), line))) {
    yield `${header}${batch.join('\n')}\n`;
    header = '';
  }
  if (header) yield header;
}
