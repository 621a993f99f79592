// What no peer is compared on: how jobs' costs grow, how fresh they keep tables, and what they do in little memory.

import { execFile } from 'node:child_process';
import { isDeepStrictEqual, promisify } from 'node:util';
import { markdownTable } from '../../scripts/markdown.ts';
import { numbers } from '../../scripts/statements.ts';
import { nodeProgram } from '../engines/programs.ts';
import { againstItself, type Figure, type Report, withinLimit } from '../figures.ts';
import { costOf, median, percentile99 } from '../judge.ts';
import { duration, ratio } from '../report.ts';
import { inScratchFolder, requireSuccess, runStatements, type Settings } from '../run.ts';
import { STEP_JOBS, STEP_ROWS } from '../suites/step-jobs.ts';

const MEBIBYTES = 512;
const HASHES_PER_ROW = 6;
const HASH_BYTES = 32;
const DOCUMENTS = "(id BIGINT, body STRING, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '2')";

/** The times of all runs together. */
async function sample(settings: Settings, ...parameters: string[]): Promise<number[]> {
  const times: number[] = [];
  for (let run = 0; run < settings.runs; run++) {
    await inScratchFolder(async (folder) => {
      const { program, args, variables } = await nodeProgram('lochan-jobs', [`${folder}/warehouse`, ...parameters]);
      const env = { ...process.env, ...variables, LOCHAN_HOME: folder };
      times.push(...JSON.parse((await promisify(execFile)(program, args, { env })).stdout));
    });
  }
  return times;
}

const mean = (times: readonly number[]): number => times.reduce((sum, time) => sum + time, 0) / times.length;

/** What a small step costs against little state and against a hundred times as much. */
export async function stepCostByState(settings: Settings): Promise<Report> {
  const sizes = [100_000, 10_000_000].map((keys) => Math.round(keys * settings.scale));
  const titles = sizes.map((keys) => `Against ${keys.toLocaleString('en')} keys`);
  const rows: string[][] = [];
  const figures: Figure[] = [];
  for (const name of Object.keys(STEP_JOBS)) {
    console.error(`Stepping the job ${name}`);
    const at = (keys: number): Promise<number[]> => sample(settings, 'steps', name, `${keys}`, settings.memory ?? '');
    const [small, large] = [await at(sizes[0]!), await at(sizes[1]!)];
    const times = [small, large].map((each) => `${duration(median(each))}, ${duration(mean(each))}`);
    figures.push(againstItself(`${name}: ${titles[1]}`, median(large), titles[0]!, median(small), 1 / 2));
    rows.push([name, ...times, `${ratio(median(large) / median(small))}, ${ratio(mean(large) / mean(small))}`]);
  }
  return {
    figures,
    details: markdownTable([`A step of ${STEP_ROWS} changes: median, mean`, ...titles, 'Ratio'], rows),
  };
}

/** How long a change takes to cross three jobs, each of which reads the table that the one before writes. */
export async function layerLatency(settings: Settings): Promise<Report> {
  const changes = Math.max(20, Math.round(200 * Math.min(1, settings.scale)));
  const times = await sample(settings, 'layers', `${changes}`);
  const shown = [median(times), percentile99(times), Math.max(...times)].map(duration);
  return {
    figures: [withinLimit('A change through three jobs, p99', 'millis', percentile99(times), 2000)],
    details: markdownTable(['Changes through three jobs', 'Median', 'p99', 'Slowest'], [[`${times.length}`, ...shown]]),
  };
}

/** Jobs whose state or dimension is larger than the memory. Their answers must be those of a batch. */
export async function jobsBeyondMemory(settings: Settings): Promise<Report> {
  const memory = `${MEBIBYTES}MB`;
  const rows = Math.round(4_000_000 * settings.scale);
  const text = Array.from({ length: HASHES_PER_ROW }, (_, i) => `MD5(CAST(n * ${HASHES_PER_ROW} + ${i} AS STRING))`);
  const joined = { 'join state': 'documents', 'lookup dimension': 'documents FOR SYSTEM_TIME AS OF v.seen' };
  const check = (from: string): string => `SELECT COUNT(*), SUM(id), MIN(body), MAX(body) FROM ${from}`;
  return inScratchFolder(async (warehouse) => {
    const loaded = await runStatements('lochan', warehouse, [
      numbers('all_rows', rows),
      `CREATE TABLE documents ${DOCUMENTS}`,
      'CREATE TABLE visits (document BIGINT, seen AS PROCTIME())',
      `INSERT INTO documents SELECT n, ${text.join(' || ')} FROM all_rows`,
      `INSERT INTO visits SELECT n FROM all_rows WHERE MOD(n, 8) = 0`,
      check('visits JOIN documents ON document = id'),
    ]);
    requireSuccess('lochan', loaded);
    const table: string[][] = [];
    const figures: Figure[] = [];
    for (const [i, [name, documents]] of Object.entries(joined).entries()) {
      const statements = [
        `CREATE TABLE sink${i} ${DOCUMENTS}`,
        "SET 'execution.runtime-mode' = 'streaming'",
        `INSERT INTO sink${i} SELECT id, body FROM visits AS v JOIN ${documents} AS d ON document = id`,
        "SET 'execution.runtime-mode' = 'batch'",
        check(`sink${i}`),
      ];
      const steps = await runStatements('lochan', warehouse, statements, memory);
      requireSuccess('lochan', steps);
      if (!isDeepStrictEqual(steps.at(-1)!.answer, loaded.at(-1)!.answer))
        throw new Error(`wrong answer with a large ${name}`);
      const { millis, peakKibibytes } = costOf(steps[2]!);
      const size = (rows * HASHES_PER_ROW * HASH_BYTES) / 2 ** 20;
      figures.push(withinLimit(`${name}: peak memory`, 'mebibytes', peakKibibytes / 1024, MEBIBYTES));
      table.push([name, `${Math.round(size)} MiB`, duration(millis), `${Math.round(peakKibibytes / 1024)} MiB`]);
    }
    return { figures, details: markdownTable([`In ${memory} of memory`, 'Its text', 'Time', 'Peak memory'], table) };
  });
}
