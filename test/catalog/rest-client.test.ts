import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { freePort } from '../../scripts/peers/servers.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { scratchFolder } from '../support/folders.ts';
import { openLake, recordedRows } from '../support/lake.ts';
import { callRest, openGateway, openRestClient } from '../support/rest.ts';
import { openServer, READ_ONLY_TOKEN, TOKEN } from '../support/server.ts';

const { server, lake, warehouse } = await openServer();
const hasty = { environment: { ...systemEnvironment, sleep: async () => {} } };
const rowsOf = async (from, sql) => (await recordedRows(from, sql)).sort();
const isCommit = ({ path }) => path.endsWith('/commit');

async function behindGateway(options = {}, lakeOptions = hasty) {
  const gateway = await openGateway(server.url);
  return { gateway, client: await openRestClient(gateway.uri, options, lakeOptions) };
}

/** Intercepts only the `n`th request that passes the test. */
function onNth(n, passes, act) {
  let seen = 0;
  return (request, forward) => (passes(request) && ++seen === n ? act(forward) : undefined);
}

describe('connecting', () => {
  test('each mistake gets its own message, without the token', async () => {
    const website = await openGateway(server.url, () => ({ body: '<html>' }));
    const empty = await openGateway(server.url, () => ({ status: 404, body: 'Not Found' }));
    const echo = await openGateway(server.url, ({ headers }) => ({
      status: 401,
      body: { message: headers.authorization },
    }));
    for (const [uri, options, expected] of [
      [server.url, { token: 'hunter2' }, /refused the credentials.*check the option 'token'/],
      [echo.uri, { token: 'hunter2' }, /refused the credentials: Bearer \*+;/],
      [server.url, { token: undefined }, /set the option 'token'/],
      [server.url, { token: 'hunter2\nx' }, /cannot be sent/],
      [server.url, { warehouse: 'pond' }, /has no catalog 'pond'/],
      [server.url, { 'token.provder': 'bear' }, /did you mean 'token.provider'/],
      [server.url, { 'token.provider': 'dlf' }, /needs 'dlf.access-key-id'/],
      [`http://127.0.0.1:${await freePort()}`, {}, /is unreachable: the connection was refused/],
      ['http://me:hunter2@127.0.0.1', {}, /with no user/],
      [website.uri, {}, /strange answer.*no JSON/],
      [empty.uri, {}, /status 404, as no catalog would/],
    ]) {
      await assert.rejects(openRestClient(uri, options, hasty), ({ message }) => {
        assert.match(message, expected);
        return !message.includes('hunter2');
      });
    }
  });

  test('a saved catalog serves the next process, and takes up a changed secret', async () => {
    const { lake: first, home } = await openLake();
    await first.secrets.set('rest', TOKEN);
    await first.query(`CREATE CATALOG c WITH ('type' = 'paimon', 'metastore' = 'rest', 'uri' = '${server.url}/',
      'warehouse' = 'lake', 'token' = '\${secret_values.rest}')`);
    const { lake: next } = await openLake({ home });
    await next.query('CREATE TABLE c.`default`.saved AS SELECT 1 AS n');
    await next.secrets.set('rest', READ_ONLY_TOKEN);
    assert.deepEqual(await next.query('SELECT * FROM c.`default`.saved'), [{ n: 1 }]);
    await assert.rejects(next.query('INSERT INTO c.`default`.saved VALUES (2)'), { kind: 'forbidden' });
    assert.equal(readdirSync(`${warehouse}/default.db/saved/bucket-0`).length, 1);
  });

  test("the server's defaults and overrides frame the user's options", async () => {
    const defaults = { 'header.a': 'default', 'header.b': 'default', 'table-default.owner': 'ops' };
    const overrides = { prefix: 'lake', 'header.c': 'override', 'header.d': null, token: 'theirs' };
    const gateway = await openGateway(server.url, ({ path }) =>
      path === '/v1/config' ? { body: { defaults, overrides } } : undefined,
    );
    const client = await openRestClient(gateway.uri, { 'header.b': 'own', 'header.c': 'own', 'header.d': 'own' });
    await client.query('CREATE TABLE owned (id INT)');
    const { a, b, c, d } = gateway.requests.at(-1).headers;
    assert.deepEqual([a, b, c, d], ['default', 'own', 'override', undefined]);
    assert.equal((await callRest(server.url, 'GET /databases/default/tables/owned')).schema.options.owner, 'ops');
  });
});

describe('listing', () => {
  test('every page is read, and a server that goes in circles is found out', async () => {
    const { gateway, client } = await behindGateway();
    await client.query('CREATE DATABASE many');
    const names = ['a', 'b c', 'd+e', 'f%', '表'];
    for (const name of names) await client.query(`CREATE TABLE many.\`${name}\` AS SELECT '${name}' AS own`);
    gateway.intercept = ({ url }, forward) => forward({ url: `${url}${url.includes('?') ? '&' : '?'}maxResults=2` });
    assert.deepEqual(
      await rowsOf(client, 'SHOW TABLES IN many'),
      names.map((name) => `["${name}"]`),
    );
    assert.equal(gateway.requests.filter(({ url }) => url.includes('pageToken')).length, 2);
    for (const own of names) assert.deepEqual(await client.query(`SELECT * FROM many.\`${own}\``), [{ own }]);
    gateway.intercept = () => ({ body: { databases: ['x'], nextPageToken: 'again' } });
    await assert.rejects(client.query('SHOW DATABASES'), /the same page/);
  });

  test("a table that is not Paimon's is listed, and refused by name", async () => {
    await lake.query('CREATE DATABASE mixed; CREATE TABLE mixed.other (id INT); CREATE TABLE mixed.own (id INT)');
    const { gateway, client } = await behindGateway();
    for (const [type, kind] of Object.entries({ 'iceberg-table': 'Iceberg', 'lance-table': 'Lance' })) {
      const body = { name: 'other', path: '/elsewhere', schema: { fields: [], options: { type } } };
      gateway.intercept = ({ method, path }) => (method === 'GET' && path.endsWith('/other') ? { body } : undefined);
      for (const sql of ['SELECT * FROM mixed.other', 'INSERT INTO mixed.other VALUES (1)', 'DROP TABLE mixed.other']) {
        await assert.rejects(client.query(sql), {
          kind: 'unsupported',
          message: RegExp(`the ${kind} table mixed.other`),
        });
      }
    }
    assert.deepEqual(await rowsOf(client, 'SHOW TABLES IN mixed'), ['["other"]', '["own"]']);
    const described = "SELECT DISTINCT table_name FROM sys.all_table_options WHERE database_name = 'mixed'";
    assert.deepEqual(await rowsOf(client, described), ['["own"]']);
  });

  test('databases keep their comments and options', async () => {
    const { client } = await behindGateway();
    await client.query(`CREATE DATABASE noted COMMENT 'mine' WITH ('a' = '1'); ALTER DATABASE noted SET ('b' = '2')`);
    assert.deepEqual((await callRest(server.url, 'GET /databases/noted')).options, { a: '1', comment: 'mine', b: '2' });
  });

  test('a view means the same to every client', async () => {
    const { client } = await behindGateway();
    await client.query(`CREATE DATABASE reports; CREATE TABLE viewed AS SELECT 1 AS a;
      CREATE VIEW reports.v AS SELECT * FROM viewed; ALTER TABLE viewed ADD b INT`);
    for (const reader of [client, lake]) assert.deepEqual(await reader.query('SELECT * FROM reports.v'), [{ a: 1 }]);
    await assert.rejects(client.query("ALTER VIEW reports.v AS SELECT INTERVAL '1' DAY AS d"), { kind: 'unsupported' });
    await client.query('ALTER VIEW reports.v AS SELECT a + 1 AS c FROM viewed; ALTER VIEW reports.v RENAME TO w');
    assert.deepEqual(await lake.query('SELECT * FROM reports.w'), [{ c: 2 }]);
  });
});

describe('committing', () => {
  const FAULTS = {
    'a lost reply': (forward) => forward().then(() => 'cut'),
    'a lost request': () => 'cut',
    'an error after the commit': (forward) => forward().then(() => ({ status: 502, body: 'Bad Gateway' })),
    throttling: () => ({ status: 429, headers: { 'retry-after': '1' }, body: {} }),
  };
  for (const [i, [name, act]] of Object.entries(FAULTS).entries()) {
    test(`rows arrive once after ${name}`, async () => {
      const { gateway, client } = await behindGateway();
      gateway.intercept = onNth(1, isCommit, act);
      await client.query(`CREATE TABLE once${i} (id INT); INSERT INTO once${i} VALUES (1)`);
      assert.equal(gateway.requests.filter(isCommit).length, 2);
      assert.deepEqual(await rowsOf(lake, `SELECT * FROM once${i}`), ['[1]']);
    });
  }

  test('rows arrive once if the server takes the repeat for a rival', async () => {
    const { gateway, client } = await behindGateway();
    let tries = 0;
    gateway.intercept = (request, forward) =>
      isCommit(request) ? (++tries === 1 ? FAULTS['a lost reply'](forward) : { body: { success: false } }) : undefined;
    await client.query('CREATE TABLE rivalled (id INT); INSERT INTO rivalled VALUES (1)');
    assert.deepEqual([tries, await rowsOf(lake, 'SELECT * FROM rivalled')], [2, ['[1]']]);
  });

  test('a table that another has dropped and made again is opened afresh', async () => {
    const { client } = await behindGateway();
    await client.query('CREATE TABLE again AS SELECT 1 AS n');
    await lake.query("DROP TABLE again; CREATE TABLE again AS SELECT CAST('a' AS STRING) AS s");
    await client.query("INSERT INTO again VALUES ('b')");
    assert.deepEqual(await rowsOf(client, 'SELECT * FROM again'), ['["a"]', '["b"]']);
  });

  test('a change that cannot be repeated is not, after a lost reply', async () => {
    const { gateway, client } = await behindGateway();
    await client.query('CREATE TABLE altered (id INT)');
    gateway.intercept = onNth(1, ({ method }) => method === 'POST', FAULTS['a lost reply']);
    await assert.rejects(client.query('ALTER TABLE altered ADD n INT'), /Look whether the change was made/);
    assert.deepEqual(await client.columns('altered'), ['id', 'n']);
  });

  test("a commit tells what it adds to each partition's totals", async () => {
    const { gateway, client } = await behindGateway();
    await client.query(`CREATE TABLE counted (id INT, dt DATE) PARTITIONED BY (dt);
      INSERT INTO counted VALUES (1, DATE '1970-01-03'), (2, DATE '1970-01-03');
      INSERT OVERWRITE counted VALUES (3, DATE '1970-01-03')`);
    const sent = gateway.requests.filter(isCommit).flatMap(({ body }) => JSON.parse(body).statistics);
    assert.deepEqual(
      sent.map(({ spec, recordCount, fileCount }) => [spec, recordCount, fileCount]),
      [
        [{ dt: '2' }, 2, 1],
        [{ dt: '2' }, -1, 0],
      ],
    );
  });

  test('clients of two servers and a direct writer lose none of their commits', async () => {
    await lake.query(`CREATE TABLE sums (k INT PRIMARY KEY NOT ENFORCED, n INT)
      WITH ('merge-engine' = 'aggregation', 'fields.n.aggregate-function' = 'sum')`);
    const other = await openServer({ warehouse });
    const gateways = [await openGateway(server.url), await openGateway(other.server.url)];
    const writers = [lake, ...(await Promise.all(gateways.map(({ uri }) => openRestClient(uri))))];
    let lost = 0;
    for (const gateway of gateways) {
      gateway.intercept = async (_, forward) => {
        const reply = await forward();
        lost += Number(reply.body.includes('"success": false'));
        return reply;
      };
    }
    let rounds = 0;
    for (; rounds < 5 || (lost === 0 && rounds < 100); rounds++) {
      await Promise.all(writers.map((writer) => writer.query('INSERT INTO sums VALUES (1, 1)')));
    }
    assert.ok(lost > 0);
    assert.deepEqual(await lake.query('SELECT n FROM sums'), [{ n: 3 * rounds }]);
  });
});

describe('creating with rows', () => {
  const FAILING = "SELECT CAST(x AS INT) AS n FROM (VALUES ('1'), ('one')) AS v (x)";
  const isRename = ({ path }) => path.endsWith('/rename');
  const folders = (database) => readdirSync(`${warehouse}/${database}.db`).filter((name) => !name.startsWith('.'));

  test('a failed query leaves no new table, and the old one as it was', async () => {
    const { client } = await behindGateway();
    await client.query('CREATE DATABASE failed; CREATE TABLE failed.t AS SELECT 1 AS n');
    await assert.rejects(client.query(`CREATE TABLE failed.u AS ${FAILING}`), /one/);
    await assert.rejects(client.query(`REPLACE TABLE failed.t AS ${FAILING}`), /one/);
    assert.deepEqual(folders('failed'), ['t']);
    await client.query('REPLACE TABLE failed.t AS SELECT n + 1 AS m FROM failed.t');
    assert.deepEqual([folders('failed'), await client.query('SELECT * FROM failed.t')], [['t'], [{ m: 2 }]]);
  });

  const BREAKS = {
    'before its first rename': [1, () => 'cut', { n: 1 }],
    'after its first rename': [1, (forward) => forward().then(() => 'cut'), { m: 2 }],
    'before its second rename': [2, () => 'cut', { m: 2 }],
    'after its second rename': [2, (forward) => forward().then(() => 'cut'), { m: 2 }],
  };
  for (const [i, [when, [n, act, row]]] of Object.entries(BREAKS).entries()) {
    test(`a replacement that breaks off ${when} leaves one whole table`, async () => {
      const { gateway, client } = await behindGateway();
      await client.query(`CREATE DATABASE broken${i}; USE broken${i}; CREATE TABLE t AS SELECT 1 AS n`);
      gateway.intercept = onNth(n, isRename, act);
      await assert.rejects(client.query('REPLACE TABLE t AS SELECT 2 AS m'), { kind: 'unavailable' });
      assert.deepEqual(await client.query('SELECT * FROM t'), [row]);
      assert.deepEqual(await rowsOf(client, 'SHOW TABLES'), ['["t"]']);
      await client.query('DROP TABLE t');
      await assert.rejects(client.query('SELECT * FROM t'), /does not exist/);
    });
  }
});

describe("DLF's temporary keys", () => {
  const HOUR = 3_600_000;
  const keyText = (id, expires) =>
    JSON.stringify({
      AccessKeyId: id,
      AccessKeySecret: `secret-${id}`,
      SecurityToken: `token-${id}`,
      Expiration: new Date(expires).toISOString(),
    });

  async function signedBy(options) {
    const clock = { now: Date.now() };
    const gateway = await openGateway(server.url, (_, forward) =>
      forward({ headers: { authorization: `Bearer ${TOKEN}` } }),
    );
    const dlf = { token: undefined, 'token.provider': 'dlf', 'dlf.region': 'cn-hangzhou', ...options };
    const client = await openRestClient(gateway.uri, dlf, {
      environment: { ...systemEnvironment, now: () => clock.now },
    });
    const tokenInUse = async () => {
      await client.query('SHOW DATABASES');
      return gateway.requests.at(-1).headers['x-dlf-security-token'];
    };
    return { clock, client, tokenInUse };
  }

  test('a file is read again before its key expires, and a damaged one is not quoted', async () => {
    const path = `${scratchFolder()}/key.json`;
    writeFileSync(path, keyText('first', Date.now() + HOUR));
    const { clock, client, tokenInUse } = await signedBy({ 'dlf.token-path': path });
    writeFileSync(path, keyText('second', Date.now() + 2 * HOUR));
    assert.equal(await tokenInUse(), 'token-first');
    clock.now += HOUR - 60_000;
    assert.equal(await tokenInUse(), 'token-second');
    await assert.rejects(
      client.query('CREATE DATABASE d; USE d; DROP DATABASE `default` CASCADE'),
      /of a DLF catalog cannot/,
    );
    writeFileSync(path, '{"AccessKeySecret": hunter2');
    clock.now += 2 * HOUR;
    await assert.rejects(
      tokenInUse(),
      ({ message }) => /holds no access key/.test(message) && !message.includes('hunter2'),
    );
  });

  test("an instance's role is looked up, and then its key", async () => {
    const instance = await openGateway('', ({ path }) => ({
      body: path === '/roles/' ? 'writer\n' : keyText(path.slice(7), Date.now() + HOUR),
    }));
    const { tokenInUse } = await signedBy({
      'dlf.token-loader': 'ecs',
      'dlf.token-ecs-metadata-url': `${instance.uri}/roles`,
    });
    assert.equal(await tokenInUse(), 'token-writer');
  });
});
