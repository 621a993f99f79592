// The edge values that generated expressions work on.

/** By column name: its type, and literals that can be cast to it. Timestamps stay after 1970 (see docs/query/types.md). */
export const COLUMNS: Readonly<Record<string, readonly [type: string, values: readonly string[]]>> = {
  bool: ['BOOLEAN', ['TRUE', 'FALSE']],
  tiny: ['TINYINT', ['0', '1', '-1', '127', '-128', '12', '-7']],
  short: ['SMALLINT', ['0', '-1', '32767', '-32768', '300', '25']],
  i32: ['INT', ['0', '1', '-1', '2147483647', '-2147483648', '1250', '-35', '65536', '7']],
  i64: ['BIGINT', ['0', '-1', '9223372036854775807', '-9223372036854775808', '4294967298', '1710003901', '-555', '3']],
  few: ['INT', ['0', '1', '2', '3', '4', '-1', '-2', '-5', '9', '20']],
  f32: ['FLOAT', texts('0 -0.0 0.1 -2.5 16777216 3.4e38 1e-5 NaN Infinity 1234.567')],
  f64: ['DOUBLE', texts('0 -0.0 0.1 2.5 -1.005 1e7 1e-4 1e300 NaN -Infinity 123456.789 9.3e18 0.285')],
  finite: ['DOUBLE', texts('0 0.5 -0.5 2.675 -1.005 1e7 1e-4 1e15 123456.789 -3e9 0.29 1.15')],
  money: ['DECIMAL(10, 2)', texts('0 0.01 -0.05 19.99 99999999.99 -99999999.99 2.5 100 -7.45')],
  ratio: ['DECIMAL(4, 4)', '0 0.5 -0.9999 0.0001 0.125 0.3333'.split(' ')],
  long: ['DECIMAL(18, 6)', texts('0 999999999999.999999 -1.5 0.000001 123456.654321 -3')],
  wide: [
    'DECIMAL(38, 18)',
    texts('0 1.5 -0.000000000000000001 99999999999999999999.999999999999999999 12345.678901234567890123 -7 3'),
  ],
  huge: [
    'DECIMAL(38, 0)',
    texts('0 1 -3 99999999999999999999999999999999999999 -12345678901234567890123 18446744073709551617'),
  ],
  words: [
    'STRING',
    [
      "''",
      "' '",
      "'Loch Ness'",
      "'déjà vu 湖'",
      "'a🌊b'",
      "'  x,y,,z '",
      "'Straße İ'",
      "'a_b%c\\d'",
      "'AB-123 ab'",
      "'a=1,b=2,c'",
      "'aaa'",
      "'e\u0301a'",
    ],
  ],
  bit: ['STRING', ["''", "' '", "'a'", "','", "'ab'", "'湖'", "'s'", "'🌊'", "'aa'"]],
  fixed: ['CHAR(4)', ["'ab'", "'abcd'", "'é'", "''"]],
  digits: [
    'STRING',
    [
      "' 42 '",
      ...texts(
        '0 -7 +7 128 2147483648 -3.99 .5 5. 1e3 1.5d NaN -Infinity 0x10 1_0 abc true N 99999999999999999999 1.255',
      ),
    ],
  ],
  times: [
    'STRING',
    [
      "'2024-03-10 02:30:00'",
      "'2024-11-03 01:30:00.123456'",
      "'2024-3-9 7:5:1'",
      "'2023-02-30 10:00:00'",
      "'2024-01-01 24:00:00'",
      "'2024-01-01 10:00'",
      ...texts('2024-02-29 2024-13-01 2024-05 2024-01-01T10:00:00 20240309 soon'),
    ],
  ],
  clocks: ['STRING', texts('07:05:01 23:59:59 7:5 12 10:00:00.5 noon 10:00:00+01:00')],
  json: [
    'STRING',
    [
      `'{"a":1,"b":[1,2.50,{"c":null}],"d":{"e":"x\\ny","2":true,"1":1e2}}'`,
      `'[1,"two",[3],{"a":4}]'`,
      `'{"a":"é","a":12345678901234567890}'`,
      `'{"a":null,"b":[]}'`,
      `'"a"'`,
      "'null'",
      "'[1,]'",
      "'{a:1}'",
      "''",
      `'{"a":{"a":-0.5},"b":["x"]}'`,
    ],
  ],
  urls: [
    'STRING',
    texts(
      'https://u:p@Shop.example:8080/a/../b%20c?x=1&y=&x=2#top http://h ftp://h/p? file:/tmp/x s3://b/k nope http://h:x/ HTTP://[::1]/?y=湖',
    ),
  ],
  bin: ['BYTES', ["x'00'", "x'ff80'", "x'6c6f6368'", "x'c3a9'", "x'7f'"]],
  dt: [
    'DATE',
    texts('2024-02-29 2024-01-31 2021-01-03 1969-12-31 1970-01-01 2000-12-31 2023-04-01 1900-03-01 2001-01-01'),
  ],
  tm: ['TIME', texts('00:00:00 23:59:59 07:05:01 12:30:00')],
  ts0: [
    'TIMESTAMP(0)',
    stamps('2024-03-10_02:30:00 2024-11-03_01:30:00 2024-01-31_00:00:00 1999-12-31_23:59:59 2024-02-29_12:00:00'),
  ],
  ts3: [
    'TIMESTAMP(3)',
    stamps(
      '2024-01-31_22:45:30.123 2021-01-03_00:00:00 2024-12-30_12:00:00.999 2023-04-01_00:00:00.5 1971-01-01_00:00:00 2024-03-31_08:00:00',
    ),
  ],
  ts9: [
    'TIMESTAMP(9)',
    stamps(
      '2024-02-29_23:59:59.999999999 2020-06-15_08:00:00.100000001 2001-01-01_00:00:00 2038-01-19_03:14:08.123456789',
    ),
  ],
  ltz: [
    'TIMESTAMP_LTZ(6)',
    stamps(
      '2024-03-10_03:00:00 2024-11-03_01:30:00.654321 2024-07-01_00:00:00 1986-05-04_23:15:00.25 2023-12-31_23:59:59.999999',
    ),
  ],
  ints: [
    'ARRAY<INT>',
    [
      'ARRAY[3, 1, CAST(NULL AS INT), 3]',
      'ARRAY[7]',
      'ARRAY[CAST(NULL AS INT)]',
      'ARRAY[1, 2, 3, 4, 2]',
      'ARRAY[0, -1]',
    ],
  ],
  names: ['ARRAY<STRING>', ["ARRAY['b', 'a', 'b']", "ARRAY['', CAST(NULL AS STRING), '湖']", "ARRAY['a']"]],
  pairs: ['MAP<STRING, INT>', ["MAP['a', 1]", "MAP['ab', CAST(NULL AS INT)]", "MAP['', 0]"]],
};

function texts(list: string): string[] {
  return list.split(' ').map((text) => `'${text}'`);
}

function stamps(list: string): string[] {
  return texts(list).map((text) => text.replace('_', ' '));
}

const ROWS = 21;

/** The statements that make the table `edges`. Each column runs through its values and NULL, in an order that `shuffle` picks. */
export function edgeTable(shuffle: <T>(items: readonly T[]) => T[]): string[] {
  const columns = Object.values(COLUMNS).map(([type, values]) => {
    const cycle = [...values, 'NULL'];
    return shuffle(Array.from({ length: ROWS }, (_, i) => typedValue(cycle[i % cycle.length]!, type)));
  });
  const definitions = Object.entries(COLUMNS).map(([name, [type]]) => `${columnName(name)} ${type}`);
  const rows = Array.from({ length: ROWS }, (_, i) => `(${i}, ${columns.map((values) => values[i]).join(', ')})`);
  return [`CREATE TABLE edges (id INT, ${definitions.join(', ')})`, `INSERT INTO edges VALUES\n${rows.join(',\n')}`];
}

/** Some of the names are reserved words. */
export const columnName = (name: string): string => `c_${name}`;

export function typedValue(value: string, type: string): string {
  // Flink holds constants as decimals, which lose NaN, -0.0 and a FLOAT's digits. A random, empty suffix prevents that.
  const suffix =
    /NaN|Infinity|-0\.0'|16777216/.test(value) && type !== 'STRING' ? " || REPEAT(' ', RAND_INTEGER(1))" : '';
  return `CAST(${value}${suffix} AS ${type})`;
}
