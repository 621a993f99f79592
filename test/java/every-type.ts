// Tables with a column of every type, for `takeTurns`.
import { withOptions } from '../../scripts/statements.ts';
import type { SharedTable } from './turns.ts';

const seconds = 'CAST(v AS BIGINT) * 43201 - 3000000000';
const stamp = `CAST(CAST(TO_TIMESTAMP_LTZ((${seconds}) * 1000, 3) AS TIMESTAMP(0)) AS STRING)
  || '.' || LPAD(CAST(v * 5003 AS STRING), 9, '0')`;

export const MANY_VALUES = {
  BOOLEAN: 'MOD(v, 3) = 0',
  TINYINT: 'MOD(v, 256) - 128',
  SMALLINT: 'MOD(v, 65536) - 32768',
  INT: 'v * 12007 - 1000000000',
  BIGINT: 'CAST(v AS BIGINT) * 50000000000007 - 4000000000000000000',
  FLOAT: 'CAST(v AS DOUBLE) / 8',
  DOUBLE: 'CAST(v AS DOUBLE) / 7',
  'DECIMAL(9, 2)': 'v * 0.37',
  'DECIMAL(18, 4)': 'v * -123456.7891',
  'DECIMAL(20, 0)': 'CAST(v AS DECIMAL(20, 0)) * 500000000000003',
  'DECIMAL(38, 10)': "v * CAST('-12345678901234567.0123456789' AS DECIMAL(27, 10))",
  'CHAR(8)': "LPAD(CAST(v AS STRING), 8, '.')",
  STRING: "'é' || MD5(CAST(v AS STRING))",
  BYTES: "ENCODE(MD5(CAST(v AS STRING)), 'UTF-8')",
  DATE: "TIMESTAMPADD(DAY, v - 90000, DATE '1970-01-01')",
  'TIME(0)': "TIMESTAMPADD(SECOND, v, TIMESTAMP '2000-01-01 00:00:00')",
  'TIMESTAMP(3)': stamp,
  'TIMESTAMP(6)': stamp,
  'TIMESTAMP(9)': stamp,
  'TIMESTAMP_LTZ(3)': `TO_TIMESTAMP_LTZ((${seconds}) * 1001, 3)`,
  'TIMESTAMP_LTZ(6)': stamp,
  'ARRAY<BIGINT>': 'ARRAY[v, NULLIF(MOD(v, 5), 0), -v]',
  'MAP<STRING, DOUBLE>': 'MAP[MD5(CAST(v AS STRING)), CAST(v AS DOUBLE)]',
  'ROW<a BIGINT, b STRING>': 'pair',
};

/** The first rows repeat their values, so that a writer starts with a dictionary and must leave it. With `spread`, fewer rows reach as far. */
export function manyValues(
  name,
  { creator = undefined, options = {}, columnValues = MANY_VALUES, spread = 1 } = {},
): SharedTable {
  const columns = Object.keys(columnValues).map((type, i) => `c${i} ${type}`);
  const values = Object.entries(columnValues).map(
    ([type, sql], i) => `CASE WHEN MOD(n, 101) <> ${i} THEN CAST(${sql} AS ${type}) END`,
  );
  return {
    name,
    creator,
    create: `CREATE TABLE t (id INT, ${columns}, PRIMARY KEY (id) NOT ENFORCED) ${withOptions({ bucket: '1', ...options })}`,
    write: (round) => [
      `INSERT INTO t SELECT n, ${values} FROM (SELECT n, v, ROW(v, CAST(v AS STRING)) AS pair FROM (
        SELECT n, CASE WHEN n * ${spread} < 25000 THEN MOD(n, 50) ELSE n * ${spread} END + ${round} AS v FROM numbers
        WHERE ${round === (creator ? 2 : 0) ? 'TRUE' : `MOD(n, 997) = ${round}`}))`,
    ],
    read: 'SELECT * FROM t WHERE MOD(id, 97) = 0 OR MOD(id, 997) < 8',
  };
}

/** The rows of a golden table, which has each type's extremes, written again and again under another layout. */
export function extremes(name, source, definition, { id = 'id', filters = [] } = {}): SharedTable {
  return {
    name,
    create: `CREATE TABLE t ${definition} LIKE ${source} (EXCLUDING ALL)`,
    write: (round) => [`INSERT INTO t SELECT * FROM ${source} WHERE MOD(${id} + ${round}, 3) > 0`],
    read: ['TRUE', ...filters].map((filter, i) => `SELECT ${i}, t.* FROM t WHERE ${filter}`).join(' UNION ALL '),
  };
}

/** Each relies on the statistics of another type. */
export const FILTERS = [
  'i8 < 0',
  'i64 > 9007199254740992',
  'f64 > 2',
  'd18 < 0',
  'd38 > 3',
  "s > 'Grüße, 世界 😀 and a tail' AND s < 'H'",
  "dt < DATE '1970-01-01'",
  "ts3 > TIMESTAMP '2024-01-01 00:00:00'",
  "ts6 < TIMESTAMP '1970-01-01 00:00:00'",
  'bo IS NULL',
];
