import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { parquetFields } from '../../src/files/parquet/read.ts';
import { bareTypeName } from '../../src/types/data-type.ts';
import { quoteString } from '../../src/types/scalar-text.ts';
import { variantOfValue } from '../../src/types/variant/from-value.ts';
import { variantJson } from '../../src/types/variant/print-json.ts';
import { openLake, recordedRows } from '../support/lake.ts';
import { jsonOf, jsonValue, KEYS, shreddingSchema, valueAt } from '../support/variants.ts';

const SEED = Number(process.env.MODEL_SEED ?? 1);
const UNPRUNED = "/*+ OPTIONS('variant.read.pushdown.enabled' = 'false') */";
const { lake } = await openLake();

const LAYOUTS = [
  "'variant.inferShreddingSchema' = 'false'",
  "'variant.inferShreddingSchema' = 'true', 'variant.shredding.minFieldCardinalityRatio' = '0.02'",
  ...[
    { a: 'BIGINT', A: 'STRING', b: { a: 'TINYINT', 'x.y': 'BOOLEAN' }, value: ['DECIMAL(18, 3)'], '😀': 'VARIANT' },
    { a: 'DECIMAL(38, 20)', A: 'DOUBLE', b: [{ a: 'INT' }], metadata: 'DECIMAL(4, 1)', "it's": 'SMALLINT' },
    [['BIGINT']],
    'STRING',
  ].map((shape) => `'variant.shreddingSchema' = ${shreddingSchema(shape)}`),
];
const PATHS = [
  ...KEYS.filter((key) => key !== '\0').map((key) => [key]),
  [0],
  [1, 0],
  [-1],
  ['b', 'a'],
  ['b', 0, 'a'],
  ['value', 1],
  ['a', 'b', 'A'],
];
const accessOf = (path) =>
  `v${path.map((step) => `[${typeof step === 'string' ? quoteString(step) : step}]`).join('')}`;

async function assertHolds(table, model) {
  const rows = await lake.query(`SELECT id, v FROM ${table} ORDER BY id`);
  const ids = [...model.keys()].sort((left, right) => left - right);
  const jsonAt = (id, path) => {
    const value = valueAt(model.get(id), path);
    return value === undefined ? null : jsonOf(value);
  };
  assert.deepEqual(
    rows,
    ids.map((id) => ({ id, v: jsonAt(id, []) })),
  );
  const parts = await lake.query(`SELECT ${PATHS.map(accessOf)} FROM ${table} ORDER BY id`);
  assert.deepEqual(
    parts.map(Object.values),
    ids.map((id) => PATHS.map((path) => jsonAt(id, path))),
  );
}

for (const [kind, definition] of Object.entries({
  'an append table': '(id INT, v VARIANT) WITH (',
  'a primary-key table': "(id INT PRIMARY KEY NOT ENFORCED, v VARIANT) WITH ('bucket' = '1', ",
})) {
  test(`no layout loses or changes a value of ${kind}, whole, by path or compacted`, async () => {
    const table = kind.replace(/\W/g, '_');
    await lake.query(`CREATE TABLE ${table} ${definition}'write-only' = 'true')`);
    const model = new Map();
    for (const [commit, layout] of LAYOUTS.entries()) {
      await lake.query(`ALTER TABLE ${table} SET (${layout})`);
      const values = [undefined, null, ...fc.sample(jsonValue, { seed: SEED * 100 + commit, numRuns: 198 })];
      const first = commit * (kind.includes('append') ? 200 : 150);
      for (const [i, value] of values.entries()) model.set(first + i, value);
      const rows = values.map((value, i) => ({ id: first + i, v: value === undefined ? null : jsonOf(value, true) }));
      await (await lake.table(table)).write(rows);
    }
    await assertHolds(table, model);

    for (const type of ['BIGINT', 'TINYINT', 'DOUBLE', 'DECIMAL(38, 18)', 'DECIMAL(5, 1)', 'STRING', 'BOOLEAN']) {
      const casts = [['a'], ['A'], ['b', 'a'], ['value', 0], ['metadata'], []].map(
        (path) => `TRY_CAST(${accessOf(path)} AS ${type})`,
      );
      const read = (hint) => recordedRows(lake, `SELECT id, ${casts} FROM ${table} ${hint} ORDER BY id`);
      assert.deepEqual(await read(''), await read(UNPRUNED), type);
    }

    await lake.query(`ALTER TABLE ${table} RESET ('variant.shreddingSchema')`);
    await lake.query(`CALL sys.compact(\`table\` => 'default.${table}', compact_strategy => 'full')`);
    assert.deepEqual(await recordedRows(lake, `SELECT COUNT(*) FROM \`${table}$files\``), ['[1]']);
    await assertHolds(table, model);
    // Equal values are equal bytes, wherever they were stored.
    const both = `SELECT v FROM ${table} UNION SELECT v FROM ${table} /*+ OPTIONS('scan.snapshot-id' = '${LAYOUTS.length}') */`;
    const distinct = new Set([...model.values()].map((value) => jsonOf(value)));
    assert.deepEqual(await recordedRows(lake, `SELECT COUNT(*) FROM (${both})`), [`[${distinct.size}]`]);
  });
}

/** The typed columns that inference gives the documents, as in `ROW<a BIGINT>`. */
let tables = 0;
async function inferred(documents, options = '') {
  const name = `inferred${tables++}`;
  await lake.query(`CREATE TABLE ${name} (v VARIANT) WITH ('variant.inferShreddingSchema' = 'true'${options})`);
  await (await lake.table(name)).write(documents.map((v) => ({ v })));
  const [{ file_path: path }] = await lake.query(`SELECT file_path FROM \`${name}$files\``);
  const shapeOf = (node) => {
    const typed = node.fields.find((field) => field.name === 'typed_value')?.type;
    if (typed?.kind === 'ROW')
      return Object.fromEntries(typed.fields.map((field) => [field.name, shapeOf(field.type)]));
    return typed?.kind === 'ARRAY' ? [shapeOf(typed.element)] : typed ? bareTypeName(typed) : 'VARIANT';
  };
  const printed = documents.map((v) => ({ v: variantJson(variantOfValue(v)) }));
  assert.deepEqual(await lake.query(`SELECT v FROM ${name}`), printed);
  return shapeOf((await parquetFields({ path, size: 0 }))[0].type);
}

test('inference follows the usual type of frequent fields, within its limits', async () => {
  const documents = Array.from({ length: 20 }, (_, i) => ({
    id: i === 3 ? 'odd' : i,
    price: i / 4,
    ...(i % 2 === 0 && { user: { tags: ['a', null], at: new Date(i) } }),
    ...(i === 19 && { rare: true }),
  }));
  const usual = { id: 'BIGINT', price: 'DECIMAL(18, 2)' };
  const user = { at: 'TIMESTAMP_LTZ(6)', tags: ['STRING'] };
  const option = (name, value) => `, 'variant.shredding.${name}' = '${value}'`;
  assert.deepEqual(await inferred(documents), { ...usual, user });
  assert.deepEqual(await inferred(documents, option('minFieldCardinalityRatio', 0.05)), {
    ...usual,
    user,
    rare: 'BOOLEAN',
  });
  assert.deepEqual(await inferred(documents, option('maxSchemaWidth', 2)), usual);
  assert.deepEqual(await inferred(documents, option('maxSchemaDepth', 1)), { ...usual, user: 'VARIANT' });
  assert.deepEqual(await inferred(documents, option('maxInferBufferRow', 1)), { ...usual, price: 'BIGINT', user });
  assert.equal(await inferred(['null', '{}']), 'VARIANT');
});

test('the deepest shredding can be written and read', async () => {
  for (const [opener, closer, depth] of [
    ['[', ']', 8],
    ['{"k":', '}', 50],
  ]) {
    const nested = (core) => opener.repeat(depth) + core + closer.repeat(depth);
    assert.equal(JSON.stringify(await inferred([nested('1'), nested('2'), nested('[3]')])), nested('"BIGINT"'));
  }
});
