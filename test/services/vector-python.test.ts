import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { embeddings, recallOf } from '../../scripts/embeddings.ts';
import { openLake } from '../support/lake.ts';
import { needsPython, runPython } from '../support/python.ts';
import { embeddedRows, idsFound, nearestIds, WITH_ROW_IDS } from '../support/vectors.ts';

/** Builds each table's index if it is given options for that, and then reads the table and searches it. */
const PROGRAM = `
import json, sys
from pypaimon import CatalogFactory
catalog = CatalogFactory.create({"warehouse": sys.argv[1]})
answers = []
for case in json.loads(sys.argv[2]):
    table = catalog.get_table("default." + case["name"])
    if case["theirs"]:
        table.create_global_index("e", index_type=case["type"], options=case["options"])
    reader = table.new_read_builder()
    rows = reader.new_read().to_arrow(reader.new_scan().plan().splits()).sort_by("id")
    found = []
    for query in json.loads(sys.argv[3]):
        result = (table.new_vector_search_builder().with_vector_column("e").with_query_vector(query)
                  .with_limit(10).with_option("ivf.nprobe", "1000").execute_local())
        found.append(sorted(([id, result.score_getter()(id)] for id in result.results()), key=lambda hit: -hit[1]))
    answers.append({"last": rows.column("e").to_pylist()[-2:], "found": found})
print(json.dumps(answers))`;

const rows = [...embeddedRows(700, 12), { id: 700, e: null }];
const queries = [...embeddings(4, 12, 2)].map((query) => [...query]);

const cases = ['ivf-flat', 'ivf-sq', 'ivf-pq']
  .flatMap((type) =>
    ['l2', 'inner_product', 'cosine'].flatMap((metric) =>
      [false, true].map((theirs) => ({ type, metric, theirs, more: {} })),
    ),
  )
  .concat({ type: 'ivf-pq', metric: 'l2', theirs: true, more: { 'ivf-pq.pq.use-opq': 'true' } })
  .map((each, i) => ({
    ...each,
    name: `t${i}`,
    options: {
      [`${each.type}.distance.metric`]: each.metric,
      'global-index.row-count-per-shard': '400',
      ...(each.type === 'ivf-pq' && { 'ivf-pq.pq.m': '6' }),
      ...each.more,
    },
  }));

describe('with PyPaimon and paimon-vindex', needsPython, () => {
  test("each searches the other's indexes, and finds the same rows with the same scores", async () => {
    const { lake, warehouse } = await openLake();
    for (const [i, { name, type, options, theirs }] of cases.entries()) {
      const apart = i % 3 === 0 ? ", 'vector.file.format' = 'parquet'" : '';
      await lake.query(`CREATE TABLE ${name} (id INT, e VECTOR<FLOAT, 12>) WITH (${WITH_ROW_IDS}${apart})`);
      await (await lake.table(name)).write(rows);
      const pairs = Object.entries(options).map((pair) => pair.join('='));
      if (!theirs)
        await lake.query(`CALL sys.create_global_index('default.${name}', 'e', '${type}', options => '${pairs}')`);
    }
    const answers = JSON.parse(await runPython(PROGRAM, warehouse, JSON.stringify(cases), JSON.stringify(queries)));
    for (const [i, { name, type, metric, theirs }] of cases.entries()) {
      const subject = `${name}: ${type} by ${metric}, built by ${theirs ? 'PyPaimon' : 'Lochan'}`;
      const table = await lake.table(name);
      const { last, found } = answers[i];
      assert.deepEqual(last, [[...rows[699].e], null], subject);
      const [{ result }] = await lake.query(`EXPLAIN SELECT id FROM VECTOR_SEARCH('${name}', 'e', ARRAY[0], 1)`);
      assert.match(result, new RegExp(`by ${metric}, ${type} shards: 2, rows without an index: 0`), subject);
      const options = { 'ivf.nprobe': 1000 };
      const theirIds = found.map((hits) => hits.map(([id]) => id));
      const ourIds = await Promise.all(queries.map((query) => idsFound(table, query, { options })));
      assert.ok(
        recallOf(
          theirIds,
          queries.map((query) => nearestIds(rows, query, 10, metric)),
        ) >= 0.8,
        subject,
      );
      assert.ok(recallOf(ourIds, theirIds) >= 0.9, subject);
      const [{ score }] = await table.search({ column: 'e', vector: queries[0], options });
      // There paimon-vindex takes the squared distance between unit vectors, which is twice the cosine distance.
      const theirScore = type === 'ivf-pq' && metric === 'cosine' ? (1 + found[0][0][1]) / 2 : found[0][0][1];
      assert.ok(Math.abs(score / theirScore - 1) < 0.005, `${subject}: ${score} and ${theirScore}`);
    }
  });
});
