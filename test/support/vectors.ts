import { embeddings } from '../../scripts/embeddings.ts';

export const WITH_ROW_IDS = "'row-tracking.enabled' = 'true', 'data-evolution.enabled' = 'true'";

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

/** In plain double precision, apart from the code under test. */
export const DISTANCES = {
  l2: (a, b) => a.reduce((sum, value, i) => sum + (value - b[i]) ** 2, 0),
  inner_product: (a, b) => -dot(a, b),
  cosine: (a, b) => 1 - (dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)) || 0),
};

/** The ids of the nearest of `rows`, which have an `id` and perhaps a vector `e`. */
export function nearestIds(rows, query, limit, metric = 'l2') {
  return rows
    .flatMap(({ id, e }) => (e ? [{ id, distance: DISTANCES[metric](e, query) }] : []))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, limit)
    .map(({ id }) => id);
}

export const embeddedRows = (count, dimension, seed = 1, firstId = 0) =>
  [...embeddings(count, dimension, seed)].map((e, i) => ({ id: firstId + i, e }));

export const idsFound = async (table, vector, options = {}) =>
  (await table.search({ column: 'e', vector, columns: ['id'], ...options })).map(({ row }) => row.id);
