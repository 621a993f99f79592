/**
 * In the order of their codes in index files. A smaller distance is always nearer: the squared distance for `l2`, the
 * negated product for `inner_product`, and one less the cosine for `cosine`.
 */
export const METRICS = ['l2', 'inner_product', 'cosine'] as const;

export type Metric = (typeof METRICS)[number];

/** Paimon's score, of which more is nearer. */
export function scoreOf(distance: number, metric: Metric): number {
  if (metric === 'l2') return 1 / (1 + distance);
  return (metric === 'cosine' ? 1 : 0) - distance;
}

/** Scales each vector to length 1, in place. One of length 0 stays. */
export function normalise(vectors: Float32Array, dimension: number): void {
  for (let start = 0; start < vectors.length; start += dimension) {
    const end = start + dimension;
    let squares = 0;
    for (let i = start; i < end; i++) squares += vectors[i]! * vectors[i]!;
    const scale = squares === 0 ? 0 : 1 / Math.sqrt(squares);
    for (let i = start; i < end; i++) vectors[i]! *= scale;
  }
}
