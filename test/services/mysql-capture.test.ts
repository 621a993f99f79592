import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { needsMysql, sharedMysql, startMysql } from '../support/mysql.ts';
import { Mirror } from '../support/mysql-mirror.ts';

const CHUNKS = { 'scan.incremental.snapshot.chunk.size': '2' };
const FOLLOWS = { 'scan.binlog.newly-added-table.enabled': 'true' };
const COPIES = { 'scan.newly-added-table.enabled': 'true' };
const numbers = (count) => Array.from({ length: count }, (_, i) => `(${i + 1}, 0)`).join(', ');

describe('capturing MySQL', needsMysql, () => {
  const mysql = sharedMysql();
  let databases = 0;

  /** A new database with a table `t` of so many rows. */
  async function mirrorOf(rows: number, options = {}) {
    const database = `db${++databases}`;
    await mysql.query(`CREATE DATABASE ${database}; USE ${database}; CREATE TABLE t (k INT PRIMARY KEY, v INT)`);
    if (rows > 0) await mysql.query(`INSERT INTO t VALUES ${numbers(rows)}`);
    return new Mirror(mysql, database, options);
  }

  async function head() {
    const [status] = await mysql.query('SHOW BINARY LOG STATUS');
    return { file: status.File, offset: Number(status.Position), gtids: status.Executed_Gtid_Set };
  }

  const atOffset = (file, offset) => ({
    'scan.startup.mode': 'specific-offset',
    'scan.startup.specific-offset.file': file,
    'scan.startup.specific-offset.pos': String(offset),
  });
  const atGtids = (gtids) => ({
    'scan.startup.mode': 'specific-offset',
    'scan.startup.specific-offset.gtid-set': gtids,
  });

  describe('startup modes', () => {
    it('starts at a GTID set, an offset or a time', async () => {
      const { database } = await mirrorOf(2);
      await mysql.query('FLUSH BINARY LOGS; INSERT INTO t VALUES (3, 0)');
      const { file, offset, gtids } = await head();
      await setTimeout(5);
      const time = Date.now();
      await mysql.query('INSERT INTO t VALUES (4, 0); FLUSH BINARY LOGS; UPDATE t SET v = 1 WHERE k = 4');
      const [first] = await mysql.query(`SHOW BINLOG EVENTS IN '${file}' FROM ${offset} LIMIT 1`);
      const starts = [
        atGtids(gtids),
        atGtids(gtids.replace(':1-', ':2-')),
        atOffset(file, offset),
        atOffset(file, first.End_log_pos),
        { 'scan.startup.mode': 'timestamp', 'scan.startup.timestamp-millis': String(time) },
      ];
      for (const options of starts) {
        await using mirror = new Mirror(mysql, database, options);
        await mirror.runOnce();
        assert.deepEqual(mirror.log, ['t +I ["4","0"]', 't -U ["4","0"]', 't +U ["4","1"]'], JSON.stringify(options));
        assert.equal(mirror.position.place.gtids, (await head()).gtids);
      }
      const refused = [
        [atOffset(file, Number(first.End_log_pos) + 9), /lies within a transaction; give \d+ to start after/],
        [atOffset(file, 99999999), /past the end/],
        [atOffset('other.000001', 4), /no binlog file 'other.000001'; it has binlog/],
        [atGtids(gtids.replace(/-\d+$/, '-999999')), /has not executed/],
      ];
      for (const [options, message] of refused) {
        await using mirror = new Mirror(mysql, database, options);
        await assert.rejects(mirror.open(), { kind: 'invalid', message });
      }
    });

    it('reads a table by the schemas that it had, from the earliest offset', async () => {
      await using mirror = await mirrorOf(2, { 'scan.startup.mode': 'earliest-offset' });
      await mysql.query("ALTER TABLE t ADD w TEXT FIRST; INSERT INTO t VALUES ('x', 3, 0); DELETE FROM t WHERE k = 1");
      await mirror.runOnce();
      assert.deepEqual(mirror.events, ['create t', 'alter t']);
      await mirror.assertEqual('t');
    });

    it('stops where a start in the past meets rows of an unknown schema', async () => {
      await using mirror = await mirrorOf(0);
      mirror.options = atGtids((await head()).gtids);
      await mysql.query('INSERT INTO t VALUES (1, 0); ALTER TABLE t ADD w INT');
      await assert.rejects(mirror.runOnce(), /table db\d+\.t.*binlog\.\d+:\d+.*reload/s);
      await mirror.runOnce({ reloads: () => true });
      await mirror.assertEqual('t');
    });

    it('gives a TRUNCATE that comes first in a start in the past', async () => {
      await using mirror = await mirrorOf(1);
      mirror.options = atGtids((await head()).gtids);
      await mysql.query('TRUNCATE t');
      await mirror.runOnce();
      assert.deepEqual(mirror.events, ['create t', 'truncate t']);
    });

    it('gives only later changes from the latest offset, and ends after a snapshot', async () => {
      await using latest = await mirrorOf(2, { 'scan.startup.mode': 'latest-offset' });
      await latest.runOnce();
      await mysql.query('INSERT INTO t VALUES (3, 0)');
      await latest.runOnce();
      assert.deepEqual(latest.log, ['t +I ["3","0"]']);

      await using snapshot = new Mirror(mysql, latest.database, { 'scan.startup.mode': 'snapshot' });
      await snapshot.open();
      await snapshot.until(() => snapshot.last?.ended);
      await snapshot.assertEqual('t');
      assert.deepEqual(snapshot.last.copies, [
        { table: `${latest.database}.t`, rows: 3, estimatedRows: 3, done: true },
      ]);
    });
  });

  describe('tables that come and go', () => {
    it('gives nothing twice with both options for new tables', async () => {
      await using mirror = await mirrorOf(1, { ...FOLLOWS, ...COPIES });
      await mirror.runOnce();
      await mysql.query('CREATE TABLE stopped (k INT); INSERT INTO stopped VALUES (1)');
      await mirror.open();
      await mysql.query('CREATE TABLE running AS SELECT 2 AS k');
      await mirror.until(() => mirror.log.length >= 3);
      await mirror.runOnce();
      assert.deepEqual(mirror.log.sort(), ['running +I ["2"]', 'stopped +I ["1"]', 't +I ["1","0"]']);
    });

    it('says that it passes over a new table, and takes back one that is made again', async () => {
      await using mirror = await mirrorOf(1);
      await mirror.runOnce();
      await mysql.query('CREATE TABLE other (k INT); DROP TABLE t');
      await mirror.runOnce();
      await mysql.query('CREATE TABLE t (k INT); INSERT INTO t VALUES (7)');
      await mirror.runOnce();
      assert.deepEqual(mirror.events, ['create t', 'drop t', 'create t']);
      assert.match(mirror.notices[0], /other matches but is not captured.*scan.newly-added-table.enabled/);
      await mirror.assertEqual('t');
    });

    it('reloads one table, and goes on with the others', async () => {
      await using mirror = await mirrorOf(2);
      await mysql.query('CREATE TABLE u (k INT PRIMARY KEY)');
      await mirror.runOnce();
      await mysql.query('INSERT INTO u VALUES (1); SET sql_log_bin = 0; ALTER TABLE t DROP v; SET sql_log_bin = 1');
      await mysql.query('DELETE FROM t WHERE k = 1');
      await assert.rejects(mirror.runOnce(), /reload/);
      await mirror.runOnce({ reloads: ({ name }) => name === 't' });
      assert.deepEqual(mirror.events, ['create t', 'create u', 'reload t']);
      await mirror.assertEqual('t', 'u');
    });

    it('follows schema changes in the middle of a copy', async () => {
      const changes = {
        'ALTER TABLE t ADD w INT FIRST': 'alter t',
        'ALTER TABLE t MODIFY k VARCHAR(9)': 'reload t',
        'TRUNCATE t; INSERT INTO t VALUES (1, 1), (999, 1)': 'truncate t',
        'CREATE TABLE n LIKE t; INSERT INTO n VALUES (5, 5); RENAME TABLE t TO o, n TO t': 'reload t',
      };
      for (const [sql, event] of Object.entries(changes)) {
        await using mirror = await mirrorOf(400, CHUNKS);
        await mirror.open();
        await mirror.until(() => mirror.log.length > 0);
        await mysql.query(`${sql}; UPDATE t SET v = 2`);
        await mirror.until(() => mirror.events.includes(event));
        await mirror.runOnce();
        await mirror.assertEqual('t');
      }
    });

    it('drops a table that is gone by the time that it would be copied again', async () => {
      await using mirror = await mirrorOf(2);
      await mirror.runOnce();
      await mysql.query('CREATE TABLE n LIKE t; RENAME TABLE t TO o, n TO t; DROP TABLE t');
      await mirror.runOnce();
      await mysql.query('CREATE TABLE t AS SELECT 1 AS k');
      await mirror.runOnce();
      assert.deepEqual(mirror.events, ['create t', 'drop t', 'create t']);
      await mirror.assertEqual('t');
    });

    it('reloads after a dropped partition only if removals are mirrored', async () => {
      await using mirror = await mirrorOf(9);
      const parts = [3, 6, 99].map((end) => `PARTITION p${end} VALUES LESS THAN (${end})`);
      await mysql.query(`ALTER TABLE t PARTITION BY RANGE (k) (${parts})`);
      await mirror.runOnce();
      await mysql.query('ALTER TABLE t DROP PARTITION p3');
      await mirror.runOnce();
      assert.equal(mirror.rows('t').length, 9);
      assert.match(mirror.notices[0], /dropped partition/);
      await mysql.query('ALTER TABLE t DROP PARTITION p6');
      await mirror.runOnce({ mirrorsRemovals: () => true });
      await mirror.assertEqual('t');
    });
  });

  describe('transactions', () => {
    it('gives an XA transaction when it commits, wherever it was prepared', async () => {
      await using mirror = await mirrorOf(0);
      await mysql.query('CREATE TABLE wide (k INT PRIMARY KEY, v LONGTEXT)');
      const prepare = (name, sql) => mysql.query(`XA START '${name}'; ${sql}; XA END '${name}'; XA PREPARE '${name}'`);
      await prepare('before', 'INSERT INTO t VALUES (1, 0)');
      await mirror.runOnce();
      await prepare('between', 'INSERT INTO t VALUES (2, 0)');
      await prepare('undone', 'INSERT INTO t VALUES (3, 0)');
      await mirror.runOnce();
      assert.deepEqual(mirror.log, []);
      await prepare('large', "INSERT INTO wide VALUES (1, REPEAT('x', 2000000))");
      await mysql.query(`
        XA START 'one'; INSERT INTO t VALUES (4, 0); XA END 'one'; XA COMMIT 'one' ONE PHASE;
        XA COMMIT 'between'; FLUSH BINARY LOGS; XA ROLLBACK 'undone'; XA COMMIT 'large'; XA COMMIT 'before'`);
      await mirror.runOnce();
      await mirror.assertEqual('t', 'wide');
    });

    it('gives a transaction that is larger than a batch whole', async () => {
      await using mirror = await mirrorOf(40);
      await mysql.query('CREATE TABLE wide (k INT PRIMARY KEY, v LONGTEXT)');
      await mirror.runOnce();
      await mirror.open();
      await mysql.query("INSERT INTO wide SELECT k, REPEAT('x', 1000000) FROM t");
      await mirror.until(() => mirror.last.changes.length > 0 && mirror.last.changes[0].table.name === 'wide');
      assert.equal(mirror.last.rowCount, 40);
    });

    it('stops at a change that was logged without whole rows, after giving all before it', async () => {
      for (const setting of ["binlog_format = 'STATEMENT'", "binlog_row_image = 'MINIMAL'"]) {
        await using mirror = await mirrorOf(0);
        await mirror.runOnce();
        const name = setting.split(' ')[0];
        await mysql.query(`INSERT INTO t VALUES (1, 0); SET ${setting}; UPDATE t SET v = 1; SET ${name} = DEFAULT`);
        for (let run = 0; run < 2; run++) {
          await assert.rejects(mirror.runOnce(), (error) => {
            for (const part of [/db\d+\.t/, /binlog\.\d+:\d+/, new RegExp(name), /--reload db\d+\.t /])
              assert.match(error.message, part);
            return true;
          });
        }
        assert.deepEqual(mirror.log, ['t +I ["1","0"]']);
      }
    });

    it('stops a copy at a value that does not fit, until it is mended and reloaded', async () => {
      await using mirror = await mirrorOf(100, CHUNKS);
      await mysql.query("ALTER TABLE t ADD span TIME; UPDATE t SET span = '100:00' WHERE k = 90");
      await assert.rejects(mirror.runOnce(), /column span: 100:00:00.*has stopped after the key \(\d+\);.* --reload/);
      await mysql.query('UPDATE t SET span = NULL; DELETE FROM t WHERE k = 1');
      await mirror.runOnce({ reloads: () => true });
      await mirror.assertEqual('t');
    });

    it('adds the metadata that is asked for', async () => {
      await using mirror = await mirrorOf(1);
      const metadata = ['table_name', 'op_ts', 'database_name'];
      await mirror.runOnce({ metadata });
      await mysql.query('SET timestamp = 1700000000; INSERT INTO t VALUES (2, 0); SET timestamp = DEFAULT');
      await mirror.runOnce({ metadata });
      const { database } = mirror;
      assert.deepEqual(mirror.log, [
        `t +I ["1","0","t","0","${database}"]`,
        `t +I ["2","0","t","1700000000000","${database}"]`,
      ]);
    });
  });

  describe('checks', () => {
    it('names the statement that mends a setting or a privilege', async () => {
      await using mirror = await mirrorOf(1, { username: 'poor', password: '' });
      await mysql.query("SET GLOBAL binlog_row_image = 'MINIMAL'; CREATE USER poor; GRANT SELECT (k) ON t TO poor");
      const remedies = [];
      for (;;) {
        const error = await mirror.runOnce().catch((error) => error);
        if (!error) break;
        remedies.push(/run ((SET|GRANT) [^;]+)/.exec(error.message)?.[1] ?? assert.fail(error));
        await mysql.query(remedies.at(-1));
      }
      assert.deepEqual(remedies, [
        "SET PERSIST binlog_row_image = 'FULL'",
        "GRANT REPLICATION CLIENT ON *.* TO 'poor'@'%'",
        `GRANT SELECT ON \`${mirror.database}\`.\`t\` TO 'poor'@'%'`,
        "GRANT REPLICATION SLAVE ON *.* TO 'poor'@'%'",
      ]);
      await mirror.assertEqual('t');
    });

    it('refuses options and patterns that cannot work', async () => {
      await using mirror = await mirrorOf(1);
      const refused = [
        [{ 'scan.startup.mod': 'initial' }, /did you mean 'scan.startup.mode'/],
        [{ 'debezium.skipped.operations': 'd' }, /'debezium.skipped.operations' is not supported/],
        [{ 'scan.startup.specific-offset.skip-rows': '3' }, /within a transaction.*not supported/],
        [{ 'scan.startup.mode': 'timestamp' }, /needs 'scan.startup.timestamp-millis'/],
        [{ 'scan.startup.mode': 'latest-offset', ...COPIES }, /needs the startup mode 'initial'/],
        [{ 'metadata.list': 'op_ts,gtid' }, /has 'gtid', but MySQL gives only op_ts/],
        [{ 'server-id': '9-3' }, /a range such as/],
        [{ 'server-id': '1' }, /'server-id' is 1, which the server or its replicas have/],
        [{ 'server-time-zone': 'Mars' }, /must be a time zone/],
      ];
      for (const [options, message] of refused) {
        mirror.options = options;
        await assert.rejects(mirror.open(), message);
      }
      mirror.options = {};
      await assert.rejects(mirror.open({ includes: () => false }), /no table in MySQL matches; the account sees db/);
      mirror.options = { 'server-time-zone': 'Asia/Tokyo' };
      await mirror.open();
      assert.match(mirror.notices[0], /SET PERSIST time_zone = 'Asia\/Tokyo'/);
    });

    it('stops when another client takes its server id', async () => {
      await using first = await mirrorOf(1, { 'server-id': '77' });
      await using second = new Mirror(mysql, first.database, first.options);
      await first.open();
      await first.until(() => first.log.length > 0);
      await second.open();
      await assert.rejects(
        first.until(() => false),
        { kind: 'conflict', message: /under the id 77/ },
      );
    });
  });

  describe('connections', () => {
    async function killConnections() {
      const sessions = await mysql.query("SELECT id FROM information_schema.processlist WHERE user = 'capture'");
      for (const session of sessions) await mysql.query(`KILL ${Object.values(session)[0]}`).catch(() => undefined);
    }

    it('goes on over TLS after its connections are killed, in a copy and after it', async () => {
      await using mirror = await mirrorOf(0, {
        ...CHUNKS,
        'jdbc.properties.sslMode': 'VERIFY_CA',
        'jdbc.properties.trustCertificateKeyStoreUrl': `${mysql.dataFolder}/ca.pem`,
      });
      await mysql.query(`ALTER TABLE t MODIFY k VARCHAR(9); INSERT INTO t VALUES ${numbers(300)}`);
      await mirror.open();
      for (let round = 1; round <= 4; round++) {
        await mysql.query('UPDATE t SET v = v + 1');
        await mirror.until(() => mirror.log.some((change) => change.endsWith(`"${round}"]`)));
        await killConnections();
      }
      await mysql.query("INSERT INTO t VALUES ('last', 0)");
      await mirror.until(() => mirror.rows('t').length === 301);
      await mirror.assertEqual('t');
      assert.ok(mirror.notices.some((notice) => notice.startsWith('reconnected')));
    });

    it('gives up after as many attempts as it is allowed', async () => {
      await using mirror = await mirrorOf(1, { 'connect.max-retries': '0' });
      await mirror.open();
      await killConnections();
      await assert.rejects(
        mirror.until(() => false),
        { kind: 'unavailable', message: /gave up after 0 attempts/ },
      );
    });

    it('keeps its position up with changes to other tables', async () => {
      await using mirror = await mirrorOf(1, { 'heartbeat.interval': '100 ms' });
      await mirror.open();
      await mirror.until(() => mirror.last?.behind === false);
      await mysql.query('CREATE DATABASE foreign_traffic');
      const { gtids } = await head();
      await mirror.until(() => mirror.position.place.gtids === gtids);
    });

    it('fails over to a replica by GTID, in the middle of a copy', async () => {
      await using replica = await startMysql({ args: ['--server-id=2'] });
      await using mirror = await mirrorOf(0, CHUNKS);
      await replica.query(`
        SET GLOBAL gtid_purged = '${(await head()).gtids}';
        CREATE DATABASE ${mirror.database}; CREATE TABLE ${mirror.database}.t (k INT PRIMARY KEY, v INT);
        CHANGE REPLICATION SOURCE TO SOURCE_HOST = '${mysql.hostname}', SOURCE_PORT = ${mysql.port},
          SOURCE_USER = 'root', SOURCE_AUTO_POSITION = 1`);
      await mysql.query(`INSERT INTO t VALUES ${numbers(300)}`);
      await mirror.open();
      await mirror.until(() => mirror.log.length > 10);
      await mysql.query('UPDATE t SET v = 1');

      // The replica has yet to apply what the job has taken.
      mirror.mysql = replica;
      await Promise.all([mirror.open(), setTimeout(200).then(() => replica.query('START REPLICA'))]);
      await replica.query(`DO WAIT_FOR_EXECUTED_GTID_SET('${(await head()).gtids}'); STOP REPLICA`);
      await replica.query(`UPDATE ${mirror.database}.t SET k = -k WHERE k % 2`);
      await mirror.runOnce();
      await mirror.assertEqual('t');
      assert.ok(mirror.notices.some((notice) => notice.includes('on another MySQL server')));
    });

    it('stops if the binlog that it needs is purged, until all is reloaded', async () => {
      await using mirror = await mirrorOf(1);
      async function purge() {
        await mirror.close();
        await killConnections();
        await mysql.query('FLUSH BINARY LOGS');
        await mysql.query(`PURGE BINARY LOGS TO '${(await head()).file}'`);
      }
      await mirror.runOnce();
      await purge();
      await mirror.runOnce();
      await mysql.query('INSERT INTO t VALUES (2, 0)');
      await purge();
      await assert.rejects(mirror.open(), /purged the binlog that the job needs after binlog.*--reload/);
      await mirror.runOnce({ reloads: () => true });
      await mirror.assertEqual('t');
      const early = { 'scan.startup.mode': 'timestamp', 'scan.startup.timestamp-millis': '1' };
      await using late = new Mirror(mysql, mirror.database, early);
      await assert.rejects(late.open(), /changes between were purged; .*'earliest-offset'/);
    });
  });
});
