// One run of a job: takes the job over, and gives it to the loop or to whoever runs it elsewhere.

import type { Work } from '../engine/work.ts';
import type { JobContext } from '../sql/streams.ts';
import { hasKind, LochanError } from '../types/errors.ts';
import { type Checkpoint, CheckpointLog } from './checkpoint.ts';
import type { JobDefinition, JobHost } from './flow.ts';
import { type Elsewhere, stillAway } from './hand-over.ts';
import { openJournal } from './journal.ts';
import { Loop } from './loop.ts';
import { Meter } from './meter.ts';
import type { Job, JobOptions } from './status.ts';

export function startJob(
  host: JobHost,
  definition: JobDefinition,
  options: JobOptions = {},
  elsewhere?: Elsewhere,
): Job {
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  if (options.signal?.aborted) stop();
  options.signal?.addEventListener('abort', stop);
  const meter = new Meter(definition.name, host.environment, options.onStatus);
  const done = run({ ...host, store: definition.store ?? host.store }, definition, options, meter, stopping, elsewhere)
    .then(
      (state) => meter.update({ state }),
      (error) => {
        meter.update({ state: 'failed' });
        throw error;
      },
    )
    .finally(() => options.signal?.removeEventListener('abort', stop));
  // A failure is for whoever awaits it, and must not end the process before they do.
  done.catch(() => undefined);
  return {
    get status() {
      return meter.status;
    },
    done,
    stop() {
      stop();
      return done;
    },
  };
}

/**
 * Fences the job off for good, in favour of a copy that someone starts elsewhere from what `describe` makes of its position.
 * That is tried first, so that a refusal leaves a running copy alone.
 */
export async function handOver(
  host: JobHost,
  definition: JobDefinition,
  place: string,
  describe: (work: Work, position: Checkpoint['position']) => Promise<string>,
): Promise<string> {
  let description: string | undefined;
  const requireHere = (saved: Checkpoint | undefined): void => {
    if (saved?.away && saved.away.place !== place) throw stillAway(definition.name, definition.folder, saved.away);
  };
  const elsewhere: Elsewhere = {
    async admit(work, saved) {
      requireHere(saved);
      await describe(work, saved?.position);
    },
    async run({ job, checkpoint, mark }) {
      requireHere(checkpoint);
      const last = await describe(job.lifetime, checkpoint.position);
      await mark({ place, state: 'running' });
      description = last;
      return 'stopped';
    },
  };
  await startJob(host, definition, {}, elsewhere).done;
  if (description === undefined)
    throw new LochanError('cancelled', `the hand-over of job '${definition.name}' was cancelled`);
  return description;
}

async function run(
  host: JobHost,
  definition: JobDefinition,
  options: JobOptions,
  meter: Meter,
  stopping: AbortController,
  elsewhere: Elsewhere | undefined,
): Promise<'finished' | 'stopped'> {
  const lifetime = host.engine.begin();
  lifetime.signal.addEventListener('abort', () => stopping.abort());
  const { signal } = stopping;
  let fenced: unknown;
  let loop: Loop | undefined;
  try {
    const onFenced = (error: unknown): void => {
      fenced = error;
      stopping.abort();
    };
    await elsewhere?.admit?.(lifetime, (await CheckpointLog.open(host.store, definition.folder)).latest);
    const journal = await openJournal(definition, {
      ...host,
      lifetime,
      fresh: options.fresh ?? false,
      leaving: elsewhere !== undefined,
      signal,
      onFenced,
    });
    const context: JobContext = {
      name: definition.name,
      id: journal.first.id,
      folder: journal.stateFolder,
      durable: true,
      once: options.once ?? false,
      lifetime,
      stopping: signal,
      outage: () => meter.outage(),
      requireOwnership: journal.requireOwnership,
      notice: (level, message, schemaChange) =>
        options.onNotice?.({ level, message, ...(schemaChange && { schemaChange }) }),
    };
    loop = new Loop(host, definition, context, journal, meter, signal);
    if (elsewhere) return await elsewhere.run(await loop.drained());
    const ended = await loop.run();
    if (fenced) throw fenced;
    await loop.finish(ended);
    return ended ? 'finished' : 'stopped';
  } catch (error) {
    // Cancelled between checkpoints, a job is as sound as one that stopped.
    if (!fenced && (lifetime.signal.aborted || (signal.aborted && (!loop || error === signal.reason))))
      return 'stopped';
    // The failure that ended the run is the one to report.
    if (fenced || hasKind(error, 'conflict')) await loop?.letGo().catch(() => undefined);
    throw fenced ?? error;
  } finally {
    await loop?.sinks.cancelUpkeep();
    await lifetime.close();
  }
}
