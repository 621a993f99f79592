import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { paimonS3Jar } from '../../scripts/peers/maven.ts';
import { S3_READER_KEYS, s3OptionsAt } from '../../scripts/s3/server.ts';
import { withOptions } from '../../scripts/statements.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { scratchFolder } from '../support/folders.ts';
import { needsJava, runOnJava } from '../support/java.ts';
import { recordedRows } from '../support/lake.ts';
import { needsMysql, sharedMysql } from '../support/mysql.ts';
import { pipelineFixture } from '../support/pipeline.ts';
import { needsPython, runPython } from '../support/python.ts';
import { openGateway, openRestClient, useRest } from '../support/rest.ts';
import { needsS3, sharedS3 } from '../support/s3.ts';
import { openServer, TOKEN } from '../support/server.ts';

const sortedRows = async (lake, sql) => (await recordedRows(lake, sql)).sort();

const PYTHON_CLIENT = `
import json, sys, pyarrow as pa
from pypaimon import CatalogFactory, Schema
from pypaimon.schema.data_types import AtomicType
from pypaimon.schema.schema_change import SchemaChange

catalog = CatalogFactory.create(
    {'metastore': 'rest', 'uri': sys.argv[1], 'warehouse': 'lake', 'token.provider': 'bear', 'token': sys.argv[2]})

def read(name):
    builder = catalog.get_table(name).new_read_builder()
    return sorted(builder.new_read().to_arrow(builder.new_scan().plan().splits()).to_pylist(), key=str)

def write(name, rows, schema, overwrite=False):
    builder = catalog.get_table(name).new_batch_write_builder()
    if overwrite: builder = builder.overwrite()
    writer = builder.new_write()
    writer.write_arrow(pa.Table.from_pylist(rows, schema))
    builder.new_commit().commit(writer.prepare_commit())

columns = pa.schema([('id', pa.int32()), ('dt', pa.string()), ('tags', pa.list_(pa.string()))])
catalog.create_database('py', False)
catalog.create_table('py.events', Schema.from_pyarrow_schema(columns, partition_keys=['dt']), False)
write('py.events', [{'id': 1, 'dt': 'mon', 'tags': ['a']}], columns)
catalog.create_tag('py.events', 'first', time_retained='1 d')
write('py.events', [{'id': 2, 'dt': 'tue'}], columns)
write('py.events', [{'id': 3, 'dt': 'tue'}], columns, overwrite=True)
catalog.alter_table('py.events', [SchemaChange.add_column('n', AtomicType('BIGINT'))])
catalog.create_branch('py.events', 'trial', 'first')
write('default.accounts', [{'id': 1, 'name': 'Python'}], pa.schema([pa.field('id', pa.int32(), False), ('name', pa.string())]))
print(json.dumps({
    'accounts': read('default.accounts'),
    'tables': catalog.list_tables('py'),
    'records': catalog.load_snapshot('py.events').record_count,
    'tagged': catalog.get_tag('py.events', 'first').snapshot.id,
    'branches': catalog.list_branches('py.events'),
    'partitions': [partition.spec for partition in catalog.list_partitions_paged('py.events').elements],
}))`;

test('PyPaimon works through the server', needsPython, async () => {
  const { server, lake } = await openServer();
  await lake.query(`CREATE TABLE accounts (id INT PRIMARY KEY NOT ENFORCED, name STRING);
    INSERT INTO accounts VALUES (1, 'Lochan'), (2, 'Lochan')`);
  assert.deepEqual(JSON.parse(await runPython(PYTHON_CLIENT, server.url, TOKEN)), {
    accounts: [
      { id: 1, name: 'Python' },
      { id: 2, name: 'Lochan' },
    ],
    tables: ['events'],
    records: 2,
    tagged: 1,
    branches: ['trial'],
    partitions: [{ dt: 'mon' }, { dt: 'tue' }],
  });
  assert.deepEqual(await sortedRows(lake, 'SELECT * FROM py.events'), ['[1,"mon",["a"],null]', '[3,"tue",null,null]']);
});

const PYTHON_SIGNER = `
import json, sys
from urllib.parse import parse_qsl
from pypaimon.api.auth.dlf_signer import DLFOpenApiSigner
from pypaimon.api.token_loader import DLFToken
from pypaimon.api.typedef import RESTAuthParameter

signer, key = DLFOpenApiSigner(), DLFToken('id', 'secret', 'token')
NAMES = {'accept': 'Accept', 'date': 'Date', 'content-type': 'Content-Type'}
for request in json.loads(sys.argv[1]):
    headers = {NAMES.get(name, name): value for name, value in request['headers'].items()}
    if request['body']: headers['Content-MD5'] = signer._md5_base64(request['body'])
    query = dict(parse_qsl(request['url'].partition('?')[2]))
    print(signer.authorization(RESTAuthParameter(request['method'], request['path'], request['body'], query), key, 'host', headers))`;

test("requests to DLF's public endpoints are signed as PyPaimon signs them", needsPython, async () => {
  const { server } = await openServer();
  const gateway = await openGateway(server.url, (_, forward) =>
    forward({ headers: { authorization: `Bearer ${TOKEN}` } }),
  );
  const key = { 'dlf.access-key-id': 'id', 'dlf.access-key-secret': 'secret', 'dlf.security-token': 'token' };
  const client = await openRestClient(gateway.uri, {
    'token.provider': 'dlf',
    'dlf.signing-algorithm': 'openapi',
    ...key,
  });
  await client.query('CREATE TABLE `表` (id INT); DROP TABLE `表`');
  const signatures = await runPython(PYTHON_SIGNER, JSON.stringify(gateway.requests));
  assert.deepEqual(
    signatures.trim().split('\n'),
    gateway.requests.map(({ headers }) => headers.authorization),
  );
});

describe('a pipeline', needsMysql, () => {
  const mysql = sharedMysql();

  test('it creates, fills and alters its tables through the server, and resumes', async () => {
    const { server, lake } = await openServer();
    const properties = { metastore: 'rest', uri: server.url, token: TOKEN };
    const sink = Object.entries(properties).map(([key, value]) => `catalog.properties.${key}: ${value}`);
    const before =
      "CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(5), n INT); INSERT INTO t VALUES (1, 'x', 10), (2, 'y', 20)";
    const p = await pipelineFixture(mysql, before, {
      sink: sink.join('\n'),
      pipeline: 'schema.change.behavior: evolve',
    });
    await p.run();
    await p.source(`ALTER TABLE t ADD b INT AFTER id, MODIFY n BIGINT, RENAME COLUMN a TO name;
      INSERT INTO t VALUES (3, 4, 'z', 5000000000); DELETE FROM t WHERE id = 2`);
    await p.run();
    assert.deepEqual(await sortedRows(lake, p.real('SELECT id, b, name, n FROM db.t')), [
      '[1,null,"x",10]',
      '[3,4,"z",5000000000]',
    ]);
  });
});

describe('over S3', needsS3, () => {
  const s3 = sharedS3();

  /** The server's own session is a direct writer to the same warehouse. */
  async function serveBucket() {
    const opened = await openServer();
    const options = withOptions({ type: 'paimon', warehouse: s3.freshFolder(), ...s3.options });
    await opened.lake.query(`CREATE CATALOG bucket ${options}; USE CATALOG bucket`);
    return opened;
  }

  test("Java and Lochan race, and neither overwrites the other's commit", needsJava, async () => {
    const { server, lake } = await serveBucket();
    await lake.query('CREATE TABLE events (id INT, writer STRING)');
    const options = { warehouse: 'bucket', ...s3.options };
    const client = await openRestClient(server.url, options);
    // Each of Java's first tries is held until Lochan has taken its id, by turns through the server and directly.
    const [expected, outcomes] = [[], []];
    const gateway = await openGateway(server.url, async ({ path }, forward) => {
      if (!path.endsWith('/commit')) return undefined;
      if (outcomes.length % 2 === 0) {
        await (outcomes.length % 4 === 0 ? client : lake).query(
          `INSERT INTO events VALUES (${outcomes.length}, 'Lochan')`,
        );
        expected.push(`[${outcomes.length},"Lochan"]`);
      }
      const reply = await forward();
      outcomes.push(JSON.parse(reply.body).success);
      return reply;
    });
    const inserts = [1, 2].map((id) => `INSERT INTO events VALUES (${id}, 'Java')`);
    const steps = await runOnJava(
      scratchFolder(),
      [...useRest(gateway.uri, options), ...inserts, 'SELECT * FROM events'],
      {
        EXTRA_CLASSPATH: await paimonS3Jar(),
      },
    );
    assert.deepEqual(
      steps.filter(({ answer }) => answer.kind === 'failure'),
      [],
    );
    assert.deepEqual(outcomes, [false, true, false, true]);
    const all = [...expected, '[1,"Java"]', '[2,"Java"]'].sort();
    assert.deepEqual(
      [steps.at(-1).answer.rows.toSorted(), await sortedRows(client, 'SELECT * FROM events')],
      [all, all],
    );
  });

  test("a client reaches a table's files with the server's tokens, and renews them", async () => {
    const { server } = await serveBucket();
    const clock = { now: Date.now() };
    const tokens = [s3.options, s3OptionsAt(s3.endpoint, S3_READER_KEYS)];
    const gateway = await openGateway(server.url, ({ path }) => {
      if (path === '/v1/config') return { body: { defaults: { prefix: 'bucket', 'data-token.enabled': 'true' } } };
      return path.endsWith('/token')
        ? { body: { token: tokens.shift(), expiresAtMillis: clock.now + 360_000 } }
        : undefined;
    });
    const environment = { ...systemEnvironment, now: () => clock.now };
    const client = await openRestClient(gateway.uri, s3OptionsAt(s3.endpoint, { keyId: 'none', secret: 'useless' }), {
      environment,
    });
    await client.query('CREATE TABLE t AS SELECT 1 AS n; INSERT INTO t VALUES (2)');
    assert.equal(tokens.length, 1);
    clock.now += 120_000;
    assert.deepEqual(await sortedRows(client, 'SELECT * FROM t'), ['[1]', '[2]']);
    await assert.rejects(client.query('INSERT INTO t VALUES (3)'), /denied/i);
    assert.equal(tokens.length, 0);
  });

  test('a table is replaced, renamed and dropped through the server', async () => {
    const { server } = await serveBucket();
    const client = await openRestClient(server.url, { warehouse: 'bucket', ...s3.options });
    await client.query(`CREATE TABLE t AS SELECT 1 AS n; REPLACE TABLE t AS SELECT n + 1 AS m FROM t;
      ALTER TABLE t RENAME TO u; INSERT INTO u VALUES (3)`);
    assert.deepEqual(await sortedRows(client, 'SELECT * FROM u'), ['[2]', '[3]']);
    assert.deepEqual(await client.query('DROP TABLE u; SHOW TABLES'), []);
  });
});
