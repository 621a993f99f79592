import type { TableId } from '../connectors/capture.ts';
import type { JobDefinition } from '../jobs/flow.ts';
import { invalid } from '../types/errors.ts';
import { didYouMean } from '../types/suggest.ts';
import { refuseDoubling } from './afresh.ts';
import { SyncFlow, type SyncPosition } from './flow.ts';
import { Ledger } from './ledger.ts';
import { changedRules } from './resume.ts';
import { openSink } from './sink-id.ts';
import { labelOf, type Sync } from './sync.ts';
import { tableMatcher } from './table-pattern.ts';

/** `reload` has the tables to copy again, by name or by pattern. In a script, they may be those of other jobs. */
export function syncJob(
  sync: Sync,
  reload: readonly string[] = [],
  { othersMayMatch = false } = {},
): Pick<JobDefinition, 'sink' | 'start' | 'mismatches' | 'admitFresh'> {
  if (!Array.isArray(reload)) throw invalid("reload must be a list of tables, such as ['shop.orders']");
  return {
    sink: (id) => openSink(sync, id),
    mismatches(position) {
      const { sinks } = position as unknown as SyncPosition;
      return changedRules(sync, new Ledger(sinks), reloadsAmong(reload, sinks));
    },
    admitFresh(position) {
      // The name may have been that of a SQL job.
      const { sinks = [] } = position as unknown as Partial<SyncPosition>;
      return refuseDoubling(sync, sinks, reloadsAmong(reload, sinks));
    },
    async start(job, position) {
      const saved = position as unknown as SyncPosition | undefined;
      const known = saved?.sinks.flatMap(({ feeds }) => feeds);
      const matchers = reload.map((text) => reloadMatcher(text, known ?? []));
      const stray = reload.find((_, i) => known?.some(matchers[i]!) === false);
      if (stray !== undefined) {
        const problem = `job '${sync.name}' has no source table '${stray}' to reload${didYouMean(stray, known!.map(labelOf))}`;
        if (!othersMayMatch) throw invalid(problem);
        job.notice('info', problem);
      }
      const flow = new SyncFlow(sync, job, saved, (table) => matchers.some((matches) => matches(table)));
      await flow.open();
      return flow;
    },
  };
}

function reloadsAmong(reload: readonly string[], sinks: SyncPosition['sinks']): (table: TableId) => boolean {
  const known = sinks.flatMap(({ feeds }) => feeds);
  const matchers = reload.map((text) => reloadMatcher(text, known));
  return (table) => matchers.some((matches) => matches(table));
}

/** A table's own name is never read as a pattern. */
function reloadMatcher(text: string, known: readonly TableId[]): (table: TableId) => boolean {
  const isNamed = (table: TableId): boolean => labelOf(table) === text;
  return known.some(isNamed) || /^[\w$-]+(\.[\w$-]+)+$/.test(text) ? isNamed : tableMatcher(text);
}
