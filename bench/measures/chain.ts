// A chain table's latest partition, against the same records as commits to a plain primary-key table, and against
// that table once it is compacted.

import { isDeepStrictEqual } from 'node:util';
import type { Step } from '../../scripts/conformance/script.ts';
import { markdownTable } from '../../scripts/markdown.ts';
import { numbers, withOptions } from '../../scripts/statements.ts';
import { againstItself, type Figure, type Report } from '../figures.ts';
import { costOf, median } from '../judge.ts';
import { duration, ratio } from '../report.ts';
import { inScratchFolder, requireSuccess, runStatements, type Settings } from '../run.ts';

const DAYS = ['20250101', '20250102', '20250103', '20250104', '20250105'];
const LAST_DAY = DAYS.at(-1)!;
/** Each later day changes one row in this many. */
const CHANGE_EVERY = 20;
const REPEATS = 5;

const SHARED = { bucket: 4, 'bucket-key': 'id', 'sequence.field': 'version', 'write-only': true };
const CHAINED = {
  'chain-table.enabled': true,
  'partition.timestamp-pattern': '$dt',
  'partition.timestamp-formatter': 'yyyyMMdd',
  'scan.fallback-snapshot-branch': 'snapshot',
  'scan.fallback-delta-branch': 'delta',
};

const QUERIES = {
  'All rows': 'SELECT COUNT(*), SUM(amount), SUM(version), MAX(note) FROM @ WHERE dt = #',
  'One key': 'SELECT amount, version, note FROM @ WHERE dt = # AND id = 4241',
};

function load(rows: number): string[] {
  const create = (name: string, options: Parameters<typeof withOptions>[0]): string =>
    `CREATE TABLE ${name} (dt STRING, id BIGINT, version INT, amount BIGINT, note STRING, PRIMARY KEY (dt, id) NOT ENFORCED)
    PARTITIONED BY (dt) ${withOptions(options)}`;
  const insert = (name: string, dt: string, day: number): string =>
    `INSERT INTO ${name} SELECT '${dt}', n, ${day}, MOD(n * ${31 + day}, 5000), 'note-' || CAST(MOD(n, 9973) AS STRING)
    FROM numbers ${day > 0 ? `WHERE MOD(n, ${CHANGE_EVERY}) = ${day}` : ''}`;
  return [
    numbers('numbers', rows),
    create('plain', SHARED),
    create('compacted', SHARED),
    create('chained', { ...SHARED, ...CHAINED }),
    ...['snapshot', 'delta'].map((branch) => `CALL sys.create_branch('default.chained', '${branch}')`),
    ...DAYS.flatMap((dt, day) => [
      insert('plain', LAST_DAY, day),
      insert(`\`chained$branch_${day > 0 ? 'delta' : 'snapshot'}\``, dt, day),
    ]),
    'INSERT INTO compacted SELECT * FROM plain',
  ];
}

export function chainRead({ scale, runs, memory }: Settings): Promise<Report> {
  return inScratchFolder(async (warehouse) => {
    const run = async (statements: readonly string[]): Promise<Step[]> => {
      const steps = await runStatements('lochan', warehouse, statements, memory);
      requireSuccess('lochan', steps);
      return steps;
    };
    const rows = Math.round(5_000_000 * scale);
    await run(load(rows));
    const lines: string[][] = [];
    const figures: Figure[] = [];
    for (const [title, query] of Object.entries(QUERIES)) {
      const samples: Record<string, Step[][]> = { chained: [], plain: [], compacted: [] };
      for (let i = 0; i < runs; i++) {
        for (const [table, taken] of Object.entries(samples)) {
          const sql = query.replace('@', table).replace('#', `'${LAST_DAY}'`);
          taken.push((await run(['SELECT 1', ...Array<string>(1 + REPEATS).fill(sql)])).slice(1));
        }
      }
      const [ours, ...theirs] = Object.values(samples).map((taken) => taken[0]![0]!.answer);
      if (!theirs.every((answer) => isDeepStrictEqual(ours, answer)))
        throw new Error('the tables give different answers');
      for (const [when, from, to] of [
        ['in a new process', 0, 1],
        ['again', 1, 1 + REPEATS],
      ] as const) {
        const [times, cpuTimes] = (['millis', 'cpuMillis'] as const).map((measure) =>
          Object.values(samples).map((taken) =>
            median(taken.flatMap((steps) => steps.slice(from, to)).map((step) => costOf(step)[measure])),
          ),
        );
        const cells = times!.map((time, i) => `${duration(time)}, ${duration(cpuTimes![i]!)}`);
        figures.push(againstItself(`${title}, ${when}`, times![0]!, 'a plain table', times![1]!, 1 / 1.5));
        lines.push([`${title}, ${when}`, ...cells, [times!, cpuTimes!].map(([a, b]) => ratio(a! / b!)).join(', ')]);
      }
    }
    const size = `${rows.toLocaleString('en')} rows and ${DAYS.length - 1} deltas of ${100 / CHANGE_EVERY}%`;
    return {
      figures,
      details: markdownTable([`${size}: time, CPU time`, 'Chain', 'Plain', 'Compacted', 'Chain / plain'], lines),
    };
  });
}
