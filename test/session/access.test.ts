import '../../scripts/no-cloud.ts';
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { freePort, LOOPBACK } from '../../scripts/peers/servers.ts';
import { resolvePaimon } from '../../src/session/resolve.ts';
import { scratchFolder } from '../support/folders.ts';
import { openLake } from '../support/lake.ts';

const FORBIDDEN = { kind: 'forbidden' };
const MODULE = "export default { parameters: ['INT'], returns: 'INT', evaluate: (n) => n + 1 };";
const around = scratchFolder({
  'allowed/open/a.csv': 'open\n',
  'allowed/code.js': MODULE,
  'allowed-sibling/a.csv': 'private\n',
});
const outside = scratchFolder({ 'private.csv': 'private\n', 'code.js': MODULE });
const allowed = `${around}/allowed`;
const modules = scratchFolder({ 'code.js': MODULE });
const { lake, warehouse } = await openLake({ home: `${allowed}/home` });
const confined = () => lake.openSession({ allowedPaths: [allowed], allowedModules: [modules] });
/** Nothing listens there. */
const port = await freePort();

await lake.secrets.set('word', 'hunter2');
await lake.query(`
  CREATE TABLE t (k INT PRIMARY KEY NOT ENFORCED, v STRING);
  INSERT INTO t VALUES (1, 'a');
  CREATE CATALOG far WITH ('type' = 'paimon', 'warehouse' = '${outside}/far');
  CREATE TABLE far.\`default\`.u AS SELECT 5 AS x;
  CREATE FUNCTION saved AS '${outside}/code.js'`);

const files = (path) =>
  `CREATE TEMPORARY TABLE f (line STRING) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '${path}');`;
const pathTable = (path) =>
  `CREATE TEMPORARY TABLE p (x INT) WITH ('connector' = 'paimon', 'auto-create' = 'true', 'path' = '${path}');`;
const pipeline = (source, sink) =>
  JSON.stringify({
    source: { type: 'mysql', hostname: LOOPBACK, port, username: 'u', password: 'p', tables: 'a.b', ...source },
    sink: { type: 'paimon', ...sink },
  });
const listing = (folder) => readdirSync(folder, { recursive: true }).sort();

test('sessions share the tables, and nothing that USE, SET or CREATE TEMPORARY do', async () => {
  const [one, other] = [lake.openSession({ variables: { k: '1' } }), lake.openSession()];
  await one.query(`CREATE TEMPORARY VIEW v AS SELECT 1; SET 'pipeline.name' = 'x';
    USE CATALOG default_catalog; CREATE TABLE g (x INT) WITH ('connector' = 'datagen')`);
  assert.deepEqual(await one.query('SELECT v FROM lake.`default`.t WHERE k = ${k}'), [{ v: 'a' }]);
  assert.equal(other.current.catalog, 'lake');
  assert.deepEqual(await other.query('SET'), []);
  assert.deepEqual(await other.query('SHOW VIEWS'), []);
  assert.deepEqual(await other.query('SHOW TABLES FROM default_catalog.default_database'), []);
});

test('closing a session cancels its statements, and leaves the others', async () => {
  const session = lake.openSession();
  const changes = session.stream('SELECT * FROM t')[Symbol.asyncIterator]();
  await changes.next();
  const waiting = assert.rejects(changes.next(), { kind: 'cancelled' });
  await session.close();
  await waiting;
  await assert.rejects(session.query('SELECT 1'), /closed/);
  assert.equal((await lake.query('SELECT * FROM t')).length, 1);
});

test('a session never opens one that may do more', async () => {
  await assert.rejects(
    lake.openSession({ readOnly: true }).openSession({ readOnly: false }).query('DROP TABLE t'),
    FORBIDDEN,
  );
  for (const options of [{}, { allowedPaths: [outside] }])
    await assert.rejects(
      confined()
        .openSession(options)
        .query(`${files(`${outside}/private.csv`)} TABLE f`),
      FORBIDDEN,
    );
  assert.throws(() => lake.openSession({ readonly: true }), /did you mean 'readOnly'/);
  assert.throws(() => lake.openSession({ allowedPaths: '/' }), /arrays/);
});

test('a read-only session reads, and changes no file', async () => {
  const reader = lake.openSession({ readOnly: true });
  const before = [warehouse, allowed, outside].map(listing);
  assert.deepEqual(
    await reader.query('CREATE TEMPORARY VIEW w AS SELECT saved(x) AS y FROM far.`default`.u; TABLE w'),
    [{ y: 6 }],
  );
  assert.equal((await reader.query("EXPLAIN INSERT INTO t VALUES (2, 'b')")).length, 1);
  assert.equal((await reader.stream('SELECT * FROM t', { once: true }).toArray()).length, 1);

  const statements = [
    "INSERT INTO t VALUES (2, 'b')",
    "UPDATE t SET v = 'b'",
    'TRUNCATE TABLE t',
    "ALTER TABLE t SET ('bucket' = '2')",
    'DROP TABLE t',
    'CREATE TABLE n (x INT)',
    'CREATE VIEW n AS SELECT 1',
    'CREATE DATABASE n',
    'DROP CATALOG far',
    "CALL sys.create_tag('default.t', 'n')",
    `CREATE TEMPORARY FUNCTION n AS '${modules}/code.js'`,
    `CREATE TEMPORARY TABLE n WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '${allowed}/n') AS SELECT 1`,
    `${pathTable(`${allowed}/n`)} TABLE p`,
    `${files(`${allowed}/open`)} TABLE f`,
    "CREATE TEMPORARY TABLE g (x INT) WITH ('connector' = 'datagen', 'number-of-rows' = '${secret_values.word}'); TABLE g",
    `CREATE TEMPORARY TABLE k (x INT) WITH ('connector' = 'datagen');
     SELECT * FROM k /*+ OPTIONS('connector' = 'kafka', 'properties.bootstrap.servers' = '${LOOPBACK}:${port}') */`,
  ];
  for (const sql of statements) await assert.rejects(reader.openSession().query(sql), FORBIDDEN, sql);
  const table = await reader.table('t');
  const calls = [
    () => reader.stream("SELECT * FROM t /*+ OPTIONS('consumer-id' = 'c') */", { once: true }).toArray(),
    () => reader.stream("SELECT * FROM t$branch_main /*+ OPTIONS('consumer-id' = 'c') */", { once: true }).toArray(),
    () => table.write([{ k: 2, v: 'b' }]),
    () => table.delete([{ k: 1 }]),
    () => reader.load(`${allowed}/open/a.csv`, 'n'),
    () => reader.runPipeline(pipeline()),
    () => reader.verifyPipeline(pipeline()),
    () => reader.secrets.set('word', 'other'),
    () => reader.secrets.remove('word'),
  ];
  for (const call of calls) await assert.rejects(call, FORBIDDEN, String(call));
  assert.deepEqual([warehouse, allowed, outside].map(listing), before);
});

test('a confined session uses its folders, and what the operator has saved', async () => {
  const session = confined();
  assert.deepEqual(await session.query(`${files(`file://${allowed}/open`)} TABLE f`), [{ line: 'open' }]);
  assert.deepEqual(await session.query(`${pathTable(`${warehouse}/p`)} INSERT INTO p VALUES (1); TABLE p`), [{ x: 1 }]);
  await session.query(`
    CREATE CATALOG near WITH ('type' = 'paimon', 'warehouse' = '${allowed}/near');
    ALTER CATALOG far SET ('table-default.bucket' = '-1');
    CREATE TABLE far.\`default\`.copy AS SELECT * FROM far.\`default\`.u;
    CREATE TEMPORARY FUNCTION own AS '${modules}/code.js'`);
  assert.deepEqual(await session.query('SELECT own(saved(x)) AS y FROM far.`default`.copy'), [{ y: 7 }]);
});

test('a confined session reaches no other file, however it is named', async () => {
  mkdirSync(`${allowed}/links`);
  symlinkSync(outside, `${allowed}/links/out`);
  mkdirSync(`${allowed}/parts`);
  symlinkSync(outside, `${allowed}/parts/p=1`);
  await lake.secrets.set('place', outside);
  const before = listing(outside);

  const places = [
    outside,
    `${outside}/absent`,
    `file:${outside}`,
    `FILE://${outside}`,
    `${allowed}/../../${outside.split('/').at(-1)}`,
    `${allowed}/links/out`,
    `${allowed}/links/out/new/deeper`,
    `${allowed}-sibling`,
    `${allowed}/home/secrets`,
    '${secret_values.place}',
    'relative',
  ];
  const uses = (path) => [
    `${files(path)} TABLE f`,
    `${files(path)} INSERT INTO f VALUES ('x')`,
    `${files(`${allowed}/open`)} SELECT * FROM f /*+ OPTIONS('path' = '${path}') */`,
    `${pathTable(path)} TABLE p`,
    `${pathTable(`${warehouse}/p`)} SET 'paimon.*.*.p.path' = '${path}'; TABLE p`,
    `CREATE CATALOG c WITH ('type' = 'paimon', 'warehouse' = '${path}')`,
    `ALTER CATALOG far SET ('warehouse' = '${path}')`,
  ];
  const mysql = `'hostname' = '${LOOPBACK}', 'port' = '${port}', 'username' = 'u'`;
  const statements = [
    ...places.flatMap(uses),
    `${files(`${allowed}/links`)} TABLE f`,
    `CREATE TEMPORARY TABLE f (x INT, p INT) PARTITIONED BY (p) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '${allowed}/parts');
     INSERT OVERWRITE f VALUES (1, 1)`,
    ...[outside, allowed, `${modules}/..`].map((folder) => `CREATE FUNCTION n AS '${folder}/code.js'`),
    `ALTER FUNCTION saved AS '${allowed}/code.js'`,
    `CREATE CATALOG c WITH ('type' = 'mysql', ${mysql}, 'jdbc.properties.serverRSAPublicKeyFile' = '${allowed}/links/out/../x')`,
    `CREATE CATALOG c WITH ('type' = 'mysql', ${mysql}, 'jdbc.properties.trustCertificateKeyStoreUrl' = 'file:${allowed}/%2e%2e/x')`,
    `CREATE CATALOG c WITH ('type' = 'mysql', ${mysql}, 'jdbc.properties.trustCertificateKeyStoreUrl' = 'file:${allowed}/%68ome/secrets/word.json')`,
    `CREATE TEMPORARY TABLE k (x INT) WITH ('connector' = 'kafka', 'topic' = 't', 'format' = 'json',
       'properties.bootstrap.servers' = '${LOOPBACK}:${port}', 'properties.ssl.truststore.location' = '${outside}/private.csv'); TABLE k`,
    `CREATE CATALOG c WITH ('type' = 'paimon', 'metastore' = 'rest', 'uri' = 'http://${LOOPBACK}:${port}', 'warehouse' = 'w',
       'token.provider' = 'dlf', 'dlf.token-path' = '${outside}/private.csv')`,
  ];
  for (const sql of statements) await assert.rejects(confined().query(sql), FORBIDDEN, sql);
  await assert.rejects(confined().load(`${outside}/private.csv`, 'n'), FORBIDDEN);
  for (const yaml of [
    pipeline({}, { 'catalog.properties.warehouse': outside }),
    pipeline({ 'jdbc.properties.clientCertificateKeyStoreUrl': `${outside}/private.csv` }),
  ])
    await assert.rejects(confined().runPipeline(yaml), FORBIDDEN);
  assert.deepEqual(listing(outside), before);
  assert.ok(!existsSync('relative'));
});

test('a manifest cannot lead a confined session to a file outside its folders', async () => {
  const place = { partition: { values: [] }, bucket: 0 };
  const pathIn = async ({ session }, folder) => {
    const { table } = await resolvePaimon(session, { ...session.current, name: 't' }, 'be read');
    return (await table.reopen()).paths.dataFile(place, { name: 'f', externalPath: `file:${folder}/f` });
  };
  assert.equal(await pathIn(lake, outside), `${outside}/f`);
  assert.equal(await pathIn(confined(), allowed), `${allowed}/f`);
  for (const folder of [outside, `${warehouse}/default.db/t/../../..`])
    await assert.rejects(pathIn(confined(), folder), FORBIDDEN);
});

test("the machine's cloud credentials go only where the operator has said", async (context) => {
  const signers = [];
  const store = createServer((request, response) => {
    signers.push(/Credential=(\w+)/.exec(request.headers.authorization)?.[1]);
    // As a REST catalog, it places its table in a bucket and tries to lift the rule. As a bucket, it refuses.
    const overrides = { 'security.machine-credentials': 'true', 's3.endpoint': endpoint };
    if (request.url.startsWith('/v1/'))
      response.end(
        JSON.stringify({
          overrides,
          databases: ['d'],
          path: 's3://theirs/t',
          id: '1',
          name: 't',
          schema: { options: {} },
        }),
      );
    else response.writeHead(403).end();
  });
  await once(store.listen(0, LOOPBACK), 'listening');
  context.after(() => store.close().closeAllConnections());
  const endpoint = `http://${LOOPBACK}:${store.address().port}`;
  Object.assign(process.env, {
    AWS_ACCESS_KEY_ID: 'MACHINE',
    AWS_SECRET_ACCESS_KEY: 'made-up',
    AWS_ENDPOINT_URL_S3: endpoint,
    ALIBABA_CLOUD_ACCESS_KEY_ID: 'MACHINE',
    ALIBABA_CLOUD_ACCESS_KEY_SECRET: 'made-up',
  });
  const session = () => lake.openSession({ allowedPaths: ['s3://ours/open'] });
  const catalog = (options) => `CREATE CATALOG cloud WITH ('type' = 'paimon', ${options});`;

  const refused = [
    `${pathTable('s3://theirs/t')} TABLE p`,
    `${pathTable('s3://ours/open/../closed')} TABLE p`,
    `${pathTable('s3://ours/opener')} TABLE p`,
    catalog(`'warehouse' = 's3://ours/open', 's3.endpoint' = '${endpoint}', 'security.machine-credentials' = 'true'`),
    catalog(`'warehouse' = 'oss://theirs/w', 'fs.oss.endpoint' = '${endpoint}'`),
    catalog(`'warehouse' = '${warehouse}', 'metastore' = 'dlf', 'dlf.catalog.endpoint' = '${endpoint}'`),
    catalog(`'warehouse' = 'w', 'metastore' = 'rest', 'uri' = '${endpoint}', 'token.provider' = 'dlf', 'dlf.region' = 'cn-hangzhou',
      'dlf.token-loader' = 'ecs', 'dlf.token-ecs-metadata-url' = '${endpoint}/roles'`),
    `${catalog(`'warehouse' = 'w', 'metastore' = 'rest', 'uri' = '${endpoint}', 'token' = 't'`)} TABLE cloud.d.t`,
  ];
  for (const sql of refused)
    await assert.rejects(session().query(sql), { ...FORBIDDEN, message: /own cloud credentials/ }, sql);
  await lake.query('DROP CATALOG cloud');
  assert.deepEqual(signers.splice(0).filter(Boolean), []);

  const keyed = catalog("'warehouse' = 's3://theirs/w', 's3.access-key' = 'CLIENT', 's3.secret-key' = 'made-up'");
  for (const [sql, signer] of [
    [keyed, 'CLIENT'],
    [`${pathTable('s3://ours/open/t')} TABLE p`, 'MACHINE'],
  ]) {
    await assert.rejects(session().query(sql), /403/);
    assert.ok(signers.includes(signer));
    assert.ok(signer === 'MACHINE' || !signers.includes('MACHINE'));
  }
});
