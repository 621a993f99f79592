import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { openServer } from '../support/server.ts';
import { until } from '../support/waiting.ts';

const { api, reader, server, lake } = await openServer();

const ENDLESS = `CREATE TEMPORARY TABLE g (n BIGINT) WITH ('connector' = 'datagen', 'number-of-rows' = '1000000000000');`;
const running = async () => Number(/^lochan_http_running_queries (\d+)/m.exec(await api.text('GET /metrics'))[1]);
const withoutTimes = (events) => events.map(({ id, millis, ...event }) => event);

test('a script is answered statement by statement, up to its error', async () => {
  const events = await api.events(
    'CREATE TABLE few (n INT NOT NULL);\nINSERT INTO few VALUES (1), (2);\nSELECT n FROM few ORDER BY n;\n  SELECT m FROM few; SELECT 1',
  );
  const { error, ...last } = events.pop();
  assert.deepEqual(withoutTimes(events), [
    { type: 'start' },
    { type: 'end', position: { line: 1, column: 1 } },
    { type: 'end', position: { line: 2, column: 1 }, rowCount: 2 },
    { type: 'columns', columns: [{ name: 'n', type: 'INT' }], live: false },
    { type: 'rows', rows: [['1'], ['2']] },
    { type: 'end', position: { line: 3, column: 1 }, rowCount: 2 },
  ]);
  assert.deepEqual(last, { type: 'error', session: { catalog: 'lake', database: 'default', streaming: false } });
  assert.deepEqual([error.kind, error.position], ['invalid', { line: 4, column: 10 }]);
});

test('an error among the rows has the place of its statement', async () => {
  const error = await api.failure("SELECT 1;\nSELECT CAST(s AS INT) FROM (VALUES ('1'), ('x')) AS t(s)");
  assert.deepEqual([error.kind, error.position.line], ['invalid', 2]);
});

test('values keep every digit', async () => {
  const [row] = await api.rows(`SET 'table.local-time-zone' = 'Asia/Tokyo';
    SELECT 9223372036854775807, 12345678901234567890.10, CAST('NaN' AS DOUBLE), CAST(NULL AS INT), '', TRUE, x'00ff',
      CAST('2024-02-29 01:02:03.123456789' AS TIMESTAMP(9)), CAST('2024-01-01 09:00:00' AS TIMESTAMP_LTZ(0)),
      MAP['a', ARRAY[1, NULL]], NULL`);
  assert.deepEqual(row, [
    ...['9223372036854775807', '12345678901234567890.10', 'NaN', null, '', 'true', 'AP8='],
    ...['2024-02-29 01:02:03.123456789', '2024-01-01T00:00:00Z', '{"a":[1,null]}', null],
  ]);
});

test('any text comes back as it was sent', async () => {
  const texts = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom("'; --", '"]]}\n{"type":"done"}', '\r', '${x}'),
  );
  const [parameters] = fc.sample(fc.array(texts, { minLength: 100, maxLength: 100 }), { seed: 1, numRuns: 1 });
  assert.deepEqual(await api.rows(`SELECT ${parameters.map(() => '?')}`, { parameters }), [parameters]);
});

test('maxRows cuts a result short, and the script goes on', async () => {
  const events = await api.events(`${ENDLESS} SELECT n FROM g; VALUES (1)`, { maxRows: 5000 });
  assert.equal(events.flatMap(({ rows }) => rows ?? []).length, 5001);
  const ends = events.filter(({ type }) => type === 'end').map(({ rowCount, truncated }) => [rowCount, truncated]);
  assert.deepEqual(ends.slice(1), [
    [5000, true],
    [1, undefined],
  ]);
  assert.equal((await api.events('VALUES (1), (2)', { maxRows: 2 })).at(-2).truncated, undefined);
});

test('a session keeps USE and temporary objects, for its own token alone', async () => {
  const { id: session } = await api.call('POST /api/sessions');
  const events = await api.events('CREATE DATABASE shop; USE shop; CREATE TEMPORARY VIEW v AS SELECT 7', { session });
  assert.equal(events.at(-1).session.database, 'shop');
  assert.deepEqual(await api.rows('SELECT * FROM v', { session }), [['7']]);
  assert.match((await api.failure('SELECT * FROM shop.v')).message, /does not exist/);
  assert.equal((await reader.refusal('POST /api/sql', { sql: 'SELECT * FROM v', session })).status, 404);
  await api.call(`DELETE /api/sessions/${session}`);
  assert.match((await api.refusal('POST /api/sql', { sql: 'SELECT 1', session })).message, /expired/);
  assert.equal((await api.call('POST /api/sessions', { database: 'shop' })).database, 'shop');
  assert.equal((await api.refusal('POST /api/sessions', { database: 'nowhere' })).status, 404);
});

test('a script is cancelled by its id, and runs no further statement', async () => {
  const seen = [];
  let id: string;
  for await (const event of api.follow(`${ENDLESS} SELECT SUM(n % 7) FROM g; CREATE DATABASE too_late`)) {
    id ??= event.id;
    seen.push(event);
    if (event.type !== 'columns') continue;
    assert.equal((await reader.refusal(`DELETE /api/sql/${id}`)).status, 404);
    await api.call(`DELETE /api/sql/${id}`);
  }
  assert.equal(seen.at(-1).error.kind, 'cancelled');
  assert.ok(!(await lake.names()).databases.includes('too_late'));
});

test('a client that leaves, even one that had stopped reading, ends its query', async () => {
  for (const query of ['SELECT SUM(n % 7) FROM g', 'SELECT n FROM g']) {
    const leaving = new AbortController();
    await api.send('POST /api/sql', { sql: `${ENDLESS} ${query}` }, { signal: leaving.signal });
    assert.equal(await running(), 1);
    leaving.abort();
    await until(async () => (await running()) === 0);
  }
});

test('a streaming query sends its changes as they are committed', async () => {
  await api.rows("CREATE TABLE stock (item STRING PRIMARY KEY NOT ENFORCED, n INT); INSERT INTO stock VALUES ('a', 1)");
  const writes = ["INSERT INTO stock VALUES ('a', 2)", 'DELETE FROM stock'];
  const changes = [];
  for await (const event of reader.follow('SELECT * FROM stock', { streaming: true, maxRows: 100 })) {
    if (event.type === 'columns') assert.equal(event.live, true);
    if (event.type !== 'changes') continue;
    changes.push(...event.changes.map((change) => change.join(' ')));
    if (writes.length === 0) break;
    await api.rows(writes.shift());
  }
  assert.deepEqual(changes, ['+I a 1', '-U a 1', '+U a 2', '-D a 2']);
});

test('CSV keeps formulas as text, and numbers as numbers', async () => {
  const sql = `SELECT * FROM (VALUES ('=1+1', -1), (' @x', 2), ('a,"b"', 3), ('-', NULL), ('', 5)) AS t(\`=h\`, n)`;
  assert.equal(await reader.text('POST /api/csv', { sql }), `'=h,n\n'=1+1,-1\n' @x,2\n"a,""b""",3\n'-,\n"",5\n`);
  assert.equal(await reader.text('POST /api/csv', { sql: 'SELECT 1 AS n WHERE FALSE' }), 'n\n');
});

test('a download needs no token, and can be fetched once', async () => {
  const { url } = await reader.call('POST /api/downloads', { sql: 'SELECT ? AS a', parameters: ['x'] });
  const response = await fetch(server.url + url);
  assert.match(response.headers.get('content-disposition'), /^attachment/);
  assert.equal(await response.text(), 'a\nx\n');
  assert.equal((await fetch(server.url + url)).status, 404);
});

test('a download repeats no write, and one that fails is not taken for whole', async () => {
  for (const sql of ['CREATE DATABASE twice', 'SELECT 1; SELECT 2', ''])
    assert.match((await api.refusal('POST /api/downloads', { sql })).message, /one query/);
  assert.equal((await api.refusal('POST /api/csv', { sql: "SELECT CAST('x' AS INT)" })).status, 400);
  const { id: session } = await api.call('POST /api/sessions');
  await api.rows(
    "CREATE TEMPORARY TABLE s (n INT) WITH ('connector' = 'datagen', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '900000')",
    { session },
  );
  const sql = "SELECT CAST(CASE WHEN n < 900000 THEN '1' ELSE 'x' END AS INT) FROM s";
  await assert.rejects(api.text('POST /api/csv', { sql, session }), /terminated/);
});

test('a malformed request is refused by the name of what is wrong', async () => {
  const problems = [
    [{}, /'sql' in the request/],
    [{ sql: 'SELECT 1', maxrows: 1 }, /maxrows/],
    [{ sql: 'SELECT ?', parameters: [2 ** 53] }, /lost digits/],
    [{ sql: 'SELECT ?', parameters: [{}] }, /'parameters.0'/],
  ];
  for (const [body, problem] of problems) assert.match((await api.refusal('POST /api/sql', body)).message, problem);
});
