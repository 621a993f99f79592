import type { Shard } from '../index-kind.ts';
import { Arena } from '../math/arena.ts';
import type { Measure } from './walk.ts';

/** The numbers below `count`, in an order that the seed decides. */
export function shuffled(count: number, seed: number): Int32Array {
  const order = Int32Array.from({ length: count }, (_, i) => i);
  for (let i = count - 1, state = seed | 0; i > 0; i--) {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) | 0;
    const other = Math.floor(((state >>> 0) / 2 ** 32) * (i + 1));
    [order[i], order[other]] = [order[other]!, order[i]!];
  }
  return order;
}

export function pickRows(vectors: Float32Array, dimension: number, rows: Int32Array): Float32Array {
  const picked = new Float32Array(rows.length * dimension);
  rows.forEach((row, i) => void picked.set(vectors.subarray(row * dimension, (row + 1) * dimension), i * dimension));
  return picked;
}

/**
 * The points among which a graph is built, always by Euclidean distance. A product is no distance, so under
 * `inner_product` one more coordinate makes all vectors equally long, and the nearest is then that of the greatest product.
 */
export class Space {
  size = 0;
  private readonly width: number;
  private readonly points: Float32Array;
  private readonly kernel: Arena['kernels']['squaredDistance'];
  private origin = 0;

  constructor(
    private readonly shard: Pick<Shard, 'dimension' | 'metric' | 'vectors'>,
    capacity: number,
  ) {
    this.width = 4 * Math.ceil((shard.dimension + Number(shard.metric === 'inner_product')) / 4);
    const arena = new Arena(4 * this.width * (capacity + 1));
    this.points = arena.floats(this.width * (capacity + 1));
    this.kernel = arena.kernels.squaredDistance;
  }

  /** Makes these rows of the shard the nodes, in this order. */
  load(rows: Int32Array): this {
    const { points, width } = this;
    const { dimension, metric, vectors } = this.shard;
    this.size = rows.length;
    points.fill(0, 0, width * (rows.length + 1));
    rows.forEach(
      (row, node) => void points.set(vectors.subarray(row * dimension, (row + 1) * dimension), node * width),
    );
    if (metric !== 'inner_product') return this;
    const squares = Float64Array.from(rows, (_, node) => this.between(node, this.size));
    const longest = squares.reduce((most, square) => Math.max(most, square));
    for (const [node, square] of squares.entries()) points[node * width + dimension] = Math.sqrt(longest - square);
    return this;
  }

  between(a: number, b: number): number {
    const { width } = this;
    const start = this.points.byteOffset;
    return this.kernel(start + 4 * width * a, start + 4 * width * b, width);
  }

  /** It lasts until the next call. */
  from(origin: number): Measure {
    this.origin = origin;
    return this.measure;
  }

  private readonly measure: Measure = (nodes, count, out) => {
    const { kernel, width } = this;
    const start = this.points.byteOffset;
    const origin = start + 4 * width * this.origin;
    for (let i = 0; i < count; i++) out[i] = kernel(origin, start + 4 * width * nodes[i]!, width);
  };

  /** The node nearest to the mean of all. */
  middle(): number {
    const { points, width, size } = this;
    const mean = points.subarray(size * width, (size + 1) * width);
    for (let at = 0; at < size * width; at += width) for (let i = 0; i < width; i++) mean[i]! += points[at + i]! / size;
    let [best, least] = [0, Number.POSITIVE_INFINITY];
    for (let node = 0; node < size; node++) {
      const distance = this.between(node, size);
      if (distance < least) [best, least] = [node, distance];
    }
    return best;
  }
}
