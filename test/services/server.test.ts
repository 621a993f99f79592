// `lochan serve` as a process, with a pipeline from a real MySQL.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { get } from 'node:https';
import { describe, test } from 'node:test';
import { createConnection } from 'mysql2/promise';
import { missingPrograms } from '../../scripts/peers/programs.ts';
import { startServeProcess } from '../../scripts/serve-process.ts';
import { withOptions } from '../../scripts/statements.ts';
import { projectPath, scratchFolder } from '../support/folders.ts';
import { loginOf, needsMysql, pipelineFrom, sharedMysql } from '../support/mysql.ts';
import { needs } from '../support/needs.ts';
import { apiClient, openServer, TOKEN } from '../support/server.ts';

const CLI = ['--import', 'tsx', projectPath('src/cli/main.ts')];

describe('a deployed pipeline', needsMysql, () => {
  const mysql = sharedMysql();
  const totals = (table: string) => `SELECT COUNT(*), SUM(id) FROM shop.${table}`;

  test('is checked against its source, outlives kill -9, and stops cleanly at SIGTERM', async () => {
    await mysql.query(`CREATE DATABASE shop; USE shop; CREATE TABLE orders (id INT PRIMARY KEY, note TEXT);
      INSERT INTO orders VALUES (1, 'a'), (2, 'b'); CREATE USER weak IDENTIFIED BY 'weak-password'; GRANT SELECT ON shop.* TO weak`);
    const [warehouse, home] = [scratchFolder(), scratchFolder()];
    const serve = () =>
      startServeProcess([...CLI, 'serve', '-w', warehouse], { LOCHAN_HOME: home, LOCHAN_TOKEN: TOKEN });
    const job = (options = {}) => ({
      name: 'shop',
      language: 'yaml',
      text: pipelineFrom(mysql, warehouse, { 'server-id': 7, ...options }),
    });
    const first = await serve();
    try {
      assert.equal(first.token, undefined);
      const api = apiClient(first.url);
      for (const [options, problem] of [
        [{ password: 'mistaken' }, /denied|refus/i],
        [{ tables: 'shop.order' }, /match/],
        [{ username: 'weak', password: 'weak-password' }, /REPLICATION/],
      ])
        assert.match((await api.refusal('POST /api/jobs', job(options))).message, problem);
      const { text } = await api.call('POST /api/jobs', job());
      assert.match(text, /password: '\$\{secret_values\.jobs\.shop\.password\}'/);
      await api.jobWhen('shop', ({ rows }) => rows === 2);
      assert.equal((await api.call('POST /api/job-checks', job())).plan[0], 'copy shop.orders to shop.orders');

      await mysql.query(
        'USE shop; ALTER TABLE orders ADD n INT; ALTER TABLE orders DROP note; INSERT INTO orders VALUES (3, 3)',
      );
      const { events, sinks, restarts } = await api.jobWhen('shop', ({ rows }) => rows === 3);
      assert.deepEqual(
        events.flatMap(({ schemaChange }) => schemaChange ?? []),
        ['ignored', 'applied'],
      );
      assert.doesNotMatch(JSON.stringify(events), /reconnect/);
      assert.deepEqual([sinks[0].table, sinks[0].rows, restarts], ['shop.orders', 3, 0]);
      await mysql.query('INSERT INTO shop.orders VALUES (4, 4)');
    } finally {
      await first.stop('SIGKILL');
    }

    await mysql.query('INSERT INTO shop.orders VALUES (5, 5)');
    const second = await serve();
    try {
      const api = apiClient(second.url);
      const { events } = await api.jobWhen('shop', ({ caughtUp, rows }) => caughtUp && rows > 0);
      assert.equal(events.filter(({ schemaChange }) => schemaChange).length, 2);
      assert.deepEqual(await api.rows(totals('orders')), [['5', '15']]);
      let [stopped, last] = [undefined, undefined];
      for await (last of api.follow('SELECT * FROM shop.orders', { streaming: true }))
        stopped ??= second.stop('SIGTERM');
      assert.deepEqual([last.error.message, await stopped], ['the server is stopping', 0]);
    } finally {
      await second.stop('SIGKILL');
    }
    assert.ok(!existsSync(`${warehouse}/.jobs/shop/lease`));
    assert.equal(second.log.map((line) => JSON.parse(line)).at(-1).msg, 'stopped');
    const saved = readFileSync(`${warehouse}/.server/jobs/shop.json`, 'utf8');
    assert.equal(JSON.parse(saved).state, 'running');
    assert.doesNotMatch([saved, ...first.log, ...second.log].join(), /mistaken|weak-password/);
    assert.ok(!saved.includes(`password: ${mysql.password}`));
  });

  test('has not caught up while its source is out of reach, and reloads a table when asked', async () => {
    await mysql.query('CREATE TABLE shop.items (id INT PRIMARY KEY); INSERT INTO shop.items VALUES (1)');
    const { api, warehouse } = await openServer();
    const text = pipelineFrom(mysql, warehouse, { tables: 'shop.items' });
    await api.call('POST /api/jobs', { name: 'items', language: 'yaml', text });
    await api.jobWhen('items', ({ rows, caughtUp }) => rows === 1 && caughtUp);
    const restarted = mysql.restart();
    assert.equal((await api.jobWhen('items', ({ caughtUp }) => !caughtUp)).state, 'running');
    await restarted;
    await api.jobWhen('items', ({ caughtUp, lagMillis }) => caughtUp && lagMillis === 0);

    await api.call('POST /api/jobs/items/stop');
    await api.rows('INSERT INTO shop.items VALUES (99)');
    await api.call('POST /api/jobs/items/resume', { reload: ['shop.items'] });
    await api.jobWhen('items', ({ rows, caughtUp }) => rows === 2 && caughtUp);
    assert.deepEqual(await api.rows(totals('items')), [['1', '1']]);

    await api.call('POST /api/jobs/items/stop');
    const filtered = `${text}\ntransform:\n  - source-table: shop.items\n    filter: id > 1\n`;
    const { start } = await api.refusal('PUT /api/jobs/items', { text: filtered });
    assert.deepEqual(start, { reload: ['shop.items'] });
    await api.call('PUT /api/jobs/items', { text: filtered, ...start });
    await api.jobWhen('items', ({ rows, caughtUp }) => rows === 3 && caughtUp);
    assert.deepEqual(await api.rows(totals('items')), [['0', null]]);
    await api.call('DELETE /api/jobs/items?forget=true');
    assert.ok(!existsSync(`${warehouse}/.jobs/items`));
  });

  test('may be a CDAS, with its own catalog', async () => {
    await mysql.query(
      'CREATE DATABASE crm; CREATE TABLE crm.users (id INT PRIMARY KEY); INSERT INTO crm.users VALUES (1)',
    );
    const { api, server, warehouse, home } = await openServer();
    const catalog = `CREATE CATALOG my ${withOptions({ type: 'mysql', ...loginOf(mysql) })};\n`;
    const job = (source: string) => ({
      name: 'crm',
      language: 'sql',
      text: `${catalog}CREATE DATABASE crm AS DATABASE my.${source}`,
    });
    const { message, position } = await api.refusal('POST /api/jobs', job('crn'));
    assert.deepEqual([/did you mean 'crm'/.test(message), position.line], [true, 2]);
    await api.call('POST /api/jobs', job('crm'));
    await api.jobWhen('crm', ({ rows }) => rows === 1);
    await server.close();
    assert.ok(!readFileSync(`${home}/catalogs/my.json`, 'utf8').includes(mysql.password));
    await mysql.query('INSERT INTO crm.users VALUES (2)');
    const next = await openServer({ warehouse, home });
    await next.api.jobWhen('crm', ({ rows }) => rows === 1);
    assert.deepEqual(await next.api.rows('SELECT COUNT(*) FROM crm.users'), [['2']]);
    await next.server.close();
  });
});

test('both ports speak TLS under one certificate', needs(missingPrograms('openssl')), async () => {
  const folder = scratchFolder();
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-keyout', 'key', '-out', 'cert'], { cwd: folder, stdio: 'ignore' });
  const [cert, key] = ['cert', 'key'].map((name) => readFileSync(`${folder}/${name}`));
  const { server } = await openServer({ tls: { cert, key }, mysqlPort: 0 });
  const login = { host: '127.0.0.1', port: server.mysqlPort, user: 'anyone', password: TOKEN };
  await assert.rejects(createConnection(login), /TLS|secure/i);
  const connection = await createConnection({ ...login, ssl: { ca: cert } });
  assert.deepEqual((await connection.query('SELECT 1 + 1 AS n'))[0], [{ n: 2 }]);
  const [response] = await once(
    get(`${server.url}/metrics`, { ca: cert, headers: { authorization: `Bearer ${TOKEN}` } }),
    'response',
  );
  const metrics = Buffer.concat(await response.toArray()).toString();
  await connection.end();
  assert.match(metrics, /^lochan_mysql_connections [12]$/m);
  assert.match(metrics, /^lochan_query_duration_seconds_count\{protocol="mysql",outcome="ok"\} 1$/m);
  await assert.rejects(fetch(`${server.url.replace('https', 'http')}/health`));
});

test('the demo serves its live jobs under the token that it prints, and leaves nothing behind', async () => {
  const demo = await startServeProcess([...CLI, 'demo', '--console'], {
    LOCHAN_HOME: scratchFolder(),
    LOCHAN_TOKEN: '',
  });
  try {
    const api = apiClient(demo.url, demo.token);
    await api.jobWhen('totals', ({ rows, samples }) => rows > 0 && samples.length > 0);
    const { warehouse } = await api.call('GET /api/info');
    assert.deepEqual([await demo.stop('SIGINT'), demo.log, existsSync(warehouse)], [0, [], false]);
  } finally {
    await demo.stop('SIGKILL');
  }
});
