// What a job needs in order to follow changes that the source's log lacks, by the kinds of its sinks.
import type { RereadPlan, Suspicion } from '../../connectors/capture.ts';
import type { Work } from '../../engine/work.ts';
import { mergeOptions } from '../../table/merge/options.ts';
import type { Table } from '../../table/table.ts';
import type { Ledger, SinkEntry } from '../ledger.ts';
import { destinationOf, type SinkName, type Sync } from '../sync.ts';
import { planComparison } from '../verify/comparison.ts';

export async function planReread(
  work: Work,
  sync: Sync,
  ledger: Ledger,
  tableOf: (sink: SinkName) => Table | undefined,
  suspicion: Suspicion,
): Promise<RereadPlan> {
  const source = suspicion.table;
  let plan: RereadPlan = {};
  for (const { sink } of ledger.linksOf(source)) {
    const table = tableOf(sink);
    if (!table || !isConcerned(sync, sink, table, suspicion)) continue;
    const route = { source, destination: destinationOf(sync, source, sink)! };
    const comparison = await planComparison(work, sync, table, [route], sink);
    if (typeof comparison === 'string') {
      plan = { ...plan, obstacle: incomparable(table, comparison) };
      continue;
    }
    // A merged table does not know which shard a row came from.
    const tables = [...(plan.tables ?? []), ...sink.feeds.filter(({ ended }) => !ended)];
    plan = { ...plan, tables, alone: plan.alone || table.primaryKey.length === 0 };
  }
  return plan;
}

export const incomparable = ({ name }: Table, reason: string): string =>
  `table ${name} cannot be compared with it (${reason})`;

/** False for a sink that would be no more right for knowing. */
export function isConcerned(sync: Sync, sink: SinkEntry, table: Table, { table: source, effects }: Suspicion): boolean {
  const ignoresDeletes = mergeOptions.ignoreDelete.read(table.options);
  // Such a table is a record of the changes that were logged.
  if (table.primaryKey.length === 0)
    return !ignoresDeletes && !destinationOf(sync, source, sink)?.transform?.softDelete;
  const engine = mergeOptions.engine.read(table.options);
  const ignoresNulls =
    engine === 'partial-update' && !Object.keys(table.options).some((key) => key.endsWith('.sequence-group'));
  return (
    engine !== 'first-row' &&
    effects.some((effect) => (effect === 'delete' ? !ignoresDeletes : effect !== 'null' || !ignoresNulls))
  );
}
