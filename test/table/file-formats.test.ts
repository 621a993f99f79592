import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { test } from 'node:test';
import { numbers, withOptions } from '../../scripts/statements.ts';
import { openLake, recordedRows } from '../support/lake.ts';

const { lake, warehouse } = await openLake();
await lake.query(numbers('numbers', 6000, 'INT'));

const formatsOf = (table) =>
  recordedRows(lake, `SELECT DISTINCT level, file_format FROM \`${table}$files\` ORDER BY 1, 2`);

test('each level and the changelog get their own format, and compaction converts a file that only moves', async () => {
  await lake.query(`CREATE TABLE levels (id INT PRIMARY KEY NOT ENFORCED, v STRING) WITH ('changelog-producer' = 'input',
    'file.format.per.level' = '0:avro, 5:ORC', 'changelog-file.format' = 'parquet', 'changelog-file.compression' = 'gzip')`);
  await lake.query("INSERT INTO levels VALUES (1, 'a'), (2, 'b')");
  assert.deepEqual(await formatsOf('levels'), ['[0,"avro"]']);
  await lake.query("CALL sys.compact(`table` => 'default.levels')");
  await lake.query("INSERT INTO levels VALUES (2, 'c')");
  assert.deepEqual(await formatsOf('levels'), ['[0,"avro"]', '[5,"orc"]']);
  assert.deepEqual(await recordedRows(lake, 'SELECT * FROM levels ORDER BY id'), ['[1,"a"]', '[2,"c"]']);
  const changelogs = readdirSync(join(warehouse, 'default.db/levels/bucket-0')).filter((name) =>
    /^changelog/.test(name),
  );
  assert.deepEqual(changelogs.map(extname), ['.parquet', '.parquet']);
});

test('the format of level 0 stays there in a table that looks its keys up', async () => {
  await lake.query(`CREATE TABLE settled (id INT PRIMARY KEY NOT ENFORCED) WITH ('deletion-vectors.enabled' = 'true',
    'file.format.per.level' = '0:avro')`);
  await lake.query('INSERT INTO settled VALUES (1), (2)');
  assert.deepEqual(await recordedRows(lake, 'SELECT DISTINCT file_format FROM `settled$files`'), ['["parquet"]']);
});

test('a type or a compression that a format lacks is refused at CREATE and at ALTER', async () => {
  const refused = (sql, message) => assert.rejects(lake.query(sql), { kind: 'invalid', message });
  const nested = /'avro' cannot hold the TIMESTAMP\(9\) of column 'r.at'.*choose another type or another format/;
  const columns = 'id INT PRIMARY KEY NOT ENFORCED, r ARRAY<ROW<`at` TIMESTAMP(9)>>';
  await refused(`CREATE TABLE no (${columns}) WITH ('file.format' = 'avro')`, nested);
  await refused(`CREATE TABLE no (${columns}) WITH ('file.format.per.level' = '0:avro')`, nested);
  await refused(`CREATE TABLE no (${columns}) WITH ('changelog-file.format' = 'avro')`, nested);
  await refused(`CREATE TABLE no (${columns}) WITH ('file.format.per.level' = '0:avr')`, /levels with their formats/);
  await refused(`CREATE TABLE no (${columns}) WITH ('file.format' = 'orcc')`, /did you mean 'orc'/);
  await refused("CREATE TABLE no (a INT) WITH ('file.compression' = 'zlib')", /Parquet files cannot .* 'zlib'/);

  await lake.query(`CREATE TABLE fine (${columns}) WITH ('file.compression' = 'gzip')`);
  await refused("ALTER TABLE fine SET ('file.format' = 'avro', 'file.compression' = 'zstd')", nested);
  await refused("ALTER TABLE fine SET ('file.format' = 'orc')", /ORC files cannot be compressed with 'gzip'/);
  await refused("INSERT INTO fine /*+ OPTIONS('file.format' = 'orc') */ (id) VALUES (1)", /'gzip'/);
  await lake.query("ALTER TABLE fine SET ('file.format' = 'orc', 'orc.compress' = 'ZLIB')");

  await lake.query("CREATE TABLE flat (a INT, t TIMESTAMP(6)) WITH ('file.format' = 'avro')");
  await refused('ALTER TABLE flat ADD u TIMESTAMP_LTZ(7)', /cannot hold the TIMESTAMP_LTZ\(7\) of column 'u'/);
  await refused('ALTER TABLE flat MODIFY t TIMESTAMP(9)', /cannot hold the TIMESTAMP\(9\) of column 't'/);
});

test('a table with a compression that only Java writes can be altered', async () => {
  await lake.query("CREATE TABLE packed (a INT) WITH ('file.format' = 'avro', 'file.compression' = 'snappy')");
  const schema = join(warehouse, 'default.db/packed/schema/schema-0');
  writeFileSync(schema, readFileSync(schema, 'utf8').replace('snappy', 'xz'));
  const { lake: other } = await openLake({ warehouse });
  await other.query('ALTER TABLE packed ADD b INT');
  await assert.rejects(other.query('ALTER TABLE packed ADD t TIMESTAMP(9)'), /cannot hold/);
  await assert.rejects(other.query('INSERT INTO packed VALUES (1, 2)'), /cannot be compressed with 'xz'/);
});

test('skipping row groups by a value uncovers no older row, and loses no part of a merged one', async () => {
  const kinds = [
    ['INT', {}],
    ['STRING', {}],
    ['INT', { 'deletion-vectors.enabled': 'true' }],
    ['INT', { 'merge-engine': 'partial-update' }],
    ['STRING', { 'merge-engine': 'partial-update' }],
    ['INT', { 'sequence.field': 'w' }],
  ];
  for (const [i, [keyType, options]] of kinds.entries()) {
    const table = `skipping_${i}`;
    const layout = withOptions({ 'file.format': 'orc', 'orc.row.index.stride': '1000', ...options });
    await lake.query(`CREATE TABLE ${table} (id ${keyType} PRIMARY KEY NOT ENFORCED, v INT, w INT) ${layout}`);
    const insert = (v, w, where) =>
      lake.query(`INSERT INTO ${table} SELECT CAST(n + 10000 AS ${keyType}), ${v}, ${w} FROM numbers WHERE ${where}`);
    await insert('n', '1', 'TRUE');
    await insert('CASE WHEN n < 2000 THEN -n ELSE n - 3000 END', '2', 'n BETWEEN 1000 AND 3999');
    await lake.query(`ALTER TABLE ${table} MODIFY v BIGINT`);
    const count = (where) => recordedRows(lake, `SELECT COUNT(*) FROM ${table} WHERE ${where}`);
    assert.deepEqual(await count('v BETWEEN 900 AND 1099'), ['[200]'], table);
    assert.deepEqual(await count('v > 3500 AND w = 1'), ['[2000]'], table);
    assert.deepEqual(await count('v < -1500 OR w IS NULL'), ['[499]'], table);
  }
});

test('a CHAR in ORC loses its trailing spaces, and is found without them', async () => {
  await lake.query("CREATE TABLE padded (c CHAR(4), r ROW<c CHAR(4)>) WITH ('file.format' = 'orc')");
  await lake.query("INSERT INTO padded VALUES ('a b ', ROW('c   '))");
  assert.deepEqual(await recordedRows(lake, "SELECT c, r.c FROM padded WHERE c = 'a b'"), ['["a b","c"]']);
});

test('a CHAR that ORC would shorten cannot choose a bucket', async () => {
  await lake.query(
    "CREATE TABLE codes (c CHAR(4) PRIMARY KEY NOT ENFORCED) WITH ('file.format' = 'orc', 'bucket' = '9')",
  );
  await assert.rejects(lake.query("INSERT INTO codes VALUES ('ab  ')"), { kind: 'invalid', message: /'c' .* VARCHAR/ });
  await lake.query("INSERT INTO codes VALUES ('a  b'), ('abcd')");
  await lake.query("DELETE FROM codes WHERE c = 'a  b'");
  assert.deepEqual(await recordedRows(lake, 'SELECT * FROM codes'), ['["abcd"]']);
});

test('a new ORC table with a TIMESTAMP_LTZ says that its files hold true instants', async () => {
  const stated = async (table, column, options = {}) => {
    await lake.query(`CREATE TABLE ${table} (t ${column}) ${withOptions({ 'file.format': 'orc', ...options })}`);
    return recordedRows(lake, `SELECT \`value\` FROM \`${table}$options\` WHERE \`key\` LIKE 'orc.%'`);
  };
  assert.deepEqual(await stated('instants', 'ARRAY<TIMESTAMP_LTZ(3)>'), ['["false"]']);
  assert.deepEqual(await stated('legacy', 'TIMESTAMP_LTZ(3)', { 'orc.timestamp-ltz.legacy.type': 'true' }), [
    '["true"]',
  ]);
  assert.deepEqual(await stated('walls', 'TIMESTAMP(3)'), []);
});

test('a LIMIT decodes only the start of a file, and makes up for rows that are deleted', async () => {
  await lake.query(numbers('many', 200_000, 'INT'));
  for (const [table, key] of [
    ['limited', ''],
    ['limited_keys', 'PRIMARY KEY NOT ENFORCED'],
  ]) {
    await lake.query(`CREATE TABLE ${table} (n INT ${key}) WITH ('file.format' = 'orc', 'file.compression' = 'none',
        'orc.stripe.size' = '64 kb', 'deletion-vectors.enabled' = 'true');
      INSERT INTO ${table} SELECT n * 10000 + MOD(n * 7919, 9973) FROM many; DELETE FROM ${table} WHERE n < 300000000`);
    const [{ file_path: path }] = await lake.query(
      `SELECT file_path FROM \`${table}$files\` ORDER BY record_count DESC LIMIT 1`,
    );
    const bytes = readFileSync(path);
    writeFileSync(path, bytes.fill(0xff, Math.floor(bytes.length * 0.7), Math.floor(bytes.length * 0.9)));
    const rows = await lake.query(`SELECT n FROM ${table} LIMIT 30000 OFFSET 10000`);
    assert.equal(new Set(rows.map(({ n }) => n).filter((n) => n >= 300_000_000)).size, 30_000);
    await assert.rejects(lake.query(`SELECT SUM(n) FROM ${table}`), { kind: 'corrupt' });
  }
});
