// Vector search: recall and queries a second under each index, against exact search and PyPaimon on the same table.

import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { embeddings, recallOf } from '../../scripts/embeddings.ts';
import { markdownTable } from '../../scripts/markdown.ts';
import { pythonWith } from '../../scripts/peers/python.ts';
import { projectPath } from '../../scripts/project.ts';
import { connect, type Lake } from '../../src/index.ts';
import { type Figure, type Report, USUAL_GOAL, withinLimit } from '../figures.ts';
import { duration } from '../report.ts';
import { inScratchFolder, type Settings } from '../run.ts';

const DIMENSION = 128;
const LIMIT = 10;
const QUERIES = 500;
/** Of which this many are also asked one at a time. */
const SINGLES = 100;
/** To refine, PyPaimon reads the vectors anew for each query, which takes seconds. */
const PYTHON_SINGLES = 25;
const LEAST_RECALL = 0.95;

interface Setup {
  readonly type: string;
  readonly search: Readonly<Record<string, string>>;
  /** Paimon cannot read it. */
  readonly own?: boolean;
}

const SETUPS: readonly Setup[] = [
  { type: 'ivf-flat', search: { 'ivf.nprobe': '4' } },
  { type: 'ivf-sq', search: { 'ivf.nprobe': '4' } },
  { type: 'ivf-pq', search: { 'ivf.nprobe': '4', 'ivf.refine_factor': '4' } },
  { type: 'diskann', search: { 'diskann.l_search': '64' } },
  { type: 'hnsw', search: { 'hnsw.ef_search': '32' }, own: true },
  { type: 'ivf-hnsw-sq', search: { 'ivf.nprobe': '16', 'hnsw.ef_search': '16' }, own: true },
];

interface Cost {
  readonly millis: number;
  readonly cpuMillis: number;
}

interface Answers extends Cost {
  readonly ids: readonly (readonly number[])[];
}

const pairs = (options: Setup['search']): string =>
  Object.entries(options)
    .map((pair) => pair.join('='))
    .join(',');

async function timed<T extends object>(task: () => Promise<T>): Promise<T & Cost> {
  const [start, before] = [performance.now(), process.cpuUsage()];
  const result = await task();
  const { user, system } = process.cpuUsage(before);
  return { ...result, millis: performance.now() - start, cpuMillis: (user + system) / 1000 };
}

/** One at a time through the library, and then all in one lateral join. Both read each row's id from the table. */
async function searchWithLochan(
  lake: Lake,
  queries: readonly Float32Array[],
  options: Setup['search'],
): Promise<Answers[]> {
  const table = await lake.table<{ id: number; e: number[] }>('t');
  const oneByOne = async (some: readonly Float32Array[]): Promise<Pick<Answers, 'ids'>> => {
    const ids: number[][] = [];
    for (const vector of some) {
      ids.push(
        (await table.search({ column: 'e', vector, limit: LIMIT, columns: ['id'], options })).map(({ row }) => row.id),
      );
    }
    return { ids };
  };
  // The other queries bring the index into memory, as PyPaimon finds it in the page cache.
  await oneByOne(queries.slice(SINGLES));
  const singly = await timed(() => oneByOne(queries.slice(0, SINGLES)));
  const together = await timed(async () => {
    const rows = await lake.query<{ query: number; id: number }>(
      `SELECT q.id AS query, r.id FROM q, LATERAL TABLE(VECTOR_SEARCH('t', 'e', q.e, ${LIMIT}, '${pairs(options)}')) AS r`,
    );
    const ids = queries.map((): number[] => []);
    for (const { query, id } of rows) ids[query]!.push(id);
    return { ids };
  });
  return [singly, together];
}

async function searchWithPython(
  folder: string,
  queries: readonly Float32Array[],
  options: Setup['search'],
): Promise<Answers[]> {
  const task = {
    warehouse: join(folder, 'lake'),
    queries: queries.map((query) => [...query]),
    options,
    limit: LIMIT,
    singles: PYTHON_SINGLES,
  };
  writeFileSync(join(folder, 'task.json'), JSON.stringify(task));
  const python = await pythonWith('peers/python/requirements.txt');
  const args = [projectPath('bench/engines/pypaimon-search.py'), join(folder, 'task.json')];
  return JSON.parse((await promisify(execFile)(python, args)).stdout);
}

async function fill(lake: Lake, name: string, vectors: Iterable<Float32Array>): Promise<void> {
  await lake.query(`CREATE TABLE ${name} (id INT, e VECTOR<FLOAT, ${DIMENSION}>)
    WITH ('row-tracking.enabled' = 'true', 'data-evolution.enabled' = 'true')`);
  function* rows(): Iterable<object> {
    let id = 0;
    for (const e of vectors) yield { id: id++, e };
  }
  await (await lake.table<object>(name)).write(rows());
}

const rateOf = ({ ids, millis }: Answers): number => (1000 * ids.length) / millis;

function leadsOver(
  name: string,
  theirs: readonly Answers[],
  type: string,
  ours: readonly Answers[],
  goal: number,
): Figure[] {
  return ['one at a time', `${QUERIES} at once`].map((way, i) => ({
    name: `${type}, ${way}, against ${name}`,
    unit: 'rate',
    ours: rateOf(ours[i]!),
    against: { name, value: rateOf(theirs[i]!) },
    goal,
  }));
}

export const INDEX_TYPES = SETUPS.map(({ type }) => type);

export function vectorSearch({ scale, memory, only }: Settings, types: readonly string[]): Promise<Report> {
  return inScratchFolder(async (folder) => {
    await using lake = await connect({ warehouse: join(folder, 'lake'), home: folder, ...(memory && { memory }) });
    const queries = [...embeddings(QUERIES, DIMENSION, 2)];
    await fill(lake, 't', embeddings(Math.round(500_000 * scale), DIMENSION, 1));
    await fill(lake, 'q', queries);
    const exact = await searchWithLochan(lake, queries, {});
    const recallIn = (answers: readonly Answers[]): number =>
      Math.min(...answers.map(({ ids }) => recallOf(ids, exact[1]!.ids.slice(0, ids.length))));
    const line = (title: string, build: string, answers: readonly Answers[]): string[] => {
      const speeds = answers.flatMap((one) => [
        rateOf(one).toFixed(0),
        `${(one.cpuMillis / one.ids.length).toFixed(2)} ms`,
      ]);
      return [title, build, recallIn(answers).toFixed(3), ...speeds];
    };
    const lines = [line('Exact', '', exact)];
    const figures: Figure[] = [];
    for (const { type, search, own } of SETUPS.filter((setup) => types.includes(setup.type))) {
      const index = `'default.t', 'e', '${type}'`;
      const build = await timed(() =>
        lake.query(`CALL sys.create_global_index(${index}, options => '${type}.distance.metric=l2')`),
      );
      const cost = `${duration(build.millis)} (CPU ${duration(build.cpuMillis)})`;
      const ours = await searchWithLochan(lake, queries, search);
      lines.push(line(`\`${type}\`, \`${pairs(search)}\``, cost, ours));
      figures.push(
        withinLimit(`${type}, recall`, 'recall', recallIn(ours), LEAST_RECALL),
        ...leadsOver('exact search', exact, type, ours, 10),
      );
      if (!own && (only?.includes('python') ?? true)) {
        const theirs = await searchWithPython(folder, queries, search);
        lines.push(line('The same, by PyPaimon', '', theirs));
        figures.push(
          ...leadsOver('PyPaimon', theirs, type, ours, USUAL_GOAL).map((figure) => ({ ...figure, charted: true })),
        );
      }
      await lake.query(`CALL sys.drop_global_index(${index})`);
    }
    const columns = ['Queries/s, one at a time', 'CPU each', `Queries/s, ${QUERIES} at once`, 'CPU each'];
    return { figures, details: markdownTable([`The nearest ${LIMIT}`, 'Build', 'Recall', ...columns], lines) };
  });
}
