import { numbers, withOptions } from '../../scripts/statements.ts';

const after = (start, unit, amount) => `TIMESTAMPADD(${unit}, ${amount}, ${start})`;
const instant = `CAST('1969-12-31 23:59:5' || CAST(MOD(n, 10) AS STRING) || '.' || CAST(100000000 + n * 123457 AS STRING) AS TIMESTAMP(9))`;

/** A column of each type that an index holds, with its value for the number `n`: negative ones, too, and text of many lengths. */
export const INDEXED_COLUMNS = [
  ['flag', 'BOOLEAN', 'n > 700'],
  ['tiny', 'TINYINT', 'n / 4 - 125'],
  ['small', 'SMALLINT', 'n * 61 - 30000'],
  ['whole', 'INT', '(n - 500) * 4000037'],
  ['big', 'BIGINT', '(n - 500) * 18000000000000007'],
  ['single', 'FLOAT', '(n - 500) * 0.25'],
  ['twice', 'DOUBLE', '(n - 500) * 1e10 / 7'],
  ['größe😀', 'STRING', "REPEAT('é', MOD(n, 40)) || CAST(n AS STRING)"],
  ['code', 'CHAR(4)', 'CAST(n + 1000 AS STRING)'],
  ['raw', 'BYTES', 'CAST(n * n AS STRING)'],
  ['born', 'DATE', after("DATE '1969-01-01'", 'DAY', 'n')],
  ['clock', 'TIME(0)', after("TIMESTAMP '2020-01-01 00:00:00'", 'SECOND', 'n * 83')],
  ['millis', 'TIMESTAMP(3)', instant],
  ['micros', 'TIMESTAMP(6)', instant],
  ['nanos', 'TIMESTAMP(9)', instant],
  ['zoned', 'TIMESTAMP_LTZ(6)', instant],
].map(([name, type, value]) => ({ name, quoted: `\`${name}\``, type, value: `CAST(${value} AS ${type})` }));

const LACKS = { 'bloom-filter': 'flag', bitmap: 'raw' };

export const columnsFor = (kind) => INDEXED_COLUMNS.filter(({ name }) => name !== LACKS[kind]);

/** Without statistics only the indexes can rule a file out. `settings` apply to every column. */
export function createIndexed(table, kind, settings = {}, options = {}) {
  const names = columnsFor(kind).map(({ name }) => name);
  const perColumn = names.flatMap((name) =>
    Object.entries(settings).map(([setting, value]) => [`file-index.${kind}.${name}.${setting}`, value]),
  );
  return `CREATE TABLE ${table} (n INT, ${INDEXED_COLUMNS.map(({ quoted, type }) => `${quoted} ${type}`)}) ${withOptions(
    {
      'metadata.stats-mode': 'none',
      [`file-index.${kind}.columns`]: names.join(','),
      ...Object.fromEntries(perColumn),
      ...options,
    },
  )}`;
}

/** The numbers from 0 to 999. */
export const THOUSAND = numbers('numbers', 1000, 'INT');

/** One row for each number that meets the condition, and two for a multiple of 3. Multiples of 7 have only NULLs. */
export function insertIndexed(table, condition) {
  const values = INDEXED_COLUMNS.map(({ value }) => `CASE WHEN MOD(n, 7) > 0 THEN ${value} END`);
  return `INSERT INTO ${table} SELECT n, ${values} FROM (SELECT n FROM numbers UNION ALL SELECT n FROM numbers WHERE MOD(n, 3) = 0) WHERE ${condition}`;
}

/** The constant that a column holds for a number. */
export const valueFor = ({ value }, n) => value.replace(/\bn\b/g, String(n));
