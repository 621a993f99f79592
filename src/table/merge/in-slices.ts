// The engine crashes if the aggregates of one group take more than its block of 256 kB, so thousands of columns are
// merged a slice at a time.
import { column } from '../../engine/relation.ts';
import { SLICE_JOIN } from '../../engine/wide-query.ts';
import type { MergeEngine } from './merge-engine.ts';

/** Leaves room for the several aggregates that one column may take. */
export const SLICE_FIELDS = 1000;

/** A `merge` for any number of fields. `keys` are those by which `whole` groups. */
export function inSlices(
  whole: Pick<MergeEngine, 'merge' | 'fieldsNeeded'>,
  keys: readonly number[],
): MergeEngine['merge'] {
  return (records, fields, known) => {
    if (fields.length <= SLICE_FIELDS) return whole.merge(records, fields, known);
    const slices = Array.from({ length: Math.ceil(fields.length / SLICE_FIELDS) }, (_, i) => {
      const needed = whole.fieldsNeeded(fields.slice(i * SLICE_FIELDS, (i + 1) * SLICE_FIELDS));
      const narrow = `SELECT ${needed.map(column).join(', ')}, seq, kind FROM unsliced`;
      const sameKey = keys.map((key) => `slice0.${column(key)} IS NOT DISTINCT FROM slice${i}.${column(key)}`);
      const merged = `(${whole.merge(narrow, needed, known)}) AS slice${i}`;
      return i === 0 ? merged : `${SLICE_JOIN} ${merged} ON ${sameKey.join(' AND ')}`;
    });
    const values = fields.map((position, i) => `slice${Math.floor(i / SLICE_FIELDS)}.${column(position)}`);
    return `WITH unsliced AS MATERIALIZED (${records})
      SELECT ${values.join(', ')}, slice0.seq, slice0.kind FROM ${slices.join(' ')}`;
  };
}
