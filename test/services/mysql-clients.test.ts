// Other people's clients on the MySQL port. What they should find is what they find in MySQL 8.4 for such a table.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test } from 'node:test';
import { promisify } from 'node:util';
import {
  jdbcClient,
  missingForJdbc,
  missingForShell,
  mysqlShell,
  sqlAlchemyClient,
} from '../../scripts/mysql/clients.ts';
import { LOOPBACK } from '../../scripts/peers/servers.ts';
import { AWKWARD_NAME, openPort, TOKENS } from '../support/mysql-port.ts';
import { needs } from '../support/needs.ts';
import { needsPython } from '../support/python.ts';

const { server, lake, logged } = await openPort();
const address = `${LOOPBACK}:${server.port}`;
const run = async ([program, ...leading]: string[], ...args: string[]) =>
  (await promisify(execFile)(program, [...leading, ...args])).stdout;

test('the mysql shell, with either method of logging in', needs(missingForShell()), async () => {
  const shell = [
    ...(await mysqlShell()),
    `-h${LOOPBACK}`,
    `-P${server.port}`,
    '-ureader',
    '--default-character-set=utf8mb4',
  ];
  for (const method of ['caching_sha2_password', 'mysql_native_password']) {
    const script = 'USE shop; SHOW TABLES; SELECT id, name, price, seen, HEX(id + 254) FROM kinds ORDER BY id; \\s';
    const output = await run(shell, `-p${TOKENS.readOnly}`, `--default-auth=${method}`, '-e', script);
    assert.deepEqual(output.split('\n').slice(0, 7), [
      'Tables_in_shop',
      'digits',
      'endless',
      'kinds',
      'id\tname\tprice\tseen\tHEX(id + 254)',
      '1\tit\'s a \\\\ "test"\\né\t-0.05\t2020-01-01 01:02:03.400\tFF',
      '2\tNULL\tNULL\tNULL\t100',
    ]);
    assert.match(output, /Current database:\s+shop.*Server version:\s+8\.0\.40-Lochan.*Uptime/s);
    await assert.rejects(run(shell, '-pwrong', `--default-auth=${method}`, '-e', 'SELECT 1'), /ERROR 1045 \(28000\)/);
  }
});

const JDBC_FINDINGS = `
  catalog default
  catalog information_schema
  catalog shop
  table kinds|TABLE
  table digits|VIEW
  table endless|VIEW
  column id|BIGINT|19|NO|the key
  column ok|BIT|1|YES|
  column name|LONGTEXT|2147483647|YES|
  column price|DECIMAL|10|YES|
  column born|DATE|10|YES|
  column seen|DATETIME|23|YES|
  column raw|LONGBLOB|2147483647|YES|
  column tags|JSON|1073741824|YES|
  column code|VARCHAR|20|YES|
  column share|FLOAT|12|YES|
  column mass|DOUBLE|22|YES|
  column opens|TIME|8|YES|
  column paid|TIMESTAMP|26|YES|
  key id|1
  index PRIMARY|id
  row Long:1|Boolean:true|String:it's a \\ "test"\\né|BigDecimal:-0.05|Date:2020-01-01|LocalDateTime:2020-01-01T01:02:03.400|byte[]:00ff|String:[1,2]|String:v|Float:1.5|Double:1.0E20|Time:01:02:03|Timestamp:2020-01-01 00:00:00.000001
  cancelled, and valid true`;

test('Connector/J browses, queries and cancels, in both of its manners', needs(missingForJdbc()), async () => {
  const url = (onServer) =>
    `jdbc:mysql://${address}/shop?user=reader&password=${TOKENS.readOnly}&useInformationSchema=${onServer}&useServerPrepStmts=${onServer}`;
  const [, ...outputs] = (await run(await jdbcClient(), url(true), url(false))).split(/^url\n/m);
  const lines = (text) => text.trim().split(/\n */).sort();
  assert.deepEqual(outputs.map(lines), [lines(JDBC_FINDINGS), lines(JDBC_FINDINGS)]);
});

test('SQLAlchemy reflects tables and views, and reads them', needsPython, async () => {
  await lake.query('DROP VIEW endless');
  const url = `mysql+pymysql://reader:${TOKENS.readOnly}@${address}/shop`;
  const { tables, ...found } = JSON.parse(await run(await sqlAlchemyClient(), url, AWKWARD_NAME));
  assert.deepEqual(found, {
    schemas: ['default', 'information_schema', 'shop'],
    views: ['digits'],
    hasMissing: false,
    echo: AWKWARD_NAME,
  });
  const { comment, key, columns, rows, count } = tables.kinds;
  assert.deepEqual([comment, key, count, columns[0]], ["it's all", ['id'], 2, ['id', 'BIGINT', false, 'the key']]);
  assert.equal(
    columns.map(([, type]) => type).join(' '),
    'BIGINT TINYINT LONGTEXT DECIMAL(10, 2) DATE DATETIME LONGBLOB JSON VARCHAR(20) FLOAT DOUBLE TIME TIMESTAMP',
  );
  assert.deepEqual(rows[0].slice(3, 8), [
    "Decimal('-0.05')",
    'datetime.date(2020, 1, 1)',
    'datetime.datetime(2020, 1, 1, 1, 2, 3, 400000)',
    "b'\\x00\\xff'",
    '[1, 2]',
  ]);
  assert.deepEqual(rows[1], ['2', ...Array(12).fill('None')]);
  assert.deepEqual([tables.digits.count, tables.digits.rows], [10, [['0'], ['1']]]);
  assert.deepEqual(
    logged.filter(({ error }) => error),
    [],
  );
});
