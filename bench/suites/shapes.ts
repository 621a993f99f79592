import { createHash } from 'node:crypto';
import { numbers, withOptions } from '../../scripts/statements.ts';
import { type Input, repeated, type Scenario, type Suite, sampled, timed, untimed } from '../workload.ts';
import { ORDERS_WARM_UP, ordersInput } from './orders.ts';

/** A column's type, and its value as SQL of `k`, the number of the row's key, and `v`, which differs in each round. */
type Columns = Readonly<Record<string, readonly [type: string, value: string]>>;

interface Shape {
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

const ROUNDS = [1, 2, 3];
const POINTS = 9;
const PARTITIONS = 2000;

const text = (number: string): string => `CAST(${number} AS STRING)`;
const int = (number: string): string => `CAST(${number} AS INT)`;
const each = <T>(length: number, make: (index: number) => T): T[] => Array.from({ length }, (_, i) => make(i));

const PLAIN = {
  key: { id: ['BIGINT', 'k'] },
  values: {
    quantity: ['INT', int('MOD(v * 7, 20) + 1')],
    amount: ['DECIMAL(12, 2)', 'CAST(MOD(v * 7919, 1000000) / 100.0 AS DECIMAL(12, 2))'],
    city: ['STRING', `'city-' || ${text('MOD(v * 31, 997)')}`],
    note: ['STRING', `MD5(${text('v')})`],
  },
  scan: 'SUM(quantity), SUM(amount), MAX(city), MAX(note)',
  where: (k) => `id = ${k}`,
} satisfies Omit<Shape, 'name' | 'share'>;

const UUID_PARTS = [8, 4, 4, 4, 12].map((length, i, all) => {
  const start = all.slice(0, i).reduce((sum, part) => sum + part, 0);
  return { start, length };
});

function uuidOf(k: number): string {
  const digest = createHash('md5').update(String(k)).digest('hex');
  return UUID_PARTS.map(({ start, length }) => digest.slice(start, start + length)).join('-');
}

const UUID = UUID_PARTS.map(({ start, length }) => `SUBSTRING(MD5(${text('k')}), ${start + 1}, ${length})`);

const WIDE: Columns = Object.fromEntries(
  each(199, (i) => {
    const number = `MOD(v * ${2 * i + 7919}, ${i % 5 === 0 ? 7 + i : 10_007 + 997 * i})`;
    const kinds = [
      ['BIGINT', number],
      ['INT', int(number)],
      ['DOUBLE', `CAST(${number} AS DOUBLE) / 8`],
      ['STRING', `'value-' || ${text(number)}`],
    ] as const;
    return [`c${i}`, kinds[i % kinds.length]!];
  }),
);

const SHAPES: readonly Shape[] = [
  {
    ...PLAIN,
    name: 'uuid-key',
    share: 1,
    key: { id: ['STRING', UUID.join(" || '-' || ")] },
    where: (k) => `id = '${uuidOf(k)}'`,
  },
  {
    ...PLAIN,
    name: 'composite-key',
    share: 1,
    key: {
      tenant: ['STRING', `'tenant-' || ${text('MOD(k, 101)')}`],
      account: ['BIGINT', 'k / 707'],
      line: ['INT', int('MOD(k, 7)')],
    },
    where: (k) => `tenant = 'tenant-${k % 101}' AND account = ${Math.floor(k / 707)} AND line = ${k % 7}`,
  },
  {
    ...PLAIN,
    name: '200-columns',
    share: 0.05,
    values: WIDE,
    scan: Object.entries(WIDE)
      .map(([name, [type]]) => `${type === 'STRING' ? 'MAX' : 'SUM'}(${name})`)
      .join(', '),
  },
  {
    ...PLAIN,
    name: 'long-strings',
    share: 0.05,
    values: { body: ['STRING', each(16, (i) => `REPEAT(MD5(${text(`v * 16 + ${i}`)}) || ' ', 4)`).join(' || ')] },
    scan: 'MAX(body)',
  },
  {
    ...PLAIN,
    name: 'nested',
    share: 0.5,
    values: {
      tags: ['ARRAY<STRING>', `ARRAY[${each(3, (i) => `'tag-' || ${text(`MOD(v * ${31 + i}, 997)`)}`).join(', ')}]`],
      counts: ['MAP<STRING, BIGINT>', "MAP['seen', MOD(v, 1009), 'sold', MOD(v, 13)]"],
      address: [
        'ROW<city STRING, zip BIGINT>',
        `CAST(ROW('city-' || ${text('MOD(v * 31, 997)')}, MOD(v * 7, 99991)) AS ROW<city STRING, zip BIGINT>)`,
      ],
    },
    scan: "MAX(tags[2]), SUM(counts['sold']), MAX(address.city), SUM(address.zip)",
  },
  {
    ...PLAIN,
    name: 'skewed',
    share: 1,
    // Half of the updates go to one key, a sixth to the next, and so on.
    updated: (rows) => `MOD(${rows} / (1 + MOD(n * 7919, ${rows})) * 40503, ${rows})`,
  },
  { ...PLAIN, name: 'mostly-deletes', share: 1, deleted: 'quantity > 2' },
  {
    ...PLAIN,
    name: '2000-partitions',
    share: 0.5,
    key: { part: ['INT', int(`MOD(k, ${PARTITIONS})`)], ...PLAIN.key },
    partitionedBy: 'part',
    where: (k) => `part = ${k % PARTITIONS} AND id = ${k}`,
  },
];

const declared = (columns: Columns, suffix = ''): string[] =>
  Object.entries(columns).map(([name, [type]]) => `${name} ${type}${suffix}`);

/** Round 0 has every key, in scattered order. Each later round updates a twentieth as many. */
function inputOf(table: string, { key, values, updated }: Shape, rows: number): Input {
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

function scenarioOf(shape: Shape, scale: number): Scenario {
  const { name, key, values, partitionedBy, deleted } = shape;
  const table = `t_${name.replaceAll('-', '_')}`;
  const rows = 20 * Math.ceil(250_000 * shape.share * scale);
  const insert = (round: number): string =>
    `INSERT INTO ${table} SELECT ${Object.keys({ ...key, ...values }).join(', ')} FROM ${table}_input WHERE round_no = ${round}`;
  const point = (i: number): string =>
    `SELECT ${shape.scan} FROM ${table} WHERE ${shape.where(Math.floor((rows * (i + 0.618)) / POINTS))}`;
  const columns = [...declared(key, ' NOT NULL'), ...declared(values)].join(', ');
  const layout = partitionedBy
    ? `PARTITIONED BY (${partitionedBy}) ${withOptions({ bucket: 1 })}`
    : withOptions({ bucket: 2 });
  return {
    name,
    input: inputOf(table, shape, rows),
    statements: [
      ...untimed(
        `CREATE TABLE ${table} (${columns}, PRIMARY KEY (${Object.keys(key).join(', ')}) NOT ENFORCED) ${layout}`,
      ),
      ...timed(`${name}-load`, insert(0)),
      ...(deleted
        ? timed(`${name}-delete`, `DELETE FROM ${table} WHERE ${deleted}`)
        : timed(`${name}-upsert`, ...(partitionedBy ? [1] : ROUNDS).map(insert))),
      ...repeated(`${name}-scan`, `SELECT COUNT(*), ${shape.scan} FROM ${table}`),
      ...sampled(`${name}-point-query`, ...each(POINTS, point)),
    ],
  };
}

/** A load, updates, a scan and point queries on primary-key tables that are unlike `orders`. */
export function shapesSuite(scale: number): Suite {
  return {
    input: ordersInput(Math.min(scale, 0.2)),
    engines: ['lochan', 'rust'],
    warmUp: ORDERS_WARM_UP,
    scenarios: SHAPES.map((shape) => scenarioOf(shape, scale)),
  };
}
