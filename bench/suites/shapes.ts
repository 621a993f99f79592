import { createHash } from 'node:crypto';
import { each, repeated, type Scenario, type Suite, sampled, timed, untimed } from '../workload.ts';
import { ordersInput, ordersWarmUp } from './orders.ts';
import { type Columns, inputOf, int, PLAIN_SHAPE, ROUNDS, rowsOf, type Shape, statementsOf, text } from './shape.ts';

const PARTITIONS = 2000;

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

export const SHAPES: readonly Shape[] = [
  {
    ...PLAIN_SHAPE,
    name: 'uuid-key',
    share: 1,
    key: { id: ['STRING', UUID.join(" || '-' || ")] },
    where: (k) => `id = '${uuidOf(k)}'`,
  },
  {
    ...PLAIN_SHAPE,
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
    ...PLAIN_SHAPE,
    name: '200-columns',
    share: 0.05,
    values: WIDE,
    // The sum of an INT column would overflow, where Flink and Lochan wrap around and the others widen.
    scan: Object.entries(WIDE)
      .map(([name, [type]]) => `${type === 'STRING' || type === 'INT' ? 'MAX' : 'SUM'}(${name})`)
      .join(', '),
  },
  {
    ...PLAIN_SHAPE,
    name: 'long-strings',
    share: 0.05,
    values: { body: ['STRING', each(16, (i) => `REPEAT(MD5(${text(`v * 16 + ${i}`)}) || ' ', 4)`).join(' || ')] },
    scan: 'MAX(body)',
  },
  {
    ...PLAIN_SHAPE,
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
    ...PLAIN_SHAPE,
    name: 'skewed',
    share: 1,
    // Half of the updates go to one key, a sixth to the next, and so on.
    updated: (rows) => `MOD(${rows} / (1 + MOD(n * 7919, ${rows})) * 40503, ${rows})`,
  },
  { ...PLAIN_SHAPE, name: 'mostly-deletes', share: 1, deleted: 'quantity > 2' },
  {
    ...PLAIN_SHAPE,
    name: '2000-partitions',
    share: 0.5,
    key: { part: ['INT', int(`MOD(k, ${PARTITIONS})`)], ...PLAIN_SHAPE.key },
    partitionedBy: 'part',
    where: (k) => `part = ${k % PARTITIONS} AND id = ${k}`,
  },
];

function scenarioOf(shape: Shape, scale: number): Scenario {
  const { name, partitionedBy, deleted } = shape;
  const [table, rows] = [`t_${name.replaceAll('-', '_')}`, rowsOf(shape, scale)];
  const { create, insert, scan, points } = statementsOf(table, shape, rows);
  const writes = deleted
    ? [...untimed(insert(0)), ...timed(`${name}-delete`, `DELETE FROM ${table} WHERE ${deleted}`)]
    : [...timed(`${name}-load`, insert(0)), ...timed(`${name}-upsert`, ...(partitionedBy ? [1] : ROUNDS).map(insert))];
  return {
    name,
    input: inputOf(table, shape, rows),
    statements: [
      ...untimed(create),
      ...writes,
      ...repeated(`${name}-scan`, scan),
      ...sampled(`${name}-point-query`, ...points),
    ],
  };
}

/** A load, updates, a scan and point queries on primary-key tables that are unlike `orders`. */
export function shapesSuite(scale: number): Suite {
  const warming = Math.min(scale, 0.2);
  return {
    input: ordersInput(warming),
    engines: ['lochan', 'flink', 'java', 'rust'],
    warmUp: ordersWarmUp(warming),
    scenarios: SHAPES.map((shape) => scenarioOf(shape, scale)),
  };
}
