import { numbers, withOptions } from '../../scripts/statements.ts';
import { MANY_VALUES, manyValues } from './every-type.ts';
import { type SharedTable, takeTurns } from './turns.ts';

// ORC's timestamps depend on the zone of the process. The golden tables cover UTC.
const ZONE = 'America/Los_Angeles';
process.env.TZ = ZONE;
process.env.JAVA_OPTS = `-Duser.timezone=${ZONE} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx2g`;

/** Several stripes of several row groups. */
const ROWS = 9000;
const spread = 19;

const { 'TIMESTAMP(9)': _, ...AVRO_VALUES } = MANY_VALUES;
const SMALL_STRIPES = { 'file.format': 'orc', 'orc.stripe.size': '300000', 'orc.row.index.stride': '1000' };

/** Each reader skips row groups by the statistics and positions that the other wrote. */
function skipping(name): SharedTable {
  const filters = [
    "n BETWEEN 5990 AND 6010 OR dt = DATE '1980-01-01' OR d < -899.0",
    "s > 'k0002995' AND s < 'k0003005' OR ts BETWEEN TIMESTAMP '2024-06-01 02:00:00' AND TIMESTAMP '2024-06-01 02:00:09'",
    "few = 'few 3' AND flag OR sparse IS NOT NULL AND f > 790",
  ];
  return {
    name,
    create: `CREATE TABLE t (n INT, s STRING, few STRING, d DECIMAL(22, 1), ts TIMESTAMP(6), dt DATE, f DOUBLE,
      sparse BIGINT, flag BOOLEAN, list ARRAY<BOOLEAN>) ${withOptions(SMALL_STRIPES)}`,
    write: (round) => [
      `INSERT INTO t SELECT n, 'k' || LPAD(CAST(n AS STRING), 7, '0') || REPEAT('x', MOD(n, 2) * 1100),
        'few ' || CAST(n / 1500 AS STRING), n * -0.1, TIMESTAMPADD(SECOND, n, TIMESTAMP '2024-06-01 00:00:00'),
        TIMESTAMPADD(DAY, n, DATE '1970-01-01'), CAST(n AS DOUBLE) / 8, CASE WHEN n / 700 = 9 THEN n END,
        CASE WHEN MOD(n, 7) > 0 THEN n / 100 = 46 END, CASE WHEN MOD(n, 3) > 0 THEN ARRAY[MOD(n, 5) = 0, NULLIF(n > 9, TRUE)] END
      FROM numbers WHERE ${round % 2 === 0 ? 'TRUE' : 'n < 9'} ORDER BY n`,
    ],
    read: filters.map((filter, i) => `SELECT ${i}, t.* FROM t WHERE ${filter}`).join(' UNION ALL '),
  };
}

function small(name, options): SharedTable {
  return {
    name,
    create: `CREATE TABLE t (id INT, c CHAR(5), s STRING, PRIMARY KEY (id) NOT ENFORCED) ${withOptions({ bucket: '1', ...options })}`,
    write: (round) => [
      `INSERT INTO t SELECT n, CAST(CAST(n AS STRING) AS CHAR(5)), REPEAT(CAST(n * ${round} AS STRING), 30) FROM numbers
        WHERE n < 900 AND MOD(n, ${round + 1}) = 0`,
    ],
    read: 'SELECT * FROM t WHERE MOD(id, 9) = 0',
  };
}

const USUAL = [
  manyValues('orc_values', { spread, options: SMALL_STRIPES }),
  manyValues('avro_values', { spread, options: { 'file.format': 'avro' }, columnValues: AVRO_VALUES }),
  skipping('orc_skipping'),
];
const MORE = [
  manyValues('orc_legacy', { spread, creator: 'Java', options: { 'file.format': 'orc', 'file.compression': 'lzo' } }),
  small('orc_vectors', {
    'file.format': 'orc',
    'deletion-vectors.enabled': 'true',
    'file.compression': 'snappy',
    'file.compression.per.level': '0:none,5:zlib',
  }),
];

takeTurns(
  'Java and Lochan take turns with ORC and Avro files, outside UTC',
  process.env.FORMAT_TABLES === 'all' ? [...USUAL, ...MORE] : USUAL,
  { setUp: [numbers('numbers', ROWS, 'INT')] },
);
