import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { needsMysql, needsMysql80, sharedMysql } from '../support/mysql.ts';
import { Mirror } from '../support/mysql-mirror.ts';
import { createKeyedTables, KEYED_TABLES, startWriters } from '../support/mysql-writers.ts';
import { until } from '../support/waiting.ts';

const SEEDS = Array.from({ length: Number(process.env.COPY_SEEDS ?? 1) }, (_, i) => i + 1);
const TABLES = Object.keys(KEYED_TABLES);
const SMALL_CHUNKS = { 'scan.incremental.snapshot.chunk.size': '3' };
/** Holds each transaction between the binlog and the tables for a while. */
const SLOW_COMMITS = ['--sync-binlog=1', '--binlog-group-commit-sync-delay=3000'];

const SERVERS = [
  ['MySQL 8.4', needsMysql, { args: SLOW_COMMITS }],
  [
    'MySQL 8.0 without GTIDs',
    needsMysql80,
    { version: '8.0', args: ['--gtid-mode=OFF', '--enforce-gtid-consistency=OFF', ...SLOW_COMMITS] },
  ],
] as const;

for (const [name, needs, settings] of SERVERS) {
  describe(`copying tables of ${name} while they are written`, needs, () => {
    const mysql = sharedMysql(settings);

    for (const seed of SEEDS) {
      it(`gives an exact changelog across restarts, for every kind of key (seed ${seed})`, async () => {
        const database = `keys${seed}`;
        await createKeyedTables(mysql, database);
        await using mirror = new Mirror(mysql, database, SMALL_CHUNKS);
        const stopWriters = startWriters(mysql, database, seed);
        const cut = new Set();
        try {
          await mirror.open();
          for (let steps = 1; (await mirror.step()).position.copies.length > 0; steps++) {
            for (const { name, through } of mirror.position.copies) if (through) cut.add(name);
            if ((steps + seed) % 4 === 0) await mirror.open();
          }
        } finally {
          await stopWriters();
        }
        await mirror.runOnce();
        await mirror.assertEqual(...TABLES);
        for (const table of ['whole', 'skewed', 'caseless', 'paired']) assert.ok(cut.has(table), `${table} is cut`);
        assert.ok(mirror.log.some((change) => change.includes(' -U ')));
      });
    }

    it('loses no row at any bound', async () => {
      await createKeyedTables(mysql, 'bounds');
      await using mirror = new Mirror(mysql, 'bounds', { 'scan.incremental.snapshot.chunk.size': '1' });
      await mirror.runOnce();
      await mirror.assertEqual(...TABLES);
    });

    // With GTIDs, MySQL refuses the mix of engines that makes it log undone rows.
    if (settings.args.includes('--gtid-mode=OFF')) {
      it('leaves out what was logged and then rolled back to a savepoint', async () => {
        await mysql.query(`
          CREATE DATABASE undone; USE undone; CREATE TABLE t (k INT PRIMARY KEY);
          CREATE TABLE plain (k INT) ENGINE = MyISAM; INSERT INTO plain VALUES (0)`);
        await using mirror = new Mirror(mysql, 'undone');
        await mirror.runOnce();
        await mysql.query(`
          BEGIN; INSERT INTO t VALUES (1); SAVEPOINT s; INSERT INTO t VALUES (2); INSERT INTO plain VALUES (1);
          ROLLBACK TO s; INSERT INTO t VALUES (3); COMMIT`);
        await mirror.runOnce();
        await mirror.assertEqual('t', 'plain');
      });
    }

    it('asks for a lock if a table has neither a key, nor read views, nor a pause in its writes', async () => {
      await mysql.query(`
        CREATE DATABASE busy; CREATE TABLE busy.t (k INT) ENGINE = MyISAM;
        INSERT INTO busy.t SELECT 0 FROM information_schema.collations a, information_schema.engines b;
        CREATE PROCEDURE busy.more(n INT) WHILE n > 0 DO INSERT INTO busy.t VALUES (n); SET n = n - 1; END WHILE`);
      let isWriting = true;
      const writers = Array.from({ length: 3 }, async () => {
        const connection = await mysql.connect();
        while (isWriting) await connection.query('CALL busy.more(50)');
        await connection.end();
      });
      await using mirror = new Mirror(mysql, 'busy');
      try {
        await until(async () => (await mysql.query('SELECT 1 FROM busy.t WHERE k > 0 LIMIT 1')).length > 0);
        const copied = mirror.runOnce();
        const hasAsked = () => mirror.notices.some((notice) => notice.includes('GRANT LOCK TABLES'));
        await until(() => hasAsked() || mirror.log.length > 0);
        assert.ok(hasAsked());
        await mysql.query(`GRANT LOCK TABLES ON busy.* TO ${mysql.username}`);
        await copied;
      } finally {
        isWriting = false;
        await Promise.all(writers);
      }
      await mirror.runOnce();
      await mirror.assertEqual('t');
    });

    it('waits for a transaction that is in the binlog and not yet in the tables', async () => {
      await mysql.query(`
        CREATE DATABASE late; USE late;
        CREATE TABLE keyed (k INT PRIMARY KEY); CREATE TABLE keyless (k INT);
        INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so';
        SET GLOBAL rpl_semi_sync_source_timeout = 700, GLOBAL rpl_semi_sync_source_enabled = ON`);
      const observer = await mysql.connect();
      const logSize = async () => (await observer.query('SHOW BINARY LOGS'))[0].at(-1).File_size;
      const before = await logSize();
      const committed = mysql.query('BEGIN; INSERT INTO keyed VALUES (1); INSERT INTO keyless VALUES (1); COMMIT');
      await until(async () => (await logSize()) > before);
      await using mirror = new Mirror(mysql, 'late');
      await mirror.runOnce();
      await Promise.all([committed, observer.end()]);
      assert.deepEqual(mirror.log, ['keyed +I ["1"]', 'keyless +I ["1"]']);
    });
  });
}
