import assert from 'node:assert/strict';
import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { parse } from 'yaml';
import { stowSecrets } from '../../src/server/jobs/stow-secrets.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { scratchFolder } from '../support/folders.ts';
import { openServer, TOKEN } from '../support/server.ts';

const shared = await openServer();

const copying = (from: string, to: string) => `CREATE TABLE ${to} (n INT);\nINSERT INTO ${to} SELECT n FROM ${from};`;
const deploy = (api, name: string, text: string, more = {}) =>
  api.call('POST /api/jobs', { name, language: 'sql', text, ...more });
const numbers = async (api, table: string) => (await api.rows(`SELECT n FROM ${table} ORDER BY n`)).join(' ');
const withRows = (count: number) => (job) => job.rows >= count;
const inState = (state: string) => (job) => job.state === state;

test('a job is deployed, stopped, changed, resumed and deleted, and copies each row once', async () => {
  const { api, reader } = shared;
  await api.rows('CREATE TABLE a (n INT); INSERT INTO a VALUES (1), (2)');
  const text = copying('a', 'b');
  await deploy(api, 'copy', text);
  const running = await reader.jobWhen('copy', withRows(2));
  assert.deepEqual([running.state, running.kind, running.text], ['running', 'sql', '']);
  assert.deepEqual(
    running.sinks.map(({ table, rows }) => [table, rows]),
    [['lake.default.b', 2]],
  );
  assert.match(await reader.text('GET /metrics'), /^lochan_job_rows_total\{name="copy"\} 2$/m);
  for (const [route, body] of [
    ['POST /api/jobs', { name: 'copy', language: 'sql', text }],
    ['PUT /api/jobs/copy', { text }],
    ['POST /api/jobs/copy/resume'],
  ])
    assert.equal((await api.refusal(route, body)).status, 409, route);

  assert.equal((await api.call('POST /api/jobs/copy/stop')).state, 'stopped');
  await api.rows('INSERT INTO a VALUES (3)');
  assert.equal((await api.call('PUT /api/jobs/copy', { text: `-- Again.\n${text}` })).text, `-- Again.\n${text}`);
  await api.call('POST /api/jobs/copy/resume');
  await api.jobWhen('copy', withRows(3));
  assert.equal(await numbers(api, 'b'), '1 2 3');

  await api.call('DELETE /api/jobs/copy');
  assert.equal((await api.refusal('GET /api/jobs/copy')).status, 404);
  assert.match(
    (await api.refusal('POST /api/jobs', { name: 'copy', language: 'sql', text })).message,
    /already exists/,
  );
  await deploy(api, 'copy', 'INSERT INTO b SELECT n FROM a');
  await api.jobWhen('copy', ({ caughtUp }) => caughtUp);
  assert.equal(await numbers(api, 'b'), '1 2 3');
  await api.call('DELETE /api/jobs/copy?forget=true');
  assert.ok(!readdirSync(`${shared.warehouse}/.jobs`).includes('copy'));
});

test('a check tries the whole script, and leaves nothing behind', async () => {
  const { api, warehouse, home } = await openServer();
  const text = `CREATE CATALOG other WITH ('type' = 'paimon', 'warehouse' = '${warehouse}/other');
    USE CATALOG other; CREATE DATABASE shop; USE shop;
    CREATE TABLE raw_rows (n INT); CREATE VIEW odd AS SELECT n FROM raw_rows WHERE n % 2 = 1;
    CREATE TABLE lake.\`default\`.kept AS SELECT * FROM odd;
    CREATE TABLE sums (k INT PRIMARY KEY NOT ENFORCED, n INT);
    INSERT INTO sums SELECT 1, SUM(n) FROM lake.\`default\`.kept`;
  assert.deepEqual((await api.call('POST /api/job-checks', { name: 'two', language: 'sql', text })).plan, [
    'create the table other.shop.raw_rows',
    'create the table lake.default.kept',
    'write to lake.default.kept',
    "keep its checkpoint under the name 'two'",
    'create the table other.shop.sums',
    'write to other.shop.sums',
    "keep its checkpoint under the name 'two#2'",
  ]);
  assert.deepEqual([readdirSync(warehouse), readdirSync(home)], [[], []]);

  await deploy(api, 'two', text);
  await api.jobWhen('two', inState('running'));
  await api.rows('INSERT INTO other.shop.raw_rows VALUES (1), (2), (3)');
  await api.jobWhen('two', withRows(5));
  await api.rows("STOP JOB 'two#2'");
  await api.jobWhen('two', inState('stopped'));
  await api.call('POST /api/jobs/two/resume');
  await api.rows('INSERT INTO other.shop.raw_rows VALUES (5)');
  await api.jobWhen('two', withRows(7));
  assert.equal(await numbers(api, 'other.shop.sums'), '9');
});

test('a check leaves a REST catalog as it is', async () => {
  const { api, server } = await openServer();
  const options = { type: 'paimon', metastore: 'rest', uri: server.url, token: TOKEN, warehouse: 'lake' };
  await api.call('POST /api/catalogs', { name: 'served', options });
  await api.rows('CREATE TABLE a (n INT)');
  const text = `USE CATALOG served; CREATE DATABASE d; CREATE VIEW v AS SELECT * FROM a; ${copying('v', 'd.b')}`;
  const { plan } = await api.call('POST /api/job-checks', { name: 'j', language: 'sql', text });
  assert.equal(plan[1], 'write to served.d.b');
  assert.deepEqual(await api.rows('USE CATALOG served; SHOW DATABASES; SHOW TABLES'), [['default'], ['a']]);
});

test('a job with a mistake, or with what must not be repeated, is refused at its line', async () => {
  const { api } = shared;
  await api.rows('CREATE TABLE src (n INT); CREATE TABLE dst (n INT)');
  const problems = {
    'INSERT INTO dst SELECT m FROM src': /no column 'm'/,
    'INSERT INTO dst SELEC 1': /SELEC/,
    'INSERT INTO dst VALUES (1)': /reads no stream/,
    "SET 'execution.runtime-mode' = 'batch'; INSERT INTO dst SELECT * FROM src": /batch mode/,
    'DROP TABLE dst': /this DROP statement/,
    'CREATE OR REPLACE TABLE dst AS SELECT * FROM src': /replaces a table/,
    'SELECT * FROM src': /a query/,
  };
  for (const [line, problem] of Object.entries(problems)) {
    const text = `CREATE TABLE never (n INT);\n${line}`;
    const { status, message, position } = await api.refusal('POST /api/jobs', { name: 'bad', language: 'sql', text });
    assert.match(message, problem);
    assert.deepEqual([status, position.line], [400, 2]);
  }
  const refused = (name, language, text) => api.refusal('POST /api/jobs', { name, language, text });
  assert.match((await refused('bad', 'sql', '-- nothing')).message, /starts no job/);
  assert.match((await refused('../up', 'sql', '')).message, /a job's name/);
  assert.equal((await refused('bad', 'yaml', 'sink:\n  type: paimon\nsource:\n  type: mysq')).position.line, 4);
  assert.equal((await api.refusal('GET /api/jobs/bad')).status, 404);
  assert.match((await api.failure('DESCRIBE never')).message, /does not exist/);
});

test('a job that fails says what to do, and the others go on', async () => {
  const { api } = shared;
  await api.rows("CREATE TABLE texts (s STRING); INSERT INTO texts VALUES ('1')");
  await deploy(api, 'strict', 'CREATE TABLE parsed (n INT); INSERT INTO parsed SELECT CAST(s AS INT) FROM texts');
  await deploy(api, 'beside', 'CREATE TABLE lengths (n INT); INSERT INTO lengths SELECT CHAR_LENGTH(s) FROM texts');
  await api.jobWhen('strict', withRows(1));
  await api.rows("INSERT INTO texts VALUES ('two')");
  const { lastError, restarts } = await api.jobWhen('strict', inState('failed'));
  assert.match(lastError.message, /two/);
  assert.deepEqual([lastError.kind, restarts], ['invalid', 0]);
  await api.rows("INSERT INTO texts VALUES ('33')");
  assert.equal((await api.jobWhen('beside', withRows(3))).state, 'running');

  const text = 'INSERT INTO parsed SELECT DISTINCT CHAR_LENGTH(s) FROM texts';
  const refusal = await api.refusal('PUT /api/jobs/strict', { text });
  assert.deepEqual([refusal.status, refusal.start], [409, { fresh: true }]);
  const saved = (await api.call('GET /api/jobs/strict')).text;
  assert.equal((await api.call('PUT /api/jobs/strict', { text: `-- The same query.\n${saved}` })).state, 'failed');
  await api.rows('TRUNCATE TABLE parsed');
  await api.call('PUT /api/jobs/strict', { text, ...refusal.start });
  await api.jobWhen('strict', ({ caughtUp }) => caughtUp);
  assert.equal(await numbers(api, 'parsed'), '1 2 3');
  for (const name of ['strict', 'beside']) await api.call(`DELETE /api/jobs/${name}`);
  const successor = { name: 'beside', language: 'sql', text };
  for (const route of ['POST /api/job-checks', 'POST /api/jobs'])
    assert.deepEqual((await api.refusal(route, successor)).start, { fresh: true });
});

test('a passing fault is tried again, ever more slowly, and a new start is made only once', async () => {
  const pauses = [];
  const sleep = (millis, signal) => {
    if (millis >= 1000) pauses.push(millis);
    return systemEnvironment.sleep(Math.min(millis, 20), signal);
  };
  const { api, warehouse } = await openServer({ environment: { ...systemEnvironment, sleep, random: () => 0 } });
  await api.rows('CREATE TABLE a (n INT); INSERT INTO a VALUES (1)');
  await deploy(api, 'copy', copying('a', 'b'), { fresh: true });
  await api.jobWhen('copy', withRows(1));
  const bucket = `${warehouse}/default.db/b/bucket-0`;
  renameSync(bucket, `${bucket}-away`);
  writeFileSync(bucket, 'in the way');
  await api.rows('INSERT INTO a VALUES (2)');
  const { lastError } = await api.jobWhen('copy', ({ restarts }) => restarts >= 8);
  assert.match(lastError.remedy, /by itself/);
  assert.deepEqual(
    pauses.slice(0, 8),
    [1, 2, 4, 8, 16, 32, 60, 60].map((seconds) => seconds * 1000),
  );
  renameSync(bucket, `${scratchFolder()}/gone`);
  renameSync(`${bucket}-away`, bucket);
  await api.jobWhen('copy', withRows(2));
  assert.equal(await numbers(api, 'b'), '1 2');
});

test('after a restart each job is as it was left, whatever became of the others', async () => {
  const { api, server, warehouse, home } = await openServer();
  await api.rows('CREATE TABLE a (n INT); INSERT INTO a VALUES (1)');
  const bounded =
    "CREATE TEMPORARY TABLE g (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '1', 'rows-per-second' = '1');";
  await deploy(api, 'going', copying('a', 'b'), { fresh: true });
  await deploy(api, 'resting', copying('a', 'c'));
  await deploy(api, 'ended', bounded + copying('g', 'd'));
  await api.call('POST /api/jobs/resting/stop');
  await api.jobWhen('ended', inState('finished'));
  await api.jobWhen('going', withRows(1));
  await server.close();
  writeFileSync(`${warehouse}/.server/jobs/broken.json`, '{"version":');

  const next = await openServer({ warehouse, home });
  await next.api.rows('INSERT INTO a VALUES (2)');
  const { events } = await next.api.jobWhen('going', withRows(1));
  assert.deepEqual(
    events.map(({ message }) => message),
    ['starting', 'stopped', 'starting from the beginning'],
  );
  assert.equal(await numbers(next.api, 'b'), '1 2');
  const listed = (await next.api.call('GET /api/jobs')).map(({ name, state }) => `${name} ${state}`);
  assert.deepEqual(listed, ['broken failed', 'ended finished', 'going running', 'resting stopped']);
  assert.match((await next.api.call('GET /api/jobs/broken')).lastError.message, /is damaged/);
  await next.api.call('DELETE /api/jobs/broken');
  assert.ok(!readdirSync(`${warehouse}/.server/jobs`).includes('broken.json'));
});

test("a statement's job is listed and can be stopped, and takes no deployed job's checkpoint", async () => {
  const { api } = shared;
  await api.rows('CREATE TABLE x (n INT); CREATE TABLE y (n INT); INSERT INTO x VALUES (1)');
  const insert = 'INSERT INTO y SELECT * FROM x';
  const { job } = (await api.events(insert, { streaming: true })).at(-2);
  assert.equal((await api.jobWhen(job, withRows(1))).kind, 'statement');
  assert.equal((await api.call(`POST /api/jobs/${job}/stop`)).state, 'stopped');
  assert.match((await api.refusal(`POST /api/jobs/${job}/resume`)).message, /deploy it/);

  const named = `SET 'pipeline.name' = '${job}'; ${insert}`;
  await deploy(api, 'heir', named);
  await api.jobWhen('heir', ({ caughtUp }) => caughtUp);
  assert.equal(await numbers(api, 'y'), '1');
  await api.call('POST /api/jobs/heir/stop');
  assert.match((await api.failure(insert, { streaming: true })).message, /deployed job 'heir'/);
  assert.equal((await api.refusal('POST /api/jobs', { name: 'rival', language: 'sql', text: named })).status, 409);
});

test('the secrets in a text move to the store, however they are spelt', async () => {
  const { secrets } = shared.lake.session;
  const yaml = [
    "plain:\n  password: one's # kept",
    'flow: {name: &shared "t w o", token: *shared, secret: \'three\'}',
    'block:\n  password: |\n    four\n    five\n  next: here',
    'other:\n  url: https://me:six@host/\n  password: ${given}\n  api-key:\n',
  ].join('\n');
  const stowed = await stowSecrets(secrets, { name: 'a.b', language: 'yaml', text: yaml });
  assert.doesNotMatch(stowed, /one|t w o|three|four|five|six/);
  const [before, after] = [yaml, stowed].map((text) => parse(text, { schema: 'failsafe' }));
  for (const key of ['plain', 'flow', 'block']) assert.deepEqual(await secrets.resolve(after[key]), before[key]);
  assert.equal(after.other.password, '${given}');
  assert.equal(await stowSecrets(secrets, { name: 'a.b', language: 'yaml', text: yaml }), stowed);

  const sql = await stowSecrets(secrets, {
    name: 'j',
    language: 'sql',
    text: "WITH ('password' = 'it''s', 'user' = 'me')",
  });
  assert.equal(sql, "WITH ('password' = '${secret_values.jobs.j.password}', 'user' = 'me')");
  assert.equal(JSON.parse(readFileSync(`${shared.home}/secrets/jobs.j.password.json`, 'utf8')).value, "it's");
});
