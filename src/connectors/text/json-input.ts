import type { Work } from '../../engine/work.ts';
import { lineError, MAX_RECORD_BYTES, type TextFile, textChunks } from './text-file.ts';
import { excerpt, fault, readCsv, type TextInput } from './text-input.ts';

export interface JsonLayout {
  /** Lines that are no JSON object are left out. */
  readonly lenient?: boolean | undefined;
  /** Every line is parsed, even if no value is taken from it. */
  readonly validate?: boolean;
}

// The engine's CSV reader serves as a line reader: unlike its JSON reader, it takes a byte-order mark and any line
// end, and it counts empty lines.
const LINES = `delim = '', quote = '', escape = '', strict_mode = false`;
const IS_OBJECT = `(starts_with(line, '{') OR regexp_matches(line, '^\\s*\\{'))`;
// Kafka's tombstones are dumped as `null`.
const IS_RECORD = `(starts_with(line, '{') OR NOT regexp_full_match(line, '\\s*(null)?\\s*'))`;

/** A condition that keeps each `line` with a JSON object. Where `validate` is false, a bad one may fail later. */
export function holdsObject(lenient: boolean | undefined, validate: boolean | string): string {
  const valid = `CASE WHEN ${lenient || validate} THEN json_valid(line) ELSE true END`;
  const advice = `CASE WHEN starts_with(ltrim(line), '[') THEN '; lochan load takes an array of objects'
    ELSE '; each record must be an object in strict JSON, with no comma or comment beside it' END`;
  const otherwise = lenient
    ? 'false'
    : fault(`'expected one whole JSON object, but found ' || ${excerpt('line')} || ${advice}`);
  return `CASE WHEN ${IS_OBJECT} AND ${valid} THEN true WHEN ${IS_RECORD} THEN ${otherwise} END`;
}

/** One JSON object a line, in the column `line`. */
export function jsonInput(work: Work, files: readonly TextFile[], layout: JsonLayout = {}): TextInput {
  const query = (some: readonly TextFile[], numbered: boolean): string => {
    const lines = `SELECT line, file_index::INTEGER AS file, ${numbered ? 'row_number() OVER ()' : 0} AS record
      FROM ${readCsv(some, ['line'], LINES)}`;
    return `SELECT * FROM (${lines}) WHERE ${holdsObject(layout.lenient, numbered || layout.validate === true)}`;
  };
  return {
    sql: query(files, false),
    files: files.map((file) => ({
      get numbered() {
        return query([file], true);
      },
      placeOf: async (record) => `${file.name}, line ${record}`,
      checkStructure: () => checkLines(work, file),
    })),
  };
}

async function checkLines(work: Work, file: TextFile): Promise<void> {
  let line = 1;
  let length = 0;
  for await (const piece of textChunks(work, file)) {
    const parts = piece.split('\n');
    length += Buffer.byteLength(parts[0]!);
    if (length >= MAX_RECORD_BYTES) throw lineError(file, line, 'the line is longer than 16 MB');
    line += parts.length - 1;
    if (parts.length > 1) length = Buffer.byteLength(parts.at(-1)!);
  }
}

const LONG_FRACTION = '[:,\\[]\\s*-?\\d[\\d.]{16}';
const TOKENS = '("(?:[^"\\\\]|\\\\.)*"|-?\\d+[^\\d.eE])|(-?\\d[\\d.]{16,}(?:[eE][+-]?\\d+)?)';

/** The engine reads a number with a fraction as a double. This puts those with more digits than that in quotes. */
export function keepDigits(json: string): string {
  // Each token gets two control characters, which JSON cannot hold; they stay apart only around a long number.
  const marked = `regexp_replace(${json}, '${TOKENS}', '\\1' || chr(1) || '\\2' || chr(2), 'g')`;
  const quoted = `replace(replace(replace(${marked}, chr(1) || chr(2), ''), chr(1), '"'), chr(2), '"')`;
  return `CASE WHEN regexp_matches(${json}, '${LONG_FRACTION}') THEN ${quoted} ELSE ${json} END`;
}
