import { numbers, withOptions } from '../../scripts/statements.ts';
import { each, type Input } from '../workload.ts';

/** A column's type, and its value as SQL of `k`, the number of the row's key, and `v`, which differs in each round. */
export type Columns = Readonly<Record<string, readonly [type: string, value: string]>>;

export interface Shape {
  readonly name: string;
  /** Of 5M rows, at scale 1. */
  readonly share: number;
  readonly key: Columns;
  readonly values: Columns;
  /** Aggregates that read every value. */
  readonly scan: string;
  /** The condition that finds the key with this number. */
  where(k: number): string;
  readonly partitionedBy?: string;
  /** The key number of the update `n`, if updates are not spread evenly. */
  updated?(rows: number): string;
  /** Rows to delete in place of the updates. */
  readonly deleted?: string;
}

export const ROUNDS = [1, 2, 3];
const POINTS = 9;

export const text = (number: string): string => `CAST(${number} AS STRING)`;
export const int = (number: string): string => `CAST(${number} AS INT)`;

export const PLAIN_SHAPE: Shape = {
  name: 'flat',
  share: 1,
  key: { id: ['BIGINT', 'k'] },
  values: {
    quantity: ['INT', int('MOD(v * 7, 20) + 1')],
    amount: ['DECIMAL(12, 2)', 'CAST(MOD(v * 7919, 1000000) / 100.0 AS DECIMAL(12, 2))'],
    city: ['STRING', `'city-' || ${text('MOD(v * 31, 997)')}`],
    note: ['STRING', `MD5(${text('v')})`],
  },
  scan: 'SUM(quantity), SUM(amount), MAX(city), MAX(note)',
  where: (k) => `id = ${k}`,
};

export const rowsOf = ({ share }: Shape, scale: number): number => 20 * Math.ceil(250_000 * share * scale);

const declared = (columns: Columns, suffix = ''): string[] =>
  Object.entries(columns).map(([name, [type]]) => `${name} ${type}${suffix}`);

/** Round 0 has every key, in scattered order. Each later round updates a twentieth as many. */
export function inputOf(table: string, { key, values, updated }: Shape, rows: number): Input {
  const perRound = rows / 20;
  const scattered = `MOD(n * 2654435761, ${rows})`;
  const columns = { ...key, ...values };
  return {
    name: table,
    writer: 'lochan',
    statements: [
      numbers('numbers', rows + ROUNDS.length * perRound),
      `CREATE TABLE ${table}_input (${declared(columns).join(', ')}, round_no INT) PARTITIONED BY (round_no)`,
      `INSERT INTO ${table}_input SELECT ${Object.values(columns).map(([, value]) => value)}, round_no
FROM (SELECT k, k + round_no * ${rows + 1} AS v, round_no FROM (SELECT
  CASE WHEN n < ${rows} THEN ${scattered} ELSE ${updated?.(rows) ?? scattered} END AS k,
  ${int(`CASE WHEN n < ${rows} THEN 0 ELSE (n - ${rows}) / ${perRound} + 1 END`)} AS round_no FROM numbers))`,
    ],
  };
}

interface ShapeStatements {
  readonly create: string;
  /** Copies a round of the table's input. */
  insert(round: number): string;
  readonly scan: string;
  readonly points: readonly string[];
}

export function statementsOf(table: string, shape: Shape, rows: number): ShapeStatements {
  const { key, values, partitionedBy, scan, where } = shape;
  const columns = [...declared(key, ' NOT NULL'), ...declared(values)].join(', ');
  const names = Object.keys({ ...key, ...values }).join(', ');
  const layout = partitionedBy
    ? `PARTITIONED BY (${partitionedBy}) ${withOptions({ bucket: 1 })}`
    : withOptions({ bucket: 2 });
  return {
    create: `CREATE TABLE ${table} (${columns}, PRIMARY KEY (${Object.keys(key).join(', ')}) NOT ENFORCED) ${layout}`,
    insert: (round) => `INSERT INTO ${table} SELECT ${names} FROM ${table}_input WHERE round_no = ${round}`,
    scan: `SELECT COUNT(*), ${scan} FROM ${table}`,
    points: each(
      POINTS,
      (i) => `SELECT ${scan} FROM ${table} WHERE ${where(Math.floor((rows * (i + 0.618)) / POINTS))}`,
    ),
  };
}
