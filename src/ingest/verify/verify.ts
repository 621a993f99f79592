// Compares a pipeline's source with its tables in the lake, while both may be changing.
import type { Work } from '../../engine/work.ts';
import type { FileStore } from '../../storage/file-store.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { findSink } from '../schema/actions.ts';
import { keyOf, labelOf, type SinkName } from '../sync.ts';
import type { Pipeline } from '../yaml/pipeline.ts';
import { compareSums, fetchChunks } from './chunks.ts';
import { type Comparison, planComparison, type Route } from './comparison.ts';
import { findDifferences, summarize } from './differences.ts';
import { JobWatch } from './job-watch.ts';
import { repair } from './repair.ts';
import { NO_ROWS, type TableReport, type VerifyReport } from './report.ts';
import { sourceTables, unlessSpoilt } from './source.ts';

export interface VerifyRequest {
  readonly store: FileStore;
  readonly pipeline: Pipeline;
  readonly repair: boolean;
  /** How many differences of a table to name. */
  readonly maxKeys: number;
}

/** A table that cannot be compared while the job runs is tried again, as the job may be just about to alter it. */
const ROUNDS = 3;
const PAUSE_MILLIS = 1000;

export async function verify(work: Work, request: VerifyRequest): Promise<VerifyReport> {
  const { origin, environment } = request.pipeline;
  if (origin.type !== 'mysql')
    throw unsupported(`verifying a pipeline from ${origin.type}`, { remedy: 'only MySQL has tables to compare with' });
  const reports = new Map<string, TableReport>();
  let jobRunning = false;
  const check = async (repairs: boolean, wanted: (key: string) => boolean): Promise<void> => {
    const scratch = work.fork();
    const round = await Round.begin(scratch, { ...request, repair: repairs });
    const found = await round.run(wanted);
    await scratch.close();
    jobRunning = round.watch.running;
    for (const key of reports.keys()) if (wanted(key) && !found.has(key)) reports.delete(key);
    for (const [key, report] of found) {
      reports.set(key, { ...report, repaired: report.repaired + (reports.get(key)?.repaired ?? 0) });
    }
  };
  const isUnknown = (key: string): boolean => reports.get(key)?.status === 'unknown';
  const isMended = (key: string): boolean => reports.get(key)?.status === 'different' && reports.get(key)!.repaired > 0;

  await check(request.repair, () => true);
  for (let round = 1; round < ROUNDS && jobRunning && [...reports.keys()].some(isUnknown); round++) {
    await environment.sleep(PAUSE_MILLIS, work.signal);
    await check(request.repair, isUnknown);
  }
  if ([...reports.keys()].some(isMended)) await check(false, isMended);
  const tables = [...reports.values()].sort((left, right) => (left.table < right.table ? -1 : 1));
  return { equal: tables.every(({ status }) => status === 'equal' || status === 'skipped'), jobRunning, tables };
}

class Round {
  private readonly reports = new Map<string, TableReport>();
  private readonly comparisons: Comparison[] = [];

  private constructor(
    private readonly work: Work,
    private readonly request: VerifyRequest,
    readonly watch: JobWatch,
  ) {}

  static async begin(work: Work, request: VerifyRequest): Promise<Round> {
    const watch = await JobWatch.begin(work, request.store, request.pipeline);
    if (request.repair && watch.elsewhere)
      throw unsupported(`a repair while the job runs on ${watch.elsewhere}`, { remedy: 'stop the job there first' });
    return new Round(work, request, watch);
  }

  /** Reports on the sinks that are `wanted`, by their keys. */
  async run(wanted: (key: string) => boolean): Promise<Map<string, TableReport>> {
    const sinks = await this.sinks();
    for (const [key, { name, routes }] of sinks) if (wanted(key)) await this.plan(name, routes);
    await this.compare(this.comparisons.filter(({ spoilt }) => !spoilt));
    for (const comparison of this.comparisons) {
      if (!comparison.spoilt || this.reports.get(comparison.key)!.status === 'different') continue;
      this.amend(comparison, { ...NO_ROWS, status: 'unknown', reason: comparison.spoilt });
    }
    return this.reports;
  }

  private async sinks(): Promise<Map<string, { name: SinkName; routes: Route[] }>> {
    const { pipeline } = this.request;
    const sinks = new Map(this.watch.sinks.map((name: SinkName) => [keyOf(name), { name, routes: [] as Route[] }]));
    for (const source of await sourceTables(this.work, pipeline)) {
      for (const destination of pipeline.destinations(source)) {
        const key = keyOf(destination.table);
        if (!sinks.has(key)) sinks.set(key, { name: destination.table, routes: [] });
        sinks.get(key)!.routes.push({ source, destination });
      }
    }
    if (sinks.size > 0) return sinks;
    throw invalid('no table in MySQL matches; mend the pattern, or GRANT SELECT on the tables that it should match');
  }

  private async plan(name: SinkName, routes: readonly Route[]): Promise<void> {
    const { work, watch, request } = this;
    const sources = routes.map(({ source }) => labelOf(source));
    const report = (status: TableReport['status'], reason?: string): void => {
      this.reports.set(keyOf(name), { table: labelOf(name), sources, status, reason, ...NO_ROWS, intended: [] });
    };
    const sink = await findSink(request.pipeline, name);
    if (routes.length === 0) return sink && report('skipped', 'its source tables are gone, or no longer match');
    if (!sink) return report(watch.running ? 'unknown' : 'different', 'the lake has no such table');
    const entry = watch.sinks.find((each) => keyOf(each) === keyOf(name));
    const comparison = await planComparison(work, request.pipeline, sink, routes, entry);
    if (typeof comparison === 'string') return report('skipped', comparison);
    report('equal');
    this.comparisons.push(comparison);
    if (watch.running) watch.requireCopied(comparison);
  }

  private async compare(comparisons: readonly Comparison[]): Promise<void> {
    const { work, watch, request } = this;
    const sums = await compareSums(work, request.pipeline, comparisons);
    for (const [comparison, { sourceRows }] of sums)
      this.amend(comparison, { rows: sourceRows, intended: comparison.notes });
    const suspects = new Map([...sums].filter(([, { chunks }]) => chunks.rowCount > 0));
    if (suspects.size === 0) return;
    const rows = await fetchChunks(work, request.pipeline, suspects);
    const isActive = await watch.isActive();
    if (isActive) await watch.follow([...suspects.keys()]);

    for (const comparison of suspects.keys()) {
      if (comparison.spoilt) continue;
      const differences = await findDifferences(work, comparison, rows.tableOf(comparison)!);
      const inFlight = isActive ? watch.touches(comparison) : 'false';
      const counts = await summarize(work, comparison, differences, inFlight, request.maxKeys);
      const differs = counts.missing + counts.extra + counts.changed > 0;
      this.amend(comparison, { ...counts, status: differs ? 'different' : 'equal' });
      if (!differs || !request.repair) continue;
      await unlessSpoilt(comparison, async () =>
        this.amend(comparison, { repaired: await repair(work, comparison, differences, watch) }),
      );
      if (comparison.spoilt) this.amend(comparison, { reason: `not repaired: ${comparison.spoilt}` });
    }
  }

  private amend({ key }: Comparison, changes: Partial<TableReport>): void {
    this.reports.set(key, { ...this.reports.get(key)!, ...changes });
  }
}
