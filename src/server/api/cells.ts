// A result's rows as the API sends them.
import { quoteText } from '../../engine/sql-text.ts';
import { type Lines, printLines } from '../../library/lines.ts';
import type { QueryResult, StreamResult } from '../../library/result.ts';
import { escapeJson, printable, resultText, shownFields } from '../../library/result-text.ts';
import { bareTypeName, type Field, isBinary, isText, types } from '../../types/data-type.ts';
import type { ResultColumn } from './types.ts';

export function resultColumns(fields: readonly Field[]): ResultColumn[] {
  return fields.map(({ name, type }) => ({ name, type: bareTypeName(type) }));
}

/** Each line is the JSON of a row's `Cells`, led by its kind if it is a change, and then a comma. */
export function jsonRows(result: QueryResult | StreamResult): AsyncIterable<Lines> {
  const cells = shownFields(result.fields, result.kind === 'changes').map((field, i) => ({
    ...printable(field),
    lead: i > 0 ? ',' : '[',
    isQuoted: true,
    respell: escapeJson,
  }));
  const lines = async function* (): AsyncIterable<Lines> {
    for await (const { work, relation } of result.pieces())
      if (relation) yield* printLines(work, relation, { cells, nullText: 'null', ending: '],' });
  };
  return result.explained(lines());
}

/** The first of those rows, for the inside of a JSON array. */
export const firstRows = ({ bytes, ends }: Lines, count = ends.length): Buffer =>
  bytes.subarray(0, ends[count - 1]! - 1);

/** A spreadsheet would run a text that starts like a formula, so such a text gets an apostrophe in front. */
const FORMULA = /^[\t\r\n]|^\s*[=+\-@]/;

/** CSV with a header, in pieces of whole lines. The first piece waits for the first rows, or for the query's failure. */
export function spreadsheetCsv(result: QueryResult): AsyncIterable<Buffer> {
  const fields = shownFields(result.fields, false).map((field) => {
    const name = FORMULA.test(field.name) ? `'${field.name}` : field.name;
    if (!isText(field.type) && !isBinary(field.type)) return { ...field, name };
    const text = printable(field).sql;
    const sql = `CASE WHEN regexp_matches(${text}, ${quoteText(FORMULA.source)}) THEN '''' || ${text} ELSE ${text} END`;
    return { name, sql, type: types.string };
  });
  return result.explained(resultText(result.pieces(), fields, 'csv'));
}
