import type { SessionState } from '../../binlog/events.ts';

export interface Token {
  /** A `name` is quoted, or follows a dot. `bytes` is a hexadecimal literal, and its text the digits. */
  readonly kind: 'word' | 'name' | 'string' | 'bytes' | 'number' | 'symbol' | 'end';
  /** Without quotes and their escapes. */
  readonly text: string;
  /** What the grammar matches: a word in upper case, or a symbol. Empty for other tokens. */
  readonly key: string;
  readonly start: number;
  readonly end: number;
}

export type Quoting = Pick<SessionState, 'ansiQuotes' | 'noBackslashEscapes'>;

const BLANK = /[ \t-\r]+|(?:#|--(?=[\0- ]|$))[^\n]*/y;
/** It holds code. The server blanks the `!` of those that it passed over, before it logs the statement. */
const VERSIONED_COMMENT = /\/\*!(?:\d{6}(?=\s)|\d{5})?/y;
const WORD = /[\w$\x80-\uffff]+/y;
const NUMBER = /(?:\d+(?:\.\d*)?|\.\d+)e[+-]?\d+|\d*\.\d+|\d+\.|\d+(?![\w$\x80-\uffff])/iy;
const BYTES = /[xX]'([\da-fA-F]*)'|0x([\da-fA-F]+)(?![\w$\x80-\uffff])/y;
export const ESCAPES: Readonly<Record<string, string>> = {
  0: '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  '%': '\\%',
  _: '\\_',
};

/** Cuts a statement into tokens, of which the last is an `end`. It never fails. */
export function tokenize(sql: string, quoting: Quoting): Token[] {
  const tokens: Token[] = [];
  let inVersionedComment = false;
  for (let at = 0; at < sql.length; ) {
    const blank = matchAt(BLANK, sql, at)?.[0];
    const opening = matchAt(VERSIONED_COMMENT, sql, at)?.[0];
    if (blank !== undefined) at += blank.length;
    else if (opening !== undefined) [at, inVersionedComment] = [at + opening.length, true];
    else if (inVersionedComment && sql.startsWith('*/', at)) [at, inVersionedComment] = [at + 2, false];
    else if (sql.startsWith('/*', at)) {
      const close = sql.indexOf('*/', at + 2);
      at = close < 0 ? sql.length : close + 2;
    } else {
      const token = tokenAt(sql, at, tokens.at(-1), quoting);
      tokens.push(token);
      at = token.end;
    }
  }
  while (tokens.at(-1)?.key === ';') tokens.pop();
  tokens.push({ kind: 'end', text: '', key: '', start: sql.length, end: sql.length });
  return tokens;
}

function tokenAt(sql: string, start: number, previous: Token | undefined, quoting: Quoting): Token {
  const token = (kind: Token['kind'], written: string, key = '', text = written): Token => ({
    kind,
    text,
    key,
    start,
    end: start + written.length,
  });
  const char = sql[start]!;
  if (char === '`' || (char === '"' && quoting.ansiQuotes)) return quoted('name', sql, start, false);
  if (char === "'" || char === '"') return quoted('string', sql, start, !quoting.noBackslashEscapes);

  const word = matchAt(WORD, sql, start)?.[0];
  const touches = previous?.end === start;
  if (word !== undefined && touches && previous.key === '.') return token('name', word);
  if (char === '.' && touches && (previous.kind === 'word' || previous.kind === 'name'))
    return token('symbol', '.', '.');
  const bytes = matchAt(BYTES, sql, start);
  if (bytes) return token('bytes', bytes[0], '', bytes[1] ?? bytes[2]);
  const number = matchAt(NUMBER, sql, start);
  if (number) return token('number', number[0]);
  if (word === undefined) return token('symbol', char, char);
  // Other letters, such as the dotless i, would turn into those of a keyword.
  return token('word', word, /^\w+$/.test(word) ? word.toUpperCase() : '');
}

function quoted(kind: 'name' | 'string', sql: string, start: number, backslashes: boolean): Token {
  const quote = sql[start];
  let text = '';
  for (let at = start + 1; at < sql.length; at++) {
    const char = sql[at]!;
    if (char === '\\' && backslashes) text += ESCAPES[sql[++at] ?? ''] ?? sql[at];
    else if (char !== quote) text += char;
    else if (sql[at + 1] === quote) text += sql[++at];
    else return { kind, text, key: '', start, end: at + 1 };
  }
  return { kind: 'symbol', text: sql.slice(start), key: '', start, end: sql.length };
}

function matchAt(pattern: RegExp, sql: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(sql);
}
