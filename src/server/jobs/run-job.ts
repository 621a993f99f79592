// One run of a deployed job, from its text to its end.
import type { Job, JobOptions } from '../../jobs/status.ts';
import { runPipeline } from '../../library/jobs.ts';
import { overriding } from '../../session/access/overriding.ts';
import type { JobSource } from '../api/types.ts';
import type { ServerContext } from '../context.ts';
import { runJobScript } from './job-script.ts';

export interface RunSettings {
  /** Stops it. */
  readonly signal: AbortSignal;
  /** Gives the options of each of the library's jobs that it starts. */
  optionsFor(part: string, options: JobOptions): JobOptions;
  readonly reload: readonly string[] | undefined;
}

/** Resolves when all its parts have ended. One that fails, or that STOP JOB stops, ends the others. */
export async function runJob(
  context: ServerContext,
  source: JobSource,
  settings: RunSettings,
): Promise<'finished' | 'stopped'> {
  const { lake, variables } = context;
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const failures: unknown[] = [];
  const fail = (error: unknown): void => {
    failures.push(error);
    end();
  };
  const parts: Promise<void>[] = [];
  const jobs = overriding(lake.session.jobs, {
    async start(definition, options): Promise<Job> {
      const job = await lake.session.jobs.start(
        definition,
        lake.session.masking(settings.optionsFor(definition.name, options)),
      );
      parts.push(job.done.then(() => (job.status.state === 'stopped' ? end() : undefined), fail));
      return job;
    },
  });
  const session = context.openSession('full').session.fork({}, { jobs });
  const options = { variables, signal: ending.signal, reload: settings.reload, on: source.on };
  if (settings.signal.aborted) return 'stopped';
  settings.signal.addEventListener('abort', end);
  try {
    if (source.language === 'sql') await runJobScript(session, source, { ...options, isRepeat: true });
    else await runPipeline(session, source.text, { ...options, defaultName: source.name });
  } catch (error) {
    // A statement that was cut short has no failure of its own.
    if (!ending.signal.aborted) fail(error);
  }
  await Promise.all(parts);
  settings.signal.removeEventListener('abort', end);
  if (failures.length > 0) throw failures[0];
  return ending.signal.aborted ? 'stopped' : 'finished';
}
