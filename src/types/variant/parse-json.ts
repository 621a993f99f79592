/// <reference lib="es2024.string" />
// JSON straight from its bytes into a variant. `JSON.parse` would round long numbers and hide repeated keys.

import { copyBytes } from '../bytes/views.ts';
import { invalid, LochanError } from '../errors.ts';
import { VariantBuilder } from './builder.ts';
import { MOST_DIGITS, Primitive, requireDepth } from './encoding.ts';

const code = (character: string): number => character.charCodeAt(0);
const QUOTE = code('"');
const BACKSLASH = code('\\');
const COMMA = code(',');
const COLON = code(':');
const MINUS = code('-');
const PLUS = code('+');
const POINT = code('.');
const ZERO = code('0');
const SPACE = code(' ');
const OPEN_OBJECT = code('{');
const OPEN_ARRAY = code('[');
const EXPONENT = code('e');
const END = -1;
const SAFE_DIGITS = 15;
const MOST_KEYS_KEPT = 1024;
const WORDS = new Map((['null', 'true', 'false'] as const).map((word) => [code(word), word]));

class JsonParser {
  private readonly builder = new VariantBuilder();
  /** The keys of earlier texts, in order. */
  private readonly keys: { readonly text: string; readonly quoted: Buffer }[] = [];
  private keyCount = 0;
  private bytes: Buffer = Buffer.alloc(0);
  private start = 0;
  private end = 0;
  private at = 0;

  parse(bytes: Buffer, start: number, length: number, lastWins: boolean): Buffer {
    this.bytes = bytes;
    this.at = this.start = start;
    this.end = start + length;
    this.keyCount = 0;
    this.builder.begin();
    this.value(0);
    if (this.next() !== END) throw this.expected('the end');
    return this.builder.finish(lastWins);
  }

  private peek(): number {
    return this.at < this.end ? this.bytes[this.at]! : END;
  }

  /** The next byte that is no white space. */
  private next(): number {
    for (; ; this.at++) {
      const byte = this.peek();
      if (byte !== SPACE && byte !== 9 && byte !== 10 && byte !== 13) return byte;
    }
  }

  private value(depth: number): void {
    const first = this.next();
    if (first === OPEN_OBJECT || first === OPEN_ARRAY) {
      this.container(first, depth + 1);
      return;
    }
    if (first === QUOTE) this.string();
    else if (first === MINUS || isDigit(first)) this.number();
    else this.word(first);
    this.builder.scalar();
  }

  private container(opener: number, depth: number): void {
    requireDepth(depth);
    const { builder } = this;
    const mark = builder.mark();
    const closer = opener + 2;
    this.at++;
    for (let more = this.next() !== closer; more; ) {
      const key = opener === OPEN_OBJECT ? this.key() : undefined;
      this.value(depth);
      if (key !== undefined) builder.name(key);
      more = this.next() === COMMA;
      if (more) this.at++;
    }
    if (this.peek() !== closer) throw this.expected(`',' or '${String.fromCharCode(closer)}'`);
    this.at++;
    if (opener === OPEN_OBJECT) builder.object(mark);
    else builder.array(mark);
  }

  private key(): string {
    if (this.next() !== QUOTE) throw this.expected('a key in double quotes');
    const key = this.usualKey() ?? this.newKey();
    this.keyCount++;
    if (this.next() !== COLON) throw this.expected("':'");
    this.at++;
    return key;
  }

  /** Skips the key if it is the one that the text before had here. */
  private usualKey(): string | undefined {
    const { bytes, at } = this;
    const usual = this.keys[this.keyCount];
    if (!usual || at + usual.quoted.length > this.end) return undefined;
    const { quoted } = usual;
    for (let i = 1; i < quoted.length; i++) if (bytes[at + i] !== quoted[i]) return undefined;
    this.at += quoted.length;
    return usual.text;
  }

  private newKey(): string {
    const from = this.at;
    const text = this.skipString() ? this.unescaped(from) : this.bytes.toString('utf8', from + 1, this.at - 1);
    if (this.keyCount < MOST_KEYS_KEPT) {
      const quoted = Buffer.allocUnsafe(this.at - from);
      copyBytes(this.bytes, from, quoted.length, quoted, 0);
      this.keys[this.keyCount] = { text, quoted };
    }
    return text;
  }

  private string(): void {
    const from = this.at;
    if (this.skipString()) this.builder.scalars.text(this.unescaped(from));
    else this.builder.scalars.utf8(this.bytes, from + 1, this.at - from - 2);
  }

  /** True if the string has escapes. */
  private skipString(): boolean {
    const { bytes, end } = this;
    let hasEscapes = false;
    let at = this.at + 1;
    for (; at < end && bytes[at] !== QUOTE && bytes[at]! >= SPACE; at++) {
      if (bytes[at] !== BACKSLASH) continue;
      hasEscapes = true;
      at++;
    }
    this.at = Math.min(at, end);
    if (this.peek() !== QUOTE) throw this.expected('the closing quote');
    this.at++;
    return hasEscapes;
  }

  private unescaped(from: number): string {
    const text = parsedString(this.bytes.toString('utf8', from, this.at));
    if (text?.isWellFormed()) return text;
    this.at = from;
    throw this.expected('a string with valid escapes');
  }

  /** As in Paimon and Flink, a number is exact unless it has an exponent or more digits than a DECIMAL. */
  private number(): void {
    const { bytes } = this;
    const from = this.at;
    const sign = this.peek() === MINUS ? -1 : 1;
    if (sign < 0) this.at++;
    const first = this.at;
    if (this.peek() === ZERO) this.at++;
    else this.digits();
    let scale = 0;
    if (this.peek() === POINT) {
      this.at++;
      scale = this.digits();
    }
    if ((this.peek() | 0x20) === EXPONENT) {
      this.at++;
      if (this.peek() === PLUS || this.peek() === MINUS) this.at++;
      this.digits();
      this.inexact(from);
    } else if (this.at - first <= SAFE_DIGITS) {
      let unscaled = 0;
      for (let i = first; i < this.at; i++) if (bytes[i] !== POINT) unscaled = unscaled * 10 + (bytes[i]! - ZERO);
      this.builder.scalars.exact(sign * unscaled, scale);
    } else {
      const digits = bytes.toString('latin1', first, this.at).replace('.', '').replace(/^0+/, '');
      if (Math.max(digits.length, scale) > MOST_DIGITS) this.inexact(from);
      else this.builder.scalars.exact(BigInt(sign) * BigInt(digits), scale);
    }
  }

  private inexact(from: number): void {
    const value = Number(this.bytes.toString('latin1', from, this.at));
    if (!Number.isFinite(value)) {
      this.at = from;
      throw this.expected('a number within the range of DOUBLE');
    }
    this.builder.scalars.double(value);
  }

  private digits(): number {
    const from = this.at;
    while (isDigit(this.peek())) this.at++;
    if (this.at === from) throw this.expected('a digit');
    return this.at - from;
  }

  private word(first: number): void {
    const word = WORDS.get(first);
    if (!word) throw this.expected('a value');
    for (let i = 0; i < word.length; i++, this.at++) if (this.peek() !== word.charCodeAt(i)) throw this.expected(word);
    this.builder.scalars.primitive(Primitive[word]);
  }

  private expected(what: string): LochanError {
    const { bytes, start, at, end } = this;
    const [from, to] = [Math.max(start, at - 40), Math.min(end, at + 20)];
    const excerpt = `${from > start ? '…' : ''}${bytes.toString('utf8', from, to)}${to < end ? '…' : ''}`;
    const place = at < end ? `character ${bytes.toString('utf8', start, at).length + 1}` : 'the end';
    return invalid(`malformed JSON: expected ${what} at ${place} of '${excerpt}'`);
  }
}

const isDigit = (byte: number): boolean => byte >= ZERO && byte <= ZERO + 9;

function parsedString(literal: string): string | undefined {
  try {
    return JSON.parse(literal) as string;
  } catch {
    return undefined;
  }
}

const parser = new JsonParser();

/** With `lastWins`, an object may repeat a key. */
export function parseVariant(json: Buffer, start = 0, length = json.length, lastWins = false): Buffer {
  return parser.parse(json, start, length, lastWins);
}

/** Null where `parseVariant` fails. */
export function tryParseVariant(json: Buffer, start: number, length: number, lastWins: boolean): Buffer | null {
  try {
    return parser.parse(json, start, length, lastWins);
  } catch (error) {
    if (error instanceof LochanError) return null;
    throw error;
  }
}
