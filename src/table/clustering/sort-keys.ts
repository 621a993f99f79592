import { CHUNK_ROWS } from '../../engine/native.ts';
import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { workFunction } from '../../engine/work-function.ts';
import { types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { groupField, valueAt } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { hilbert, POSITION_BITS, zOrder } from './curves.ts';
import type { Clustering } from './options.ts';
import { type Measure, measureOf, rankAll, Scale } from './scale.ts';

/** Of one group. Two columns then make four million cells. */
const MOST_SAMPLED_ROWS = 2048;
const LEAST_SAMPLED_ROWS = 32;
const SAMPLED_ROWS_OF_ALL_GROUPS = 2 ** 17;
/** A rank is no finer than the sample. */
const MAX_RANK_BITS = 12;

/**
 * Expressions on the records by which to sort them, each rising. The records have the clustering's columns, the group
 * field and a distinct `seq`, and a curve reads them once for a sample. `rowCounts` are by group.
 */
export async function sortKeys(
  work: Work,
  table: Table,
  { strategy, columns }: Clustering,
  records: string,
  rowCounts: readonly number[],
): Promise<string[]> {
  if (strategy === 'order') {
    // Paimon puts NULL first, and the engine last.
    return columns.flatMap((position) => [
      ...(table.fields[position]!.type.nullable ? [`${column(position)} IS NOT NULL`] : []),
      column(position),
    ]);
  }
  const group = column(groupField(table));
  const measures = columns.map((position) => measureOf(column(position), table.fields[position]!.type));
  const bits = Math.min(MAX_RANK_BITS, Math.floor(POSITION_BITS / columns.length));
  const samples = await sample(work, records, group, measures, rowCounts);
  const scales = samples.map((byGroup) => byGroup.map((values) => new Scale(values, bits)));
  const curve = strategy === 'zorder' ? zOrder : hilbert;
  const ranks = columns.map(() => new Int32Array(CHUNK_ROWS));
  const [cell, positions] = [new Int32Array(columns.length), new Int32Array(CHUNK_ROWS)];
  const position = workFunction(work, {
    parameters: [types.int, ...measures.map(({ type }) => type)],
    returns: types.int,
    compute([groups, ...vectors], length) {
      for (const [axis, vector] of vectors.entries())
        rankAll(vector, groups!.view(Int32Array), scales[axis]!, ranks[axis]!);
      for (let row = 0; row < length; row++) {
        for (let axis = 0; axis < cell.length; axis++) cell[axis] = ranks[axis]![row]!;
        positions[row] = curve(cell, bits);
      }
      return positions;
    },
  });
  return [position(group, ...measures.map(({ sql }) => sql))];
}

/** By column, then by group: a partition's values may be a small part of the table's. The same rows give the same sample. */
async function sample(
  work: Work,
  records: string,
  group: string,
  measures: readonly Measure[],
  rowCounts: readonly number[],
): Promise<Datum[][][]> {
  const share = SAMPLED_ROWS_OF_ALL_GROUPS / rowCounts.filter((count) => count > 0).length;
  const size = Math.min(MOST_SAMPLED_ROWS, Math.max(LEAST_SAMPLED_ROWS, share));
  const strides = rowCounts.map((count) => Math.max(1, Math.round(count / size)));
  const rows = await work.rows(
    `SELECT ${[group, ...measures.map(({ sql }) => sql)].join(', ')} FROM (${records})
     WHERE hash(seq) % ${valueAt(group, strides, types.int)}::UBIGINT = 0`,
    [types.int, ...measures.map(({ type }) => type)],
  );
  const samples = measures.map(() => rowCounts.map((): Datum[] => []));
  for (const [index, ...values] of rows)
    for (const [axis, value] of values.entries()) samples[axis]![index as number]!.push(value);
  return samples;
}
