import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { checkStep, describeMismatch } from '../../scripts/conformance/run.ts';
import { parseSteps } from '../../scripts/conformance/script.ts';
import { freePort } from '../../scripts/peers/servers.ts';
import { flinkFailure } from '../../src/cluster/failure.ts';
import { translateQuery } from '../../src/session/on-cluster/statements.ts';
import { beginRun } from '../../src/session/run.ts';
import { parseScript } from '../../src/sql/parse/parse.ts';
import { projectPath } from '../support/folders.ts';
import { openLake } from '../support/lake.ts';
import { openServer } from '../support/server.ts';

const nowhere = `http://127.0.0.1:${await freePort()}`;

function translated(lake, sql) {
  const [{ query }] = parseScript(sql);
  return lake.session.engine.withWork(
    async (work) => (await translateQuery(beginRun(lake.session, work), query)).submission,
  );
}

for (const name of [
  'conditions',
  'grouping',
  'joins',
  'json',
  'over-windows',
  'query-scopes',
  'subqueries',
  'time-windows',
]) {
  test(`the queries of ${name}.sql keep the answers that Flink gave`, async () => {
    const { lake } = await openLake();
    let count = 0;
    for (const step of parseSteps(readFileSync(projectPath(`test/conformance/sql/${name}.sql`), 'utf8'))) {
      const isQuery = step.answer.kind === 'rows' && /^(SELECT|WITH|VALUES)/.test(step.sql);
      const sql = isQuery ? (await translated(lake, step.sql)).statement : step.sql;
      const mismatch = await checkStep(lake, { ...step, sql });
      if (mismatch) assert.fail(describeMismatch(name, mismatch));
      count += Number(isQuery);
    }
    assert.ok(count > 5);
  });
}

test("Lochan's defaults and secrets are stated, and options for tables become hints", async () => {
  const { lake, warehouse } = await openLake();
  await lake.secrets.set('folder', `${warehouse}/north`);
  await lake.query(`
    CREATE CATALOG north WITH ('type' = 'paimon', 'warehouse' = '\${secret_values.folder}');
    CREATE TABLE north.\`default\`.t (id INT);
    SET 'parallelism.default' = '8';
    SET 'paimon.*.*.t.scan.parallelism' = '3';
    SET 'table.local-time-zone' = 'Asia/Kolkata'`);
  const { settings, declarations, statement } = await translated(lake, 'SELECT id FROM north.`default`.t');
  assert.equal(statement, "SELECT `id` FROM `north`.`default`.`t` /*+ OPTIONS('scan.parallelism' = '3') */ AS `t`");
  assert.equal(declarations.length, 1);
  assert.ok(declarations[0].includes(`'warehouse' = '${warehouse}/north'`));
  const wanted = {
    'parallelism.default': '8',
    'execution.runtime-mode': 'batch',
    'table.local-time-zone': 'Asia/Kolkata',
    'table.exec.sink.not-null-enforcer': 'ERROR',
    'table.exec.legacy-cast-behaviour': 'disabled',
    'paimon.*.*.t.scan.parallelism': undefined,
  };
  for (const [key, value] of Object.entries(wanted)) assert.equal(settings[key], value, key);
});

test("the connector 'mysql' is declared in the words of open-source Flink", async () => {
  const { lake } = await openLake();
  const { hostname, port } = new URL(nowhere);
  await lake.query(`SET 'execution.runtime-mode' = 'streaming';
    CREATE TEMPORARY TABLE t (id INT PRIMARY KEY NOT ENFORCED, op STRING METADATA FROM 'op_type' VIRTUAL) WITH (
      'connector' = 'mysql', 'hostname' = '${hostname}', 'port' = '${port}', 'username' = 'u', 'password' = 'p',
      'database-name' = 'd', 'table-name' = 't', 'scan.parallel-deserialize-changelog.enabled' = 'true')`);
  const [declaration] = (await translated(lake, 'SELECT id FROM t')).declarations;
  assert.match(declaration, /METADATA FROM 'row_kind' VIRTUAL.*'connector' = 'mysql-cdc'/);
  assert.doesNotMatch(declaration, /parallel-deserialize/);
});

test("each hint on a connector's table gets a declaration, which alone holds its secrets", async () => {
  const { lake, warehouse } = await openLake();
  await lake.secrets.set('folder', `${warehouse}/south`);
  await lake.query(
    `CREATE TEMPORARY TABLE f (id INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '${warehouse}/north')`,
  );
  const hinted = "SELECT id FROM f /*+ OPTIONS('path' = '${secret_values.folder}') */";
  const { declarations, statement } = await translated(
    lake,
    `SELECT id FROM f UNION ALL ${hinted} UNION ALL ${hinted}`,
  );
  const [plain, variant] = declarations.map((text) => /TABLE (\S+) .*'path' = '[^']*\/(\w+)'/.exec(text).slice(1));
  assert.deepEqual([declarations.length, plain[1], variant[1]], [2, 'north', 'south']);
  assert.notEqual(plain[0], variant[0]);
  const uses = [plain, variant, variant].map(([name]) => `SELECT \`id\` FROM ${name} AS \`f\``);
  assert.equal(statement, uses.join(' UNION ALL '));
});

test("a lookup join loses its shuffle hints, and another join keeps Flink's own", async () => {
  const { lake } = await openLake();
  await lake.query('CREATE TABLE o (id INT, p AS PROCTIME()); CREATE TABLE d (id INT PRIMARY KEY NOT ENFORCED)');
  const hintOf = async (hint, time) =>
    /^SELECT (\/\*.*?\*\/)?/.exec(
      (await translated(lake, `SELECT /*+ ${hint} */ o.id FROM o JOIN d ${time} ON o.id = d.id`)).statement,
    )[1];
  const lookup = 'FOR SYSTEM_TIME AS OF o.p';
  assert.equal(await hintOf('SHUFFLE_HASH(d), REPLICATED_SHUFFLE_HASH(d)', lookup), undefined);
  assert.equal(await hintOf("LOOKUP('table' = 'd', 'shuffle' = 'true')", lookup), "/*+ LOOKUP('table' = 'd') */");
  assert.equal(await hintOf('BROADCAST(d), SHUFFLE_HASH(gone)', ''), '/*+ BROADCAST(`d`) */');
});

test('a view keeps the columns that it had', async () => {
  const { lake } = await openLake();
  await lake.query(
    'CREATE TABLE t (a INT); CREATE VIEW v AS SELECT * FROM t; ALTER TABLE t ADD b INT; INSERT INTO t VALUES (1, 2)',
  );
  assert.deepEqual(await lake.query((await translated(lake, 'SELECT * FROM v')).statement), [{ a: 1 }]);
});

const STREAMING = "SET 'execution.runtime-mode' = 'streaming';";
const REFUSED = [
  ['MERGE INTO keyed k USING log l ON k.id = l.id WHEN MATCHED THEN DELETE', /MERGE/],
  ['DELETE FROM log', /DELETE on default.log, which has no primary key/],
  ["CREATE TABLE docs (v VARIANT); CALL sys.compact('default.docs')", /the type VARIANT of column 'v'/],
  ["CREATE TABLE wide (n INT) WITH ('file.format' = 'mosaic'); CALL sys.compact_database()", /file format 'mosaic'/],
  ['SELECT twice(id) FROM log', /the function twice/],
  ['SELECT * FROM UNNEST(ARRAY[1]) WITH ORDINALITY', /WITH ORDINALITY/],
  ['SELECT * FROM log ORDER BY id OFFSET 1', /OFFSET without LIMIT/],
  ["SELECT MAP[1, 'a'] AS m", /column 'm', whose keys are not text/],
  ['CREATE TABLE docs (v VARIANT); SELECT COUNT(*) FROM docs', /the type VARIANT of column 'v'/],
  ["CREATE TABLE wide WITH ('file.format' = 'mosaic') AS SELECT id FROM log", /file format 'mosaic'/],
  [
    `${STREAMING} INSERT INTO keyed SELECT * FROM merged`,
    /the merge engine partial-update.*'changelog-producer' = 'lookup'/,
  ],
];

for (const [sql, message] of REFUSED) {
  test(`${sql} is refused before the script has any effect`, async () => {
    const { lake, warehouse } = await openLake();
    lake.registerFunction('twice', { parameters: ['INT'], returns: 'INT', evaluate: (n) => n * 2 });
    const script = `CREATE TABLE log (id INT); CREATE TABLE keyed (id INT PRIMARY KEY NOT ENFORCED, n INT);
      CREATE TABLE merged (id INT PRIMARY KEY NOT ENFORCED, n INT) WITH ('merge-engine' = 'partial-update');
      INSERT INTO log VALUES (1);\n${sql}`;
    await assert.rejects(lake.query(script, { on: nowhere }), (error) => {
      assert.match(error.message, message);
      assert.deepEqual([error.kind, error.position.line], ['unsupported', 4]);
      return true;
    });
    assert.deepEqual(readdirSync(warehouse), []);
  });
}

test('a gateway that does not answer is named, with what to install', async () => {
  const { lake, warehouse } = await openLake();
  await assert.rejects(lake.query('CREATE TABLE t AS SELECT 1 AS n', { on: nowhere }), {
    kind: 'unavailable',
    message: /connection was refused. Install Flink 1.20.*sql-gateway.sh/,
  });
  assert.deepEqual(readdirSync(warehouse), []);
  await assert.rejects(lake.query('SELECT 1', { on: 'flink:8083' }), /URL of its SQL Gateway/);
});

test('a long cause is not cut within a word, which may be a secret that has yet to be masked', () => {
  const { message } = flinkFailure(`java.io.IOException: ${'x'.repeat(995)} hunter2hunter2 and more`);
  assert.match(message, /x hunter2hunter2$/);
});

test('a restricted session uses only the clusters that it is allowed', async () => {
  const { lake } = await openLake();
  const kindIn = (options) =>
    lake
      .openSession(options)
      .query('SELECT 1', { on: nowhere })
      .catch(({ kind }) => kind);
  assert.equal(await kindIn({ readOnly: true }), 'forbidden');
  assert.equal(await kindIn({ allowedPaths: [] }), 'forbidden');
  assert.equal(await kindIn({ allowedPaths: [], allowedClusters: [`${nowhere}/`] }), 'unavailable');
});

test('a server takes a job only for a cluster that it may use, and only if Flink can run it', async () => {
  const { api } = await openServer({ allowedClusters: [nowhere] });
  assert.deepEqual((await api.call('GET /api/info')).clusters, [nowhere]);
  const answerTo = async (on, query) => {
    const text = `CREATE TABLE a (ids ARRAY<INT>); CREATE TABLE b (n INT); INSERT INTO b ${query}`;
    return (await api.send('POST /api/job-checks', { name: 'j', language: 'sql', text, on })).text();
  };
  assert.match(await answerTo(nowhere, 'SELECT ids[1] FROM a'), /write to lake.default.b/);
  assert.match(await answerTo('http://127.0.0.1:1', 'SELECT ids[1] FROM a'), /--allow-cluster/);
  assert.match(await answerTo(nowhere, 'SELECT n FROM a, UNNEST(ids) WITH ORDINALITY AS u (id, n)'), /WITH ORDINALITY/);
});
