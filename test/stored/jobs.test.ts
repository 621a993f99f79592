// Checkpoints and state that earlier builds saved. If a test here fails, users' jobs would not resume after an upgrade.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { CheckpointLog } from '../../src/jobs/checkpoint.ts';
import { LocalStore } from '../../src/storage/local-store.ts';
import { scratchFolder } from '../support/folders.ts';
import { recordedRows } from '../support/lake.ts';
import { HERE, needsHere, openLakeIn, storedTests } from '../support/stored.ts';

const at = (minute) => `TIMESTAMP '2024-05-01 08:${String(minute).padStart(2, '0')}:00'`;
const events = (...rows) =>
  `INSERT INTO events VALUES ${rows.map(([k, n, minute]) => `('${k}', ${n}, ${at(minute)})`)}`;

const FIRST = `
  CREATE TABLE events (k STRING, n BIGINT, t TIMESTAMP(3), WATERMARK FOR t AS t - INTERVAL '2' MINUTE);
  CREATE TABLE orders (id BIGINT PRIMARY KEY NOT ENFORCED, k STRING NOT NULL, n BIGINT) WITH ('bucket' = '1');
  CREATE TABLE rates (k STRING PRIMARY KEY NOT ENFORCED, n BIGINT, t TIMESTAMP(3), WATERMARK FOR t AS t)
    WITH ('bucket' = '1', 'changelog-producer' = 'input');
  ${events(['a', 1, 1], ['b', 2, 3], ['a', 4, 11], ['b', 8, 14], ['a', 16, 15])};
  INSERT INTO orders VALUES (1, 'a', 5), (2, 'a', 9), (3, 'b', 7), (4, 'b', 7), (5, 'c', 1);
  INSERT INTO rates VALUES ('a', 100, ${at(0)}), ('b', 200, ${at(0)})`;

/** They fall into open windows and take rows back, so no job gets them right without its state. The last closes all. */
const LATER = `
  ${events(['b', 32, 16], ['a', 64, 17], ['b', 128, 22], ['end', 0, 59])};
  INSERT INTO orders VALUES (3, 'a', 6), (6, 'c', 1), (7, 'b', 2);
  DELETE FROM orders WHERE id = 2;
  INSERT INTO rates VALUES ('a', 300, ${at(16)}), ('end', 0, ${at(59)})`;

const windows = (call) =>
  `SELECT k, SUM(n), MINUTE(window_start) FROM TABLE(${call}) GROUP BY k, window_start, window_end`;
const ranked = (table, order, most) =>
  `SELECT k, place, n FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ${order}) AS place FROM ${table}) WHERE place <= ${most}`;

/** Each gives `(k, a, b)`. `batch` has the same result, where the query itself cannot run in batch mode. */
const JOBS = {
  filter: { query: 'SELECT k, n, n * 2 FROM events WHERE n > 1' },
  totals: { key: 'k', query: 'SELECT k, SUM(n) + AVG(n), COUNT(*) FROM orders GROUP BY k' },
  extremes: { key: 'k', query: 'SELECT k, MAX(n), COUNT(DISTINCT n) + CARDINALITY(COLLECT(n)) FROM orders GROUP BY k' },
  ranks: { key: 'k, a', query: ranked('orders', 'n DESC, id', 2) },
  leaders: { key: 'k, a', query: ranked('events', 'n', 3) },
  joined: { key: 'k, a, b', query: 'SELECT o.k, o.id, e.n FROM orders o JOIN events e ON o.k = e.k' },
  unmatched: { key: 'k, a', query: 'SELECT k, id, n FROM orders WHERE n NOT IN (SELECT n FROM events)' },
  hops: { query: windows("HOP(TABLE events, DESCRIPTOR(t), INTERVAL '5' MINUTE, INTERVAL '10' MINUTE)") },
  sessions: {
    query: "SELECT k, SUM(n), COUNT(*) FROM events GROUP BY k, SESSION(t, INTERVAL '3' MINUTE)",
    batch: "VALUES ('a', 1, 1), ('a', 4, 1), ('a', 80, 2), ('b', 2, 1), ('b', 40, 2), ('b', 128, 1)",
  },
  running: { query: 'SELECT k, n, SUM(n) OVER (PARTITION BY k ORDER BY t) FROM events' },
  nearby: {
    query: `SELECT l.k, l.n, r.n FROM events l JOIN events r
      ON l.k = r.k AND r.t BETWEEN l.t AND l.t + INTERVAL '3' MINUTE`,
  },
  priced: {
    query: 'SELECT e.k, e.n, r.n FROM events e JOIN rates FOR SYSTEM_TIME AS OF e.t r ON e.k = r.k',
    batch: "SELECT k, n, CASE WHEN k = 'b' THEN 200 WHEN n = 64 THEN 300 ELSE 100 END FROM events",
  },
};

function runJob(lake, name, query, declarations = '') {
  return lake.query(
    `${declarations}; SET 'execution.runtime-mode' = 'streaming'; SET 'pipeline.name' = '${name}';
    INSERT INTO \`${name}\` ${query}; RESET 'execution.runtime-mode'`,
    { once: true },
  );
}

const rowsOf = async (lake, query) =>
  (await recordedRows(lake, `SELECT * FROM (${query}) AS t (k, a, b) WHERE k <> 'end'`)).sort();

const latestCheckpoint = async (folder, name) =>
  (await CheckpointLog.open(new LocalStore(), `${folder}/warehouse/.jobs/${name}`)).latest;

storedTests(
  'operators',
  async (folder) => {
    const { lake } = await openLakeIn(folder);
    await lake.query(FIRST);
    for (const [name, { key, query }] of Object.entries(JOBS)) {
      const keyed = key ? `, PRIMARY KEY (${key}) NOT ENFORCED) WITH ('bucket' = '1'` : '';
      await lake.query(`CREATE TABLE \`${name}\` (k STRING, a BIGINT, b BIGINT${keyed})`);
      await runJob(lake, name, query);
    }
  },
  (folder) => {
    let changed: Promise<unknown> | undefined;
    for (const name of readdirSync(`${folder}/warehouse/.jobs`)) {
      test(`the job '${name}' resumes`, async () => {
        const { query, batch = query } = JOBS[name];
        const { lake } = await openLakeIn(folder);
        changed ??= lake.query(LATER);
        await changed;
        const before = await latestCheckpoint(folder, name);
        await runJob(lake, name, query);
        assert.deepEqual(await rowsOf(lake, `SELECT * FROM \`${name}\``), await rowsOf(lake, batch));
        assert.equal((await latestCheckpoint(folder, name)).run, before.run + 1);
      });
    }
  },
);

const SUMS = 'SELECT k, n, CAST(1 AS BIGINT) FROM events';

storedTests(
  'prepared-commit',
  async (folder) => {
    const { lake } = await openLakeIn(folder);
    await lake.query(`${FIRST}; DROP TABLE orders; DROP TABLE rates;
      CREATE TABLE sums (k STRING PRIMARY KEY NOT ENFORCED, a BIGINT, b BIGINT) WITH (
        'merge-engine' = 'aggregation', 'fields.default-aggregate-function' = 'sum', 'changelog-producer' = 'input')`);
    // What a kill between the checkpoint and its commit leaves.
    const killed = scratchFolder();
    const { store } = lake.session.tableContext;
    const create = store.createIfAbsent.bind(store);
    store.createIfAbsent = (path, ...rest) => {
      if (path.endsWith('/sums/snapshot/snapshot-1')) cpSync(folder, killed, { recursive: true });
      return create(path, ...rest);
    };
    await runJob(lake, 'sums', SUMS);
    return killed;
  },
  (folder) => {
    test('a killed job makes the commit that its checkpoint holds, once', async () => {
      const { lake } = await openLakeIn(folder);
      assert.equal((await latestCheckpoint(folder, 'sums')).commits.length, 1);
      assert.deepEqual(await rowsOf(lake, 'SELECT * FROM sums'), []);
      await lake.query(events(['b', 32, 16]));
      await runJob(lake, 'sums', SUMS);
      assert.deepEqual(await rowsOf(lake, 'SELECT * FROM sums'), ['["a",21,3]', '["b",42,3]']);
    });
  },
);

const INBOX = `CREATE TEMPORARY TABLE inbox (k STRING, a BIGINT, b BIGINT) WITH (
  'connector' = 'filesystem', 'path' = '${HERE}/inbox', 'format' = 'csv', 'source.monitor-interval' = '1 s')`;

async function takeFile(folder, name, text) {
  process.chdir(folder);
  mkdirSync('inbox', { recursive: true });
  writeFileSync(`inbox/${name}`, text);
  const { lake } = await openLakeIn(folder);
  await runJob(
    lake,
    'taken',
    'SELECT * FROM inbox',
    `${INBOX}; CREATE TABLE IF NOT EXISTS taken (k STRING, a BIGINT, b BIGINT)`,
  );
  return lake;
}

storedTests(
  'watched-folder',
  async (folder) => void (await takeFile(folder, 'first.csv', 'a,1,2\n')),
  (folder) => {
    test('a job knows the files that it has read', needsHere, async () => {
      const lake = await takeFile(folder, 'second.csv', 'b,3,4\n');
      assert.deepEqual(await rowsOf(lake, 'SELECT * FROM taken'), ['["a",1,2]', '["b",3,4]']);
    });
  },
);
