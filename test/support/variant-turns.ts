import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parseVariant } from '../../src/types/variant/parse-json.ts';
import { variantJson } from '../../src/types/variant/print-json.ts';
import { openLake } from './lake.ts';
import { jsonOf, jsonValue, shreddingSchema } from './variants.ts';

const SHAPE = { a: 'BIGINT', A: 'STRING', b: { a: 'DECIMAL(18, 3)', b: 'BOOLEAN' }, value: ['STRING'] };
const TABLES = {
  plain: '(id INT, v VARIANT)',
  given: `(id INT, v VARIANT) WITH ('variant.shreddingSchema' = ${shreddingSchema(SHAPE)})`,
  inferred:
    "(id INT PRIMARY KEY NOT ENFORCED, v VARIANT) WITH ('bucket' = '1', 'variant.inferShreddingSchema' = 'true')",
};

/**
 * Lochan writes random variants in each layout. The peer prints those of each table as JSON, one a line, and writes them
 * again under their ids plus 1000. Both must see the same values.
 */
export async function takeTurnsOnVariants(
  peer: (place: { lake; warehouse: string; tables: string[] }) => Promise<string>,
) {
  const { lake, warehouse } = await openLake();
  const texts = fc.sample(jsonValue, { seed: 5, numRuns: 300 }).map((value) => jsonOf(value));
  const tables = Object.keys(TABLES);
  for (const name of tables) {
    await lake.query(`CREATE TABLE ${name} ${TABLES[name]}`);
    await (await lake.table(name)).write(texts.map((v, id) => ({ id, v })));
  }
  const printed = (await peer({ lake, warehouse, tables })).trim().split('\n');
  assert.deepEqual(
    printed.map((text) => variantJson(parseVariant(Buffer.from(text)))),
    tables.flatMap(() => texts),
  );
  for (const name of tables) {
    const pairs = `SELECT b.v, a.v = b.v AS same, a.v['b'] IS NOT DISTINCT FROM b.v['b'] AS part,
        TRY_CAST(a.v['a'] AS DOUBLE) IS NOT DISTINCT FROM TRY_CAST(b.v['a'] AS DOUBLE) AS typed
      FROM ${name} a JOIN ${name} b ON a.id + 1000 = b.id ORDER BY a.id`;
    assert.deepEqual(
      await lake.query(pairs),
      texts.map((v) => ({ v, same: true, part: true, typed: true })),
      name,
    );
  }
}
