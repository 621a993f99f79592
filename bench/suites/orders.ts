import { numbers, withOptions } from '../../scripts/statements.ts';
import { each, type Input } from '../workload.ts';

export const COLUMN_TYPES = `id BIGINT NOT NULL, customer_id BIGINT, quantity INT, amount DECIMAL(12, 2), weight DOUBLE,
  status STRING, city STRING, note STRING, created TIMESTAMP(3)`;
export const COLUMNS = 'id, customer_id, quantity, amount, weight, status, city, note, created';

/** At scale 1: 5M orders in scattered key order (round 0), and four rounds of 250k updates to them. */
export function ordersInput(scale: number): Input {
  const perRound = Math.max(1, Math.round(250_000 * scale));
  const rows = 20 * perRound;
  return {
    name: 'orders',
    statements: [
      numbers('numbers', rows + 4 * perRound),
      `CREATE TABLE input (${COLUMN_TYPES}, round_no INT) PARTITIONED BY (round_no)`,
      `INSERT INTO input SELECT
  MOD(n * 2654435761, ${rows + 11}), MOD(n * 40503, 499979), CAST(MOD(n * 7, 20) + 1 AS INT),
  CAST(MOD(n * 7919, 1000000) / 100.0 AS DECIMAL(12, 2)), CAST(MOD(n * 104729, 999983) AS DOUBLE) / 1000,
  ARRAY['new', 'paid', 'packed', 'shipped', 'returned'][CAST(MOD(n * 13, 5) + 1 AS INT)],
  'city-' || CAST(MOD(n * 31, 997) AS STRING), MD5(CAST(n AS STRING)),
  CAST(TO_TIMESTAMP_LTZ(1700000000000 + n * 1013, 3) AS TIMESTAMP(3)),
  CAST(CASE WHEN n < ${rows} THEN 0 ELSE (n - ${rows}) / ${perRound} + 1 END AS INT)
FROM numbers`,
    ],
  };
}

export function createOrders(table: string, options: Readonly<Record<string, string>>, partitioning = ''): string {
  return `CREATE TABLE ${table} (${COLUMN_TYPES}, PRIMARY KEY (id) NOT ENFORCED) ${partitioning} ${withOptions(options)}`;
}

export function insertRound(table: string, round: number, columns = COLUMNS): string {
  return `INSERT INTO ${table} SELECT ${columns} FROM input WHERE round_no = ${round}`;
}

/** Reads every column but the key. */
export function scanOrders(table: string): string {
  return `SELECT COUNT(*), SUM(customer_id), SUM(quantity), SUM(amount), MAX(weight), MAX(status), MAX(city), MAX(note),
  MAX(created) FROM ${table}`;
}

export const groupOrders = (table: string): string =>
  `SELECT status, COUNT(*), SUM(amount) FROM ${table} GROUP BY status`;

export const pointQueries = (table: string, scale: number): string[] =>
  each(5, (i) => `SELECT note FROM ${table} WHERE id = ${Math.round((718_281 + i * 1e6) * scale)}`);

/** Half a million rows, or as near as eight commits come, since the JVM compiles only what has run often. */
export function ordersWarmUp(scale: number, table = 'warm', options: Readonly<Record<string, string>> = {}): string[] {
  const commits = Math.min(8, Math.ceil(2 / scale));
  return [
    createOrders(table, { bucket: '2', ...options }),
    ...each(commits, (i) => insertRound(table, 1 + (i % 4))),
    scanOrders(table),
    groupOrders(table),
    ...pointQueries(table, scale),
  ];
}
