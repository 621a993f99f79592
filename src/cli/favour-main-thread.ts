import { readlink } from 'node:fs/promises';
import { constants, getPriority, setPriority } from 'node:os';
import { basename } from 'node:path';

const NICER_BY = 10;
/** Several times the size of libuv's pool, whose idle threads take work in turn. */
const PROBES = 128;

/**
 * Lets the main thread run ahead of those that do the engine's work. With a dozen of them busy on a few cores, it would
 * otherwise wait for a core at each step of each request. Only Linux gives a thread a priority of its own. The engine's
 * threads inherit that of the pool's thread which opens it, so call this first.
 */
export async function favourMainThread(): Promise<void> {
  if (process.platform !== 'linux') return;
  const priority = Math.min(getPriority() + NICER_BY, constants.priority.PRIORITY_LOW);
  // The link names whichever thread reads it.
  const links = await Promise.all(Array.from({ length: PROBES }, () => readlink('/proc/thread-self')));
  for (const link of new Set(links)) setPriority(Number(basename(link)), priority);
}
