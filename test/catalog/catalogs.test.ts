import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { FilesystemCatalog } from '../../src/catalog/filesystem-catalog.ts';
import { LocalStore } from '../../src/storage/local-store.ts';
import { physical } from '../../src/table/schema/definition.ts';
import { types } from '../../src/types/data-type.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { scratchFolder } from '../support/folders.ts';
import { openLake, recordedRows } from '../support/lake.ts';

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());

const paimon = (warehouse, more = '') => `WITH ('type' = 'paimon', 'warehouse' = '${warehouse}'${more})`;

test('catalogs, views and functions are there for the next connection', async () => {
  const folder = scratchFolder({
    'f.ts': "export const twice = { parameters: ['INT'], returns: 'INT', evaluate: (n: number): number => 2 * n };",
  });
  const { lake, home } = await openLake();
  await lake.query(`
    CREATE CATALOG north ${paimon(`${folder}/north`)};
    USE CATALOG north;
    CREATE TABLE t AS SELECT 21 AS n;
    CREATE FUNCTION twice AS '${folder}/f.ts#twice';
    CREATE VIEW doubled AS SELECT twice(n) FROM t`);
  const next = (await openLake({ home })).lake;
  assert.deepEqual(await recordedRows(next, 'SELECT * FROM north.`default`.doubled'), ['[42]']);

  const stranger = (await openLake({ warehouse: `${folder}/north` })).lake;
  await assert.rejects(stranger.query('SELECT * FROM doubled'), /no function 'twice'/);
  await next.query('DROP CATALOG north');
  await assert.rejects(lake.query('SHOW TABLES'), /catalog 'north' does not exist/);
  assert.deepEqual(await recordedRows(stranger, 'SELECT * FROM t'), ['[21]']);
});

test('secrets are private on disk and shown nowhere', async () => {
  const { lake, warehouse, home } = await openLake();
  await lake.secrets.set('db.password', 'stored-secret');
  await lake.query(`
    CREATE CATALOG c ${paimon(warehouse, ", 'fs.oss.accessKeySecret' = 'plain-secret', 'uri' = 'http://me:url-secret@host/'")};
    SET 'fs.s3.secret-key' = 'set-secret';
    CREATE TABLE t (n INT) WITH ('password' = '\${secret_values.db.password}');
    CREATE TEMPORARY TABLE lost (n INT)
      WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '${warehouse}/\${secret_values.db.password}')`);
  const statements = [
    'SHOW CREATE CATALOG c',
    'DESCRIBE CATALOG EXTENDED c',
    'SELECT * FROM c.sys.catalog_options',
    'SET',
    'SHOW CREATE TABLE t',
    'SHOW CREATE TABLE lost',
    'SELECT * FROM lost',
  ];
  for (const statement of statements) {
    const shown = inspect(await lake.query(statement).catch((error) => error), { depth: null });
    assert.doesNotMatch(shown, /(stored|plain|url|set)-secret/, statement);
    assert.match(shown, /\*{6}|secret_values/, statement);
  }
  assert.deepEqual(
    filesIn(warehouse).filter((path) => readFileSync(path, 'utf8').includes('-secret')),
    [],
  );
  assert.deepEqual(
    filesIn(home).map((path) => statSync(path).mode & 0o777),
    [0o600, 0o600],
  );
});

test("a secret in plain text never reaches a table's files, and one that is there already is masked", async () => {
  const { lake, warehouse } = await openLake();
  await lake.query(`
    CREATE TABLE t (password STRING) WITH ('file-index.bloom-filter.password.fpp' = '0.1', 'team' = 'plain-secret');
    CREATE TEMPORARY TABLE remote (n INT) WITH ('connector' = 'paimon', 'password' = 'plain-secret')`);
  const statements = [
    "CREATE TABLE u (n INT) WITH ('password' = 'plain-secret')",
    "CREATE TABLE u WITH ('origin' = 'mysql://me:url-secret@host/db') AS SELECT 1 AS n",
    'CREATE TABLE u LIKE remote',
    "ALTER TABLE t SET ('fs.oss.accessKeySecret' = 'plain-secret')",
  ];
  for (const statement of statements) await assert.rejects(lake.query(statement), /holds a secret/, statement);

  const schema = `${warehouse}/default.db/t/schema/schema-0`;
  assert.deepEqual(filesIn(warehouse), [schema]);
  writeFileSync(schema, readFileSync(schema, 'utf8').replace('"team"', '"api-key"'));
  for (const table of ['`t$options`', '`t$schemas`', 'sys.all_table_options']) {
    const shown = inspect(await lake.query(`SELECT * FROM ${table}`), { depth: null });
    assert.doesNotMatch(shown, /plain-secret/, table);
    assert.match(shown, /\*{6}/, table);
  }
});

test('a secret comes from the environment or the store, at the moment of use', async (t) => {
  const { lake } = await openLake();
  const [stored, exported] = ['1\n', '2\n'].map((text) => `${scratchFolder({ 'n.csv': text })}/n.csv`);
  await lake.query(
    "CREATE TEMPORARY TABLE t (n INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '${secret_values.my.in-file}')",
  );
  await assert.rejects(lake.query('SELECT * FROM t'), /no secret 'my.in-file'.*LOCHAN_SECRET_MY_IN_FILE/);
  await lake.secrets.set('my.in-file', stored);
  assert.deepEqual(await lake.query('SELECT * FROM t'), [{ n: 1 }]);
  process.env.LOCHAN_SECRET_MY_IN_FILE = exported;
  t.after(() => delete process.env.LOCHAN_SECRET_MY_IN_FILE);
  assert.deepEqual(await lake.query('SELECT * FROM t'), [{ n: 2 }]);
  assert.deepEqual(await lake.secrets.list(), ['my.in-file']);
  assert.deepEqual([await lake.secrets.remove('my.in-file'), await lake.secrets.remove('my.in-file')], [true, false]);
  await assert.rejects(lake.secrets.set('../up', 'x'), { kind: 'invalid' });
});

test('no name leads out of its folder', async () => {
  const root = scratchFolder();
  const { lake } = await openLake({ warehouse: `${root}/w`, home: `${root}/h` });
  await lake.query('CREATE TABLE t (n INT)');
  const before = readdirSync(root, { recursive: true });
  for (const name of ['..', '../x', 'a/b', 'a\\b', '.views', ' ', 'a\nb', 'x'.repeat(300)].map(
    (text) => `\`${text}\``,
  )) {
    const statements = [
      `CREATE TABLE ${name} (n INT)`,
      `CREATE VIEW ${name} AS SELECT 1`,
      `CREATE DATABASE ${name}`,
      `CREATE CATALOG ${name} WITH ('type' = 'generic_in_memory')`,
      `ALTER TABLE t RENAME TO ${name}`,
      `DROP TABLE ${name}`,
      `DROP DATABASE ${name} CASCADE`,
    ];
    for (const statement of statements) await assert.rejects(lake.query(statement), { kind: 'invalid' }, statement);
  }
  assert.deepEqual(readdirSync(root, { recursive: true }), before);
});

test('of connections that race to create, rename or drop a table, one wins', async () => {
  const warehouse = scratchFolder();
  const lakes = await Promise.all([0, 1, 2].map(async () => (await openLake({ warehouse })).lake));
  const race = async (statement) => {
    const outcomes = await Promise.allSettled(lakes.map((lake, i) => lake.query(statement(i))));
    for (const { reason } of outcomes.filter(({ reason }) => reason)) assert.match(reason.message, /exist/);
    assert.equal(outcomes.filter(({ status }) => status === 'fulfilled').length, 1, statement(0));
    return outcomes.findIndex(({ status }) => status === 'fulfilled');
  };
  const creator = await race((i) => `CREATE TABLE plain (c${i} INT)`);
  assert.deepEqual(await lakes[0].columns('plain'), [`c${creator}`]);
  const filler = await race((i) => `CREATE TABLE filled AS SELECT ${i} AS n`);
  const renamer = await race((i) => `ALTER TABLE filled RENAME TO moved${i}`);
  assert.deepEqual(await lakes[0].query(`SELECT * FROM moved${renamer}`), [{ n: filler }]);
  await Promise.all(lakes.map((lake, i) => lake.query(`ALTER TABLE plain ADD added${i} INT`)));
  assert.deepEqual((await lakes[0].columns('plain')).slice(1).sort(), ['added0', 'added1', 'added2']);
  await race(() => 'DROP TABLE plain');
  assert.deepEqual(readdirSync(`${warehouse}/default.db`), [`moved${renamer}`]);
});

test('a table dropped during a write stays dropped, and its name is free', async () => {
  const { lake } = await openLake();
  for (const earlier of [[], [{ n: 1 }]]) {
    await lake.query('CREATE TABLE t (n INT)');
    const table = await lake.table('t');
    await table.write(earlier);
    async function* rows() {
      await lake.query('DROP TABLE t');
      yield { n: 2 };
    }
    await assert.rejects(table.write(rows()));
    assert.deepEqual(await lake.query('CREATE TABLE t AS SELECT 3 AS m; SELECT * FROM t'), [{ m: 3 }]);
    await lake.query('DROP TABLE t');
  }
});

test('a failed CREATE TABLE AS leaves nothing, and a failed REPLACE leaves the old table', async () => {
  const { lake, warehouse } = await openLake();
  await lake.query("CREATE TABLE words AS SELECT 'one' AS word");
  await assert.rejects(lake.query('CREATE TABLE numbers AS SELECT CAST(word AS INT) AS n FROM words'), /cannot cast/);
  await assert.rejects(lake.query('REPLACE TABLE words AS SELECT CAST(word AS INT) AS n FROM words'), /cannot cast/);
  assert.deepEqual(readdirSync(`${warehouse}/default.db`), ['words']);
  await lake.query('REPLACE TABLE words AS SELECT UPPER(word) AS loud FROM words');
  assert.deepEqual(await lake.query('SELECT * FROM words'), [{ loud: 'ONE' }]);
});

/** Replaces the table `t` with one that has the column `fresh`, and runs `between` between the two renames. */
function replaceAround(warehouse, between) {
  class PausingStore extends LocalStore {
    async move(from, to) {
      if (to === `${warehouse}/default.db/t`) await between();
      await super.move(from, to);
    }
  }
  const context = { store: new PausingStore(), environment: systemEnvironment };
  const columns = [physical({ name: 'fresh', type: types.int })];
  return new FilesystemCatalog(context, warehouse, { store: context.store, folder: scratchFolder() }, {}).createTable(
    { database: 'default', name: 't' },
    { columns, primaryKey: [], partitionKeys: [], options: {} },
    { replace: true },
  );
}

test('a REPLACE that stops between its renames is finished by whoever misses the table', async () => {
  const { lake, warehouse } = await openLake();
  const interrupt = () =>
    assert.rejects(
      replaceAround(warehouse, () => assert.fail('power cut')),
      /power cut/,
    );
  await lake.query('CREATE TABLE t (stale INT); CREATE TABLE other (n INT)');
  await interrupt();
  await lake.query('DROP TABLE other');
  assert.deepEqual(await lake.columns('t'), ['fresh']);
  await interrupt();
  assert.deepEqual(await recordedRows(lake, 'SHOW TABLES'), ['["t"]']);
  await interrupt();
  await assert.rejects(lake.query('CREATE TABLE t (n INT)'), /already exists/);
  await interrupt();
  assert.deepEqual(await lake.query('DROP TABLE t; SHOW TABLES'), []);
});

test('a reader between the renames of a REPLACE finds the new table, and the REPLACE succeeds', async () => {
  const { lake, warehouse } = await openLake();
  await lake.query('CREATE TABLE t (stale INT)');
  const seen = [];
  assert.equal(await replaceAround(warehouse, async () => seen.push(await lake.columns('t'))), true);
  assert.deepEqual(seen, [['fresh']]);
  assert.deepEqual(readdirSync(`${warehouse}/default.db`), ['t']);
});

test('two spellings of a path are one table', async () => {
  const { lake, warehouse } = await openLake();
  const links = scratchFolder();
  mkdirSync(`${warehouse}/default.db`);
  symlinkSync(`${warehouse}/default.db`, `${links}/db`);
  await lake.query(`
    CREATE TEMPORARY TABLE linked (id INT, n INT)
      WITH ('connector' = 'paimon', 'path' = '${links}/db/t', 'auto-create' = 'true', 'primary-key' = 'id');
    CREATE TEMPORARY TABLE dotted WITH ('connector' = 'paimon', 'path' = 'file://${warehouse}/x/../default.db//t/');
    INSERT INTO linked VALUES (1, 1);
    INSERT INTO dotted VALUES (1, 2);
    UPDATE linked SET n = n + 1`);
  assert.deepEqual(await lake.query('SELECT * FROM t'), [{ id: 1, n: 3 }]);
  await assert.rejects(lake.query('UPDATE linked SET id = 2'), /primary key/);
  await lake.query(`
    CREATE TEMPORARY TABLE copied WITH ('connector' = 'paimon', 'path' = '${links}/db/u', 'auto-create' = 'true')
    AS SELECT n FROM dotted`);
  assert.deepEqual(await lake.query('SELECT * FROM u'), [{ n: 3 }]);
});

test('other metastores and kinds of storage are refused by name, and not saved', async () => {
  const { lake, warehouse } = await openLake();
  const refused = {
    jdbc: paimon(warehouse, ", 'metastore' = 'jdbc'"),
    gs: paimon('gs://bucket/lake'),
    hive: "WITH ('type' = 'hive')",
  };
  for (const [name, options] of Object.entries(refused)) {
    await assert.rejects(lake.query(`CREATE CATALOG c ${options}`), { kind: 'unsupported', message: new RegExp(name) });
  }
  assert.deepEqual((await lake.names()).catalogs, ['lake', 'default_catalog']);
});
