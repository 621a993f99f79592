import { numbers, withOptions } from '../../scripts/statements.ts';
import { type Figure, millisOf } from '../figures.ts';
import type { Results } from '../report.ts';
import { type EngineName, type Input, type Scenario, type Suite, timed, untimed } from '../workload.ts';

const COMMITS = 10;
/** Ten bids for each auction, and one bid a millisecond. */
const bidsAt = (scale: number): number => COMMITS * 10 * Math.round(50_000 * scale);

interface StreamingJob {
  readonly sink: string;
  /** It reads the views `bid` and `auction`, and the table `people`. */
  readonly query: string;
  readonly check: string;
  readonly readsAuctions?: boolean;
  /** Flink is quicker if it gathers rows before it goes to its state. */
  readonly miniBatch?: boolean;
}

const keyed = (columns: string, key: string): string =>
  `(${columns}, PRIMARY KEY (${key}) NOT ENFORCED) ${withOptions({ bucket: 2 })}`;

const JOBS: Readonly<Record<string, StreamingJob>> = {
  filter: {
    sink: '(auction BIGINT, bidder BIGINT, euros DECIMAL(23, 3), url STRING, ts TIMESTAMP(3))',
    query: "SELECT auction, bidder, 0.908 * price, url, ts FROM bid WHERE MOD(auction, 4) = 0 AND channel <> 'mail'",
    check: 'SUM(auction), SUM(bidder), SUM(euros), MAX(url), MAX(ts)',
  },
  aggregate: {
    sink: keyed('bidder BIGINT, bids BIGINT, spent BIGINT, highest BIGINT, latest TIMESTAMP(3)', 'bidder'),
    query: 'SELECT bidder, COUNT(*), SUM(price), MAX(price), MAX(ts) FROM bid GROUP BY bidder',
    check: 'SUM(bidder * bids), SUM(spent), SUM(highest), MIN(latest)',
    miniBatch: true,
  },
  window: {
    sink: '(auction BIGINT, window_end TIMESTAMP(3), bids BIGINT, highest BIGINT)',
    query: `SELECT auction, window_end, COUNT(*), MAX(price)
  FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY auction, window_start, window_end`,
    check: 'SUM(auction * bids), SUM(bids), SUM(highest), MAX(window_end)',
  },
  join: {
    sink: '(auction BIGINT, bidder BIGINT, price BIGINT, seller BIGINT, item STRING)',
    query:
      'SELECT b.auction, bidder, price, seller, item FROM bid b JOIN auction a ON b.auction = a.id WHERE category < 10',
    check: 'SUM(auction), SUM(bidder), SUM(price), SUM(seller), MAX(item)',
    readsAuctions: true,
  },
  'top-n': {
    sink: keyed('auction BIGINT, place BIGINT, bidder BIGINT, price BIGINT', 'auction, place'),
    query: `SELECT auction, place, bidder, price FROM (
  SELECT auction, bidder, price, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC, id) AS place FROM bid)
  WHERE place <= 3`,
    check: 'SUM(auction), SUM(place * bidder), SUM(place * price)',
  },
  lookup: {
    sink: '(auction BIGINT, bidder BIGINT, price BIGINT, name STRING, city STRING)',
    query:
      'SELECT auction, bidder, price, name, city FROM bid b JOIN people FOR SYSTEM_TIME AS OF b.seen AS p ON b.bidder = p.id',
    check: 'SUM(auction), SUM(bidder), SUM(price), MAX(name), MIN(city)',
  },
};

/** The last commit of bids and of auctions has a watermark, at which a stream ends without reading it. */
function nexmarkInput(scale: number): Input {
  const bids = bidsAt(scale);
  const [perCommit, auctions, people] = [bids / COMMITS, bids / 10, bids / 5];
  const ordered = (key: string): string => withOptions({ bucket: 2, 'bucket-key': key, 'write-only': true });
  const commits = Array.from({ length: COMMITS }, (_, commit) => commit);
  const bid = (commit: number): string => `INSERT INTO bids SELECT
  n, MOD(n / 10 + MOD(n * 7919, 1009), ${auctions}), MOD(n * 2654435761, ${people + 3}), MOD(n * n, 999983),
  ARRAY['web', 'app', 'mail', 'phone'][CAST(MOD(n * 13 / 7, 4) + 1 AS INT)], 'https://example.com/item/' || MD5(CAST(n AS STRING)),
  CAST(TO_TIMESTAMP_LTZ(1700000000000 + n, 3) AS TIMESTAMP(3))
FROM (SELECT n + ${commit * perCommit} AS n FROM some_bids)`;
  const auction = (commit: number): string => `INSERT INTO auctions SELECT
  n, MOD(n * 40503, ${people}), MOD(n * 31, 20), 'item-' || MD5(CAST(n AS STRING))
FROM (SELECT n + ${(commit * auctions) / COMMITS} AS n FROM some_auctions)`;
  const end = (table: string, columns: string): string =>
    `INSERT INTO ${table} /*+ OPTIONS('end-input.watermark' = '1') */ SELECT ${columns} FROM ${table} WHERE id = 0`;
  return {
    name: 'nexmark',
    writer: 'flink',
    statements: [
      numbers('some_bids', perCommit),
      numbers('some_auctions', auctions / COMMITS),
      numbers('all_people', people),
      // A commit's rows are written in no order, so the watermark stays a commit behind.
      `CREATE TABLE bids (id BIGINT, auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING, ts TIMESTAMP(3),
  seen AS PROCTIME(), WATERMARK FOR ts AS TIMESTAMPADD(SECOND, -${Math.ceil(perCommit / 1000)}, ts)) ${ordered('id')}`,
      `CREATE TABLE auctions (id BIGINT, seller BIGINT, category BIGINT, item STRING) ${ordered('id')}`,
      `CREATE TABLE people ${keyed('id BIGINT, name STRING, city STRING', 'id')}`,
      ...commits.map(bid),
      ...commits.map(auction),
      end('bids', 'id, auction, bidder, price, channel, url, ts'),
      end('auctions', '*'),
      "INSERT INTO people SELECT n, 'name-' || CAST(n AS STRING), 'city-' || CAST(MOD(n * 31, 997) AS STRING) FROM all_people",
    ],
  };
}

const startUpOf = (name: string): string => `${name}-start-up`;

/** The job runs three times: on the last commit to warm up, on nothing to time its start and end, and on everything. */
function scenarioOf(name: string, { sink, query, check, miniBatch = false }: StreamingJob): Scenario {
  const table = name.replace('-', '_');
  const run = (suffix: string, snapshot: number, workload?: string): Scenario['statements'] => {
    const options = `'scan.snapshot-id' = '${snapshot}', 'scan.bounded.watermark' = '0', 'continuous.discovery-interval' = '100 ms'`;
    const views = ['bid', 'auction'];
    const insert = `INSERT INTO ${table}_${suffix} ${query}`;
    return [
      ...untimed(`CREATE TABLE ${table}_${suffix} ${sink}`),
      ...untimed(
        ...views.map((view) => `CREATE TEMPORARY VIEW ${view} AS SELECT * FROM ${view}s /*+ OPTIONS(${options}) */`),
      ),
      ...(workload ? timed(workload, insert) : untimed(insert)),
      ...untimed(...views.map((view) => `DROP TEMPORARY VIEW ${view}`)),
    ];
  };
  return {
    name,
    statements: [
      ...untimed(`SET 'table.exec.mini-batch.enabled' = '${miniBatch}'`, "SET 'execution.runtime-mode' = 'streaming'"),
      ...run('warm', COMMITS),
      ...run('idle', COMMITS + 1, startUpOf(name)),
      ...run('all', 1, name),
      ...untimed("SET 'execution.runtime-mode' = 'batch'", `SELECT COUNT(*), ${check} FROM ${table}_all`),
    ],
  };
}

/** Records a second, without the time that the job takes to start and end. */
function ratesOf(results: Results, scale: number): Figure[] {
  const rateOf = (engine: EngineName, name: string): number | undefined => {
    const [all, idle] = [name, startUpOf(name)].map((workload) => millisOf(results, engine, workload));
    const records = bidsAt(scale) * (JOBS[name]!.readsAuctions ? 1.1 : 1);
    return all && idle && all > idle ? (1000 * records) / (all - idle) : undefined;
  };
  return Object.keys(JOBS)
    .filter((name) => results.get('lochan')?.has(name))
    .map((name) => {
      const value = rateOf('flink', name);
      const against = value === undefined ? undefined : { name: 'Flink', value };
      return { name, unit: 'rate', ours: rateOf('lochan', name), against, goal: 3, charted: true };
    });
}

const FLINK_SETTINGS = {
  'execution.checkpointing.interval': '10 s',
  // A checkpoint of this size does not fit the job manager's memory.
  'execution.checkpointing.dir': 'file://${warehouse}/checkpoints',
  'pipeline.object-reuse': 'true',
  'table.exec.mini-batch.allow-latency': '2 s',
  'table.exec.mini-batch.size': '100000',
};

/** Six streaming jobs shaped like Nexmark's, each from Paimon tables to a Paimon table. */
export function nexmarkSuite(scale: number): Suite {
  return {
    input: nexmarkInput(scale),
    engines: ['lochan', 'flink'],
    settings: { flink: Object.entries(FLINK_SETTINGS).map(([key, value]) => `SET '${key}' = '${value}'`) },
    warmUp: [],
    scenarios: Object.entries(JOBS).map(([name, job]) => scenarioOf(name, job)),
    figures: (results) => ratesOf(results, scale),
  };
}
