import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { deflateSync, gzipSync } from 'node:zlib';
import { Encoder } from '@toondepauw/node-zstd';
import { projectPath, scratchFolder } from '../support/folders.ts';
import { openLake } from '../support/lake.ts';

const { lake } = await openLake();
let tables = 0;

/** A table over a folder that holds `files`. */
async function declare(columns, format, files = {}, options = {}, rest = '') {
  const [name, path] = [`t${tables++}`, scratchFolder(files)];
  const all = Object.entries({ connector: 'filesystem', path, format, ...options }).map(([k, v]) => `'${k}' = '${v}'`);
  await lake.query(`CREATE TEMPORARY TABLE ${name} (${columns}) ${rest} WITH (${all})`);
  return { name, path };
}

const select = async (sql) => (await lake.query(sql)).map(Object.values);

async function read(columns, format, content, options) {
  const files = typeof content === 'string' || Buffer.isBuffer(content) ? { data: content } : content;
  return select(`SELECT * FROM ${(await declare(columns, format, files, options)).name}`);
}

const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i + 1)}\n`).join('');

test('CSV values are spelled as in Flink', async () => {
  assert.deepEqual(
    await read(
      'a INT, b STRING, c DOUBLE, d DECIMAL(4, 1), e BOOLEAN',
      'csv',
      ' 1 , x ,1e3,1.25,TRUE\n+02,,NaN,1E+1,false',
    ),
    [
      [1, ' x ', 1000, '1.3', true],
      [2, '', Number.NaN, '10.0', false],
    ],
  );
  assert.deepEqual(
    await read(
      'a TIMESTAMP(3), b TIMESTAMP_LTZ(0), c TIME, d DATE',
      'csv',
      '1969-01-02 03:04:05.123999,2024-01-02 03:04:05.9Z,03:04:05.6,2024-1-2',
    ),
    [['1969-01-02 03:04:05.123', '2024-01-02T03:04:05Z', '03:04:05', '2024-01-02']],
  );
  assert.deepEqual(
    await read('a ARRAY<INT>, b ROW<x INT, y STRING>, c BYTES', 'csv', '1;N,1;a,AQI=\n,"N",N', {
      'csv.null-literal': 'N',
    }),
    [
      [[1, null], { x: 1, y: 'a' }, new Uint8Array([1, 2])],
      [[], null, null],
    ],
  );
});

test('CSV takes comments, escapes and other delimiters', async () => {
  const read2 = (content, options) => read('a INT, b STRING', 'csv', content, options);
  assert.deepEqual(await read2('#"c\n1,x#y\n  # z\n\n2,#\n', { 'csv.allow-comments': true }), [
    [1, 'x#y'],
    [2, '#'],
  ]);
  assert.deepEqual(await read2('1,"a\\"b""c"\n2,x\\,y\\nz\n', { 'csv.escape-character': '\\' }), [
    [1, 'a"b"c'],
    [2, 'x,y\nz'],
  ]);
  assert.deepEqual(
    await read2('1\x01"a\n', { 'csv.field-delimiter': '\\u0001', 'csv.disable-quote-character': true }),
    [[1, '"a']],
  );
  assert.deepEqual(await read2('1¦|a¦b|\n', { 'csv.field-delimiter': '¦', 'csv.quote-character': '|' }), [[1, 'a¦b']]);
});

test('a value of the wrong type names its file, line, column and text', async () => {
  const wrong = {
    INT: ['2.7', '0x1f', '1_0', '1e2', '2147483648', ''],
    'DECIMAL(4, 1)': ['1000', '1_0', 'NaN'],
    BOOLEAN: ['maybe'],
    DATE: ['2023-02-29', '24-01-02', 'infinity'],
    'TIMESTAMP(3)': ['2024-01-02 03:04:05+02', '2024-01-02 24:00:00', '2024-01-02'],
    'TIMESTAMP(9)': ['9999-01-01 00:00:00'],
    BYTES: ['!'],
  };
  for (const [type, texts] of Object.entries(wrong)) {
    for (const text of texts) {
      const failure = await read(`n STRING, v ${type}`, 'csv', `"a\nb",N\n\nc,${text}\n`, {
        'csv.null-literal': 'N',
      }).catch((error) => error);
      assert.ok(
        failure.message?.includes(`/data, line 4: column 'v': '${text}' is not a valid ${type}`),
        `${text}: ${failure}`,
      );
    }
  }
});

test('a malformed or cut file names its line, however far in', async () => {
  const good = lines(30_000, (n) => `${n},"x\ny"`);
  const cases = [
    ['7\n', /b, line 60001: expected 2 fields, but found 1; complete the line/],
    ['7;x\n', /line 60001: .*if ';' separates them, say so with 'csv.field-delimiter'/],
    ['7,x,y\n', /b, line 60001: expected 2 fields, but found 3; .* must be in quotes/],
    ['7', /line 60001: .*cut short/],
    ['7,"x', /line 60001: the quote that opens field 2 never closes/],
    ['7,"x"y\n', /line 60001: field 2 goes on after its closing quote/],
    [Buffer.from('7,\xe9\n', 'latin1'), /line 60001: the text is not UTF-8/],
    ['N,x\n', /line 60001: column 'a' is NOT NULL/],
  ];
  for (const [bad, message] of cases) {
    const files = { a: '1,x\n', b: Buffer.concat([Buffer.from(good), Buffer.from(bad)]) };
    await assert.rejects(read('a INT NOT NULL, b STRING', 'csv', files, { 'csv.null-literal': 'N' }), message);
  }
  const { name } = await declare('a INT', 'json', { data: `${lines(3000, (n) => `{"a":${n}}`)}\n{"a":` });
  for (const query of ['COUNT(*)', 'SUM(a)']) {
    await assert.rejects(lake.query(`SELECT ${query} FROM ${name}`), /data, line 3002: expected one whole JSON object/);
  }
});

test('ignore-parse-errors makes bad fields NULL and skips malformed lines', async () => {
  const csv = 'id,name\n1\n2,x,y\n\n3,\n4,"cut';
  const lenient = { 'csv.ignore-parse-errors': true };
  assert.deepEqual(await read('a INT, b STRING', 'csv', csv, lenient), [
    [null, 'name'],
    [1, null],
    [3, ''],
  ]);
  assert.deepEqual(await read('a INT NOT NULL, b STRING', 'csv', csv, lenient), [
    [1, null],
    [3, ''],
  ]);
  const json = '{"a":"x","b":[1,"y"]}\n{"a":\n7\n{"a":8,"b":3}\n';
  assert.deepEqual(await read('a INT, b ARRAY<INT>', 'json', json, { 'json.ignore-parse-errors': true }), [
    [null, [1, null]],
    [8, null],
  ]);
});

test('JSON keeps every digit, and matches keys exactly', async () => {
  const json =
    '\uFEFF{"A":1,"a/b":"1.00000000000000000001","d":-1.00000000000000000001,"n":9007199254740993,"s":{"x": [1]}}\r\n \nnull\n {"a":"2"}';
  assert.deepEqual(await read('a INT, `A` INT, `a/b` STRING, d DECIMAL(38, 20), n BIGINT, s STRING', 'json', json), [
    [null, 1, '1.00000000000000000001', '-1.00000000000000000001', 9007199254740993n, '{"x":[1]}'],
    [2, null, null, null, null, null],
  ]);
  await assert.rejects(
    read('r ARRAY<ROW<x INT>>', 'json', '{}\n{"r":[{"x":2.7}]}'),
    /line 2: column 'r\[\]\.x': '2.7' is not a valid INT/,
  );
  await assert.rejects(read('t TIMESTAMP(3)', 'json', '{"t":"2024-01-02T03:04:05"}'), /'ISO-8601'/);
  await assert.rejects(
    read('a INT, b INT', 'json', '{"a":1}', { 'json.fail-on-missing-field': true }),
    /line 1: the key 'b' is missing/,
  );
});

test('files are read in the order of their names, unpacked, and the later line wins', async () => {
  const files = {
    'part-2.gz': gzipSync(lines(50_000, (n) => `${n % 3},early`)),
    'part-10.zst': new Encoder(1).encodeSync(Buffer.from('1,late\r\n2,late\r\n')),
    'part-11/x[1]*.deflate': deflateSync('2,later\n'),
    'part-12': Buffer.from('\uFEFF3,wide\n', 'utf16le'),
    'part-13': '',
    _SUCCESS: 'no',
    '.hidden/a': 'no',
  };
  const { name } = await declare('k INT, v STRING', 'csv', files);
  await lake.query(
    `CREATE TABLE latest (k INT PRIMARY KEY NOT ENFORCED, v STRING); INSERT INTO latest SELECT * FROM ${name}`,
  );
  assert.deepEqual(await select('SELECT * FROM latest ORDER BY k'), [
    [0, 'early'],
    [1, 'late'],
    [2, 'later'],
    [3, 'wide'],
  ]);
});

test('a damaged archive is refused', async () => {
  const whole = gzipSync(lines(1000, (n) => n));
  const wrongSum = Buffer.from(whole);
  wrongSum[whole.length - 6] ^= 1;
  for (const damaged of [whole.subarray(0, -20), wrongSum]) {
    await assert.rejects(read('a INT', 'csv', { 'a.gz': damaged }), /a\.gz is cut or corrupt/);
  }
  await assert.rejects(read('a INT', 'csv', { 'a.xz': 'x' }), { kind: 'unsupported' });
});

test('folders give partition values and prune, and metadata names the file', async () => {
  const files = { 'day=2024-01-02/a.csv': '1\n', 'day=19725/b.csv': '2\n', 'day=2024-01-04/c.csv': 'broken\n' };
  const columns = "`day` DATE, n INT, file STRING METADATA FROM 'file.name', `file.size` INT METADATA";
  const { name } = await declare(columns, 'csv', files, {}, 'PARTITIONED BY (`day`)');
  assert.deepEqual(await select(`SELECT * FROM ${name} WHERE \`day\` < DATE '2024-01-04' ORDER BY n`), [
    ['2024-01-02', 1, 'a.csv', 2],
    ['2024-01-03', 2, 'b.csv', 2],
  ]);
});

test('debezium-json applies its changes to a table in order', async () => {
  const event = (op, before, after) => JSON.stringify({ schema: {}, payload: { op, before, after } });
  const [a, b, c] = [
    { k: 1, v: 'a' },
    { k: 2, v: 'b' },
    { k: 3, v: 'c' },
  ];
  const events = [
    event('r', null, a),
    event('c', null, b),
    event('u', a, c),
    event('d', b, null),
    'null',
    event('c', null, { k: 2 }),
  ].join('\n');
  const { name } = await declare(
    'k INT, v STRING',
    'debezium-json',
    { events },
    { 'debezium-json.schema-include': true },
  );
  await lake.query(
    `CREATE TABLE mirror (k INT PRIMARY KEY NOT ENFORCED, v STRING); INSERT INTO mirror VALUES (1, 'old'), (4, 'kept')`,
  );
  await lake.query(`INSERT INTO mirror SELECT * FROM ${name}`);
  assert.deepEqual(await select('SELECT * FROM mirror ORDER BY k'), [
    [2, null],
    [3, 'c'],
    [4, 'kept'],
  ]);
  await assert.rejects(read('k INT', 'debezium-json', events), /line 1: .*'debezium-json.schema-include' = 'true'/);
  await assert.rejects(
    read('k INT', 'debezium-json', '{"op":"u","after":{"k":1}}'),
    /line 1: the event has no "before"/,
  );
});

test('each format reads back what it wrote', async () => {
  const columns = 'n BIGINT, s STRING, d DECIMAL(3, 3), f DOUBLE, t TIMESTAMP(9), y DATE, a ARRAY<INT>';
  const values = `VALUES (-9223372036854775807, U&'#"a,\\000a\\000d\\\\é', -0.001, 1.5E300, TIMESTAMP '1969-12-31 23:59:59.000000001', DATE '0000-01-01', ARRAY[1, 2]),
    (NULL, '', NULL, CAST('NaN' AS DOUBLE), NULL, NULL, NULL)`;
  const expected = [
    [-9223372036854775807n, '#"a,\n\r\\é', '-0.001', 1.5e300, '1969-12-31 23:59:59.000000001', '0000-01-01', [1, 2]],
    [null, '', null, Number.NaN, null, null, null],
  ];
  const csv = { 'csv.null-literal': 'NULL' };
  for (const [format, options] of [
    ['csv', csv],
    ['csv', { ...csv, 'csv.field-delimiter': '.', 'csv.escape-character': '\\' }],
    ['csv', { ...csv, 'csv.disable-quote-character': true, 'csv.escape-character': '\\' }],
    ['json', { 'json.encode.ignore-null-fields': true }],
    ['debezium-json'],
    ['parquet'],
  ]) {
    const { name } = await declare(columns, format, {}, options);
    await lake.query(`INSERT INTO ${name} ${values}`);
    assert.deepEqual(await select(`SELECT * FROM ${name} ORDER BY s DESC`), expected, format);
  }
});

test('a failed write leaves the folder as it was', async () => {
  const { name, path } = await declare('n INT', 'csv', { old: '1\n' });
  const source = await declare('n INT', 'csv', { data: `${lines(100_000, (n) => n)}x\n` });
  await assert.rejects(lake.query(`INSERT OVERWRITE ${name} SELECT * FROM ${source.name}`), /line 100001/);
  assert.deepEqual(readdirSync(path), ['old']);
});

test('a partition value cannot leave its folder', async () => {
  const { name, path } = await declare(
    'n INT, p STRING',
    'json',
    {},
    { 'sink.partition-commit.policy.kind': 'success-file' },
    'PARTITIONED BY (p)',
  );
  await lake.query(`INSERT INTO ${name} VALUES (1, '../..'), (2, 'a'), (3, '../..')`);
  assert.deepEqual(readdirSync(path).sort(), ['p=..%2F..', 'p=a']);
  assert.ok(readdirSync(join(path, 'p=a')).includes('_SUCCESS'));
  assert.deepEqual(await select(`SELECT n FROM ${name} WHERE p = '../..'`), [[1], [3]]);
});

test('Parquet files may differ in their columns, but no value is rounded', async () => {
  const parquet = async (columns, values) => {
    const { name, path } = await declare(columns, 'parquet');
    await lake.query(`INSERT INTO ${name} VALUES ${values}`);
    return readFileSync(join(path, readdirSync(path)[0]));
  };
  const [a, b] = [
    await parquet('n INT, s STRING', "(1, 'x')"),
    await parquet('s STRING, n DOUBLE', "('y', 2.0), ('z', 2.7)"),
  ];
  assert.deepEqual(await read('n DECIMAL(5, 1), s STRING, absent INT', 'parquet', { a, b }), [
    ['1.0', 'x', null],
    ['2.0', 'y', null],
    ['2.7', 'z', null],
  ]);
  await assert.rejects(read('n INT', 'parquet', { a, b }), /\/b, row 2: column 'n': 2.7 is not a valid INT/);
  await assert.rejects(read('s DATE', 'parquet', { a }), /\/a: column 's' holds STRING/);
  await assert.rejects(read('n INT', 'parquet', { a, cut: a.subarray(0, -9) }), /\/cut: it is cut short/);
  await assert.rejects(
    read('n INT, s STRING', 'parquet', { a, damaged: Buffer.from(a).fill(0xff, 4, 24) }),
    /\/damaged/,
  );
});

test('options are checked', async () => {
  await assert.rejects(read('a INT', 'csv', '', { 'csv.null-litteral': '' }), /did you mean 'csv.null-literal'/);
  await assert.rejects(read('a INT', 'csv', '', { 'csv.field-delimiter': '||' }), /must be one character/);
  await assert.rejects(read('a INT', 'avro', ''), { kind: 'unsupported' });
  await assert.rejects(read('a MAP<INT, INT>', 'csv', ''), /CSV cannot hold/);
  await assert.rejects(read('a INT', 'csv', '', { path: '/no/such/folder' }), /\/no\/such\/folder does not exist/);
});

test('INSERT OVERWRITE replaces the partitions that it fills or names in full', async () => {
  const { name } = await declare('n INT, p STRING, q INT', 'json', {}, {}, 'PARTITIONED BY (p, q)');
  const after = async (statement) => (await select(`${statement}; SELECT n FROM ${name} ORDER BY n`)).flat();
  assert.deepEqual(await after(`INSERT INTO ${name} VALUES (1, 'a', 1), (2, 'a', 2), (3, NULL, 1)`), [1, 2, 3]);
  assert.deepEqual(await after(`INSERT OVERWRITE ${name} PARTITION (p = 'a') VALUES (4, 1)`), [2, 3, 4]);
  assert.deepEqual(
    await after(`INSERT OVERWRITE ${name} PARTITION (p = 'a', q = 2) SELECT n FROM ${name} WHERE n > 9`),
    [3, 4],
  );
});

test('filters tell NULL from the only string of a page that pyarrow wrote without a dictionary', async () => {
  const data = readFileSync(projectPath('test/connectors/fixtures/pyarrow-plain-pages.parquet'));
  const { name } = await declare('k INT, s STRING, b BYTES, r ROW<s STRING>', 'parquet', { data });
  for (const filter of ['s IS NULL', 'b IS NULL', 'r.s IS NULL', "s IS DISTINCT FROM 'a'", "COALESCE(s, 'z') = 'z'"])
    assert.deepEqual(await select(`SELECT k FROM ${name} WHERE ${filter}`), [[2]], filter);
});

test('a NULL key that the table refuses is traced to its line', async () => {
  await lake.query('CREATE TABLE keyed (s STRING PRIMARY KEY NOT ENFORCED)');
  const parquet = readFileSync(projectPath('test/connectors/fixtures/pyarrow-plain-pages.parquet'));
  for (const [format, data, place, options] of [
    ['json', '{"s":"a"}\n\n{}\n', 'line 3'],
    ['csv', 'a\nNULL\n', 'line 2', { 'csv.null-literal': 'NULL' }],
    ['debezium-json', '{"op":"c","after":{"s":"a"}}\n{"op":"c","after":{"s":null}}\n', 'line 2'],
    ['parquet', parquet, 'row 2'],
  ]) {
    const { name } = await declare('s STRING', format, { data }, options);
    const message = new RegExp(`column 's' of .*keyed is NOT NULL.*/data, ${place}\\)`);
    await assert.rejects(lake.query(`INSERT INTO keyed SELECT * FROM ${name}`), { kind: 'invalid', message });
  }
  assert.deepEqual(await select('SELECT * FROM `keyed$snapshots`'), []);
});

test('a decimal too wide to keep its digits is refused, unless its column is left out', async () => {
  const data = readFileSync(projectPath('test/connectors/fixtures/pyarrow-wide-decimals.parquet'));
  for (const columns of ['d DECIMAL(38, 2)', 'a ARRAY<DOUBLE>'])
    await assert.rejects(read(columns, 'parquet', data), { kind: 'unsupported', message: /more than 38 digits/ });
  assert.deepEqual(await read('k INT', 'parquet', data), [[1]]);
});
