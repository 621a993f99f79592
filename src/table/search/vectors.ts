// Reads a column of vectors into memory, by row id.
import { column } from '../../engine/relation.ts';
import { engineType } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { allOf } from '../../expr/predicate.ts';
import type { Shard } from '../../format/vector-index/index-kind.ts';
import { type Metric, normalise } from '../../format/vector-index/metric.ts';
import { isNumeric, typeName, types } from '../../types/data-type.ts';
import { invalid, invariant } from '../../types/errors.ts';
import { lastNotAbove } from '../../types/search.ts';
import { type PlacedFile, readRecords } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { endOf } from '../tracking/ranges.ts';
import { rowIdColumn } from '../tracking/row-ids.ts';
import { overlap, type Span } from './shards.ts';

export const FLOATS = types.array(types.float);

export interface VectorColumn {
  readonly table: Table;
  readonly position: number;
}

export const spanOfRange = ({ file }: PlacedFile): Span => ({ start: file.firstRowId!, end: endOf(file) });

/** Of ranges that rise. */
export const rangeWith = (ranges: readonly PlacedFile[], id: number): PlacedFile =>
  ranges[lastNotAbove(ranges.length, (i) => ranges[i]!.file.firstRowId! - id)]!;

export const placeOfColumn = ({ table, position }: VectorColumn): string =>
  `column '${table.fields[position]!.name}' of table ${table.name}`;

export function requireVectors(source: VectorColumn): void {
  const { type } = source.table.fields[source.position]!;
  if (type.kind === 'ARRAY' && isNumeric(type.element)) return;
  throw invalid(`${placeOfColumn(source)} is ${typeName(type)}, and not a VECTOR or an ARRAY of numbers`);
}

/** Only such a column can have an index. */
/**
 * The vectors of a span, from a table `withRowIds`. One that is NULL, or holds NULL, NaN or infinity, is near to
 * nothing and is left out. Without a `dimension`, the first vector decides.
 */
export async function readVectors(
  work: Work,
  source: VectorColumn,
  ranges: readonly PlacedFile[],
  span: Span,
  metric: Metric,
  stated: number | undefined,
): Promise<Shard> {
  const ids = new Int32Array(span.end - span.start);
  let [dimension, count] = [stated, 0];
  let vectors: Float32Array | undefined;
  const relation = { sql: await vectorsSql(work, source, ranges, span), types: [types.int, FLOATS] };
  for await (const [offsets, lists] of work.vectors(relation)) {
    const [rows, extents, [elements]] = [offsets!.view(Int32Array), lists!.view(Uint32Array), lists!.children()];
    const [values, hasNulls] = [elements!.view(Float32Array), elements!.hasNulls()];
    for (let row = 0; row < rows.length; row++) {
      if (lists!.isNull(row)) continue;
      const [start, length] = [extents[4 * row]!, extents[4 * row + 2]!];
      dimension ??= length;
      if (length !== dimension || length === 0) {
        throw invalid(
          `${placeOfColumn(source)} has a vector of ${length} elements, where ${dimension || 'some'} are needed, in the row with the _ROW_ID ${span.start + rows[row]!}`,
        );
      }
      vectors ??= new Float32Array(ids.length * dimension);
      const vector = values.subarray(start, start + length);
      if (!allFinite(vector) || (hasNulls && vector.some((_, i) => elements!.isNull(start + i)))) continue;
      invariant(count === 0 || rows[row]! > ids[count - 1]!, 'rows come in the order of their ids');
      vectors.set(vector, count * dimension);
      ids[count++] = rows[row]!;
    }
  }
  vectors = vectors?.subarray(0, count * dimension!) ?? new Float32Array();
  if (metric === 'cosine') normalise(vectors, dimension!);
  return { dimension: dimension ?? 0, metric, ids: ids.subarray(0, count), vectors };
}

export function allFinite(vector: Float32Array): boolean {
  let sum = 0;
  for (let i = 0; i < vector.length; i++) sum += vector[i]!;
  return Number.isFinite(sum);
}

async function vectorsSql(
  work: Work,
  { table, position }: VectorColumn,
  ranges: readonly PlacedFile[],
  span: Span,
): Promise<string> {
  const id = rowIdColumn(table);
  const chosen = ranges.filter((range) => overlap(spanOfRange(range), span));
  const wanted = allOf([
    { kind: 'compare', column: id, operator: '>=', value: BigInt(span.start) },
    { kind: 'compare', column: id, operator: '<', value: BigInt(span.end) },
  ]);
  const records = await readRecords(work, table, chosen, [position, id], wanted);
  return `SELECT (${column(id)} - ${span.start})::INTEGER, CAST(${column(position)} AS ${engineType(FLOATS)}) FROM (${records})
    WHERE ${column(id)} >= ${span.start} AND ${column(id)} < ${span.end}`;
}
