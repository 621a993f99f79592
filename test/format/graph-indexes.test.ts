import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { embeddings, recallOf } from '../../scripts/embeddings.ts';
import { HALF_LIMIT, HALF_VALUES, toHalves } from '../../src/format/vector-index/diskann/halves.ts';
import { decodeIds, encodeIds } from '../../src/format/vector-index/diskann/resident.ts';
import { METRICS } from '../../src/format/vector-index/metric.ts';
import { LochanError } from '../../src/types/errors.ts';
import { openLake } from '../support/lake.ts';
import { build, idsOf, open, search } from '../support/vector-index.ts';
import { DISTANCES, embeddedRows, idsFound, nearestIds, WITH_ROW_IDS } from '../support/vectors.ts';

const WIDTHS = { diskann: 'diskann.search.list_size', hnsw: 'hnsw.ef_search', 'ivf-hnsw-sq': 'hnsw.ef_search' };
/** Sparse graphs, in which a narrow search misses. */
const SPARSE = {
  'diskann.max-degree': '10',
  'diskann.build-search-list-size': '30',
  'hnsw.m': '4',
  'hnsw.ef_construction': '30',
  'ivf-hnsw-sq.m': '4',
  'ivf-hnsw-sq.ef_construction': '30',
  'ivf-hnsw-sq.nlist': '3',
};

const rows = embeddedRows(2000, 21).map(({ id, e }) => ({ id: 3 * id + 5, e }));
const queries = [...embeddings(20, 21, 2)];

async function recall(index, among, options, filter = undefined) {
  const found = await Promise.all(queries.map(async (query) => idsOf(await search(index, query, 10, options, filter))));
  return recallOf(
    found,
    queries.map((query) => nearestIds(among, query, 10, index.metric)),
  );
}

function filterOf(accepted) {
  const accepts = new Uint8Array(rows.at(-1).id + 1);
  for (const { id } of accepted) accepts[id] = 1;
  return { accepts, count: accepted.length };
}

for (const [type, width] of Object.entries(WIDTHS)) {
  test(`${type} finds more with a wider search, and gives true distances, under every metric`, async () => {
    for (const metric of METRICS) {
      const index = await open(type, await build(type, rows, metric, SPARSE));
      const [narrow, wide] = [
        await recall(index, rows, { [width]: '1' }),
        await recall(index, rows, { [width]: '300' }),
      ];
      assert.ok(narrow < wide - 0.03 && wide >= 0.95, `${metric}: ${narrow}, ${wide}`);
      for (const { id, distance } of await search(index, queries[0], 5)) {
        const exact = DISTANCES[metric](rows[(id - 5) / 3].e, queries[0]);
        assert.ok(Math.abs(distance - exact) < 0.03 * Math.abs(exact) + 0.005, `${metric}: ${distance}, ${exact}`);
      }
    }
  });

  test(`${type} keeps its recall under filters of any share, even one that rejects all near rows`, async () => {
    const index = await open(type, await build(type, rows, 'l2'));
    const near = new Set(queries.flatMap((query) => nearestIds(rows, query, 40)));
    for (const accepts of [
      (id) => id % 10 > 0,
      (id) => id % 2 > 0,
      (id) => id % 50 === 0,
      (id) => id < 12,
      (id) => !near.has(id),
    ]) {
      const accepted = rows.filter(({ id }) => accepts(id));
      const filter = filterOf(accepted);
      const found = await recall(index, accepted, { [width]: '40' }, filter);
      assert.ok(found >= 0.93, `${accepts}: ${found}`);
      assert.ok(idsOf(await search(index, queries[0], 50, {}, filter)).every(accepts));
    }
  });

  test(`${type} reaches every row, among many equal ones too`, async () => {
    for (const [count, dimension, distinct] of [
      [1, 1, 1],
      [2, 7, 2],
      [300, 3, 1],
      [600, 5, 7],
    ]) {
      const some = Array.from({ length: count }, (_, id) => ({
        id,
        e: new Float32Array(dimension).fill(id % distinct),
      }));
      const index = await open(type, await build(type, some, 'l2', { ...SPARSE, 'diskann.max-degree': '1' }));
      // A search for all rows would scan them.
      const [query, limit] = [new Float32Array(dimension), Math.max(1, count - 1)];
      const valuesOf = (ids) => [...new Set(ids)].map((id) => id % distinct);
      assert.deepEqual(valuesOf(idsOf(await search(index, query, limit))), valuesOf(nearestIds(some, query, limit)));
    }
  });

  test(`a damaged ${type} file is searched or reported, and never trips anything else`, async () => {
    const bytes = await build(type, embeddedRows(60, 3), 'l2', { ...SPARSE, 'diskann.pq.bits': '4' });
    const used = [...bytes.keys()].filter((at) => at < 256 || bytes[at] > 0 || bytes[at - 1] > 0);
    let reported = 0;
    for (const [at, value] of fc.sample(fc.tuple(fc.constantFrom(...used), fc.nat(255)), { seed: 1, numRuns: 400 })) {
      await open(type, Buffer.from(bytes).fill(value, at, at + 1))
        .then((index) => search(index, new Float32Array(index.dimension), 50))
        .catch((error) => {
          assert.ok(error instanceof LochanError && /corrupt|unsupported/.test(error.kind), `${at}: ${error.stack}`);
          reported++;
        });
    }
    assert.ok(reported > 30);
  });
}

test('a wider beam finds more', async () => {
  const bytes = await build('diskann', rows, 'l2', { ...SPARSE, 'diskann.storage-layout': 'interleaved' });
  const index = await open('diskann', bytes);
  const [single, wide] = await Promise.all(
    ['1', '16'].map((beam) => recall(index, rows, { 'diskann.search.beam_width': beam })),
  );
  assert.ok(single < wide, `${single}, ${wide}`);
});

test('DiskANN reads only the pages that a search comes by, and each once', async () => {
  const wide = embeddedRows(1500, 400);
  const [bytes, reads] = [
    await build('diskann', wide, 'l2', { ...SPARSE, 'diskann.pq.m': '8', 'diskann.pq.bits': '4' }),
    [],
  ];
  const index = await open('diskann', bytes, reads);
  await Promise.all([1, 2].map(() => search(index, wide[0].e, 1)));
  assert.ok(reads.reduce((sum, length) => sum + length) < 0.7 * bytes.length);
  reads.length = 0;
  await search(index, wide[0].e, 1);
  assert.deepEqual(reads, []);
});

test('ivf-hnsw-sq finds more with each further list', async () => {
  const index = await open('ivf-hnsw-sq', await build('ivf-hnsw-sq', rows, 'l2'));
  const [one, all] = await Promise.all(['1', '100'].map((probes) => recall(index, rows, { 'ivf.nprobe': probes })));
  assert.ok(one < all - 0.1, `${one}, ${all}`);
});

test('a number becomes the nearest half, and of two the even one', () => {
  const finite = HALF_VALUES.subarray(0, 0x7c00);
  assert.deepEqual([finite[1], finite[0x3c00], finite.at(-1), HALF_VALUES[0xc000]], [2 ** -24, 1, 65_504, -2]);
  const between = (share) => toHalves(finite.subarray(1).map((value, i) => finite[i] + share * (value - finite[i])));
  assert.ok(between(0.49).every((bits, i) => bits === i));
  assert.ok(between(0.5).every((bits, i) => bits === i + (i & 1)));
  assert.ok(between(0.51).every((bits, i) => bits === i + 1));
  assert.deepEqual([...toHalves(Float32Array.of(HALF_LIMIT - 0.01, -2))], [0x7bff, 0xc000]);
});

test('row ids of any span are packed and read back', () => {
  const property = fc.property(fc.array(fc.nat(), { minLength: 1 }), fc.nat(31), (numbers, shift) => {
    const ids = Int32Array.from(numbers, (id) => id >> shift);
    assert.deepEqual(decodeIds({ count: ids.length }, encodeIds(ids)), ids);
  });
  fc.assert(property, { seed: 1 });
});

test('numbers too large for halves are kept in full, unless the options insist', async () => {
  const large = [1, 1e6, 1e6 + 1].map((value, id) => ({ id, e: Float32Array.of(value) }));
  const index = await open('diskann', await build('diskann', large, 'l2'));
  assert.deepEqual(await search(index, large[2].e, 2), [
    { id: 2, distance: 0 },
    { id: 1, distance: 1 },
  ]);
  await assert.rejects(build('diskann', large, 'l2', { 'diskann.raw-vector-encoding': 'f16' }), /f16 cannot hold/);
});

test('graph indexes are built and searched through SQL, with their options', async () => {
  const { lake } = await openLake();
  await lake.query(`CREATE TABLE t (id INT, e VECTOR<FLOAT, 21>, huge VECTOR<FLOAT, 1025>)
    WITH (${WITH_ROW_IDS}, 'deletion-vectors.enabled' = 'true')`);
  const table = await lake.table('t');
  await table.write(rows);
  await lake.query('DELETE FROM t WHERE MOD(id, 4) = 0');
  const exact = queries.map((query) =>
    nearestIds(
      rows.filter(({ id }) => id % 4 > 0),
      query,
      10,
    ),
  );
  const create = (type, options, column = 'e') =>
    lake.query(`CALL sys.create_global_index('default.t', '${column}', '${type}', options => '${options}')`);
  for (const [type, width] of Object.entries(WIDTHS)) {
    const own = Object.entries(SPARSE).filter(([key]) => key.startsWith(`${type}.`));
    await create(type, [`${type}.distance.metric=l2`, ...own.map((pair) => pair.join('='))].join());
    const recallAt = async (value) =>
      recallOf(
        await Promise.all(queries.map((query) => idsFound(table, query, { limit: 10, options: { [width]: value } }))),
        exact,
      );
    const [narrow, wide] = [await recallAt('1'), await recallAt('100')];
    assert.ok(narrow < wide && wide >= 0.95, `${type}: ${narrow}, ${wide}`);
    await lake.query(`CALL sys.drop_global_index('default.t', 'e', '${type}')`);
  }
  for (const [type, options, message, column] of [
    ['diskann', 'diskann.alpha=1', /up to 1024 dimensions, not 1025/, 'huge'],
    ['diskann', 'diskann.alpha=0.9', /a number of at least 1/],
    ['diskann', 'diskann.max-degree=1024', /from 1 to 1023/],
    ['diskann', 'diskann.build-search-list-size=8', /must be at least 'diskann.max-degree', which is 64/],
    ['diskann', 'diskann.pq.m=22', /at most the dimension, 21/],
    ['diskann', 'diskann.max-degree=1023,diskann.storage-layout=interleaved', /do not fit in a page/],
    ['hnsw', 'hnsw.m=1', /from 2 to 256/],
  ]) {
    await assert.rejects(create(type, options, column), { kind: 'invalid', message });
  }
});
