import type { IndexKind } from './index-kind.ts';

/** By the type that index manifests name. Each loads on first use. */
export const INDEX_KINDS: ReadonlyMap<string, () => Promise<IndexKind>> = new Map([
  ['ivf-flat', async () => (await import('./ivf/flat.ts')).ivfFlat],
  ['ivf-sq', async () => (await import('./ivf/scalar.ts')).ivfScalar],
  ['ivf-pq', async () => (await import('./ivf/product.ts')).ivfProduct],
  ['diskann', async () => (await import('./diskann/diskann.ts')).diskAnn],
  ['hnsw', async () => (await import('./hnsw/hnsw.ts')).hnsw],
  ['ivf-hnsw-sq', async () => (await import('./hnsw/hnsw.ts')).ivfHnswScalar],
]);
