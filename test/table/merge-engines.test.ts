import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { RoaringBitmap32, roaringLibraryInitialize } from 'roaring-wasm';
import { batchOf } from '../../src/engine/relation.ts';
import { mergeEngineOf, validateMergeOptions } from '../../src/table/merge/engines.ts';
import { types, withNullable } from '../../src/types/data-type.ts';
import { engine } from '../support/engine.ts';
import { mergeModel, REFUSED } from './merge-model.ts';

const orNull = (values) => fc.option(values, { freq: 4 });
const word = fc.constantFrom('a', 'b', '', 'a word of more than twelve bytes');
const pair = types.row([
  { name: 'k', type: types.int },
  { name: 'v', type: types.string },
]);
const tiny = { type: types.tinyint, values: fc.constantFrom(-128, -3, 1, 2, 100, 127) };
const long = { type: types.bigint, values: fc.constantFrom(-(2n ** 63n), -1n, 5n, 2n ** 63n - 1n) };
const double = { type: types.double, values: fc.constantFrom(0.1, 0.2, -0.7, 1e17) };
const float = { type: types.float, values: double.values.map(Math.fround) };
const string = { type: types.string, values: word };
const flag = { type: types.boolean, values: fc.boolean() };
const array = { type: types.array(types.string), values: fc.array(orNull(word), { maxLength: 3 }) };
const map = {
  type: types.map(types.string, types.int),
  values: fc.uniqueArray(fc.tuple(word, orNull(fc.nat(9))), { maxLength: 3, selector: ([key]) => key }),
};
const rows = { type: types.array(pair), values: fc.array(orNull(fc.tuple(orNull(fc.nat(2)), word)), { maxLength: 3 }) };
const required = (column) => ({ ...column, type: withNullable(column.type, false) });
const using = (aggregate, column, more = {}) => ({ ...column, aggregate, ...more });

const retractable = [
  ...[tiny, long, double, float, { type: types.decimal(20, 2), values: fc.bigInt(-999n, 999n) }].map((column) =>
    using('sum', column),
  ),
  ...[tiny, long, double].map((column) => using('product', column)),
  using('last_value', string),
  using('last_non_null_value', array),
  using('collect', array),
  using('collect', array, { distinct: true }),
  using('merge_map', map),
  ...[{}, { keyed: true }, { limit: 3 }, { keyed: true, limit: 2 }].map((more) => using('nested_update', rows, more)),
];
const oneWay = [
  using('min', string),
  using('max', double),
  using('bool_and', flag),
  using('bool_or', flag),
  using('listagg', string),
  using('first_value', string),
  using('first_non_null_value', long),
];
const ignoring = (columns) => columns.map((column) => ({ ...column, ignoreRetract: true }));
const grouped = (group, columns) => columns.map((column) => ({ ...column, group }));
const plain = [long, string, double, array, required(string)];
const twoGroups = [
  ...grouped([0], [long]),
  ...grouped([1, 2], [string, tiny]),
  ...grouped([0], [string, required(tiny)]),
  ...grouped([1, 2], [map]),
  string,
];
const groupOfAll = grouped([0], [tiny, ...retractable, ...ignoring(oneWay)]);

const tables = {
  deduplicate: { engine: 'deduplicate', columns: plain },
  'deduplicate by a number': { engine: 'deduplicate', columns: plain, sequence: [0] },
  'deduplicate by two fields, descending': {
    engine: 'deduplicate',
    columns: plain,
    sequence: [1, 2],
    descending: true,
  },
  'first row': { engine: 'first-row', columns: plain },
  'partial update': { engine: 'partial-update', columns: plain },
  'partial update that removes, by a sequence': {
    engine: 'partial-update',
    columns: plain,
    removes: true,
    sequence: [0],
  },
  'sequence groups': { engine: 'partial-update', columns: twoGroups },
  'sequence groups and a sequence': { engine: 'partial-update', columns: twoGroups, sequence: [6] },
  'sequence groups that remove': { engine: 'partial-update', columns: twoGroups, removes: [0, 2] },
  'a required sequence that removes': {
    engine: 'partial-update',
    columns: grouped([0], [required(tiny), string]),
    removes: [0],
  },
  'aggregates in a group': { engine: 'partial-update', columns: groupOfAll },
  'aggregates in a group that removes': { engine: 'partial-update', columns: groupOfAll, removes: [0] },
  'a group that cannot retract': { engine: 'partial-update', columns: grouped([0], [tiny, using('max', long)]) },
  aggregation: { engine: 'aggregation', columns: [...retractable, ...ignoring([...oneWay, retractable[0]])] },
  'aggregation by a sequence': { engine: 'aggregation', columns: [double, string, ...retractable], sequence: [0] },
  'aggregation that cannot retract': { engine: 'aggregation', columns: oneWay },
  'aggregation that removes': {
    engine: 'aggregation',
    columns: [...oneWay, using('sum', required(tiny)), retractable[1]],
    removes: true,
  },
};

/** The key comes after the columns. */
function shapeOf({ engine: name, columns, sequence, descending, removes }) {
  const names = (positions) => positions.map((i) => `f${i}`).join(',');
  const options = { 'merge-engine': name };
  if (sequence) options['sequence.field'] = names(sequence);
  if (descending) options['sequence.field.sort-order'] = 'descending';
  if (removes === true) options[`${name}.remove-record-on-delete`] = 'true';
  else if (removes) options['partial-update.remove-record-on-sequence-group'] = names(removes);
  for (const [i, column] of columns.entries()) {
    const own = {
      'aggregate-function': column.aggregate,
      'ignore-retract': column.ignoreRetract,
      distinct: column.distinct,
      'nested-key': column.keyed && 'k',
      'count-limit': column.limit,
    };
    for (const [key, value] of Object.entries(own)) if (value) options[`fields.f${i}.${key}`] = String(value);
    if (column.group && !column.group.includes(i)) {
      const key = `fields.${names(column.group)}.sequence-group`;
      options[key] = `${options[key] ?? ''},f${i}`;
    }
  }
  const fields = [...columns, { type: types.int }].map(({ type }, i) => ({ name: `f${i}`, type }));
  return { name: 't', fields, primaryKey: [columns.length], partitionKey: [], options };
}

function histories({ columns }, kinds) {
  const values = fc.tuple(...columns.map((column) => (column.type.nullable ? orNull(column.values) : column.values)));
  const history = fc.array(fc.tuple(values, fc.constantFrom(...kinds)), { minLength: 1, maxLength: 6 });
  return fc
    .sample(history, { seed: 7, numRuns: 300 })
    .map((records) => records.map(([values, kind], seq) => ({ values, kind, seq })));
}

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
