// Whether a cluster takes a job, as far as that can be told without starting it.
import type { Work } from '../engine/work.ts';
import { CheckpointLog } from '../jobs/checkpoint.ts';
import type { JobDefinition } from '../jobs/flow.ts';
import type { Departure } from '../jobs/hand-over.ts';
import { mismatchesOf } from '../jobs/journal.ts';
import type { JobOptions } from '../jobs/status.ts';
import type { FileStore } from '../storage/file-store.ts';
import { NotYet } from './readiness.ts';
import { notOnCluster } from './sql/text.ts';

export type Explain = NonNullable<Departure['explain']>;

export function requireClusterJob(definition: JobDefinition, options: JobOptions): void {
  if (!definition.onCluster) throw notOnCluster(`a job such as '${definition.name}'`);
  if (options.once) throw notOnCluster('--once', 'a job runs there until it is stopped');
  if (options.reload?.length) throw notOnCluster('--reload');
}

/** Throws what starting the job for the first time would, as far as that can be told here. */
export async function rehearseJob(work: Work, definition: JobDefinition, options: JobOptions): Promise<void> {
  requireClusterJob(definition, options);
  await definition.onCluster!(work, { id: 'rehearsal', position: undefined });
}

/** Has Flink plan a job that a script will start later, from where it stands now. */
export async function foreseeJob(
  work: Work,
  definition: JobDefinition,
  { fresh }: JobOptions,
  home: FileStore,
  explain: Explain,
): Promise<void> {
  const store = definition.store ?? home;
  const isSame = !fresh && (await mismatchesOf(definition, store)).length === 0;
  const saved = isSame ? (await CheckpointLog.open(store, definition.folder)).latest : undefined;
  if (!saved?.away) await planMove(work, definition, { id: 'rehearsal', position: saved?.position, explain });
}

/** Throws if Flink cannot take the job, and will not shortly. It disturbs no running copy. */
export async function planMove(work: Work, definition: JobDefinition, departure: Departure): Promise<void> {
  const plan = await definition.onCluster!(work, departure).catch((error) =>
    error instanceof NotYet && error.isBrief
      ? definition.onCluster!(work, { ...departure, position: undefined })
      : Promise.reject(error),
  );
  await departure.explain?.(plan);
}
