// Whatever rewrites a table, the jobs that read it get the right result or stop. Flink would pass over most of these.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openStreamingLake } from '../support/streaming-lake.ts';

const KEY = ', PRIMARY KEY (day, k) NOT ENFORCED';
const TABLES = {
  'without a key': ['', "'bucket' = '-1'"],
  'with deletion vectors and no key': ['', "'deletion-vectors.enabled' = 'true'"],
  'with a key': [KEY, "'bucket' = '1'"],
  'with an input changelog': [KEY, "'bucket' = '1', 'changelog-producer' = 'input'"],
  'with a lookup changelog': [KEY, "'bucket' = '-1', 'changelog-producer' = 'lookup'"],
  'with a full-compaction changelog': [KEY, "'bucket' = '1', 'changelog-producer' = 'full-compaction'"],
};

/** The ones that remove commits stop every job. */
const REWRITES = {
  overwrite: "INSERT OVERWRITE t VALUES (1, '2001-01-01', 7)",
  truncate: 'TRUNCATE TABLE t',
  'dropped partition': "ALTER TABLE t DROP PARTITION (day = '2001-01-01')",
  'expired partition':
    "CALL sys.expire_partitions(`table` => 'default.t', expiration_time => '1 d', timestamp_formatter => 'yyyy-MM-dd')",
  delete: 'DELETE FROM t WHERE k = 1',
  purge: "CALL sys.purge_files('default.t')",
  rollback: "CALL sys.rollback_to(`table` => 'default.t', snapshot_id => 1)",
  'fast-forward': `CALL sys.create_tag('default.t', 'first', 1); CALL sys.create_branch('default.t', 'b', 'first');
    INSERT INTO \`t$branch_b\` VALUES (8, '2999-01-01', 8); CALL sys.fast_forward('default.t', 'b')`,
};
const UNDOING = ['purge', 'rollback', 'fast-forward'];

const { lake, catchUp, rows } = await openStreamingLake();
let scenes = 0;

for (const [kind, [key, options]] of Object.entries(TABLES)) {
  test(`jobs on a table ${kind} follow each rewrite, or stop`, async () => {
    const outcomes = {};
    for (const [rewrite, statement] of Object.entries(REWRITES)) {
      const scene = ++scenes;
      const named = (sql) => sql.replace(/\b(t|copied|total)\b/g, `$1${scene}`);
      const queries = { copied: 'SELECT * FROM t', total: 'SELECT 0, SUM(v) FROM t HAVING COUNT(*) > 0' };
      const jobs = Object.entries(queries).map(([sink, query]) => [named(sink), named(query)]);
      const run = (sink, query) => catchUp(`INSERT INTO ${sink} ${query}`);
      await lake.query(
        named(`CREATE TABLE t (k INT, day STRING, v INT${key}) PARTITIONED BY (day) WITH (${options});
          CREATE TABLE copied (k INT, day STRING, v INT${key});
          CREATE TABLE total (id INT PRIMARY KEY NOT ENFORCED, v INT);
          INSERT INTO t VALUES (1, '2001-01-01', 1), (2, '2001-01-01', 2); INSERT INTO t VALUES (3, '2999-01-01', 4)`),
      );
      for (const job of jobs) await run(...job);
      await lake.query(named(`${statement}; INSERT INTO t VALUES (9, '2999-01-01', 90)`));
      outcomes[rewrite] = [];
      for (const [sink, query] of jobs) {
        const before = await rows(`SELECT * FROM ${sink}`);
        const stop = await run(sink, query).then(
          () => undefined,
          (error) => error,
        );
        if (stop) assert.match(stop.message, /cannot take rows back|rolled back or dropped|expired/, rewrite);
        assert.deepEqual(
          await rows(`SELECT * FROM ${sink}`),
          stop ? before : await rows(query),
          `${sink} after ${rewrite}`,
        );
        outcomes[rewrite].push(stop ? 'stops' : 'follows');
      }
    }
    const expected = (rewrite) => Array(2).fill(key && !UNDOING.includes(rewrite) ? 'follows' : 'stops');
    assert.deepEqual(
      outcomes,
      Object.fromEntries(Object.keys(REWRITES).map((rewrite) => [rewrite, expected(rewrite)])),
    );
  });
}
