// One index file in memory, without a table around it.
import { INDEX_KINDS } from '../../src/format/vector-index/kinds.ts';
import { normalise } from '../../src/format/vector-index/metric.ts';
import { Nearest } from '../../src/format/vector-index/nearest.ts';
import { damagedIndex } from '../../src/format/vector-index/sections.ts';

export async function build(type, rows, metric, options = {}) {
  const dimension = rows[0].e.length;
  const vectors = Float32Array.from(rows.flatMap(({ e }) => [...e]));
  if (metric === 'cosine') normalise(vectors, dimension);
  const shard = { dimension, metric, ids: Int32Array.from(rows, ({ id }) => id), vectors };
  return Buffer.concat(await (await INDEX_KINDS.get(type)()).build(shard, options, async () => {}));
}

export async function open(type, bytes, reads = []) {
  const read = async (offset, length) => {
    if (!(offset >= 0 && offset + length <= bytes.length)) throw damagedIndex({ path: 'x' }, 'it is too short');
    reads.push(length);
    return bytes.subarray(offset, offset + length);
  };
  return (await INDEX_KINDS.get(type)()).open({ path: 'x', size: bytes.length, read });
}

export async function search(index, query, limit, options = {}, filter = undefined) {
  const [vector, nearest] = [query.slice(), new Nearest(limit)];
  if (index.metric === 'cosine') normalise(vector, vector.length);
  await index.search({ vector, options, filter }, nearest);
  return nearest.sorted();
}

export const idsOf = (found) => found.map(({ id }) => id);
