import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { typeName } from '../../src/index.ts';
import { projectPath, scratchFolder } from '../support/folders.ts';
import { openLake } from '../support/lake.ts';

const { lake } = await openLake();
let tables = 0;

async function load(content, { name = 'data.csv', table = `t${tables++}`, ...options } = {}) {
  const { fields, warnings } = await lake.load(join(scratchFolder({ [name]: content }), name), table, options);
  const columns = fields.map((field) => `${field.name} ${typeName(field.type)}`).join(', ');
  return {
    columns,
    warnings,
    rows: (await lake.query(`SELECT * FROM ${table}`)).map((row) => fields.map(({ name }) => row[name])),
  };
}

/** More rows than the first guess looks at. */
const many = (line) => Array.from({ length: 3000 }, (_, i) => `${line(i + 1)}\n`).join('');

const CLEAN = 'id,port,fare,sails\n1,Zürich,1234.50,2024-05-23\n2,,7.25,2024-06-01\n';
const EXPECTED = {
  columns: 'id BIGINT, port STRING, fare DECIMAL(18, 2), sails DATE',
  rows: [
    [1n, 'Zürich', '1234.50', '2024-05-23'],
    [2n, null, '7.25', '2024-06-01'],
  ],
};

test('files as people save them load like a clean one', async () => {
  const semicolons = CLEAN.replaceAll(',', ';');
  const variants = {
    clean: [CLEAN],
    'BOM and CRLF': [`\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
    'UTF-16 with tabs': [Buffer.from(`\uFEFF${CLEAN.replaceAll(',', '\t')}`, 'utf16le')],
    'a stated encoding': [Buffer.from(CLEAN, 'latin1'), { encoding: 'windows-1252' }],
    gzip: [gzipSync(CLEAN), { name: 'DATA.CSV.GZ' }],
    'padding and mixed line ends': [CLEAN.replaceAll(',', ', ').replace('\n', '\r')],
    'empty rows and a last separator': [`${CLEAN.replaceAll('\n', ',\n\n')}  \n,,,,\n`],
    'a title': [`Sailings,,,\nExported,today\n\n${CLEAN}`],
    remarks: [`# Sailings\n# by port, day, fare, boat, crew\n${CLEAN}`],
    'two files joined': [CLEAN.replace('\n2', '\n\uFEFF"id",port,fare,sails\n2')],
    'a stated separator': [`sep=|\n${CLEAN.replaceAll(',', '|')}`],
    "PowerShell's type": [`#TYPE System.Data.DataRow\r\n${CLEAN}`],
    "the end mark of Windows' copy": [`${CLEAN}\x1a`],
    continental: [
      semicolons
        .replace('1234.50', '1.234,50')
        .replace('7.25', '7,25')
        .replace(/(\d{4})-(\d\d)-(\d\d)/g, '$3.$2.$1'),
    ],
    American: [CLEAN.replace('1234.50', '"1,234.50"').replace(/(\d{4})-0(\d)-0?(\d+)/g, '$2/$3/$1')],
    'exponents and month names': [
      CLEAN.replace('1234.50', '1.2345E+03')
        .replace('2024-05-23', '23 May 2024')
        .replace('2024-06-01', '"June 1, 2024"'),
    ],
    'no header': [CLEAN.slice(CLEAN.indexOf('1')), { columns: ['id', 'port', 'fare', 'sails'] }],
    'JSON lines': [
      '{"id":1,"port":"Zürich","fare":1234.5,"sails":"2024-05-23"}\n{"sails":"2024-06-01","id":2,"fare":7.25}',
      { name: 'a' },
    ],
    'a JSON array': [
      '\uFEFF[\r\n {"id": 1, "port": "Zürich",\r\n "fare": 1234.5, "sails": "2024-05-23"},\r\n {"id": 2, "port": null, "fare": 7.25, "sails": "2024-06-01"}]',
      { name: 'a.json' },
    ],
  };
  for (const [name, [content, options]] of Object.entries(variants)) {
    const { columns, rows } = await load(content, options);
    assert.deepEqual({ columns, rows }, EXPECTED, name);
  }
  const piped = await lake.load(Readable.from([CLEAN]), 'piped');
  assert.deepEqual([piped.count, piped.created, piped.table], [2, true, 'lake.default.piped']);
});

test('inference loses nothing, even if the odd value comes last', async () => {
  const cases = [
    ['7', '007', 'STRING'],
    ['7', '+4477', 'STRING'],
    ['7', '12E3', 'STRING'],
    ['7', '0.125', 'DECIMAL(18, 3)'],
    ['7', '9223372036854775808', 'DECIMAL(38, 0)'],
    ['7', '1'.repeat(39), 'STRING'],
    ['1.5', '12345678901234567.89', 'DECIMAL(38, 2)'],
    ['0.30000000000000004', '0.30000000000000000004', 'DECIMAL(38, 20)'],
    ['0.30000000000000004', '1.0e-300', 'DOUBLE', 1e-300],
    ['true', '1', 'STRING'],
    ['', '5', 'BIGINT', 5n],
    ['2024-01-02', '2024-02-30', 'STRING'],
    ['2024-01-02', '2024-01-02 03:04:05.000000006', 'TIMESTAMP(9)'],
    ['2024-01-02T03:04:05Z', '2024-01-02 03:04:05', 'STRING'],
    ['2024-01-02T03:04:05Z', '2024-01-02T03:04:05.5-05:30', 'TIMESTAMP_LTZ(6)', '2024-01-02T08:34:05.5Z'],
    ['01/02/2024', '01/13/2024 1:05 PM', 'TIMESTAMP(6)', '2024-01-13 13:05:00'],
    ['192.168.100.200', '192.168.100.201', 'STRING'],
  ].map(([usual, odd, type, value = odd]) => ({ usual, odd, type, value }));
  const line = (pick) => cases.map(pick).join();
  const { columns, rows } = await load(
    `${line((_, i) => `c${i}`)}\n${many(() => line(({ usual }) => usual))}${line(({ odd }) => odd)}\n`,
  );
  assert.equal(columns, cases.map(({ type }, i) => `c${i} ${type}`).join(', '));
  assert.deepEqual(
    rows.at(-1),
    cases.map(({ value }) => value),
  );

  for (const { usual, odd, type } of cases.slice(0, 11)) {
    assert.equal((await load(`n,v\n${many((n) => `${n},${usual}`)}0,${odd}\n`)).columns, `n BIGINT, v ${type}`, odd);
  }
});

test('JSON gives nested types, and a late key is not missed', async () => {
  const usual = (n) => `{"id":${n},"2":"01","guest":{"born":"2000-01-02"},"fares":[],"any":1,"none":{}}`;
  const odd = '{"id":0,"guest":{"age":3},"fares":[{"sum":0.1234567890123456789012}],"any":[1],"late":true}';
  const { columns, rows } = await load(`${many(usual)}${odd}\n`, { name: 'a.jsonl' });
  assert.equal(
    columns,
    'id BIGINT, 2 STRING, guest ROW<`born` DATE, `age` BIGINT>, fares ARRAY<ROW<`sum` DECIMAL(38, 22)>>, any STRING, none STRING, late BOOLEAN',
  );
  assert.deepEqual(rows.at(-1), [
    0n,
    null,
    { born: null, age: 3n },
    [{ sum: '0.1234567890123456789012' }],
    '[1]',
    null,
    true,
  ]);
  assert.deepEqual(rows[0], [1n, '01', { born: '2000-01-02', age: null }, [], '1', '{}', null]);
  const nested = await load(`${many(() => '{"r":{"a":1}}')}{"r":{"b":2}}`, { name: 'a.json' });
  assert.equal(nested.columns, 'r ROW<`a` BIGINT, `b` BIGINT>');
});

test('what is ambiguous stops with the line, the value and the option', async () => {
  const dates = 'n,day\n1,\n2,01/02/2024\n';
  await assert.rejects(load(dates), /line 3: column 'day': '01\/02\/2024' .*--date-order/);
  assert.equal((await load(dates, { dateOrder: 'mdy' })).rows[1][1], '2024-01-02');
  await assert.rejects(load('n;sum\n1;1.234\n'), /line 2: column 'sum': '1.234' .*--decimal-separator/);
  await assert.rejects(load('n,sum\n1,"1,234"\n'), /--decimal-separator/);
  assert.deepEqual((await load('n;sum\n1;1.234\n', { decimalSeparator: ',' })).rows, [[1n, 1234n]]);
  assert.deepEqual((await load('n;sum\n0,5;1.234\n')).rows, [['0.50', 1234n]]);
  assert.deepEqual((await load('n,sum\n1,1.234\n')).rows, [[1n, '1.234']]);
  await assert.rejects(load('1,Oban\n2,Mull\n'), /line 1: '1' looks like data.*--columns/);
  await assert.rejects(load('n,sum\n1,2\n2,3\nTotal,5\n'), /line 4: .*row of totals/);
  await assert.rejects(load(Buffer.from(CLEAN, 'latin1')), /line 2: .*--encoding/);
});

test('a column that one value makes STRING gets a warning', async () => {
  assert.match((await load('n,blank\n1,\n')).warnings[0], /no value shows the type of 'blank'/);
  const csv = 'n,sum\n1,2\n2,N/A\n3,#DIV/0!\n4,5\n';
  assert.match((await load(csv)).warnings[0], /line 4: column 'sum': '#DIV\/0!'/);
  assert.deepEqual(
    (await load(csv, { nulls: ['#DIV/0!'] })).rows.map((row) => row[1]),
    [2n, null, null, 5n],
  );
});

test('a declared column reads amounts and twelve-hour clocks, however late they come', async () => {
  const types = { v: 'DECIMAL(10, 2)' };
  const read = async (texts, before = '') => {
    const { rows } = await load(`n,v\n${before}${texts.map((text) => `0,"${text}"\n`).join('')}`, { types });
    return rows.slice(-texts.length).map(([, value]) => value);
  };
  assert.deepEqual(
    await read(
      ['(7.25)', '7.25-', '1,23,456.5'],
      many((n) => `${n},1`),
    ),
    ['-7.25', '-7.25', '123456.50'],
  );
  assert.deepEqual(await read([' $1,200.00 ', '($3.50)', '$ (4)', '-$5', ' $-   ', '6']), [
    '1200.00',
    '-3.50',
    '-4.00',
    '-5.00',
    '0.00',
    '6.00',
  ]);
  assert.deepEqual(await read(['1.200,50\u00a0€', '-3 €', '4,00 €-']), ['1200.50', '-3.00', '-4.00']);
  for (const [texts, message] of [
    [['$1', '€2'], /line 3: .*'€2'.*one currency/],
    [['1.200 €'], /line 2: .*--decimal-separator/],
    [['(-1)', '(2)'], /line 2: .*'\(-1\)' is not a valid/],
    [['1$2', '$3'], /line 2: .*'1\$2' is not a valid/],
    [['($1.005)', '$2.50'], /line 2: .*is not a valid/],
    [['12%'], /line 2: .*12 or 0.12/],
    [['#DIV/0!'], /line 2: .*--null/],
  ])
    await assert.rejects(read(texts), message);
  const clocks = await load('n,v\n1,12:05 AM\n2,5:45:10 pm\n3,17:45\n', { types: { v: 'TIME' } });
  assert.deepEqual(
    clocks.rows.map(([, value]) => value),
    ['00:05:00', '17:45:10', '17:45:00'],
  );
  await assert.rejects(load('n,v\n1,13:05 PM\n', { types: { v: 'TIME' } }), /line 2: .*not a valid TIME/);
});

test('what a spreadsheet has shortened is named, and never guessed', async () => {
  assert.match((await load('n,v\n1,1/31/24\n')).warnings[0], /line 2: .*'1\/31\/24' does not name its century/);
  assert.match((await load('n;v\n1;31.01.24\n')).warnings[0], /'31.01.24' does not name its century/);
  await assert.rejects(load('n,v\n1,31-Jan-24\n', { types: { v: 'DATE' } }), /line 2: .*years of four digits/);
  await assert.rejects(load('n,v\n1,45322\n', { types: { v: 'DATE' } }), /line 2: .*count of days/);
});

test('a long number that has lost digits is neither a key nor an exact value', async () => {
  for (const id of ['1.23457E+11', '1.2E+11', '4E+12', '"1,23457E+11"', '1.23456789012346E+017', '9.40011E+21'])
    await assert.rejects(load(`n,v\n1,${id}\n`), /line 2: column 'v': .* shortens a long number; .* DOUBLE/);
  await assert.rejects(load(`n,v\n${many((i) => `${i},${i}`)}0,1.23457E+11\n`), /line 3002: .*shortens/);
  const table = 'parcels';
  await load('id,n\nA7,1\n', { table, key: ['id'] });
  for (const options of [{ table }, { key: ['id'] }, { key: ['id'], types: { id: 'DOUBLE' } }])
    await assert.rejects(load('id,n\n1.23457E+11,2\n1.23457E+11,3\n', options), /line 2: .*shortens .* again$/);

  const read = async (text, options = {}) => (await load(`n,v\n1,5\n2,${text}\n`, options)).rows[1][1];
  assert.equal(await read('1.23456789012E+11'), 123456789012n);
  assert.equal(await read('1.5E+10'), 15000000000n);
  assert.equal(await read('1.23457E+11', { types: { v: 'DOUBLE' } }), 123457000000);
  assert.equal(await read('1.23457E+11', { types: { v: 'STRING' } }), '1.23457E+11');
  assert.equal(await read('9.9E+11', { nulls: ['9.9E+11'] }), null);
});

test('a key with a fraction needs a type, since 1.1 and 1.10 may be two keys', async () => {
  const sections = 'id,n\n1.1,1\n1.10,2\n';
  const key = ['id'];
  await assert.rejects(load(sections, { key }), /line 2: column 'id': '1.1' .*--type id=STRING/);
  await assert.rejects(load(`id,n\n${many((i) => `${i},0`)}1.10,0\n`, { key }), /line 3002: .*two keys/);
  assert.equal((await load(sections, { key, types: { id: 'STRING' } })).rows.length, 2);
  assert.deepEqual((await load(sections, { key, types: { id: 'DECIMAL(3, 2)' } })).rows, [['1.10', 2n]]);
});

test('stray quotes between tabs do not make one row of several', async () => {
  const dittos = 'id\tport\tn\n1\tOban\t1\n2\t"\t2\n3\t"\t3\n';
  const ports = async (text, options = {}) => (await load(text, options)).rows.map(([, port]) => port);
  await assert.rejects(ports(dittos), /line 3: column 'port': .*several rows; give --no-quotes/s);
  assert.deepEqual(await ports(dittos, { quotes: false }), ['Oban', '"', '"']);
  assert.deepEqual(await ports(dittos, { delimiter: 'tab' }), ['Oban', '\t2\n3\t']);
  assert.deepEqual(await ports('id\tport\tn\n1\t"a\tb\nc"\t1\n'), ['a\tb\nc']);
});

test('a first row with a whole number is not taken for the header', async () => {
  await assert.rejects(load('Oban,paid,12\nWick,new,8\n'), /line 1: '12' looks like data.*--columns/);
  for (const header of ['port,2023,2025', 'port,202401,202404', 'port,1,2'])
    assert.deepEqual((await load(`${header}\nOban,5,7\n`)).rows, [['Oban', 5n, 7n]], header);
  assert.deepEqual((await load(',0\nOban,5\n')).rows, [['Oban', 5n]]);
  assert.deepEqual((await load('port,50\nOban,5\n', { skip: 0 })).rows, [['Oban', 5n]]);
});

test('commas that may not be separators are not guessed', async () => {
  const fares = 'port;fare, net\nOban;12,50\n';
  await assert.rejects(load(fares), /both ',' and ';' divide its lines evenly; choose with --delimiter/);
  assert.deepEqual((await load(fares, { delimiter: ';' })).rows, [['Oban', '12.50']]);
  assert.deepEqual((await load(`id;${fares.replace('Oban', '1;Oban')}`)).rows, [[1n, 'Oban', '12.50']]);
  await assert.rejects(load('fare\n12,50\n3,75\n'), /one column with decimal commas, give --delimiter ';'/);
  assert.deepEqual((await load('fare\n12,50\n', { delimiter: ';' })).rows, [['12.50']]);
  const lines = '"id,port,fare"\n"1,Oban,2"\n';
  await assert.rejects(load(lines), /line 1: the header is one field with separators inside/);
  assert.deepEqual((await load(lines, { delimiter: ',' })).rows, [['1,Oban,2']]);
});

test('a last row of totals gets a warning where its label fits the column', async () => {
  assert.match((await load('port,n\nOban,1\nGrand Total,1\n,\n')).warnings.join(), /line 3 looks like a row of totals/);
  assert.deepEqual((await load('port,n\nTotal,1\nOban,1\n')).warnings, []);
});

test('a number beside a no-break space is located', async () => {
  const { warnings } = await load('id,n\n1,12\u00a0\n2,13\n');
  assert.match(warnings[0], /line 2: column 'n': '12' .*no-break space/);
});

test('a script or a pipeline is not loaded as rows', async () => {
  for (const name of ['a.sql', 'a.yaml']) await assert.rejects(load('a\nb\n', { name }), /`lochan run` takes/);
  assert.deepEqual((await load('a\nb\n', { name: 'a.sql', format: 'csv' })).rows, [['b']]);
});

test('text that is no data file is called by its name', async () => {
  for (const [text, message] of [
    ['+----+\n| id |\n+----+\n|  1 |\n+----+\n', /a table drawn for people/],
    ['| id | n |\r\n| --- | --: |\r\n| 1 | 2 |\r\n', /a table drawn for people/],
    [' id | n \n----+---\n  1 | 2\n(1 row)\n', /a table drawn for people/],
    ['version https://git-lfs.github.com/spec/v1\nsize 12\n', /Git LFS/],
    ['{\\rtf1\\ansi id,n}', /rich text/],
    ['/*M!999999\\- enable the sandbox mode */ \n-- MariaDB dump 10.19\n', /a dump from MariaDB/],
    ['--\n-- PostgreSQL database dump\n--\n', /a dump from PostgreSQL/],
  ])
    await assert.rejects(load(text), message);
});

test('a table that exists is upserted by column name', async () => {
  const table = 'sailings';
  await load(CLEAN, { table, key: ['ID'], types: { fare: 'DECIMAL(6, 2)' } });
  const { rows } = await load('SAILS; Fare ;Port;Id\n24.05.2024;1;a;2\n25.05.2024;9,5;b;2\n', { table, key: ['id'] });
  assert.deepEqual(rows.sort(), [EXPECTED.rows[0], [2n, 'b', '9.50', '2024-05-25']]);

  const refused = [
    ['id,port,fare,sails\n3,a,1.005,\n', /line 2: column 'fare': '1.005' is not a valid DECIMAL\(6, 2\).*ALTER TABLE/],
    ['id,port,fare,sails\n3,a,1,\n,b,1,\n', /line 3: column 'id' is NOT NULL/],
    ['id,port,fare,sails\n3,a,1,\n4,b', /line 3: expected 4 fields/],
    ['id,porte,fare,sails\n', /no column 'porte'.*--ignore-extra; did you mean 'port'/],
    ['id,fare\n1,1\n', /lacks the column 'port'.*--allow-missing/],
    ['port\na\n', /lacks the column 'id'/],
    [CLEAN, /exists, with the primary key \(id\)/, { key: ['port'] }],
  ];
  for (const [content, message, options] of refused)
    await assert.rejects(load(content, { table, ...options }), message);
  assert.deepEqual((await lake.query(`SELECT * FROM ${table} ORDER BY id`)).map(Object.values), rows);

  const replaced = await load('id,other\n5,x\n', { table, overwrite: true, allowMissing: true, ignoreExtra: true });
  assert.deepEqual(replaced.rows, [[5n, null, null, null]]);
});

test('defaults, zones and nested JSON in CSV reach a table that exists', async () => {
  const { lake: zoned } = await openLake();
  await zoned.query(`SET 'table.local-time-zone' = 'Europe/London';
    CREATE TABLE t (seen TIMESTAMP_LTZ(3), ok BOOLEAN, tags ARRAY<INT>, n INT); CALL sys.alter_column_default_value('default.t', 'n', '7')`);
  await zoned.load(Readable.from(['seen,ok,tags\n2024-07-01 12:00,Y,"[1,2]"\n']), 't');
  assert.deepEqual(await zoned.query('SELECT * FROM t'), [
    { seen: '2024-07-01T11:00:00Z', ok: true, tags: [1, 2], n: 7 },
  ]);
});

test('a file with a fault creates no table', async () => {
  await assert.rejects(
    load(`n,v\n${many((n) => `${n},x`)},y\n`, { table: 'never', key: ['n'] }),
    /line 3002: column 'n' is NOT NULL/,
  );
  await assert.rejects(load('[{"a":1},{"a":', { table: 'never', name: 'a.json' }), /a\.json: the array never closes/);
  await assert.rejects(load('', { table: 'never' }), /is empty/);
  await assert.rejects(load('PK\x03\x04', { table: 'never' }), { kind: 'unsupported' });
  await assert.rejects(load('<!DOCTYPE html>\n<p>Sign in', { table: 'never' }), /a web page/);
  await assert.rejects(load(Buffer.from('id\n1\n', 'utf16le'), { table: 'never' }), /--encoding utf-16le/);
  assert.ok(!(await lake.names()).tables.includes('never'));
});

test('a line end that changes deep inside a large file is no fault', async () => {
  const half = `${'x'.repeat(999)},1\n`.repeat(5000);
  await lake.load(Readable.from(['s,n\n', half, 'y,1\r\n', half]), 'mixed');
  assert.deepEqual(await lake.query('SELECT SUM(n) AS n FROM mixed'), [{ n: 10001n }]);
});

test('Parquet keeps its own types', async () => {
  const path = scratchFolder();
  await lake.query(`CREATE TEMPORARY TABLE out_ (id INT, fare DECIMAL(5, 1), tags ARRAY<STRING>)
    WITH ('connector' = 'filesystem', 'path' = '${path}', 'format' = 'parquet'); INSERT INTO out_ SELECT 1, 2.5, ARRAY['a']`);
  const { fields } = await lake.load(join(path, readdirSync(path)[0]), 'copied', { key: ['id'] });
  assert.deepEqual(
    fields.map(({ type }) => typeName(type)),
    ['INT NOT NULL', 'DECIMAL(5, 1)', 'ARRAY<STRING>'],
  );
  assert.deepEqual(await lake.query('SELECT * FROM copied'), [{ id: 1, fare: '2.5', tags: ['a'] }]);
});

test('a timestamp in Parquet is never cut, and a load warns of the digits that a TIME cannot hold', async () => {
  const file = projectPath('test/connectors/fixtures/pyarrow-plain-pages.parquet');
  const coarse = { types: { ts: 'TIMESTAMP(3)' } };
  await assert.rejects(
    lake.load(file, 'coarse', coarse),
    /'ts': TIMESTAMP\(3\) would cut '2024-01-01 01:02:03.456789'/,
  );
  assert.deepEqual((await lake.load(file, 'fine')).warnings, [
    "column 't' has 6 digits after the second, of which 3 are kept",
  ]);

  const folder = scratchFolder();
  await lake.query(`
    CREATE TEMPORARY TABLE nanos (ts TIMESTAMP(9)) WITH ('connector' = 'filesystem', 'path' = '${folder}', 'format' = 'parquet');
    INSERT INTO nanos VALUES (TIMESTAMP '2024-01-01 01:02:03.456')`);
  const { warnings } = await lake.load(join(folder, readdirSync(folder)[0]), 'coarse', coarse);
  assert.deepEqual([warnings, await lake.query('SELECT ts FROM coarse')], [[], [{ ts: '2024-01-01 01:02:03.456' }]]);
});

test('gzip that is cut anywhere, or has no suffix, is refused', async () => {
  const whole = gzipSync(`id\n${Array.from({ length: 50_000 }, (_, i) => i).join('\n')}`);
  for (const length of [5, 40_000, whole.length - 4])
    await assert.rejects(load(whole.subarray(0, length), { name: 'a.csv.gz' }), /a.csv.gz is cut or corrupt/);
  await assert.rejects(lake.load(Readable.from([whole]), 'packed'), /the input is compressed/);
});

test('a JSON array that is cut anywhere is refused, and a malformed record is named', async () => {
  const whole = '[{"id":[1]},\n {"id":[2]} ]';
  for (let length = 1; length < whole.length; length++)
    await assert.rejects(load(whole.slice(0, length), { name: 'a.json' }), /a.json.*cut short/, `${length}`);
  await assert.rejects(load('[{"id":1},{"id":2,,},{"id":3}]', { name: 'a.json' }), /a.json, record 2: /);
  await assert.rejects(load('{\n"id":1\n}\n{\n"id":\n}\n', { name: 'a.json' }), /a.json, record 2: /);
});
