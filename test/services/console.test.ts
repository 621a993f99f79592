// The console in a real browser, against a real server.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { bundleConsole } from '../../scripts/bundle.ts';
import { backquote } from '../../src/types/data-type.ts';
import { quoteString } from '../../src/types/scalar-text.ts';
import { launchChromium, needsChromium } from '../support/browser.ts';
import { consoleUser } from '../support/console.ts';
import { scratchFolder } from '../support/folders.ts';
import { openServer, READ_ONLY_TOKEN, TOKEN } from '../support/server.ts';
import { eventually } from '../support/waiting.ts';

const counting = (name, end) =>
  `CREATE TEMPORARY TABLE ${name} (n INT) WITH ('connector' = 'datagen',
    'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '${end}');`;

describe('the console', needsChromium, () => {
  const [consoleFolder, elsewhere] = [scratchFolder(), scratchFolder({ 'fleet.db/.keep': '' })];
  let [browser, served, api] = [];
  let users = [];
  const visit = async (fragment = `token=${TOKEN}`, { server } = served) => {
    users.push(await consoleUser(browser, `${server.url}/#${fragment}`));
    return users.at(-1);
  };

  before(async () => {
    await bundleConsole(consoleFolder);
    [browser, served] = await Promise.all([launchChromium(), openServer({ consoleFolder, allowedPaths: [elsewhere] })]);
    api = served.api;
    await api.rows(`
      CREATE TABLE fares (route STRING COMMENT 'Where to', \`day\` INT, pence INT, PRIMARY KEY (route, \`day\`) NOT ENFORCED)
        PARTITIONED BY (\`day\`) WITH ('bucket' = '1');
      INSERT INTO fares VALUES ('mull', 1, 400), ('skye', 2, 700);
      CALL sys.create_tag('default.fares', 'spring');
      CALL sys.create_branch('default.fares', 'summer', 'spring');
      INSERT INTO fares VALUES ('skye', 2, 750);
      INSERT INTO \`fares$branch_summer\` VALUES ('iona', 3, 200);`);
  });
  afterEach(async () => {
    const problems = users.flatMap((user) => user.problems);
    await Promise.all(users.map(({ page }) => page.context().close()));
    users = [];
    assert.deepEqual(problems, []);
  });
  after(() => browser?.close());

  test('asks for the token, keeps it out of the address, and forgets it on signing out', async () => {
    const { page, click, sees } = await visit('/jobs');
    for (const [token, text] of [
      ['guess', 'does not take this token'],
      [TOKEN, 'No jobs yet'],
    ]) {
      await page.getByLabel('Token').fill(token);
      await click('Sign in');
      await sees(text);
    }
    await click('Sign out');
    await page.getByLabel('Token').waitFor();
    assert.ok(!(await page.evaluate('JSON.stringify(localStorage)')).includes(TOKEN));

    const linked = await visit();
    await linked.sees('Results appear here');
    assert.equal(linked.page.url(), `${served.server.url}/#/`);
  });

  test('runs a selection or one statement, marks an error where it is, and remembers what ran', async () => {
    const { page, click, write, run, rows, sees } = await visit();
    await write("SELECT 'one';\nSELECT 'two'; SELECT pense FROM fares;");
    await page.keyboard.press('Control+Home');
    await page.keyboard.press('Control+Shift+Enter');
    await eventually(rows, [['one']]);
    await page.keyboard.press('Control+End');
    await page.keyboard.press('Shift+Home');
    await click('Run selection');
    await sees("Line 2, column 22: there is no column 'pense'");
    await eventually(() => page.locator('.cm-lintRange-error').allTextContents(), ['pense']);
    await eventually(rows, [['two']]);

    await run("SET 'my.password' = 'hunter2'");
    assert.ok(!(await page.evaluate('JSON.stringify(localStorage)')).includes('hunter2'));
    await page.reload();
    await click('History');
    await page.locator('.history-entry', { hasText: "SELECT 'one';" }).click();
    await click('Run');
    await eventually(rows, [['one']]);
  });

  test('completes tables, columns and procedures', async () => {
    const { page, write, editor } = await visit();
    for (const [given, typed, completed] of [
      ['SELECT * FROM ', 'far', 'SELECT * FROM fares'],
      ['SELECT * FROM lake.`default`.fares f WHERE f.', 'd', 'SELECT * FROM lake.`default`.fares f WHERE f.day'],
      ['CALL sys.', 'fast_', 'CALL sys.fast_forward'],
    ]) {
      await write(given);
      await page.keyboard.type(typed);
      await page.locator('.cm-tooltip-autocomplete').getByRole('option').first().click();
      await eventually(() => editor().textContent(), completed);
    }
  });

  test('holds 100,000 rows with few in the page, and sorts, filters, copies, charts and downloads them', async () => {
    const { page, click, run, rows, sees } = await visit();
    await run(`${counting('ticks', 100_050)} SELECT n, 'row ' || CAST(n AS STRING) AS name FROM ticks ORDER BY n`);
    await sees('The first 100,000 rows');
    await page.getByRole('gridcell', { name: 'row 2', exact: true }).click();
    await page.keyboard.press('Control+End');
    await eventually(async () => (await rows()).at(-1), ['100000', 'row 100000']);
    assert.ok((await rows()).length < 60);
    for (const key of ['Shift+ArrowUp', 'Shift+ArrowLeft', 'Control+c']) await page.keyboard.press(key);
    assert.equal(await page.evaluate('navigator.clipboard.readText()'), '99999\trow 99999\n100000\trow 100000');

    await page.getByPlaceholder('Filter rows').fill('ROW 1000');
    await page.getByTitle('n INT').dblclick();
    await eventually(async () => (await rows()).slice(0, 2).map(([n]) => n), ['100000', '10009']);
    await click('Chart');
    await page.locator('.u-over').hover({ position: { x: 1, y: 20 } });
    await eventually(() => page.locator('.u-value').allTextContents(), ['row 1000', '1000']);

    const [download] = await Promise.all([page.waitForEvent('download'), click('CSV')]);
    const lines = readFileSync(await download.path(), 'utf8')
      .trimEnd()
      .split('\n');
    assert.deepEqual([lines.length, lines[0], lines.at(-1)], [100_051, 'n,name', '100050,row 100050']);
  });

  test('follows a table live, also from another page, until it is cancelled', async () => {
    await api.rows('CREATE TABLE tides (port STRING PRIMARY KEY NOT ENFORCED, cm INT)');
    await api.rows("INSERT INTO tides VALUES ('oban', 1), ('wick', 2)");
    const { click, go, follow, rows, sees } = await visit();
    await go('/catalogs/lake/default/tides');
    await click('Follow live');
    await eventually(
      async () => (await rows()).sort(),
      [
        ['oban', '1'],
        ['wick', '2'],
      ],
    );
    await follow('Jobs');
    await api.rows("INSERT INTO tides VALUES ('oban', 5); DELETE FROM tides WHERE port = 'wick'");
    await follow('SQL');
    await eventually(rows, [['oban', '5']]);
    await click('Changes');
    await eventually(async () => (await rows()).slice(0, 3).map(([kind]) => kind), ['-D', '+U', '-U']);
    await click('Cancel');
    await sees('Cancelled after');
    assert.match(await api.text('GET /metrics'), /http_running_queries 0/);
  });

  test("shows a table's definition, past, branches and files, and the doctor's advice", async () => {
    const { page, click, go, follow, rows, sees } = await visit();
    const fares = async () => (await rows()).map(([route, , pence]) => `${route} ${pence}`).sort();
    await page.getByRole('navigation', { name: 'Explorer' }).getByRole('link', { name: 'fares' }).click();
    await sees('Where to');
    await sees('PARTITIONED BY (`day`)');
    await follow('Data');
    await eventually(fares, ['mull 400', 'skye 750']);
    await follow('History');
    await follow('Snapshot 1');
    await eventually(fares, ['mull 400', 'skye 700']);
    await follow('Files');
    const buckets = async () =>
      (await page.locator('.bucket').allTextContents()).map((text) => /.*files?/.exec(text)[0]);
    await eventually(buckets, ['day=1bucket 01 file', 'day=2bucket 01 file']);
    await page.getByLabel('As of').selectOption('The latest snapshot');
    await eventually(buckets, ['day=1bucket 01 file', 'day=2bucket 02 files']);
    await follow('History');
    await page.locator('.timeline').getByRole('link', { name: 'summer' }).click();
    await follow('Data');
    await eventually(fares, ['iona 200', 'mull 400', 'skye 700']);

    await api.rows('CREATE TABLE leaky AS SELECT 1 AS n');
    await go('/catalogs/lake/default/leaky/doctor');
    await click('Examine the table');
    await sees('The doctor found nothing wrong.');
    const bucket = join(served.warehouse, 'default.db/leaky/bucket-0');
    rmSync(join(bucket, readdirSync(bucket)[0]));
    await click('Examine again');
    await click('Open in the editor');
    await click('Run');
    await sees('Done in');
    assert.deepEqual(await api.rows('SELECT COUNT(*) FROM leaky'), [['0']]);
  });

  test('tests, creates and deletes a catalog', async () => {
    const { page, click, go, follow, sees } = await visit();
    await go('/catalogs');
    await follow('New catalog');
    await page.getByLabel('Name', { exact: true }).fill('north');
    await page.getByLabel(/^warehouse/).fill(scratchFolder());
    await click('Test the connection');
    await page.getByRole('alert').filter({ hasText: '--allow-path' }).waitFor();
    await page.getByLabel(/^warehouse/).fill(elsewhere);
    await click('Another option');
    await page.getByPlaceholder('Option').fill('table-default.bucket');
    await page.getByPlaceholder('Value').fill('2');
    await click('Test the connection');
    await sees(/Connected.*fleet/);
    await click('Create');
    await page.getByRole('region', { name: 'Databases' }).getByRole('link', { name: 'fleet' }).waitFor();
    const north = async () => (await api.call('GET /api/catalogs')).find(({ name }) => name === 'north')?.options;
    assert.equal((await north())['table-default.bucket'], '2');
    await click('Delete');
    await click('Delete', page.getByRole('dialog'));
    await eventually(north, undefined);
  });

  test('checks and deploys a job, shows why it failed, and mends, stops and deletes it', async () => {
    await api.rows("CREATE TABLE texts (t STRING); INSERT INTO texts VALUES ('7')");
    const { page, click, go, write, sees } = await visit();
    const script = (value) =>
      `CREATE TABLE IF NOT EXISTS numbers (n INT);\nINSERT INTO numbers SELECT ${value} FROM texts;`;
    const state = () => page.locator('main header .badge').first().textContent();
    await go('/deploy');
    await page.getByLabel('Name').fill('parse');
    await click('YAML pipeline');
    await write('source:\n  type: mysql\nsinc:\n  type: paimon', 'Definition');
    await click('Deploy');
    await eventually(() => page.locator('.cm-lintRange-error').allTextContents(), ['sinc']);
    await click('SQL');
    await click('Start from an example');
    await click('Check');
    await sees('The job passes the check.');
    await write(script('CAST(t AS INT)'), 'Definition');
    await click('Deploy');
    await page.getByRole('region', { name: 'Tables written' }).getByText('numbers').waitFor();

    await api.rows("INSERT INTO texts VALUES ('seven')");
    await eventually(state, 'failed');
    await page
      .getByRole('alert')
      .filter({ hasText: /seven.*What to do/s })
      .waitFor();
    await click('Edit');
    await write(script('TRY_CAST(t AS INT)'), 'Definition');
    await click('Check and save');
    await sees('cannot resume with this text');
    await api.rows('TRUNCATE TABLE numbers');
    await click('Save and start afresh');
    await click('Save and start afresh', page.getByRole('dialog'));
    await eventually(() => api.rows('SELECT COUNT(*), SUM(n) FROM numbers'), [['2', '7']]);
    await page.getByRole('figure', { name: 'Throughput' }).locator('canvas').waitFor();
    await click('Stop');
    await eventually(state, 'stopped');
    await click('Start afresh');
    await click('Start afresh', page.getByRole('dialog'));
    await eventually(() => api.rows('SELECT COUNT(*) FROM numbers'), [['4']]);
    await click('Delete');
    await click('Delete', page.getByRole('dialog'));
    await sees('No jobs yet');
  });

  test('shows names, comments and values as text', async () => {
    const markup = '<img src=x onerror=alert(1)>';
    const [database, table] = ['50% <b>#1?', `a%20b \`${markup}\``];
    const name = `${backquote(database)}.${backquote(table)}`;
    await api.rows(`CREATE DATABASE ${backquote(database)};
      CREATE TABLE ${name} (${backquote(markup)} STRING COMMENT '<i>c</i>', n INT) COMMENT '<u>t</u>';
      INSERT INTO ${name} VALUES (${quoteString(markup)}, 1)`);
    const { page, click, follow, rows, sees } = await visit();
    await page.getByPlaceholder('Find a table').fill('ONERROR');
    await follow(table);
    await sees('<u>t</u>');
    await sees('<i>c</i>');
    await page.reload();
    await click('Query');
    await eventually(rows, [[markup, '1']]);
    await click('Chart');
    await page.locator('.u-over').hover();
    await eventually(() => page.locator('.u-series').first().textContent(), markup + markup);
    assert.equal(await page.locator('main img').count(), 0);
  });

  test('offers the read-only token no changes, and shows the refusal of one', async () => {
    const { page, go, run, rows, sees } = await visit(`token=${READ_ONLY_TOKEN}`);
    await run('SELECT COUNT(*) FROM fares; DELETE FROM fares');
    await page.getByRole('alert').filter({ hasText: 'read-only' }).waitFor();
    await eventually(rows, [['2']]);
    await go('/catalogs');
    await sees('built in');
    assert.equal(await page.getByRole('link', { name: 'New catalog' }).count(), 0);
  });

  test('outlives a restart of the server, and runs nothing in a session that has lost its temporary tables', async () => {
    const first = await openServer({ consoleFolder });
    const { click, run, rows, sees } = await visit(undefined, first);
    await run('CREATE DATABASE d; USE d; CREATE TABLE t AS SELECT 1 AS n');
    await click('New tab');
    await run('CREATE TEMPORARY VIEW t AS SELECT 2 AS n');
    await first.server.close();
    await run('SELECT n FROM t');
    await sees('No connection');

    const { warehouse, home, server } = first;
    await openServer({ consoleFolder, warehouse, home, port: Number(new URL(server.url).port) });
    await click('Run');
    await sees("This tab's session has ended");
    await click('Query 1');
    await run('SELECT n FROM t');
    await eventually(rows, [['1']]);
  });
});
