import type { Batch } from '../../engine/relation.ts';
import type { Predicate } from '../../expr/predicate.ts';
import { invalid } from '../../types/errors.ts';
import { allFinite, placeOfColumn, type VectorColumn } from './vectors.ts';

export const MOST_NEIGHBOURS = 10_000;

export interface RowFilter {
  /** A condition on `c<position>`. */
  readonly sql: string;
  readonly columns: readonly number[];
  /** What it implies. */
  readonly predicate: Predicate;
}

/** Columns are positions in the table's fields. */
export interface TableSearch {
  readonly columns: readonly number[];
  readonly column: number;
  readonly limit: number;
  /** In batches. */
  readonly queries: Iterable<readonly (readonly number[])[]> | AsyncIterable<readonly (readonly number[])[]>;
  readonly filter: RowFilter | undefined;
}

/** The rows nearest to each query, the nearest first: the request's columns, then `score` and `query`. */
export interface Found {
  /** A query, or the rows themselves if they are at hand. */
  readonly rows: string | Batch;
  /** For EXPLAIN. */
  readonly summary: string;
}

export function checkedQuery(values: readonly number[], dimension: number, source: VectorColumn): Float32Array {
  if (values.length !== dimension || dimension === 0) {
    throw invalid(
      `the query vector has ${values.length} elements, but ${placeOfColumn(source)} needs ${dimension || 'some'}`,
    );
  }
  const vector = new Float32Array(values);
  if (allFinite(vector) && !values.includes(null as never)) return vector;
  throw invalid('the query vector must hold only finite numbers, and no NULL');
}
