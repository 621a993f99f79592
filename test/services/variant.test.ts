import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import fc from 'fast-check';
import { parseVariant } from '../../src/types/variant/parse-json.ts';
import { variantJson } from '../../src/types/variant/print-json.ts';
import { openLake } from '../support/lake.ts';
import { needsPython, runPython } from '../support/python.ts';
import { jsonOf, jsonValue, shreddingSchema } from '../support/variants.ts';

/** Prints each table's variants as JSON, and writes them back under other ids, in its own encoding. */
const TAKE_TURN = `
import decimal, json, sys, pyarrow as pa
from pypaimon import CatalogFactory
from pypaimon.data.generic_variant import GenericVariant
def text(value):
    if isinstance(value, dict): return '{' + ','.join(json.dumps(key) + ':' + text(part) for key, part in value.items()) + '}'
    if isinstance(value, list): return '[' + ','.join(map(text, value)) + ']'
    return format(value, 'f') if isinstance(value, decimal.Decimal) else '%.17e' % value if isinstance(value, float) else json.dumps(value)
decimal.getcontext().prec = 80
catalog = CatalogFactory.create({'warehouse': sys.argv[1]})
for name in sys.argv[2:]:
    table = catalog.get_table('default.' + name)
    reading = table.new_read_builder()
    rows = reading.new_read().to_arrow(reading.new_scan().plan().splits()).sort_by('id')
    values = [GenericVariant.from_arrow_struct(v).to_python() for v in rows['v'].to_pylist()]
    print(json.dumps(list(map(text, values))))
    variants = GenericVariant.to_arrow_array([GenericVariant.from_python(value) for value in values])
    writing = table.new_batch_write_builder()
    writer = writing.new_write()
    writer.write_arrow(pa.table([pa.array(range(1000, 1000 + len(values)), pa.int32()), variants], schema=rows.schema))
    writing.new_commit().commit(writer.prepare_commit())
`;

const READ_NESTED = `
import json, sys
from pypaimon import CatalogFactory
from pypaimon.data.generic_variant import GenericVariant
def plain(value):
    if isinstance(value, (list, tuple)): return list(map(plain, value))
    if not isinstance(value, dict): return value
    return GenericVariant.from_arrow_struct(value).to_python() if 'metadata' in value else {key: plain(part) for key, part in value.items()}
reading = CatalogFactory.create({'warehouse': sys.argv[1]}).get_table('default.t').new_read_builder()
print(json.dumps(plain(reading.new_read().to_arrow(reading.new_scan().plan().splits()).to_pylist()), default=str))
`;

describe('variants beside PyPaimon', needsPython, () => {
  test('each reads what the other wrote, plain and shredded', async () => {
    const { lake, warehouse } = await openLake();
    const shape = { a: 'BIGINT', A: 'STRING', b: { a: 'DECIMAL(18, 3)', b: 'BOOLEAN' }, value: ['STRING'] };
    const tables = {
      plain: '(id INT, v VARIANT)',
      given: `(id INT, v VARIANT) WITH ('variant.shreddingSchema' = ${shreddingSchema(shape)})`,
      inferred:
        "(id INT PRIMARY KEY NOT ENFORCED, v VARIANT) WITH ('bucket' = '1', 'variant.inferShreddingSchema' = 'true')",
    };
    const texts = fc.sample(jsonValue, { seed: 5, numRuns: 300 }).map((value) => jsonOf(value));
    for (const [name, definition] of Object.entries(tables)) {
      await lake.query(`CREATE TABLE ${name} ${definition}`);
      await (await lake.table(name)).write(texts.map((v, id) => ({ id, v })));
    }
    // PyPaimon's own shredding fails on a value of another type. The golden tables have a sample of it.
    await lake.query("ALTER TABLE given RESET ('variant.shreddingSchema')");
    const printed = (await runPython(TAKE_TURN, warehouse, ...Object.keys(tables))).trim().split('\n');
    for (const [i, name] of Object.keys(tables).entries()) {
      const theirs = JSON.parse(printed[i]).map((text) => variantJson(parseVariant(Buffer.from(text))));
      assert.deepEqual(theirs, texts, name);
      const pairs = `SELECT b.v, a.v = b.v AS same, a.v['b'] IS NOT DISTINCT FROM b.v['b'] AS part
        FROM ${name} a JOIN ${name} b ON a.id + 1000 = b.id ORDER BY a.id`;
      assert.deepEqual(
        await lake.query(pairs),
        texts.map((v) => ({ v, same: true, part: true })),
        name,
      );
    }
  });

  test('PyPaimon reads variants inside other types', async () => {
    const { lake, warehouse } = await openLake();
    await lake.query(
      'CREATE TABLE t (r ROW<n INT, v VARIANT, at DATE>, l ARRAY<VARIANT>, id INT, m MAP<STRING, VARIANT>)',
    );
    const row = {
      r: { n: 1, v: '{"a":[2]}', at: null },
      l: ['"x"', null, '{"b":3}'],
      id: 4,
      m: new Map([['k', '[5]']]),
    };
    const blank = { r: { n: null, v: null, at: '2024-02-29' }, l: [], id: 6, m: null };
    await (await lake.table('t')).write([row, blank]);
    assert.deepEqual(await lake.query('SELECT * FROM t'), [row, blank]);
    assert.deepEqual(JSON.parse(await runPython(READ_NESTED, warehouse)), [
      { r: { n: 1, v: { a: [2] }, at: null }, l: ['x', null, { b: 3 }], id: 4, m: [['k', [5]]] },
      blank,
    ]);
  });
});
