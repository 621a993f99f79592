// Lance's own library and PyPaimon on the other side. Rows pass to and from Python as Parquet, which pyarrow reads.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { fileFormat } from '../../src/files/formats.ts';
import { lanceFormat } from '../../src/files/lance/format.ts';
import { NATIVE_VERSION } from '../../src/files/lance/native.ts';
import { types, withNullable } from '../../src/types/data-type.ts';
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
import { projectPath, scratchFolder } from '../support/folders.ts';
import { openLake, recordedRows } from '../support/lake.ts';
import { needsPython, runPython } from '../support/python.ts';

const parquet = fileFormat('parquet');

/** Version 2.0 has no NULL for a ROW. */
function withoutNullRows(type) {
  if (type.kind === 'ARRAY') return { ...type, element: withoutNullRows(type.element) };
  if (type.kind !== 'ROW') return type;
  return withNullable(types.row(type.fields.map((field) => ({ ...field, type: withoutNullRows(field.type) }))), false);
}

const ALL_FIELDS = heldFields(lanceFormat);
const FIELDS = ALL_FIELDS.map((field) => ({ ...field, type: withoutNullRows(field.type) }));

const IMPORTS = `
import json, sys, pyarrow as pa, pyarrow.parquet as pq
from lance.file import LanceFileReader, LanceFileWriter
`;

/** Floats are compared as text, for NaN's sake. Rows are also fetched one by one, which takes other code in Lance. */
const COMPARE = `${IMPORTS}
for ours, plain in json.loads(sys.argv[1]):
    reader, expected = LanceFileReader(ours), pq.read_table(plain)
    some = list(range(0, len(expected), 37))
    for got, want in [(reader.read_all().to_table(), expected), (reader.take_rows(some).to_table(), expected.take(some))]:
        assert got.column_names == want.column_names
        for name in got.column_names:
            left, right = got[name], want[name]
            if pa.types.is_timestamp(left.type): right = right.cast(left.type)
            assert left.equals(right) or repr(left.to_pylist()) == repr(right.to_pylist()), name
print(json.dumps([str(field.type) for field in LanceFileReader(json.loads(sys.argv[1])[0][0]).metadata().schema]))
`;

/** Small pages end at other rows in each column, and a string column with few values gets a dictionary. */
const CONVERT = `${IMPORTS}
for plain, target, version, variant in json.loads(sys.argv[1]):
    table = pq.read_table(plain)
    def varied(field):
        if pa.types.is_list(field.type): return field.with_type(pa.large_list(field.type.value_field))
        if field.type == pa.string(): return field.with_type(pa.large_string())
        if field.type == pa.binary(): return field.with_metadata({"lance-encoding:compression": "zstd"})
        return field
    if variant: table = table.cast(pa.schema([varied(field) for field in table.schema]))
    with LanceFileWriter(target, table.schema, version=version, data_cache_bytes=60_000) as writer:
        for at in range(0, len(table), 211): writer.write_batch(table.take(list(range(at, min(at + 211, len(table))))))
    if version == "2.0": print([page.encoding for column in LanceFileReader(target).metadata().columns for page in column.pages])
`;

describe('Lance', needsPython, () => {
  test("pylance reads every type from our files, under Java's names", () =>
    engine.withWork(async (work) => {
      const nulls = FIELDS.map(({ type }) => (type.nullable ? null : sampleRows([{ type }], 1)[0][0]));
      const pairs = [];
      for (const rows of [sampleRows(FIELDS, 3000), [nulls, nulls]]) {
        pairs.push(
          await Promise.all(
            [lanceFormat, parquet].map(async (format) => (await writeRows(work, format, rows, FIELDS))[0].path),
          ),
        );
      }
      const paged = named([types.string, types.array(withoutNullRows(types.row(named([types.bigint]))))]);
      const sql =
        'SELECT repeat(md5(range::VARCHAR), 20) AS c0, [{f0: range}, {f0: NULL}][:range % 3] AS c1 FROM range(60000)';
      pairs.push(
        await Promise.all(
          [lanceFormat, parquet].map(async (format) => (await writeQuery(work, format, sql, paged))[0].path),
        ),
      );
      const names = JSON.parse(await runPython(COMPARE, JSON.stringify(pairs)));
      for (const name of [
        'int8',
        'decimal128(4, 2)',
        'time32[ms]',
        'timestamp[s]',
        'timestamp[ms, tz=UTC]',
        'timestamp[ns]',
      ]) {
        assert.ok(names.includes(name), name);
      }
    }));

  test("we read every type from pylance's files, of version 2.0 and later", () =>
    engine.withWork(async (work) => {
      const few = sampleRows(FIELDS, 9, 2);
      const cases = [
        { version: '2.0', fields: FIELDS, rows: sampleRows(FIELDS, 3000) },
        { version: '2.0', fields: FIELDS, rows: Array.from({ length: 3000 }, (_, i) => few[(i * i) % 9]) },
        { version: '2.0', fields: FIELDS, rows: sampleRows(FIELDS, 900, 3), variant: true },
        { version: '2.1', fields: ALL_FIELDS, rows: sampleRows(ALL_FIELDS, 3000), variant: true },
      ];
      const folder = scratchFolder();
      const jobs = [];
      for (const [i, { version, fields, rows, variant = false }] of cases.entries()) {
        jobs.push([(await writeRows(work, parquet, rows, fields))[0].path, join(folder, `${i}`), version, variant]);
      }
      const encodings = await runPython(CONVERT, JSON.stringify(jobs));
      assert.ok(encodings.includes('Dictionary') && encodings.includes('zstd'));
      for (const [i, { fields, rows }] of cases.entries()) {
        const files = [localFile(join(folder, `${i}`))];
        assert.deepEqual(await readRows(work, lanceFormat, files, fields), rows);
        assert.deepEqual(
          await readRows(work, lanceFormat, files, [fields.at(-2), { name: 'absent', type: types.int }, fields[3]]),
          rows.map((row) => [row.at(-2), null, row[3]]),
        );
        assert.equal((await readRows(work, lanceFormat, files, [])).length, rows.length);
      }
      await fuzzFormat(lanceFormat, { file: localFile(join(folder, '1')), fields: FIELDS, count: 25 });
    }));

  test('PyPaimon and Lochan take turns to write a table with a key and one without', async () => {
    const { lake, warehouse } = await openLake();
    const columns =
      'id INT NOT NULL, name STRING, price DECIMAL(6, 2), tags ARRAY<STRING>, place ROW<x INT>, code BINARY(2)';
    const rows =
      "(1, 'a', 1.5, ARRAY['x'], ROW(7), x'0102'), (2, 'b', -2.25, ARRAY['y', 'z'], CAST(NULL AS ROW<x INT>), x'0304')";
    await lake.query(`CREATE TABLE keyed (${columns}, PRIMARY KEY (id) NOT ENFORCED) WITH ('file.format' = 'lance', 'bucket' = '1');
      CREATE TABLE plain (${columns}) WITH ('file.format' = 'lance');
      INSERT INTO keyed VALUES ${rows}; INSERT INTO plain VALUES ${rows}; UPDATE keyed SET name = 'c' WHERE id = 1`);
    const printed = await runPython(
      `${IMPORTS}
from pypaimon import CatalogFactory
catalog = CatalogFactory.create({"warehouse": sys.argv[1]})
for name in ["keyed", "plain"]:
    table = catalog.get_table("default." + name)
    reading = table.new_read_builder()
    rows = reading.new_read().to_arrow(reading.new_scan().plan().splits()).sort_by("id")
    print(json.dumps([list(row.values()) for row in rows.to_pylist()], default=str))
    writing = table.new_batch_write_builder()
    writer = writing.new_write()
    writer.write_arrow(pa.Table.from_pylist([{**rows.to_pylist()[0], "id": 2, "name": None}], rows.schema))
    writing.new_commit().commit(writer.prepare_commit())`,
      warehouse,
    );
    const seen = (name) => [
      [1, name, '1.50', ['x'], { x: 7 }, "b'\\x01\\x02'"],
      [2, 'b', '-2.25', ['y', 'z'], { x: null }, "b'\\x03\\x04'"],
    ];
    assert.deepEqual(
      printed
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
      [seen('c'), seen('a')],
    );
    const theirs = `[2,null,"1.50",["x"],[7],"x'0102'"]`;
    assert.deepEqual(await recordedRows(lake, 'SELECT * FROM keyed WHERE id = 2'), [theirs]);
    assert.deepEqual(await recordedRows(lake, 'SELECT * FROM plain WHERE id = 2'), [
      `[2,"b","-2.25",["y","z"],null,"x'0304'"]`,
      theirs,
    ]);
  });
});

test('the native package is an optional peer, of the version that messages name', () => {
  const manifest = (folder) => JSON.parse(readFileSync(projectPath(folder, 'package.json'), 'utf8'));
  const { peerDependencies, peerDependenciesMeta } = manifest('.');
  assert.deepEqual(peerDependencies, manifest('peers/lance').optionalDependencies);
  for (const [name, version] of Object.entries(peerDependencies)) {
    assert.deepEqual([version, peerDependenciesMeta[name]], [NATIVE_VERSION, { optional: true }]);
  }
});
