import type { FileStore } from '../storage/file-store.ts';
import { allDone } from '../types/all-done.ts';
import type { JobContext } from './streams.ts';

/** Deletes what a job no longer needs from a folder. A copy that was fenced off throws, and spares its successor's files. */
export async function deleteLeftovers(
  job: JobContext,
  store: FileStore,
  folder: string,
  isLeftover: (name: string) => boolean,
): Promise<void> {
  const leftovers = (await store.list(folder)).filter(({ name }) => isLeftover(name));
  if (leftovers.length > 0) await job.requireOwnership?.();
  await allDone(leftovers.map(({ name }) => store.deleteTree(`${folder}/${name}`)));
}
