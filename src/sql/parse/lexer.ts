import type { Position } from '../../types/errors.ts';

type TokenKind =
  | 'word'
  | 'quoted'
  | 'string'
  | 'number'
  | 'symbol'
  | 'variable'
  | 'parameter'
  /** A quote or comment that is never closed. */
  | 'unclosed'
  | 'end';

export interface Token extends Position {
  readonly kind: TokenKind;
  /** Without quotes and their escapes. */
  readonly text: string;
  /** What the grammar matches: a word in upper case, or a symbol. Empty for other tokens. */
  readonly key: string;
  readonly start: number;
  readonly end: number;
}

const BLANK = /\s+|(?:--|\/\/)[^\n\r]*/y;
const WORD = /[\p{L}_$][\p{L}\p{M}\p{N}_$]*/uy;
const NUMBER = /(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?/y;
const VARIABLE = /\$\{[\w.-]+\}/y;
const SYMBOL = /<>|<=|>=|!=|=>|\|\||\/\*\+|./suy;

/** Cuts text into tokens. It never fails: what is no token becomes one that the grammar rejects. */
export class Lexer {
  private offset = 0;
  private line = 1;
  private lineStart = 0;
  private nextNewline: number;
  private inHint = false;

  constructor(private readonly text: string) {
    this.nextNewline = text.indexOf('\n');
  }

  next(): Token {
    const { text } = this;
    while (this.offset < text.length) {
      const char = text[this.offset]!;
      if (char === ' ') this.offset++;
      else if (char === ',' || char === '(' || char === ')') return this.token('symbol', this.offset + 1, char, char);
      else if (char === "'") return this.enclosed('string', char);
      else if (char === '`') return this.enclosed('quoted', char);
      else if (text.startsWith('/*', this.offset) && text[this.offset + 2] !== '+') {
        const close = text.indexOf('*/', this.offset + 2);
        if (close < 0) return this.token('unclosed', text.length, '/*');
        this.offset = close + 2;
      } else {
        const blank = this.match(BLANK);
        if (!blank) return this.unquoted();
        this.offset += blank.length;
      }
    }
    return this.token('end', text.length, '');
  }

  private unquoted(): Token {
    const { offset } = this;
    const number = this.match(NUMBER);
    if (number) return this.token('number', offset + number.length, number);
    const variable = this.match(VARIABLE);
    if (variable) return this.token('variable', offset + variable.length, variable.slice(2, -1));
    const word = this.match(WORD);
    if (word) return this.token('word', offset + word.length, word, word.toUpperCase());
    const symbol = this.inHint && this.text.startsWith('*/', offset) ? '*/' : this.match(SYMBOL)!;
    if (symbol === '?') return this.token('parameter', offset + 1, symbol);
    if (symbol === '/*+' || symbol === '*/') this.inHint = symbol === '/*+';
    return this.token('symbol', offset + symbol.length, symbol, symbol);
  }

  private enclosed(kind: TokenKind, quote: string): Token {
    let close = this.text.indexOf(quote, this.offset + 1);
    while (close >= 0 && this.text[close + 1] === quote) close = this.text.indexOf(quote, close + 2);
    if (close < 0) return this.token('unclosed', this.text.length, quote);
    return this.token(kind, close + 1, this.text.slice(this.offset + 1, close).replaceAll(quote + quote, quote));
  }

  private match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.offset;
    return pattern.test(this.text) ? this.text.slice(this.offset, pattern.lastIndex) : undefined;
  }

  private token(kind: TokenKind, end: number, text: string, key = ''): Token {
    const start = this.offset;
    while (this.nextNewline >= 0 && this.nextNewline < start) {
      this.line++;
      this.lineStart = this.nextNewline + 1;
      this.nextNewline = this.text.indexOf('\n', this.lineStart);
    }
    this.offset = end;
    return { kind, text, key, start, end, line: this.line, column: start - this.lineStart + 1 };
  }
}

export function positionOf({ line, column }: Position): Position {
  return { line, column };
}
