import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { assertScript, openLake, recordedRows } from '../support/lake.ts';
import { needsMysql, sharedMysql } from '../support/mysql.ts';
import { accountOf } from '../support/mysql-mirror.ts';

const STREAMING = "SET 'execution.runtime-mode' = 'streaming'";
const BATCH = "SET 'execution.runtime-mode' = 'batch'";

describe('MySQL in SQL', needsMysql, () => {
  const mysql = sharedMysql();
  const withOptions = (options) =>
    `WITH (${Object.entries({ ...accountOf(mysql), ...options }).map(([key, value]) => `'${key}' = '${value}'`)})`;
  const cdc = (database, table, more = {}) =>
    withOptions({ connector: 'mysql-cdc', 'database-name': database, 'table-name': table, ...more });

  async function runOnce(lake, insert) {
    const notices = [];
    await lake.query(STREAMING);
    try {
      await lake.query(insert, { once: true, onNotice: ({ message }) => notices.push(message) });
      await Promise.all(lake.jobs.map((job) => job.done));
    } finally {
      await lake.query(BATCH);
    }
    return notices;
  }

  it('keeps totals of matching shards fresh, run after run', async () => {
    await mysql.query(`
      CREATE DATABASE shop_1; CREATE DATABASE shop_2; CREATE DATABASE shop_x;
      CREATE TABLE shop_1.sales (id INT PRIMARY KEY, Amount DECIMAL(6, 2), note TEXT);
      CREATE TABLE shop_2.sales (amount INT, id BIGINT PRIMARY KEY); CREATE TABLE shop_x.sales LIKE shop_1.sales;
      INSERT INTO shop_1.sales VALUES (1, 1.5, ''), (2, 2, ''); INSERT INTO shop_2.sales VALUES (10, 3);
      INSERT INTO shop_x.sales VALUES (9, 99, '')`);
    const { lake } = await openLake();
    await lake.query(`
      CREATE TEMPORARY TABLE sales (
        shard STRING METADATA FROM 'database_name' VIRTUAL, id BIGINT, amount DECIMAL(10, 2), PRIMARY KEY (id) NOT ENFORCED
      ) ${cdc('shop_[0-9]+', 'sales')};
      CREATE TABLE totals (shard STRING PRIMARY KEY NOT ENFORCED, total DECIMAL(20, 2))`);
    const insert = 'INSERT INTO totals SELECT shard, SUM(amount) FROM sales GROUP BY shard';
    await runOnce(lake, insert);
    await mysql.query(`
      UPDATE shop_1.sales SET amount = 5 WHERE id = 1; ALTER TABLE shop_2.sales ADD other INT FIRST;
      DELETE FROM shop_2.sales; CREATE DATABASE shop_3; CREATE TABLE shop_3.sales AS SELECT 7 AS id, 4 AS amount`);
    await runOnce(lake, insert);
    const expected = ['["shop_1","7.00"]', '["shop_3","4.00"]'];
    assert.deepEqual(await recordedRows(lake, 'SELECT * FROM totals ORDER BY shard'), expected);
    assert.deepEqual(
      await recordedRows(lake, 'SELECT shard, SUM(amount) FROM sales GROUP BY shard ORDER BY 1'),
      expected,
    );
  });

  it('stops at a cascade, but not at a delete that cascades to nothing that it reads', async () => {
    await mysql.query(`CREATE DATABASE kin; USE kin; CREATE TABLE p (k INT PRIMARY KEY); INSERT INTO p VALUES (1), (2), (3), (4);
      CREATE TABLE t (k INT PRIMARY KEY, owner INT, friend INT, FOREIGN KEY (owner) REFERENCES p (k) ON DELETE CASCADE,
        FOREIGN KEY (friend) REFERENCES p (k) ON UPDATE CASCADE); INSERT INTO t VALUES (1, 1, NULL), (2, 2, NULL), (3, NULL, 3)`);
    const { lake } = await openLake();
    await lake.query(`CREATE TEMPORARY TABLE t (k INT PRIMARY KEY NOT ENFORCED, friend INT) ${cdc('kin', 't')};
      CREATE TABLE copy (k INT PRIMARY KEY NOT ENFORCED)`);
    const insert = 'INSERT INTO copy SELECT k FROM t';
    await runOnce(lake, insert);
    await mysql.query('DELETE FROM t WHERE k = 1; DELETE FROM p WHERE k IN (1, 4)');
    assert.doesNotMatch((await runOnce(lake, insert)).join(), /foreign key/);
    await mysql.query('UPDATE p SET k = 30 WHERE k = 3');
    await runOnce(lake, insert);
    assert.deepEqual(await recordedRows(lake, 'SELECT * FROM copy ORDER BY k'), ['[2]', '[3]']);
    await mysql.query('DELETE FROM p WHERE k = 2');
    await assert.rejects(
      runOnce(lake, insert),
      /changed rows of kin\.t, .* a SQL job .*--fresh.*'scan.unlogged-changes'/,
    );
  });

  it("goes on after a parent's updates that it knows to be harmless, or cannot judge", async () => {
    await mysql.query(`CREATE DATABASE heirs; USE heirs; CREATE TABLE p (k INT PRIMARY KEY, n INT, b BLOB, j JSON DEFAULT ('[1, 2, 3, 4, 5, 6, 7, 8, 9]'));
      CREATE TABLE t (k INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES p (k) ON DELETE CASCADE ON UPDATE CASCADE);
      INSERT INTO p (k) VALUES (1), (2), (3); INSERT INTO t VALUES (1, 1); CREATE USER heir IDENTIFIED BY 'narrow-grant';
      GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO heir; GRANT SELECT ON heirs.t TO heir`);
    async function started(column, account = {}) {
      const { lake } = await openLake();
      await lake.query(`CREATE TEMPORARY TABLE t (k INT PRIMARY KEY NOT ENFORCED, p INT) ${cdc('heirs', 't', account)};
        CREATE TABLE copy (k INT PRIMARY KEY NOT ENFORCED, p INT)`);
      const run = async () => (await runOnce(lake, `INSERT INTO copy SELECT k, ${column} FROM t`)).join();
      await run();
      return run;
    }
    const [whole, keys] = [await started('p'), await started('0')];
    const blind = await started('p', { username: 'heir', password: 'narrow-grant' });
    const logged = (image, sql) => mysql.query(`SET binlog_row_image = ${image}; ${sql}; SET binlog_row_image = FULL`);
    await logged('MINIMAL', 'UPDATE p SET n = 1');
    await logged(
      "MINIMAL, binlog_row_value_options = 'PARTIAL_JSON'",
      "UPDATE p SET j = JSON_SET(j, '$[0]', 0); UPDATE p SET n = 3; SET binlog_row_value_options = ''",
    );
    await logged('NOBLOB', 'UPDATE p SET n = 2; DELETE FROM p WHERE k = 3');
    assert.doesNotMatch(await whole(), /foreign key|cascaded/);
    assert.match(await blind(), /cannot see the columns of heirs\.p.*GRANT SELECT ON heirs\.p/);
    await logged('MINIMAL', 'UPDATE p SET k = 10 WHERE k = 1; DELETE FROM p WHERE k = 2');
    await assert.rejects(whole(), /changed rows of heirs\.t/);
    assert.doesNotMatch(await keys(), /foreign key/);
    await mysql.query('DELETE FROM p');
    await assert.rejects(blind(), /changed rows of heirs\.t/);
  });

  it('takes a row back with the time that it came with', async () => {
    await mysql.query(
      'CREATE DATABASE seen; USE seen; CREATE TABLE t (k INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 1), (2, 2)',
    );
    const { lake } = await openLake();
    await lake.query(`
      CREATE TEMPORARY TABLE t (k INT PRIMARY KEY NOT ENFORCED, op_ts TIMESTAMP_LTZ(3) METADATA VIRTUAL) ${cdc('seen', 't')};
      CREATE TABLE days (changed STRING PRIMARY KEY NOT ENFORCED, n BIGINT)`);
    const insert =
      "INSERT INTO days SELECT DATE_FORMAT(op_ts, 'MM-dd') AS d, COUNT(*) FROM t GROUP BY DATE_FORMAT(op_ts, 'MM-dd')";
    await runOnce(lake, insert);
    await mysql.query(
      'SET timestamp = 86400; UPDATE t SET k = 3 WHERE k = 1; UPDATE t SET v = 7; SET timestamp = DEFAULT',
    );
    await runOnce(lake, insert);
    assert.deepEqual(await recordedRows(lake, 'SELECT * FROM days'), ['["01-02",2]']);
  });

  it('gives changes as inserts, with their kind and time', async () => {
    await mysql.query(
      'CREATE DATABASE audit; USE audit; CREATE TABLE t (k INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 1)',
    );
    const { lake } = await openLake();
    await lake.query(`
      CREATE TEMPORARY TABLE t (
        k INT, v INT, kind STRING METADATA FROM 'row_kind' VIRTUAL, op_ts TIMESTAMP_LTZ(3) METADATA VIRTUAL
      ) ${cdc('audit', 't', { 'scan.read-changelog-as-append-only.enabled': 'true' })};
      CREATE TABLE history (v INT, kind STRING, at_time STRING)`);
    const insert = 'INSERT INTO history SELECT v, kind, CAST(op_ts AS STRING) FROM t';
    await runOnce(lake, insert);
    await mysql.query('SET timestamp = 86400; UPDATE t SET v = 2; SET timestamp = DEFAULT; TRUNCATE t');
    assert.ok((await runOnce(lake, insert)).includes('audit.t was truncated, and the job keeps its rows'));
    assert.deepEqual(await recordedRows(lake, 'SELECT * FROM history ORDER BY at_time, v'), [
      '[1,"+I","1970-01-01 00:00:00.000"]',
      '[1,"-U","1970-01-02 00:00:00.000"]',
      '[2,"+U","1970-01-02 00:00:00.000"]',
    ]);
  });

  it('refuses what does not fit the declared columns', async () => {
    await mysql.query(`
      CREATE DATABASE fit; CREATE TABLE fit.t (big BIGINT, gap INT, day DATE, flag BOOL, tags SET('a', 'b'));
      INSERT INTO fit.t VALUES (5000000000, NULL, NULL, 2, 'a,b')`);
    const { lake } = await openLake();
    const select = (columns, options = cdc('fit', 't')) =>
      lake.query(`DROP TEMPORARY TABLE IF EXISTS t; CREATE TEMPORARY TABLE t (${columns}) ${options}; SELECT * FROM t`);
    assert.deepEqual(await select('flag TINYINT, tags STRING'), [{ flag: 2, tags: 'a,b' }]);
    assert.deepEqual(await select('flag BOOLEAN, big DECIMAL(10, 0)'), [{ flag: true, big: '5000000000' }]);
    const refused = {
      'big INT': /column 'big' of fit.t holds 5000000000, but table .* declares it INT/,
      'big DECIMAL(9, 0)': /holds 5000000000/,
      'gap INT NOT NULL': /column 'gap' of fit.t is NULL/,
      '`day` INT': /is DATE, but table .* declares it INT/,
      'flagg INT': /fit.t in MySQL lacks.*did you mean 'flag'/,
      'big BIGINT, x STRING METADATA': /unknown metadata key 'x'/,
    };
    for (const [columns, message] of Object.entries(refused)) await assert.rejects(select(columns), message);
    await assert.rejects(select('big BIGINT', cdc('fit', 'u')), /no table in MySQL matches/);
    await assert.rejects(select('big BIGINT', cdc('fit', '*')), /'table-name' must be a regular expression/);
  });

  it('shows, describes and reads a server as a saved catalog', async () => {
    await mysql.query(`
      CREATE DATABASE store; USE store; CREATE TABLE \`a+b\` (id INT UNSIGNED PRIMARY KEY, ok BOOL, name VARCHAR(5));
      CREATE TABLE \`A+B\` (id INT); INSERT INTO \`A+B\` VALUES (0);
      INSERT INTO \`a+b\` VALUES (1, TRUE, 'x'), (2, FALSE, 'X'), (3, NULL, NULL)`);
    const { lake: first, home } = await openLake();
    await first.secrets.set('pass', mysql.password);
    const catalog = { type: 'mysql', password: '$' + '{secret_values.pass}', 'default-database': 'store' };
    await first.query(`CREATE CATALOG my ${withOptions(catalog)}`);
    const { lake } = await openLake({ home });
    await lake.query('USE CATALOG my');
    assert.deepEqual((await recordedRows(lake, 'SHOW TABLES')).sort(), ['["A+B"]', '["a+b"]']);
    assert.deepEqual(
      (await lake.query('DESCRIBE `a+b`')).map(({ name, type, key }) => [name, type, key]),
      [
        ['id', 'BIGINT', 'PRI(id)'],
        ['ok', 'BOOLEAN', null],
        ['name', 'VARCHAR(5)', null],
      ],
    );
    await assertScript(
      lake,
      `SELECT * FROM \`a+b\` WHERE id IN (2, 3) OR name = 'x' ORDER BY id;
      --: BIGINT, BOOLEAN, STRING
      --> [1,true,"x"]
      --> [2,false,"X"]
      --> [3,null,null]
      SELECT COUNT(*) FROM my.store.\`a+b\` WHERE id >= 2;
      --: BIGINT
      --> [2]`,
    );
    assert.ok(!JSON.stringify(await lake.query('SHOW CREATE TABLE `a+b`')).includes(mysql.password));
    for (const statement of [
      'DROP TABLE `a+b`',
      'CREATE TABLE n (k INT)',
      'CREATE DATABASE d',
      'CREATE VIEW v AS SELECT 1',
    ]) {
      await assert.rejects(lake.query(statement), /read-only/, statement);
    }
    await assert.rejects(lake.query('INSERT INTO `A+B` VALUES (1)'), /only a source/);
    const refused = [
      [{ 'default-database': 'stor' }, /did you mean 'store'/],
      [{ password: 'wrong' }, /Access denied/],
      [{ hostnam: 'x' }, /did you mean 'hostname'/],
    ];
    for (const [options, message] of refused) {
      await assert.rejects(lake.query(`CREATE CATALOG bad ${withOptions({ ...catalog, ...options })}`), message);
    }
  });

  it("takes the spellings of Alibaba Cloud's manual", async () => {
    await mysql.query(`CREATE DATABASE part_1; CREATE DATABASE part_2; CREATE DATABASE PART_3;
      CREATE TABLE part_1.u1 (id INT PRIMARY KEY, flag TINYINT(1)); INSERT INTO part_1.u1 VALUES (1, 7);
      CREATE TABLE part_2.u2 (ID BIGINT PRIMARY KEY, name TEXT); INSERT INTO part_2.u2 VALUES (1, 'x');
      CREATE TABLE PART_3.u3 (id INT PRIMARY KEY); INSERT INTO PART_3.u3 VALUES (3)`);
    const { lake } = await openLake();
    const catalog = { type: 'mysql', 'property-version': '1', 'catalog.table.metadata-columns': 'table_name;op_type' };
    const tuned = { connector: 'mysql', 'scan.parallel-deserialize-changelog.enabled': 'true' };
    await assertScript(
      lake,
      `CREATE CATALOG my ${withOptions(catalog)};
      CREATE TEMPORARY TABLE u (id INT, op STRING METADATA FROM 'op_type' VIRTUAL) ${cdc('part_1', 'u1', tuned)};
      SELECT * FROM u;
      --: INT, STRING
      --> [1,"+I"]
      SELECT * FROM my.part_1.u1;
      --: INT, TINYINT, STRING, STRING
      --> [1,7,"u1","+I"]
      SELECT * FROM my.\`part_.*\`.\`u[0-9]\`;
      --: STRING, STRING, BIGINT, TINYINT, STRING, STRING, STRING
      --> ["part_1","u1",1,7,null,"u1","+I"]
      --> ["part_2","u2",1,null,"x","u2","+I"]
      CREATE TABLE shards (db STRING, id BIGINT, name STRING, PRIMARY KEY (db, id) NOT ENFORCED);`,
    );
    const insert = 'INSERT INTO shards SELECT _db_name, id, name FROM my.`part_.*`.`u.*`';
    await runOnce(lake, insert);
    await mysql.query("DELETE FROM part_1.u1; INSERT INTO part_1.u1 VALUES (2, 9); UPDATE part_2.u2 SET name = 'y'");
    await runOnce(lake, insert);
    const shards = await recordedRows(lake, 'SELECT * FROM shards ORDER BY db');
    assert.deepEqual(shards, ['["part_1",2,null]', '["part_2",1,"y"]']);

    const yaml = (name) =>
      `source:\n  type: mysql\n  using.built-in-catalog: ${name}\n  tables: part_1.u1\nsink:\n  type: paimon\n`;
    await (await lake.runPipeline(yaml('my'), { once: true })).done;
    assert.deepEqual(await recordedRows(lake, 'SELECT * FROM part_1.u1'), ['[2,9]']);
    await assert.rejects(lake.runPipeline(yaml('lake'), { once: true }), /'lake' has the type 'paimon'/);
    const misspelt = { ...catalog, 'catalog.table.metadata-columns': 'table' };
    await assert.rejects(lake.query(`CREATE CATALOG bad ${withOptions(misspelt)}`), /must be some of database_name/);
  });
});
