// The jobs of a server, and what can be done to them.
import pLimit from 'p-limit';
import type { JobDefinition } from '../../jobs/flow.ts';
import { jobFolder } from '../../jobs/folder.ts';
import type { Job, JobOptions } from '../../jobs/status.ts';
import { pipelineOf } from '../../library/jobs.ts';
import { forget } from '../../session/launch.ts';
import { invalid, LochanError, messageOf } from '../../types/errors.ts';
import { didYouMean } from '../../types/suggest.ts';
import type { JobSource, ResumeRequest, StartRequest } from '../api/types.ts';
import type { ServerContext } from '../context.ts';
import { failureOf, Refusal } from '../failure.ts';
import { type CheckedJob, checkJob, requireResumable } from './check-job.ts';
import { DamagedJob } from './damaged-job.ts';
import { JobRecord, SAMPLE_MILLIS } from './job-record.ts';
import { ManagedJob } from './managed-job.ts';
import { requireJobName, type SavedJob, type SavedJobs, savedJobs } from './saved-jobs.ts';
import { StatementJob } from './statement-job.ts';
import { stowSecrets } from './stow-secrets.ts';

/** Of those that have ended. */
const MAX_STATEMENT_JOBS = 50;

export type ServerJob = ManagedJob | StatementJob | DamagedJob;

const conflict = (message: string): LochanError => new LochanError('conflict', message);

export class JobManager {
  private readonly jobs = new Map<string, ServerJob>();
  private readonly files: SavedJobs;
  /** Changes take turns. Checking a job and waiting for one to stop can take long, so they happen outside. */
  private readonly changes = pLimit(1);
  private sampler: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(private readonly context: ServerContext) {
    this.files = savedJobs(context.lake.session.catalogs.jobHome());
  }

  /** Starts the saved jobs that were running. A damaged one is reported, and does not keep the others from starting. */
  open(): Promise<void> {
    this.sampler = setInterval(() => {
      for (const job of this.jobs.values()) if (job.isActive) job.record.sample();
    }, SAMPLE_MILLIS);
    return this.change(async () => {
      for (const name of await this.files.definitions.names()) {
        await this.restore(name).catch((error) => {
          if (failureOf(error).kind === 'unavailable') throw error;
          this.jobs.set(name, new DamagedJob(name, this.newRecord(name), error));
        });
      }
    });
  }

  /** Stops the jobs, and leaves them saved as they were, for the next start. */
  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.sampler);
    await this.changes(() => undefined);
    await Promise.all(this.all.map((job) => job.halt()));
  }

  get all(): ServerJob[] {
    return [...this.jobs.keys()].sort().map((name) => this.jobs.get(name)!);
  }

  get(name: string): ServerJob {
    const job = this.jobs.get(name);
    if (!job) throw new Refusal('not-found', `there is no job '${name}'${didYouMean(name, this.jobs.keys())}`);
    return job;
  }

  /** As a new job or, if one has the name, as that one's new text. */
  async check(source: JobSource, request: StartRequest, signal: AbortSignal | undefined): Promise<CheckedJob> {
    requireJobName(source.name);
    const isRepeat = this.jobs.get(source.name) instanceof ManagedJob;
    const checked = await checkJob(this.context, source, { ...request, isRepeat, signal });
    this.requireFreeCheckpoints(source.name, checked.checkpoints);
    requireResumable(checked, request);
    return checked;
  }

  async deploy(source: JobSource, request: StartRequest = {}, signal?: AbortSignal): Promise<ServerJob> {
    const { name, language, on } = source;
    const taken = (): Error => conflict(`there is a job '${name}' already; change that one, or choose another name`);
    if (this.jobs.get(name) instanceof ManagedJob) throw taken();
    const { checkpoints } = await this.check(source, request, signal);
    return this.change(async () => {
      if (this.jobs.get(name)?.isActive) throw taken();
      this.requireFreeCheckpoints(name, checkpoints);
      const text = await stowSecrets(this.context.lake.session.secrets, source);
      const saved: SavedJob = { language, text, on, state: 'running', checkpoints };
      if (!(await this.files.definitions.create(name, saved))) throw taken();
      const job = new ManagedJob(this.context, this.files, name, saved);
      this.jobs.set(name, job);
      job.start(request);
      return job;
    });
  }

  /** A new start is never saved, so a text that comes with one is started at once. */
  async update(name: string, text: string, request: StartRequest, signal: AbortSignal): Promise<ServerJob> {
    const { language, on } = this.idle(name, 'change its text').saved;
    const source = { name, language, text, on };
    const { checkpoints } = await this.check(source, request, signal);
    return this.change(async () => {
      const job = this.idle(name, 'change its text');
      this.requireFreeCheckpoints(name, checkpoints);
      await job.save({ text: await stowSecrets(this.context.lake.session.secrets, source), checkpoints });
      job.record.note({ level: 'info', message: 'its text was changed' });
      if (request.fresh || request.reload?.length) await this.start(job, request);
      return job;
    });
  }

  /** The job is saved as stopped first, so that it stays so however the server ends. `halted` resolves when it has. */
  stop(name: string): Promise<{ readonly job: ServerJob; readonly halted: Promise<void> }> {
    return this.change(async () => {
      const job = this.get(name);
      if (job instanceof ManagedJob && job.saved.state === 'running') await job.save({ state: 'stopped' });
      return { job, halted: job.halt() };
    });
  }

  /** A job that waits for its next try makes it now. */
  resume(name: string, { on, ...request }: ResumeRequest): Promise<ServerJob> {
    return this.change(async () => {
      const waiting = this.get(name);
      if (waiting.summary.state === 'retrying') await waiting.halt();
      const job = this.idle(name, 'resume it');
      if (typeof on === 'string') this.context.openSession('full').session.access.requireCluster(on);
      if (on !== undefined) await job.save({ on: on ?? undefined });
      await this.start(job, request);
      return job;
    });
  }

  async delete(name: string, forgets: boolean): Promise<void> {
    await (await this.stop(name)).halted;
    await this.change(async () => {
      const job = this.get(name);
      if (job.isActive) throw conflict(`job '${name}' has been started again; it was not deleted`);
      if (forgets) await this.forgetCheckpoints(this.idle(name, 'forget its checkpoint'));
      if (!(job instanceof StatementJob)) {
        await this.files.events.delete(name);
        await this.files.definitions.delete(name);
        this.context.log.info({ job: name }, 'deleted');
      }
      this.jobs.delete(name);
    });
  }

  /** Starts the job of a client's statement. */
  async adopt(definition: JobDefinition, options: JobOptions): Promise<Job> {
    const { lake } = this.context;
    const { name } = definition;
    this.requireOpen();
    const owner = this.managed.find((job) => job.name === name || job.saved.checkpoints.includes(name));
    if (owner) throw invalid(`'${name}' is a name of the deployed job '${owner.name}'; SET another 'pipeline.name'`);
    const record = this.newRecord(name);
    record.beginRun();
    const job = await lake.session.jobs.start(definition, lake.session.masking(record.watching(options)));
    record.note({ level: 'info', message: 'starting' });
    const ended = [...this.jobs].filter(([, each]) => each instanceof StatementJob && !each.isActive);
    for (const [old] of ended.slice(0, -MAX_STATEMENT_JOBS)) this.jobs.delete(old);
    this.jobs.set(name, new StatementJob(job, record));
    return job;
  }

  private async start(job: ManagedJob, request: StartRequest): Promise<void> {
    await job.save({ state: 'running' });
    job.start(request);
  }

  private async restore(name: string): Promise<void> {
    const { context, files } = this;
    const saved = await files.definitions.find(name);
    if (!saved) return;
    const job = new ManagedJob(context, files, name, saved);
    const told = await files.events.find(name).catch((error) => context.log.warn({ job: name }, messageOf(error)));
    job.record.events = told?.events ?? [];
    this.jobs.set(name, job);
    if (saved.state === 'running') job.start();
  }

  private newRecord(name: string): JobRecord {
    return new JobRecord(this.context.environment, this.context.log.child({ job: name }));
  }

  private get managed(): ManagedJob[] {
    return this.all.filter((job) => job instanceof ManagedJob);
  }

  private change<T>(task: () => Promise<T>): Promise<T> {
    return this.changes(() => {
      this.requireOpen();
      return task();
    });
  }

  private requireOpen(): void {
    if (this.isClosed) throw new LochanError('unavailable', 'the server is stopping');
  }

  /** `action` completes "stop it before you …". */
  private idle(name: string, action: string): ManagedJob {
    const job = this.get(name);
    if (job instanceof DamagedJob) throw invalid(`the file of job '${name}' is damaged, so you cannot ${action}`);
    if (job instanceof StatementJob)
      throw invalid(`job '${name}' was started by a statement, so you cannot ${action}; run that again, or deploy it`);
    if (job.isActive)
      throw conflict(`job '${name}' is ${job.summary.state}; it must have stopped before you ${action}`);
    return job;
  }

  private requireFreeCheckpoints(name: string, checkpoints: readonly string[]): void {
    for (const other of this.managed) {
      const shared = other.name !== name && checkpoints.find((each) => other.saved.checkpoints.includes(each));
      if (shared)
        throw conflict(
          `job '${other.name}' keeps its checkpoint under the name '${shared}'; give this pipeline another name`,
        );
    }
  }

  private async forgetCheckpoints({ name, saved }: ManagedJob): Promise<void> {
    const { session } = this.context.openSession('full');
    const home = session.catalogs.jobHome();
    const places =
      saved.language === 'sql'
        ? saved.checkpoints.map((each) => ({ store: home.store, folder: jobFolder(home.warehouse, each) }))
        : [await pipelineOf(session, saved.text, { defaultName: name, variables: this.context.variables })];
    for (const { store = home.store, folder } of places)
      if ((await store.list(folder)).length > 0) await forget({ ...session.tableContext, store }, folder);
  }
}
