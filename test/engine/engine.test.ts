import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { Engine } from '../../src/engine/engine.ts';
import { translateError } from '../../src/engine/engine-error.ts';
import { batchOf, rowsOf } from '../../src/engine/relation.ts';
import { literal, quoteText, raise } from '../../src/engine/sql-text.ts';
import { typeName, types } from '../../src/types/data-type.ts';
import { invalid } from '../../src/types/errors.ts';
import { until } from '../support/waiting.ts';

const engine = new Engine();
after(() => engine.close());

const text = fc.oneof(fc.string({ unit: 'binary', maxLength: 30 }), fc.string({ maxLength: 40 }), fc.constant("\0'"));
const digits = (count) => fc.bigInt(1n - 10n ** BigInt(count), 10n ** BigInt(count) - 1n);
const orNull = (values) => fc.option(values, { freq: 5 });
const samples = [
  [types.boolean, fc.boolean()],
  [types.tinyint, fc.integer({ min: -128, max: 127 })],
  [types.smallint, fc.integer({ min: -32768, max: 32767 })],
  [types.int, fc.integer()],
  [types.bigint, fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)],
  [types.float, fc.float()],
  [types.double, fc.double()],
  ...[4, 9, 18, 38].map((precision) => [types.decimal(precision, 2), digits(precision)]),
  [types.string, text],
  [types.bytes, fc.uint8Array({ maxLength: 30 })],
  [types.date, fc.integer({ min: -719_528, max: 2_932_896 })],
  [types.time(3), fc.nat(86_399_999)],
  [types.timestamp(6), digits(17).map((micros) => micros * 1000n)],
  [types.timestampLtz(9), digits(18)],
  [types.array(types.array(types.string)), fc.array(orNull(fc.array(orNull(text))))],
  [types.map(types.int, types.string), fc.uniqueArray(fc.tuple(fc.nat(), orNull(text)), { selector: ([key]) => key })],
  [
    types.row([
      { name: 'a', type: types.int },
      { name: 'A', type: types.array(types.string) },
    ]),
    fc.tuple(orNull(fc.integer()), orNull(fc.array(text))),
  ],
];

for (const [type, values] of samples) {
  test(`${typeName(type)} survives loading, literals and functions`, () =>
    engine.withWork(async (work) => {
      const rows = fc.sample(orNull(values), { seed: 1, numRuns: 2500 }).map((value) => [value]);
      const staged = await work.load([type], [batchOf(rows, 1)]);
      const same = work.function({ key: 'same', parameters: [type], returns: type, compute: ([v]) => v.values() });
      const read = [];
      for await (const batch of work.batches({ sql: `SELECT ${same}(c0) FROM ${staged.table}`, types: [type] })) {
        read.push(...rowsOf(batch));
      }
      assert.deepEqual(read, rows);
      const few = rows.slice(0, 40).flat();
      const constants = await work.rows(
        `SELECT ${few.map((value) => literal(value, type))}`,
        few.map(() => type),
      );
      assert.deepEqual(constants, [few]);
    }));
}

async function count(batches) {
  let rows = 0;
  for await (const batch of batches) rows += batch.length;
  return rows;
}

test('an error late in a stream fails it instead of ending it', () =>
  engine.withWork(async (work) => {
    const sql = `SELECT CASE WHEN range = 9000000 THEN ${raise(quoteText("it's late"))} ELSE 1 END FROM range(10000000)`;
    await assert.rejects(count(work.batches({ sql, types: [types.int] })), { kind: 'invalid', message: "it's late" });
  }));

test("a function's error reaches the caller", () =>
  engine.withWork(async (work) => {
    const compute = () => {
      throw invalid('no such tide');
    };
    const name = work.function({ key: 'fails', parameters: [types.bigint], returns: types.int, compute });
    await assert.rejects(work.run(`SELECT ${name}(range) FROM range(9)`), { kind: 'invalid', message: 'no such tide' });
  }));

test('a result of another type than declared is not read', () =>
  engine.withWork((work) => assert.rejects(work.rows('SELECT 1.5', [types.double]), { kind: 'internal' })));

test('a signal cancels a running query', async () => {
  const endless = (work) => work.run('SELECT sum(hash(range)) FROM range(1000000000000)');
  await assert.rejects(engine.withWork(endless, { signal: AbortSignal.timeout(50) }), { kind: 'cancelled' });
});

test('a query that calls a function ends, however its reader leaves it', async () => {
  const own = new Engine({ threads: 2 });
  const { calls } = own;
  let computed = 0;
  const compute = ([vector]) => {
    computed++;
    return vector.values();
  };
  const endless = (work) => {
    const name = work.function({ key: 'same', parameters: [types.bigint], returns: types.bigint, compute });
    const sql = `SELECT ${name}(range) AS c0 FROM range(1000000000000)`;
    return work.batches({ sql, types: [types.bigint] })[Symbol.asyncIterator]();
  };
  const ways = {
    'leaving its loop': () =>
      own.withWork(async (work) => {
        const batches = endless(work);
        await batches.next();
        await batches.return();
      }),
    'walking away': () => own.withWork((work) => endless(work).next()),
    'cancelling it just as it has started'() {
      const cancelling = new AbortController();
      // The first call prepares the query, and the second starts it.
      let count = 0;
      own.calls = (call) => calls(call).finally(() => ++count === 2 && cancelling.abort());
      return assert.rejects(
        own.withWork((work) => endless(work).next(), cancelling),
        { kind: 'cancelled' },
      );
    },
  };
  for (const [way, leave] of Object.entries(ways)) {
    await leave();
    const before = computed;
    await setTimeout(50);
    assert.equal(computed, before, way);
  }
  await own.close();
});

test('staged rows end with their work', async () => {
  const { table } = await engine.withWork((work) => work.stage({ sql: 'SELECT 1 AS c0', types: [types.int] }));
  await engine.withWork((work) => assert.rejects(work.run(`FROM ${table}`), /does not exist/));
});

test('connections are reused, but not for ever, as each keeps a little of its queries', () =>
  engine.withWork(async (work) => {
    const ids = new Set();
    for (let i = 0; i < 250; i++)
      ids.add((await work.rows('SELECT current_connection_id()::BIGINT', [types.bigint]))[0][0]);
    assert.ok(ids.size > 2 && ids.size < 25, `${ids.size} connections`);
  }));

test('an idle engine starts afresh once it has stopped caching footers, and a busy one keeps its tables', async () => {
  const own = new Engine();
  const caches = async (work) =>
    (await work.rows("SELECT current_setting('parquet_metadata_cache')", [types.boolean]))[0][0];
  await own.withWork(async (work) => {
    const { sql } = await work.stage({ sql: 'SELECT 1 AS c0', types: [types.int] });
    for (let i = 0; i < 1000; i++) await own.withWork((other) => other.run('SELECT 1'));
    assert.deepEqual([await caches(work), await work.rows(sql, [types.int])], [false, [[1]]]);
  });
  assert.equal(await own.withWork(caches), true);
  await own.close();
});

test('halves of a surrogate pair in neighbouring strings stay apart', () =>
  engine.withWork(async (work) => {
    const { sql } = await work.load([types.string], [batchOf([['a\ud83d'], ['\ude00b'], ['c']], 1)]);
    assert.deepEqual((await work.rows(sql, [types.string])).flat(), ['a\ufffd', '\ufffdb', 'c']);
  }));

test("a vector's size counts long values at any depth, and none that is NULL", () =>
  engine.withWork(async (work) => {
    const long = 'x'.repeat(1000);
    const list = [types.bigint, types.string, types.map(types.string, types.array(types.string))];
    const rows = [
      [1n, long, [[long, [long, null]]]],
      [2n, null, null],
    ];
    const sizes = [];
    await work.eachVector(await work.load(list, [batchOf(rows, 3)]), (vectors) =>
      sizes.push(...vectors.map((vector) => Math.floor(vector.byteSize() / 1000))),
    );
    assert.deepEqual(sizes, [0, 1, 2]);
  }));

test('a full disk is named as such, also from within the report of a failed write', () => {
  const plain = 'Could not write file "/data/part 1": No space left on device';
  for (const detail of [plain, `Async write failed: ${JSON.stringify({ exception_message: plain })}`])
    assert.match(
      translateError(new Error(`IO Error: ${detail}`)).message,
      /^cannot write \/data\/part 1: the disk is full/,
    );
});

describe('with memory for one query at a time', () => {
  const small = new Engine({ memory: 256 * 2 ** 20 });
  after(() => small.close());
  const numbers = (count) => ({ sql: `SELECT range AS c0 FROM range(${count})`, types: [types.bigint] });

  test('a query that waits for its turn can be cancelled', async () => {
    const [first, second] = [new AbortController(), new AbortController()];
    const endless = small.withWork((work) => work.run('SELECT sum(hash(range)) FROM range(1000000000000)'), first);
    const waiting = small.withWork((work) => work.batches(numbers(1))[Symbol.asyncIterator]().next(), second);
    await until(() => small.heavyQueries.pendingCount === 1);
    second.abort();
    await assert.rejects(waiting, { kind: 'cancelled' });
    first.abort();
    await assert.rejects(endless, { kind: 'cancelled' });
  });

  test('the reader of a result may run other queries, or walk away', () =>
    small.withWork(async (work) => {
      await work.batches(numbers(10_000))[Symbol.asyncIterator]().next();
      let total = 0n;
      for await (const { length } of work.batches(numbers(10_000))) {
        total += (await work.rows(`SELECT count(*) FROM range(${length})`, [types.bigint]))[0][0];
      }
      assert.equal(total, 10_000n);
    }));
});
