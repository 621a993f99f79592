import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { get } from 'node:http';
import { test } from 'node:test';
import { projectPath, scratchFolder } from '../support/folders.ts';
import { apiClient, openServer, TOKEN } from '../support/server.ts';

const allowed = scratchFolder({ 'a.csv': '1\n' });
const { api, reader, server, log, warehouse } = await openServer({
  allowedPaths: [allowed],
  allowedHosts: ['lake.example'],
  maxRequestBytes: 4096,
  consoleFolder: scratchFolder({ 'index.html': '<p>console', 'main.js': '' }),
});

/** Read from the declarations, so that a new route cannot be forgotten. */
const DECLARATIONS = projectPath('src/server/api/types');
const ROUTES = readdirSync(DECLARATIONS)
  .flatMap((name) => [
    ...readFileSync(`${DECLARATIONS}/${name}`, 'utf8').matchAll(/['`]((?:GET|POST|PUT|DELETE) [/$][^'`]+)/g),
  ])
  .map(([, route]) => route.replace('${TablePath}', '/api/catalogs/c/databases/d/tables/t'));

async function statusWith(headers) {
  const request = get(`${server.url}/api/info`, { headers: { authorization: `Bearer ${TOKEN}`, ...headers } });
  const [response] = await once(request, 'response');
  return response.resume().statusCode;
}

test('every route needs a token', async () => {
  assert.ok(ROUTES.length > 25);
  for (const route of [...ROUTES, 'GET /metrics', 'GET /v1/config']) {
    for (const token of ['', 'wrong', TOKEN.slice(0, -1)])
      assert.equal((await apiClient(server.url, token).send(route)).status, 401, route);
  }
});

test('only the health check and the page need none', async () => {
  assert.deepEqual(await (await fetch(`${server.url}/health`)).json(), { status: 'ok' });
  const page = await fetch(server.url);
  assert.equal(await page.text(), '<p>console');
  assert.match(page.headers.get('content-security-policy'), /default-src 'none'/);
  assert.equal((await fetch(`${server.url}/..%2f..%2fmain.js`)).status, 404);
});

test('the read-only token changes nothing', async () => {
  const changing = ROUTES.filter(
    (route) => !route.startsWith('GET') && !/api\/(sql|sessions|csv|downloads)/.test(route),
  );
  assert.equal(changing.length, 9);
  for (const route of changing) assert.equal((await reader.refusal(route)).status, 403, route);
  await api.rows('CREATE TABLE t (n INT)');
  for (const sql of ['INSERT INTO t VALUES (1)', 'DROP TABLE t', "CALL sys.compact('default.t')", "STOP JOB 'x'"])
    assert.equal((await reader.failure(sql)).kind, 'forbidden', sql);
  assert.deepEqual(await reader.rows('SELECT COUNT(*) FROM t'), [['0']]);
  assert.deepEqual(
    [(await reader.call('GET /api/info')).readOnly, (await api.call('GET /api/info')).readOnly],
    [true, false],
  );
});

test('a foreign Host or Origin is refused, even with the token', async () => {
  const { host, port } = new URL(server.url);
  for (const headers of [
    { host: `localhost:${port}` },
    { host: '[::1]' },
    { host: 'LAKE.example:443' },
    { origin: server.url },
    { origin: 'https://lake.example' },
  ])
    assert.equal(await statusWith(headers), 200, JSON.stringify(headers));
  for (const headers of [
    { host: 'other.example' },
    { host: 'localhost.other.example' },
    { host: 'other.example', origin: 'http://other.example' },
    { origin: 'http://other.example' },
    { origin: 'http://127.0.0.1:1' },
    { origin: `http://${host}.other.example` },
    { origin: 'null' },
  ])
    assert.equal(await statusWith(headers), 403, JSON.stringify(headers));
});

test('a body must be JSON, and within the limit', async () => {
  const large = await api.refusal('POST /api/sql', { sql: `SELECT 1${' '.repeat(4096)}` });
  assert.equal(large.status, 413);
  assert.match(large.message, /larger than 4096 bytes/);
  const sent = (type, body) =>
    api.send('POST /api/sql', undefined, { body, headers: { authorization: `Bearer ${TOKEN}`, 'content-type': type } });
  assert.equal((await sent('text/plain', '{"sql":"SELECT 1"}')).status, 415);
  assert.equal((await sent('application/json', '{"sql":')).status, 400);
  assert.match(await (await sent('application/json', '')).text(), /'sql' in the request/);
});

test('files outside the warehouse are out of reach on every route, unless they are allowed', async () => {
  const outside = scratchFolder({ 'a.csv': '2\n', 'f.mjs': 'export default {}' });
  const table = (folder) =>
    `CREATE TEMPORARY TABLE f (n INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '${folder}/a.csv');`;
  assert.deepEqual(await api.rows(`${table(allowed)} SELECT * FROM f`), [['1']]);
  for (const sql of [`${table(outside)} SELECT * FROM f`, `CREATE FUNCTION f AS '${outside}/f.mjs'`])
    assert.equal((await api.failure(sql)).kind, 'forbidden', sql);
  const options = { type: 'paimon', warehouse: outside };
  const job = (language, text) => ['POST /api/jobs', { name: 'j', language, text }];
  const source = 'source: {type: mysql, hostname: 127.0.0.1, port: 1, username: u, tables: a.b}';
  for (const [route, body] of [
    ['POST /api/catalog-tests', { options }],
    ['POST /api/catalogs', { name: 'c', options }],
    job('sql', `${table(outside)} CREATE TABLE copy (n INT); INSERT INTO copy SELECT * FROM f`),
    job('sql', `CREATE CATALOG c WITH ('type' = 'paimon', 'warehouse' = '${outside}')`),
    job('yaml', `${source}\nsink: {type: paimon, catalog.properties.warehouse: ${outside}}`),
  ])
    assert.equal((await api.refusal(route, body)).status, 403, JSON.stringify(body));
});

test('the log has a line for a request, and neither its token nor its SQL', async () => {
  const { url } = await api.call('POST /api/downloads', { sql: "SELECT 'confidential'" });
  await api.text(`GET ${url}`);
  await api.send(`GET ${url}`);
  await api.call('GET /api/info');
  const { level, status, access } = log.findLast(({ route }) => route === '/api/downloads');
  assert.deepEqual([level, status, access], ['info', 201, 'full']);
  assert.equal(log.findLast(({ route }) => route === '/api/downloads/:ticket').status, 404);
  assert.doesNotMatch(JSON.stringify(log), new RegExp(`${TOKEN}|confidential|${url}`));
  assert.deepEqual(
    log.filter((line) => ['warn', 'error'].includes(line.level)),
    [],
  );
});

test('a server refuses to start on unsound settings', async () => {
  await assert.rejects(openServer({ token: '' }), /printable/);
  await assert.rejects(openServer({ readOnlyToken: TOKEN }), /must differ/);
  await assert.rejects(openServer({ allowedHosts: ['https://lake.example'] }), /without a scheme/);
  await assert.rejects(openServer({ tls: { cert: Buffer.from('x'), key: Buffer.from('y') } }), /certificate and key/);
  await assert.rejects(openServer({ warehouse, port: Number(new URL(server.url).port) }), /cannot listen.*--port/);
});
