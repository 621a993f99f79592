import type { ByteStrings } from '../columns/column.ts';

/** A byte for each slot, 1 if it has a value; or null if all have. */
export type Presence = Uint8Array | null;

export interface FixedRun {
  readonly present: Presence;
  /** Aligned, and the reader's to overwrite. A value of one bit takes a byte. */
  readonly raw: Uint8Array;
}

/** Slot `i` spans from `offsets[i]` to `offsets[i + 1]`, counted from `first`. One that is NULL need not be empty. */
export interface Spans {
  readonly present: Presence;
  readonly first: number;
  readonly offsets: Int32Array;
}

/** The first offset is 0. */
export interface StringRun extends ByteStrings {
  readonly present: Presence;
}

/** Some of a column's slots, laid out with room for NULLs. The methods count slots from the start of the page. */
export interface Page {
  /** Among the slots of its column. */
  readonly start: number;
  readonly end: number;
  fixed(bits: number, from: number, to: number): Promise<FixedRun>;
  strings(from: number, to: number): Promise<StringRun>;
  /** `first` counts among all slots of the elements' column. */
  lists(from: number, to: number): Promise<Spans>;
  rows(from: number, to: number): Promise<Presence>;
}
