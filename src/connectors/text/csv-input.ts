import { stat } from 'node:fs/promises';
import { quoteText } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { LochanError } from '../../types/errors.ts';
import { type CsvRecord, type CsvSyntax, CsvTokenizer, csvRecords, isBlank } from './csv-records.ts';
import { lineError, readBytes, scratchCopy, type TextFile } from './text-file.ts';
import { readCsv, type TextInput } from './text-input.ts';

export interface CsvLayout extends CsvSyntax {
  /** The number of fields in a record. */
  readonly width: number;
  /** How the user names another delimiter. */
  readonly delimiterOption: string;
  /** Records that start on or before this line are no data. */
  readonly headerLine?: number;
  /** Short records get NULLs, and long or malformed ones are left out. */
  readonly lenient?: boolean;
}

export const DELIMITERS = [',', ';', '\t', '|'];

/** How much is read ahead of the engine, over all files, to see whether they need tidying. */
const SAMPLE_BYTES = 4 * 2 ** 20;
const LEAST_SAMPLE_BYTES = 16 * 2 ** 10;
const LINE_END_NAMES: Readonly<Record<string, string>> = { '\n': 'LF', '\r\n': 'CRLF', '\r': 'CR' };

/** The column with a record's field. It is NULL for an empty field without quotes. */
export const csvField = (index: number): string => `t${index}`;

/** The engine reads the files themselves, unless they need tidying first. `tidy` asks for that in any case. */
export async function csvInput(
  work: Work,
  files: readonly TextFile[],
  layout: CsvLayout,
  tidy = false,
): Promise<TextInput> {
  const rewriteAll = tidy || layout.lenient || layout.comments || layout.padded || layout.escape !== undefined;
  const sample = Math.max(LEAST_SAMPLE_BYTES, Math.floor(SAMPLE_BYTES / files.length));
  const ends: (string | undefined)[] = [];
  for (const file of files) ends.push(rewriteAll ? undefined : await tidyLineEnd(file, layout, sample));
  const lineEnd = ends.every((end) => end === '\r\n') ? '\r\n' : '\n';
  const readable: TextFile[] = [];
  for (const [i, file] of files.entries()) {
    readable.push(ends[i] === lineEnd ? file : await scratchCopy(work, file.name, tidied(work, file, layout)));
  }

  const names = Array.from({ length: layout.width }, (_, i) => csvField(i));
  const quote = quoteText(layout.quote ?? (layout.escape === undefined ? '' : '"'));
  const settings = `delim = ${quoteText(layout.delimiter)}, quote = ${quote}, escape = ${quote}, allow_quoted_nulls = false,
    new_line = '${lineEnd === '\n' ? '\\n' : '\\r\\n'}', skip = ${layout.headerLine ? 1 : 0}`;
  const query = (some: readonly TextFile[], record: string): string =>
    `SELECT ${names}, file_index::INTEGER AS file, ${record} AS record FROM ${readCsv(some, names, settings)}`;
  return {
    sql: query(readable, '0'),
    files: files.map((file, i) => ({
      get numbered() {
        return query([readable[i]!], 'row_number() OVER ()');
      },
      placeOf: async (record) => `${file.name}, line ${await lineOf(work, file, layout, record)}`,
      checkStructure: () => checkStructure(work, file, layout),
    })),
  };
}

/** The file's one kind of line end; undefined if its start or its end shows something that the engine cannot read. */
async function tidyLineEnd(file: TextFile, layout: CsvLayout, sample: number): Promise<string | undefined> {
  if ((layout.headerLine ?? 0) > 1) return undefined;
  const { size } = await stat(file.path);
  const head = (await readBytes(file.path, 0, Math.min(size, sample))).toString().replace(/^\uFEFF/, '');
  const records = new CsvTokenizer(layout).push(head, size <= sample);
  const lineEnd = records[0]?.end || '\n';
  const last = /\r\n$|[\r\n]$/.exec((await readBytes(file.path, Math.max(0, size - 2), 2)).toString())?.[0] ?? lineEnd;
  return last !== lineEnd || records.some((record) => isUntidy(record, lineEnd)) ? undefined : lineEnd;
}

function isUntidy(record: CsvRecord, lineEnd: string): boolean {
  return (record.end || lineEnd) !== lineEnd || (isBlank(record) && record.fields[0] !== null);
}

function structuralFault(record: CsvRecord, layout: CsvLayout): string | undefined {
  const { width } = layout;
  const { fields, fault } = record;
  if (fault) return fault;
  if (fields.length >= width && fields.every((field, i) => i < width || field === null)) return undefined;
  return `expected ${width} field${width === 1 ? '' : 's'}, but found ${fields.length}; ${widthAdvice(record, layout)}`;
}

function widthAdvice({ fields, end }: CsvRecord, { width, delimiter, delimiterOption }: CsvLayout): string {
  const shown = (separator: string): string => `'${separator.replace('\t', '\\t')}'`;
  const line = fields.join('');
  const other = DELIMITERS.find((each) => width > 1 && each !== delimiter && line.split(each).length === width);
  if (other) return `if ${shown(other)} separates them, say so with ${delimiterOption}`;
  if (fields.length > width) return `a value that holds ${shown(delimiter)} must be in quotes`;
  return end === '' ? 'is the file cut short?' : 'complete the line, or remove it if it is no row';
}

/** Whether the record becomes a row. */
function isData(record: CsvRecord, file: TextFile, layout: CsvLayout): boolean {
  // With one column, an empty line is a value.
  if (record.line <= (layout.headerLine ?? 0) || (layout.width > 1 && isBlank(record))) return false;
  const fault = structuralFault(record, layout);
  if (fault === undefined) return true;
  if (!layout.lenient) throw lineError(file, record.line, fault);
  return !record.fault && record.fields.length < layout.width;
}

async function* dataRecords(work: Work, file: TextFile, layout: CsvLayout): AsyncIterable<CsvRecord[]> {
  for await (const records of csvRecords(work, file, layout))
    yield records.filter((record) => isData(record, file, layout));
}

/** The marker of a field that a short record lacks, which must not be taken for an empty text. */
export const ABSENT_FIELD = '\0';

async function* tidied(work: Work, file: TextFile, layout: CsvLayout): AsyncIterable<string> {
  const { delimiter, width, quote = layout.escape === undefined ? '' : '"' } = layout;
  const special = new RegExp(`^$|^\uFEFF|[\r\n${(delimiter + quote).replace(/[\\\]^-]/g, '\\$&')}]`);
  const spell = (field: string | null = ABSENT_FIELD): string =>
    field !== null && quote && special.test(field)
      ? quote + field.replaceAll(quote, () => quote + quote) + quote
      : (field ?? '');
  if (layout.headerLine) yield 'header\n';
  for await (const records of dataRecords(work, file, layout)) {
    let text = '';
    for (const { fields } of records) {
      for (let i = 0; i < width; i++) text += spell(fields[i]) + (i + 1 < width ? delimiter : '\n');
    }
    yield text;
  }
}

async function lineOf(work: Work, file: TextFile, layout: CsvLayout, record: number): Promise<number> {
  let remaining = record;
  for await (const records of dataRecords(work, file, { ...layout, lenient: true })) {
    if (remaining <= records.length) return records[remaining - 1]!.line;
    remaining -= records.length;
  }
  return record;
}

/** The file is sound, but only a tidied copy of it can be read. */
export class UntidyFile extends LochanError {}

async function checkStructure(work: Work, file: TextFile, layout: CsvLayout): Promise<void> {
  let lineEnd: string | undefined;
  for await (const records of csvRecords(work, file, layout)) {
    for (const record of records) {
      lineEnd ??= record.end;
      isData(record, file, layout);
      if (!isUntidy(record, lineEnd)) continue;
      const problem = isBlank(record)
        ? 'the line has only spaces; remove it'
        : `the line ends in ${LINE_END_NAMES[record.end]}, and earlier ones in ${LINE_END_NAMES[lineEnd]}; use one kind`;
      throw new UntidyFile('invalid', lineError(file, record.line, problem).message);
    }
  }
}
