// Compares queries with a table's own vectors: for rows that no index covers, and to refine what an index found.
import type { Work } from '../../engine/work.ts';
import type { Pause, Shard } from '../../format/vector-index/index-kind.ts';
import { Arena } from '../../format/vector-index/math/arena.ts';
import type { Metric } from '../../format/vector-index/metric.ts';
import type { Nearest } from '../../format/vector-index/nearest.ts';
import { typeName } from '../../types/data-type.ts';
import { lastNotAbove } from '../../types/search.ts';
import type { PlacedFile } from '../scan/records.ts';
import { holdersOf, schemasOf } from '../tracking/ranges.ts';
import { cached, roomFor } from './cache.ts';
import { divided, type Span } from './shards.ts';
import { readVectors, spanOfRange, type VectorColumn } from './vectors.ts';

/** Rows of one range that are read and cached together. */
export interface Piece extends Span {
  readonly range: PlacedFile;
}

/** This many numbers stay in the processor's cache while all queries pass over them. */
const WINDOW = 2 ** 15;

/** Numbers in a piece: 128 MB. */
const PIECE_SIZE = 2 ** 25;

export const piecesOf = (ranges: readonly PlacedFile[]): Piece[] =>
  ranges.map((range) => ({ ...spanOfRange(range), range }));

/** Cut so that several fit the cache. */
export function sized(work: Work, pieces: readonly Piece[], dimension: number): Piece[] {
  const rows = Math.ceil(Math.min(PIECE_SIZE, roomFor(work) / 16) / dimension);
  return pieces.flatMap((piece) => divided(piece, rows));
}

/** Names the values that a column has in a range. */
export async function columnKey({ table, position }: VectorColumn, range: PlacedFile): Promise<string> {
  const field = table.fields[position]!;
  const files = holdersOf(range, field, await schemasOf(table, [range])).map(({ name }) => name);
  return JSON.stringify([table.path, range.file.name, files, field.id, typeName(field.type)]);
}

/** With its deleted rows, so that it serves every snapshot that has the same files. */
export async function loadPiece(
  work: Work,
  source: VectorColumn,
  piece: Piece,
  metric: Metric,
  dimension: number,
): Promise<Shard> {
  const key = [await columnKey(source, piece.range), piece.start, piece.end, metric === 'cosine', dimension].join();
  const read = (): Promise<Shard> =>
    readVectors(work, source, [{ ...piece.range, deleted: undefined }], piece, metric, dimension);
  return cached(work, source.table, key, read, ({ ids, vectors }) => ids.buffer.byteLength + vectors.buffer.byteLength);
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

/** Of the piece's row with this offset. */
export function vectorAt({ ids, vectors, dimension }: Shard, offset: number): Float32Array | undefined {
  const row = lastNotAbove(ids.length, (i) => ids[i]! - offset);
  return ids[row] === offset ? vectors.subarray(row * dimension, (row + 1) * dimension) : undefined;
}

export function distanceBetween(a: Float32Array, b: Float32Array, metric: Metric): number {
  const { arena, query, window } = scratchFor(a.length);
  query.set(a);
  window.set(b);
  return arena.distance(metric, query, window.byteOffset);
}
