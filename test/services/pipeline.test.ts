import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { syncJob } from '../../src/ingest/job.ts';
import { pipelineOf } from '../../src/library/jobs.ts';
import { needsMysql, sharedMysql } from '../support/mysql.ts';
import { pipelineFixture } from '../support/pipeline.ts';

const behaving = (behavior: string) => ({ pipeline: `schema.change.behavior: ${behavior}` });
const rule = (lines: string) => `- ${lines.replaceAll('\n', '\n  ')}`;
const transform = (lines: string, table = 'db.t') => ({ transform: rule(`source-table: ${table}\n${lines}`) });
const MERGED = { route: rule('source-table: db.s[0-9]\nsink-table: db.merged') };
const SIMPLE =
  "CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(5), n INT); INSERT INTO t VALUES (1, 'x', 10), (2, 'y', 20)";

describe('pipelines', needsMysql, () => {
  const mysql = sharedMysql();
  const pipeline = (before: string, parts?) => pipelineFixture(mysql, before, parts);
  /** Copies `before`, and then follows `during`. */
  async function followed(before: string, during: string, parts?) {
    const p = await pipeline(before, parts);
    await p.run();
    await p.source(during);
    await p.run();
    return p;
  }

  test('a key that would lose some of its value stops the job', async () => {
    const p = await pipeline(`CREATE TABLE b (k TINYINT(1) PRIMARY KEY); INSERT INTO b VALUES (1), (2);
      CREATE TABLE t (k TIME(6) PRIMARY KEY, v TIME(6)); INSERT INTO t VALUES ('01:00:00.001', '01:00:00.002999')`);
    await p.fails(p.run({ tables: 'db.b' }), /'2' of the key column 'k' of db\.b is no BOOLEAN; set 'treat-tinyint1/);
    await p.sql('DROP TABLE db.b');
    const asNumbers = { source: 'jdbc.properties.tinyInt1isBit: false\njdbc.properties.serverTimezone: UTC' };
    await p.run(asNumbers, { fresh: true });
    assert.equal(await p.rows('SELECT * FROM db.b'), '[1] [2]');
    assert.equal(await p.rows("SELECT v = TIME '01:00:00.002' FROM db.t"), '[true]');
    await p.source("INSERT INTO t (k) VALUES ('01:00:00.001001')");
    await p.fails(p.run(asNumbers), /'01:00:00.001001' of the key column 'k' of db\.t is finer/);
  });

  test('so does a key that is only a part of a date', async () => {
    const p = await pipeline(
      "SET sql_mode = ''; CREATE TABLE t (k DATE PRIMARY KEY); INSERT INTO t VALUES ('0000-00-00')",
    );
    await p.run();
    await p.source("INSERT INTO t VALUES ('2020-05-00'); SET sql_mode = DEFAULT");
    await p.fails(p.run(), /the key 2020-05-00 is not a day of the calendar/);
    await p.fails(p.run({}, { fresh: true }), /the key 2020-05-00 is not a day of the calendar/);
  });

  for (const type of ['DATE', 'DATETIME']) {
    test(`so does a zero ${type} beside the start of 1970, until one is replaced`, async () => {
      const p = await pipeline(`SET sql_mode = ''; CREATE TABLE t (k ${type} PRIMARY KEY, n INT, v ${type} NOT NULL);
        INSERT INTO t VALUES ('0000-00-00', 1, '1970-01-01'), ('1970-01-02', 2, '0000-00-00')`);
      await p.run();
      await p.source("INSERT INTO t VALUES ('1970-01-01', 3, '1970-01-01')");
      const collision = /the key column 'k' has had both 0000-00-00 and 1970-01-01/;
      const reload = { reload: [p.real('db.t')] };
      await p.fails(p.run(), collision);
      await p.fails(p.run({}, reload), collision);
      await p.source("UPDATE t SET k = '1900-01-01' WHERE n = 1; SET sql_mode = DEFAULT");
      await p.run({}, reload);
      assert.equal(await p.rows('SELECT n FROM db.t'), '[1] [2] [3]');
    });
  }

  test('a label that the server misprints is put right once a row has it', async () => {
    const p = await followed(
      "CREATE TABLE t (id INT PRIMARY KEY, e ENUM('why?', '😀', '😢'), s SET('a', '😎'))",
      "INSERT INTO t VALUES (1, '😀', 'a,😎'), (2, 'why?', NULL)",
    );
    await p.source("INSERT INTO t VALUES (3, '😢', '😎')");
    await p.run();
    assert.equal(
      await p.rows('SELECT id, e, s[CARDINALITY(s)] FROM db.t'),
      '[1,"😀","😎"] [2,"why?",null] [3,"😢","😎"]',
    );
  });

  test('a true question mark in a label is not searched for at every run', async () => {
    const p = await followed("CREATE TABLE t (e ENUM('why?'))", 'INSERT INTO t VALUES (1)');
    await p.source("INSERT INTO t VALUES (1); SET GLOBAL log_output = 'TABLE', GLOBAL general_log = ON");
    await p.run();
    await mysql.query('SET GLOBAL general_log = OFF');
    const logged = await mysql.query('SELECT CAST(argument AS CHAR) AS text FROM mysql.general_log');
    assert.ok(logged.length > 0);
    assert.deepEqual(
      logged.filter(({ text }) => /FROM `\w+`\.`t`/.test(text)),
      [],
    );
  });

  describe('foreign keys', () => {
    const family = `CREATE TABLE p (id INT PRIMARY KEY, note TEXT, code CHAR(1) UNIQUE);
      CREATE TABLE c (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE ON UPDATE CASCADE);
      CREATE TABLE g (c INT PRIMARY KEY, FOREIGN KEY (c) REFERENCES c (id) ON DELETE CASCADE);
      CREATE TABLE s (id INT PRIMARY KEY, code CHAR(1), FOREIGN KEY (code) REFERENCES p (code) ON DELETE SET NULL);
      INSERT INTO p VALUES (1, NULL, 'a'), (2, 'x', 'b'); INSERT INTO c VALUES (1, 1), (2, 2);
      INSERT INTO g VALUES (1), (2); INSERT INTO s VALUES (1, 'A'), (2, 'b')`;

    test('what cascades arrives, also from a parent that is not captured', async () => {
      const during = 'DELETE FROM p WHERE id = 1; UPDATE p SET id = 20';
      const p = await followed(family, during, { tables: 'db.[cgs]' });
      const tables = () => Promise.all(['c', 'g', 's'].map((name) => p.rows(`SELECT * FROM db.${name}`)));
      assert.deepEqual(await tables(), ['[2,20]', '[2]', '[1,null] [2,"b"]']);
      const commits = () => p.rows("SELECT snapshot_id FROM db.`c$snapshots` WHERE commit_kind = 'APPEND'");
      assert.equal((await commits()).split(' ').length, 2);
      const before = await commits();
      await p.source("UPDATE p SET note = 'longer'");
      await p.run();
      assert.equal(await commits(), before);
      await p.source('DELETE FROM p');
      await p.run();
      assert.deepEqual(await tables(), ['', '', '[1,null] [2,null]']);
    });

    const FIRST_GOES = 'DELETE FROM p WHERE id = 1';
    const CHILD_GOES_FIRST = `DELETE FROM c WHERE id = 1; UPDATE s SET code = NULL WHERE id = 1; ${FIRST_GOES}`;
    const WARN = { source: 'scan.unlogged-changes: warn' };

    test('a column that the source has dropped keeps its values, and a table can be too large', async () => {
      const during = `ALTER TABLE c ADD n INT; UPDATE c SET n = 5; ALTER TABLE c DROP n; ${FIRST_GOES}`;
      const p = await followed(family, during, { source: 'scan.reread.max-rows: 1' });
      assert.equal(await p.rows('SELECT * FROM db.c'), '[2,2,5]');
      p.noticed(/changed rows of db\.s, .* more rows than 'scan.reread.max-rows'/);
      await p.source('UPDATE p SET id = 20');
      await p.run();
      assert.equal(await p.rows('SELECT * FROM db.c'), '[2,20,5]');
    });

    test('merged shards, a table without a key and an input changelog follow', async () => {
      const shard = (n: number) => `CREATE TABLE s${n} (id INT PRIMARY KEY, p INT, c${n} INT DEFAULT ${n},
        FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE); INSERT INTO s${n} (id, p) VALUES (${n}1, 1), (${n}2, 2)`;
      const p = await followed(
        `${family}; ${shard(1)}; ${shard(2)}; CREATE TABLE s3 (id INT PRIMARY KEY, p INT); INSERT INTO s3 VALUES (31, 1);
        CREATE TABLE bag (p INT, code CHAR(1), FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE,
          FOREIGN KEY (code) REFERENCES p (code) ON DELETE SET NULL);
        INSERT INTO bag VALUES (1, 'b'), (1, 'b'), (2, 'a'), (2, 'a'), (2, 'b'), (2, 'b')`,
        FIRST_GOES,
        { ...MERGED, ...transform('table-options: changelog-producer=input', 'db.[cs]') },
      );
      assert.equal(await p.rows('SELECT * FROM db.merged'), '[12,2,1,null] [22,2,null,2] [31,1,null,null]');
      assert.equal(await p.rows('SELECT * FROM db.bag'), '[2,"b"] [2,"b"] [2,null] [2,null]');
      const hint = "OPTIONS('incremental-between' = '1,2', 'incremental-between-scan-mode' = 'changelog')";
      const changes = (name: string) => p.rows(`SELECT * FROM db.\`${name}$audit_log\` /*+ ${hint} */`);
      assert.deepEqual([await changes('c'), await changes('s')], ['["-D",1,1]', '["+U",1,null] ["-U",1,"A"]']);
    });

    test('soft deletes are marked, and a table that ignores deletes is left alone', async () => {
      const soft = "projection: \\*, __data_event_type__ = '-D' AS gone\nconverter-after-transform: SOFT_DELETE";
      const rules = [transform(soft, 'db.c'), transform('table-options: ignore-delete=true', 'db.g')];
      const p = await followed(family, FIRST_GOES, { transform: rules.map((each) => each.transform).join('\n') });
      assert.equal(await p.rows('SELECT * FROM db.c'), '[1,1,true] [2,2,false]');
      assert.equal(await p.rows('SELECT * FROM db.g'), '[1] [2]');
    });

    test('a delete that was logged as a statement cascades too', async () => {
      const during = `SET binlog_format = 'STATEMENT'; ${FIRST_GOES}; SET binlog_format = 'ROW'`;
      const p = await followed(family, during, { tables: 'db.c' });
      assert.equal(await p.rows('SELECT * FROM db.c'), '[2,2]');
    });

    test('a job that copied nothing follows for the rows that it has', async () => {
      const rows = "INSERT INTO p VALUES (3, NULL, 'c'); INSERT INTO c VALUES (3, 3), (4, 2)";
      const p = await followed(family, rows, { source: 'scan.startup.mode: latest-offset' });
      await p.source('DELETE FROM p WHERE id = 3');
      await p.run();
      assert.equal(await p.rows('SELECT * FROM db.c'), '[4,2]');
    });

    test('rows of another origin stop the job only if something has cascaded', async () => {
      const p = await pipeline(family);
      await p.run();
      await p.sql('INSERT INTO db.c VALUES (9, 9)');
      await p.source(CHILD_GOES_FIRST);
      await p.run();
      await p.source('DELETE FROM p');
      await p.fails(
        p.run(),
        /changed rows of db\.c, .* from another writer; .*--reload db\.c.*'scan.unlogged-changes'/,
      );
      assert.equal(await p.rows('SELECT id FROM db.c'), '[2] [9]');
      await p.lake.verifyPipeline(p.yaml(), { repair: true });
      await p.run();
      await p.source("INSERT INTO p VALUES (3, NULL, 'c'); INSERT INTO c VALUES (3, 3); DELETE FROM p");
      await p.run();
      assert.equal(await p.rows('SELECT id FROM db.c'), '');
    });

    test('so does a table that cannot be compared, until it is reloaded or the user opts out', async () => {
      const sums =
        'table-options: merge-engine=aggregation;fields.p.aggregate-function=sum\ntable-options.delimiter: ;';
      const p = await followed(family, CHILD_GOES_FIRST, { ...transform(sums, 'db.c'), tables: 'db.c' });
      await p.source('DELETE FROM p');
      await p.fails(p.run(), /db\.c cannot be compared with it \(under the merge engine 'aggregation'/);
      await p.run({}, { reload: [p.real('db.c')] });
      assert.equal(await p.rows('SELECT * FROM db.c'), '');
      await p.source("INSERT INTO p VALUES (3, NULL, 'c'); INSERT INTO c VALUES (3, 3); DELETE FROM p");
      await p.run(WARN);
      p.noticed(/warning: a foreign key may have changed rows of db\.c/);
      await p.run();
    });

    test('a busy table ends up equal', async () => {
      const p = await pipeline(family, {
        ...transform('table-options: changelog-producer=input', 'db.c'),
        tables: 'db.c',
      });
      await p.run();
      const job = await p.lake.runPipeline(p.yaml());
      await p.source(`CREATE PROCEDURE churn() BEGIN DECLARE n INT DEFAULT 10; WHILE n < 600 DO
        INSERT INTO p (id) VALUES (n); INSERT INTO c VALUES (n, n); UPDATE c SET p = n WHERE id = n - 2;
        IF n % 3 = 0 THEN DELETE FROM p WHERE id = n - 5; END IF; SET n = n + 1; END WHILE; END`);
      await p.source('CALL churn()');
      await job.stop();
      await p.run();
      const rows = (await mysql.query(p.real('SELECT id, p FROM db.c'))).map(({ id, p }) => `[${id},${p}]`);
      assert.equal(await p.rows('SELECT * FROM db.c'), rows.sort().join(' '));
    });
  });

  describe('schema changes', () => {
    const before =
      "CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(5), b INT, n INT); INSERT INTO t VALUES (1, 'x', 1, 10)";
    const during = `ALTER TABLE t ADD c INT NOT NULL DEFAULT 7 AFTER id, DROP b, RENAME COLUMN a TO z, MODIFY n BIGINT;
      INSERT INTO t VALUES (2, 8, 'y', 20)`;
    const evolved = ['id INT NOT NULL, c INT, z VARCHAR(5), n BIGINT', '[1,null,"x",10] [2,8,"y",20]'];
    const outcomes = {
      evolve: evolved,
      Try_Evolve: evolved,
      lenient: [
        'id INT NOT NULL, a VARCHAR(5), b INT, n BIGINT, z VARCHAR(5), c INT',
        '[1,"x",1,10,null,null] [2,null,null,20,"y",8]',
      ],
      IGNORE: ['id INT NOT NULL, a VARCHAR(5), b INT, n INT', '[1,"x",1,10] [2,null,null,20]'],
    };
    for (const [behavior, expected] of Object.entries(outcomes)) {
      test(`under ${behavior}`, async () => {
        const p = await followed(before, during, behaving(behavior));
        assert.deepEqual([await p.columns('db.t'), await p.rows('SELECT * FROM db.t')], expected);
        const warned = p.notices.filter((notice) => notice.startsWith('warning'));
        assert.equal(warned.length, { IGNORE: 5, lenient: 2 }[behavior] ?? 0, warned.join('\n'));
      });
    }

    test('values that a new type rewrites in the source are read again', async () => {
      const p = await followed(
        `CREATE TABLE b (id INT PRIMARY KEY, v TINYINT(1)); INSERT INTO b VALUES (1, 3);
        CREATE TABLE j (id INT PRIMARY KEY, v TEXT); INSERT INTO j VALUES (1, '[1,2]');
        CREATE TABLE t (id INT PRIMARY KEY, v DATETIME(3)); INSERT INTO t VALUES (1, '2020-01-01 10:00:00.7')`,
        'ALTER TABLE b MODIFY v INT; ALTER TABLE j MODIFY v JSON; ALTER TABLE t MODIFY v DATETIME',
      );
      assert.equal(await p.rows('SELECT b.v, j.v, SECOND(t.v) FROM db.b, db.j, db.t'), '[3,"[1, 2]",1]');
    });

    test('so are those that a lax session has made fit', async () => {
      const p = await followed(
        `CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(5)); CREATE TABLE n (id INT PRIMARY KEY, a INT);
        CREATE TABLE e (a ENUM('x', 'y')) ENGINE MyISAM; CREATE TABLE z (id INT PRIMARY KEY, a INT);
        INSERT INTO t VALUES (1, 'long'); INSERT INTO n VALUES (1, 300); INSERT INTO e VALUES ('x'), ('y');
        INSERT INTO z VALUES (1, NULL)`,
        `SET sql_mode = ''; ALTER TABLE t MODIFY a VARCHAR(2); ALTER TABLE n MODIFY a TINYINT;
        ALTER TABLE e MODIFY a ENUM('x'); ALTER TABLE z MODIFY a INT NOT NULL; SET sql_mode = DEFAULT`,
      );
      const rows = await p.rows('SELECT t.a, n.a, z.a, e.a FROM db.t, db.n, db.z, db.e');
      assert.equal(rows, '["lo",127,0,""] ["lo",127,0,"x"]');
    });

    test('a column that takes the name of another gets its own values', async () => {
      const p = await followed(
        `CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT); INSERT INTO t VALUES (1, 10, 20);
        CREATE TABLE u LIKE t; INSERT INTO u VALUES (1, 10, 20)`,
        `ALTER TABLE t RENAME COLUMN a TO b, RENAME COLUMN b TO a; ALTER TABLE u RENAME COLUMN a TO c;
        ALTER TABLE u RENAME COLUMN b TO a; ALTER TABLE u RENAME COLUMN c TO b`,
      );
      assert.equal(await p.rows('SELECT t.a, t.b, u.a, u.b FROM db.t, db.u'), '[20,10,20,10]');
    });

    test('the rows of an exchanged partition arrive, while those that left stay as after a truncate', async () => {
      const p = await followed(
        `CREATE TABLE t (id INT PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 2; INSERT INTO t VALUES (1), (2);
        CREATE TABLE staged (id INT PRIMARY KEY); INSERT INTO staged VALUES (4)`,
        'ALTER TABLE t EXCHANGE PARTITION p0 WITH TABLE staged',
        { tables: 'db.t' },
      );
      assert.equal(await p.rows('SELECT * FROM db.t'), '[1] [2] [4]');
    });

    test('after a start in the past, rows from before a move of columns are put right', async () => {
      const p = await pipeline('CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT)');
      const [{ File, Position }] = await mysql.query('SHOW BINARY LOG STATUS');
      await p.source('INSERT INTO t VALUES (1, 10, 20); ALTER TABLE t MODIFY b INT AFTER id');
      const start = 'scan.startup.specific-offset';
      await p.run({ source: `scan.startup.mode: specific-offset\n${start}.file: ${File}\n${start}.pos: ${Position}` });
      assert.equal(await p.rows('SELECT a, b FROM db.t'), '[10,20]');
    });

    test('EXCEPTION stops before the change, and another behaviour goes on from there', async () => {
      const p = await pipeline(before, behaving('exception'));
      await p.run();
      await p.source(`UPDATE t SET n = 11; ${during}`);
      await p.fails(p.run(), /db\.t dropped column 'b', and 'schema.change.behavior' is EXCEPTION.*\n.*binlog/);
      assert.equal(await p.rows('SELECT * FROM db.t'), '[1,"x",1,11]');
      await p.run(behaving('evolve'));
      assert.equal(await p.rows('SELECT * FROM db.t'), '[1,null,"x",11] [2,8,"y",20]');
    });

    test('kinds of change can be included and excluded', async () => {
      const sink = 'include.schema.changes: [column, truncate.table]\nexclude.schema.changes: [drop]';
      const p = await followed(before, `TRUNCATE t; ${during}; DROP TABLE t`, { ...behaving('evolve'), sink });
      assert.equal(await p.columns('db.t'), 'id INT NOT NULL, c INT, z VARCHAR(5), b INT, n BIGINT');
      assert.equal(await p.rows('SELECT * FROM db.t'), '[2,8,"y",null,20]');
      p.noticed(/warning: db\.t was dropped; .*'drop\.table' is not among/);
    });

    test('each is made once, wherever the job dies', async () => {
      const parts = { ...behaving('evolve'), source: 'scan.binlog.newly-added-table.enabled: true' };
      const p = await pipeline(
        'CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT); CREATE TABLE log (n INT); INSERT INTO t VALUES (1, 1, 2)',
        parts,
      );
      await p.run();
      await p.source(`ALTER TABLE t RENAME COLUMN a TO b, RENAME COLUMN b TO a; INSERT INTO t VALUES (2, 3, 4); INSERT INTO log VALUES (1);
        ALTER TABLE t DROP a, ADD a BIGINT FIRST; TRUNCATE log; INSERT INTO log VALUES (2); INSERT INTO t VALUES (5, 3, 6);
        DROP TABLE log; CREATE TABLE log (word TEXT); INSERT INTO log VALUES ('new')`);
      const { session } = p.lake;
      let deaths = 0;
      // Runs die in turn before and after they act on their first checkpoint.
      for (let finished = false; !finished; ) {
        const parsed = await pipelineOf(session, p.yaml(), {});
        const definition = { ...parsed, ...syncJob(parsed) };
        const start = async (job, position) => {
          const flow = await definition.start(job, position);
          const committed = flow.committed.bind(flow);
          let ended = false;
          const read = flow.read.bind(flow);
          flow.read = async (work) => {
            const step = await read(work);
            ended = step.ended;
            return step;
          };
          flow.committed = async () => {
            if (ended || deaths % 2 === 1) await committed();
            if (!ended) throw new Error('died');
          };
          return flow;
        };
        const job = await session.jobs.start({ ...definition, start }, { once: true });
        finished = await job.done.then(
          () => true,
          (error) => {
            assert.equal(error.message, 'died');
            deaths++;
            return false;
          },
        );
      }
      assert.ok(deaths >= 5);
      assert.equal(await p.columns('db.t'), 'a BIGINT, id INT NOT NULL, b INT');
      assert.equal(await p.rows('SELECT * FROM db.t'), '[5,3,6] [null,1,1] [null,2,3]');
      assert.equal(await p.rows('SELECT COUNT(*) FROM db.`t$schemas`'), '[3]');
      assert.equal(await p.rows('SELECT * FROM db.log'), '["new"]');
    });

    test('a table is dropped and made again while it is being compacted', async () => {
      const p = await pipeline('CREATE TABLE t (id INT PRIMARY KEY)', {
        pipeline: 'schema.change.behavior: evolve\nexecution.checkpointing.interval: 1 ms',
        source: 'scan.binlog.newly-added-table.enabled: true',
        sink: 'table.properties.full-compaction.delta-commits: 1',
      });
      await p.run();
      const job = await p.lake.runPipeline(p.yaml());
      for (let round = 0; round < 4; round++) {
        await p.source(`DROP TABLE t; CREATE TABLE t (id INT PRIMARY KEY, c${round} INT)`);
        for (const id of [1, 2]) {
          const { rows } = job.status;
          await p.source(`INSERT INTO t VALUES (${id}, ${round})`);
          while (job.status.rows === rows) await Promise.race([setTimeout(2), job.done]);
        }
      }
      await job.stop();
      assert.equal(await p.rows('SELECT id, c3 FROM db.t'), '[1,3] [2,3]');
    });

    test('a key keeps its type while the values fit, and a reload gets past the one that does not', async () => {
      const p = await followed(SIMPLE, "ALTER TABLE t MODIFY id BIGINT; INSERT INTO t VALUES (3, 'z', 30)");
      p.noticed(/changed column 'id' to BIGINT; as a key it stays INT/);
      await p.source("INSERT INTO t VALUES (4294967297, 'big', 40)");
      await p.fails(
        p.run(),
        /'4294967297' of db\.t does not fit column 'id' of table db\.t, which is INT.*--reload db\.t\n.*binlog/,
      );
      assert.equal(await p.rows('SELECT id, n FROM db.t'), '[1,10] [2,20] [3,30]');
      await p.sql('DROP TABLE db.t');
      await p.fails(p.run(), /has been dropped since the job last ran/);
      await p.run({}, { reload: [p.real('db.t')] });
      assert.equal(await p.rows('SELECT id FROM db.t'), '[1] [2] [3] [4294967297]');
    });

    test('a value that does not fit names the statement that mends it', async () => {
      const p = await pipeline('CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(2), d DECIMAL(4, 1), at DATETIME)', {
        sink: 'include.schema.changes: [add.column]',
      });
      await p.run();
      await p.source(`ALTER TABLE t ADD last INT, MODIFY a VARCHAR(9), MODIFY d DECIMAL(8, 3), MODIFY at DATETIME(3);
        INSERT INTO t VALUES (1, 'ok', 1.5, '2020-01-01', 0), (2, 'longer', 1.255, '2020-01-01 00:00:00.5', 0)`);
      for (let mended = 0; mended < 3; mended++) {
        const error = await p.run().then(assert.fail, (failure) => failure);
        await p.lake.query(/run (ALTER TABLE .*), and start/.exec(error.message)[1]);
      }
      await p.run();
      assert.equal(await p.rows('SELECT * FROM db.t WHERE id = 2'), '[2,"longer","1.255","2020-01-01 00:00:00.5",0]');
    });

    test('a type narrows only if the stored values fit, and text is never padded', async () => {
      const p = await followed(
        "CREATE TABLE t (id INT PRIMARY KEY, a BIGINT, b BIGINT, c CHAR(2), d DATE, e INT); INSERT INTO t VALUES (1, 1, 5000000000, 'x', '2020-01-02', 7)",
        "TRUNCATE t; INSERT INTO t (id) VALUES (9); ALTER TABLE t MODIFY a INT, MODIFY b INT, MODIFY c CHAR(4), MODIFY d VARCHAR(10), MODIFY e VARCHAR(3); INSERT INTO t VALUES (2, 2, 2, 'yy', 'never', 'e')",
      );
      assert.equal(await p.columns('db.t'), 'id INT NOT NULL, a INT, b BIGINT, c VARCHAR(4), d STRING, e VARCHAR(3)');
      assert.equal(
        await p.rows('SELECT * FROM db.t WHERE id < 9'),
        '[1,1,5000000000,"x","2020-01-02","7"] [2,2,2,"yy","never","e"]',
      );
    });

    test('a renamed key goes on filling its column, and a changed key stops the job', async () => {
      const p = await followed(
        SIMPLE,
        'ALTER TABLE t RENAME COLUMN id TO k, CHANGE n N INT; UPDATE t SET k = 5, N = 50 WHERE k = 1',
      );
      assert.equal(await p.rows('SELECT * FROM db.t'), '[2,"y",20,null] [5,"x",50,5]');
      await p.source('ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (k, a)');
      await p.fails(p.run(), /changed its primary key to \(k, a\).*--reload db\.t/);
    });

    test('EVOLVE stops at what the table refuses, and TRY_EVOLVE goes on', async () => {
      const p = await pipeline(SIMPLE, behaving('evolve'));
      await p.run();
      await p.source('ALTER TABLE t RENAME COLUMN id TO k; DELETE FROM t WHERE k = 1');
      await p.fails(p.run(), /renamed column 'id' to 'k', which db\.t cannot follow.*TRY_EVOLVE/);
      await p.run(behaving('try_evolve'));
      assert.equal(await p.rows('SELECT * FROM db.t'), '[2,"y",20]');
    });

    test('comments, defaults and the order of columns are carried over', async () => {
      const p = await followed(
        "CREATE TABLE t (id INT PRIMARY KEY COMMENT 'the key', a INT, b INT) COMMENT 'things'",
        "ALTER TABLE t ADD c INT DEFAULT 7 COMMENT 'new', ADD at TIMESTAMP DEFAULT CURRENT_TIMESTAMP, MODIFY b INT FIRST; INSERT INTO t (id, c) VALUES (1, NULL)",
        { ...behaving('evolve'), source: 'include-comments.enabled: true' },
      );
      const [{ result }] = await p.sql('SHOW CREATE TABLE db.t');
      assert.match(
        result,
        /`b` INT,\s+`id` INT NOT NULL COMMENT 'the key'.*`c` INT.* COMMENT 'new'.*COMMENT 'things'/s,
      );
      assert.equal(await p.rows('SELECT c FROM db.t'), '[null]');
    });
  });

  describe('routes', () => {
    const SHARDS = `CREATE TABLE s1 (id INT PRIMARY KEY, a INT NOT NULL); CREATE TABLE s2 (id BIGINT PRIMARY KEY, b TEXT NOT NULL);
      INSERT INTO s1 VALUES (1, 10); INSERT INTO s2 VALUES (2, 'two')`;

    test("a shard's truncate, drop or dropped column leaves the others' rows", async () => {
      const p = await followed(SHARDS, 'ALTER TABLE s1 DROP a; TRUNCATE s1; INSERT INTO s1 VALUES (3); DROP TABLE s1', {
        ...MERGED,
        ...behaving('evolve'),
      });
      assert.equal(await p.columns('db.merged'), 'id BIGINT NOT NULL, a INT, b STRING');
      assert.equal(await p.rows('SELECT * FROM db.merged'), '[1,10,null] [2,null,"two"] [3,null,null]');
      p.noticed(/db\.s1 was truncated; its rows stay in db\.merged/);
    });

    test('a merged table that is made again takes the widest key', async () => {
      const p = await pipeline(SHARDS, MERGED);
      await p.run();
      await p.sql('DROP TABLE db.merged');
      await p.run({}, { reload: [p.real('db.s[12]')] });
      assert.equal(await p.columns('db.merged'), 'id BIGINT NOT NULL, a INT, b STRING');
    });

    test('a row that moves between shards stays', async () => {
      const p = await followed(
        SHARDS,
        "BEGIN; DELETE FROM s2; INSERT INTO s1 VALUES (2, 20); DELETE FROM s1 WHERE id = 1; INSERT INTO s2 VALUES (1, 'one'); COMMIT",
        MERGED,
      );
      assert.equal(await p.rows('SELECT * FROM db.merged'), '[1,null,"one"] [2,20,null]');
    });

    test('a table goes to every sink that a route gives it', async () => {
      const route = [
        rule('source-table: (db).(t)\nsink-table: $1.$2_copy'),
        rule('source-table: db.\\.*\nsink-table: ods.<>\nreplace-symbol: <>'),
      ].join('\n');
      const p = await followed(SIMPLE, 'DELETE FROM t WHERE id = 1', { route });
      for (const table of ['db.t_copy', 'ods.t']) assert.equal(await p.rows(`SELECT id FROM ${table}`), '[2]');
    });
  });

  describe('transforms', () => {
    const LEAVING = 'UPDATE t SET n = 30 - n; UPDATE t SET id = 3 WHERE id = 1; UPDATE t SET a = NULL';

    test('a filter turns updates into deletes and inserts, also for a reader of the changelog', async () => {
      const p = await followed(
        SIMPLE,
        LEAVING,
        transform('projection: id, a, n * 2 AS twice\nfilter: twice > 30\ntable-options: changelog-producer=input'),
      );
      assert.equal(await p.rows('SELECT * FROM db.t'), '[3,null,40]');
      const changes = await p.lake.query(
        p.real(
          "SELECT rowkind, id FROM db.`t$audit_log` /*+ OPTIONS('incremental-between' = '1,2', 'incremental-between-scan-mode' = 'changelog') */",
        ),
      );
      assert.deepEqual(changes.map(({ rowkind, id }) => rowkind + id).sort(), [
        '+I1',
        '+I3',
        '+U3',
        '-D1',
        '-D2',
        '-U3',
      ]);
    });

    test('PARSE_JSON turns a JSON column into a shredded VARIANT', async () => {
      const p = await followed(
        `CREATE TABLE t (id INT PRIMARY KEY, j JSON); INSERT INTO t VALUES (1, '{"a": 1, "b": [true]}'), (2, '5')`,
        "UPDATE t SET j = JSON_SET(j, '$.a', 2) WHERE id = 1; DELETE FROM t WHERE id = 2",
        transform('projection: id, PARSE_JSON(j) AS v\ntable-options: variant.inferShreddingSchema=true'),
      );
      assert.equal(await p.rows("SELECT id, v['a'] + 1, v['b'] FROM db.t"), '[1,3.0,"[true]"]');
    });

    test('soft deletes keep the row with its event type', async () => {
      const lines =
        "projection: \\*, __data_event_type__ AS op, __schema_name__ || '.' || __table_name__ AS origin\nconverter-after-transform: SOFT_DELETE";
      const p = await followed(
        SIMPLE,
        'UPDATE t SET id = 3 WHERE id = 1; UPDATE t SET n = 0 WHERE id = 3; DELETE FROM t WHERE id = 2',
        transform(lines),
      );
      assert.equal(
        await p.rows('SELECT id, n, op, origin FROM db.t'),
        '[1,10,"-D","db.t"] [2,20,"-D","db.t"] [3,0,"+U","db.t"]',
      );
    });

    test('an aggregation table retracts, and a partition follows its row', async () => {
      const options =
        'table-options: merge-engine=aggregation;fields.n.aggregate-function=sum\ntable-options.delimiter: ;';
      const sums = await followed(
        SIMPLE,
        "UPDATE t SET a = 'x', n = 5 WHERE id = 2",
        transform(`projection: a, n\nprimary-keys: a\n${options}`),
      );
      assert.equal(await sums.rows('SELECT * FROM db.t'), '["x",15] ["y",0]');
      const moved = await followed(SIMPLE, LEAVING, {
        ...transform('partition-keys: a'),
        sink: 'table.properties.bucket: 4',
      });
      assert.equal(await moved.rows('SELECT * FROM db.t'), '[2,null,10] [3,null,20]');
    });

    test('an update of the key leaves no row behind, whatever the merge engine ignores', async () => {
      const route = ['a', 'b'].map((name) => rule(`source-table: db.t\nsink-table: db.${name}`)).join('\n');
      const p = await pipeline(SIMPLE, { route });
      const columns = '(id INT PRIMARY KEY NOT ENFORCED, a STRING, n INT)';
      await p.sql(`CREATE DATABASE db; CREATE TABLE db.a ${columns} WITH ('sequence.field' = 'n');
        CREATE TABLE db.b ${columns} WITH ('merge-engine' = 'partial-update', 'partial-update.remove-record-on-delete' = 'true')`);
      await p.run();
      await p.source('UPDATE t SET id = 3 WHERE id = 1; UPDATE t SET n = 5 WHERE id = 2');
      await p.run();
      assert.equal(await p.rows('SELECT id, n FROM db.a'), '[2,20] [3,10]');
      assert.equal(await p.rows('SELECT id, n FROM db.b'), '[2,5] [3,10]');
    });

    test("Flink CDC's functions work", async () => {
      const cases = {
        "DATE_FORMAT(d, 'yyyy/MM')": '"2024/02"',
        "DATE_FORMAT_TZ(at, 'dd HH', 'Asia/Tokyo')": '"01 08"',
        'DATE_ADD(d, 1)': '"2024-03-01"',
        'TO_DATE(at)': '"2024-03-01"',
        "TIMESTAMP_DIFF('HOUR', CAST('2024-02-29T20:00:00' AS TIMESTAMP), CAST(at AS TIMESTAMP))": '4',
        "TO_TIMESTAMP_LTZ('2024-01-01 09', 'yyyy-MM-dd HH', 'Asia/Tokyo') = TO_TIMESTAMP_LTZ(1704067200000)": 'true',
        "STARTSWITH(s, 'a1') AND ENDSWITH(s, '22') AND s LIKE 'b2+' AND s LIKE 'a%' AND s NOT LIKE '^b'": 'true',
        "REGEXP_EXTRACT_ALL(s, '(\\d+)')": '["1","22"]',
        "REGEXP_COUNT(s, '\\d') * 10 + REGEXP_INSTR(s, 'b')": '33',
        "BTRIM(REGEXP_SUBSTR(s, 'b.*'), '2')": '"b"',
        "TIMESTAMPDIFF(HOUR, CAST('2024-02-29 20:00:00' AS TIMESTAMP), at)": '4',
        "COALESCE(CAST(s AS INT), CAST('7.5' AS INT))": '7',
        op_ts: '0',
        'NOW() > at': 'true',
      };
      const projection = `projection: id, ${Object.keys(cases).map((sql, i) => `${sql} AS v${i}`)}`;
      const p = await pipeline(
        "CREATE TABLE t (id INT PRIMARY KEY, s TEXT, d DATE, at TIMESTAMP); INSERT INTO t VALUES (1, 'a1b22', '2024-02-29', '2024-02-29 23:00:00')",
        { ...transform(projection), pipeline: 'local-time-zone: Europe/Paris' },
      );
      await p.run();
      assert.equal(await p.rows('SELECT * FROM db.t'), `[1,${Object.values(cases)}]`);
    });

    test('a mistake is found before anything is made', async () => {
      const p = await pipeline(SIMPLE);
      await assert.rejects(p.run(transform('projection: id, UPPER(aa) AS b')), (error) => {
        assert.match(error.message, /in the transform of \w+\.t: .*'aa'.*did you mean 'a'/);
        assert.deepEqual(error.position, { line: 3, column: 27 });
        return true;
      });
      await p.fails(p.run(transform('projection: a')), /leaves out the key column 'id'/);
      await p.fails(
        p.run({ sink: 'table.properties.merge-engine: partial-update' }),
        /cannot take a -U or -D row.*ignore-delete/,
      );
      await p.fails(p.run({ sink: 'table.properties.file.format: parqet' }), /cannot create table db\.t.*'parqet'/);
      await p.fails(p.run({ sink: 'partition.key: db.t:day' }), /cannot create table db\.t.*'day'/);
      assert.equal(await p.rows('SHOW DATABASES'), '["default"]');
    });

    test('a rule that matches nothing is pointed out', async () => {
      const p = await pipeline(SIMPLE, { ...transform('projection: id', 'db.tt'), sink: 'partition.key: db.u:a' });
      await p.run();
      p.noticed(/warning: the transform at line 2 matches no table/);
      p.noticed(/warning: 'partition.key' names db\.u, which is no sink/);
    });

    test('a table without a key stops at an update', async () => {
      const p = await pipeline('CREATE TABLE t (n INT); INSERT INTO t VALUES (1)', {
        sink: 'table.properties.changelog-producer: lookup',
      });
      await p.run();
      await p.source('UPDATE t SET n = 2');
      await p.fails(p.run(), /cannot follow without a primary key.*'primary-keys'/);
    });
  });

  describe('existing tables', () => {
    const existing = async (columns: string, parts?) => {
      const p = await pipeline(SIMPLE, parts);
      await p.sql(`CREATE DATABASE db; CREATE TABLE db.t (id BIGINT, ${columns}, PRIMARY KEY (id) NOT ENFORCED)`);
      return p;
    };

    test('missing nullable columns are added', async () => {
      const p = await existing('extra DATE, n DOUBLE', { sink: 'commit.user: loader' });
      await p.run();
      assert.equal(await p.rows('SELECT * FROM db.t'), '[1,null,10.0,"x"] [2,null,20.0,"y"]');
      assert.equal(
        await p.rows('SELECT DISTINCT commit_user FROM db.`t$snapshots` WHERE snapshot_id = 1'),
        '["loader"]',
      );
    });

    test('other differences are listed with the SQL that mends them', async () => {
      const p = await existing('n SMALLINT, extra DATE NOT NULL');
      const { message } = await p.run().then(assert.fail, (error) => error);
      const mends = message.match(/ALTER TABLE .*/g);
      assert.equal(mends.length, 2);
      await p.lake.query(mends.join(';'));
      await p.run();
      assert.equal(await p.rows('SELECT n FROM db.t'), '[10] [20]');
    });

    test("a key that has the partition columns added, as Flink CDC's have, loses its old row", async () => {
      const p = await pipeline(SIMPLE);
      await p.sql(
        'CREATE DATABASE db; CREATE TABLE db.t (id INT, a STRING, n INT, PRIMARY KEY (id, a) NOT ENFORCED) PARTITIONED BY (a)',
      );
      await p.run();
      await p.source("UPDATE t SET a = 'z' WHERE id = 1");
      await p.run();
      assert.equal(await p.rows('SELECT id, a FROM db.t'), '[1,"z"] [2,"y"]');
    });

    test('without the check, rows are fitted to the table', async () => {
      const p = await existing('n STRING', { sink: 'sink.existing-table.schema-check.enabled: false' });
      await p.run();
      assert.equal(await p.rows('SELECT * FROM db.t'), '[1,"10"] [2,"20"]');
      p.noticed(/no column for 'a'/);
    });
  });

  describe('restarts', () => {
    const TWO = `${SIMPLE}; CREATE TABLE log (n INT); INSERT INTO log VALUES (1), (1)`;

    test('an edit resumes unless it would leave a sink with a gap or with mixed rows', async () => {
      const p = await pipeline(TWO, { tables: 'db.t' });
      await p.run();
      await p.fails(p.run(transform('filter: n > 10')), /the transform of db\.t has changed.*--reload db\.t/);
      await p.fails(p.run({ route: rule('source-table: db.t\nsink-table: db.u') }), /now goes to db\.u, which lacks/);
      await p.fails(p.run({ tables: 'db.log' }), /has a checkpoint for other tables/);
      const more = { tables: 'db.t, db.log', source: 'scan.newly-added-table.enabled: true' };
      await p.run(more);
      assert.equal(await p.rows('SELECT * FROM db.log'), '[1] [1]');
      await p.run({ ...more, ...transform('filter: n > 10') }, { reload: [p.real('db.t')] });
      assert.equal(await p.rows('SELECT id FROM db.t'), '[2]');
      const sink = 'partition.key: db.t:a\ntable.properties.bucket: 3';
      await p.run({ ...more, ...transform('filter: n>10'), sink });
      p.noticed(/db\.t exists, so it is not partitioned by a.*\n.*its option 'bucket' stays/);
      await p.fails(
        p.run({ ...more, ...transform('filter: n > 10'), pipeline: 'local-time-zone: Asia/Tokyo' }),
        /has changed/,
      );
    });

    test('a reload replaces one table in one commit, and leaves the others alone', async () => {
      const p = await pipeline(TWO);
      await p.run();
      await p.sql("INSERT INTO db.log VALUES (9); INSERT INTO db.t VALUES (9, 'own', 9)");
      await p.fails(p.run({}, { reload: [p.real('db.lgo')] }), /no source table 'db\.lgo'.*did you mean 'db\.log'/);
      await p.run({}, { reload: [p.real('db.log')] });
      assert.equal(await p.rows('SELECT total_record_count FROM db.`log$snapshots` WHERE snapshot_id > 2'), '[2]');
      assert.equal(await p.rows('SELECT id FROM db.t'), '[1] [2] [9]');
      await p.source('TRUNCATE t');
      await p.run({}, { reload: [p.real('db.t')] });
      assert.equal(await p.rows('SELECT id FROM db.t'), '');
    });

    test('a table that is dropped before its new copy comes keeps its rows under LENIENT', async () => {
      const p = await pipeline(SIMPLE);
      await p.run();
      const stopping = new AbortController();
      const onStatus = ({ copies }) => copies?.length > 0 && stopping.abort();
      await p.run({}, { reload: [p.real('db.t')], signal: stopping.signal, onStatus });
      await p.source('DROP TABLE t');
      await p.run();
      assert.equal(await p.rows('SELECT id FROM db.t'), '[1] [2]');
    });

    test('one shard of an append table cannot be reloaded, but all can', async () => {
      const p = await pipeline(
        'CREATE TABLE s1 (n INT); CREATE TABLE s2 (n INT); INSERT INTO s1 VALUES (1); INSERT INTO s2 VALUES (2)',
        MERGED,
      );
      await p.run();
      await p.fails(p.run({}, { reload: [p.real('db.s1')] }), /would double its rows/);
      await p.run({}, { reload: [p.real('db.s[12]')] });
      await p.run({}, { reload: [p.real('db.s[12]')], fresh: true });
      assert.equal(await p.rows('SELECT * FROM db.merged'), '[1] [2]');
    });

    test('a fresh start that would double rows is refused, and keeps the checkpoint', async () => {
      const p = await pipeline(`${SIMPLE}; CREATE TABLE bag (n INT); INSERT INTO bag VALUES (1)`);
      const fresh = { fresh: true };
      await p.run();
      await p.fails(p.run({}, fresh), /double its rows in table db\.bag; .*TRUNCATE TABLE.*--reload db\.bag$/);
      await p.run();
      assert.equal(await p.rows('SELECT * FROM db.bag'), '[1]');
      await p.run({}, { ...fresh, reload: [p.real('db.bag')] });
      assert.equal(await p.rows('SELECT * FROM db.bag'), '[1]');
      await p.sql('TRUNCATE TABLE db.bag');
      await p.run({}, fresh);
      await p.run({ source: 'scan.startup.mode: latest-offset' }, fresh);
      assert.equal(await p.rows('SELECT * FROM db.bag'), '[1]');
    });

    test('lochan run stops cleanly at a signal, and hides the password', async () => {
      const p = await pipeline(SIMPLE);
      const file = `${p.home}/job.yaml`;
      const launch = (text: string) => {
        writeFileSync(file, text);
        const args = ['--import', 'tsx', 'src/cli/main.ts', 'run', file, '-w', p.warehouse];
        const child = spawn(process.execPath, args, { env: { ...process.env, LOCHAN_HOME: p.home } });
        let stderr = '';
        child.stderr.on('data', (data) => {
          stderr += data;
          if (/created table/.test(data)) child.kill('SIGTERM');
        });
        return once(child, 'close').then(([code]) => `${code} ${stderr}`);
      };
      const refused = await launch(p.yaml().replace('password', 'pasword'));
      assert.match(refused, /^1 error: .*did you mean 'password'\?\n {2}at line 6, column 3 of .*job\.yaml/);
      assert.ok(!refused.includes(mysql.password));
      assert.match(await launch(p.yaml()), /^0 created table \w+\.t\njob: stopped after \d rows?\n$/);
      await p.run({ pipeline: 'name: job' });
      assert.equal(await p.rows('SELECT id FROM db.t'), '[1] [2]');
    });
  });

  describe('CTAS and CDAS', () => {
    async function withCatalog(before: string) {
      const p = await pipeline(before);
      const { hostname, port, username, password } = mysql;
      const options = `'type' = 'mysql', 'hostname' = '${hostname}', 'port' = '${port}', 'username' = '${username}', 'password' = '${password}'`;
      await p.sql(`CREATE CATALOG my WITH (${options}); CREATE CATALOG other WITH (${options})`);
      return p;
    }

    test('a table is copied with added columns, and widens within a family only', async () => {
      const p = await withCatalog(SIMPLE);
      const ctas = `CREATE TABLE IF NOT EXISTS copy COMMENT 'copied' WITH ('bucket' = '-1') AS TABLE my.db.t /*+ OPTIONS('server-id' = '7001') */
        ADD COLUMN (loud AS UPPER(a) AFTER id, origin STRING METADATA FROM 'table_name' VIRTUAL)`;
      await p.sql(ctas);
      await p.source(
        "ALTER TABLE t MODIFY n BIGINT, MODIFY a TEXT, ADD f FLOAT; INSERT INTO t VALUES (3, 'longer', 3000000000, 0.5)",
      );
      await p.sql(ctas);
      assert.equal(
        await p.rows('SELECT * FROM copy WHERE id > 1'),
        '[2,"Y","y",20,"t",null] [3,"LONGER","longer",3000000000,"t",0.5]',
      );
      await p.source('ALTER TABLE t MODIFY f BIGINT');
      await p.fails(
        p.sql(ctas),
        /changed column 'f' to BIGINT, but FLOAT in default\.copy can widen only within its own family/,
      );
    });

    test('a database is copied with normalised types, and takes up new tables', async () => {
      const p = await withCatalog(`${SIMPLE}; CREATE TABLE tmp (n INT); CREATE TABLE u (n INT)`);
      const cdas =
        "CREATE DATABASE IF NOT EXISTS ods WITH ('enableTypeNormalization' = 'true', 'bucket' = '2') AS DATABASE my.db INCLUDING TABLE 't.*' EXCLUDING TABLE 'tmp'";
      await p.sql(cdas);
      await p.source(
        'ALTER TABLE t MODIFY n TINYINT, MODIFY id BIGINT, MODIFY a CHAR(1); CREATE TABLE t2 (f FLOAT); INSERT INTO t2 VALUES (0.5)',
      );
      await p.sql(cdas);
      assert.equal(await p.rows('SHOW TABLES FROM ods'), '["t"] ["t2"]');
      assert.equal(await p.columns('ods.t'), 'id BIGINT NOT NULL, a STRING, n BIGINT');
      assert.equal(await p.rows('SELECT * FROM ods.t2'), '[0.5]');
    });

    test('a statement set is one job, over shards and several catalogs', async () => {
      const p = await withCatalog(
        `${SIMPLE}; CREATE TABLE s1 LIKE t; CREATE TABLE s2 LIKE t; INSERT INTO s1 SELECT * FROM t; INSERT INTO s2 SELECT * FROM t`,
      );
      const set = `BEGIN STATEMENT SET; CREATE TABLE IF NOT EXISTS shards AS TABLE my.db.\`s[0-9]\`;
        CREATE TABLE keyed (PRIMARY KEY (a) NOT ENFORCED) AS TABLE other.db.t; END`;
      await p.sql(set);
      await p.source("DELETE FROM s1 WHERE id = 1; UPDATE t SET a = 'z' WHERE id = 1");
      await p.sql(set);
      assert.equal(p.lake.jobs.length, 1);
      assert.equal(await p.rows('SELECT _table_name, id FROM shards'), '["s1",2] ["s2",1] ["s2",2]');
      assert.equal(await p.rows('SELECT a FROM keyed'), '["y"] ["z"]');
    });

    test('the table exists when the statement returns, and mistakes are named', async () => {
      const p = await withCatalog(SIMPLE);
      assert.equal(
        await p.lake.query(p.real('CREATE TABLE live AS TABLE my.db.t; DESCRIBE live')).then((rows) => rows.length),
        3,
      );
      await p.fails(p.sql('CREATE TABLE x AS TABLE my.db.tt'), /does not exist; did you mean 't'/);
      await p.fails(p.sql('CREATE TABLE x AS TABLE live'), /reads a MySQL or Kafka catalog/);
      await p.fails(p.sql('CREATE TABLE taken (n INT); CREATE TABLE taken AS TABLE my.db.t'), /already exists/);
      await p.lake.close();
    });
  });
});
