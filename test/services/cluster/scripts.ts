import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { finish, startCli } from '../../support/cli.ts';
import { scratchFolder } from '../../support/folders.ts';
import { openLake } from '../../support/lake.ts';

const NIGHTLY = `
  SET 'table.local-time-zone' = 'Asia/Kolkata';
  SET 'parallelism.default' = '2';
  CREATE TABLE trips (id INT PRIMARY KEY NOT ENFORCED, boat STRING, value DECIMAL(8, 2), date TIMESTAMP_LTZ(3), p AS PROCTIME())
    WITH ('bucket' = '2', 'write-mode' = 'change-log');
  CREATE TABLE log (id INT, note STRING DEFAULT 'none') WITH ('write-mode' = 'append-only');
  CREATE TEMPORARY TABLE ids (id INT) WITH ('connector' = 'datagen', 'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '200');
  EXECUTE STATEMENT SET BEGIN
    INSERT INTO trips SELECT id, \${boat} || CAST(id % 3 AS STRING), id * 1.25, TO_TIMESTAMP_LTZ(id * 3600, 0) FROM ids;
    INSERT INTO log (id) SELECT id FROM ids WHERE id != 2 AND id < 5;
  END;
  CREATE VIEW days AS SELECT boat, CAST(date AS DATE) AS day, value FROM trips;
  CREATE TABLE totals WITH ('primary-key' = 'boat,day') AS
    WITH kept AS (SELECT * FROM days WHERE value > 10)
    SELECT /*+ SHUFFLE_HASH(k) */ boat, day, SUM(value) AS total, APPROX_COUNT_DISTINCT(value) AS n
    FROM kept k JOIN log ON log.id = 1 GROUP BY boat, day;`;

const EVERY_TYPE = `
  SELECT TRUE AS a, CAST(-1 AS TINYINT) AS b, 9007199254740993 AS c, CAST(0.1 AS FLOAT) AS d, CAST('NaN' AS DOUBLE) AS e,
    CAST(1200 AS DECIMAL(30, 8)) AS f, 0.000000010 AS g, 'it''s 😀\\' AS h, X'00ff' AS i, DATE '1969-12-31' AS j, TIME '01:02:03' AS k,
    TIMESTAMP '2024-02-29 01:00:00.000123' AS l, TO_TIMESTAMP_LTZ(1700000000123, 3) AS m, ARRAY[1, CAST(NULL AS INT)] AS n,
    MAP['k', ARRAY[1.5]] AS o, CAST(ROW(1, 'x') AS ROW<p INT, q STRING>) AS r, CAST(NULL AS STRING) AS s, ARRAY[TO_TIMESTAMP_LTZ(0, 0)] AS v, ? AS t, ? AS u`;

export function scriptTests(cluster) {
  describe('scripts', { concurrency: true }, () => {
    test('a batch script leaves the same tables as it does here', async () => {
      const script = join(scratchFolder({ 'nightly.sql': NIGHTLY }), 'nightly.sql');
      const [here, there] = [await openLake(), await openLake()];
      const boat = "o'c";
      await here.lake.query(NIGHTLY, { variables: { boat } });
      const ran = await finish(
        startCli(['run', script, '--var', `boat=${boat}`, '--on', cluster.gateway], there.warehouse),
      );
      assert.equal(ran.status, 0, ran.stderr);
      for (const query of [
        'id, boat, value, date FROM trips ORDER BY id',
        '* FROM log ORDER BY id',
        '* FROM totals ORDER BY boat, day',
      ]) {
        const expected = await here.lake.query(`SELECT ${query}`);
        assert.ok(expected.length > 2);
        assert.deepEqual(await there.lake.query(`SELECT ${query}`), expected);
      }
      const { jobs } = await (await fetch(`${cluster.jobManager}/jobs/overview`)).json();
      const { jid } = jobs.findLast(({ name }) => name.includes('lake.default.trips'));
      const { vertices } = await (await fetch(`${cluster.jobManager}/jobs/${jid}`)).json();
      assert.equal(vertices.find(({ name }) => name.startsWith('Writer : trips')).parallelism, 2);
    });

    test('a query gives the same values', async () => {
      const { lake } = await openLake();
      await lake.query("SET 'table.local-time-zone' = 'America/St_Johns'");
      const parameters = ["'; DROP TABLE t; --", -5n];
      assert.deepEqual(
        await lake.query(EVERY_TYPE, { parameters, on: cluster.gateway }),
        await lake.query(EVERY_TYPE, { parameters }),
      );
    });

    test('what only Flink refuses is refused before the script has any effect, for tables yet to be made too', async () => {
      const { lake } = await openLake();
      await lake.query('CREATE TABLE t (old INT); INSERT INTO t VALUES (1)');
      const script = `DROP TABLE t; CREATE TABLE t (a INT, b INT); INSERT INTO t VALUES (1, 2);
        SELECT a, NULL AS nothing FROM t`;
      await assert.rejects(lake.query(script, { on: cluster.gateway }), {
        message: /the cluster refuses the statement.*NULL/,
        position: { line: 2, column: 9 },
      });
      assert.deepEqual(await lake.query('SELECT * FROM t'), [{ old: 1 }]);
    });

    test('a failure gives its cause and its place, and a missing jar its name, but neither a secret', async () => {
      const { lake } = await openLake();
      const on = cluster.gateway;
      await lake.secrets.set('word', 'hunter2');
      await lake.query(`
        SET 'restart-strategy.type' = 'none';
        CREATE TABLE t (n INT);
        CREATE TEMPORARY TABLE topic (n INT) WITH ('connector' = 'kafka', 'topic' = 't', 'format' = 'json',
          'properties.bootstrap.servers' = '127.0.0.1:1', 'properties.ssl.key.password' = '\${secret_values.word}')`);
      await assert.rejects(
        lake.query("\nINSERT INTO t SELECT CAST(s AS INT) FROM (VALUES ('1'), ('oar')) AS v (s)", { on }),
        {
          message: /oar/,
          position: { line: 2, column: 1 },
        },
      );
      assert.deepEqual(await lake.query('SELECT * FROM t'), []);
      await assert.rejects(lake.query('INSERT INTO topic VALUES (1)', { on }), (error) => {
        assert.match(error.message, /put flink-sql-connector-kafka\S+jar .* into lib/);
        return !error.stack.includes('hunter2');
      });
      await assert.rejects(
        lake.query('SELECT 1', { on: cluster.jobManager }),
        /cannot reach a Flink SQL Gateway.*8083/,
      );
    });
  });
}
