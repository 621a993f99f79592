// SQL that takes typed values out of JSON. Each level is split into the texts of its parts, which are parsed in turn.

import { member } from '../../engine/relation.ts';
import { quoteText, selectList } from '../../engine/sql-text.ts';
import { jsonMemberSql } from '../../engine/variant-text.ts';
import { shareInLambdas, transformList } from '../../expr/share.ts';
import { containsType } from '../../files/parquet/convert-sql.ts';
import { type DataType, entryTypes, type Field, isNested, isText, isVariant, typeName } from '../../types/data-type.ts';
import { unsupported } from '../../types/errors.ts';
import { DOUBLE_DIGITS } from '../../types/floating.ts';
import { keepDigits } from './json-input.ts';
import { checked, type Parsing } from './parse-value.ts';
import { fault } from './text-input.ts';

interface KeyRule {
  /** A key that an object lacks is an error, not NULL. */
  readonly requireKeys?: boolean;
  /** The keys that a record may have. With this, any other is an error, and so is one that a ROW lacks. */
  readonly knownKeys?: readonly string[] | undefined;
}

export type JsonParsing = Parsing & KeyRule;

export const jsonPointer = (key: string): string => quoteText(`/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`);

/** A list of the texts that an object has under these keys. */
export function jsonMembers(json: string, keys: readonly string[]): string {
  return `json_extract_string(${json}, [${keys.map(jsonPointer)}])`;
}

export const jsonElements = (json: string): string => `json_extract_string(${json}, '$[*]')`;
export const isJson = (text: string, opener: '[' | '{'): string =>
  `starts_with(${text}, '${opener}') AND json_valid(${text})`;

const isWideDecimal = (type: DataType): boolean => type.kind === 'DECIMAL' && type.precision > DOUBLE_DIGITS;

/** The records' column `line`, ready to give values of these types with all their digits. */
export function exactLines(records: string, fields: readonly Field[]): string {
  if (!fields.some((field) => containsType(field.type, isWideDecimal))) return records;
  if (fields.some((field) => isVariant(field.type)))
    throw unsupported(`reading JSON into both a VARIANT and a DECIMAL of more than ${DOUBLE_DIGITS} digits`, {
      remedy: 'declare the VARIANT column STRING, and apply PARSE_JSON in the query',
    });
  return `SELECT * REPLACE (${keepDigits('line')} AS line) FROM (${records})`;
}

/** A query of the texts that the column `line` has under the fields' names, as `t0`, `t1`, …, then the columns `kept`. */
export function jsonTexts(records: string, fields: readonly Field[], keys: KeyRule, kept: string): string {
  const texts = fields.map(
    ({ name, type }, i) => `${isVariant(type) ? jsonMemberSql('line', name) : `parts[${i + 1}]`} AS t${i}`,
  );
  const parts = `SELECT *, ${membersOf('line', fields, keys, keys.knownKeys)} AS parts FROM (${records})`;
  return `SELECT ${texts}, record, ${kept} FROM (${parts})`;
}

/** Like `jsonTexts`, with values in `c0`, `c1`, …. */
export function jsonRows(records: string, fields: readonly Field[], parsing: JsonParsing, kept: string): string {
  if (fields.length === 0) return `SELECT ${kept} FROM (${records})`;
  const values = fields.map((field, i) => jsonValue(`t${i}`, field, parsing));
  return `SELECT ${selectList(values)}, ${kept} FROM (${jsonTexts(records, fields, parsing, kept)})`;
}

function membersOf(json: string, fields: readonly Field[], rule: KeyRule, known?: readonly string[]): string {
  const keys = fields.map((field) => field.name);
  if (rule.knownKeys) {
    const closed = `list_has_all([${(known ?? keys).map(quoteText)}], json_keys(${json}))`;
    return `CASE WHEN ${closed} THEN ${jsonMembers(json, keys)} ELSE ${fault("'an unknown key'")} END`;
  }
  if (!rule.requireKeys) return jsonMembers(json, keys);
  const absent = `list_filter([${keys.map(quoteText)}], lambda wanted: NOT list_contains(json_keys(${json}), wanted))[1]`;
  const failure = fault(`'the key ''' || ${absent} || ''' is missing'`);
  return `CASE WHEN ${absent} IS NULL THEN ${jsonMembers(json, keys)} ELSE ${failure} END`;
}

/** The text, which is JSON if the type is nested, as a value. */
export function jsonValue(text: string, field: Field, parsing: JsonParsing): string {
  const { name, type } = field;
  if (isNested(type) && containsType(type, isVariant))
    throw unsupported(`reading JSON into ${typeName(type)}`, { remedy: 'declare the whole column VARIANT' });
  const each = (list: string, suffix: string, element: DataType): string =>
    transformList(list, (item) => jsonValue(item, { name: name + suffix, type: element }, parsing));
  const nested = (opener: '[' | '{', value: string): string =>
    checked(text, `CASE WHEN ${isJson(text, opener)} THEN ${value} END`, field, parsing);
  switch (type.kind) {
    case 'ARRAY':
      return nested('[', each(jsonElements(text), '[]', type.element));
    case 'MAP':
    case 'MULTISET': {
      const [key, value] = entryTypes(type);
      if (!isText(key))
        throw unsupported(`${typeName(type)} in JSON, whose keys are text,`, { remedy: 'make its keys STRING' });
      const keys = `json_keys(${text})`;
      const entries = `map(${keys}, ${each(`json_extract_string(${text}, '$.*')`, '[]', value)})`;
      return nested('{', `CASE WHEN list_unique(${keys}) = len(${keys}) THEN ${entries} END`);
    }
    case 'ROW': {
      const members = (texts: string): string[] =>
        type.fields.map((part, i) => {
          const inner = { name: `${name}.${part.name}`, type: part.type };
          return `${member(i)}: ${jsonValue(`${texts}[${i + 1}]`, inner, parsing)}`;
        });
      return nested(
        '{',
        shareInLambdas([membersOf(text, type.fields, parsing)], (texts) => `{${members(texts)}}`),
      );
    }
    default:
      return checked(text, parsing.scalar(text, field), field, parsing);
  }
}
