import assert from 'node:assert/strict';
import { test } from 'node:test';
import { RoaringBitmap32, roaringLibraryInitialize } from 'roaring-wasm';
import { batchOf } from '../../src/engine/relation.ts';
import { mergeEngineOf, validateMergeOptions } from '../../src/table/merge/engines.ts';
import { types } from '../../src/types/data-type.ts';
import { engine } from '../support/engine.ts';
import { histories, shapeOf, tables } from './merge-cases.ts';
import { mergeModel, REFUSED } from './merge-model.ts';

async function merged(work, shape, keys, wanted, known) {
  const stored = [...shape.fields.map((field) => field.type), types.bigint];
  const records = keys
    .flatMap((history, key) => history.map(({ values, seq, kind }) => [...values, key, BigInt(seq), kind]))
    .reverse();
  const { sql } = await work.load(stored, [batchOf(records, stored.length + 1)], { changes: true });
  const merger = mergeEngineOf(shape);
  const fields = merger.fieldsNeeded(wanted);
  const input = `SELECT ${fields.map((i) => `c${i}`)}, c${shape.fields.length} AS seq, kind FROM (${sql})`;
  const result = await work.rows(
    `SELECT seq, kind, ${wanted.map((i) => `c${i}`)} FROM (${merger.merge(input, fields, { ...known, work })}) ORDER BY c${shape.primaryKey[0]}`,
    [types.bigint, types.tinyint, ...wanted.map((i) => stored[i])],
  );
  return result.map(([seq, kind, ...values]) => ({ values, seq: Number(seq), kind }));
}

for (const [name, table] of Object.entries(tables)) {
  test(`${name} merges as Paimon does`, () =>
    engine.withWork(async (work) => {
      const shape = shapeOf(table);
      validateMergeOptions(shape);
      const all = [...table.columns.keys()];
      for (const [kinds, known] of [
        [[0, 2], { retractions: false }],
        [[0, 0, 2, 1, 3], {}],
      ]) {
        const keys = histories(table, kinds);
        const accepted = keys.filter((history) => mergeModel(table, history) !== REFUSED);
        const results = await merged(work, shape, accepted, all, known);
        assert.equal(results.length, accepted.length);
        for (const [key, history] of accepted.entries())
          assert.deepEqual([history, results[key]], [history, mergeModel(table, history)]);
        const lastColumn = results.map((record) => ({ ...record, values: record.values.slice(-1) }));
        assert.deepEqual(await merged(work, shape, accepted, all.slice(-1), known), lastColumn);
        const refused = keys.find((history) => !accepted.includes(history));
        if (refused) await assert.rejects(merged(work, shape, [refused], all, known), /ignore-(delete|retract)/);
      }
    }));
}

/** Each key's records go to rising runs, with gaps that differ from key to key. */
async function joined(work, shape, keys, wanted, known = {}) {
  const merger = mergeEngineOf(shape);
  const fields = merger.fieldsNeeded(wanted);
  const stored = [...shape.fields.map((field) => field.type), types.bigint];
  const byRun = [];
  for (const [key, history] of keys.entries()) {
    for (const [i, { values, seq, kind }] of history.toSorted((left, right) => left.seq - right.seq).entries()) {
      const run = i + Number(i >= key % 4);
      byRun[run] = [...(byRun[run] ?? []), [...values, key, BigInt(seq), kind]];
    }
  }
  const runs = [];
  for (const records of byRun.filter(Boolean)) {
    const { sql } = await work.load(stored, [batchOf(records, stored.length + 1)], { changes: true });
    runs.push({ records: `SELECT *, c${shape.fields.length} AS seq FROM (${sql})`, count: (runs.length * 7) % 5 });
  }
  const records = merger.runMerge(fields, { ...known, work, retractions: false })(runs, shape.primaryKey);
  const result = await work.rows(
    `SELECT seq, kind, ${wanted.map((i) => `c${i}`)} FROM (${records}) ORDER BY c${shape.primaryKey[0]}`,
    [types.bigint, types.tinyint, ...wanted.map((i) => stored[i])],
  );
  return result.map(([seq, kind, ...values]) => ({ values, seq: Number(seq), kind }));
}

test('joining runs gives what merging their records does, for the columns that allow it', () =>
  engine.withWork(async (work) => {
    const checked = new Set();
    for (const table of Object.values(tables).filter(({ removes }) => !removes)) {
      const shape = shapeOf(table);
      const merger = mergeEngineOf(shape);
      const joins = (i) => merger.runMerge(merger.fieldsNeeded([i]), { work, retractions: false });
      const wanted = [...table.columns.keys()].filter(joins);
      if (wanted.length === 0) continue;
      assert.equal(merger.runMerge(merger.fieldsNeeded(wanted), { work, retractions: true }), undefined);
      const keys = histories(table, [0, 2]);
      const expected = keys
        .map((history) => mergeModel(table, history))
        .map((record) => ({ ...record, values: wanted.map((i) => record.values[i]) }));
      assert.deepEqual(await joined(work, shape, keys, wanted), expected);
      for (const { aggregate = 'plain', group } of wanted.map((i) => table.columns[i]))
        checked.add(group ? `${aggregate} in a group` : aggregate);
    }
    for (const name of ['plain', 'plain in a group', 'sum', 'sum in a group', 'max', 'listagg', 'first_value'])
      assert.ok(checked.has(name), name);
  }));

test('joined sums overflow only if their total does, and take floating-point values among many records', () =>
  engine.withWork(async (work) => {
    const sums = async (type, lists, known) => {
      const shape = shapeOf({ engine: 'aggregation', columns: [{ type, aggregate: 'sum' }] });
      const keys = lists.map((values) => values.map((value, seq) => ({ values: [value], seq, kind: 0 })));
      return (await joined(work, shape, keys, [0], known)).map(({ values }) => values[0]);
    };
    for (const precision of [2, 16, 18, 36]) {
      const most = 10n ** BigInt(precision) - 1n;
      const lists = [[most, most, -most], [-most, most, most], [most, 1n], [most]];
      assert.deepEqual(await sums(types.decimal(precision, 1), lists), [most, most, null, most]);
    }
    assert.deepEqual(await sums(types.double, [[0.5, null, 8]], { count: 1e7 }), [8.5]);
    assert.deepEqual(await sums(types.float, [[-3e38, -3e38]], { count: 1e7 }), [Number.NEGATIVE_INFINITY]);
  }));

const aggregated = (work, aggregate, type, values, kinds = [], known = {}) =>
  merged(
    work,
    shapeOf({ engine: 'aggregation', columns: [{ type, aggregate }] }),
    [values.map((value, seq) => ({ values: [value], seq, kind: kinds[seq] ?? 0 }))],
    [0],
    known,
  ).then(([record]) => record.values[0]);

test('decimals round half up at each step, and are NULL past their precision', () =>
  engine.withWork(async (work) => {
    assert.equal(await aggregated(work, 'product', types.decimal(6, 2), [-105n, 150n, 300n]), -474n);
    assert.equal(await aggregated(work, 'product', types.decimal(6, 2), [200n, -300n], [0, 3]), -67n);
    assert.equal(await aggregated(work, 'product', types.decimal(4, 0), [99n, 101n]), 9999n);
    assert.equal(await aggregated(work, 'product', types.decimal(4, 0), [100n, 100n]), null);
    assert.equal(
      await aggregated(work, 'product', types.decimal(38, 18), [1005n * 10n ** 17n, 10n ** 20n]),
      10050n * 10n ** 18n,
    );
    assert.equal(await aggregated(work, 'sum', types.decimal(20, 0), [10n ** 20n - 1n, 1n]), null);
  }));

test('rbm32 unites bitmaps, and refuses other bytes on arrival', () =>
  engine.withWork(async (work) => {
    await roaringLibraryInitialize();
    const bitmap = (...members) => new RoaringBitmap32(members).serialize('portable');
    const union = await aggregated(work, 'rbm32', types.bytes, [bitmap(1, 70_000), null, bitmap(1, 9)]);
    assert.deepEqual(RoaringBitmap32.deserialize(union, 'portable').toArray(), [1, 9, 70_000]);
    const merger = mergeEngineOf(
      shapeOf({ engine: 'aggregation', columns: [{ type: types.bytes, aggregate: 'rbm32' }] }),
    );
    await assert.rejects(work.run(merger.admit("SELECT 'text'::BLOB AS c0, 1 AS c1, 0 AS kind")), /not in its format/);
  }));

test('floating-point values add up among many records too', () =>
  engine.withWork(async (work) => {
    assert.equal(await aggregated(work, 'sum', types.double, [0.5, 2, 8], [0, 1, 2], { count: 1e7 }), 6.5);
    assert.equal(
      await aggregated(work, 'sum', types.float, [-3e38, -3e38], [], { count: 1e7 }),
      Number.NEGATIVE_INFINITY,
    );
  }));

const shapeWith = (options, more = {}) => ({
  name: 't',
  fields: Object.entries({ id: types.int, op: types.string, n: types.int, g: types.int }).map(([name, type]) => ({
    name,
    type,
  })),
  primaryKey: [0],
  partitionKey: [],
  options,
  ...more,
});

const admitted = (options, changes) =>
  engine.withWork(async (work) => {
    const shape = shapeWith(options);
    const records = changes.map(([op, kind], id) => [id, op, 0, 1, kind]);
    const { sql } = await work.load(
      shape.fields.map((field) => field.type),
      [batchOf(records, 5)],
      { changes: true },
    );
    return work.rows(`SELECT c0, kind FROM (${mergeEngineOf(shape).admit(sql)})`, [types.int, types.tinyint]);
  });

test('arriving rows get their stated kind, and ignored ones are dropped', async () => {
  const stated = ['+I', '-u', '+U', '-D'].map((op) => [op, 0]);
  const byField = { 'rowkind.field': 'op' };
  assert.deepEqual(await admitted(byField, [...stated, ['+I', 3]]), [
    [0, 0],
    [1, 1],
    [2, 2],
    [3, 3],
    [4, 3],
  ]);
  assert.deepEqual(await admitted({ ...byField, 'first-row.ignore-delete': 'true' }, stated), [
    [0, 0],
    [2, 2],
  ]);
  assert.deepEqual(await admitted({ ...byField, 'ignore-update-before': 'true' }, stated), [
    [0, 0],
    [2, 2],
    [3, 3],
  ]);
  await assert.rejects(admitted(byField, [['insert', 0]]), /'op' must hold a row kind .* not 'insert'/);
  await assert.rejects(admitted(byField, [[null, 0]]), /not NULL/);
});

test('a lone retraction that a later merge would refuse is refused on arrival', async () => {
  const aggregating = (name) => ({ 'merge-engine': 'aggregation', 'fields.n.aggregate-function': name });
  for (const [options, remedy] of [
    [{ 'merge-engine': 'first-row' }, /ignore-delete/],
    [{ 'merge-engine': 'partial-update' }, /remove-record-on-delete/],
    [aggregating('max'), /'fields.n.ignore-retract'/],
    [aggregating('product'), /cannot retract this value/],
  ]) {
    assert.deepEqual(await admitted(options, [['', 2]]), [[0, 2]]);
    await assert.rejects(admitted(options, [['', 3]]), remedy);
  }
});

test('a delete strategy must describe what the other options do', () => {
  const fitting = {
    IGNORE_DELETE: { 'ignore-delete': 'true' },
    NON_PK_FIELD_TO_NULL: {
      'merge-engine': 'partial-update',
      'fields.g.sequence-group': 'n,op',
      'ignore-update-before': 'true',
    },
    DELETE_ROW_ON_PK: { 'merge-engine': 'partial-update', 'partial-update.remove-record-on-delete': 'true' },
    CHANGELOG_STANDARD: {},
  };
  for (const strategy of Object.keys(fitting)) {
    for (const [fits, options] of Object.entries(fitting)) {
      const admit = () => mergeEngineOf(shapeWith({ ...options, 'sink.delete-strategy': strategy })).admit('');
      if (fits === strategy) assert.doesNotThrow(admit);
      else assert.throws(admit, /'sink.delete-strategy' is \w+, but in t -U .*; (set|use) '/);
    }
  }
});

test('options that cannot work are refused with a remedy', () => {
  const partial = { 'merge-engine': 'partial-update' };
  const aggregation = { 'merge-engine': 'aggregation' };
  for (const [options, message, more] of [
    [{ 'sequence.field': 'opp' }, /did you mean 'op'/],
    [{ 'sequence.field': 'n, n' }, /twice/],
    [{ 'sequence.field': 'n', 'merge-engine': 'first-row' }, /first-row/],
    [{ 'sequence.field': 'n' }, /between partitions/, { partitionKey: [3] }],
    [{ 'rowkind.field': 'n' }, /needs a string column/],
    [{ ...aggregation, 'sequence.field': 'n', 'fields.n.aggregate-function': 'sum' }, /cannot be aggregated/],
    [{ ...aggregation, 'fields.n.aggregate-function': 'summ' }, /did you mean 'sum'/],
    [{ ...aggregation, 'fields.default-aggregate-function': 'sum' }, /needs a number, but column 'op' is STRING/],
    [{ ...aggregation, 'fields.op.aggregate-function': 'hll_sketch' }, /'hll_sketch' .* is not supported/],
    [
      { ...aggregation, 'aggregation.remove-record-on-delete': 'true', 'fields.n.ignore-retract': 'true' },
      /contradict/,
    ],
    [{ ...partial, 'fields.n.aggregate-function': 'sum' }, /only within a sequence group/],
    [{ ...partial, 'fields.g.sequence-group': 'n', 'fields.op.sequence-group': 'n' }, /more than one/],
    [{ ...partial, 'fields.g.sequence-group': 'n', 'partial-update.remove-record-on-delete': 'true' }, /instead/],
    [
      { ...partial, 'fields.g.sequence-group': 'n', 'partial-update.remove-record-on-sequence-group': 'n' },
      /not the sequence/,
    ],
    [{ ...partial, 'ignore-delete': 'true', 'partial-update.remove-record-on-delete': 'true' }, /contradict/],
  ]) {
    assert.throws(() => validateMergeOptions(shapeWith(options, more)), message);
  }
});
