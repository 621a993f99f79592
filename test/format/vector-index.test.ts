import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { embeddings, recallOf } from '../../scripts/embeddings.ts';
import { Arena } from '../../src/format/vector-index/math/arena.ts';
import { METRICS } from '../../src/format/vector-index/metric.ts';
import { Nearest } from '../../src/format/vector-index/nearest.ts';
import { LochanError } from '../../src/types/errors.ts';
import { build, idsOf, open, search } from '../support/vector-index.ts';
import { DISTANCES, embeddedRows, nearestIds } from '../support/vectors.ts';

const TYPES = ['ivf-flat', 'ivf-sq', 'ivf-pq'];

test('the kernels agree with plain arithmetic at every length', () => {
  const arena = new Arena(2 ** 16);
  for (let dimension = 1; dimension <= 70; dimension++) {
    const [a, b] = [...embeddings(2, dimension, dimension)].map((vector) => arena.copyOf(vector));
    for (const metric of ['l2', 'inner_product']) {
      assert.ok(
        Math.abs(arena.distance(metric, a, b.byteOffset) - DISTANCES[metric](a, b)) < 1e-3,
        `${metric} ${dimension}`,
      );
    }
  }
});

test('the nearest are kept, and of equals the lowest ids', () => {
  const property = fc.property(
    fc.array(fc.nat(20), { maxLength: 80 }),
    fc.integer({ min: 1, max: 30 }),
    (distances, limit) => {
      const all = distances.map((distance, i) => ({ id: (i * 37) % 83, distance }));
      const nearest = new Nearest(limit);
      for (const { id, distance } of all) nearest.offer(id, distance);
      assert.deepEqual(nearest.sorted(), all.sort((a, b) => a.distance - b.distance || a.id - b.id).slice(0, limit));
    },
  );
  fc.assert(property, { seed: 1 });
});

const rows = embeddedRows(1500, 20).map(({ id, e }) => ({ id: id * id, e }));
const queries = [...embeddings(20, 20, 2)];

for (const [type, least] of [
  ['ivf-flat', 1],
  ['ivf-sq', 0.95],
  ['ivf-pq', 0.7],
]) {
  test(`${type} finds more with each further list, under every metric`, async () => {
    for (const metric of METRICS) {
      const index = await open(type, await build(type, rows, metric, { 'ivf-pq.pq.m': '10' }));
      const exact = queries.map((query) => nearestIds(rows, query, 10, metric));
      const recall = async (probes) =>
        recallOf(
          await Promise.all(
            queries.map(async (query) => idsOf(await search(index, query, 10, { 'ivf.nprobe': probes }))),
          ),
          exact,
        );
      const [one, three, all] = [await recall('1'), await recall('3'), await recall('1000')];
      assert.ok(one < three && three < all && all >= least, `${metric}: ${one}, ${three}, ${all}`);
    }
  });

  test(`${type} fills the answer from further lists, under a filter too`, async () => {
    const index = await open(type, await build(type, rows, 'l2'));
    assert.equal((await search(index, queries[0], 900, { 'ivf.nprobe': '1' })).length, 900);
    const accepts = new Uint8Array(1500 ** 2);
    for (const id of [0, 49, 1499 ** 2]) accepts[id] = 1;
    const found = await search(index, queries[0], 10, { 'ivf.nprobe': '1' }, { accepts, count: 3 });
    assert.deepEqual(
      idsOf(found).sort((a, b) => a - b),
      [0, 49, 1499 ** 2],
    );
  });

  test(`${type} takes one row, one dimension, and rows that are all the same`, async () => {
    for (const [count, dimension] of [
      [1, 1],
      [1, 7],
      [300, 3],
    ]) {
      const same = Array.from({ length: count }, (_, id) => ({ id, e: new Float32Array(dimension).fill(2) }));
      const index = await open(type, await build(type, same, 'l2', { [`${type}.nlist`]: '8' }));
      const found = await search(index, new Float32Array(dimension), 2);
      assert.deepEqual(
        found,
        [0, 1].slice(0, count).map((id) => ({ id, distance: 4 * dimension })),
      );
    }
  });
}

test('a search reads only the lists that it scans, and each once', async () => {
  const [bytes, reads] = [await build('ivf-flat', rows, 'l2'), []];
  const index = await open('ivf-flat', bytes, reads);
  reads.length = 0;
  await Promise.all([1, 2].map(() => search(index, queries[0], 5, { 'ivf.nprobe': '2' })));
  assert.equal(reads.length, 2);
});

test('a damaged file is searched or reported, and never trips anything else', async () => {
  let reported = 0;
  for (const type of TYPES) {
    const bytes = await build(type, embeddedRows(40, 2), 'l2', { [`${type}.nlist`]: '3', 'ivf-pq.pq.m': '1' });
    const place = fc.oneof(
      fc.nat(63),
      fc.nat(bytes.length - 1),
      fc.nat(200).map((back) => bytes.length - 1 - back),
    );
    for (const [at, value] of fc.sample(fc.tuple(place, fc.nat(255)), { seed: 1, numRuns: 250 })) {
      const damaged = Buffer.from(bytes).fill(value, at, at + 1);
      await open(type, damaged)
        .then((index) => search(index, new Float32Array(index.dimension), 50))
        .catch((error) => {
          assert.ok(
            error instanceof LochanError && /corrupt|unsupported/.test(error.kind),
            `${type} ${at}: ${error.stack}`,
          );
          reported++;
        });
    }
  }
  assert.ok(reported > 100);
});
