// Mosaic's own library and PyPaimon on the other side. Rows pass to and from Python as Parquet, which pyarrow reads.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { fileFormat } from '../../src/files/formats.ts';
import { types } from '../../src/types/data-type.ts';
import {
  fuzzFormat,
  heldFields,
  localFile,
  named,
  readRows,
  sampleRows,
  writeQuery,
  writeRows,
} from '../support/columns.ts';
import { engine } from '../support/engine.ts';
import { scratchFolder } from '../support/folders.ts';
import { openLake, recordedRows } from '../support/lake.ts';
import { needsPython, runPython } from '../support/python.ts';

const [mosaic, parquet] = [fileFormat('mosaic'), fileFormat('parquet')];
const SCALARS = heldFields(mosaic);
const WITH_LISTS = named([
  ...SCALARS.map((field) => field.type),
  types.array(types.int),
  types.array(types.array(types.string)),
  types.map(types.string, types.array(types.decimal(30, 2))),
]);

/** Rows of many values, of few, and of one beside NULL, so that every encoding occurs. */
function rowSets(fields) {
  const many = sampleRows(fields, 3000);
  const cycle = (distinct) => Array.from({ length: 3000 }, (_, i) => distinct[(i * i + (i >> 2)) % distinct.length]);
  return [many, many.slice(0, 20), cycle(many.slice(0, 90)), cycle([many[5], fields.map(() => null)])];
}

const IMPORTS = `
import json, sys, mosaic, pyarrow as pa, pyarrow.parquet as pq
def opened(path):
    data = open(path, 'rb').read()
    return mosaic.MosaicReader.from_input_file(lambda at, length: data[at:at + length], len(data))
`;

/** Floats are compared as text, for NaN's sake. */
const COMPARE = `${IMPORTS}
for ours, plain in json.loads(sys.argv[1]):
    expected = pq.read_table(plain)
    for names in [None, expected.column_names[::-5]]:
        reader = opened(ours)
        if names: reader.project(names)
        got = reader.read_all()
        assert got.column_names == (names or expected.column_names)
        for name in got.column_names:
            left, right = got[name], expected[name]
            if pa.types.is_timestamp(left.type): right = right.cast(left.type)
            assert left.equals(right) or repr(left.to_pylist()) == repr(right.to_pylist()), name
reader = opened(sys.argv[2])
groups = [reader.get_row_group_statistics(i)['field 0'] for i in range(reader.num_row_groups)]
print(json.dumps([[stats.null_count, *(int.from_bytes(end, 'big', signed=True) for end in [stats.min, stats.max])] for stats in groups]))
`;

const CONVERT = `${IMPORTS}
for plain, target, options in json.loads(sys.argv[1]):
    table = pq.read_table(plain)
    with open(target, 'wb') as stream, mosaic.MosaicWriter(stream, table.schema, mosaic.WriterOptions(**options)) as writer:
        for at in range(0, len(table), 500): writer.write(table.take(list(range(at, min(at + 500, len(table))))))
`;

const TAKE_TURN = `
import json, sys, pyarrow as pa
from pypaimon import CatalogFactory
catalog = CatalogFactory.create({'warehouse': sys.argv[1]})
for name in ['events', 'things']:
    table = catalog.get_table('default.' + name)
    reading = table.new_read_builder()
    rows = reading.new_read().to_arrow(reading.new_scan().plan().splits())
    print(json.dumps(sorted([list(row.values()) for row in rows.to_pylist()]), default=str, separators=(',', ':')))
    writing = table.new_batch_write_builder()
    writer = writing.new_write()
    writer.write_arrow(pa.Table.from_pylist([{'id': 2, 'name': 'py'}, {'id': 9, 'name': None}], rows.schema))
    writing.new_commit().commit(writer.prepare_commit())
`;

describe('Mosaic beside its own library', needsPython, () => {
  test("it reads Lochan's files and their statistics", () =>
    engine.withWork(async (work) => {
      const pairs = [];
      for (const rows of rowSets(SCALARS)) {
        const [plain] = await writeRows(work, parquet, rows, SCALARS);
        for (const options of [{}, { 'mosaic.num-buckets': '3', 'file.block-size': '100 kb' }]) {
          pairs.push([(await writeRows(work, mosaic, rows, SCALARS, { options }))[0].path, plain.path]);
        }
      }
      const options = { 'mosaic.stats-columns': 'field 0', 'file.block-size': '1 kb' };
      const sql = 'SELECT nullif(range - 100, 0) AS c0 FROM range(4000)';
      const [counted] = await writeQuery(work, mosaic, sql, named([types.bigint]), { options });
      assert.deepEqual(JSON.parse(await runPython(COMPARE, JSON.stringify(pairs), counted.path)), [
        [1, -100, 1947],
        [0, 1948, 3899],
      ]);
    }));

  test('Lochan reads its files, with arrays and maps, in either form of bucket', () =>
    engine.withWork(async (work) => {
      const folder = scratchFolder();
      const cases = [];
      for (const rows of rowSets(WITH_LISTS)) {
        const [plain] = await writeRows(work, parquet, rows, WITH_LISTS);
        for (const options of [
          { compression: 0, num_buckets: 2 },
          { num_buckets: 3, page_size_threshold: 1, max_dict_entries: 5000, max_dict_total_bytes: 1e6 },
          { row_group_max_size: 50_000, stats_columns: ['field 3', 'field 12'] },
        ]) {
          cases.push({ rows, job: [plain.path, join(folder, `${cases.length}`), options] });
        }
      }
      await runPython(CONVERT, JSON.stringify(cases.map(({ job }) => job)));
      const picked = [WITH_LISTS.length - 1, 4, WITH_LISTS.length - 2];
      for (const { rows, job } of cases) {
        const files = [localFile(job[1])];
        assert.deepEqual(await readRows(work, mosaic, files, WITH_LISTS), rows);
        assert.deepEqual(
          await readRows(
            work,
            mosaic,
            files,
            picked.map((i) => WITH_LISTS[i]),
          ),
          rows.map((cells) => picked.map((i) => cells[i])),
        );
      }

      const { rows, job } = cases[2];
      const seen = [];
      const wants = ([stats], rowCount) => seen.push([stats.min, stats.max, stats.nullCount, rowCount]) === 0;
      assert.deepEqual(await readRows(work, mosaic, [localFile(job[1])], [WITH_LISTS[3]], { wants }), []);
      const values = rows.slice(0, 500).flatMap((cells) => cells[3] ?? []);
      assert.deepEqual(seen[0], [Math.min(...values), Math.max(...values), 500 - values.length, 500]);

      // Damage to a file without compression reaches the decoding of names and values.
      await fuzzFormat(mosaic, { file: localFile(cases[3].job[1]), fields: WITH_LISTS, count: 300 });
    }));

  test('PyPaimon and Lochan take turns on tables', async () => {
    const { lake, warehouse } = await openLake();
    const columns = 'id INT NOT NULL, name STRING, price DECIMAL(20, 2), seen TIMESTAMP(3)';
    await lake.query(`CREATE TABLE events (${columns}) WITH ('file.format' = 'mosaic')`);
    await lake.query(
      `CREATE TABLE things (${columns}, PRIMARY KEY (id) NOT ENFORCED) WITH ('file.format' = 'mosaic', 'bucket' = '1')`,
    );
    for (const name of ['events', 'things']) {
      await lake.query(
        `INSERT INTO ${name} VALUES (1, 'one', -1.50, TIMESTAMP '1969-12-31 23:59:59.999'), (2, NULL, NULL, NULL)`,
      );
    }
    const written = '[[1,"one","-1.50","1969-12-31 23:59:59.999000"],[2,null,null,null]]\n';
    assert.equal(await runPython(TAKE_TURN, warehouse), written.repeat(2));
    const namesIn = (name) => recordedRows(lake, `SELECT id, name FROM ${name} ORDER BY id, name`);
    assert.deepEqual(await namesIn('events'), ['[1,"one"]', '[2,null]', '[2,"py"]', '[9,null]']);
    assert.deepEqual(await namesIn('things'), ['[1,"one"]', '[2,"py"]', '[9,null]']);
  });
});
