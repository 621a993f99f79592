// A run's hold on its job: the lease, the checkpoint that it resumes from, and those that it saves.
import { createHash } from 'node:crypto';
import pLimit from 'p-limit';
import type { Work } from '../engine/work.ts';
import type { FileStore } from '../storage/file-store.ts';
import { RENEWAL_MILLIS } from '../storage/holder.ts';
import type { Environment } from '../types/environment.ts';
import { invalid } from '../types/errors.ts';
import { type Checkpoint, CheckpointLog } from './checkpoint.ts';
import type { JobDefinition } from './flow.ts';
import { Lease } from './lease.ts';
import { StateMirror } from './state-mirror.ts';

export interface Journal {
  /** What this run starts from. */
  readonly first: Checkpoint;
  /** For `JobContext.folder`. */
  readonly stateFolder: string;
  save(checkpoint: Checkpoint): Promise<void>;
}

export interface JournalRequest {
  readonly store: FileStore;
  readonly environment: Environment;
  readonly lifetime: Work;
  readonly fresh: boolean;
  /** Ends the wait for another copy's lease. */
  readonly signal: AbortSignal;
  /** Called if another copy takes over while this one saves nothing. */
  onFenced(error: unknown): void;
}

export async function openJournal(definition: JobDefinition, request: JournalRequest): Promise<Journal> {
  const { store, environment, lifetime } = request;
  const { name, folder } = definition;
  const fingerprint = createHash('sha256').update(definition.fingerprint).digest('hex');
  const blank: Checkpoint = { name, id: environment.uuid(), fingerprint, run: 1, step: 0, commits: [], unsettled: [] };
  const lease = new Lease(store, environment, folder);
  await lease.acquire(name, request.signal);
  lifetime.defer(() => lease.release());
  const log = await CheckpointLog.open(store, folder);
  const first = { ...resumed(log.latest, blank, request.fresh), run: (log.latest?.run ?? 0) + 1 };
  await log.save(first);

  let renewing = Promise.resolve();
  const renew = async (): Promise<void> => {
    await log.requireOwnership();
    await lease.renew();
  };
  const timer = setInterval(() => {
    renewing = renewing.then(renew).catch(request.onFenced);
  }, RENEWAL_MILLIS);
  lifetime.defer(() => {
    clearInterval(timer);
    return renewing;
  });

  const stateFolder = `${folder}/state`;
  if (first.position === undefined) await store.deleteTree(stateFolder);
  if (!store.remote) {
    await store.makeFolder(stateFolder);
    return { first, stateFolder, save: (checkpoint) => log.save(checkpoint) };
  }
  const mirror = new StateMirror(store, store.remote, stateFolder, await lifetime.scratchPath());
  await mirror.restore();
  const inOrder = pLimit(1);
  const save = (checkpoint: Checkpoint): Promise<void> => inOrder(() => mirror.around(() => log.save(checkpoint)));
  return { first, stateFolder: mirror.local, save };
}

function resumed(saved: Checkpoint | undefined, blank: Checkpoint, fresh: boolean): Checkpoint {
  if (!saved) return blank;
  // The id stays, as the job's consumers are named after it.
  if (fresh || saved.position === undefined)
    return { ...blank, id: saved.id, step: saved.step, unsettled: saved.unsettled };
  if (saved.fingerprint === blank.fingerprint) return saved;
  throw invalid(
    `job '${saved.name}' has changed since its checkpoint was saved, so it cannot resume there; undo the change, give it another name, or run it with --fresh to start from the beginning (what its sinks hold stays)`,
  );
}
