// How a statement becomes a job: its name, its settings, and whether the statement waits for it.
import type { JobDefinition } from '../jobs/flow.ts';
import { jobFolder } from '../jobs/folder.ts';
import type { JobStatus } from '../jobs/status.ts';
import { copiesOf } from '../storage/file-store.ts';
import type { TableContext } from '../table/table.ts';
import { invalid } from '../types/errors.ts';
import type { Outcome } from './outcome.ts';
import type { Run } from './run.ts';
import { sessionSettings } from './settings.ts';

export interface StatementJob extends Omit<JobDefinition, 'name' | 'folder' | 'store' | 'intervalMillis'> {
  /** What the job is called unless `pipeline.name` is set: the names of its sinks. */
  readonly defaultName: string;
  /** All its sources end by themselves. */
  readonly bounded?: boolean | undefined;
}

/** Resolves once the job has taken its first step's place in its sources, or has ended if the statement waits for that. */
export async function launch(run: Run, statement: StatementJob): Promise<Outcome> {
  const { session, settings, script } = run;
  const { defaultName, bounded = false, ...own } = statement;
  const given = sessionSettings.jobName.read(settings);
  const name = freeName(run, given ?? defaultName, own.fingerprint);
  script.jobNames.add(name);
  const { store, warehouse } = session.catalogs.jobHome();
  const folder = jobFolder(warehouse, name);
  const intervalMillis = sessionSettings.interval.read(settings);
  let onRunning: (() => void) | undefined;
  const running = new Promise<void>((resolve) => {
    onRunning = resolve;
  });
  const onStatus = (status: JobStatus): void => {
    if (status.state === 'running') onRunning!();
    script.jobOptions.onStatus?.(status);
  };
  const definition = { ...own, name, folder, store, intervalMillis };
  const job = await session.jobs.start(definition, { ...script.jobOptions, onStatus });
  const { once = false } = script.jobOptions;
  const waits = once || bounded || sessionSettings.waitsForJobs.read(settings);
  await (waits ? job.done : Promise.race([running, job.done]));
  // A statement that has run to its end can be repeated, like one in batch mode.
  if (bounded && !once && given === undefined && job.status.state === 'finished')
    await forget({ ...session.tableContext, store }, folder);
  return { kind: 'job', job };
}

/** Several statements may fill one table, or follow one `pipeline.name`. The later ones are numbered. */
function freeName({ session, script }: Run, stem: string, fingerprint: string): string {
  const active = new Map(session.jobs.active.map((started) => [started.job.status.name, started.fingerprint]));
  const twin = [...active].find(([name, other]) => name.startsWith(stem) && other === fingerprint);
  if (twin) throw invalid(`this statement is already running, as job '${twin[0]}'; stop that with STOP JOB first`);
  let name = stem;
  for (let n = 2; active.has(name) || script.jobNames.has(name); n++) name = `${stem}-${n}`;
  return name;
}

/** The folder first leaves its name, as a half-removed one could hold an older checkpoint. */
export async function forget({ store, environment }: TableContext, folder: string): Promise<void> {
  // An object store has no renames, but deletes these few files in one request.
  if (copiesOf(store)) return store.deleteTree(folder);
  const removed = `${folder}~${environment.uuid()}`;
  await store.move(folder, removed);
  await store.deleteTree(removed);
}
