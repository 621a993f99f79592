// From MySQL into a primary-key table, timed up to the snapshot that makes the rows readable.

import { setTimeout } from 'node:timers/promises';
import { markdownTable } from '../../scripts/markdown.ts';
import type { MysqlServer } from '../../scripts/mysql/server.ts';
import { ENGINES } from '../engines/engines.ts';
import { builtCommand } from '../engines/programs.ts';
import { type Figure, type Report, withinLimit } from '../figures.ts';
import { median, percentile99 } from '../judge.ts';
import { count, duration, ratio } from '../report.ts';
import { inScratchFolder, type Settings } from '../run.ts';
import { Copier, type CopierName } from './copier.ts';
import { CHANGES_PER_STEP, openShop, requireSameTotals } from './shop.ts';

type Readings = Record<string, number>;

/** By reading: how many times better than Flink's it is to be, or a bound of its own. */
const GOALS: Readonly<Record<string, { readonly lead: number } | { readonly limit: number }>> = {
  'Launch to first commit': { lead: 10 },
  'Snapshot after the first commit, rows/s': { lead: 5 },
  'Catch-up, changes/s': { lead: 5 },
  'Peak memory, MiB': { lead: 4 },
  'Commit to readable, p99': { limit: 1000 },
  'Commit to readable, slowest': { limit: 5000 },
  'CPU when idle, %': { limit: 2 },
};

const CHANGES_PER_SECOND = 5000;
const MANY_TABLES = 200;
const IDLE_MILLIS = 6000;
const UNITS = [
  ['/s', 'rate'],
  ['MiB', 'mebibytes'],
  ['%', 'percent'],
] as const;

const rowsAt = ({ scale }: Settings): number => Math.max(1, Math.round(1000 * scale)) * 1000;
/** How long changes flow while lag is measured. */
const secondsAt = ({ scale }: Settings): number => 30 * Math.min(1, scale);

function shown(name: string, value: number): string {
  if (name.endsWith('%')) return value.toFixed(1);
  return /\/s|MiB|files/.test(name) ? count(value) : duration(value);
}

/** Each run has a server of its own. `prepare` runs before the copier starts. */
function withCopier(
  name: CopierName,
  { rows, buckets = 4, prepare }: { rows: number; buckets?: number; prepare?: string },
  settings: Settings,
  measure: (copier: Copier, mysql: MysqlServer) => Promise<Readings>,
): Promise<Readings> {
  return inScratchFolder(async (folder) => {
    await using mysql = await openShop(rows);
    if (prepare) await mysql.query(prepare);
    await using copier = new Copier(name, {
      command: await builtCommand(),
      mysql,
      folder,
      buckets,
      memory: settings.memory,
    });
    const figures = await measure(copier, mysql);
    // Another engine than the copy's writer reads it.
    const reader = name === 'lochan' && (settings.only?.includes('flink') ?? true) ? 'flink' : 'lochan';
    await requireSameTotals(mysql, copier.warehouse, reader, prepare ? ['orders', `t${MANY_TABLES - 1}`] : undefined);
    return figures;
  });
}

async function snapshotFigures(copier: Copier, rows: number): Promise<Readings> {
  const [first, last] = [await copier.reached(1), await copier.reached(rows)];
  return {
    'Launch to first commit': first.time - copier.launched,
    'Snapshot from launch, rows/s': (rows * 1000) / (last.time - copier.launched),
    'Snapshot after the first commit, rows/s': ((rows - first.records) * 1000) / (last.time - first.time),
    'Snapshot, CPU time': copier.cpuMillis,
  };
}

/** The engines alternate, and each figure is a median. */
async function report(
  names: readonly CopierName[],
  title: string,
  settings: Settings,
  run: (name: CopierName) => Promise<Readings>,
): Promise<Report> {
  const chosen = names.filter((name) => settings.only?.includes(name) ?? true);
  if (chosen.length === 0) return { figures: [], details: `This part runs on ${names.join(', ')} only.\n` };
  const runs = chosen.map((): Readings[] => []);
  for (let round = 1; round <= settings.runs; round++) {
    for (const [i, name] of chosen.entries()) {
      console.error(`Run ${round} of ${settings.runs} on ${ENGINES[name].title}`);
      runs[i]!.push(await run(name));
    }
  }
  const medians = Object.keys(runs[0]![0]!).map((figure) => ({
    figure,
    values: runs.map((own) => median(own.map((readings) => readings[figure]!))),
  }));
  const rows = medians.map(({ figure, values }) => {
    const leads = values.slice(1).map((peer) => ratio(figure.endsWith('/s') ? values[0]! / peer : peer / values[0]!));
    return [figure, ...values.map((value) => shown(figure, value)), ...leads];
  });
  const header = [title, ...chosen.map((name) => ENGINES[name].title), ...chosen.slice(1).map(() => "Lochan's lead")];
  return {
    figures: chosen[0] === 'lochan' ? medians.flatMap(({ figure, values }) => figuresOf(figure, values)) : [],
    details: `${markdownTable(header, rows)}\nThe copies' totals equal MySQL's.\n`,
  };
}

function figuresOf(name: string, [ours, flink]: readonly number[]): Figure[] {
  const goal = GOALS[name];
  const unit = UNITS.find(([ending]) => name.endsWith(ending))?.[1] ?? 'millis';
  if (goal === undefined) return [];
  if ('limit' in goal) return [withinLimit(name, unit, ours, goal.limit)];
  if (flink === undefined) return [];
  return [
    { name, unit, ours, against: { name: 'Flink', value: flink }, goal: goal.lead, charted: unit !== 'mebibytes' },
  ];
}

/** A first copy, and then a backlog of changes that builds up while the copier is frozen, so that it resumes warm. */
export function copyAndCatchUp(settings: Settings): Promise<Report> {
  const rows = rowsAt(settings);
  const changes = rows / 2;
  return report(['lochan', 'flink'], `${count(rows)} rows, then ${count(changes)} changes`, settings, (name) =>
    withCopier(name, { rows }, settings, async (copier, mysql) => {
      const snapshot = await snapshotFigures(copier, rows);
      // One change shows that the copier follows the binlog.
      await mysql.query('UPDATE orders SET quantity = 0 WHERE id = 80');
      await copier.reached(rows + 1);
      const cpuBefore = copier.cpuMillis;
      const resumed = await copier.frozen(() =>
        mysql.query(`CALL change_orders(${rows}, 0, ${changes / CHANGES_PER_STEP})`),
      );
      const { time } = await copier.reached(rows + 1 + changes);
      return {
        ...snapshot,
        'Catch-up, changes/s': (changes * 1000) / (time - resumed),
        'Catch-up, CPU time': copier.cpuMillis - cpuBefore,
        'Peak memory, MiB': copier.peakMebibytes,
      };
    }),
  );
}

/** A transaction, and the records that its table holds once it is copied. */
interface Transaction {
  readonly sql: string;
  readonly table: string;
  readonly records: number;
}

/** Commits the transactions at an even pace, and measures how long each takes to become readable. */
async function lagFigures(
  copier: Copier,
  mysql: MysqlServer,
  transactions: readonly Transaction[],
  seconds: number,
  tail: 'p99' | 'slowest',
): Promise<Readings> {
  const [start, cpuBefore] = [Date.now(), copier.cpuMillis];
  const committed: number[] = [];
  for (const [i, { sql }] of transactions.entries()) {
    const early = start + (i * seconds * 1000) / transactions.length - Date.now();
    if (early > 0) await setTimeout(early);
    await mysql.query(sql);
    committed.push(Date.now());
  }
  const elapsed = Date.now() - start;
  const busy = (copier.cpuMillis - cpuBefore) / elapsed;
  const lags: number[] = [];
  for (const [i, { table, records }] of transactions.entries())
    lags.push((await copier.reached(records, table)).time - committed[i]!);
  return {
    'Written, changes/s': (CHANGES_PER_SECOND * seconds * 1000) / elapsed,
    'Commit to readable, median': median(lags),
    [`Commit to readable, ${tail}`]: tail === 'p99' ? percentile99(lags) : Math.max(...lags),
    'CPU of one core, %': 100 * busy,
    'Data files on disk': copier.dataFiles,
    'Peak memory, MiB': copier.peakMebibytes,
  };
}

export function lagAndIdleness(settings: Settings): Promise<Report> {
  const [rows, seconds] = [rowsAt(settings), secondsAt(settings)];
  const transactions = Array.from(
    { length: Math.ceil((seconds * CHANGES_PER_SECOND) / CHANGES_PER_STEP) },
    (_, step) => ({
      sql: `CALL change_orders(${rows}, ${step}, ${step + 1})`,
      table: 'orders',
      records: rows + (step + 1) * CHANGES_PER_STEP,
    }),
  );
  return report(['lochan'], `${seconds} s of changes to ${count(rows)} rows`, settings, (name) =>
    withCopier(name, { rows }, settings, async (copier, mysql) => {
      await copier.reached(rows);
      const figures = await lagFigures(copier, mysql, transactions, seconds, 'p99');
      // Compaction may still be under way.
      await setTimeout(IDLE_MILLIS / 2);
      const cpuBefore = copier.cpuMillis;
      await setTimeout(IDLE_MILLIS);
      return { ...figures, 'CPU when idle, %': (100 * (copier.cpuMillis - cpuBefore)) / IDLE_MILLIS };
    }),
  );
}

/** Every table gets one transaction a second. */
export function manyTables(settings: Settings): Promise<Report> {
  const [rows, seconds, each] = [1000, Math.ceil(secondsAt(settings)), CHANGES_PER_SECOND / MANY_TABLES];
  const tables = Array.from({ length: MANY_TABLES }, (_, i) => `t${i}`);
  const prepare = tables
    .map((table) => `CREATE TABLE ${table} LIKE orders; INSERT INTO ${table} TABLE orders`)
    .join('; ');
  const transactions = Array.from({ length: seconds }, (_, second) =>
    tables.map((table) => ({
      sql: `UPDATE ${table} SET amount = amount + 1 WHERE id > ${second * each} ORDER BY id LIMIT ${each}`,
      table,
      records: rows + (second + 1) * each,
    })),
  ).flat();
  return report(['lochan'], `${seconds} s of changes to ${MANY_TABLES} tables`, settings, (name) =>
    withCopier(name, { rows, buckets: 1, prepare }, settings, async (copier, mysql) => {
      let copied = 0;
      for (const table of tables) copied = Math.max(copied, (await copier.reached(rows, table)).time);
      return {
        'Launch to all tables copied': copied - copier.launched,
        ...(await lagFigures(copier, mysql, transactions, seconds, 'slowest')),
      };
    }),
  );
}

export function largeSnapshot(settings: Settings): Promise<Report> {
  const rows = 10 * rowsAt(settings);
  return report(['lochan'], `${count(rows)} rows`, settings, (name) =>
    withCopier(name, { rows }, settings, async (copier) => ({
      ...(await snapshotFigures(copier, rows)),
      'Peak memory, MiB': copier.peakMebibytes,
    })),
  );
}
