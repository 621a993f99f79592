import type { Work } from '../engine/work.ts';

/** What an expression needs to know of the statement that it belongs to. */
export interface ExpressionContext {
  /** The session's `table.local-time-zone`. */
  readonly timeZone: string;
  /** When the statement began, in milliseconds since 1970. */
  readonly now: number;
  /** Only in a stream, where the current time moves: that of the step under way. */
  readonly clock?: (() => number) | undefined;
  readonly function: Work['function'];
}
