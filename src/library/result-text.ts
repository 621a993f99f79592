// A result as CSV or JSON.
import { type Printing, printJson, printValue } from '../connectors/text/print-value.ts';
import type { Respell } from '../engine/cells/bytes.ts';
import { hasPlainCells } from '../engine/cells/plain.ts';
import { column } from '../engine/relation.ts';
import { literal } from '../engine/sql-text.ts';
import type { Piece } from '../session/outcome.ts';
import { type DataType, type Field, isInteger, isText, types } from '../types/data-type.ts';
import { ROW_KIND_NAMES } from '../types/datum.ts';
import { type LineCell, type LineForm, printLines } from './lines.ts';

export type TextFormat = 'csv' | 'jsonl';

/** The same spellings as the library's values. */
const PRINTING: Printing = { separator: ' ', instantSeparator: 'T', quoteDecimals: true };
/** The engine's SQL for the name of a change's kind. */
export const kindText = `${literal([...ROW_KIND_NAMES], types.array(types.string))}[kind + 1]`;

/** The fields after a column for the kind of each change, whose name is none of theirs. */
export function withKindField(fields: readonly Field[]): Field[] {
  let name = 'op';
  while (fields.some((field) => field.name === name)) name = `_${name}`;
  return [{ name, type: types.string }, ...fields];
}

/** A field, and the engine's SQL for its value. */
export interface Shown extends Field {
  readonly sql: string;
}

export function shownFields(fields: readonly Field[], hasKinds: boolean): Shown[] {
  const values = [...(hasKinds ? [kindText] : []), ...fields.map((_, i) => column(i))];
  return (hasKinds ? withKindField(fields) : fields).map((field, i) => ({ ...field, sql: values[i]! }));
}

/** The field as text, unless a line can take it as it is. */
export function printable({ sql, type }: Shown): { sql: string; type: DataType } {
  return hasPlainCells(type) || isText(type)
    ? { sql, type }
    : { sql: printValue(sql, type, PRINTING), type: types.string };
}

/** Gives a test of whether some bytes have one of these. */
function finding(characters: Iterable<number>): (bytes: Buffer, start: number, length: number) => boolean {
  const isSought = new Uint8Array(256);
  for (const character of characters) isSought[character] = 1;
  return (bytes, start, length) => {
    let found = 0;
    for (let i = start; i < start + length; i++) found |= isSought[bytes[i]!]!;
    return found !== 0;
  };
}

const needsEscapes = finding([...Buffer.from('"\\'), ...new Array(0x20).keys()]);
const needsQuotes = finding(Buffer.from('",\r\n'));
const COMMENT = 0x23;

/** For the inside of a JSON string. */
export const escapeJson: Respell = (bytes, start, length) =>
  needsEscapes(bytes, start, length)
    ? Buffer.from(JSON.stringify(bytes.toString('utf8', start, start + length)).slice(1, -1))
    : undefined;

/** An empty text is quoted too, as nothing at all stands for NULL. */
const quoteCsv: Respell = (bytes, start, length) =>
  length === 0 || bytes[start] === COMMENT || needsQuotes(bytes, start, length)
    ? Buffer.from(`"${bytes.toString('utf8', start, start + length).replaceAll('"', '""')}"`)
    : undefined;

function csvForm(fields: readonly Shown[]): LineForm {
  const cells = fields.map((field, i) => ({ ...printable(field), lead: i > 0 ? ',' : '', respell: quoteCsv }));
  return { cells, nullText: '', ending: '\n' };
}

function jsonForm(fields: readonly Shown[]): LineForm {
  const cells = fields.map(({ name, sql, type }, i): LineCell => {
    const lead = `${i > 0 ? ',' : '{'}${JSON.stringify(name)}:`;
    return hasPlainCells(type) || isText(type)
      ? { sql, type, lead, isQuoted: !isInteger(type), respell: escapeJson }
      : { sql: printJson(sql, type, PRINTING), type: types.string, lead };
  });
  return { cells, nullText: 'null', ending: '}\n' };
}

/** In UTF-8, and in pieces of whole lines. */
export async function* resultText(
  pieces: AsyncIterable<Piece>,
  fields: readonly Shown[],
  format: TextFormat,
): AsyncIterable<Buffer> {
  const form = format === 'csv' ? csvForm(fields) : jsonForm(fields);
  // The header waits for the first rows, so that a query that fails at once prints nothing.
  let header = format === 'csv' ? csvHeader(fields) : undefined;
  for await (const { work, relation } of pieces) {
    for await (const { bytes } of relation ? printLines(work, relation, form) : []) {
      yield header ? Buffer.concat([header, bytes]) : bytes;
      header = undefined;
    }
    if (header) yield header;
    header = undefined;
  }
}

function csvHeader(fields: readonly Field[]): Buffer {
  const names = fields.map(({ name }) => Buffer.from(name));
  return Buffer.from(`${names.map((name) => quoteCsv(name, 0, name.length) ?? name).join()}\n`);
}
