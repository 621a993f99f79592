// What decoding needs to know of some consecutive rows of a stripe. It is plain data.
import type { Packing } from '../chunks.ts';
import type { OrcKind, StreamKind } from '../metadata.ts';

export interface StreamPlan {
  /** An index into the part's bytes. */
  readonly bytes: number;
  /** What precedes the first row: unpacked bytes, then values of the run that starts there, then bits. */
  readonly skip: readonly number[];
}

export interface ColumnPlan {
  readonly kind: OrcKind;
  readonly runVersion: 1 | 2;
  /** Set if it has a dictionary. */
  readonly dictionarySize: number | undefined;
  /** A stream that would be empty may be absent. */
  readonly streams: Readonly<Partial<Record<StreamKind, StreamPlan>>>;
  /** One for each child of the type that is read. Those that the file lacks are undefined. */
  readonly children: readonly (ColumnPlan | undefined)[];
}

/** By which the values of each kind of timestamp are shifted. */
export interface Zones {
  readonly timestamp: string;
  readonly instant: string;
}

export interface PartPlan {
  readonly packing: Packing;
  readonly position: number;
  readonly rowCount: number;
  readonly batchRows: number;
  readonly zones: Zones;
  readonly columns: readonly (ColumnPlan | undefined)[];
}
