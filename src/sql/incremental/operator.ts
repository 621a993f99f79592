// A stream is a sequence of batches of weighted changes. An operator turns its inputs' batches into its own.
import type { Work } from '../../engine/work.ts';
import type { Environment } from '../../types/environment.ts';
import type { Json } from '../../types/json.ts';
import type { Binder } from '../bind/binder.ts';
import type { Column, Plan } from '../plan/plan.ts';
import type { ChangeMode } from '../ports.ts';
import type { JobContext, RowBatch } from '../streams.ts';
import type { KeyedState, StateShape } from './state/keyed-state.ts';

/** One step's changes to a stream. */
export interface Changes {
  /**
   * A query with the stream's columns under `nameOf`, and a BIGINT `weight`: how many copies of the row come or, if it
   * is negative, go. In a stream of inserts each weight is 1. Equal rows may repeat and cancel. It may have other
   * columns, and is valid until the step ends.
   */
  readonly sql: string;
  /** Exact if they are staged, and otherwise an estimate. Never 0. */
  readonly rowCount: number;
  /** The engine table that holds them, whose `rowid` rises in their order. Without one, run `sql` only once. */
  readonly table?: string | undefined;
  /** They also have a BIGINT `met`: the watermark that each row met at its source, or NULL. See `watermarkMet`. */
  readonly met?: boolean | undefined;
  /** They still have their source's `part`. */
  readonly part?: boolean | undefined;
  /** Running `sql` again gives the same rows, and for few columns costs less than staging all. */
  readonly repeatable?: boolean | undefined;
}

export interface Delta {
  readonly changes: Changes | undefined;
  /**
   * After these changes, in milliseconds since 1970. It never falls, not even across a restart. It is -Infinity before
   * the first and without event time, and Infinity once the sources have ended for good.
   */
  readonly watermark: number;
  /** Its sources have been silent for so long that it holds no other input's watermark back. */
  readonly idle?: boolean | undefined;
  /** The source's batch, as long as the changes come from one source. */
  readonly batch?: RowBatch | undefined;
}

export interface Input extends Delta {
  /** The watermark that the last step ended with. */
  readonly before: number;
}

export interface Step {
  readonly work: Work;
  /** Processing time, in milliseconds since 1970. It never falls. */
  readonly now: number;
  /** The same, at the last step in which any stream changed. */
  readonly earlier: number;
  /** A source has given rows in this step, or all have ended. */
  readonly begun: boolean;
  /** The sources have ended for good, so no step follows. */
  readonly last: boolean;
  /** The operator's own watermark: the least of its inputs' that are not idle. It never falls. */
  readonly watermark: number;
  /** The same, at the end of the last step. */
  readonly before: number;
}

/** What an operator gives. Without a watermark it passes on `Step.watermark`. */
export interface Result {
  readonly changes: Changes | undefined;
  readonly watermark?: number | undefined;
  /** By default it is idle if its inputs are. */
  readonly idle?: boolean | undefined;
}

export interface Operator {
  /** Called at every step, also if no input has changes. */
  step(inputs: readonly Input[], step: Step): Promise<Result>;
  /** The processing time at which it needs a step even if nothing arrives. */
  wakeAt?(): number;
  /** A few numbers for the checkpoint, beside its keyed state. */
  save?(): Json;
}

export interface OperatorContext {
  readonly job: JobContext;
  readonly environment: Environment;
  /** `table.exec.state.ttl`, for the shapes of state that no watermark clears. */
  readonly ttlMillis: number | undefined;
  /** What `save` gave at the last step of an earlier run. */
  readonly saved: Json | undefined;
  /** The name need only be unique within the operator. */
  state(name: string, shape: StateShape): KeyedState;
}

/** The columns that hold the bounds of each row's time window. */
export interface WindowColumns {
  readonly starts: readonly Column[];
  readonly ends: readonly Column[];
  /** The latest wall-clock end of a window that is closed at this watermark or processing time. */
  closed(time: number): number;
  /** The same in SQL, as a TIMESTAMP. */
  closedSql(time: string): string;
  readonly byProcessingTime: boolean;
}

/** A planned operator with its inputs. */
export interface Stream {
  /** Its line in EXPLAIN. */
  readonly description: string;
  readonly inputs: readonly Stream[];
  readonly columns: readonly Column[];
  /** `upserts` only if the planner was told that they will do. */
  readonly mode: ChangeMode;
  /** Between steps, no two rows agree in all the columns of one of these. */
  readonly keys: readonly (readonly Column[])[];
  /** The event-time columns: a row that is not late has a later time than the watermark before it. */
  readonly times: readonly Column[];
  readonly window?: WindowColumns | undefined;
  /**
   * Its changes also have a `kind`, a `RowKind` that agrees with a weight of 1 or -1, and can be applied in their order.
   * If `paired`, each -U is followed by a +U with the same keys.
   */
  readonly kinds?: 'ordered' | 'paired' | undefined;
  open(context: OperatorContext): Operator;
}

/**
 * What the reader of a stream needs of it.
 *
 * - `exact`: inserts, or a changelog in which each retraction equals the row that it takes back.
 * - `shown`: a changelog for people to see, which a table may give as it stored it.
 * - `upserts`: any mode will do.
 */
export type Need = 'exact' | 'shown' | 'upserts';

export interface Planner {
  /** Makes columns and calls. */
  readonly binder: Binder;
  /** The stream has exactly the plan's outputs. By default it is exact. */
  stream(plan: Plan, need?: Need): Stream;
  /** A plan that stands for the stream, so that more operators can be planned above it. */
  given(stream: Stream): Plan;
  /**
   * For an operator that keeps no state and may answer the same row differently each time, such as a lookup. `build`
   * plans it above an input, of which it must pass on every column. Retractions are then answered from memory.
   */
  remembering(input: Stream, build: (input: Stream) => Stream): Stream;
}
