import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { openLake } from '../support/lake.ts';
import { needsPython, runPython } from '../support/python.ts';
import { takeTurnsOnVariants } from '../support/variant-turns.ts';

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
    for value in values: print(text(value))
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
  test('each reads what the other wrote, plain and shredded', () =>
    takeTurnsOnVariants(async ({ lake, warehouse, tables }) => {
      // PyPaimon's own shredding fails on a value of another type. The golden tables have a sample of it.
      await lake.query("ALTER TABLE given RESET ('variant.shreddingSchema')");
      return runPython(TAKE_TURN, warehouse, ...tables);
    }));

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
