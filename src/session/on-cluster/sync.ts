import type { Sync } from '../../ingest/sync.ts';
import type { JobDefinition } from '../../jobs/flow.ts';
import type { Options } from '../../types/options.ts';
import type { Session } from '../session.ts';

/** For a pipeline, or with `begin` for a CTAS. That comes before its first tables are made. */
export function syncOnCluster(
  { secrets }: Session,
  sync: Sync,
  settings: Options,
  begin?: () => Promise<void>,
): NonNullable<JobDefinition['onCluster']> {
  return async function (this: JobDefinition, work, departure) {
    const { statementSet } = await import('../../cluster/pipelines/statement-set.ts');
    const { clusterSettings } = await import('./context.ts');
    return statementSet(work, sync, this, departure, {
      language: begin ? 'sql' : 'yaml',
      settings: clusterSettings({ settings, timeZone: sync.expressions.timeZone, streaming: true }),
      resolve: (options) => secrets.resolve(options),
      begin,
    });
  };
}
