// Finds a CSV file's separator and header, below any title.
import { invalid } from '../../types/errors.ts';
import { csvCharacter } from '../filesystem/csv-format.ts';
import { type CsvLayout, DELIMITERS } from '../text/csv-input.ts';
import { type CsvRecord, type CsvSyntax, CsvTokenizer } from '../text/csv-records.ts';
import { contentSuffix, lineError, type TextFile } from '../text/text-file.ts';
import { FAMILIES, TOTAL } from './guess.ts';
import type { Reading } from './incoming.ts';

export interface CsvHeader {
  readonly layout: CsvLayout;
  /** Empty where the header has no name. */
  readonly names: readonly string[];
}

const DELIMITER_OPTION = '--delimiter';
const SAMPLE_RECORDS = 200;
const MOST_TITLE_RECORDS = 20;
/** Windows PowerShell's Export-Csv writes this line above the header. */
const POWERSHELL_TYPE = /^#TYPE \S+[\r\n]/;
/** Such as 2024, 202401 and 20240131. */
const PERIOD = /^(19|20)\d\d([01]\d([0-3]\d)?)?$/;

const filled = ({ fields }: CsvRecord): number => fields.filter((field) => field?.trim()).length;

/** `head` is the start of the file's text, or all of it if `whole`. */
export function findHeader(file: TextFile, head: string, whole: boolean, { options, warn }: Reading): CsvHeader {
  // Excel's way to state the separator.
  const stated = /^"?sep=(.)"?[\r\n]/i.exec(head)?.[1];
  const skip = options.skip ?? (stated || POWERSHELL_TYPE.test(head) ? 1 : 0);
  const recordsOf = (syntax: CsvSyntax): CsvRecord[] =>
    new CsvTokenizer(syntax)
      .push(head, whole)
      .filter((record) => record.line > skip)
      .slice(0, SAMPLE_RECORDS);
  const quote = options.quotes === false ? undefined : '"';
  const given = options.delimiter === undefined ? stated : csvCharacter.parse(options.delimiter.replace(/^tab$/, '\t'));
  if (options.delimiter !== undefined && (given === undefined || given === quote))
    throw invalid(`the delimiter must be ${csvCharacter.expected}`);
  const candidates = given ? [given] : contentSuffix(file.name) === '.tsv' ? ['\t', ...DELIMITERS] : DELIMITERS;
  const delimiter = delimiterOf(file, candidates, (delimiter) => recordsOf({ delimiter, quote, padded: true }));

  const records = recordsOf({ delimiter, quote, padded: true });
  const at = options.skip === undefined && !options.columns ? headerIndex(records) : records.findIndex(filled);
  const header = records[at];
  if (!header)
    throw invalid(`${file.name} has no ${options.columns ? 'rows' : 'header'}${whole ? '' : ' in its first megabyte'}`);
  const [, ...later] = recordsOf({ delimiter, quote })[at]?.fields ?? [];
  const syntax = { delimiter, quote, padded: later.length > 0 && later.every((field) => field?.startsWith(' ')) };
  if (options.columns)
    return {
      layout: { ...syntax, delimiterOption: DELIMITER_OPTION, width: options.columns.length, headerLine: skip },
      names: options.columns,
    };

  if (header.fields.some((field) => field?.includes('\0')))
    throw invalid(
      `${file.name} is no text, or is UTF-16 without a byte-order mark; for that, give --encoding utf-16le`,
    );
  if (header.fault) throw lineError(file, header.line, header.fault);
  const names = header.fields.map((field) => field?.trim() ?? '');
  const value = names.find(looksLikeData);
  if (value !== undefined && options.skip === undefined) {
    const isOneColumn = delimiter === ',' && names.length === 2 && records[at - 1]?.fields.length === 1;
    const first = isOneColumn ? "for one column with decimal commas, give --delimiter ';'; otherwise " : '';
    const remedy = `${first}name the columns with --columns, or say with --skip ${header.line - 1} that it is the header`;
    throw lineError(file, header.line, `'${value}' looks like data, not like a column's name; ${remedy}`);
  }
  if (!given && names.length === 1 && DELIMITERS.some((each) => names[0]!.split(each).length > 2))
    throw lineError(
      file,
      header.line,
      'the header is one field with separators inside, as when a spreadsheet has put whole lines into its first column; split them there and save again, or keep one column with --delimiter ,',
    );
  if (records.slice(0, at).some(filled))
    warn(
      `${file.name}: line ${header.line} was taken for the header, and what is above it was skipped; --skip changes that`,
    );
  // Among texts, the label contradicts no type, and could be a name. Sheets with totals are small.
  const last = whole ? new CsvTokenizer(syntax).push(head, true).findLast(filled) : undefined;
  if (last && last.line > header.line && TOTAL.test(last.fields.find(Boolean)!.trim()))
    warn(`${file.name}, line ${last.line} looks like a row of totals, and was loaded; if it is one, delete that row`);
  return {
    layout: { ...syntax, delimiterOption: DELIMITER_OPTION, width: names.length, headerLine: header.line },
    names,
  };
}

/** A whole number names a column only as a period, or as one of a count such as 1, 2, 3. */
function looksLikeData(name: string, i: number, names: readonly string[]): boolean {
  if (FAMILIES.dates(name)) return true;
  if (!/\d/.test(name) || !FAMILIES.numbers(name)) return false;
  if (i === 0 || /[.,]/.test(name)) return true;
  const counts = [-1, 1].some((step) => names[i + step] === String(Number(name) + step));
  // An empty first cell stands above the rows' labels.
  return !PERIOD.test(name) && !counts && names[0] !== '';
}

function usualWidth(records: readonly CsvRecord[]): { width: number; count: number } {
  const counts = new Map<number, number>();
  for (const { fields } of records.filter((record) => filled(record) > 0))
    counts.set(fields.length, (counts.get(fields.length) ?? 0) + 1);
  const [width = 1, count = 0] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [];
  return { width, count };
}

/** The separator that cuts the records into a table best: most of all by the rows of one width, then by that width. */
function delimiterOf(file: TextFile, candidates: readonly string[], cut: (delimiter: string) => CsvRecord[]): string {
  const [best, next] = candidates
    .map((delimiter) => ({ delimiter, ...usualWidth(cut(delimiter).filter((record) => !record.fault)) }))
    .filter(({ width }) => width > 1)
    .sort((a, b) => b.count - a.count || b.width - a.width);
  // Between other separators, commas in names and numbers have no quotes, so more columns prove nothing.
  if (best?.delimiter === ',' && next?.count === best.count) {
    const other = next.delimiter === '\t' ? 'tab' : `'${next.delimiter}'`;
    throw invalid(`${file.name}: both ',' and ${other} divide its lines evenly; choose with --delimiter`);
  }
  return best?.delimiter ?? candidates[0]!;
}

const isRemark = ({ fields }: CsvRecord): boolean => /^#[ #]/.test(fields[0] ?? '');

function headerIndex(records: readonly CsvRecord[]): number {
  const remarks = records.findIndex((record) => !isRemark(record));
  const { width } = usualWidth(records.slice(Math.max(0, remarks)));
  // A remark may have separators in its text, and a header may start with #.
  const counts = records
    .slice(0, MOST_TITLE_RECORDS)
    .map((record, i) => (i < remarks && record.fields.length !== width ? 0 : filled(record)));
  const used = Math.min(width, Math.max(...records.map(filled)));
  // Details of an export may be as wide as half the table, but an empty line then parts them from the header.
  const afterGap = counts.findIndex(
    (count, i) =>
      counts[i - 1] === 0 && counts.slice(0, i).every((above) => above < Math.min(count, 3)) && count >= used,
  );
  const wide = counts.findIndex((count) => count * 2 > used);
  // A header may leave its first cell empty, above the rows' labels.
  const labelled = counts.findIndex(
    (count, i) => count > 0 && count === used - 1 && records[i]!.fields.length === width && !records[i]!.fields[0],
  );
  if (labelled >= 0 && (labelled < wide || wide < 0)) return labelled;
  return afterGap >= 0 ? afterGap : wide >= 0 ? wide : records.findIndex(filled);
}
