// Paimon's own library searches the DiskANN files that Lochan built, and the other way round.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { embeddings, recallOf } from '../../scripts/embeddings.ts';
import { scratchFolder } from '../support/folders.ts';
import { openLake } from '../support/lake.ts';
import { needsPython, runPython } from '../support/python.ts';
import { build, idsOf, open, search } from '../support/vector-index.ts';
import { embeddedRows, nearestIds, WITH_ROW_IDS } from '../support/vectors.ts';

const PROGRAM = `
import json, sys, numpy as np
from paimon_vindex import SearchParams, VectorIndexReader, VectorIndexTrainer, VectorIndexWriter
from pypaimon import CatalogFactory
folder = sys.argv[1]
task = json.load(open(folder + '/task.json'))
vectors, queries = (np.array(task[name], dtype=np.float32) for name in ('vectors', 'queries'))
class Input:
    def __init__(self, data): self.data = data
    def pread_many(self, ranges): return [self.data[start:start + length] for start, length in ranges]
found = []
for i, options in enumerate(task['setups']):
    with VectorIndexReader(Input(open(f'{folder}/ours-{i}', 'rb').read())) as reader:
        reader.optimize_for_search()
        found.append([reader.search(query, SearchParams.diskann(10, 100))[0].tolist() for query in queries])
    training = VectorIndexTrainer.train({**options, 'index.type': 'diskann', 'dimension': str(vectors.shape[1])}, vectors)
    with VectorIndexWriter(training) as writer, open(f'{folder}/theirs-{i}', 'wb') as out:
        writer.add_vectors(np.array(task['ids'], dtype=np.int64), vectors)
        writer.write(out)
table = CatalogFactory.create({'warehouse': task['warehouse']}).get_table('default.t')
def through_table(query):
    builder = table.new_vector_search_builder().with_vector_column('e').with_query_vector(query.tolist()).with_limit(10)
    return [task['ids'][row] for row in builder.execute_local().results()]
print(json.dumps({'found': found, 'throughTable': [through_table(query) for query in queries]}))`;

const SETUPS = [
  { metric: 'l2' },
  { metric: 'inner_product', 'diskann.storage-layout': 'interleaved', 'diskann.raw-vector-encoding': 'f32' },
  { metric: 'cosine', 'diskann.storage-layout': 'interleaved', 'pq.bits': '4', 'pq.m': '11' },
  { metric: 'l2', 'diskann.raw-vector-encoding': 'f32', 'diskann.max-degree': '12', 'pq.m': '21' },
];

test('DiskANN files pass between Lochan and paimon-vindex, and PyPaimon searches the table', needsPython, async () => {
  const rows = embeddedRows(900, 21).map(({ id, e }) => ({ id: id * id + 7, e }));
  const queries = [...embeddings(10, 21, 2)];
  const folder = scratchFolder();
  for (const [i, setup] of SETUPS.entries()) {
    const options = Object.entries(setup).map(([key, value]) => [key.replace(/^pq/, 'diskann.pq'), value]);
    writeFileSync(join(folder, `ours-${i}`), await build('diskann', rows, setup.metric, Object.fromEntries(options)));
  }
  const { lake, warehouse } = await openLake();
  await lake.query(
    `CREATE TABLE t (id INT, e VECTOR<FLOAT, 21>) WITH (${WITH_ROW_IDS}, 'diskann.distance.metric' = 'l2')`,
  );
  await (await lake.table('t')).write(rows);
  await lake.query(
    "CALL sys.create_global_index('default.t', 'e', 'diskann', options => 'global-index.row-count-per-shard=500')",
  );
  const task = {
    warehouse,
    setups: SETUPS,
    ids: rows.map(({ id }) => id),
    vectors: rows.map(({ e }) => [...e]),
    queries: queries.map((query) => [...query]),
  };
  writeFileSync(join(folder, 'task.json'), JSON.stringify(task));

  const { found, throughTable } = JSON.parse(await runPython(PROGRAM, folder));
  const assertFound = (ids, metric, subject) => {
    const recall = recallOf(
      ids,
      queries.map((query) => nearestIds(rows, query, 10, metric)),
    );
    assert.ok(recall >= 0.95, `${subject}: ${recall}`);
  };
  assertFound(throughTable, 'l2', 'PyPaimon');
  for (const [i, { metric }] of SETUPS.entries()) {
    assertFound(found[i], metric, `ours-${i}`);
    const theirs = await open('diskann', readFileSync(join(folder, `theirs-${i}`)));
    const options = { 'diskann.search.list_size': '100' };
    assertFound(
      await Promise.all(queries.map(async (query) => idsOf(await search(theirs, query, 10, options)))),
      metric,
      `theirs-${i}`,
    );
  }
});
