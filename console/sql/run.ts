import { splitScript } from '../../src/sql/parse/split.ts';
import type { Cells, Failure, Position, ResultColumn, SqlEvent } from '../api/types.ts';
import { type Change, LiveRows } from './live-rows.ts';

/** Of one result, in the browser. A download has no limit. */
export const MOST_ROWS = 100_000;
const MOST_CHANGES = 10_000;
/** Wide rows and long values reach these first, which keep a result within what a browser gives a page. */
const MOST_CELLS = 5_000_000;
const MOST_CHARACTERS = 200_000_000;

type Event<Type> = Extract<SqlEvent, { type: Type }>;

export type Outcome = 'running' | 'done' | 'failed' | 'cancelled';

/** The rows of one statement, so far. */
export class Result {
  readonly live: LiveRows | undefined;
  /** Rows or changes, whether kept or not. */
  received = 0;
  private readonly limit: number;
  private readonly kept: Cells[] = [];
  private characters = 0;
  private recent: Change[] = [];
  private gathered: { rows: readonly Cells[]; changes: readonly Cells[] } | undefined;

  constructor(
    readonly columns: readonly ResultColumn[],
    live: boolean,
  ) {
    this.limit = Math.min(MOST_ROWS, Math.floor(MOST_CELLS / columns.length));
    this.live = live ? new LiveRows(this.limit) : undefined;
  }

  get size(): number {
    return this.live?.size ?? this.kept.length;
  }

  /** The same arrays until more arrives. `changes` are the latest, newest first. */
  get shown(): { readonly rows: readonly Cells[]; readonly changes: readonly Cells[] } {
    this.gathered ??= { rows: this.live?.rows() ?? [...this.kept], changes: this.recent.toReversed() };
    return this.gathered;
  }

  add(event: Event<'rows' | 'changes'>): void {
    this.gathered = undefined;
    if (event.type === 'changes') {
      this.live!.apply(event.changes, Date.now());
      this.received += event.changes.length;
      this.recent = [...this.recent, ...event.changes].slice(-MOST_CHANGES);
      return;
    }
    this.received += event.rows.length;
    for (const row of event.rows) {
      if (this.kept.length === this.limit || this.characters >= MOST_CHARACTERS) return;
      this.kept.push(row);
      for (const cell of row) this.characters += cell?.length ?? 0;
    }
  }
}

export interface Step {
  readonly text: string;
  result?: Result;
  end?: Event<'end'>;
}

/** What a script has done so far. */
export class Run {
  readonly startedAt = Date.now();
  readonly steps: Step[] = [];
  readonly notices: Event<'notice'>[] = [];
  outcome: Outcome = 'running';
  millis = 0;
  progress: Event<'progress'> | undefined;
  error: Failure | undefined;
  private readonly statements: readonly string[];

  constructor(
    /** Tells runs apart. */
    readonly number: number,
    readonly sql: string,
    /** The editor's whole text, in which an error's position holds. */
    readonly source: string,
  ) {
    const { statements, rest } = splitScript(sql);
    this.statements = [...statements.map(({ text }) => text), rest];
  }

  take(event: SqlEvent): void {
    if (event.type === 'columns') this.step().result = new Result(event.columns, event.live);
    else if (event.type === 'rows' || event.type === 'changes') this.step().result!.add(event);
    else if (event.type === 'end') this.step().end = event;
    else if (event.type === 'notice') this.notices.push(event);
    this.progress = event.type === 'progress' ? event : undefined;
  }

  finish(error?: Failure): void {
    this.millis = Date.now() - this.startedAt;
    this.outcome = !error ? 'done' : error.kind === 'cancelled' ? 'cancelled' : 'failed';
    if (this.outcome === 'failed') this.error = error;
  }

  /** That of the statement under way. */
  private step(): Step {
    const last = this.steps.at(-1);
    if (last && !last.end) return last;
    this.steps.push({ text: this.statements[this.steps.length] ?? '' });
    return this.steps.at(-1)!;
  }
}

/** Part of a text after blanks in place of what went before it, so that its errors have the whole text's positions. */
export function inPlace(part: string, { line, column }: Position): string {
  return '\n'.repeat(line - 1) + ' '.repeat(column - 1) + part;
}
