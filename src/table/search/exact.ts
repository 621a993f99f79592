// Compares queries with a table's own vectors: for rows that no index covers, and to refine what an index found.
import type { Work } from '../../engine/work.ts';
import type { Pause, Shard } from '../../format/vector-index/index-kind.ts';
import { Arena } from '../../format/vector-index/math/arena.ts';
import type { Metric } from '../../format/vector-index/metric.ts';
import type { Nearest } from '../../format/vector-index/nearest.ts';
import { typeName } from '../../types/data-type.ts';
import type { PlacedFile } from '../scan/records.ts';
import { holdersOf, schemasOf } from '../tracking/ranges.ts';
import { cached } from './cache.ts';
import type { Span } from './shards.ts';
import { readVectors, type VectorColumn } from './vectors.ts';

/** Rows of one range that are read and cached together. */
export interface Piece extends Span {
  readonly range: PlacedFile;
}

/** This many numbers stay in the processor's cache while all queries pass over them. */
const WINDOW = 2 ** 15;

/** With its deleted rows, so that it serves every snapshot that has the same files. */
export async function loadPiece(
  work: Work,
  source: VectorColumn,
  piece: Piece,
  metric: Metric,
  dimension: number,
): Promise<Shard> {
  const { table, position } = source;
  const field = table.fields[position]!;
  const files = holdersOf(piece.range, field, await schemasOf(table, [piece.range])).map(({ name }) => name);
  const key = JSON.stringify([
    table.path,
    files,
    field.id,
    typeName(field.type),
    piece.start,
    piece.end,
    metric === 'cosine',
    dimension,
  ]);
  const read = (): Promise<Shard> =>
    readVectors(work, source, [{ ...piece.range, deleted: undefined }], piece, metric, dimension);
  return cached(work, table, key, read, ({ ids, vectors }) => ids.buffer.byteLength + vectors.buffer.byteLength);
}

/** Making an arena costs as much as a small search, and no call holds this one's contents across an await. */
let scratch:
  | {
      readonly arena: Arena;
      readonly query: Float32Array;
      readonly window: Float32Array;
      readonly distances: Float32Array;
    }
  | undefined;

function scratchFor(dimension: number): NonNullable<typeof scratch> {
  if (scratch?.query.length === dimension) return scratch;
  const rows = Math.ceil(WINDOW / dimension);
  const arena = new Arena(4 * (dimension + 1) * (rows + 1));
  scratch = {
    arena,
    query: arena.floats(dimension),
    window: arena.floats(rows * dimension),
    distances: arena.floats(rows),
  };
  return scratch;
}

/** Offers the rows of a piece that starts at the row id `start` to each query's `nearest`. */
export async function compareAll(
  { ids, vectors, dimension }: Shard,
  start: number,
  accepts: Uint8Array | undefined,
  metric: Metric,
  searches: readonly { readonly vector: Float32Array; readonly nearest: Nearest }[],
  pause: Pause,
): Promise<void> {
  const { arena, query, window, distances } = scratchFor(dimension);
  const held = new Int32Array(distances.length);
  for (let row = 0; row < ids.length; ) {
    let count = 0;
    while (count < held.length && row < ids.length) {
      const [first, place] = [row, count];
      for (; count < held.length && row < ids.length && (!accepts || accepts[ids[row]!]); row++)
        held[count++] = ids[row]!;
      if (row === first) row++;
      else window.set(vectors.subarray(first * dimension, row * dimension), place * dimension);
    }
    for (const { vector, nearest } of searches) {
      query.set(vector);
      arena.measure(metric, query, window.subarray(0, count * dimension), distances);
      for (let i = 0; i < count; i++)
        if (distances[i]! <= nearest.bound) nearest.offer(start + held[i]!, distances[i]!);
    }
    await pause();
  }
}

/** From a query to the piece's row with this offset. */
export function distanceTo(
  { ids, vectors, dimension }: Shard,
  offset: number,
  metric: Metric,
  vector: Float32Array,
): number {
  const { arena, query, window } = scratchFor(dimension);
  let [low, high] = [0, ids.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ids[middle]! < offset) low = middle + 1;
    else high = middle;
  }
  if (ids[low] !== offset) return Number.NaN;
  query.set(vector);
  window.set(vectors.subarray(low * dimension, (low + 1) * dimension));
  return arena.distance(metric, query, window.byteOffset);
}
