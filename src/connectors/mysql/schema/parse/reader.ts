import { invalid, LochanError } from '../../../../types/errors.ts';
import type { TableId } from '../../../capture.ts';
import type { SessionState } from '../../binlog/events.ts';
import type { Unreadable } from './statement.ts';
import { type Token, tokenize } from './tokens.ts';

/** Steps through the tokens of a statement. The server has accepted it, so what does not matter is skipped unchecked. */
export class DdlReader {
  private readonly tokens: readonly Token[];
  private index = 0;

  constructor(
    private readonly sql: string,
    /** For names without a database. */
    readonly database: string,
    readonly session: SessionState,
  ) {
    this.tokens = tokenize(sql, session);
  }

  get token(): Token {
    return this.peek(0);
  }

  get done(): boolean {
    return this.token.kind === 'end';
  }

  get atItemEnd(): boolean {
    return this.done || this.seesAny(',', ')');
  }

  peek(ahead: number): Token {
    return this.tokens[Math.min(this.index + ahead, this.tokens.length - 1)]!;
  }

  /** Whether a phrase comes next: keys, with spaces between them. */
  sees(phrase: string): boolean {
    return phrase.split(' ').every((key, ahead) => this.peek(ahead).key === key);
  }

  seesAny(...phrases: string[]): boolean {
    return phrases.some((phrase) => this.sees(phrase));
  }

  /** Takes the first of the phrases that comes next. */
  accept<const Phrase extends string>(...phrases: Phrase[]): Phrase | undefined {
    const found = phrases.find((phrase) => this.sees(phrase));
    if (found !== undefined) this.index += found.split(' ').length;
    return found;
  }

  expect(...phrases: string[]): void {
    if (!this.accept(...phrases)) throw this.unexpected();
  }

  /** The text of the next token, which must be of one of these kinds. */
  take(...kinds: Token['kind'][]): string {
    if (!kinds.includes(this.token.kind)) throw this.unexpected();
    return this.tokens[this.index++]!.text;
  }

  name(): string {
    return this.take('word', 'name');
  }

  tableName(): TableId {
    this.accept('.');
    const first = this.name();
    return this.accept('.') ? { database: first, name: this.name() } : { database: this.database, name: first };
  }

  list<T>(item: () => T): T[] {
    const items = [item()];
    while (this.accept(',')) items.push(item());
    return items;
  }

  /** `(a, b, …)` */
  tuple<T>(item: () => T): T[] {
    this.expect('(');
    const items = this.list(item);
    this.expect(')');
    return items;
  }

  /** Skips one token, or a bracket with all that it holds. */
  skip(): void {
    let depth = 0;
    do {
      if (this.done) throw this.unexpected();
      const { key } = this.tokens[this.index++]!;
      depth += key === '(' ? 1 : key === ')' ? -1 : 0;
    } while (depth > 0);
  }

  /** Skips to the end of an item of a list. */
  skipItem(): void {
    while (!this.atItemEnd) this.skip();
  }

  skipRest(): void {
    this.index = this.tokens.length - 1;
  }

  /** The text that `read` passes over. */
  textOf(read: () => void): string {
    const { start } = this.token;
    read();
    return this.sql.slice(start, this.tokens[this.index - 1]!.end);
  }

  /** What `read` gives, or else why it failed, with nothing taken. */
  attempt<T>(read: () => T): T | Unreadable {
    const { index } = this;
    try {
      return read();
    } catch (error) {
      if (!(error instanceof LochanError)) throw error;
      this.index = index;
      return { kind: 'unreadable', reason: error.message };
    }
  }

  unexpected(): LochanError {
    return invalid(this.done ? 'it ends too soon' : `'${this.token.text.slice(0, 40)}' is not understood there`);
  }
}
