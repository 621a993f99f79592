import type { Relation } from '../engine/relation.ts';
import type { Work } from '../engine/work.ts';
import type { Job } from '../jobs/status.ts';
import { type Field, types } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { LochanError, type Position } from '../types/errors.ts';

/** What a statement gives. Rows that are known without the engine are plain values. */
export type Outcome = Readonly<
  | { kind: 'done' }
  | { kind: 'count'; count: number }
  | { kind: 'job'; job: Job }
  | { kind: 'values'; fields: readonly Field[]; rows: readonly (readonly Datum[])[] }
  | { kind: 'relation'; fields: readonly Field[]; relation: Relation }
  /** `ends` is false if only the reader can end it. */
  | { kind: 'stream'; fields: readonly Field[]; ends: boolean; pieces(): AsyncIterable<Piece> }
>;

/** One step's changes to a streaming query's result, if any. They last until the next piece is asked for. */
export interface Piece {
  readonly work: Work;
  readonly relation: Relation | undefined;
}

export const DONE: Outcome = { kind: 'done' };

export function textRows(headings: readonly string[], rows: readonly (readonly (string | null)[])[]): Outcome {
  return { kind: 'values', fields: headings.map((name) => ({ name, type: types.string })), rows };
}

export function textColumn(heading: string, values: readonly string[]): Outcome {
  return textRows(
    [heading],
    values.map((value) => [value]),
  );
}

/** Gives the error a place in the script, unless it has a closer one. */
export function locate(error: unknown, position: Position): unknown {
  if (error instanceof LochanError) error.position ??= position;
  return error;
}
