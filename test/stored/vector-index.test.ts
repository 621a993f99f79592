// The two kinds of vector index whose layout is Lochan's own, as earlier builds wrote them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { recordedRows } from '../support/lake.ts';
import { openLakeIn, storedTests } from '../support/stored.ts';
import { WITH_ROW_IDS } from '../support/vectors.ts';

const TYPES = { flat: 'hnsw', clustered: 'ivf-hnsw-sq' };
/** A grid of 8 by 8, in which the point (x, y) has the id xy. */
const POINTS = Array.from({ length: 64 }, (_, i) => [i >> 3, i & 7]).map(
  ([x, y]) => `(${10 * x + y}, ARRAY[${x}, ${y}])`,
);

async function begin(folder) {
  const { lake } = await openLakeIn(folder);
  for (const [table, type] of Object.entries(TYPES)) {
    await lake.query(`
      CREATE TABLE ${table} (id INT, place VECTOR<FLOAT, 2>) WITH (${WITH_ROW_IDS});
      INSERT INTO ${table} VALUES ${POINTS};
      CALL sys.create_global_index('default.${table}', 'place', '${type}', options => '${type}.distance.metric=l2')`);
  }
}

storedTests('vector-index', begin, (folder) => {
  for (const [table, type] of Object.entries(TYPES)) {
    test(`an index of the type ${type} is searched`, async () => {
      const { lake } = await openLakeIn(folder);
      const search = `SELECT id FROM VECTOR_SEARCH('${table}', 'place', ARRAY[3.1, 5.3], 3)`;
      const [{ result: plan }] = await lake.query(`EXPLAIN ${search}`);
      assert.match(plan, new RegExp(`${type} shards: 1, rows without an index: 0`));
      assert.deepEqual(await recordedRows(lake, `${search} ORDER BY __paimon_search_score DESC`), [
        '[35]',
        '[36]',
        '[45]',
      ]);
    });
  }
});
