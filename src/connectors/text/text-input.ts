// The engine parses text files in one parallel pass that knows no line numbers. If that pass fails, a second one
// numbers the records of each file in turn, and so finds the place.
import { raise } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { exactPath } from '../../files/exact-path.ts';
import { types } from '../../types/data-type.ts';
import { invalid, type LochanError, messageOf } from '../../types/errors.ts';
import { MAX_RECORD_BYTES, type TextFile } from './text-file.ts';

/** Files of one format, split into records but not yet into values. */
export interface TextInput {
  /** A query of all records in order: the format's columns, `file` (an index into `files`), and `record`, always 0. */
  readonly sql: string;
  readonly files: readonly InputFile[];
}

export interface InputFile {
  /** Like `TextInput.sql` for this file alone, with `record` counting from 1. */
  readonly numbered: string;
  /** Such as `orders.csv, line 7`. */
  placeOf(record: number): Promise<string>;
  /** Throws if the file cannot be split into records. */
  checkStructure(): Promise<void>;
}

const BAD_RECORD = /^bad record (\d+): (.*)/s;
const READER_ERROR = /^(CSV Error|The CSV|Malformed JSON|Invalid unicode)|\bCSV Reader\b|maximum line size/i;

/** The failure came from a text file's content, and nobody has found its place yet. */
export function isTextFault({ message }: Error): boolean {
  return BAD_RECORD.test(message) || READER_ERROR.test(message);
}

/** Fails the query, in a scope that has the column `record`. `problem` is an expression. */
export function fault(problem: string): string {
  return raise(`'bad record ' || record || ': ' || ${problem}`);
}

/** The start of a text, in quotes, for a message. */
export function excerpt(text: string): string {
  return `'''' || left(${text}, 80) || CASE WHEN length(${text}) > 80 THEN '…''' ELSE '''' END`;
}

/** The engine's CSV reader on exactly these files, with no guessing. */
export function readCsv(files: readonly TextFile[], columns: readonly string[], settings: string): string {
  const paths = files.map((file) => exactPath(file.path));
  const declared = columns.map((name) => `${name}: 'VARCHAR'`);
  return `read_csv([${paths}], columns = {${declared}}, ${settings}, auto_detect = false, header = false,
    compression = 'none', hive_partitioning = false, max_line_size = ${MAX_RECORD_BYTES}, buffer_size = ${MAX_RECORD_BYTES})`;
}

/** `decode` of the input's records. A failure of that query will name its file and line. */
export function decodeText(work: Work, input: TextInput, decode: (records: string) => string): string {
  work.explainFailures(async (error) => {
    if (!isTextFault(error)) return undefined;
    work.step('finding the bad line');
    for (const file of input.files) {
      const explained = await explain(work, file, decode(file.numbered));
      if (explained) return explained;
    }
    return undefined;
  });
  return decode(input.sql);
}

async function explain(work: Work, file: InputFile, query: string): Promise<LochanError | undefined> {
  try {
    await work.run(`SELECT max(hash(COLUMNS(*))) FROM (${query})`);
    return undefined;
  } catch (error) {
    work.signal.throwIfAborted();
    const [, record, problem] = BAD_RECORD.exec(messageOf(error)) ?? [];
    if (record !== undefined) return invalid(`${await file.placeOf(Number(record))}: ${problem}`);
    return file.checkStructure().then(
      () => undefined,
      (damage: LochanError) => damage,
    );
  }
}

/** The place of the first record that `filter` keeps. */
export async function findRecord(work: Work, input: TextInput, filter: (records: string) => string): Promise<string> {
  for (const file of input.files) {
    const [found] = await work.rows(`SELECT record FROM (${filter(file.numbered)}) LIMIT 1`, [types.bigint]);
    if (found) return file.placeOf(Number(found[0]));
  }
  return 'the file';
}
