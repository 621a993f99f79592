import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { normalise } from '../../src/server/mysql/dialect/normalise.ts';
import { PortError } from '../../src/server/mysql/errors.ts';
import { Lexer } from '../../src/sql/parse/lexer.ts';
import { openPort } from '../support/mysql-port.ts';

const { connect, lake, logged } = await openPort();
const client = await connect({ rowsAsArray: true });
const rows = async (sql, on = client) => (await on.query(sql))[0];
const labels = async (sql) => (await client.query(sql))[1].map(({ name }) => name);

async function assertAnswers(cases, on = client) {
  for (const [sql, expected] of Object.entries(cases)) assert.deepEqual(await rows(sql, on), expected, sql);
}

test("strings and comments follow MySQL's rules", () =>
  assertAnswers({
    "SELECT 'a\\'b', \"c\"\"d'\", 'e\\\\', '\\%\\q', _utf8mb4'é'": [["a'b", 'c"d\'', 'e\\', '\\%q', 'é']],
    "SELECT 1--1, 2 -- it's\n, 3 # it's\n, 4*/* it's */5": [[2, 2, 3, 20]],
    'SELECT /*!80000 1, */ 2': [[1, 2]],
    "SELECT 0x4, _binary'a', x'ff'": [[Buffer.of(4), Buffer.from('a'), Buffer.of(255)]],
    "SELECT COUNT(*) FROM kinds /*+ OPTIONS('scan.snapshot-id' = '1') */": [[1]],
  }));

test('sql_mode changes how quotes and backslashes are read', async () => {
  const other = await connect({ rowsAsArray: true });
  await other.query("SET sql_mode = CONCAT(@@sql_mode, ',ansi_quotes,NO_BACKSLASH_ESCAPES')");
  await assertAnswers({ 'SELECT "id", \'a\\\' FROM kinds WHERE id = 1': [[1, 'a\\']] }, other);
});

test('whatever surrounds an escaped value, it is either inside a comment or string or arrives whole', () => {
  const piece = fc.constantFrom("'", '"', '`', '\\', '-', ' ', '\n', '#', '/', '*', '!', '+', '_binary', '0x1', 'a');
  const modes = { ansiQuotes: false, backslashEscapes: true };
  const tokensOf = (sql) => {
    const lexer = new Lexer(normalise(Buffer.from(sql), modes));
    const tokens = [];
    for (let token = lexer.next(); token.kind !== 'end'; token = lexer.next()) tokens.push(token);
    return tokens;
  };
  fc.assert(
    fc.property(
      fc.string({ unit: piece }),
      fc.string({ unit: fc.constantFrom('-', '/', ' ', '1') }),
      (value, before) => {
        fc.pre(!before.includes('-- '));
        const { kind, text } = tokensOf(`${before}${client.escape(value)}`).at(-1);
        assert.deepEqual([kind, text], ['string', value]);
        try {
          assert.ok(tokensOf(value).every((token) => token.kind !== 'unclosed'));
        } catch (error) {
          if (!(error instanceof PortError)) throw error;
        }
      },
    ),
    { seed: 1, numRuns: 5000 },
  );
});

test('columns are named as in MySQL', async () => {
  assert.deepEqual(await labels('(SELECT d FROM digits) UNION SELECT 1 + 1'), ['d']);
  assert.deepEqual(await labels('SELECT DISTINCT id, kinds.id, 1 + id, \'a\', id AS "T", @@version FROM kinds'), [
    'id',
    'id',
    '1 + id',
    'a',
    'T',
    '@@version',
  ]);
  assert.deepEqual(await labels('WITH w AS (SELECT 1, 2) SELECT -d, digits.*, COALESCE(d, 1) FROM digits'), [
    '-d',
    'd',
    'COALESCE(d, 1)',
  ]);
  assert.deepEqual(await labels('select table_name, table_schema as table_schema from information_schema.tables'), [
    'TABLE_NAME',
    'table_schema',
  ]);
});

test('what dashboards write', () =>
  assertAnswers({
    'SELECT d FROM digits ORDER BY d LIMIT 8, 18446744073709551615': [[8], [9]],
    'SELECT d DIV 5 AS half, COUNT(*) AS n, SUM(d) AS d FROM digits GROUP BY half HAVING n > 1 AND SUM(d) > 10': [
      [1, 5, 35],
    ],
    'SELECT d % 2, MAX(d) FROM digits GROUP BY 1 ORDER BY 1': [
      [0, 8],
      [1, 9],
    ],
    'SELECT d * 2 AS d FROM digits HAVING d > 16': [[18]],
    "SELECT 7.5 DIV 2, -7 DIV 2, NULL <=> NULL, CAST(1.5 AS CHAR), CAST('3' AS SIGNED INTEGER) FROM DUAL": [
      [3, -3, 1, '1.5', 3],
    ],
    'SELECT UNIX_TIMESTAMP(seen) DIV 60 * 60, UNIX_TIMESTAMP(born) FROM kinds ORDER BY id': [
      [1577840520, 1577836800],
      [null, null],
    ],
    'SELECT id FROM kinds WHERE seen BETWEEN FROM_UNIXTIME(0) AND FROM_UNIXTIME(1900000000)': [[1]],
    "SELECT id FROM kinds WHERE 1 AND ok = 1 AND ok IN (0, 1) AND born < TIMESTAMP '2020-01-01 00:00:01' AND price = '-0.05'":
      [[1]],
    "SELECT 'a_b' LIKE 'a\\_b', 'axb' LIKE 'a\\_b', 'a\\\\' LIKE 'a\\\\\\\\', 'ab' LIKE 'a\\\\b'": [[1, 0, 1, 1]],
    "SELECT d FROM digits WHERE d < '1.5' AND '0.5' <= d AND d BETWEEN '0.5' AND '1.5' AND d NOT IN ('1.5', '2')": [
      [1],
    ],
    'SELECT div, dual FROM (SELECT 1 div, 2 AS dual)': [[1, 2]],
  }));

test("MySQL's date patterns and intervals, as in the time grains of dashboards", async () => {
  const expected = {
    "DATE_FORMAT(seen, '%Y-%m-%d %H:%i:%s.%f')": '2020-01-01 01:02:03.400000',
    "DATE_FORMAT(born, '%a %e %b ''%y, day %j: 100%%Y at %r')": "Wed 1 Jan '20, day 001: 100%Y at 12:00:00 AM",
    "DATE_FORMAT(seen, 'yyyy-MM')": '2020-01',
    "FROM_UNIXTIME(86400 * 40, '%M')": 'February',
    "STR_TO_DATE(CONCAT(DATE_FORMAT(seen, '%Y-%m'), '-09'), '%Y-%m-%d')": '2020-01-09',
    "STR_TO_DATE('03/02/2021 04:05', '%d/%m/%Y %H:%i')": '2021-02-03 04:05:00.000',
    'DATE(DATE_SUB(seen, INTERVAL DAYOFWEEK(seen) - 1 DAY))': '2019-12-29',
    'DATE_ADD(DATE(seen), INTERVAL (HOUR(seen) * 60 + MINUTE(seen)) MINUTE)': '2020-01-01 01:02:00.000000',
    "ADDDATE(DATE_ADD(born, INTERVAL -1 day), INTERVAL '2' MONTH)": '2020-02-29',
    'born < CURDATE() AND seen < NOW(6)': 1,
  };
  const sql = `SELECT ${Object.keys(expected).join(', ')} FROM kinds WHERE id = 1`;
  assert.deepEqual(await rows(sql), [Object.values(expected)]);
  await assert.rejects(client.query("SELECT DATE_FORMAT(seen, '%X%V') FROM kinds"), /%X .* not supported/);
});

test('UNIX_TIMESTAMP is right in the hour that the clocks repeat', async () => {
  const other = await connect({ rowsAsArray: true });
  await other.query("SET time_zone = 'America/New_York'");
  const instant = 'TO_TIMESTAMP_LTZ(1699162200 + d * 3600, 0)';
  const sql = `SELECT UNIX_TIMESTAMP(${instant}), DATE(${instant}), UNIX_TIMESTAMP(DATE '1970-01-01') FROM digits WHERE d < 2 ORDER BY d`;
  assert.deepEqual(await rows(sql, other), [
    [1699162200, '2023-11-05', 18000],
    [1699165800, '2023-11-05', 18000],
  ]);
});

test('a name that is both a column and an alias stays the column in GROUP BY', () =>
  assertAnswers({ 'SELECT COUNT(*) FROM (SELECT 0 AS d FROM digits GROUP BY d)': [[10]] }));

test('values are written as drivers spell them, but a view must be Flink SQL', async () => {
  await client.query(
    "INSERT INTO kinds (id, ok, born, seen, price) VALUES (7, 1, '2021-02-03', '2021-02-03 04:05:06', '1.5')",
  );
  await client.execute('UPDATE kinds SET ok = ? WHERE id = ?', [false, 7]);
  await assertAnswers({
    'SELECT ok, born, seen, price FROM kinds WHERE id = 7': [[0, '2021-02-03', '2021-02-03 04:05:06.000', '1.50']],
  });
  await assert.rejects(client.query("INSERT INTO kinds (id, born) VALUES (8, 'soon')"), /soon/);
  assert.equal((await rows('DELETE FROM kinds WHERE ok = 0')).affectedRows, 1);
  await assert.rejects(client.query('CREATE VIEW loose AS SELECT id FROM kinds WHERE ok = 1'), /cannot apply/);
  await assert.rejects(lake.query('SELECT id FROM kinds WHERE ok = 1'), /cannot apply/);
  await client.query(`CREATE VIEW quoted AS SELECT "it\\'s" AS a # note\n, 1--1 AS b`);
  assert.deepEqual(await lake.query('SELECT * FROM quoted'), [{ a: "it's", b: 2 }]);
  await client.query('DROP VIEW quoted');
});

test('a number fits any column that holds it, though mysql2 binds each as a DOUBLE', async () => {
  const run = async (sql, ...values) => (await client.execute(sql, values))[0];
  await run('CREATE TABLE sizes (id BIGINT PRIMARY KEY NOT ENFORCED, tiny TINYINT, share FLOAT, ok BOOLEAN)');
  await run('INSERT INTO sizes VALUES (?, ?, ?, ?), (?, ?, ?, ?)', 2 ** 40, -128, 0.5, 1, 2, null, null, 0);
  await rows('INSERT INTO sizes (id, tiny) VALUES (3, 127)');
  await run('UPDATE sizes SET tiny = ? WHERE ok = ?', 5, 0);
  for (const unfit of [128, 2.5, Number.NaN, 1e30])
    await assert.rejects(run('UPDATE sizes SET tiny = ?', unfit), /'tiny' .* is TINYINT, but a value has a fraction/);
  await assert.rejects(rows('INSERT INTO sizes (id, tiny) VALUES (4, 300)'), /or is too large/);
  assert.deepEqual(await rows('SELECT * FROM sizes ORDER BY id'), [
    [2, 5, null, 0],
    [3, 127, null, null],
    [2 ** 40, -128, 0.5, 1],
  ]);
  await run('DROP TABLE sizes');
  await run('CREATE TABLE places AS SELECT d, ARRAY[CAST(d AS FLOAT)] AS place FROM digits');
  assert.deepEqual(await run("SELECT d FROM VECTOR_SEARCH('places', 'place', ARRAY[?], ?)", 6.8, 1), [[7]]);
  await run('DROP TABLE places');
  const calls = "SELECT SUBSTRING('abcd', ?, ?), 1 / ?, DATE_ADD(DATE '2020-01-02', INTERVAL ? DAY)";
  assert.deepEqual(await run(calls, 2, 2, 2, -1), [['bc', 0.5, '2020-01-01']]);
  await assert.rejects(run("SELECT SUBSTRING('abcd', ?)", 1.5), /cannot apply SUBSTRING/);
});

test('variables, and those that take effect', async () => {
  const other = await connect({ rowsAsArray: true });
  await other.query(
    "SET NAMES 'utf8mb4' COLLATE utf8mb4_unicode_ci, @@session.time_zone = '+08:00', @n := 1 + 2, SESSION sql_select_limit = 2",
  );
  await assertAnswers(
    {
      'SELECT paid, seen, @n, @nothing, @@tx_isolation FROM kinds WHERE id = 1': [
        ['2020-01-01 08:00:00.000001', '2020-01-01 01:02:03.400', 3, null, 'READ-COMMITTED'],
      ],
      'SELECT d FROM digits ORDER BY d': [[0], [1]],
      "SHOW VARIABLES LIKE 'TIME\\_zone'": [['time_zone', '+08:00']],
      "SHOW SESSION VARIABLES WHERE variable_name = 'autocommit'": [['autocommit', 'ON']],
    },
    other,
  );
  await other.query("SET 'table.local-time-zone' = 'America/New_York'");
  await assertAnswers(
    { 'SELECT paid, @@time_zone FROM kinds WHERE id = 1': [['2019-12-31 19:00:00.000001', 'America/New_York']] },
    other,
  );
});

test('transactions are taken, but never pretend to undo a write', async () => {
  const other = await connect({ rowsAsArray: true });
  for (const sql of [
    'CREATE TABLE log (x INT)',
    'SET autocommit = 0',
    'SELECT 1',
    'ROLLBACK',
    'INSERT INTO log VALUES (1)',
  ])
    await other.query(sql);
  await assert.rejects(other.query('ROLLBACK'), { errno: 1196 });
  for (const sql of ['INSERT INTO log VALUES (2)', 'COMMIT', 'ROLLBACK', 'START TRANSACTION READ ONLY'])
    await other.query(sql);
  await assert.rejects(other.query('INSERT INTO log VALUES (3)'), /READ ONLY/);
  await other.query('COMMIT');
  await assertAnswers({ 'SELECT SUM(x) FROM log': [[3]] });
  await other.query('DROP TABLE log');
});

test('information_schema and SHOW describe the catalog', () =>
  assertAnswers({
    'SHOW DATABASES': [['default'], ['information_schema'], ['shop']],
    'SHOW FULL TABLES': [
      ['digits', 'VIEW'],
      ['endless', 'VIEW'],
      ['kinds', 'BASE TABLE'],
    ],
    "SHOW FULL TABLES IN shop WHERE Table_type != 'VIEW'": [['kinds', 'BASE TABLE']],
    "SHOW FULL COLUMNS FROM kinds FROM shop LIKE 'i%'": [
      ['id', 'bigint', null, 'NO', 'PRI', null, '', 'select,insert,update', 'the key'],
    ],
    'SHOW COLUMNS IN kinds WHERE `Null` = "NO" AND `Default` IS NULL': [['id', 'bigint', 'NO', 'PRI', null, '']],
    'DESC digits': [['d', 'int', 'NO', '', null, '']],
    "SELECT table_comment FROM information_schema.tables WHERE table_name IN ('kinds', 'absent', 'kinds')": [
      ["it's all"],
    ],
    "SELECT COUNT(*) FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name LIKE 'k%'": [[13]],
    "SELECT k.column_name FROM information_schema.key_column_usage k JOIN information_schema.table_constraints c USING (table_schema, table_name) WHERE c.constraint_type = 'PRIMARY KEY'":
      [['id']],
    "SELECT column_type FROM INFORMATION_SCHEMA.COLUMNS WHERE table_name = 'kinds$tags' AND ordinal_position = 2": [
      ['bigint'],
    ],
    "SELECT table_name FROM information_schema.views WHERE view_definition LIKE 'WITH%'": [['endless']],
    "SELECT table_name FROM information_schema.tables WHERE table_name = '../kinds'": [],
    'SHOW CURRENT CATALOG': [['lake']],
    'SHOW DATABASES FROM default_catalog': [['default_database']],
  }));

test('every table of information_schema can be read and described', async () => {
  const other = await connect({ rowsAsArray: true, database: 'INFORMATION_SCHEMA' });
  const names = (await rows('SHOW TABLES', other)).flat();
  assert.ok(names.length > 15);
  for (const name of names) {
    const [, fields] = await other.query(`SELECT * FROM ${name.toLowerCase()}`);
    assert.deepEqual(
      (await rows(`DESCRIBE ${name}`, other)).map(([field]) => field),
      fields.map((field) => field.name),
    );
  }
  for (const what of [
    'ENGINES',
    'COLLATION',
    'CHARSET',
    'GLOBAL STATUS',
    'TABLE STATUS FROM shop',
    'KEYS FROM shop.kinds',
    'GRANTS',
  ])
    assert.ok((await rows(`SHOW ${what}`, other)).length > 0, what);
  for (const what of [
    'TRIGGERS FROM shop',
    'EVENTS',
    'PLUGINS',
    "PROCEDURE STATUS WHERE Db = 'shop'",
    'WARNINGS LIMIT 1',
  ])
    assert.deepEqual(await rows(`SHOW ${what}`, other), [], what);
});

test('a view that no longer works is listed, and its columns are left out with a warning', async () => {
  await lake.query('CREATE TABLE gone (x INT); CREATE VIEW broken AS SELECT x FROM gone; DROP TABLE gone');
  await assertAnswers({
    "SHOW TABLES LIKE 'broken'": [['broken']],
    "SELECT DISTINCT table_name FROM information_schema.columns WHERE table_schema = 'shop' ORDER BY 1": [
      ['digits'],
      ['endless'],
      ['kinds'],
    ],
  });
  assert.match(String(await rows('SHOW WARNINGS')), /^Warning,1146,.*gone/);
  await lake.query('DROP VIEW broken');
});

test("errors have MySQL's numbers, and their place", async () => {
  const cases = {
    'DESCRIBE absent': [1146, /absent/],
    'SELECT 1,\n  nope FROM kinds': [1054, /line 2, column 3/],
    'USE absent': [1049, /absent/],
    'SHOW TABLES FROM absent': [1049, /absent/],
    'CREATE TABLE kinds (x INT)': [1050, /already exists/],
    'SELEC 1': [1064, /did you mean 'SELECT'/],
    "SELECT 'a\\'": [1064, /never closed/],
    '-- nothing': [1065, /no statement/],
    'SELECT @@versio': [1193, /did you mean 'version'/],
    'SET NAMES latin1': [1235, /latin1/],
    'SET GLOBAL wait_timeout = 1': [1235, /GLOBAL/],
    'SAVEPOINT a': [1235, /SAVEPOINT/],
    "SELECT name COLLATE utf8mb4_general_ci = 'A' FROM kinds": [1235, /collation/],
    [`SELECT 1${'+1'.repeat(50_000)}`]: [1105, /operators/],
    'SET autocommit = 2': [1105, /ON or OFF/],
    "SET time_zone = 'Mars'": [1105, /unknown time zone/],
  };
  for (const [sql, [errno, message]] of Object.entries(cases))
    await assert.rejects(client.query(sql), { errno, message }, sql);
  assert.match(String(await rows('SHOW ERRORS')), /^Error,1105,unknown time zone/);
});

test('no soup of words is an internal error', async () => {
  const words =
    `SELECT SELECT SHOW SET @ @@ = , ( ) * . ? 1 'a' d digits FROM AS LIMIT DIV COLLATE LIKE WHERE GROUP BY HAVING TABLES
    COLUMNS CREATE TABLE USE DESC NAMES TRANSACTION VARIABLES CAST CHAR information_schema DATABASE BEGIN`.split(/\s+/);
  const other = await connect();
  const soup = fc.tuple(
    fc.constantFrom('SELECT', 'SHOW', 'SET', 'USE', 'DESC', 'SELECT d FROM digits'),
    fc.array(fc.constantFrom(...words), { maxLength: 6 }),
  );
  for (const parts of fc.sample(soup, { seed: 1, numRuns: Number(process.env.FUZZ_SCALE ?? 1) * 600 }))
    await other.query(parts.flat().join(' ')).catch((error) => assert.ok(error.errno > 1000, error.message));
  assert.deepEqual(logged, []);
});
