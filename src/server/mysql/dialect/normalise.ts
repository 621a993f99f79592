// MySQL's way to write strings and comments, turned into Flink's. Drivers escape values by MySQL's rules, so these
// alone must decide where a string ends. Lines stay where they are.

import { isUtf8 } from 'node:buffer';
import { ESCAPES } from '../../../connectors/mysql/schema/parse/tokens.ts';
import { backquote } from '../../../types/data-type.ts';
import { invalid } from '../../../types/errors.ts';
import { quoteString } from '../../../types/scalar-text.ts';
import { CODES, PortError } from '../errors.ts';

export interface Modes {
  /** Double quotes hold names, not strings. */
  readonly ansiQuotes: boolean;
  readonly backslashEscapes: boolean;
}

/** An opening quote with its prefix, a comment, a hexadecimal literal, or what only Flink takes for a comment. */
const SPECIAL =
  /(?<![\w$\x80-\xff])(?:_(binary|utf8mb[34]|utf8)[ \t]*(?=['"])|0x([\da-f]+)(?![\w$\x80-\xff]))|['"`]|(?:#|--(?=[\0- ]|$))[^\n]*|\/\*|\*\/|-(?=-)|\/(?=\/)/gi;

const blank = (text: string): string => text.replace(/[^\n]+/g, (line) => ' '.repeat(line.length));
const hexLiteral = (bytes: string): string => `X'${Buffer.from(bytes, 'latin1').toString('hex')}'`;

/** It works on bytes, since drivers put binary values between quotes as they are. */
export function normalise(request: Buffer, modes: Modes): string {
  const text = request.toString('latin1');
  const parts: string[] = [];
  let at = 0;
  let isBinary = false;
  /** What ends the comment that MySQL reads, if one is open. */
  let closing: string | undefined;
  for (;;) {
    SPECIAL.lastIndex = at;
    const match = SPECIAL.exec(text);
    parts.push(text.slice(at, match?.index));
    if (!match) break;
    const [found, characterSet, digits] = match;
    at = match.index + found.length;
    if (characterSet) {
      isBinary = characterSet.toLowerCase() === 'binary';
      parts.push(blank(found));
    } else if (digits) {
      parts.push(`X'${digits.length % 2 === 1 ? '0' : ''}${digits}'`);
    } else if (`'"\``.includes(found)) {
      const isName = found === '`' || (found === '"' && modes.ansiQuotes);
      const [value, end] = quoted(text, at, found, modes.backslashEscapes && !isName);
      const isText = !isBinary && (isName || isUtf8(Buffer.from(value, 'latin1')));
      // Without the space, two neighbours could read as one with a quote inside.
      const gap = /['"`]/.test(text[end] ?? '') || /^(_|0x)/i.test(text.slice(end, end + 2)) ? ' ' : '';
      parts.push((isName ? backquote(value) : isText ? quoteString(value) : ` ${hexLiteral(value)}`) + gap);
      [at, isBinary] = [end, false];
    } else if (found === '/*') {
      const [opening = ''] = /^(\+|!\d{0,6})/.exec(text.slice(at, at + 7)) ?? [];
      const end = opening ? at + opening.length : closeOf(text, at);
      if (opening) closing = opening === '+' ? '*/' : '  ';
      parts.push(opening === '+' ? '/*+' : blank(text.slice(match.index, end)));
      at = end;
    } else if (found === '*/') {
      parts.push(closing ?? '*');
      // Outside a comment, the slash may open one.
      if (closing === undefined) at--;
      closing = undefined;
    } else {
      parts.push(found === '-' || found === '/' ? `${found} ` : blank(found));
    }
  }
  const bytes = Buffer.from(parts.join(''), 'latin1');
  if (!isUtf8(bytes)) throw invalid('the statement is not in UTF-8; connect with the character set utf8mb4');
  return bytes.toString();
}

function closeOf(text: string, from: number): number {
  const close = text.indexOf('*/', from);
  if (close < 0) throw new PortError(CODES.syntax, 'a comment is never closed');
  return close + 2;
}

/** The value between quotes, and the place after them. */
function quoted(text: string, start: number, quote: string, hasEscapes: boolean): [value: string, end: number] {
  const parts: string[] = [];
  for (let from = start, at = start; at < text.length; at++) {
    const character = text[at];
    if (character !== quote && !(hasEscapes && character === '\\')) continue;
    parts.push(text.slice(from, at));
    const next = text[++at] ?? '';
    if (character === quote && next !== quote) return [parts.join(''), at];
    parts.push(character === quote ? quote : (ESCAPES[next] ?? next));
    from = at + 1;
  }
  throw new PortError(CODES.syntax, `a ${quote} is never closed; a backslash in a string is written twice`);
}
