import { againstEngine, againstFastestPeer } from '../figures.ts';
import { each, repeated, type Scenario, type Statement, type Suite, sampled, timed, untimed } from '../workload.ts';
import { COLUMNS, createOrders, insertRound, ordersInput, ordersWarmUp, pointQueries, scanOrders } from './orders.ts';

interface Kind {
  readonly name: string;
  readonly options: Readonly<Record<string, string>>;
  readonly partitioning?: string;
  /** The select list of the update rounds. */
  readonly updates?: string;
  readonly evidence?: { readonly file: string; readonly lacking: string };
}

/** Each commit looks its keys up. paimon-rust leaves that work out. */
const LOOKUP_KINDS: readonly Kind[] = [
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
];

const KINDS: readonly Kind[] = [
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

const ROUNDS = [1, 2, 3, 4];
/** A table of 1,000 rows, and updates of 50. */
const TINY_SCALE = 0.0002;

/** Creates the kind's table, for the work that `statementsOn` gives. */
function scenarioOf(name: string, kind: Kind, statementsOn: (table: string) => Statement[]): Scenario {
  const { options, partitioning, evidence } = kind;
  const table = `${name.replaceAll('-', '_')}_orders`;
  return {
    name,
    statements: [...untimed(createOrders(table, options, partitioning)), ...statementsOn(table)],
    ...(evidence && { evidence: { pattern: new RegExp(`^${table}/${evidence.file}`), lacking: evidence.lacking } }),
  };
}

const upserts = (table: string, { updates = COLUMNS }: Kind): string[] =>
  ROUNDS.map((round) => insertRound(table, round, updates));

/** The same load, four rounds of upserts and a scan, on each kind of primary-key table. */
function suiteOf(kinds: readonly Kind[], scale: number): Suite {
  return {
    input: ordersInput(scale),
    engines: ['lochan', 'flink', 'java', 'rust'],
    warmUp: ordersWarmUp(scale),
    scenarios: kinds.map((kind) =>
      scenarioOf(kind.name, kind, (table) => [
        ...timed(`${kind.name}-load`, insertRound(table, 0)),
        ...timed(`${kind.name}-upsert`, ...upserts(table, kind)),
        ...repeated(`${kind.name}-scan`, scanOrders(table)),
      ]),
    ),
  };
}

export const kindsSuite = (scale: number): Suite => suiteOf(KINDS, scale);

export function lookupKindsSuite(scale: number): Suite {
  const goals = { 'changelog-upsert': 10, 'deletion-vector-upsert': 5 };
  return {
    ...suiteOf(LOOKUP_KINDS, scale),
    figures: (results) => [...againstFastestPeer(results), ...againstEngine(results, 'flink', goals)],
  };
}

/** Where the cost is that of a statement, and not of its rows. Each time is that of one statement. */
export function tinySuite(scale: number): Suite {
  const plain: Kind = { name: 'deduplicate', options: { bucket: '2' } };
  const points = (table: string): string[] => pointQueries(table, TINY_SCALE * scale);
  const deletes = (table: string): string[] => each(5, (i) => `DELETE FROM ${table} WHERE id = ${7 * i}`);
  const warming = [...upserts('warm', plain), scanOrders('warm'), ...points('warm')];
  return {
    input: { ...ordersInput(TINY_SCALE * scale), writer: 'lochan' },
    engines: ['lochan', 'flink', 'java', 'rust'],
    warmUp: [createOrders('warm', plain.options), ...each(10, () => warming).flat()],
    scenarios: [plain, ...LOOKUP_KINDS, ...KINDS].map((kind) =>
      scenarioOf(`tiny-${kind.name}`, kind, (table) => [
        ...untimed(insertRound(table, 0)),
        ...sampled(`${kind.name}-upsert`, ...each(2, () => upserts(table, kind)).flat()),
        ...sampled(`${kind.name}-scan`, ...each(9, () => scanOrders(table))),
        ...(kind === plain
          ? [
              ...sampled('point-query', ...points(table)),
              ...sampled('delete', ...deletes(table)),
              ...untimed(scanOrders(table)),
            ]
          : []),
      ]),
    ),
  };
}
