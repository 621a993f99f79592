// Finding text in text, and splitting it.
import { mapOf } from '../../expr/cast-datum.ts';
import { isInteger, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { INT, type ScalarFunction, TEXT, textConstant, typed } from './definition.ts';
import { compileRegex } from './java-regex.ts';
import { wellFormed } from './text.ts';
import { urlPart } from './url.ts';

/** Counts characters from 1; 0 if there is no match at or after `from`. */
function locate(search: string, text: string, from = 1): number {
  if (search === '') return 1;
  const characters = Array.from(text);
  const found = text.indexOf(search, characters.slice(0, Math.max(from - 1, 0)).join('').length);
  return found < 0 ? 0 : Array.from(text.slice(0, found)).length + 1;
}

function instr(text: string, search: string, from = 1, occurrence = 1): number {
  if (occurrence <= 0) throw invalid('the occurrence that INSTR looks for must be positive');
  if (from < 0) {
    const [characters, wanted] = [Array.from(text).reverse(), Array.from(search).reverse()];
    const found = instr(characters.join(''), wanted.join(''), -from, occurrence);
    return found && characters.length + 2 - found - wanted.length;
  }
  if (from === 0 || search === '') return Math.sign(from);
  let found = locate(search, text, from);
  for (let seen = 1; seen < occurrence && found > 0; seen++) found = locate(search, text, found + 1);
  return found;
}

function splitIndex(text: string, separator: string | number, index: number): string | null {
  if (text === '' || (typeof separator === 'number' && (separator < 1 || separator > 255))) return null;
  return text.split(typeof separator === 'number' ? String.fromCharCode(separator) : separator || /\s/)[index] ?? null;
}

/** `matchAll` copies its expression on each call, which a plain character does not need. */
function matchesOf(text: string, pattern: string, regex: RegExp): Iterable<{ index: number; 0: string }> {
  if (!/^[\w ,;:=&/#@~-]$/.test(pattern)) return text.matchAll(regex);
  const matches = [];
  for (let index = text.indexOf(pattern); index >= 0; index = text.indexOf(pattern, index + 1))
    matches.push({ index, 0: pattern });
  return matches;
}

/** As Java's `split`: without a limit, empty parts at the end are dropped. */
function splitByRegex(text: string, pattern: string, limit = Number.POSITIVE_INFINITY): string[] {
  const regex = compileRegex(pattern);
  if (!regex) throw invalid(`the delimiter '${pattern}' is not a valid regular expression`);
  const parts: string[] = [];
  let start = 0;
  for (const match of matchesOf(text, pattern, regex.script)) {
    if (parts.length + 1 >= limit) break;
    if (match.index === 0 && match[0] === '') continue;
    parts.push(text.slice(start, match.index));
    start = match.index + match[0].length;
  }
  parts.push(text.slice(start));
  while (!Number.isFinite(limit) && parts.at(-1) === '') parts.pop();
  return parts;
}

function textToMap(text: string, between = ',', within = '='): Datum {
  const entries = splitByRegex(text, between).map((pair) => {
    const sides = splitByRegex(pair, within, 2);
    return sides.length === 2 ? sides : [pair, null];
  });
  return mapOf(entries);
}

export const TEXT_SEARCH: readonly ScalarFunction[] = [
  {
    syntax: 'POSITION(search IN text [FROM start]), LOCATE(search, text [, start])',
    description: 'The position of the first occurrence, from 1; 0 if there is none.',
    resolve: typed({
      takes: [TEXT, TEXT, INT],
      optional: 1,
      returns: types.int,
      evaluate: locate,
      sql: ([search, text, from], script) => (from ? script() : `CAST(instr(${text}, ${search}) AS INTEGER)`),
    }),
  },
  {
    syntax: 'INSTR(text, search [, start [, occurrence]])',
    description: 'Like LOCATE. A negative start searches backward from the end.',
    resolve: typed({
      takes: [TEXT, TEXT, INT, INT],
      optional: 2,
      returns: types.int,
      evaluate: instr,
      sql: ([text, search, from], script) => (from ? script() : `CAST(instr(${text}, ${search}) AS INTEGER)`),
    }),
  },
  {
    syntax: 'SPLIT_INDEX(text, separator, index)',
    description: 'One part of the split text, counting from 0; NULL if there is no such part.',
    resolve: typed({
      takes: [TEXT, (type) => (isInteger(type) ? types.int : TEXT(type)), INT],
      returns: types.string,
      nullable: true,
      evaluate: splitIndex,
      sql: ([text, separator, index], script, { args }) =>
        textConstant(args[1])
          ? `CASE WHEN ${index} >= 0 THEN string_split(nullif(${text}, ''), ${separator})[CAST(${index} AS BIGINT) + 1] END`
          : script(),
    }),
  },
  {
    syntax: 'SPLIT(text, separator)',
    description: 'The parts as an array. An empty separator splits into characters.',
    resolve: typed({
      takes: [TEXT, TEXT],
      returns: types.array(types.string),
      evaluate: (text: string, separator: string) => (text === '' ? [] : text.split(separator).map(wellFormed)),
      sql: ([text, separator], script, { args }) =>
        textConstant(args[1])
          ? `CASE WHEN ${text} = '' THEN [] ELSE string_split(${text}, ${separator}) END`
          : script(),
    }),
  },
  {
    syntax: 'STR_TO_MAP(text [, between, within])',
    description: 'A map from text such as `a=1,b=2`. Both delimiters are regular expressions.',
    resolve: typed({
      takes: [TEXT, TEXT, TEXT],
      optional: 2,
      returns: types.map(types.string, types.string),
      nullable: true,
      evaluate: textToMap,
    }),
  },
  {
    syntax: 'PARSE_URL(url, part [, key])',
    description: 'The HOST, PATH, QUERY, REF, PROTOCOL, FILE, AUTHORITY or USERINFO of a URL, or one key of its QUERY.',
    resolve: typed({
      takes: [TEXT, TEXT, TEXT],
      optional: 1,
      returns: types.string,
      nullable: true,
      evaluate: urlPart,
    }),
  },
];
