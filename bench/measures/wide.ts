// A few columns of a very wide table, from Mosaic and from Parquet.

import { isDeepStrictEqual } from 'node:util';
import type { Step } from '../../scripts/conformance/script.ts';
import { markdownTable } from '../../scripts/markdown.ts';
import { numbers, withOptions } from '../../scripts/statements.ts';
import { againstItself, type Figure, type Report, USUAL_GOAL } from '../figures.ts';
import { costOf, median } from '../judge.ts';
import { duration, ratio } from '../report.ts';
import { inScratchFolder, requireSuccess, runStatements, type Settings } from '../run.ts';
import { each } from '../workload.ts';

const FORMATS = ['mosaic', 'parquet'] as const;
const COLUMNS = 10_000;
const COLUMNS_READ = 10;
/** The columns repeat this many series, as computing 10,000 would take longer than writing them. */
const SERIES = 211;
const COMMITS = 4;
/** Each reads other columns. */
const QUERIES = 10;

const nameOf = (column: number): string => `sensor_${column}`;
const typeOf = (column: number): string => (column % 3 === 0 ? 'DOUBLE' : 'BIGINT');

/** Some columns have a handful of values, and others have one for nearly each row. */
function load(format: string, rows: number): string[] {
  const declared = each(COLUMNS, (i) => `${nameOf(i)} ${typeOf(i)}`);
  const series = each(SERIES, (i) => `MOD(seed, ${i % 5 === 0 ? 7 + i : 10_000 + 37 * i}) AS s${i}`);
  const values = each(COLUMNS, (i) => `s${i % SERIES}`);
  const seeds = (commit: number): string =>
    `SELECT ${series.join(', ')} FROM (SELECT (n + ${commit * rows}) * 2654435761 AS seed FROM numbers)`;
  return [
    numbers('numbers', rows),
    `CREATE TABLE t (${declared.join(', ')}) ${withOptions({ 'file.format': format, 'write-only': 'true' })}`,
    ...each(COMMITS, (commit) => `INSERT INTO t SELECT ${values.join(', ')} FROM (${seeds(commit)})`),
  ];
}

/** The hardest case for Mosaic: each column lies in another bucket. */
function query(number: number): string {
  const sums = each(COLUMNS_READ, (i) => `SUM(${nameOf((i * COLUMNS) / COLUMNS_READ + 37 * number + i)})`);
  return `SELECT ${sums.join(', ')} FROM t`;
}

interface Sample {
  readonly load: readonly Step[];
  /** By run, each in a new process. */
  readonly queries: readonly (readonly Step[])[];
}

function sample(format: string, rows: number, { runs, memory }: Settings): Promise<Sample> {
  return inScratchFolder(async (warehouse) => {
    const run = async (statements: readonly string[]): Promise<Step[]> => {
      const steps = await runStatements('lochan', warehouse, statements, memory);
      requireSuccess('lochan', steps);
      return steps;
    };
    const loaded = (await run(load(format, rows))).slice(-COMMITS);
    const queries: Step[][] = [];
    while (queries.length < runs) queries.push((await run(['SELECT 1', ...each(QUERIES, query)])).slice(1));
    return { load: loaded, queries };
  });
}

export async function fewOfManyColumns(settings: Settings): Promise<Report> {
  const rows = Math.ceil((20_000 * settings.scale) / COMMITS);
  const samples: Sample[] = [];
  for (const format of FORMATS) samples.push(await sample(format, rows, settings));
  const [ours, theirs] = samples.map(({ queries }) => queries[0]!.map(({ answer }) => answer));
  if (!isDeepStrictEqual(ours, theirs)) throw new Error('the formats give different answers');
  const measures: [string, (sample: Sample) => readonly Step[]][] = [
    [`A commit of ${rows.toLocaleString('en')} rows`, ({ load }) => load],
    [`${COLUMNS_READ} columns, in a new process`, ({ queries }) => queries.map(([first]) => first!)],
    [`${COLUMNS_READ} other columns, after that`, ({ queries }) => queries.flatMap((steps) => steps.slice(1))],
  ];
  const figures: Figure[] = [];
  const lines = measures.map(([title, stepsOf]) => {
    const medians = (measure: 'millis' | 'cpuMillis'): number[] =>
      samples.map((one) => median(stepsOf(one).map((step) => costOf(step)[measure])));
    const [times, cpuTimes] = [medians('millis'), medians('cpuMillis')];
    const cells = times.map((time, i) => `${duration(time)}, ${duration(cpuTimes[i]!)}`);
    if (title.includes('columns'))
      figures.push(againstItself(`Mosaic: ${title}`, times[0]!, 'Parquet', times[1]!, USUAL_GOAL));
    return [title, ...cells, [times, cpuTimes].map(([mosaic, parquet]) => ratio(parquet! / mosaic!)).join(', ')];
  });
  const size = `${(rows * COMMITS).toLocaleString('en')} rows of ${COLUMNS.toLocaleString('en')} columns`;
  return {
    figures,
    details: markdownTable([`${size}: time, CPU time`, 'Mosaic', 'Parquet', 'Parquet / Mosaic'], lines),
  };
}
