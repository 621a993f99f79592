import type { Step } from '../../scripts/conformance/script.ts';
import { markdownTable } from '../../scripts/markdown.ts';
import { numbers, withOptions } from '../../scripts/statements.ts';
import { againstItself, type Figure, type Report } from '../figures.ts';
import { costOf, median, sum } from '../judge.ts';
import { duration, ratio } from '../report.ts';
import { inScratchFolder, requireSuccess, runStatements, type Settings } from '../run.ts';

interface Kind {
  readonly options: Readonly<Record<string, string>>;
  readonly keyless?: boolean;
  readonly partitioning?: string;
}

const KINDS = {
  append: { options: {}, keyless: true },
  deduplicate: { options: { bucket: '2' } },
  'partial-update': { options: { bucket: '2', 'merge-engine': 'partial-update' } },
  aggregation: { options: { bucket: '2', 'merge-engine': 'aggregation', 'fields.amount.aggregate-function': 'sum' } },
  'first-row': { options: { bucket: '2', 'merge-engine': 'first-row' } },
  changelog: { options: { bucket: '2', 'changelog-producer': 'lookup' } },
  'deletion-vector': { options: { bucket: '2', 'deletion-vectors.enabled': 'true' } },
  'dynamic-bucket': { options: { bucket: '-1' } },
  'cross-partition': { options: { bucket: '-1' }, partitioning: 'PARTITIONED BY (shard)' },
} satisfies Record<string, Kind>;

const COMMIT_ROWS = 1000;
const WARM_UP_COMMITS = 5;
/** Enough commits to include the compactions that they cause. */
const MEASURED_COMMITS = 20;

const LIVE_FILES = 'SELECT COUNT(*) FROM `t$files`';

/** Creates the table `t` with the keys below `rows`. */
function load({ options, keyless, partitioning = '' }: Kind, rows: number): string[] {
  const key = keyless ? '' : ', PRIMARY KEY (id) NOT ENFORCED';
  return [
    numbers('all_rows', rows),
    numbers('some_rows', COMMIT_ROWS),
    `CREATE TABLE t (id BIGINT, shard INT, amount BIGINT, note STRING${key}) ${partitioning} ${withOptions(options)}`,
    `INSERT INTO t SELECT n, CAST(MOD(n, 4) AS INT), MOD(n * 7919, 100000), 'note-' || CAST(MOD(n, 997) AS STRING) FROM all_rows`,
  ];
}

/** The hardest case: updates to keys that are scattered over the whole table. */
function commit(number: number, rows: number): string {
  const id = `MOD((n + ${number * COMMIT_ROWS}) * 2654435761, ${rows})`;
  return `INSERT INTO t SELECT ${id}, CAST(MOD(n + ${number}, 4) AS INT), n, 'commit-${number}' FROM some_rows`;
}

interface Sample {
  readonly median: number;
  readonly mean: number;
  readonly liveFiles: number;
}

/** Commits to a new table, and measures the commits that lead up to each of the `marks`. */
async function sampleCommits(kind: Kind, rows: number, marks: number[], settings: Settings): Promise<Sample[]> {
  const statements = load(kind, rows);
  const commits = marks.at(-1)!;
  for (let number = 1; number <= commits; number++) {
    statements.push(commit(number, rows), ...(marks.includes(number) ? [LIVE_FILES] : []));
  }
  statements.push('SELECT COUNT(*) FROM t');

  const runs: Sample[][] = [];
  while (runs.length < settings.runs) {
    const steps = await inScratchFolder((warehouse) => runStatements('lochan', warehouse, statements, settings.memory));
    requireSuccess('lochan', steps);
    const [held, expected] = [countOf(steps.at(-1)!), rows + (kind.keyless ? commits * COMMIT_ROWS : 0)];
    if (held !== expected) throw new Error(`the table holds ${held} rows, not ${expected}`);
    runs.push(
      steps.flatMap((step, i) => (step.sql === LIVE_FILES ? sampleOf(steps.slice(i - MEASURED_COMMITS, i), step) : [])),
    );
  }
  return marks.map((_, i) => {
    const of = (measure: keyof Sample): number => median(runs.map((samples) => samples[i]![measure]));
    return { median: of('median'), mean: of('mean'), liveFiles: of('liveFiles') };
  });
}

function sampleOf(commits: readonly Step[], liveFiles: Step): Sample {
  const costs = commits.map(costOf);
  const mean = sum(costs).millis / costs.length;
  return { median: median(costs.map((cost) => cost.millis)), mean, liveFiles: countOf(liveFiles) };
}

const countOf = ({ answer }: Step): number => (answer.kind === 'rows' ? JSON.parse(answer.rows[0]!)[0] : Number.NaN);

async function comparison(
  titles: readonly [string, string],
  kinds: readonly (keyof typeof KINDS)[],
  measure: (kind: Kind) => Promise<Sample[]>,
): Promise<Report> {
  const rows: string[][] = [];
  const figures: Figure[] = [];
  for (const name of kinds) {
    console.error(`Committing to a table of the kind ${name}`);
    const [first, second] = (await measure(KINDS[name])) as [Sample, Sample];
    const times = [first, second].map((sample) => `${duration(sample.median)}, ${duration(sample.mean)}`);
    const ratios = `${ratio(second.median / first.median)}, ${ratio(second.mean / first.mean)}`;
    figures.push(againstItself(`${name}: ${titles[1]}`, second.median, titles[0], first.median, 1 / 2));
    rows.push([name, ...times, ratios, `${first.liveFiles}, ${second.liveFiles}`]);
  }
  return {
    figures,
    details: markdownTable([`A commit of ${COMMIT_ROWS} rows: median, mean`, ...titles, 'Ratio', 'Live files'], rows),
  };
}

/** What a small commit costs on a table and on one ten times as large. */
export function commitCostBySize(settings: Settings): Promise<Report> {
  const rows = Math.round(5_000_000 * settings.scale);
  const sample = (kind: Kind, size: number): Promise<Sample[]> =>
    sampleCommits(kind, size, [WARM_UP_COMMITS + MEASURED_COMMITS], settings);
  return comparison(
    [`On ${rows.toLocaleString('en')} rows`, `On ${(10 * rows).toLocaleString('en')} rows`],
    Object.keys(KINDS) as (keyof typeof KINDS)[],
    async (kind) => [...(await sample(kind, rows)), ...(await sample(kind, 10 * rows))],
  );
}

/** What a small commit costs early and late in a table's history. */
export function commitCostByHistory(settings: Settings): Promise<Report> {
  const marks = [100, Math.max(200, Math.round(10_000 * settings.scale))];
  return comparison(
    [`Commit ${marks[0]}`, `Commit ${marks[1]!.toLocaleString('en')}`],
    ['deduplicate', 'append'],
    (kind) => sampleCommits(kind, 100_000, marks, settings),
  );
}
