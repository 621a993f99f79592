import { type Suite, timed, untimed } from '../workload.ts';
import { COLUMNS, createOrders, ordersInput, scanOrders } from './orders.ts';

const INPUT = 'lake.`default`.input';
const COMMITS = 20;
const POINTS = 10;
const WIDE_COLUMNS = Array.from({ length: 50 }, (_, i) => `c${i}`);

export const SMALL_COMMITS = `${COMMITS} small commits`;
export const POINT_QUERIES = `${POINTS} point queries`;
export const FEW_COLUMNS = '2 of 50 columns';
export const ALL_COLUMNS = '50 of 50 columns';

const insertRound = (table: string, round: number): string =>
  `INSERT INTO ${table} SELECT ${COLUMNS} FROM ${INPUT} WHERE round_no = ${round}`;

const suiteOf = (scale: number, rest: Pick<Suite, 'warmUp' | 'scenarios'>): Suite => ({
  input: ordersInput(scale),
  engines: ['lochan', 'flink', 'java', 'rust'],
  ...rest,
});

export function writesOnS3(scale: number): Suite {
  const statements = [
    ...untimed(createOrders('orders', { bucket: '2' })),
    ...timed('load', insertRound('orders', 0)),
    ...timed('upsert', ...[1, 2, 3].map((round) => insertRound('orders', round))),
    ...untimed(scanOrders('orders')),
    ...untimed(
      "CREATE TABLE notes (id BIGINT NOT NULL, note STRING, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '1')",
    ),
    ...untimed("INSERT INTO notes VALUES (0, 'first')"),
    ...timed(
      SMALL_COMMITS,
      ...Array.from({ length: COMMITS }, (_, i) => `INSERT INTO notes VALUES (${i % 7}, 'note ${i}')`),
    ),
    ...untimed('SELECT * FROM notes'),
  ];
  const warmUp = [createOrders('warm', { bucket: '2' }), insertRound('warm', 1), insertRound('warm', 2)];
  return suiteOf(scale, { warmUp, scenarios: [{ name: 'writes', statements }] });
}

export function fillForReads(scale: number): string[] {
  const values = WIDE_COLUMNS.map((_, i) => `MOD(id * ${2 * i + 7919}, 1000003)`);
  return [
    ...['orders', 'points', 'warm'].map((table) => createOrders(table, { bucket: '2' })),
    ...[0, 1, 2, 3].flatMap((round) => [insertRound('orders', round), insertRound('points', round)]),
    ...[1, 2].map((round) => insertRound('warm', round)),
    `CREATE TABLE wide (${WIDE_COLUMNS.map((name) => `${name} BIGINT`).join(', ')})`,
    `INSERT INTO wide SELECT ${values.join(', ')} FROM ${INPUT} WHERE round_no = 0 AND id < ${Math.round(1e6 * scale)}`,
  ];
}

export function readsOnS3(scale: number): Suite {
  const point = (i: number): string =>
    `SELECT note FROM points WHERE id = ${Math.round((271_828 + i * 433_337) * scale)}`;
  const statements = [
    ...timed('merged-scan', scanOrders('orders')),
    ...timed(FEW_COLUMNS, 'SELECT SUM(c7), MAX(c31) FROM wide'),
    ...timed(ALL_COLUMNS, `SELECT ${WIDE_COLUMNS.map((name) => `SUM(${name})`).join(', ')} FROM wide`),
    ...untimed(point(-0.5), point(-0.4), point(-0.3)),
    ...timed(POINT_QUERIES, ...Array.from({ length: POINTS }, (_, i) => point(i))),
  ];
  return suiteOf(scale, { warmUp: [scanOrders('warm')], scenarios: [{ name: 'reads', statements }] });
}
