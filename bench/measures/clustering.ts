// How many files a selective query reads under each layout and index, and what those cost to write.

import { isDeepStrictEqual } from 'node:util';
import type { Step } from '../../scripts/conformance/script.ts';
import { markdownTable } from '../../scripts/markdown.ts';
import { filesReadIn } from '../../scripts/plans.ts';
import { numbers, withOptions } from '../../scripts/statements.ts';
import { type Figure, type Report, withinLimit } from '../figures.ts';
import { costOf, median } from '../judge.ts';
import { duration } from '../report.ts';
import { inScratchFolder, requireSuccess, runStatements, type Settings } from '../run.ts';

interface Layout {
  readonly title: string;
  readonly options?: Readonly<Record<string, string>>;
  /** Is timed in place of the load. */
  readonly rewrite?: string;
  /** The query must read less than this share of the files. */
  readonly share?: number;
}

const BY = 'sink.clustering.by-columns';
const STRATEGY = 'sink.clustering.strategy';

const RANGE_QUERY = 'SELECT COUNT(*), SUM(amount) FROM t WHERE x BETWEEN 300000 AND 400000 AND y BETWEEN 60.5 AND 70.5';
const RANGE_LAYOUTS: readonly Layout[] = [
  { title: 'As written' },
  { title: 'Clustered by `order`', options: { [BY]: 'x,y', [STRATEGY]: 'order' } },
  { title: 'Clustered by `zorder`', options: { [BY]: 'x,y', [STRATEGY]: 'zorder' }, share: 0.1 },
  { title: 'Clustered by `hilbert`', options: { [BY]: 'x,y', [STRATEGY]: 'hilbert' }, share: 0.1 },
  {
    title: 'Sort compaction by `hilbert`',
    rewrite: "CALL sys.compact(`table` => 'default.t', order_strategy => 'hilbert', order_by => 'x,y')",
    share: 0.1,
  },
];

const POINT_QUERY =
  "SELECT COUNT(*), SUM(amount) FROM t WHERE token = 'token-' || CAST(MOD(4242 * 7919, 100000007) AS STRING)";
const POINT_LAYOUTS: readonly Layout[] = [
  { title: 'No index' },
  { title: 'Bloom filter', options: { 'file-index.bloom-filter.columns': 'token' }, share: 0.1 },
  { title: 'Bitmap', options: { 'file-index.bitmap.columns': 'token' }, share: 0.1 },
];

/** `x` and `y` are spread evenly and independently, and each token is unique. */
const SOURCE = `CREATE TABLE points AS SELECT n AS id, MOD(n * 618037, 1000003) AS x,
  CAST(MOD(n * 414217, 999983) AS DOUBLE) / 10000 AS y, MOD(n * 31, 5000) AS amount,
  'token-' || CAST(MOD(n * 7919, 100000007) AS STRING) AS token FROM numbers`;

function statementsOf({ options, rewrite }: Layout, query: string, scale: number): string[] {
  const fileSize = { 'target-file-size': `${Math.ceil(512 * scale)} kb` };
  return [
    `CREATE TABLE t (id BIGINT, x BIGINT, y DOUBLE, amount BIGINT, token STRING) ${withOptions({ ...fileSize, ...options })}`,
    'INSERT INTO t SELECT * FROM points',
    ...(rewrite ? [rewrite] : []),
    `EXPLAIN ${query}`,
    query,
    'DROP TABLE t',
  ];
}

async function compareLayouts(
  title: string,
  layouts: readonly Layout[],
  query: string,
  settings: Settings,
): Promise<Report> {
  const scripts = layouts.map((layout) => statementsOf(layout, query, settings.scale));
  const setUp = [numbers('numbers', Math.round(5_000_000 * settings.scale)), SOURCE];
  const runs: Step[][][] = [];
  while (runs.length < settings.runs) {
    const steps = await inScratchFolder((warehouse) =>
      runStatements('lochan', warehouse, [...setUp, ...scripts.flat()], settings.memory),
    );
    requireSuccess('lochan', steps);
    steps.splice(0, setUp.length);
    runs.push(scripts.map(({ length }) => steps.splice(0, length).slice(-4)));
  }
  const figures: Figure[] = [];
  const rows = layouts.map(({ title, share }, i) => {
    const [, plan, answered] = runs[0]![i]!;
    if (!isDeepStrictEqual(answered!.answer, runs[0]![0]![2]!.answer)) throw new Error(`${title} changes the answer`);
    const { read, total } = filesReadIn(JSON.stringify(plan!.answer));
    if (share) figures.push(withinLimit(`${title}: files read`, 'percent', (100 * read) / total, 100 * share));
    const time = (step: number, measure: 'millis' | 'cpuMillis'): string =>
      duration(median(runs.map((run) => costOf(run[i]![step]!)[measure])));
    return [title, time(0, 'millis'), time(0, 'cpuMillis'), `${read} of ${total}`, time(2, 'millis')];
  });
  return { figures, details: markdownTable([title, 'Write', 'Its CPU time', 'Files read', 'Query'], rows) };
}

export async function filesPerQuery(settings: Settings): Promise<Report> {
  const ranges = await compareLayouts('A range of two columns', RANGE_LAYOUTS, RANGE_QUERY, settings);
  const points = await compareLayouts('One of many values', POINT_LAYOUTS, POINT_QUERY, settings);
  return { figures: [...ranges.figures, ...points.figures], details: `${ranges.details}\n${points.details}` };
}
