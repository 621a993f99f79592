// PyPaimon reads the ranges, blobs and vectors that Lochan wrote, and the other way round.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { openLake } from '../support/lake.ts';
import { needsPython, runPython } from '../support/python.ts';
import { EVOLVING, hex, trackedHistory } from '../support/tracked-rows.ts';

const PROGRAM = `
import json, sys, pyarrow as pa
from pypaimon import CatalogFactory
def read(table):
    builder = table.new_read_builder()
    return builder.new_read().to_arrow(builder.new_scan().plan().splits())
def shown(table):
    return sorted(({**row, 'b': None if row['b'] is None else row['b'].hex()} for row in read(table).to_pylist()), key=lambda row: row['k'])
answers = []
for warehouse in sys.argv[1:]:
    table = CatalogFactory.create({'warehouse': warehouse}).get_table('default.t')
    history = [shown(table.copy({'scan.snapshot-id': str(i)})) for i in json.load(open(warehouse + '/snapshots.json'))]
    descriptors = [row['b'] for row in shown(table.copy({'blob-as-descriptor': 'true'}))]
    builder = table.new_batch_write_builder()
    writer = builder.new_write()
    writer.write_arrow(pa.Table.from_pylist([{'k': 1000, 'p': 0, 'n': 1, 'b': b'py', 'v': [1, 2]}], schema=read(table).schema))
    builder.new_commit().commit(writer.prepare_commit())
    answers.append({'history': history, 'descriptors': descriptors})
print(json.dumps(answers))`;

const PROFILES = [
  { options: { ...EVOLVING, 'blob.target-file-size': '60 b' }, bytes: 'BLOB' },
  { options: { ...EVOLVING, 'vector.file.format': 'parquet' }, bytes: 'BLOB', partitioned: true },
];

test('PyPaimon reads every state of a random history, and writes on', needsPython, async () => {
  const tables = [];
  for (let seed = 0; seed < PROFILES.length * Number(process.env.TRACKING_SEEDS ?? 1); seed++) {
    const { lake, warehouse } = await openLake();
    const { create, steps } = trackedHistory(PROFILES[seed % PROFILES.length], seed, 20);
    await lake.query(create);
    const snapshots = [];
    for (const { statement } of steps) {
      const [{ id }] = await lake.query(`${statement}; SELECT MAX(snapshot_id) AS id FROM \`t$snapshots\``);
      snapshots.push(Number(id));
    }
    writeFileSync(`${warehouse}/snapshots.json`, JSON.stringify(snapshots));
    tables.push({ lake, warehouse, steps });
  }
  const answers = JSON.parse(await runPython(PROGRAM, ...tables.map(({ warehouse }) => warehouse)));
  for (const [i, { lake, steps }] of tables.entries()) {
    for (const [j, { rows, statement }] of steps.entries()) assert.deepEqual(answers[i].history[j], rows, statement);
    const column = async (hint) => (await lake.query(`SELECT b FROM t ${hint} ORDER BY k`)).map(({ b }) => hex(b));
    assert.deepEqual(
      (await column("/*+ OPTIONS('blob-as-descriptor' = 'true') */")).slice(0, -1),
      answers[i].descriptors,
    );
    assert.deepEqual(await column(''), [...steps.at(-1).rows.map(({ b }) => b), hex(Buffer.from('py'))]);
  }
});
