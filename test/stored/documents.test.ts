// Catalogs, secrets, views, functions and a server's jobs, as earlier builds saved them.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { functionFolder } from '../../src/catalog/paimon-catalog.ts';
import { recordedRows } from '../support/lake.ts';
import { callRest } from '../support/rest.ts';
import { openServer } from '../support/server.ts';
import { HERE, needsHere, openLakeIn, storedTests } from '../support/stored.ts';
import { eventually } from '../support/waiting.ts';

const serve = (folder) => openServer({ warehouse: `${folder}/warehouse`, home: `${folder}/home` });
const PARTITIONS = '/databases/default/tables/sales/partitions';
const JOB = "SET 'execution.runtime-mode' = 'streaming'; INSERT INTO copies SELECT n FROM sales";

async function begin(folder) {
  process.chdir(folder);
  writeFileSync('twice.mjs', "export default { parameters: ['INT'], returns: 'INT', evaluate: (n) => n * 2 };\n");
  const { lake, server, api } = await serve(folder);
  await lake.secrets.set('archive.path', `${HERE}/archive`);
  await lake.query(`
    CREATE CATALOG archive COMMENT 'Old sales' WITH ('type' = 'paimon', 'warehouse' = '${HERE}/archive', 'table-default.bucket' = '3');
    CREATE TABLE archive.\`default\`.years (y INT PRIMARY KEY NOT ENFORCED);
    CREATE TABLE sales (n INT, shop STRING) PARTITIONED BY (shop);
    CREATE TABLE copies (n INT);
    INSERT INTO sales VALUES (1, 'oban'), (2, 'wick');
    CREATE FUNCTION archive.\`default\`.twice AS '${HERE}/twice.mjs';
    CREATE VIEW large (amount) AS SELECT n FROM sales WHERE n > 1`);
  await callRest(server.url, 'POST /databases/default', { updates: { owner: 'sales' } });
  await callRest(server.url, `POST ${PARTITIONS}/mark`, { specs: [{ shop: 'oban' }] });
  await api.call('POST /api/jobs', { name: 'copy', language: 'sql', text: JOB });
  await api.jobWhen('copy', (job) => job.rows === 2);
  await server.close();
}

storedTests('documents', begin, (folder) => {
  // Functions are saved for a database's real path, which copying the fixture has changed.
  const functions = functionFolder('home', realpathSync(`${folder}/archive/default.db`));
  renameSync(`${folder}/home/functions/${readdirSync(`${folder}/home/functions`)[0]}`, `${folder}/${functions}`);

  test('a catalog, a secret, a view and a function open', needsHere, async () => {
    process.chdir(folder);
    const { lake } = await openLakeIn(folder);
    assert.deepEqual(await lake.session.secrets.resolve({ path: '${secret_values.archive.path}' }), {
      path: `${HERE}/archive`,
    });
    assert.deepEqual(await recordedRows(lake, 'SELECT archive.`default`.twice(amount) FROM large'), ['[4]']);
    assert.match(JSON.stringify(await lake.query('SHOW CREATE CATALOG archive')), /Old sales.*table-default\.bucket/);
    assert.deepEqual(await recordedRows(lake, 'USE CATALOG archive; SHOW TABLES'), ['["years"]']);
  });

  test("a server resumes its job, and has the REST catalog's options and marks", async () => {
    const { events } = JSON.parse(readFileSync(`${folder}/warehouse/.server/events/copy.json`, 'utf8'));
    const { lake, server, api } = await serve(folder);
    await lake.query("INSERT INTO sales VALUES (4, 'oban')");
    await eventually(() => recordedRows(lake, 'SELECT n FROM copies ORDER BY n'), ['[1]', '[2]', '[4]']);
    const job = await api.call('GET /api/jobs/copy');
    assert.equal(job.text, JOB);
    assert.deepEqual(job.events.at(-1), events.at(-1));
    assert.deepEqual((await callRest(server.url, 'GET /databases/default')).options, { owner: 'sales' });
    const { partitions } = await callRest(server.url, `GET ${PARTITIONS}`);
    assert.deepEqual(
      partitions.filter(({ done }) => done).map(({ spec }) => spec),
      [{ shop: 'oban' }],
    );
    await server.close();
  });

  test('what a newer release has written is refused as that, and left alone', needsHere, async () => {
    process.chdir(folder);
    const newer = '{"version":99,"shape":null}';
    const job = `${folder}/warehouse/.jobs/${readdirSync(`${folder}/warehouse/.jobs`)[0]}`;
    const { lake } = await openLakeIn(folder);
    for (const [path, use] of [
      [`${functions}/twice.json`, () => lake.query('SELECT archive.`default`.twice(1)')],
      ['home/catalogs/archive.json', () => lake.query('USE CATALOG archive')],
      ['home/secrets/archive.path.json', () => lake.session.secrets.resolve({ path: '${secret_values.archive.path}' })],
      ['warehouse/default.db/.views/large.json', () => lake.query('SELECT * FROM large')],
    ]) {
      writeFileSync(`${folder}/${path}`, newer);
      await assert.rejects(use, {
        kind: 'unsupported',
        message: new RegExp(`version 99 of .*${path}.*a newer Lochan`),
      });
    }
    for (const path of [`${job}/checkpoint-999`, `${folder}/warehouse/.server/jobs/copy.json`]) {
      writeFileSync(path, newer);
      const { api, server } = await serve(folder);
      const failed = await api.jobWhen('copy', ({ state }) => state === 'failed');
      assert.ok(JSON.stringify(failed).includes(`${path} is not supported; a newer Lochan`));
      await server.close();
      assert.equal(readFileSync(path, 'utf8'), newer);
    }
  });
});
