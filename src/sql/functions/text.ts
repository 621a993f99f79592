// Functions that build and reshape text.
import { readDouble } from '../../expr/read-text.ts';
import {
  type DataType,
  isBinary,
  isFloating,
  isInteger,
  isNumeric,
  isText,
  MAX_LENGTH,
  types,
} from '../../types/data-type.ts';
import type { ScalarCall } from './call.ts';
import {
  ANY,
  BIGINT,
  INT,
  type Invocation,
  integerConstant,
  keyword,
  only,
  parameterTypes,
  type Resolver,
  type ScalarFunction,
  type Signature,
  TEXT,
  type Translation,
  translate,
  typed,
} from './definition.ts';

/** Plain ASCII goes to the engine, whose rules for other characters are not Java's. */
function ifAsciiSql(texts: readonly string[], native: string, script: () => string): string {
  return `CASE WHEN ${texts.map((text) => `strlen(${text}) <> length(${text})`).join(' OR ')} THEN ${script()} ELSE ${native} END`;
}

/** Java cuts text between UTF-16 units, and writes half of a character as a question mark. */
export function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, '?');
}

const lengthOf = (type: DataType): number => ('length' in type ? type.length : MAX_LENGTH);

/** A function whose result is no longer than the text at position `subject`. */
function cutting(definition: Signature & Omit<Translation, 'returns'>, subject = 0): Resolver {
  return (call) => {
    const parameters = parameterTypes(call, definition);
    return translate(call, parameters, { ...definition, returns: types.varchar(lengthOf(call.args[subject]!.type)) });
  };
}

/** A function whose result has the type of its one argument. */
function recasing(translation: Omit<Translation, 'returns'>): Resolver {
  return (call) => {
    const parameters = parameterTypes(call, { takes: [TEXT] });
    return translate(call, parameters, {
      ...translation,
      returns: isText(call.args[0]!.type) ? call.args[0]!.type : types.string,
    });
  };
}

/** The engine maps each character to one other; these have longer or contextual mappings, or newer ones. */
const SPECIAL_CASING = "'[ßİŉǰΐΰΣև\\x{1E96}-\\x{1E9E}\\x{1F50}-\\x{1FFF}\\x{FB00}-\\x{FB17}]'";

function changeCase(native: 'upper' | 'lower', evaluate: (text: string) => string): Resolver {
  return recasing({
    evaluate,
    sql: ([text], script) =>
      `CASE WHEN strlen(${text}) <> length(${text}) AND regexp_matches(${text}, ${SPECIAL_CASING}) THEN ${script()} ELSE ${native}(${text}) END`,
  });
}

function join(call: Invocation): ScalarCall {
  const binary = call.args.some((arg) => isBinary(arg.type));
  const parameters = parameterTypes(call, { takes: binary ? [only(isBinary), only(isBinary)] : [TEXT, TEXT] });
  const length = Math.min(lengthOf(call.args[0]!.type) + lengthOf(call.args[1]!.type), MAX_LENGTH);
  const fixed = call.args.every((arg) => arg.type.kind === 'CHAR');
  return translate(call, parameters, {
    returns: binary ? types.varbinary(length) : fixed ? types.char(length) : types.varchar(length),
    evaluate: binary ? undefined : (a: string, b: string) => a + b,
    sql: ([a, b]) => `(${a} || ${b})`,
  });
}

function substringSql([text = '', start = '', length]: string[], _: unknown, { args }: Invocation): string {
  const tail = length === undefined ? '' : `, ${length}`;
  if (integerConstant(args[1])! > 0 && (length === undefined || integerConstant(args[2])! >= 0))
    return `substring(${text}, ${start}${tail})`;
  const size = `length(${text})`;
  const first = `CASE WHEN ${start} = 0 THEN 1 WHEN ${start} < -${size} THEN ${size} + 1 ELSE ${start} END`;
  const part = `substring(${text}, ${first}${tail})`;
  return length === undefined ? part : `CASE WHEN ${length} >= 0 THEN ${part} END`;
}

function pad(side: 'lpad' | 'rpad'): Resolver {
  return typed({
    takes: [TEXT, INT, TEXT],
    returns: types.string,
    nullable: true,
    evaluate(text: string, length: number, padding: string) {
      if (length < 0 || padding === '') return null;
      return wellFormed(
        (side === 'lpad' ? text.padStart(length, padding) : text.padEnd(length, padding)).slice(0, length),
      );
    },
    sql: ([text, length, padding], script) =>
      `CASE WHEN ${length} >= 0 AND ${padding} <> '' THEN ${ifAsciiSql([text!, padding!], `${side}(${text}, ${length}, ${padding})`, script)} END`,
  });
}

const end = (side: 'left' | 'right'): Resolver =>
  cutting({
    takes: [TEXT, INT],
    nullable: true,
    sql: ([text, count]) => `${side}(${text}, CASE WHEN ${count} < 0 THEN 0 ELSE ${count} END)`,
  });

const trimEnd = (side: 'ltrim' | 'rtrim'): Resolver =>
  cutting({ takes: [TEXT, TEXT], optional: 1, sql: ([text, characters = "' '"]) => `${side}(${text}, ${characters})` });

function overlay(text: string, replacement: string, start: number, length = replacement.length): string {
  if (start <= 0 || start > text.length) return text;
  return wellFormed(text.slice(0, start - 1) + replacement + (length > 0 ? text.slice(start - 1 + length) : ''));
}

/** A test that is FALSE for NULL. Numbers pass it if `numbers` says so of their type. */
function textTest(numbers: (type: DataType) => boolean, translation: Omit<Translation, 'returns'>): Resolver {
  return (call) => {
    const [type] = parameterTypes(call, { takes: [(given) => (isNumeric(given) ? given : TEXT(given))] }) as [DataType];
    const result = { returns: types.boolean, nullable: false };
    if (isText(type)) return translate(call, [type], { ...result, ...translation });
    return translate(call, [type], { ...result, sql: ([number]) => `(${number} IS NOT NULL AND ${numbers(type)})` });
  };
}

export const TEXT_FUNCTIONS: readonly ScalarFunction[] = [
  { syntax: 'a || b', names: ['||'], description: 'Joins two texts or two binary values.', resolve: join },
  {
    syntax: 'CONCAT(text, …)',
    description: 'Joins texts; NULL if any is NULL.',
    resolve: typed({
      takes: [TEXT],
      repeats: true,
      returns: types.string,
      evaluate: (...texts: string[]) => texts.join(''),
      sql: (texts) => `(${texts.join(' || ')})`,
    }),
  },
  {
    syntax: 'CONCAT_WS(separator, text, …)',
    description: 'Joins the texts that are not NULL with a separator.',
    resolve: typed({
      takes: [TEXT],
      repeats: true,
      returns: types.string,
      sql: (texts) => `concat_ws(${texts.join(', ')}, NULL)`,
    }),
  },
  {
    syntax: 'CHAR_LENGTH(text), CHARACTER_LENGTH(text)',
    description: 'The number of characters.',
    resolve: typed({ takes: [TEXT], returns: types.int, sql: ([text]) => `CAST(length(${text}) AS INTEGER)` }),
  },
  { syntax: 'UPPER(text)', description: 'In upper case.', resolve: changeCase('upper', (text) => text.toUpperCase()) },
  { syntax: 'LOWER(text)', description: 'In lower case.', resolve: changeCase('lower', (text) => text.toLowerCase()) },
  {
    syntax: 'INITCAP(text)',
    description: 'Each run of ASCII letters and digits starts in upper case and goes on in lower case.',
    resolve: recasing({
      evaluate: (text: string) =>
        text.replace(/[a-zA-Z\d]+/g, (word) => word[0]!.toUpperCase() + word.slice(1).toLowerCase()),
    }),
  },
  {
    syntax: 'SUBSTRING(text FROM start [FOR length]), SUBSTR(text, start [, length])',
    description: 'The characters from `start`, which counts from 1, or from the end if it is negative.',
    resolve: cutting({ takes: [TEXT, INT, INT], optional: 1, nullable: true, sql: substringSql }),
  },
  { syntax: 'LEFT(text, count)', description: 'The first characters.', resolve: end('left') },
  { syntax: 'RIGHT(text, count)', description: 'The last characters.', resolve: end('right') },
  {
    syntax: 'TRIM([BOTH | LEADING | TRAILING] [characters] FROM text)',
    description: 'Removes spaces, or any of the given characters, from the ends.',
    resolve(call) {
      const side = { BOTH: 'trim', LEADING: 'ltrim', TRAILING: 'rtrim' }[
        keyword(call, 0, ['BOTH', 'LEADING', 'TRAILING'])
      ];
      return cutting(
        { takes: [ANY, TEXT, TEXT], sql: ([, characters, text]) => `${side}(${text}, ${characters})` },
        2,
      )(call);
    },
  },
  { syntax: 'LTRIM(text [, characters])', description: 'Trims the start.', resolve: trimEnd('ltrim') },
  { syntax: 'RTRIM(text [, characters])', description: 'Trims the end.', resolve: trimEnd('rtrim') },
  {
    syntax: 'LPAD(text, length, padding)',
    description: 'Pads at the start, or cuts, to a length.',
    resolve: pad('lpad'),
  },
  {
    syntax: 'RPAD(text, length, padding)',
    description: 'Pads at the end, or cuts, to a length.',
    resolve: pad('rpad'),
  },
  {
    syntax: 'REPEAT(text, count)',
    description: 'The text so many times over.',
    resolve: typed({ takes: [TEXT, INT], returns: types.string, sql: ([text, count]) => `repeat(${text}, ${count})` }),
  },
  {
    syntax: 'REVERSE(text)',
    description: 'The characters in reverse order.',
    resolve: typed({
      takes: [TEXT],
      returns: types.string,
      nullable: true,
      evaluate: (text: string) => Array.from(text).reverse().join(''),
      sql: ([text], script) => ifAsciiSql([text!], `reverse(${text})`, script),
    }),
  },
  {
    syntax: 'REPLACE(text, search, replacement)',
    description: 'Replaces every occurrence.',
    resolve: typed({
      takes: [TEXT, TEXT, TEXT],
      returns: types.string,
      evaluate: (text: string, search: string, replacement: string) =>
        wellFormed(text.replaceAll(search, () => replacement)),
      sql: (args, script, call) => {
        const native = `replace(${args.join(', ')})`;
        return call.args[1]!.constant ? native : `CASE WHEN ${args[1]} = '' THEN ${script()} ELSE ${native} END`;
      },
    }),
  },
  {
    syntax: 'OVERLAY(text PLACING replacement FROM start [FOR length])',
    description: 'Replaces `length` characters, by default as many as the replacement has.',
    resolve: typed({ takes: [TEXT, TEXT, INT, INT], optional: 1, returns: types.string, evaluate: overlay }),
  },
  {
    syntax: 'ASCII(text)',
    description: 'The first byte, as a signed number; 0 for empty text.',
    resolve: typed({
      takes: [TEXT],
      returns: types.int,
      evaluate: (text: string) => (text === '' ? 0 : Buffer.from(text).readInt8()),
      sql: ([text], script) => `CASE WHEN ascii(${text}) > 127 THEN ${script()} ELSE ascii(${text}) END`,
    }),
  },
  {
    syntax: 'CHR(code)',
    description: 'The character with this code modulo 256; empty for a negative code.',
    resolve: typed({
      takes: [BIGINT],
      returns: types.string,
      nullable: true,
      sql: ([code]) => `CASE WHEN ${code} < 0 THEN '' ELSE chr(CAST(${code} & 255 AS INTEGER)) END`,
    }),
  },
  {
    syntax: 'IS_DIGIT(text)',
    description: 'Whether the text consists of digits.',
    resolve: textTest(isInteger, { sql: ([text]) => `regexp_full_match(coalesce(${text}, ''), '\\p{Nd}+')` }),
  },
  {
    syntax: 'IS_ALPHA(text)',
    description: 'Whether the text consists of letters.',
    resolve: textTest(() => false, { sql: ([text]) => `regexp_full_match(coalesce(${text}, ''), '\\p{L}+')` }),
  },
  {
    syntax: 'IS_DECIMAL(text)',
    description: 'Whether the text is a number.',
    resolve: textTest((type) => isInteger(type) || isFloating(type), {
      takesNulls: true,
      evaluate: (text: string | null) =>
        text !== null && (/^[+-]?\p{Nd}+$/u.test(text) || readDouble(text) !== undefined),
    }),
  },
];
