import { type Scenario, type Suite, timed, untimed } from '../workload.ts';
import { COLUMNS, createOrders, insertRound, ORDERS_WARM_UP, ordersInput, scanOrders } from './orders.ts';

interface Kind {
  readonly name: string;
  readonly options: Readonly<Record<string, string>>;
  readonly partitioning?: string;
  /** The select list of the update rounds. */
  readonly updates?: string;
  readonly evidence?: { readonly file: string; readonly lacking: string };
}

const KINDS: readonly Kind[] = [
  {
    name: 'changelog',
    options: { bucket: '2', 'changelog-producer': 'lookup' },
    evidence: { file: 'bucket-0/changelog-', lacking: 'writes no changelog' },
  },
  {
    name: 'deletion-vector',
    options: { bucket: '2', 'deletion-vectors.enabled': 'true' },
    evidence: { file: 'index/index-', lacking: 'writes no deletion vectors' },
  },
  {
    name: 'partial-update',
    options: { bucket: '2', 'merge-engine': 'partial-update' },
    updates: `id, CAST(NULL AS BIGINT) AS customer_id, quantity, amount, CAST(NULL AS DOUBLE) AS weight, status,
  CAST(NULL AS STRING) AS city, CAST(NULL AS STRING) AS note, created`,
  },
  {
    name: 'aggregation',
    options: {
      bucket: '2',
      'merge-engine': 'aggregation',
      'fields.quantity.aggregate-function': 'sum',
      'fields.amount.aggregate-function': 'sum',
      'fields.weight.aggregate-function': 'max',
      'fields.created.aggregate-function': 'max',
    },
  },
  {
    name: 'dynamic-bucket',
    options: { bucket: '-1' },
    evidence: { file: 'index/index-', lacking: 'writes no hash index' },
  },
  { name: 'cross-partition', options: { bucket: '-1' }, partitioning: 'PARTITIONED BY (status)' },
];

function scenarioOf({ name, options, partitioning, updates = COLUMNS, evidence }: Kind): Scenario {
  const table = `${name.replaceAll('-', '_')}_orders`;
  return {
    name,
    statements: [
      ...untimed(createOrders(table, options, partitioning)),
      ...timed(`${name}-load`, insertRound(table, 0)),
      ...timed(`${name}-upsert`, ...[1, 2, 3, 4].map((round) => insertRound(table, round, updates))),
      ...timed(`${name}-scan`, scanOrders(table)),
    ],
    ...(evidence && { evidence: { pattern: new RegExp(`^${table}/${evidence.file}`), lacking: evidence.lacking } }),
  };
}

/** The same load, four rounds of upserts and a scan, on each kind of primary-key table. */
export function kindsSuite(scale: number): Suite {
  return {
    input: ordersInput(scale),
    engines: ['lochan', 'flink', 'rust'],
    warmUp: ORDERS_WARM_UP,
    scenarios: KINDS.map(scenarioOf),
  };
}
