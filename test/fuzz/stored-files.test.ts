// Each kind of file that Lochan keeps is damaged in turn, and then used as a user would.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { test } from 'node:test';
import { CheckpointLog } from '../../src/jobs/checkpoint.ts';
import { Lease } from '../../src/jobs/lease.ts';
import { LocalStore } from '../../src/storage/local-store.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { assertReadOrRefused, damagedCopies, mistypedCopies, names } from '../support/damage.ts';
import { scratchFolder } from '../support/folders.ts';
import { openLake } from '../support/lake.ts';
import { filesBelow } from '../support/metadata.ts';
import { openStreamingLake } from '../support/streaming-lake.ts';

const { lake, warehouse, home } = await openLake();
await lake.query(`
  CREATE TABLE t (k INT, p STRING, a ARRAY<DECIMAL(5, 2)>, PRIMARY KEY (p, k) NOT ENFORCED) PARTITIONED BY (p)
    WITH ('deletion-vectors.enabled' = 'true', 'bucket' = '-1');
  INSERT INTO t VALUES (1, 'a', ARRAY[1.5]), (2, 'a', NULL), (3, 'a', ARRAY[2, 3]);
  DELETE FROM t WHERE k = 2;
  CALL sys.create_tag('default.t', 'kept');
  CALL sys.reset_consumer('default.t', 'reader', 1)`);
const folder = `${warehouse}/default.db/t`;
const bothWays = (bytes) => [...damagedCopies(bytes, 20), ...mistypedCopies(bytes)];
const flipped = (bytes) => damagedCopies(bytes, 30);

const READ = 'SELECT * FROM t WHERE k > 0';
const TABLE_FILES = {
  schema: [/schema-0/, bothWays, READ],
  snapshot: [/snapshot-\d/, bothWays, READ],
  tag: [/tag-kept/, flipped, "SELECT * FROM t /*+ OPTIONS('scan.tag-name' = 'kept') */"],
  consumer: [/consumer-reader/, bothWays, 'SELECT * FROM `t$consumers`'],
  'data file': [/\.parquet$/, flipped, READ],
  index: [
    /\/index-[^/]*$(?<!manifest[^/]*)/,
    (bytes) => damagedCopies(bytes, 15),
    `${READ}; INSERT INTO t VALUES (1, 'a', NULL)`,
  ],
};

let tables = 0;
for (const [kind, [pattern, copiesOf, sql]] of Object.entries(TABLE_FILES)) {
  test(`a table with a damaged ${kind} is read or refused`, async () => {
    const paths = filesBelow(folder)
      .filter((path) => pattern.test(path))
      .sort();
    const damaged = kind === 'snapshot' ? paths.slice(-1) : paths;
    const trials = damaged.flatMap((path) => copiesOf(readFileSync(path)).map((bytes) => [path, bytes]));
    let name = '';
    // A new name for each trial, as files are cached by their paths.
    const use = ([path, bytes]) => {
      name = `copy${tables++}`;
      cpSync(folder, `${warehouse}/default.db/${name}`, { recursive: true });
      writeFileSync(`${warehouse}/default.db/${name}/${relative(folder, path)}`, bytes);
      return lake.query(sql.replace(/\bt\b/g, name));
    };
    const isClear = (error) =>
      error.kind === 'unsupported' || names(name)(error) || /column 'k'|^option '|data-.*\.parquet/.test(error.message);
    await assertReadOrRefused(trials, use, isClear);
  });
}

async function assertSurvives(path, copiesOf, use, isClear = names(path)) {
  const intact = readFileSync(path);
  const attempt = (bytes) => {
    writeFileSync(path, bytes);
    return use();
  };
  await assertReadOrRefused(copiesOf(intact), attempt, isClear);
  await attempt(intact);
}

test('a damaged catalog, view, function or secret is used or refused', async () => {
  const module = `${scratchFolder({ 'f.mjs': "export const f = { parameters: ['INT'], returns: 'INT', evaluate: () => 1 };" })}/f.mjs`;
  await lake.secrets.set('folder', scratchFolder());
  await lake.query(`CREATE CATALOG saved COMMENT 'c' WITH ('type' = 'generic_in_memory', 'default-database' = 'd');
    CREATE CATALOG hidden WITH ('type' = 'paimon', 'warehouse' = '\${secret_values.folder}');
    CREATE VIEW v (n) COMMENT 'c' AS SELECT k FROM t;
    CREATE FUNCTION f AS '${module}#f'`);
  const uses = {
    'saved.json': 'SHOW CREATE CATALOG saved; USE CATALOG saved; USE CATALOG lake',
    'v.json': 'SHOW CREATE VIEW v; DESCRIBE v',
    'f.json': 'SELECT f(1)',
  };
  const fileOf = (name) =>
    [...filesBelow(home), ...filesBelow(`${warehouse}/default.db/.views`)].find((path) => path.endsWith(`/${name}`));
  for (const [name, sql] of Object.entries(uses)) {
    // A well-formed file with other text in it is another definition, and gets a statement's usual errors.
    const isClear = (error) => error.kind !== 'corrupt' || names(fileOf(name))(error);
    await assertSurvives(fileOf(name), bothWays, () => lake.query(sql), isClear);
  }
  const resolve = () =>
    lake.session.secrets
      .resolve({ key: '${secret_values.folder}' })
      .then(({ key }) => assert.doesNotMatch(key, /^(null|-1|\[object|$)/));
  await assertSurvives(fileOf('folder.json'), (bytes) => [...mistypedCopies(bytes)], resolve);
});

test('a damaged checkpoint, state file or list of read files stops its job, which then resumes from a backup', async () => {
  const { lake, warehouse, catchUp, rows } = await openStreamingLake();
  const input = scratchFolder({ 'a.csv': '1\n2\n2\n', 'b.csv': '2\n' });
  await lake.query('CREATE TABLE counts (n INT PRIMARY KEY NOT ENFORCED, c BIGINT)');
  const run = () =>
    catchUp(`CREATE TEMPORARY TABLE IF NOT EXISTS lines (n INT)
      WITH ('connector' = 'filesystem', 'path' = '${input}', 'format' = 'csv', 'source.monitor-interval' = '1 s');
      INSERT INTO counts SELECT n, COUNT(*) FROM lines GROUP BY n`);
  await run();
  const jobFile = (pattern) => filesBelow(`${warehouse}/.jobs`).findLast((path) => pattern.test(path));
  for (const pattern of [/\.parquet$/, /\/files-/]) {
    await assertSurvives(jobFile(pattern), (bytes) => damagedCopies(bytes, 8), run);
    assert.deepEqual(await rows('SELECT * FROM counts'), ['[1,1]', '[2,3]']);
  }
  const jobFolder = jobFile(/checkpoint-/).replace(/\/checkpoint-.*/, '');
  const saved = async () => (await CheckpointLog.open(new LocalStore(), jobFolder)).latest;
  const intact = await saved();
  const newest = Math.max(...filesBelow(jobFolder).map((path) => Number(/checkpoint-(\d+)$/.exec(path)?.[1] ?? 0)));
  const compare = async () => assert.deepEqual(await saved(), intact);
  await assertSurvives(`${jobFolder}/checkpoint-${newest}`, (bytes) => damagedCopies(bytes, 300), compare);
});

test('a damaged lease holds nobody back', async () => {
  const folder = scratchFolder();
  const [store, ago] = [new LocalStore(), { ...systemEnvironment, now: () => 0 }];
  await new Lease(store, ago, folder).take();
  for (const bytes of bothWays(readFileSync(`${folder}/lease`))) {
    writeFileSync(`${folder}/lease`, bytes);
    assert.equal(typeof (await new Lease(store, systemEnvironment, folder).isHeld()), 'boolean');
  }
});
