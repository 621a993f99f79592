import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { scratchFolder } from '../support/folders.ts';
import { recordedRows } from '../support/lake.ts';
import { callRest, openGateway, openRestClient } from '../support/rest.ts';
import { openServer, READ_ONLY_TOKEN, TOKEN } from '../support/server.ts';

const { server, lake, warehouse } = await openServer();
const call = (route, body?, token?) => callRest(server.url, route, body, token);
const TABLES = '/databases/default/tables';
const ID = { id: 0, name: 'id', type: 'INT' };
const identifier = (object, database = 'default') => ({ database, object });
const create = (name, schema = {}) =>
  call(`POST ${TABLES}`, { identifier: identifier(name), schema: { fields: [ID], ...schema } });
const outcome = ({ status, code, resourceType }) => [status, code, resourceType];

/** The request by which a client would commit an insert, which the server has not seen. */
async function heldCommit(sql) {
  const gateway = await openGateway(server.url, ({ path }) =>
    path.endsWith('/commit') ? { status: 500, body: { message: 'held' } } : undefined,
  );
  const client = await openRestClient(gateway.uri, { 'rest.max-retries': 0 });
  await assert.rejects(client.query(sql), /may or may not be committed/);
  return gateway.requests.find(({ path }) => path.endsWith('/commit')).body;
}

test('a request needs a token, and a change needs the full one', async () => {
  await create('guarded');
  assert.deepEqual(outcome(await call('GET /databases', undefined, 'wrong')), [401, 401, null]);
  assert.equal((await call('GET /nowhere', undefined, 'wrong')).status, 401);
  assert.equal((await call(`GET ${TABLES}/guarded`, undefined, READ_ONLY_TOKEN)).name, 'guarded');
  assert.deepEqual((await call(`POST ${TABLES}/guarded/auth`, {}, READ_ONLY_TOKEN)).filter, []);
  for (const route of [`DELETE ${TABLES}/guarded`, `POST ${TABLES}/guarded/commit`, 'POST /databases']) {
    assert.equal((await call(route, {}, READ_ONLY_TOKEN)).status, 403);
  }
  assert.deepEqual((await call(`GET ${TABLES}/guarded/token`)).token, {});
});

test('saved filesystem catalogs are served under their names, and no others', async () => {
  const config = async (name) => {
    const headers = { authorization: `Bearer ${TOKEN}` };
    return (await fetch(`${server.url}/v1/config?warehouse=${name}`, { headers })).json();
  };
  await lake.query(`CREATE CATALOG \`cold store\` WITH ('type' = 'paimon', 'warehouse' = '${scratchFolder()}');
    CREATE TABLE \`cold store\`.\`default\`.t AS SELECT 7 AS n`);
  const client = await openRestClient(server.url, { warehouse: 'cold store' });
  assert.deepEqual(await client.query('SELECT * FROM t'), [{ n: 7 }]);
  assert.deepEqual((await config('')).overrides, { prefix: 'lake' });
  assert.match((await config('lakes')).message, /no catalog 'lakes'; did you mean 'lake'/);
  assert.match((await config('default_catalog')).message, /is not served/);
});

test('a database keeps its options', async () => {
  assert.equal((await call('POST /databases', { name: 'shop', options: { a: '1', b: '2' } })).status, 200);
  assert.deepEqual(outcome(await call('POST /databases', { name: 'shop' })), [409, 409, 'DATABASE']);
  assert.deepEqual(await call('POST /databases/shop', { removals: ['a', 'z'], updates: { c: '3' } }), {
    status: 200,
    removed: ['a'],
    updated: ['c'],
    missing: ['z'],
  });
  assert.deepEqual((await call('GET /databases/shop')).options, { b: '2', c: '3' });
  assert.deepEqual((await call('GET /databases/shop/tables')).tables, []);
  assert.match((await call('POST /databases/shop', { updates: { password: 'x' } })).message, /holds a secret/);
  await call('DELETE /databases/shop');
  for (const route of ['GET /databases/shop', 'DELETE /databases/shop', 'GET /databases/shop/tables']) {
    assert.deepEqual(outcome(await call(route)), [404, 404, 'DATABASE']);
  }
});

test('pages hold each name once, though names come and go between them', async () => {
  await call('POST /databases', { name: 'paged' });
  const names = ['a', 'b%', 'b_1', 'bx1', 'c', 'é'];
  for (const name of names) await lake.query(`CREATE TABLE paged.\`${name}\` (id INT)`);
  const first = await call('GET /databases/paged/tables?maxResults=4');
  await lake.query('DROP TABLE paged.a');
  const second = await call(`GET /databases/paged/tables?maxResults=4&pageToken=${first.nextPageToken}`);
  assert.deepEqual([first.tables, second.tables, second.nextPageToken], [names.slice(0, 4), names.slice(4), null]);

  const like = (pattern) => call(`GET /databases/paged/tables?tableNamePattern=${encodeURIComponent(pattern)}`);
  assert.deepEqual((await like('b_%')).tables, ['b_1']);
  assert.deepEqual((await like('b\\%')).tables, ['b%']);
  assert.equal((await like('%1')).status, 400);
  assert.deepEqual((await call('GET /tables?databaseNamePattern=pag%25&tableNamePattern=c')).tables, [
    identifier('c', 'paged'),
  ]);
  const details = await call('GET /databases/paged/table-details?maxResults=1&tableType=table');
  assert.deepEqual(details.tableDetails[0].schema.fields, [ID]);
  assert.deepEqual((await call('GET /databases/paged/tables?tableType=format-table')).tables, []);
});

test('a table is created as the client means it, with dynamic buckets unless it says otherwise', async () => {
  await create('keyed', { primaryKeys: ['id'] });
  const { schema, path } = await call(`GET ${TABLES}/keyed`);
  assert.deepEqual([schema.options, schema.fields[0].type], [{ bucket: '-1' }, 'INT NOT NULL']);
  assert.equal(path, `file://${warehouse}/default.db/keyed`);
  assert.deepEqual(outcome(await create('keyed')), [409, 409, 'TABLE']);
  assert.equal((await create('iced', { options: { type: 'iceberg-table' } })).status, 501);
  assert.equal((await create('outside', { options: { path: scratchFolder() } })).status, 501);
});

test('bad requests are refused and change nothing', async () => {
  await create('steady');
  const before = readdirSync(warehouse, { recursive: true }).sort();
  const alter = (...changes) => call(`POST ${TABLES}/steady`, { changes });
  const add = { action: 'addColumn', fieldNames: ['n'], dataType: 'INT' };
  for (const [answer, expected] of [
    [await call(`POST ${TABLES}`, '{"identifier":'), [400, 400, null]],
    [await call(`POST ${TABLES}`, []), [400, 400, null]],
    [await call(`POST ${TABLES}`), [400, 400, null]],
    [await create('../up'), [400, 400, null]],
    [await create('a$b'), [400, 400, null]],
    [await create('empty', { fields: [] }), [400, 400, null]],
    [await call(`GET ${TABLES}/..%2F..%2Fetc`), [400, 400, null]],
    [await call(`GET ${TABLES}/steady/tags/a%2F..%2F..%2Fschema`), [400, 400, null]],
    [await call(`GET ${TABLES}?maxResults=many`), [400, 400, null]],
    [await call(`DELETE ${TABLES}/steady$branch_b`), [400, 400, null]],
    [await alter(add, add), [409, 409, 'COLUMN']],
    [await alter(add, { action: 'dropColumn', fieldNames: ['id', 'inner'] }), [404, 404, 'COLUMN']],
    [await alter({ action: 'dropColumn', fieldNames: ['id'] }), [400, 400, null]],
    [await alter({ action: 'dropPrimaryKey' }), [501, 501, null]],
    [await call(`POST ${TABLES}/steady/rollback-schema`, {}), [501, 501, null]],
    [await call(`GET ${TABLES}/steady/snapshot`), [404, 404, 'SNAPSHOT']],
    [await call(`GET ${TABLES}/absent/snapshot`), [404, 404, 'TABLE']],
    [await call(`POST ${TABLES}/steady/branches`, { branch: 'b', fromTag: 'none' }), [404, 404, 'TAG']],
    [await call(`POST ${TABLES}/steady/branches/b/forward`, {}), [404, 404, 'BRANCH']],
  ]) {
    assert.deepEqual(outcome(answer), expected, answer.message);
  }
  assert.deepEqual(readdirSync(warehouse, { recursive: true }).sort(), before);
});

test("Java's spelling of paths and bodies is understood", async () => {
  const body = { identifier: identifier('é b+c'), schema: { fields: [ID] } };
  await fetch(`${server.url}/v1/lake${TABLES}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${TOKEN}`, 'content-type': 'text/plain; charset=UTF-8' },
    body: JSON.stringify(body),
  });
  for (const step of ['%C3%A9+b%2Bc', '%C3%A9%20b%2Bc'])
    assert.equal((await call(`GET ${TABLES}/${step}`)).name, 'é b+c');
});

test('of two commits for one id the first wins, and repeating it is harmless', async () => {
  await lake.query('CREATE TABLE raced (id INT)');
  const [first, second] = [
    await heldCommit('INSERT INTO raced VALUES (1)'),
    await heldCommit('INSERT INTO raced VALUES (2)'),
  ];
  const commit = async (body) => (await call(`POST ${TABLES}/raced/commit`, body)).success;
  assert.deepEqual([await commit(first), await commit(second), await commit(first)], [true, false, true]);
  assert.equal(await commit(second.replace('"id": 1', '"id": 3')), false);
  assert.deepEqual(await recordedRows(lake, 'SELECT * FROM raced'), ['[1]']);
});

test('a commit whose parent was rolled back and replaced is refused', async () => {
  await lake.query('CREATE TABLE undone (id INT); INSERT INTO undone VALUES (1); INSERT INTO undone VALUES (2)');
  const stale = await heldCommit('INSERT INTO undone VALUES (3)');
  await lake.query(
    "CALL sys.rollback_to(`table` => 'default.undone', snapshot_id => 1); INSERT INTO undone VALUES (20)",
  );
  assert.equal((await call(`POST ${TABLES}/undone/commit`, stale)).success, false);
  assert.deepEqual((await recordedRows(lake, 'SELECT * FROM undone')).sort(), ['[1]', '[20]']);
});

test('a commit that has merged manifests is known to follow its parent', async () => {
  await lake.query("CREATE TABLE merged (id INT) WITH ('manifest.merge-min-count' = '2')");
  for (let id = 1; id <= 4; id++) {
    const body = await heldCommit(`INSERT INTO merged VALUES (${id})`);
    assert.equal((await call(`POST ${TABLES}/merged/commit`, body)).success, true);
  }
  assert.ok((await recordedRows(lake, 'SELECT * FROM `merged$manifests`')).length < 4);
});

test('a commit for a former table, or without its files, is refused', async () => {
  await lake.query('CREATE TABLE reborn (id INT)');
  const old = await heldCommit('INSERT INTO reborn VALUES (1)');
  await lake.query('DROP TABLE reborn; CREATE TABLE reborn (id INT)');
  assert.deepEqual(outcome(await call(`POST ${TABLES}/reborn/commit`, old)), [404, 404, 'TABLE']);
  const body = await heldCommit('INSERT INTO reborn VALUES (2)');
  rmSync(`${warehouse}/default.db/reborn/manifest`, { recursive: true });
  assert.match((await call(`POST ${TABLES}/reborn/commit`, body)).message, /does not find .*manifest-list/);
  assert.deepEqual(await recordedRows(lake, 'SELECT * FROM reborn'), []);
});

test('a snapshot is stored and served with all its digits and the members of newer writers', async () => {
  await lake.query('CREATE TABLE exact (id INT)');
  const body = (await heldCommit('INSERT INTO exact VALUES (1)')).replace('"id": 1', '"id": 1, "uuid": "u-1"');
  await call(`POST ${TABLES}/exact/commit`, body);
  const stored = readFileSync(`${warehouse}/default.db/exact/snapshot/snapshot-1`, 'utf8');
  assert.match(stored, /"commitIdentifier": 9223372036854775807,.*"uuid": "u-1"/s);
  const next = await heldCommit('INSERT INTO exact VALUES (2)');
  assert.equal(JSON.parse(next).baseSnapshotUuid, 'u-1');
  assert.equal((await call(`POST ${TABLES}/exact/commit`, next.replace('u-1', 'u-0'))).success, false);
  assert.equal((await call(`POST ${TABLES}/exact/commit`, next)).success, true);
});

test('snapshots, tags and partitions are those of the table, whoever wrote it', async () => {
  await lake.query(`CREATE TABLE days (id INT, dt STRING) PARTITIONED BY (dt);
    INSERT INTO days VALUES (1, 'a/b'), (2, 'a/b'); INSERT INTO days VALUES (3, CAST(NULL AS STRING))`);
  const days = `${TABLES}/days`;
  const { snapshot } = await call(`GET ${days}/snapshot`);
  assert.deepEqual([snapshot.snapshot.id, snapshot.recordCount, snapshot.fileCount], [2, 3, 2]);
  const newest = await call(`GET ${days}/snapshots?maxResults=1`);
  const older = await call(`GET ${days}/snapshots?pageToken=${newest.nextPageToken}`);
  assert.deepEqual(
    [...newest.snapshots, ...older.snapshots].map(({ id }) => id),
    [2, 1],
  );

  await call(`POST ${days}/tags`, { tagName: 'v 1', snapshotId: 1, timeRetained: '90 min' });
  assert.deepEqual(outcome(await call(`POST ${days}/tags`, { tagName: 'v 1' })), [409, 409, 'TAG']);
  assert.equal((await call(`GET ${days}/tags/v+1`)).tagTimeRetained, 'PT1H30M');
  for (const [version, id] of Object.entries({ EARLIEST: 1, LATEST: 2, 2: 2, 'v+1': 1, 9: undefined })) {
    assert.equal((await call(`GET ${days}/snapshots/${version}`)).snapshot?.id, id);
  }

  await call(`POST ${days}/partitions/mark`, { specs: [{ dt: 'a/b' }] });
  const brief = ({ partitions }) => partitions.map(({ spec, recordCount, done }) => [spec.dt, recordCount, done]);
  assert.deepEqual(brief(await call(`GET ${days}/partitions`)), [
    ['__DEFAULT_PARTITION__', 1, false],
    ['a/b', 2, true],
  ]);
  assert.deepEqual(brief(await call(`GET ${days}/partitions?partitionNamePattern=dt=a%25`)), [['a/b', 2, true]]);
  const named = await call(`POST ${days}/partitions/list-by-names`, { specs: [{ dt: 'a/b' }, { dt: 'none' }] });
  assert.deepEqual(brief(named), [['a/b', 2, true]]);

  const instant = { type: 'tag', tagName: 'v 1' };
  assert.equal((await call(`POST ${days}/rollback`, { instant, fromSnapshot: 1 })).status, 400);
  await call(`POST ${days}/rollback`, { instant, fromSnapshot: 2 });
  assert.equal((await call(`GET ${days}/snapshot`)).snapshot.recordCount, 2);
  await call(`DELETE ${days}/tags/v+1`);
  assert.deepEqual((await call(`GET ${days}/tags`)).tags, []);
});

test("views keep other engines' dialects, and Lochan's SQL reads the one for Flink", async () => {
  const views = '/databases/default/views';
  const fields = [{ id: 0, name: 'n', type: 'INT', description: null }];
  const schema = { fields, query: 'SELECT 1', dialects: { spark: 'SELECT 2' }, options: { k: 'v' } };
  await call(`POST ${views}`, { identifier: identifier('shared'), schema });
  assert.deepEqual(await lake.query('SELECT * FROM shared'), [{ n: 1 }]);
  const add = { action: 'addDialect', dialect: 'flink', query: 'SELECT 3' };
  await call(`POST ${views}/shared`, { changes: [add, { action: 'updateComment', comment: 'c' }] });
  assert.deepEqual(outcome(await call(`POST ${views}/shared`, { changes: [add] })), [409, 409, 'DIALECT']);
  await call('POST /views/rename', { source: identifier('shared'), destination: identifier('moved') });
  assert.deepEqual(await lake.query('SELECT * FROM moved'), [{ n: 3 }]);
  assert.deepEqual((await call(`GET ${views}/moved`)).schema, {
    ...schema,
    fields: [{ id: 0, name: 'n', type: 'INT' }],
    dialects: { spark: 'SELECT 2', flink: 'SELECT 3' },
    comment: 'c',
  });
  assert.deepEqual(outcome(await create('moved')), [409, 409, 'VIEW']);
  assert.deepEqual(outcome(await call(`GET ${views}/shared`)), [404, 404, 'VIEW']);
});

test('a view that was saved without its types is served with them', async () => {
  await lake.query("CREATE VIEW earlier (a) AS SELECT CAST('x' AS STRING)");
  const path = `${warehouse}/default.db/.views/earlier.json`;
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), fields: undefined }));
  const { schema } = await call('GET /databases/default/views/earlier');
  assert.deepEqual(schema.fields, [{ id: 0, name: 'a', type: 'STRING NOT NULL' }]);
});
