import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { freePort } from '../../scripts/peers/servers.ts';
import { scratchFolder } from '../support/folders.ts';
import { openServer } from '../support/server.ts';

const elsewhere = scratchFolder();
const { api, reader, home } = await openServer({ allowedPaths: [elsewhere] });
const TABLES = '/api/catalogs/lake/databases/default/tables';
const ofOrders = (part: string) => reader.call(`GET ${TABLES}/orders${part}`);

await api.rows(`
  CREATE TABLE orders (
    \`day\` DATE, id INT COMMENT '<b>id</b>', total DECIMAL(8, 2), twice AS id * 2, PRIMARY KEY (\`day\`, id) NOT ENFORCED
  ) COMMENT 'All of them' PARTITIONED BY (\`day\`) WITH ('bucket' = '1');
  INSERT INTO orders VALUES (DATE '2025-01-10', 1, 1.5);
  CALL sys.create_tag('default.orders', 'it''s first');
  CALL sys.create_branch('default.orders', 'trial', 'it''s first');
  INSERT INTO orders VALUES (DATE '2025-01-10', 1, 2.5), (DATE '2025-01-09', 2, 3);
  ALTER TABLE orders ADD note STRING;
  INSERT INTO orders VALUES (DATE '2025-01-10', 3, 4, 'late');
  CREATE VIEW big AS SELECT id FROM orders WHERE total > 3`);

test('a catalog is tested, created, browsed and deleted', async () => {
  const options = { type: 'paimon', warehouse: `${elsewhere}/it's` };
  assert.deepEqual(await api.call('POST /api/catalog-tests', { options }), { databases: ['default'] });
  assert.ok(!existsSync(options.warehouse));
  const name = 'a`b ${c}?';
  const created = await api.call('POST /api/catalogs', { name, options, comment: "it's mine" });
  assert.deepEqual(created, {
    name,
    type: 'paimon',
    metastore: 'filesystem',
    comment: "it's mine",
    builtIn: false,
    options,
  });
  assert.equal((await api.refusal('POST /api/catalogs', { name, options })).status, 409);
  const path = `/api/catalogs/${encodeURIComponent(name)}`;
  assert.deepEqual(await reader.call(`GET ${path}/databases`), ['default']);
  await api.call(`DELETE ${path}`);
  assert.ok(existsSync(options.warehouse));
  assert.equal((await api.refusal(`DELETE ${path}`)).status, 404);
  assert.match((await api.refusal('DELETE /api/catalogs/lake')).message, /built in/);
});

test('a connection that fails says why, without the password, and saves nothing', async () => {
  const options = {
    type: 'mysql',
    hostname: '127.0.0.1',
    port: String(await freePort()),
    username: 'u',
    password: 'hunter2',
  };
  for (const [route, body] of [
    ['POST /api/catalog-tests', { options }],
    ['POST /api/catalogs', { name: 'down', options }],
  ]) {
    const { message, position } = await api.refusal(route, body);
    assert.match(message, new RegExp(`127.0.0.1:${options.port}`));
    assert.doesNotMatch(message, /hunter2/);
    assert.equal(position, undefined);
  }
  assert.equal((await api.refusal('GET /api/catalogs/down/databases')).status, 404);
});

test('the list of catalogs masks secrets, and survives a damaged definition', async () => {
  writeFileSync(`${home}/catalogs/torn.json`, '{');
  writeFileSync(`${home}/catalogs/shop.json`, JSON.stringify({ options: { type: 'mysql', password: 'hunter2' } }));
  const listed = await reader.call('GET /api/catalogs');
  assert.deepEqual(
    listed.map(({ name, type, builtIn }) => `${name} ${type} ${builtIn}`),
    ['default_catalog generic_in_memory true', 'lake paimon true', 'shop mysql false', 'torn  false'],
  );
  assert.equal(listed[2].options.password, '******');
  await api.call('DELETE /api/catalogs/torn');
});

test('each form hides its secrets', async () => {
  const fields = (await reader.call('GET /api/catalog-forms')).flatMap((form) => form.fields);
  const hidden = fields.flatMap(({ key, secret }) => (secret ? key : []));
  for (const key of ['password', 'token', 's3.secret-key', 'dlf.access-key-secret'])
    assert.ok(hidden.includes(key), key);
});

test('a table and a view are described', async () => {
  assert.deepEqual(await reader.call(`GET ${TABLES}`), [
    { name: 'big', kind: 'view' },
    { name: 'orders', kind: 'table' },
  ]);
  const { ddl, columns, options, ...details } = await ofOrders('');
  assert.deepEqual(details, {
    kind: 'paimon',
    primaryKey: ['day', 'id'],
    partitionKeys: ['day'],
    comment: 'All of them',
  });
  assert.deepEqual(columns[1], { name: 'id', type: 'INT', nullable: false, comment: '<b>id</b>' });
  assert.match(columns[3].extras, /^AS .*id.* \* 2/);
  assert.equal(options.bucket, '1');
  assert.match(ddl, /^CREATE TABLE `lake`.`default`.`orders`/);
  assert.deepEqual([columns.length, (await ofOrders('?branch=trial')).columns.length], [5, 4]);
  assert.equal((await reader.call(`GET ${TABLES}/big`)).kind, 'view');
  assert.deepEqual((await reader.call(`GET ${TABLES}/big/preview`)).rows, [['3']]);
  assert.match((await reader.refusal(`GET ${TABLES}/big/history`)).message, /is a view/);
});

test('the preview reads any snapshot, tag or branch', async () => {
  const first = ['2025-01-10', '1', '1.50', '2'];
  for (const state of ['snapshot=1', "tag=it's+first"])
    assert.deepEqual((await ofOrders(`/preview?${state}`)).rows, [[...first, null]]);
  assert.deepEqual((await ofOrders('/preview?branch=trial')).rows, [first]);
  assert.equal((await ofOrders('/preview')).rows.length, 3);
  assert.equal((await ofOrders('/preview?limit=2')).rows.length, 2);
  const { message, position } = await reader.refusal(`GET ${TABLES}/orders/preview?snapshot=9`);
  assert.match(message, /has snapshots 1 to 3/);
  assert.equal(position, undefined);
});

test('the history comes a page at a time', async () => {
  const { snapshots, before, tags, branches } = await ofOrders('/history?limit=2');
  assert.deepEqual(
    snapshots.map(({ id, schemaId, kind, deltaRecords }) => [id, schemaId, kind, deltaRecords]),
    [
      [3, 1, 'APPEND', 1],
      [2, 0, 'APPEND', 2],
    ],
  );
  assert.deepEqual(
    [tags[0].name, tags[0].snapshot.id, branches[0].name, branches[0].latest.id],
    ["it's first", 1, 'trial', 1],
  );
  const rest = await ofOrders(`/history?before=${before}`);
  assert.deepEqual([rest.snapshots.map(({ id }) => id), rest.before], [[1], undefined]);
});

test('files are summed by partition, bucket and level', async () => {
  const { totals, buckets, snapshotId } = await ofOrders('/files');
  const shown = buckets.map(({ partition, bucket, levels }) => [
    partition,
    bucket,
    levels.reduce((sum, { files }) => sum + files, 0),
  ]);
  assert.deepEqual(shown, [
    ['day=2025-01-09', 0, 1],
    ['day=2025-01-10', 0, 3],
  ]);
  const [[bytes]] = await api.rows('SELECT SUM(file_size_in_bytes) FROM `orders$files`');
  assert.deepEqual(
    [snapshotId, totals],
    [3, { files: 4, records: 4, bytes: Number(bytes), partitions: 2, buckets: 2 }],
  );
  assert.deepEqual((await ofOrders('/files?limit=1')).buckets, [buckets[1]]);
  assert.equal((await ofOrders('/files?snapshot=1')).totals.files, 1);
});

test('an empty table with an awkward name has its pages, and the check-up finds damage', async () => {
  const name = "港 <i>?#%+'`.x";
  const [quoted, path] = [`\`${name.replace('`', '``')}\``, `${TABLES}/${encodeURIComponent(name)}`];
  await api.rows(`CREATE TABLE ${quoted} (n INT)`);
  assert.deepEqual(await reader.call(`GET ${path}/history`), { snapshots: [], tags: [], branches: [] });
  assert.deepEqual((await reader.call(`GET ${path}/files`)).buckets, []);
  assert.deepEqual((await reader.call(`GET ${path}/preview`)).rows, []);
  assert.deepEqual(await reader.call(`GET ${path}/checkup`), []);
  const [[file]] = await api.rows(
    `INSERT INTO ${quoted} VALUES (1); SELECT file_path FROM ${quoted.slice(0, -1)}$files\``,
  );
  writeFileSync(file.replace(/^file:/, ''), 'torn');
  assert.equal((await reader.call(`GET ${path}/checkup`))[0].severity, 'error');
});

test('names that are absent, or that lead elsewhere, find nothing', async () => {
  for (const path of ['/api/catalogs/no/databases', '/api/catalogs/lake/databases/no/tables', `${TABLES}/no/files`])
    assert.equal((await reader.refusal(`GET ${path}`)).status, 404);
  for (const path of [`${TABLES}/..%2Fdefault.db%2Forders`, `${TABLES}/orders/history?branch=../..`, `${TABLES}/%ff`])
    assert.equal((await reader.refusal(`GET ${path}`)).status, 400);
});
