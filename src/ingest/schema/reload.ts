// What a second copy of a table would do to its sink.
import type { TableId } from '../../connectors/capture.ts';
import type { JobNotice } from '../../jobs/status.ts';
import { mergeOptions } from '../../table/merge/options.ts';
import type { TableDefinition } from '../../table/schema/definition.ts';
import { invalid } from '../../types/errors.ts';
import type { Feed } from '../ledger.ts';
import { labelOf, type Sync } from '../sync.ts';

/** Writing a row again changes such a table. */
export function accumulates({ primaryKey, options }: Pick<TableDefinition, 'primaryKey' | 'options'>): boolean {
  const aggregates = Object.keys(options).some((key) => key.endsWith('aggregate-function'));
  return primaryKey.length === 0 || aggregates || mergeOptions.engine.read(options) === 'aggregation';
}

/** A merged table does not know which shard a row came from. Throws if a new copy would double that shard's rows. */
export function reloadAmongShards(
  sync: Sync,
  sink: string,
  definition: Pick<TableDefinition, 'primaryKey' | 'options'>,
  shard: TableId,
  others: readonly Feed[],
): JobNotice {
  const remedy = `to replace them all, ${sync.howToReload(shard)}, and with it ${others.map(labelOf).join(', ')}`;
  if (accumulates(definition)) {
    throw invalid(
      `a new copy of ${labelOf(shard)} would double its rows in ${sink}, which other tables feed too; ${remedy}`,
    );
  }
  const message = `other tables feed ${sink} too, so it keeps the rows that ${labelOf(shard)} no longer has; ${remedy}`;
  return { level: 'warning', message };
}
