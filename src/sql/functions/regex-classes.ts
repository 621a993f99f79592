// The character sets of Java's regular expressions, written as the inside of a class.
import { unsupported } from '../../types/errors.ts';

/** One character, safe anywhere in a pattern. */
function escapeCharacter(code: number): string {
  return /[a-zA-Z\d]/.test(String.fromCodePoint(code)) ? String.fromCodePoint(code) : `\\u{${code.toString(16)}}`;
}

/** From pairs of characters, each the ends of a range. */
function ranges(ends: string): string {
  return ends.replace(
    /(.)(.)/gs,
    (_, low: string, high: string) => `${escapeCharacter(low.charCodeAt(0))}-${escapeCharacter(high.charCodeAt(0))}`,
  );
}

export const LINE_ENDS = ranges('\n\n\r\r\x85\x85\u2028\u2029');

/** By the lower-case letter of their escapes, such as `\d`. */
export const SHORTHANDS: Readonly<Record<string, string>> = {
  d: ranges('09'),
  s: ranges('\t\r  '),
  w: ranges('azAZ09__'),
  h: ranges('\t\t  \xa0\xa0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000'),
  v: ranges('\n\r\x85\x85\u2028\u2029'),
};

const POSIX = new Map(
  Object.entries({
    Lower: 'az',
    Upper: 'AZ',
    ASCII: '\0\x7f',
    Alpha: 'azAZ',
    Digit: '09',
    Alnum: 'azAZ09',
    Punct: '!/:@[`{~',
    Graph: '!~',
    Print: ' ~',
    Blank: '\t\t  ',
    Cntrl: '\0\x1f\x7f\x7f',
    XDigit: '09afAF',
    Space: '\t\r  ',
  }),
);

const BINARY_PROPERTIES = new Map(
  Object.entries({
    alphabetic: 'Alphabetic',
    ideographic: 'Ideographic',
    letter: 'L',
    lowercase: 'Lowercase',
    uppercase: 'Uppercase',
    titlecase: 'Lt',
    punctuation: 'P',
    control: 'Cc',
    whitespace: 'White_Space',
    white_space: 'White_Space',
    digit: 'Nd',
  }),
);

/** The set that `\p{name}` stands for; undefined if Java has none of that name. */
export function property(name: string, ignoreCase: boolean): string | undefined {
  if (ignoreCase && (name === 'Lower' || name === 'Upper')) return property('Alpha', false);
  const posix = POSIX.get(name);
  if (posix) return ranges(posix);
  const category = /^(?:Is|gc=|general_category=)?([LMNPSZC][a-z]?)$/.exec(name)?.[1];
  if (category) return `\\p{${ignoreCase && /^L[ult]$/.test(category) ? 'LC' : category}}`;
  if (/^(In|blk=|block=|java)/.test(name))
    throw unsupported(`the class \\p{${name}} in a regular expression`, {
      remedy: 'give a category such as \\p{L}, or a range of characters',
    });
  const word = /^(?:Is|sc=|script=)(\w+)$/.exec(name)?.[1]?.toLowerCase();
  if (!word) return undefined;
  return `\\p{${BINARY_PROPERTIES.get(word) ?? `Script=${word.replace(/(?<![a-z])[a-z]/g, (letter) => letter.toUpperCase())}`}}`;
}

/** Above this, few characters have cases. */
const LAST_CASED = 0x24ff;

/** The characters from `low` to `high`, with their other cases if `folding` asks for them. */
export function characterRange(low: number, high: number, folding: 'none' | 'ascii' | 'unicode'): string {
  let set = low === high ? escapeCharacter(low) : `${escapeCharacter(low)}-${escapeCharacter(high)}`;
  const last = Math.min(high, folding === 'none' ? -1 : folding === 'ascii' ? 0x7f : Math.max(low, LAST_CASED));
  for (let code = low; code <= last; code++) {
    const character = String.fromCodePoint(code);
    for (const other of [character.toLowerCase(), character.toUpperCase()]) {
      if (other !== character && other.length === character.length) set += escapeCharacter(other.codePointAt(0)!);
    }
  }
  return set;
}
