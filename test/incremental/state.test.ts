import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { Engine } from '../../src/engine/engine.ts';
import { batchOf } from '../../src/engine/relation.ts';
import { StateStore } from '../../src/sql/incremental/state/store.ts';
import { types } from '../../src/types/data-type.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { engine } from '../support/engine.ts';
import { scratchFolder } from '../support/folders.ts';
import { anyValue } from '../support/values.ts';

const RUNS = Number(process.env.LOCHAN_SEEDS ?? 1);

/** One state in a job of its own, which can be checkpointed, and restarted from its last checkpoint. */
async function openState(shape, host = engine) {
  const folder = scratchFolder();
  const rowTypes = [...shape.types, types.bigint];
  let [lifetime, work, store, position] = [];
  const job = {
    now: 1_000_000,
    folder: `${folder}/state`,
    async restart(changed = shape) {
      await lifetime?.close();
      lifetime = host.begin();
      work = lifetime.fork();
      const environment = { ...systemEnvironment, now: () => job.now };
      store = await StateStore.open({ name: 'test', folder, durable: true, lifetime }, environment, position);
      job.state = store.state('rows', changed);
    },
    async checkpoint() {
      position = JSON.parse(JSON.stringify(await store.save(work)));
      await store.committed();
      await work.close();
      work = lifetime.fork();
    },
    saveOnly: () => store.save(work),
    /** Rows have their weight last. */
    async write(rows) {
      const loaded = await work.load(rowTypes, [batchOf(rows, rowTypes.length)]);
      const sql = `SELECT * RENAME (c${shape.types.length} AS weight) FROM ${loaded.table}`;
      await job.state.write(work, { sql, rowCount: rows.length });
    },
    writeSql: (sql, rowCount) => job.state.write(work, { sql, rowCount }),
    keys: (keys) => work.load(shape.types.slice(0, shape.keyWidth), [batchOf(keys, shape.keyWidth)]),
    async read(method, ...args) {
      const sql = await job.state[method](work, ...args);
      job.lastSql = sql;
      return work.rows(
        `SELECT * EXCLUDE (weight), sum(weight)::BIGINT FROM (${sql}) GROUP BY ALL ORDER BY ALL`,
        rowTypes,
      );
    },
    drop: (bound) => job.state.drop(work, bound),
    files: () => readdirSync(job.folder).map((name) => `${job.folder}/${name}`),
  };
  await job.restart();
  return job;
}

const sorted = (rows) => rows.map((row) => row.map(String).join()).sort();

const SHAPES = {
  bag: {},
  'upserts with the time in the identity': { identityWidth: 2 },
  'upserts whose time changes': { identityWidth: 1 },
};

for (const [name, kind] of Object.entries(SHAPES)) {
  test(`${name}: reads agree with a model through writes, drops, merges and restarts`, async () => {
    const order = kind.identityWidth === 1 ? undefined : [{ column: 1, descending: true, nullsFirst: false }];
    const shape = { types: [types.int, types.bigint, types.string], keyWidth: 1, time: 1, order, ...kind };
    const key = fc.option(fc.nat(3));
    const time = fc.option(fc.bigInt(-3n, 6n));
    const row = fc.tuple(key, time, fc.constantFrom('a', 'b', null), fc.constantFrom(1n, 1n, 2n, -1n));
    const action = fc.record({
      rows: fc.uniqueArray(row, {
        selector: (values) => values.slice(0, kind.identityWidth ?? 3).join(),
        maxLength: 6,
      }),
      keys: fc.array(key, { minLength: 1, maxLength: 3 }),
      bound: fc.integer({ min: -4, max: 5 }),
      next: fc.constantFrom('drop', 'commit', 'commit', 'commit', 'crash', 'restart'),
    });
    const property = fc.asyncProperty(fc.array(action, { minLength: 14, maxLength: 14 }), async (actions) => {
      const job = await openState(shape);
      let [model, committed] = [new Map(), new Map()];
      for (const { rows, keys, bound, next } of actions) {
        await job.write(rows);
        for (const values of rows) {
          const id = values.slice(0, kind.identityWidth ?? 3).join();
          const weight = values[3] + (kind.identityWidth ? 0n : (model.get(id)?.[3] ?? 0n));
          if (weight === 0n || (kind.identityWidth && weight < 0n)) model.delete(id);
          else model.set(id, [...values.slice(0, 3), weight]);
        }
        const isDue = ([, time]) => time !== null && time <= bound;
        const all = [...model.values()];
        const wanted = all.filter(([key]) => keys.includes(key));
        const staged = await job.keys(keys.map((key) => [key]));
        assert.deepEqual(sorted(await job.read('fetch', staged)), sorted(wanted));
        assert.deepEqual(sorted(await job.read('due', bound)), sorted(all.filter(isDue)));
        assert.ok(all.every(([, time]) => time === null || time >= job.state.earliest));
        if (order) {
          const ahead = ([key, time]) => wanted.filter((other) => other[0] === key && (other[1] ?? -9) > (time ?? -9));
          const first = wanted.filter((values) => new Set(ahead(values).map(([, time]) => time)).size < 2);
          assert.deepEqual(sorted(await job.read('first', staged, 2)), sorted(first));
        }
        if (next === 'drop') {
          await job.drop(bound);
          model = new Map([...model].filter(([, values]) => !isDue(values)));
        } else if (next === 'crash') await job.saveOnly();
        else {
          await job.checkpoint();
          committed = new Map(model);
        }
        if (next === 'crash' || next === 'restart') {
          await job.restart();
          model = new Map(committed);
        }
      }
      assert.deepEqual(
        sorted(await job.read('fetch', await job.keys([[null], [0], [1], [2], [3]]))),
        sorted([...model.values()]),
      );
    });
    await fc.assert(property, { seed: 7, numRuns: 3 * RUNS, endOnFailure: true });
  });
}

const EVERY_TYPE = [
  ...[types.boolean, types.tinyint, types.smallint, types.bigint, types.float, types.double, types.date, types.time(3)],
  ...[types.decimal(4, 1), types.decimal(38, 0), types.string, types.bytes, types.timestamp(3), types.timestampLtz(9)],
  ...[types.intervalMonths, types.array(types.string), types.map(types.string, types.int)],
  types.row([{ name: 'a', type: types.array(types.decimal(20, 2)) }]),
];

test('any type is a key, in the engine, in a file and through an index', async () => {
  const shape = { types: EVERY_TYPE, keyWidth: EVERY_TYPE.length };
  const keys = fc.sample(fc.tuple(...EVERY_TYPE.map(anyValue)), { seed: 3, numRuns: 40 });
  keys[0][5] = Number.NaN;
  const job = await openState(shape);
  await job.write(keys.map((key) => [...key, 1n]));
  const expected = await job.read('fetch', await job.keys(keys));
  assert.equal(expected.length, keys.length);
  const filler = `SELECT range AS c3, 1 AS weight FROM range(${2 ** 40}, ${2 ** 40 + 160_000})`;
  await job.writeSql(`(${job.lastSql}) UNION ALL BY NAME (${filler})`, 160_040);
  await job.checkpoint();
  await job.restart();
  const doubled = expected.map((row) => [...row.slice(0, -1), 2n]);
  for (let i = 0; i < 4; i++) assert.deepEqual(await job.read('fetch', await job.keys(keys)), doubled);
  assert.equal(job.lastSql.match(/read_parquet/g).length, 1, 'only the small run is scanned');
});

for (const ttlMillis of [undefined, 60_000]) {
  test(`the first rows of a large key come from the index, however many were deleted, with a TTL of ${ttlMillis}`, async () => {
    const order = [{ column: 1, descending: true, nullsFirst: false }];
    const job = await openState({ types: [types.int, types.bigint], keyWidth: 1, order, ttlMillis });
    await job.writeSql('SELECT range % 2 AS c0, range AS c1, 1 AS weight FROM range(400000)', 400_000);
    await job.checkpoint();
    await job.restart();
    let top = 399_999n;
    for (const deleted of [1, 1, 1, 1, 30, 200]) {
      await job.write(Array.from({ length: deleted }, (_, i) => [1, top - 2n * BigInt(i), -1n]));
      top -= 2n * BigInt(deleted);
      const rows = [
        [0, 399_996n],
        [0, 399_998n],
        [1, top - 2n],
        [1, top],
      ].map((row) => [...row, 1n]);
      assert.deepEqual(await job.read('first', await job.keys([[0], [1], [2]]), 2), rows);
    }
    assert.doesNotMatch(job.lastSql, /read_parquet/);
    assert.equal((await job.read('fetch', await job.keys([[0]]))).length, 200_000);
  });
}

test('rows are forgotten a time after their last write, and a late retraction does no harm', async () => {
  const job = await openState({ types: [types.string], keyWidth: 1, ttlMillis: 1000 });
  await job.write([
    ['kept', 1n],
    ['lost', 1n],
  ]);
  job.now += 600;
  await job.write([['kept', 1n]]);
  await job.checkpoint();
  await job.restart();
  job.now += 600;
  assert.deepEqual(await job.read('fetch', await job.keys([['kept'], ['lost']])), [['kept', 2n]]);
  await job.write([['lost', -1n]]);
  await job.write([['lost', 1n]]);
  assert.deepEqual(await job.read('fetch', await job.keys([['kept'], ['lost']])), [
    ['kept', 2n],
    ['lost', 1n],
  ]);
  job.now += 2000;
  await job.checkpoint();
  assert.deepEqual(job.files(), []);
  await job.write([['new', 1n]]);
  await job.checkpoint();
  await assert.rejects(job.restart({ types: [types.string], keyWidth: 1 }), /does not fit its query/);
});

test('disk use follows the live rows, and files that no checkpoint names are swept', async () => {
  const job = await openState({ types: [types.bigint, types.string], keyWidth: 1, identityWidth: 1 });
  const bytes = () => job.files().reduce((sum, path) => sum + statSync(path).size, 0);
  const put = (weight) =>
    job.writeSql(`SELECT range AS c0, md5(range::VARCHAR) AS c1, ${weight} AS weight FROM range(5000)`, 5000);
  await put(1);
  await job.checkpoint();
  const once = bytes();
  for (let i = 0; i < 12; i++) {
    await put(1);
    await job.checkpoint();
    assert.ok(bytes() < 4 * once);
  }
  const named = job.files();
  await put(1);
  await job.saveOnly();
  assert.ok(job.files().length > named.length);
  await job.restart();
  assert.deepEqual(job.files(), named);
  await put(-1);
  await job.checkpoint();
  assert.deepEqual(job.files(), []);
});

test('a damaged or missing file is named', async () => {
  const job = await openState({ types: [types.int], keyWidth: 1 });
  await job.write([[1, 1n]]);
  await job.checkpoint();
  const [path] = job.files();
  const bytes = readFileSync(path);
  bytes[20] ^= 1;
  writeFileSync(path, bytes);
  await assert.rejects(job.restart(), { kind: 'corrupt', message: new RegExp(`${path} is damaged`) });
  rmSync(path);
  await assert.rejects(job.restart(), { kind: 'corrupt', message: new RegExp(`${path} is missing`) });
});

test('state may be larger than the memory', async () => {
  const small = new Engine({ memory: 256 * 2 ** 20 });
  const job = await openState({ types: [types.bigint, types.string], keyWidth: 1, identityWidth: 1 }, small);
  const value = 'repeat(md5(range::VARCHAR), 20)';
  for (let step = 0; step < 9; step++) {
    const range = `range(${step * 40_000}, ${step * 40_000 + 41_000})`;
    await job.writeSql(`SELECT range AS c0, ${value} AS c1, ${step + 1} AS weight FROM ${range}`, 41_000);
    await job.checkpoint();
  }
  assert.ok(job.files().length < 9);
  const found = await job.read('fetch', await job.keys([[5n], [40_500n], [360_999n], [361_000n]]));
  assert.deepEqual(
    found.map(([key, , weight]) => [key, weight]),
    [
      [5n, 1n],
      [40_500n, 2n],
      [360_999n, 9n],
    ],
  );
  await small.close();
});
