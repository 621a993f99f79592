import type { Tinypool } from 'tinypool';
import { LochanError, messageOf } from '../../types/errors.ts';
import type { DecodeOutcome, DecodeTask } from '../decode-worker.ts';

/** Resolves to whether the part had rows, and so whether the task's target exists. */
export type DecodeOnThread = (task: DecodeTask) => Promise<boolean>;

const IDLE_MILLIS = 10_000;
/** Each holds a part of a file and its columns, outside the engine's budget. */
const MAX_THREADS = 8;

let pool: Tinypool | undefined;

export const threadsFor = (engineThreads: number): number => Math.min(engineThreads, MAX_THREADS);

/** Undefined if decoding cannot leave the main thread. */
export async function threadedDecoding(threads: number): Promise<DecodeOnThread | undefined> {
  const { location } = await import('../decode-worker.ts');
  // A thread cannot load TypeScript, and in a program that has bundled Lochan into itself it would run that program.
  if (!/\/decode-worker[^/]*\.js$/.test(location)) return undefined;
  const { Tinypool } = await import('tinypool');
  pool ??= new Tinypool({
    filename: location,
    minThreads: 0,
    maxThreads: threads,
    idleTimeout: IDLE_MILLIS,
    useAtomics: false,
    // A thread that fails with no task in hand is replaced, and must not end the process.
  }).on('error', () => undefined);
  return async (task) => {
    const outcome: DecodeOutcome = await pool!.run(task).catch((cause) => {
      throw new LochanError('unavailable', `the thread that decodes ${task.file.path} failed: ${messageOf(cause)}`, {
        cause,
      });
    });
    if ('kind' in outcome) throw new LochanError(outcome.kind, outcome.message);
    return outcome.hasRows;
  };
}
