import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { describe, it } from 'node:test';
import { freePort, LOOPBACK } from '../../scripts/peers/servers.ts';
import { withOptions } from '../../scripts/statements.ts';
import { DLF_KEYS, dlfError, startDlf } from '../support/dlf.ts';
import { scratchFolder } from '../support/folders.ts';
import { openLake, recordedRows } from '../support/lake.ts';
import { startOss } from '../support/oss.ts';

const { lake } = await openLake();
let catalogs = 0;

/** A new catalog on new stand-ins becomes the current one. */
async function open(more = {}) {
  const [dlf, oss] = await Promise.all([startDlf(), startOss()]);
  const options = { type: 'paimon', warehouse: 'oss://lake/w', ...dlf.options, ...oss.options, ...more };
  await lake.query(`CREATE CATALOG c${++catalogs} ${withOptions(options)}`);
  await lake.query(`USE CATALOG c${catalogs}`);
  const folders = () => [...new Set([...oss.objects.keys()].map((key) => key.split('/').slice(1, 3).join('/')))].sort();
  return { dlf, oss, folders };
}

async function run(...statements: string[]) {
  for (const statement of statements) await lake.query(statement);
}

const rows = async (sql: string) => (await recordedRows(lake, sql)).join(' ');

/** The next calls of an action meet the faults, one each. */
function spoil(dlf, action: string, ...faults) {
  dlf.intercept = (called, proceed) => (called === action && faults.length > 0 ? faults.shift()(proceed) : proceed());
  return faults;
}
const loseReply = (proceed) => proceed() && 'cut';

describe('the legacy DLF catalog', () => {
  it('describes its tables as Hive would, also after ALTER TABLE', async () => {
    const { dlf } = await open();
    await run(
      `CREATE TABLE t (k INT COMMENT 'the key', d DECIMAL(5, 2), r ROW<a ARRAY<BYTES>, m MAP<VARCHAR(9), TIMESTAMP(3)>>,
        PRIMARY KEY (k) NOT ENFORCED) COMMENT 'things'`,
      'INSERT INTO t (k, d) VALUES (1, 2.5)',
    );
    dlf.tables.get('default.t').Owner = 'someone';
    await run('ALTER TABLE t ADD s STRING', 'ALTER TABLE t DROP d');
    const { Sd, Parameters, Owner } = dlf.tables.get('default.t');
    assert.deepEqual(Sd.Cols, [
      { Name: 'k', Type: 'int', Comment: 'the key' },
      { Name: 'r', Type: 'struct<a:array<binary>,m:map<varchar(9),timestamp>>' },
      { Name: 's', Type: 'string' },
    ]);
    assert.deepEqual(
      [Sd.Location, Sd.InputFormat, Parameters.table_type, Parameters.comment, Owner],
      ['oss://lake/w/default.db/t', 'org.apache.paimon.hive.mapred.PaimonInputFormat', 'PAIMON', 'things', 'someone'],
    );
    assert.equal(await rows('SELECT k, s FROM t'), '[1,null]');
    assert.equal(await rows('SELECT COUNT(*) FROM `t$schemas`'), '[3]');

    spoil(dlf, 'UpdateTable', () => dlfError(403, 'NoPermission'));
    await assert.rejects(
      run('ALTER TABLE t ADD u INT'),
      /the table has changed, but DLF goes on showing the old columns/,
    );
  });

  it('pages, renames without moving files, and drops only what belongs to a database', async () => {
    const { dlf, folders } = await open();
    await run(
      'CREATE DATABASE a',
      'CREATE DATABASE b',
      'CREATE TABLE a.t AS SELECT 1 AS n',
      'ALTER TABLE a.t RENAME TO b.moved',
    );
    await run(
      'CREATE TABLE a.t AS SELECT 2 AS n',
      'CREATE TABLE a.u (n INT)',
      'CREATE TABLE a.w (n INT)',
      'CREATE VIEW a.v AS SELECT * FROM a.t',
    );
    assert.equal(await rows('SHOW DATABASES'), '["a"] ["b"] ["default"]');
    assert.equal(await rows('SHOW TABLES FROM a'), '["t"] ["u"] ["v"] ["w"]');
    assert.match(dlf.tables.get('a.t').Sd.Location, /a\.db\/t-\w{8}$/);
    assert.equal(await rows('SELECT * FROM a.v'), '[2]');
    await assert.rejects(run('ALTER TABLE a.t RENAME TO a.u'), /exists/);
    await assert.rejects(run('DROP DATABASE a'), /CASCADE/);
    await run('DROP DATABASE a CASCADE', 'USE b');
    assert.deepEqual([await rows('SELECT * FROM moved'), folders()], ['[1]', ['a.db/t']]);
    await assert.rejects(run('DROP DATABASE `default`'), /cannot be dropped/);
  });

  it('shows a table only once it is filled, and replaces it in one call', async () => {
    const { dlf, folders } = await open();
    const failing = "SELECT CAST(s AS INT) AS n FROM (VALUES ('x')) AS v (s)";
    await assert.rejects(run(`CREATE TABLE t AS ${failing}`));
    assert.deepEqual([dlf.tables.size, folders()], [0, []]);
    await run('CREATE TABLE t AS SELECT 1 AS n');
    await assert.rejects(run(`REPLACE TABLE t AS ${failing}`));
    assert.equal(await rows('SELECT * FROM t'), '[1]');
    await run("REPLACE TABLE t AS SELECT 'new' AS s");
    assert.deepEqual([await rows('SELECT * FROM t'), folders().length], ['["new"]', 1]);
  });

  it('can drop a table whose files are lost', async () => {
    const { dlf, oss } = await open();
    await run('CREATE TABLE t (n INT)');
    oss.objects.clear();
    await assert.rejects(run('SELECT * FROM t'), /does not exist at oss:/);
    await run('DROP TABLE t');
    assert.equal(dlf.tables.size, 0);
  });

  it('comes through throttling and lost replies', async () => {
    const { dlf, folders } = await open();
    for (const [action, statement] of [
      ['CreateDatabase', 'CREATE DATABASE d'],
      ['CreateTable', 'CREATE TABLE d.t AS SELECT 1 AS n'],
      ['RenameTable', 'ALTER TABLE d.t RENAME TO d.u'],
      ['UnLock', 'INSERT INTO d.u SELECT n + 1 FROM d.u'],
      ['DeleteTable', 'DROP TABLE d.u'],
      ['DeleteDatabase', 'DROP DATABASE d'],
    ]) {
      const left = spoil(
        dlf,
        action,
        loseReply,
        ...(action === 'CreateTable' ? [() => dlfError(400, 'Throttling.User')] : []),
      );
      await run(statement);
      assert.equal(left.length, 0);
    }
    assert.deepEqual([[...dlf.databases.keys()], folders()], [['default'], []]);
  });

  it("commits only under the table's lock", async () => {
    const { dlf, oss } = await open({ 'lock-acquire-timeout': '100 ms' });
    await run('CREATE TABLE t (n INT)');
    dlf.locks.set(-1, 'default.t');
    await assert.rejects(run('INSERT INTO t VALUES (1)'), {
      kind: 'conflict',
      message: /another writer holds its lock/,
    });
    dlf.locks.clear();
    const held = [];
    oss.intercept = ({ method, key }, proceed) => {
      if (method === 'PUT' && /snapshot-\d+$/.test(key)) held.push(...dlf.locks.values());
      return proceed();
    };
    await run('INSERT INTO t VALUES (2)');
    assert.deepEqual([held, dlf.locks.size, await rows('SELECT * FROM t')], [['default.t'], 0, '[2]']);
  });

  it("leaves alone what is not its own: other kinds of table, external files and this machine's disk", async () => {
    const { dlf, folders } = await open();
    await run('CREATE DATABASE d', 'CREATE TABLE d.t AS SELECT 1 AS n');
    const [ours, local] = [dlf.tables.get('d.t'), scratchFolder({ 'schema/schema-0': '{}' })];
    const list = (TableName, entry) => dlf.tables.set(`d.${TableName}`, { ...ours, TableName, ...entry });
    list('ice', { Parameters: { table_type: 'ICEBERG' }, Sd: {} });
    list('outer', { TableType: 'EXTERNAL_TABLE' });
    list('wide', { Sd: { ...ours.Sd, Location: 'oss://lake/w' } });
    for (const statement of ['SELECT * FROM d.ice', 'DROP TABLE d.ice', 'DROP DATABASE d CASCADE']) {
      await assert.rejects(run(statement), { kind: 'unsupported', message: /the iceberg table d.ice/ });
    }
    list('disk', { Sd: { ...ours.Sd, Location: `file:${local}` } });
    for (const statement of ['SELECT * FROM d.disk', 'DROP TABLE d.disk']) {
      await assert.rejects(run(statement), /outside the catalog's warehouse/);
    }
    dlf.tables.delete('d.disk');
    await run('DROP TABLE d.`outer`', 'DROP TABLE d.wide');
    assert.deepEqual([folders(), existsSync(local), [...dlf.tables.keys()]], [['d.db/t'], true, ['d.t', 'd.ice']]);
    await assert.rejects(run("INSERT INTO d.t /*+ OPTIONS('metastore.partitioned-table' = 'true') */ VALUES (2)"), {
      kind: 'unsupported',
    });
  });

  it('names what is wrong with its options, without a secret', async () => {
    for (const [more, message] of [
      [{ 'dlf.catalog.accessKeySecret': 'wr0ng' }, /DLF says that the credentials are wrong/],
      [{ 'dlf.catalog.id': 'other' }, /NoSuchObject: No such catalog/],
      [{ 'dlf.catalog.endpoint': `http://${LOOPBACK}:${await freePort()}` }, /is unreachable/],
      [{ 'dlf.catalog.endpoint': '' }, /needs the option 'dlf.catalog.endpoint' or 'dlf.catalog.region'/],
      [{ 'dlf.catalog.accesskeyid': 'x' }, /did you mean 'dlf.catalog.accessKeyId'/],
      [{ 'fs.oss.acessKeyId': 'x' }, /did you mean 'fs.oss.accessKeyId'/],
      [{ warehouse: 'oss://nowhere/w' }, /the bucket 'nowhere' does not exist/],
    ]) {
      const error = await open(more).catch((thrown) => thrown);
      assert.match(error.message, message);
      assert.doesNotMatch(error.message, new RegExp(`wr0ng|s3cret|${DLF_KEYS.keyId}`));
    }
  });
});
