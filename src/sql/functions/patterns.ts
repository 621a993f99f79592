import { quoteText } from '../../engine/sql-text.ts';
import { types } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import { INT, type Invocation, integerConstant, type ScalarFunction, TEXT, textConstant, typed } from './definition.ts';
import { compileRegex, type Regex } from './java-regex.ts';

function checkEscape(escaper: string | undefined): void {
  if (escaper !== undefined && escaper.length !== 1) throw invalid(`ESCAPE takes one character, not '${escaper}'`);
}

/** Rewrites each character of a pattern. `escapable` lists those that the escape character may precede. */
function rewrite(
  pattern: string,
  escaper: string | undefined,
  escapable: string,
  convert: (character: string, escaped: boolean) => string,
): string {
  checkEscape(escaper);
  const characters = Array.from(pattern);
  let result = '';
  for (let i = 0; i < characters.length; i++) {
    const escaped = characters[i] === escaper;
    const character = characters[escaped ? ++i : i];
    if (character === undefined || (escaped && !(escapable + escaper).includes(character))) {
      throw invalid(
        `in the pattern '${pattern}', the escape character must be followed by itself or one of ${escapable}`,
      );
    }
    result += convert(character, escaped);
  }
  return result;
}

/** The same LIKE pattern with a backslash as its escape character. */
function standardLike(pattern: string, escaper?: string): string {
  return rewrite(pattern, escaper, '%_', (c, escaped) => (c === '\\' || (escaped && '%_'.includes(c)) ? `\\${c}` : c));
}

function likeSql([text, pattern, escaper]: string[], script: () => string, { args }: Invocation): string {
  if (escaper === undefined) return `(${text} LIKE ${pattern})`;
  const [known, knownEscape] = [textConstant(args[1]), textConstant(args[2])];
  if (known === undefined || knownEscape === undefined) return script();
  const standard = standardLike(known, knownEscape);
  return `(${text} LIKE ${quoteText(standard)}${standard.includes('\\') ? " ESCAPE '\\'" : ''})`;
}

const quoteInRegex = (character: string): string => (/[^\w\P{ASCII}]/u.test(character) ? `\\${character}` : character);
const WILDCARDS: Readonly<Record<string, string>> = { '%': '(?s:.*)', _: '(?s:.)' };

function likeRegex(pattern: string, escaper?: string): string {
  return `\\A${rewrite(pattern, escaper, '%_', (c, escaped) => (escaped ? undefined : WILDCARDS[c]) ?? quoteInRegex(c))}\\z`;
}

const SIMILAR_CLASSES: Readonly<Record<string, string>> = {
  ALPHA: '\\p{Alpha}',
  UPPER: '\\p{Upper}',
  LOWER: '\\p{Lower}',
  DIGIT: '\\d',
  SPACE: ' ',
  WHITESPACE: '\\s',
  ALNUM: '\\p{Alnum}',
};

function similarRegex(pattern: string, escaper?: string): string {
  let depth = 0;
  const regex = rewrite(pattern, escaper, '[]()|^-+*_%?{}', (c, escaped) => {
    if (escaped || c === '\\' || c === '$') return quoteInRegex(c);
    depth += c === '[' ? 1 : c === ']' && depth > 0 ? -1 : 0;
    return (depth === 0 && WILDCARDS[c]) || c;
  });
  const whole = `\\A(?:${regex.replace(/\[:(\w+):\]/g, (all, name: string) => SIMILAR_CLASSES[name.toUpperCase()] ?? all)})\\z`;
  if (!compileRegex(whole)) throw invalid(`'${pattern}' is not a valid pattern for SIMILAR TO`);
  return whole;
}

function matches(text: string, pattern: string): boolean {
  const regex = compileRegex(pattern);
  return regex !== undefined && pattern !== '' && text.search(regex.script) >= 0;
}

/** `native` gives SQL for a constant pattern that the engine can run, or undefined if it cannot serve this call. */
function regexSql(
  text: string,
  pattern: string | undefined,
  script: () => string,
  native: (pattern: string, regex: Regex) => string | undefined,
): string {
  const regex = pattern ? compileRegex(pattern) : undefined;
  const sql = regex?.native === undefined ? undefined : native(quoteText(regex.native), regex);
  if (sql === undefined) return script();
  return regex!.asciiOnly ? `CASE WHEN regexp_matches(${text}, '[^ -~]') THEN ${script()} ELSE ${sql} END` : sql;
}

export const PATTERNS: readonly ScalarFunction[] = [
  {
    syntax: 'text [NOT] LIKE pattern [ESCAPE character]',
    names: ['LIKE'],
    description: 'Whether the whole text matches: `%` stands for any characters and `_` for one.',
    resolve: typed({
      takes: [TEXT, TEXT, TEXT],
      optional: 1,
      returns: types.boolean,
      evaluate: (text: string, pattern: string, escaper?: string) => matches(text, likeRegex(pattern, escaper)),
      sql: likeSql,
    }),
  },
  {
    syntax: 'text [NOT] SIMILAR TO pattern [ESCAPE character]',
    names: ['SIMILAR'],
    description: 'Like LIKE, with the alternatives, repeats and classes of regular expressions too.',
    resolve: typed({
      takes: [TEXT, TEXT, TEXT],
      optional: 1,
      returns: types.boolean,
      evaluate: (text: string, pattern: string, escaper?: string) => matches(text, similarRegex(pattern, escaper)),
      sql([text], script, { args }) {
        const [pattern, escaper] = [textConstant(args[1]), textConstant(args[2])];
        if (pattern === undefined || (args.length === 3 && escaper === undefined)) return script();
        return regexSql(text!, similarRegex(pattern, escaper), script, (regex) => `regexp_matches(${text}, ${regex})`);
      },
    }),
  },
  {
    syntax: 'REGEXP(text, pattern)',
    description:
      "Whether some part of the text matches one of Java's regular expressions. FALSE if the pattern is not valid.",
    resolve: typed({
      takes: [TEXT, TEXT],
      returns: types.boolean,
      evaluate: matches,
      sql: ([text], script, { args }) =>
        regexSql(text!, textConstant(args[1]), script, (regex) => `regexp_matches(${text}, ${regex})`),
    }),
  },
  {
    syntax: 'REGEXP_EXTRACT(text, pattern [, group])',
    description: 'The first match, or one of its groups; NULL if there is none.',
    resolve: typed({
      takes: [TEXT, TEXT, INT],
      optional: 1,
      returns: types.string,
      nullable: true,
      evaluate(text: string, pattern: string, group = 0) {
        const regex = compileRegex(pattern);
        const wanted = regex?.groups[group];
        if (!regex || !wanted) return null;
        const [first] = text.matchAll(regex.script);
        return first?.[wanted.index] ?? null;
      },
      sql: ([text], script, { args }) =>
        regexSql(text!, textConstant(args[1]), script, (regex, { groups }) => {
          const group = args.length === 2 ? 0 : (integerConstant(args[2]) ?? -1);
          // The engine gives empty text for no match too.
          return group <= 9 && groups[group]?.mayBeEmpty === false
            ? `nullif(regexp_extract(${text}, ${regex}, ${group}), '')`
            : undefined;
        }),
    }),
  },
  {
    syntax: 'REGEXP_REPLACE(text, pattern, replacement)',
    description: 'Replaces every match. The replacement is plain text: `$1` has no special meaning.',
    resolve: typed({
      takes: [TEXT, TEXT, TEXT],
      returns: types.string,
      nullable: true,
      evaluate(text: string, pattern: string, replacement: string) {
        const regex = compileRegex(pattern);
        return regex ? text.replace(regex.script, () => replacement) : null;
      },
      sql: ([text, , replacement], script, { args }) =>
        regexSql(text!, textConstant(args[1]), script, (regex, { groups }) =>
          groups[0]!.mayBeEmpty
            ? undefined
            : `regexp_replace(${text}, ${regex}, replace(${replacement}, '\\', '\\\\'), 'g')`,
        ),
    }),
  },
];
