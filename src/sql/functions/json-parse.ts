// `JSON.parse` would round long integers, reorder numeric keys, and build all of a document for one of its values.
import type { Json } from './json-value.ts';

/** Names of members and indexes of elements, from the top of a document down. */
export type Route = readonly (string | number)[];

/** Deeper documents count as not valid, so that walking one cannot exhaust the stack. */
const MAX_DEPTH = 1000;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const WORDS = [true, false, null].map((value) => [String(value), value] as const);
const code = (character: string): number => character.charCodeAt(0);
const [QUOTE, BACKSLASH, SPACE, COMMA, COLON] = Array.from('"\\ ,:', code) as [number, number, number, number, number];
const [BRACE, BRACKET, MINUS, PLUS, POINT] = Array.from('{[-+.', code) as [number, number, number, number, number];
const [ZERO, LOWER_E] = [code('0'), code('e')];

/** Undefined if the text is not JSON. What lies beside the `route` is only checked: members are left out, and elements are null. */
export function parseJson(text: string, route: Route = []): Json | undefined {
  const parser = new Parser(text, route);
  const value = parser.value(0, true);
  return Number.isNaN(parser.next()) ? value : undefined;
}

/** Its methods give undefined for what is not valid. */
class Parser {
  private at = 0;
  private hasEscapes = false;

  constructor(
    private readonly text: string,
    private readonly route: Route,
  ) {}

  /** The code of the next character that is not white space; NaN at the end. */
  next(): number {
    const { text } = this;
    for (; this.at < text.length; this.at++) {
      const found = text.charCodeAt(this.at);
      if (found > SPACE || (found !== SPACE && found !== 10 && found !== 13 && found !== 9)) return found;
    }
    return Number.NaN;
  }

  value(depth: number, builds: boolean): Json | undefined {
    const first = this.next();
    const start = this.at;
    if (first === QUOTE) return this.skipString() ? (builds ? this.stringFrom(start) : null) : undefined;
    if (first === BRACE || first === BRACKET)
      return depth > MAX_DEPTH ? undefined : this.container(first, depth, builds);
    if (first === MINUS || isDigit(first)) return this.number(builds);
    for (const [word, value] of WORDS) {
      if (!this.text.startsWith(word, start)) continue;
      this.at += word.length;
      return value;
    }
    return undefined;
  }

  private container(opening: number, depth: number, builds: boolean): Json | undefined {
    const closing = opening + 2;
    const built = !builds ? null : opening === BRACE ? new Map<string, Json>() : ([] as Json[]);
    const wanted = depth < this.route.length ? this.route[depth] : undefined;
    this.at++;
    for (let index = 0; !this.takes(closing); index++) {
      if (index > 0 && !this.takes(COMMA)) return undefined;
      let name: string | number = index;
      if (opening === BRACE) {
        const isQuoted = this.next() === QUOTE;
        const start = this.at;
        if (!isQuoted || !this.skipString()) return undefined;
        if (builds) name = this.stringFrom(start);
        if (!this.takes(COLON)) return undefined;
      }
      const isWanted = builds && (wanted === undefined || wanted === name);
      const value = this.value(depth + 1, isWanted);
      if (value === undefined) return undefined;
      if (Array.isArray(built)) built.push(value);
      else if (isWanted) built!.set(name as string, value);
    }
    return built;
  }

  private takes(wanted: number): boolean {
    if (this.next() !== wanted) return false;
    this.at++;
    return true;
  }

  private skipString(): boolean {
    const { text } = this;
    this.hasEscapes = false;
    for (let at = this.at + 1; at < text.length; at++) {
      const found = text.charCodeAt(at);
      if (found === QUOTE) {
        this.at = at + 1;
        return true;
      }
      if (found < SPACE) return false;
      if (found !== BACKSLASH) continue;
      ESCAPE.lastIndex = at++;
      if (!ESCAPE.test(text)) return false;
      this.hasEscapes = true;
    }
    return false;
  }

  /** The string that has just been skipped. */
  private stringFrom(start: number): string {
    return this.hasEscapes ? JSON.parse(this.text.slice(start, this.at)) : this.text.slice(start + 1, this.at - 1);
  }

  private number(builds: boolean): Json | undefined {
    const { text, at: start } = this;
    if (text.charCodeAt(this.at) === MINUS) this.at++;
    if (text.charCodeAt(this.at) === ZERO) this.at++;
    else if (!this.skipDigits(0)) return undefined;
    const wholeEnd = this.at;
    if (text.charCodeAt(this.at) === POINT && !this.skipDigits(1)) return undefined;
    if ((text.charCodeAt(this.at) | SPACE) === LOWER_E) {
      const sign = text.charCodeAt(this.at + 1);
      if (!this.skipDigits(sign === PLUS || sign === MINUS ? 2 : 1)) return undefined;
    }
    if (!builds) return null;
    return this.at === wholeEnd ? BigInt(text.slice(start, this.at)) : Number(text.slice(start, this.at));
  }

  /** Whether there is a digit after the next `gap` characters. */
  private skipDigits(gap: number): boolean {
    const start = this.at + gap;
    for (this.at = start; isDigit(this.text.charCodeAt(this.at)); ) this.at++;
    return this.at > start;
  }
}

const isDigit = (found: number): boolean => found >= ZERO && found <= ZERO + 9;
