import type { TableId } from '../connectors/capture.ts';
import type { JobDefinition } from '../jobs/flow.ts';
import { invalid } from '../types/errors.ts';
import { didYouMean } from '../types/suggest.ts';
import { SyncFlow, type SyncPosition } from './flow.ts';
import { openSink } from './sink-id.ts';
import { labelOf, type Sync } from './sync.ts';
import { tableMatcher } from './table-pattern.ts';

/** `reload` has the tables to copy again, each by its name or by a pattern. */
export function syncJob(sync: Sync, reload: readonly string[] = []): JobDefinition {
  if (!Array.isArray(reload)) throw invalid("reload must be a list of tables, such as ['shop.orders']");
  const { name, folder, fingerprint, intervalMillis } = sync;
  return {
    name,
    folder,
    fingerprint,
    intervalMillis,
    sink: (id) => openSink(sync, id),
    async start(job, position) {
      const saved = position as unknown as SyncPosition | undefined;
      const known = saved?.sinks.flatMap(({ feeds }) => feeds);
      const matchers = reload.map((text) => reloadMatcher(text, known));
      const flow = new SyncFlow(sync, job, saved, (table) => matchers.some((matches) => matches(table)));
      await flow.open();
      return flow;
    },
  };
}

/** Without a checkpoint, no table is known yet. */
function reloadMatcher(text: string, known: readonly TableId[] | undefined): (table: TableId) => boolean {
  const isNamed = (table: TableId): boolean => labelOf(table) === text;
  if (known?.some(isNamed)) return isNamed;
  const matches = tableMatcher(text);
  if (!known || known.some(matches)) return (table) => isNamed(table) || matches(table);
  throw invalid(`the job has no source table '${text}' to reload${didYouMean(text, known.map(labelOf))}`);
}
