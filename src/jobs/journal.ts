// A run's hold on its job: the lease, the checkpoint that it resumes from, and those that it saves.

import pLimit from 'p-limit';
import pRetry from 'p-retry';
import type { Work } from '../engine/work.ts';
import type { FileStore } from '../storage/file-store.ts';
import { RENEWAL_MILLIS } from '../storage/holder.ts';
import { overlapped } from '../storage/read-ahead.ts';
import { sha256 } from '../types/digest.ts';
import type { Environment } from '../types/environment.ts';
import { hasKind, invalid } from '../types/errors.ts';
import { type Checkpoint, CheckpointLog } from './checkpoint.ts';
import type { JobDefinition, Mismatch } from './flow.ts';
import { awayFolder, stillAway } from './hand-over.ts';
import { Lease } from './lease.ts';
import { StateMirror } from './state-mirror.ts';

export interface Journal {
  /** What this run starts from. */
  readonly first: Checkpoint;
  /** For `JobContext.folder`. */
  readonly stateFolder: string;
  save(checkpoint: Checkpoint): Promise<void>;
  requireOwnership(): Promise<void>;
}

export interface JournalRequest {
  readonly store: FileStore;
  readonly environment: Environment;
  readonly lifetime: Work;
  readonly fresh: boolean;
  /** The job is to run elsewhere, so a copy that runs here is fenced off at once. */
  readonly leaving?: boolean;
  /** Ends the wait for another copy's lease. */
  readonly signal: AbortSignal;
  /** Called if another copy takes over while this one saves nothing. */
  onFenced(error: unknown): void;
}

/** A running copy may be quicker to save the next checkpoint. */
const SEIZE_RETRIES = 20;

const stateFolderOf = (folder: string): string => `${folder}/state`;
const digestOf = ({ fingerprint }: JobDefinition): string => sha256(fingerprint);
const hasBegun = ({ position, away }: Checkpoint): boolean => position !== undefined || away !== undefined;

/** Tells, without starting the job, what would keep it from resuming. */
export async function mismatchesOf(definition: JobDefinition, store: FileStore): Promise<Mismatch[]> {
  const saved = (await CheckpointLog.open(store, definition.folder)).latest;
  if (!saved || !hasBegun(saved)) return [];
  if (saved.fingerprint !== digestOf(definition))
    return [{ problem: `the checkpoint of '${saved.name}' was saved for another query, source or target` }];
  return saved.position === undefined ? [] : (definition.mismatches?.(saved.position) ?? []);
}

export async function openJournal(definition: JobDefinition, request: JournalRequest): Promise<Journal> {
  const { store, environment, lifetime } = request;
  const { name, folder } = definition;
  const fingerprint = digestOf(definition);
  const blank: Checkpoint = { name, id: environment.uuid(), fingerprint, run: 1, step: 0, commits: [], unsettled: [] };
  const lease = new Lease(store, environment, folder);
  const seizes = request.leaving === true && !(await CheckpointLog.open(store, folder)).latest?.away;
  await (seizes ? lease.take() : lease.acquire(name, request.signal));
  lifetime.defer(() => lease.release());
  const { log, spent } = await pRetry(() => claim(definition, request, blank), {
    retries: seizes ? SEIZE_RETRIES : 0,
    minTimeout: 0,
    shouldRetry: ({ error }) => hasKind(error, 'conflict'),
  });
  const first = log.latest!;

  const requireOwnership = (): Promise<void> => log.requireOwnership();
  let renewing = Promise.resolve();
  const renew = async (): Promise<void> => {
    await requireOwnership();
    await lease.renew();
  };
  const timer = setInterval(() => {
    renewing = renewing.then(renew).catch(request.onFenced);
  }, RENEWAL_MILLIS);
  lifetime.defer(() => {
    clearInterval(timer);
    return renewing;
  });

  for (const each of spent) await empty(store, each, log);
  const stateFolder = stateFolderOf(folder);
  if (!store.remote) {
    await store.makeFolder(stateFolder);
    return { first, stateFolder, requireOwnership, save: (checkpoint) => log.save(checkpoint) };
  }
  const mirror = new StateMirror(store, store.remote, stateFolder, await lifetime.scratchPath());
  await mirror.restore();
  const inOrder = pLimit(1);
  const save = (checkpoint: Checkpoint): Promise<void> => inOrder(() => mirror.around(() => log.save(checkpoint)));
  return { first, stateFolder: mirror.local, requireOwnership, save };
}

/** Saves the checkpoint that this run starts from, which fences off any other copy. It needs no file of the `spent` folders. */
async function claim(
  definition: JobDefinition,
  request: JournalRequest,
  blank: Checkpoint,
): Promise<{ log: CheckpointLog; spent: string[] }> {
  const { store, lifetime, fresh, leaving } = request;
  const log = await CheckpointLog.open(store, definition.folder);
  const away = log.latest?.away;
  const mayStart = fresh ? away?.state !== 'running' : leaving || (away?.state === 'stopped' && definition.fromCluster);
  if (away && !mayStart) throw stillAway(definition.name, definition.folder, away);
  if (fresh && log.latest?.position !== undefined) await definition.admitFresh?.(log.latest.position);
  const first = { ...resumed(log.latest, blank, fresh), run: (log.latest?.run ?? 0) + 1 };
  const returning = away && !leaving ? definition.fromCluster?.(lifetime, { ...first, fresh }) : undefined;
  // A job that starts afresh may have become one that no cluster takes.
  const back = await returning?.catch((error) =>
    fresh && hasKind(error, 'unsupported') ? undefined : Promise.reject(error),
  );
  await log.save(back ? { ...first, position: back.position, away: undefined } : first);
  await back?.arrived();
  const spent = [
    ...(back || first.position === undefined ? [stateFolderOf(definition.folder)] : []),
    ...(away && !leaving ? [awayFolder(definition.folder)] : []),
  ];
  return { log, spent };
}

/** A successor works in the same folders. What was listed before there was one is not its own, however long this stalls. */
async function empty(store: FileStore, folder: string, log: CheckpointLog): Promise<void> {
  const files = await filesUnder(store, folder);
  if (files.length > 0) await log.requireOwnership();
  await overlapped(store, files, (path) => store.delete(path));
}

async function filesUnder(store: FileStore, folder: string): Promise<string[]> {
  const files = (await store.list(folder)).map(({ name, isFolder }) =>
    isFolder ? filesUnder(store, `${folder}/${name}`) : `${folder}/${name}`,
  );
  return (await Promise.all(files)).flat();
}

function resumed(saved: Checkpoint | undefined, blank: Checkpoint, fresh: boolean): Checkpoint {
  if (!saved) return blank;
  // The id stays, as the job's consumers are named after it.
  if (fresh || !hasBegun(saved)) return { ...blank, id: saved.id, step: saved.step, unsettled: saved.unsettled };
  if (saved.fingerprint === blank.fingerprint) return saved;
  throw invalid(
    `job '${saved.name}' has changed since its checkpoint was saved, so it cannot resume there; undo the change, give it another name, or run it with --fresh to start from the beginning (what its sinks hold stays)`,
  );
}
