import type { ColumnRules } from './column-merge.ts';
import type { MergeEngine, RecordFacts } from './merge-engine.ts';

/** Records that an engine cannot merge with others. */
export interface Refusal {
  /** A condition on a record. */
  readonly when: string;
  readonly message: string;
}

/** What sets one merge engine apart. The handling of arriving changes is built on it. */
export interface EngineRules extends Pick<MergeEngine, 'picks' | 'order' | 'keepsWholeRecords'> {
  /** The fields, besides keys and `sequence.field`, that merging reads to produce `wanted`. */
  companions(wanted: readonly number[]): number[];
  merge(records: string, fields: readonly number[], known: RecordFacts): string;
  /** Set if each column merges on its own. */
  readonly columns?: ColumnRules;
  /** Throws if the options ask for a merge that cannot be done. */
  refusals(): Refusal[];
  /** What a -U and a -D do to a row, if it is the same for all columns. */
  readonly effects: { readonly updateBefore: Effect; readonly delete: Effect };
  /** For each statement that the engine does not take, what to do instead. */
  readonly refusedStatements: { readonly UPDATE?: string; readonly DELETE?: string };
}

export type Effect =
  'is ignored' | 'deletes the row' | 'sets the other columns to NULL' | 'retracts values' | 'is refused';
