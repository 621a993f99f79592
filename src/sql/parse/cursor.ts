import { backquote } from '../../types/data-type.ts';
import { invalid, type LochanError, type Position, unsupported } from '../../types/errors.ts';
import { quoteString } from '../../types/scalar-text.ts';
import { didYouMean } from '../../types/suggest.ts';
import type { Constant, Identifier, Name } from './ast.ts';
import { habitAdvice } from './habits.ts';
import { RESERVED } from './keywords.ts';
import { positionOf, type Token } from './lexer.ts';
import { limits, pastLimit } from './limits.ts';

/** Where a statement's `${name}` and `?` get their values. */
export interface Substitutions {
  /** Undefined leaves the reference as it was written. */
  readonly variable?: ((name: string) => string | undefined) | undefined;
  readonly nextParameter?: (() => Constant | undefined) | undefined;
}

/** Reads the tokens of one statement. The last token ends it, and is never consumed. */
export class Cursor {
  index = 0;
  private depth = 0;
  private repeats = 0;
  /** The keys that were tried at `triedAt`, from which a syntax error suggests one. */
  private readonly tried: string[] = [];
  private triedCount = 0;
  private triedAt = 0;

  constructor(
    private readonly source: string,
    private readonly tokens: readonly Token[],
    private readonly substitutions: Substitutions,
  ) {}

  get token(): Token {
    return this.tokens[this.index]!;
  }

  get at(): Position {
    return positionOf(this.token);
  }

  get done(): boolean {
    return this.index === this.tokens.length - 1;
  }

  peek(ahead: number): Token {
    return this.tokens[Math.min(this.index + ahead, this.tokens.length - 1)]!;
  }

  advance(): Token {
    const { token } = this;
    if (this.done) throw this.expected('more');
    this.index++;
    return token;
  }

  /** Whether these keys come next, in this order. */
  sees(...keys: string[]): boolean {
    if (this.triedAt !== this.index) [this.triedAt, this.triedCount] = [this.index, 0];
    this.tried[this.triedCount++] = keys[0]!;
    for (let i = 0; i < keys.length; i++) if (this.peek(i).key !== keys[i]) return false;
    return this.index + keys.length < this.tokens.length;
  }

  accept(...keys: string[]): boolean {
    if (!this.sees(...keys)) return false;
    this.index += keys.length;
    return true;
  }

  expect(...keys: string[]): void {
    for (const key of keys) if (!this.accept(key)) throw this.expected(/^\w/.test(key) ? key : `'${key}'`);
  }

  acceptOneOf<const Key extends string>(...keys: Key[]): Key | undefined {
    return keys.find((key) => this.accept(key));
  }

  oneOf<const Key extends string>(...keys: Key[]): Key {
    const key = this.acceptOneOf(...keys);
    if (key === undefined) throw this.expected(`${keys.slice(0, -1).join(', ')} or ${keys.at(-1)}`);
    return key;
  }

  /** Refuses a feature by name if its keys come next. */
  refuse(keys: readonly string[], feature: string, remedy: string): void {
    if (this.sees(...keys)) throw unsupported(feature, { position: this.at, remedy });
  }

  list<T>(item: (cursor: Cursor) => T): T[] {
    const items = [item(this)];
    while (this.accept(',')) items.push(item(this));
    return items;
  }

  parenthesized<T>(inner: (cursor: Cursor) => T): T {
    this.expect('(');
    const result = inner(this);
    this.expect(')');
    return result;
  }

  /** `(a, b, …)`. */
  tuple<T>(item: (cursor: Cursor) => T): T[] {
    return this.parenthesized(() => this.list(item));
  }

  /** Every recursive rule passes through here, so that no input can exhaust the stack. */
  nested<T>(rule: (cursor: Cursor) => T): T {
    if (++this.depth > limits.nesting.most) throw pastLimit(limits.nesting, this.at);
    const result = rule(this);
    this.depth--;
    return result;
  }

  /** The number of tokens read, counting those that `repeat` has multiplied. */
  get weight(): number {
    return this.index + this.repeats;
  }

  /** Notes that syntax of some weight stands for several copies of itself, which nesting would multiply. */
  repeat(weight: number, copies: number): void {
    this.repeats += weight * (copies - 1);
    if (this.repeats > limits.repeats.most) throw pastLimit(limits.repeats, this.at);
  }

  seesIdentifier(): boolean {
    const { kind, key } = this.token;
    return kind === 'quoted' || kind === 'variable' || (kind === 'word' && !RESERVED.has(key));
  }

  /** After a dot, where a reserved word cannot be mistaken. */
  anyIdentifier(): Identifier {
    return this.token.kind === 'word' ? { at: this.at, name: this.advance().text } : this.identifier();
  }

  identifier(): Identifier {
    const { token, at } = this;
    if (!this.seesIdentifier()) throw this.expected('a name');
    const name = this.textOf(this.advance());
    if (name === '' && token.kind !== 'word') throw invalid('a name cannot be empty', { position: at });
    return { name, at };
  }

  identifiers(): Identifier[] {
    return this.tuple(() => this.identifier());
  }

  name(): Name {
    const { name, at } = this.identifier();
    const parts = [name];
    while (this.accept('.')) parts.push(this.anyIdentifier().name);
    return { parts, at };
  }

  /** A string where the grammar takes no expression, such as an option's value. */
  string(): string {
    const { kind } = this.token;
    if (kind === 'string' || kind === 'variable') return this.textOf(this.advance());
    const { at } = this;
    if (kind !== 'parameter') throw this.expected('a string in single quotes');
    const { value } = this.parameter();
    if (typeof value === 'string') return value;
    throw invalid('this parameter must be a string', { position: at });
  }

  /** A length, a precision or a count. */
  wholeNumber(): bigint {
    const { token, at } = this;
    if (token.kind === 'parameter') {
      const { value, type } = this.parameter();
      const whole = typeof value === 'bigint' || Number.isInteger(value);
      if (whole && /INT$|DOUBLE/.test(type.kind) && Number(value) >= 0) return BigInt(value as number);
      throw invalid('this parameter must be a whole number that is not negative', { position: at });
    }
    const text = token.kind === 'number' || token.kind === 'variable' ? this.textOf(token) : '';
    if (!/^\d{1,18}$/.test(text)) throw this.expected('a whole number');
    this.advance();
    return BigInt(text);
  }

  parameter(): Constant {
    const value = this.substitutions.nextParameter?.();
    if (!value) throw invalid("no value was given for the parameter '?'", { position: this.at });
    this.advance();
    return value;
  }

  /** A token's text with its variables filled in. They are read only now, so they cannot change the grammar. */
  textOf(token: Token): string {
    const { variable } = this.substitutions;
    if (token.kind !== 'variable') {
      if (!variable || token.kind === 'word' || !token.text.includes('${')) return token.text;
      return token.text.replace(/\$\{([\w.-]+)\}/g, (reference, name: string) => variable(name) ?? reference);
    }
    const value = variable?.(token.text);
    if (value !== undefined) return value;
    throw invalid(`the variable '${token.text}' has no value; give it one, as with --var`, {
      position: positionOf(token),
    });
  }

  /** The text from the token at `from` up to here. */
  writtenText(from: number): string {
    return this.source.slice(this.tokens[from]!.start, this.tokens[this.index - 1]!.end);
  }

  /** The text from the token at `from` up to here, as a catalog keeps it: with its variables' values written in. */
  storedText(from: number): string {
    return this.tokens
      .slice(from, this.index)
      .map((token, i) => {
        const gap = i === 0 ? '' : this.source.slice(this.tokens[from + i - 1]!.end, token.start);
        return gap + this.storedToken(token, this.tokens[from + i - 1], this.tokens[from + i + 1]!);
      })
      .join('');
  }

  private storedToken(token: Token, before: Token | undefined, after: Token): string {
    if (token.kind === 'parameter')
      throw unsupported('a parameter in a stored definition', {
        position: positionOf(token),
        remedy: 'write its value as a literal',
      });
    const text = this.textOf(token);
    if (text === token.text && token.kind !== 'variable') return this.source.slice(token.start, token.end);
    const isName =
      token.kind === 'variable' && (/^(FROM|JOIN|TABLE|AS|\.)$/.test(before?.key ?? '') || after.key === '.');
    if (token.kind === 'quoted' || isName) return backquote(text);
    return token.kind === 'variable' && isNumberText(text) ? ` ${text}` : quoteString(text);
  }

  expected(what: string): LochanError {
    const { token, at } = this;
    if (token.kind === 'unclosed') return invalid(`this ${token.text} is never closed`, { position: at });
    const written = this.source.slice(token.start, Math.min(token.end, token.start + 40));
    // A string may be a secret, and its place is shown anyway.
    const shown = /^[\p{Cc}\p{Cf}]$/u.test(written) ? `the invisible character ${codeOf(written)}` : `'${written}'`;
    const found = this.done ? 'the end of the statement' : token.kind === 'string' ? 'a string' : shown;
    return invalid(`expected ${what}, found ${found}${this.advice(what)}`, { position: at });
  }

  private advice(what: string): string {
    const { token } = this;
    if (token.key === '"') return "; write strings in 'single quotes' and names in `backquotes`";
    const plain = token.kind === 'symbol' ? plainSymbol(token.text) : undefined;
    if (plain) return `; type ${plain} in its place`;
    if (token.key === '#') return '; a comment starts with --';
    if (what === 'the end of the statement' && token.column === 1 && STARTS_STATEMENT.test(token.key))
      return '; is a ; missing before it?';
    const habit = habitAdvice(this.tokens, this.index);
    if (habit) return habit;
    if (what === 'a name' && RESERVED.has(token.key)) return `; to use the keyword as a name, write \`${token.text}\``;
    const tried = this.triedAt === this.index ? this.tried.slice(0, this.triedCount) : [];
    const keywords = tried.filter((key) => /^\w{3}/.test(key));
    const here = token.kind === 'word' ? didYouMean(token.text, keywords) : '';
    // A misspelt clause is first taken for an alias, and fails only at the next token.
    const previous = this.tokens[this.index - 1];
    if (here || previous?.kind !== 'word' || RESERVED.has(previous.key) || previous.text.length < 4) return here;
    return didYouMean(previous.text, keywords);
  }
}

const STARTS_STATEMENT = /^(SELECT|INSERT|CREATE|DROP|ALTER|UPDATE|DELETE|SET|USE|SHOW|CALL)$/;

const codeOf = (character: string): string =>
  `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}`;

/** What a word processor or an input method has replaced by this symbol. */
function plainSymbol(symbol: string): string | undefined {
  if (/[‘’“”„]/.test(symbol)) return "'";
  if (/[–—−]/.test(symbol)) return '- or --';
  const plain = symbol.normalize('NFKC');
  return plain !== symbol && /^[!-~]$/.test(plain) ? plain : undefined;
}

export function isNumberText(text: string): boolean {
  return /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(text);
}
