import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect as connectSocket } from 'node:net';
import { test } from 'node:test';
import fc from 'fast-check';
import { TypedParameter } from 'mysql2';
import { missingPrograms } from '../../scripts/peers/programs.ts';
import { LOOPBACK } from '../../scripts/peers/servers.ts';
import { scratchFolder } from '../support/folders.ts';
import { AWKWARD_NAME, openPort, TOKENS } from '../support/mysql-port.ts';
import { needs } from '../support/needs.ts';
import { until } from '../support/waiting.ts';

const { connect, server, lake, logged, outcomes } = await openPort({ maxRequestBytes: 2 ** 25 });
const client = await connect({ rowsAsArray: true });
const rows = async (sql, values?, on = client) => (await on.query(sql, values))[0];
const PROTOCOLS = ['query', 'execute'];
const isRunning = async ({ threadId }) =>
  (await rows('SELECT COMMAND FROM information_schema.PROCESSLIST WHERE ID = ?', [threadId]))[0]?.[0] === 'Query';

for (const protocol of PROTOCOLS) {
  test(`${protocol}: each type arrives as its MySQL type`, async () => {
    const [found, fields] = await client[protocol]('SELECT * FROM kinds ORDER BY id');
    assert.deepEqual(found, [
      [
        1,
        1,
        AWKWARD_NAME,
        '-0.05',
        '2020-01-01',
        '2020-01-01 01:02:03.400',
        Buffer.of(0, 255),
        [1, 2],
        'v',
        1.5,
        1e20,
        '01:02:03',
        '2020-01-01 00:00:00.000001',
      ],
      [2, ...Array(12).fill(null)],
    ]);
    assert.deepEqual(
      fields.map(({ columnType }) => columnType),
      [8, 1, 252, 246, 10, 12, 252, 245, 253, 4, 5, 11, 7],
    );
    assert.deepEqual([fields[0].flags & 1, fields[1].flags & 1, fields[3].decimals], [1, 0, 2]);
  });

  test(`${protocol}: the extremes of the types`, async () => {
    const cases = {
      'CAST(-128 AS TINYINT)': -128,
      'CAST(-32768 AS SMALLINT)': -32768,
      '-9223372036854775807 - 1': '-9223372036854775808',
      '-99999999999999999999999999999999999.999': '-99999999999999999999999999999999999.999',
      "DATE '0001-01-01'": '0001-01-01',
      "TIMESTAMP '9999-12-31 23:59:59.999999'": '9999-12-31 23:59:59.999999',
      "TIMESTAMP '1969-12-31 23:59:59.123456789'": '1969-12-31 23:59:59.123456',
      "INTERVAL '1' DAY": 86_400_000,
      "MAP['a', ARRAY[1.5]]": { a: [1.5] },
      "''": '',
      "'😀\\0'": '😀\0',
      NULL: null,
    };
    const [[found]] = await client[protocol](`SELECT ${Object.keys(cases)}`);
    assert.deepEqual(found, Object.values(cases));
  });

  test(`${protocol}: many rows with NULLs and values of all lengths`, async () => {
    const sql = `SELECT n, NULLIF(n % 7, 0), CASE WHEN n % 5 > 0 THEN REPEAT('é', n % 200) END, 1, 2, 3, NULLIF(n % 3, 1)
      FROM (SELECT a.d + b.d * 10 + c.d * 100 + e.d * 1000 AS n FROM digits a, digits b, digits c, digits e) ORDER BY n`;
    const expected = Array.from({ length: 10_000 }, (_, n) => [
      n,
      n % 7 || null,
      n % 5 ? 'é'.repeat(n % 200) : null,
      1,
      2,
      3,
      n % 3 === 1 ? null : n % 3,
    ]);
    assert.deepEqual((await client[protocol](sql))[0], expected);
  });

  test(`${protocol}: any exact number and time is printed as the engine prints it`, async () => {
    const upTo = (bits) => fc.bigInt(-(2n ** bits), 2n ** bits - 1n);
    const long = fc.oneof(
      upTo(31n),
      upTo(52n),
      upTo(54n),
      upTo(63n),
      fc.nat(18).map((power) => 10n ** BigInt(power)),
    );
    const moment = fc.date({ min: new Date('0001-01-01Z'), max: new Date('9999-12-31Z'), noInvalidDate: true });
    const given = fc.sample(
      fc.tuple(
        long,
        moment,
        fc.integer({ min: 101, max: 999 }).filter((n) => n % 10 > 0),
      ),
      { seed: 1, numRuns: 500 },
    );
    const values = given.map(
      ([n, time, micros]) => `(${n}, TIMESTAMP '${time.toISOString().replace('T', ' ').replace('Z', micros)}')`,
    );
    const expressions = ['n', 'CAST(n % 32768 AS SMALLINT)', 't', 'CAST(t AS DATE)'].concat(
      [
        [4, 4],
        [9, 2],
        [18, 0],
        [18, 9],
        [18, 18],
      ].map(
        ([precision, scale]) =>
          `CAST(CAST(n % ${10n ** BigInt(precision)} AS DECIMAL(18, 0)) * ${scale ? `0.${'1'.padStart(scale, '0')}` : 1} AS DECIMAL(${precision}, ${scale}))`,
      ),
    );
    const select = async (items) => (await client[protocol](`SELECT ${items} FROM (VALUES ${values}) AS v (n, t)`))[0];
    const found = await select(expressions);
    assert.deepEqual(
      found.map((row) => row.map(String)),
      await select(expressions.map((item) => `CAST(${item} AS STRING)`)),
    );
  });

  test(`${protocol}: any text and bytes come back as they were sent`, async () => {
    const tricky = fc.constantFrom(
      "'",
      '"',
      '`',
      '\\',
      '\0',
      '\n',
      '\x1a',
      '--',
      '-- ',
      '#',
      '/*',
      '*/',
      '//',
      ';',
      '?',
      '%',
      '_',
      '${a}',
      'é',
      '😀',
      '0x1',
    );
    await fc.assert(
      fc.asyncProperty(fc.string({ unit: tricky }), fc.uint8Array(), fc.integer(), async (text, bytes, number) => {
        const values = [text, Buffer.from([255, ...bytes]), number];
        assert.deepEqual((await client[protocol]('SELECT ?, ?, 0-? -- note', values))[0], [
          [text, values[1], 0 - number],
        ]);
      }),
      { seed: 1, numRuns: 40 },
    );
  });
}

test('packets of 16 MB and more cross in both directions', async () => {
  // With the first, the row is exactly one full frame.
  for (const length of [0xff_ffff - 4, 17_000_000]) {
    const [[[text]]] = await client.query(`SELECT REPEAT('x', ${length})`);
    assert.ok(text === 'x'.repeat(length));
  }
  assert.deepEqual(await rows(`SELECT /* ${'x'.repeat(17_000_000)} */ 7`), [[7]]);
});

test('parameters keep their types', async () => {
  const values = [
    TypedParameter.BIGINT(2n ** 62n + 1n),
    TypedParameter.BIGINT.unsigned(2n ** 64n - 1n),
    TypedParameter.TINYINT(-3),
    TypedParameter.DECIMAL('-12.50'),
    1.5,
    new Date(2024, 1, 29, 1, 2, 3, 4),
    null,
  ];
  const [found] = await client.execute(`SELECT ${values.map(() => '?')}`, values);
  assert.deepEqual(found, [
    ['4611686018427387905', '18446744073709551615', -3, '-12.50', 1.5, '2024-02-29 01:02:03.004000', null],
  ]);
  assert.deepEqual((await client.execute('SELECT d FROM digits WHERE d > ? ORDER BY d LIMIT ?, ?', [2, '1', 2]))[0], [
    [4],
    [5],
  ]);
});

test('preparing tells the columns and the mistakes, and runs nothing', async () => {
  const { statement } = await client.prepare('SELECT id, name AS n FROM kinds WHERE id = ? LIMIT ?');
  assert.deepEqual([statement.parameters.length, statement.columns.map(({ name }) => name)], [2, ['id', 'n']]);
  await assert.rejects(client.prepare('SELECT * FROM nowhere WHERE id = ?'), { errno: 1146 });
  await assert.rejects(client.prepare('SELECT FROM ?'), { errno: 1064 });
  await client.prepare('DROP TABLE kinds');
  await client.prepare('SELECT * FROM endless');
  assert.deepEqual(await rows('SELECT COUNT(*) FROM kinds'), [[2]]);
});

test('only a token logs in, and the refusal is logged without it', async () => {
  for (const password of ['', 'wrong-t0ken', `${TOKENS.full} `])
    await assert.rejects(connect({ password }), { errno: 1045 });
  assert.equal(logged.filter(({ message }) => message === 'MySQL login refused').length, 3);
  assert.doesNotMatch(JSON.stringify(logged), /t0ken/);
  await assert.rejects(connect({ database: 'shopp' }), { errno: 1049, message: /did you mean 'shop'/ });
});

test('the read-only token reads, and neither writes nor ends the work of the full one', async () => {
  const reader = await connect({ password: TOKENS.readOnly, rowsAsArray: true });
  assert.deepEqual(await rows('SELECT COUNT(*), @@read_only FROM kinds', [], reader), [[2, 1]]);
  await assert.rejects(reader.query('DELETE FROM kinds'), { errno: 1227, message: /read-only/ });
  await assert.rejects(reader.query(`KILL ${client.threadId}`), { errno: 1094 });
  assert.deepEqual(
    (await rows('SHOW PROCESSLIST', [], reader)).map(([id]) => id),
    [reader.threadId],
  );
});

test('a reset or a change of user starts a new session', async () => {
  const other = await connect({ rowsAsArray: true, multipleStatements: true });
  await other.query("CREATE TEMPORARY VIEW v AS SELECT 1; SET @a = 1, time_zone = '+01:00'");
  await other.reset();
  assert.deepEqual(await rows('SELECT @a, @@time_zone, DATABASE()', [], other), [[null, 'UTC', 'shop']]);
  await assert.rejects(other.query('SELECT * FROM v'), { errno: 1146 });
  await other.changeUser({ password: TOKENS.readOnly, database: 'default' });
  assert.deepEqual(await rows('SELECT @@read_only, DATABASE()', [], other), [[1, 'default']]);
  await assert.rejects(other.changeUser({ password: 'wrong' }), { errno: 1045 });
});

test("a user's name or a database's prefix chooses the catalog", async () => {
  await lake.query(`CREATE CATALOG other WITH ('type' = 'paimon', 'warehouse' = '${scratchFolder()}');
    CREATE TABLE other.\`default\`.far (x INT)`);
  for (const settings of [{ user: 'other', database: '' }, { database: 'other.default' }])
    assert.deepEqual(await rows('SHOW TABLES', [], await connect({ ...settings, rowsAsArray: true })), [['far']]);
  assert.deepEqual(await rows('SHOW COLUMNS FROM other.`default`.far'), [['x', 'int', 'YES', '', null, '']]);
});

test('several statements need the option for it, and stop at the first mistake', async () => {
  await assert.rejects(client.query('CREATE TABLE never (x INT); SELECT 2'), { errno: 1064 });
  const scripts = await connect({ multipleStatements: true, rowsAsArray: true });
  const [first, created, last] = await rows(
    "SELECT ';'; CREATE TABLE made (x INT); INSERT INTO made VALUES (1), (2);",
    [],
    scripts,
  );
  assert.deepEqual([first, created.affectedRows, last.affectedRows], [[[';']], 0, 2]);
  await assert.rejects(scripts.query('DROP TABLE made; SELECT nope; CREATE TABLE never (x INT)'), { errno: 1054 });
  assert.deepEqual(await rows("SHOW TABLES WHERE Tables_in_shop IN ('made', 'never')"), []);
});

test('KILL QUERY, max_execution_time and leaving all cancel a query', async () => {
  const other = await connect({ rowsAsArray: true });
  const killed = assert.rejects(other.query('SELECT * FROM endless'), { errno: 1317 });
  await until(() => isRunning(other));
  await client.query(`KILL QUERY ${other.threadId}`);
  await killed;

  await other.query('SET max_execution_time = 50');
  await assert.rejects(other.query('SELECT * FROM endless'), { errno: 3024 });
  await other.query('SET max_execution_time = DEFAULT');
  assert.deepEqual(await rows('SELECT 1', [], other), [[1]]);

  other.query('SELECT * FROM endless').catch(() => {});
  await until(() => isRunning(other));
  other.destroy();
  await until(() => outcomes.filter((outcome) => outcome === 'cancelled').length === 3);
});

test('a client that stops reading holds the query back, and is dropped after net_write_timeout', async () => {
  const other = await connect();
  await other.query('SET net_write_timeout = 1');
  const before = server.connections;
  other.connection
    .query(`SELECT REPEAT('x', 100 + a.d) FROM ${[...'abcefghijk'].map((name) => `digits ${name}`)}`)
    .on('error', () => {});
  other.connection.pause();
  await until(() => server.connections < before);
});

test('a streaming query gives changes as they are committed', async () => {
  await lake.query(
    'CREATE TABLE shop.live (k INT PRIMARY KEY NOT ENFORCED, v INT); INSERT INTO shop.live VALUES (1, 1)',
  );
  const other = await connect({ rowsAsArray: true });
  await other.query("SET 'execution.runtime-mode' = 'streaming'");
  assert.deepEqual(await rows('SELECT @@autocommit', [], other), [[1]]);
  const changes = [];
  other.connection
    .query('SELECT SUM(v) FROM live')
    .on('result', (row) => changes.push(row))
    .on('error', () => {});
  await until(() => changes.length > 0);
  await lake.query('INSERT INTO shop.live VALUES (2, 5)');
  await until(() => changes.length > 2);
  assert.deepEqual(changes, [
    ['+I', 1],
    ['-U', 1],
    ['+U', 6],
  ]);
  other.destroy();
  await lake.query('DROP TABLE shop.live');
});

test('sql_select_limit ends a query that would go on for long', async () => {
  const other = await connect({ rowsAsArray: true });
  await other.query('SET sql_select_limit = 3000');
  const tables = [...'abcefghijk'].map((name) => `digits ${name}`);
  assert.deepEqual(await rows(`SELECT 1 FROM ${tables}`, [], other), Array(3000).fill([1]));
});

test('an error amid the rows reaches the client, whose connection lives on', async () => {
  const sql = `SELECT CAST(CASE WHEN n < 990000 THEN '1' ELSE 'x' END AS INT)
    FROM (SELECT ${[...'abcefg'].map((name, i) => `${name}.d * ${10 ** i}`).join(' + ')} AS n FROM ${[...'abcefg'].map((name) => `digits ${name}`)})`;
  await assert.rejects(client.query(sql), { message: /'x'/ });
  assert.deepEqual(await rows('SELECT 1'), [[1]]);
});

test('limits on connections and on the size of a request', async () => {
  const small = await openPort({ maxRequestBytes: 1000, maxConnections: 1 });
  const first = await small.connect();
  await assert.rejects(small.connect(), { errno: 1040 });
  await assert.rejects(first.query(`SELECT '${'x'.repeat(1000)}'`), { errno: 1153 });
});

test('with a certificate, clients must use TLS', needs(missingPrograms('openssl')), async () => {
  const folder = scratchFolder();
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout key -out cert';
  execFileSync('openssl', request.split(' '), { cwd: folder, stdio: 'ignore' });
  const [cert, key] = ['cert', 'key'].map((name) => readFileSync(`${folder}/${name}`));
  const secure = await openPort({ tls: { cert, key } });
  await assert.rejects(secure.connect(), { errno: 3159 });
  const trusting = await secure.connect({ ssl: { ca: cert }, rowsAsArray: true });
  assert.deepEqual(
    await rows("SELECT REPEAT('x', 3000000) FROM digits", [], trusting),
    Array(10).fill(['x'.repeat(3e6)]),
  );
});

test('damaged packets, before and after the login, harm nothing but their own connection', async () => {
  const frame = (bytes) => Buffer.concat([Buffer.of(bytes.length, 0, 0, 0), Buffer.from(bytes)]);
  const noise = fc.uint8Array({ maxLength: 60 });
  for (const bytes of fc.sample(noise, { seed: 2, numRuns: 50 })) {
    const socket = connectSocket(server.port, LOOPBACK).on('error', () => {});
    socket.resume().end(frame([0, 0x82, 0x2a, 0, ...bytes]));
    await once(socket, 'close');
  }
  const command = fc.tuple(
    fc.constantFrom(2, 3, 4, 0x16, 0x17, 0x17, 0x17, 0x18, 0x1a, 0x1b, 0x63),
    noise,
    fc.boolean(),
  );
  const other = await connect();
  await other.prepare('SELECT ?, ?');
  const socket = other.connection.stream.removeAllListeners('data');
  let received = '';
  socket.on('data', (bytes) => (received += bytes));
  for (const [code, bytes, isKnown] of fc.sample(command, { seed: 3, numRuns: 300 }))
    socket.write(frame([code, ...(isKnown ? [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1] : []), ...bytes]));
  socket.write(frame(Buffer.from("\x03SELECT UPPER('still here')")));
  await until(() => received.includes('STILL HERE'));
  assert.deepEqual(
    logged.filter(({ error }) => error),
    [],
  );
});
