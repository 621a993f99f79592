import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scratchFolder } from '../support/folders.ts';
import { assertScript, recordedRows } from '../support/lake.ts';
import { openPort } from '../support/mysql-port.ts';
import { openServer } from '../support/server.ts';
import { openStreamingLake } from '../support/streaming-lake.ts';
import { shreddingSchema } from '../support/variants.ts';

const { lake, catchUp, rows } = await openStreamingLake();
const INFERS = "'variant.inferShreddingSchema' = 'true'";
const values = async (sql) => (await lake.query(sql)).map(Object.values);

// Two files of one layout, whose keys differ only in case.
await lake.query(`
  CREATE TABLE t (id INT, r ROW<n INT, w VARIANT>, v VARIANT, l ARRAY<VARIANT>, m MAP<STRING, VARIANT>) WITH (${INFERS});
  INSERT INTO t VALUES (1, ROW(1, PARSE_JSON('[7]')), PARSE_JSON('{"a":1,"A":"x","ok":true,"t":[{"k":1},{"k":2}]}'),
    ARRAY[PARSE_JSON('1'), CAST(NULL AS VARIANT)], MAP['k', PARSE_JSON('{"z":2}')]);
  INSERT INTO t (id, v) VALUES (2, PARSE_JSON('{"a":2,"A":"3","ok":false,"t":[{"k":3}]}'))`);

test('parts are reached by key, index, dot and path, also inside other types', async () => {
  const parts = `v['a'], v.A, t.v.t[1].k, v['t'][id - 1], v[IF(id = 1, 'ok', 'no')], VARIANT_GET(v, '$["t"][0].k'), v[0],
    r.w[0], l[1], l[2], m['k']['z']`;
  assert.deepEqual(await values(`SELECT ${parts} FROM t ORDER BY id`), [
    ['1', '"x"', '2', '{"k":1}', 'true', '1', null, '7', '1', null, '2'],
    ['2', '"3"', null, null, null, '3', null, null, null, null, null],
  ]);
  assert.deepEqual(await values("SELECT SUM(e['k']) FROM t, UNNEST(CAST(v['t'] AS ARRAY<VARIANT>)) AS u (e)"), [[6]]);
});

test('a variant stands for what its place calls for', async () => {
  const uses = `v['a'] + 0.5, -v['a'], UPPER(v['A']), v['A'] || '!', v['A'] > 2, v['A'] = 'x', v['a'] IN (1, 5), NOT v['ok'],
    COALESCE(v['no'], 'none'), COALESCE(v['no'], v['a']), v['a'] = v['t'][0]['k']`;
  assert.deepEqual(await values(`SELECT ${uses} FROM t ORDER BY id`), [
    [1.5, -1, 'X', 'x!', null, true, true, false, 'none', '1', true],
    [2.5, -2, '3', '3!', true, false, false, true, 'none', '2', false],
  ]);
  assert.deepEqual(await values("SELECT a.id, b.id FROM t a JOIN t b ON a.v['a'] + 1 = b.v['a'] WHERE a.v['ok']"), [
    [1, 2],
  ]);
  const wide =
    "PARSE_JSON('9007199254740993') > 9007199254740992, PARSE_JSON('1e300') > 9007199254740992, PARSE_JSON('1.5') = 1";
  assert.deepEqual(await values(`SELECT ${wide}`), [[true, true, false]]);
});

test('values of every type go through a variant and typed columns unchanged', async () => {
  const samples = {
    DATE: "DATE '1969-12-31'",
    'TIMESTAMP(6)': "TIMESTAMP '1969-12-31 23:59:59.000001'",
    'TIMESTAMP(9)': "TIMESTAMP '2024-02-29 01:02:03.123456789'",
    'TIMESTAMP_LTZ(3)': 'TO_TIMESTAMP_LTZ(1500, 3)',
    FLOAT: 'CAST(0.1 AS FLOAT)',
    DOUBLE: "CAST('NaN' AS DOUBLE)",
    BYTES: "X'00ff'",
    'DECIMAL(38, 37)': 'CAST(-1.5 AS DECIMAL(38, 37))',
    'TIME(0)': "TIME '01:02:03'",
    'MAP<STRING, ARRAY<INT>>': "MAP['k', ARRAY[1, CAST(NULL AS INT)]]",
  };
  const kinds = Object.keys(samples);
  const row = `CAST(ROW(${Object.values(samples)}) AS ROW<${kinds.map((type, i) => `f${i} ${type}`)}>)`;
  await lake.query(`CREATE TABLE typed WITH (${INFERS}) AS SELECT CAST(${row} AS VARIANT) AS v`);
  const expected = await recordedRows(lake, `SELECT ${Object.values(samples)}`);
  assert.deepEqual(
    await recordedRows(lake, `SELECT ${kinds.map((type, i) => `CAST(v.f${i} AS ${type})`)} FROM typed`),
    expected,
  );
  assert.deepEqual(await values(`SELECT v = CAST(${row} AS VARIANT) FROM typed`), [[true]]);
  await lake.query(`CREATE TABLE zeros (v VARIANT) WITH (${INFERS})`);
  await lake.query("INSERT INTO zeros VALUES (PARSE_JSON('0e0')), (PARSE_JSON('-0e0')), (PARSE_JSON('0e0'))");
  assert.deepEqual((await values('SELECT v FROM zeros')).flat(), ['0.0', '-0.0', '0.0']);
});

test('a scan gives only the named parts, through views, joins and subqueries', async () => {
  const scans = async (sql) => (await values(`EXPLAIN ${sql}`))[0][0].match(/(?<=Scan \S+ \[).*(?=\]:)/g);
  const nested = `WITH c AS (SELECT id, v['t'] AS x, r FROM t)
    SELECT x[0]['k'], r.n FROM c WHERE id IN (SELECT CAST(v['a'] AS INT) FROM t)`;
  assert.deepEqual(await scans(nested), ["id, r, v['t'][0]['k']", "v['a'] as INT, v['a'] if not INT"]);
  assert.deepEqual(await values(`${nested} ORDER BY id`), [
    ['1', 1],
    ['3', null],
  ]);
  assert.deepEqual(await scans("SELECT v['a'] FROM t /*+ OPTIONS('variant.read.pushdown.enabled' = 'false') */"), [
    'v',
  ]);
  const outer = "SELECT b.v['a'] FROM t a LEFT JOIN t b ON a.id + 1 = b.id ORDER BY a.id";
  assert.deepEqual((await scans(outer)).sort(), ['id', "id, v['a']"]);
  assert.deepEqual(await values(outer), [['2'], [null]]);
  // The first row's "x" is no number, and is filtered out.
  assert.deepEqual(await values("SELECT CAST(v['A'] AS INT) FROM t WHERE v['a'] = 2"), [[3]]);
});

test('merge engines, deletion vectors and changes of schema see whole variants', async () => {
  await lake.query(`
    CREATE TABLE partial (id INT PRIMARY KEY NOT ENFORCED, v VARIANT, w VARIANT) WITH ('merge-engine' = 'partial-update', ${INFERS});
    INSERT INTO partial VALUES (1, PARSE_JSON('{"a":1}'), PARSE_JSON('{"a":1}'));
    INSERT INTO partial (id, v) VALUES (1, PARSE_JSON('{"b":1}'))`);
  assert.deepEqual(await values("SELECT v['a'], v['b'], w['a'] FROM partial"), [[null, '1', '1']]);
  await lake.query(`
    CREATE TABLE marked (id INT PRIMARY KEY NOT ENFORCED, v VARIANT NOT NULL)
      WITH ('deletion-vectors.enabled' = 'true', 'variant.shreddingSchema' = ${shreddingSchema({ a: 'INT' })});
    INSERT INTO marked SELECT id, v FROM t;
    DELETE FROM marked WHERE v['A'] = 'x';
    ALTER TABLE marked RENAME v TO doc;
    ALTER TABLE marked ADD v VARIANT`);
  assert.deepEqual(await values("SELECT doc['a'] + 1, v['a'] + 1 FROM marked"), [[3, null]]);
  await lake.query("UPDATE marked SET v = doc['t'][0]");
  assert.deepEqual(await values('SELECT v FROM marked'), [['{"k":3}']]);
  const shredded = "SELECT JSON_VALUE(`value`, '$.fields[0].name') FROM `marked$options` WHERE `key` LIKE 'variant%'";
  assert.deepEqual(await values(shredded), [['doc']]);
  await lake.query('ALTER TABLE marked DROP doc');
  assert.deepEqual(await values(shredded), [[null]]);
  assert.deepEqual(await (await lake.table('marked')).get({ id: 2 }), { id: 2, v: '{"k":3}' });
});

test('a stream takes back a variant that was stored in another layout', async () => {
  await lake.query(`
    CREATE TABLE docs (id INT PRIMARY KEY NOT ENFORCED, v VARIANT) WITH ('bucket' = '1');
    CREATE TABLE counts (kind STRING PRIMARY KEY NOT ENFORCED, n BIGINT, total DOUBLE);
    INSERT INTO docs VALUES (1, PARSE_JSON('{"k":{"y":1.50,"x":2},"n":1}')), (2, PARSE_JSON('{"n":2,"k":{"x":2,"y":1.5}}'))`);
  const job = "INSERT INTO counts SELECT JSON_STRING(v['k']), COUNT(DISTINCT v), SUM(v['n']) FROM docs GROUP BY v['k']";
  await catchUp(job);
  assert.deepEqual(await values('SELECT * FROM counts'), [['{"x":2,"y":1.5}', 2n, 3]]);
  await lake.query(`
    ALTER TABLE docs SET ('variant.shreddingSchema' = ${shreddingSchema({ k: { y: 'DECIMAL(9, 4)' }, n: 'BIGINT' })});
    INSERT INTO docs VALUES (3, PARSE_JSON('{"k":"z","n":10}'));
    CALL sys.compact('default.docs');
    UPDATE docs SET v = PARSE_JSON('{"k":"z","n":5}') WHERE id = 1`);
  await catchUp(job);
  assert.deepEqual(await rows('SELECT n, total FROM counts'), ['[1,2.0]', '[2,15.0]']);
  await lake.query('CREATE TABLE joined (id INT, v VARIANT)');
  await catchUp(`INSERT INTO joined SELECT p.id, d.v['n'] FROM (SELECT id, PROCTIME() AS pt FROM t) AS p
    JOIN docs FOR SYSTEM_TIME AS OF p.pt AS d ON p.id = d.id`);
  assert.deepEqual(await rows('SELECT * FROM joined'), ['[1,"5"]', '[2,"2"]']);
});

const EXACT = '{"n":1.10000000000000000001,"s":"é\\"\\n"}';

test('files in text formats and in Parquet hold variants', async () => {
  for (const format of ['json', 'csv', 'parquet']) {
    const nulls = format === 'csv' ? ", 'csv.null-literal' = ''" : '';
    await lake.query(`CREATE TEMPORARY TABLE as_${format} (id INT, v VARIANT)
      WITH ('connector' = 'filesystem', 'path' = '${scratchFolder()}', 'format' = '${format}'${nulls});
      INSERT INTO as_${format} VALUES (1, PARSE_JSON('${EXACT}')), (2, PARSE_JSON('"12"')), (3, CAST(NULL AS VARIANT))`);
    assert.deepEqual((await values(`SELECT v FROM as_${format} ORDER BY id`)).flat(), [EXACT, '"12"', null], format);
  }
});

test('the HTTP API and the MySQL port show JSON', async () => {
  const { api } = await openServer();
  assert.deepEqual(await api.rows(`SELECT v, ARRAY[v] FROM (VALUES (PARSE_JSON('${EXACT}'))) AS t (v)`), [
    [EXACT, `[${EXACT}]`],
  ]);
  const client = await (await openPort()).connect();
  for (const method of ['query', 'execute']) {
    const [found] = await client[method](`SELECT PARSE_JSON(?) AS v`, ['{"b":[1,null],"a":"é"}']);
    assert.deepEqual(found, [{ v: { a: 'é', b: [1, null] } }]);
  }
});

test('mistakes are refused with a remedy, and nothing is written', async () => {
  const shredding = (shape) =>
    `CREATE TABLE bad (v VARIANT) WITH ('variant.shreddingSchema' = ${shreddingSchema(shape)})`;
  for (const [sql, message] of [
    [
      "INSERT INTO t (v) SELECT PARSE_JSON(CONCAT('[', CAST(id AS STRING), IF(id = 1, ']', '}'))) FROM t",
      /malformed JSON: expected ',' or '\]' at character 3 of '\[2}'/,
    ],
    ["INSERT INTO t (v) VALUES ('{}')", /convert it with PARSE_JSON/],
    ["SELECT CAST(v['A'] AS INT) FROM t", /cannot cast the VARIANT "x" to INT; TRY_CAST/],
    ["SELECT CAST(PARSE_JSON('300') AS TINYINT)", /cannot cast the VARIANT 300/],
    ["SELECT VARIANT_GET(v, '$.a[') FROM t", /needs a constant path/],
    ['SELECT CAST(MAP[1, 2] AS VARIANT)', /cannot cast MAP/],
    ["SELECT id FROM t ORDER BY v['a']", /no order/],
    ['SELECT MAX(v) FROM t', /no order/],
    ['SELECT v < v FROM t', /no order/],
    ['ALTER TABLE t MODIFY v STRING', /cannot change from VARIANT/],
    ['CREATE TABLE bad (v VARIANT PRIMARY KEY NOT ENFORCED)', /primary key cannot hold 'v'/],
    ...['orc', 'avro', 'lance', 'mosaic'].map((format) => [
      `CREATE TABLE bad (v VARIANT) WITH ('file.format' = '${format}')`,
      /only Parquet has variants/,
    ]),
    ["CREATE TABLE bad (v VARIANT) WITH ('variant.shreddingSchema' = 'ROW<v INT>')", /must be a ROW type as JSON/],
    [shredding('INT').replace('(v VARIANT)', '(vv VARIANT)'), /names 'v', which is no VARIANT column/],
    [shredding({ at: 'TIME' }), /gives 'v.at' the type TIME/],
    [shredding({}), /at least one field/],
  ])
    await assert.rejects(lake.query(sql), { kind: 'invalid', message }, sql);
  await assert.rejects((await lake.table('t')).write([{ v: {} }, { v: '{' }]), {
    message: /row 2, column 'v': malformed JSON/,
  });
  await assertScript(
    lake,
    `SELECT COUNT(*), TRY_PARSE_JSON('{'), PARSE_JSON('{"a":1,"a":2}', TRUE) FROM t;
    --: BIGINT, VARIANT, VARIANT
    --> [2,null,"{\\"a\\":2}"]`,
  );
});

test('a variant serves where only exact numbers do', async () => {
  const [[odd, rest, tail]] = await values(
    "SELECT PARSE_JSON('9007199254740993') % 2, MOD(PARSE_JSON('7.5'), PARSE_JSON('2')), SUBSTRING('abc', PARSE_JSON('2'))",
  );
  assert.deepEqual([Number(odd), Number(rest), tail], [1, 1.5, 'bc']);
});
