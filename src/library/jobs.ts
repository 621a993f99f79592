// Pipelines, for the library.
import { syncJob } from '../ingest/job.ts';
import { type Pipeline, readPipeline } from '../ingest/yaml/pipeline.ts';
import type { Job, JobOptions } from '../jobs/status.ts';
import { findFunction } from '../session/functions.ts';
import { syncOnCluster } from '../session/on-cluster/sync.ts';
import type { Session } from '../session/session.ts';
import { invalid } from '../types/errors.ts';
import { JOB_OPTIONS, requireKnownOptions } from './arguments.ts';

export interface PipelineText {
  /** The name of the job, unless the pipeline states one. */
  readonly defaultName?: string | undefined;
  /** Added to the connection's. */
  readonly variables?: Readonly<Record<string, string>> | undefined;
}

export interface PipelineOptions extends PipelineText, JobOptions {}

/** Throws at the first mistake, with its place. */
export async function pipelineOf(session: Session, yaml: string, options: PipelineText): Promise<Pipeline> {
  if (typeof yaml !== 'string') throw invalid(`expected a pipeline's YAML as a string, not ${typeof yaml}`);
  const { current, catalogs, secrets, tableContext, settings, print, access } = session;
  access.requireWritable('run a pipeline');
  const present = (error: unknown): Promise<never> =>
    Promise.reject(session.presentError(error, { line: 1, column: 1 }));
  const pipeline = await readPipeline(yaml, {
    defaultName: options.defaultName ?? 'pipeline',
    variables: new Map(Object.entries(options.variables ?? {})),
    secrets,
    catalogs,
    connectors: { environment: tableContext.environment, timeZone: settings.timeZone, print },
    expressions: { functions: (name) => findFunction(session, name, current), database: current.database },
  }).catch(present);
  await access.requireOptions(pipeline.origin.options).catch(present);
  return pipeline;
}

export async function runPipeline(session: Session, yaml: string, options: PipelineOptions): Promise<Job> {
  requireKnownOptions('runPipeline', options, ['defaultName', 'variables', 'signal', ...JOB_OPTIONS]);

  if (options.on !== undefined) session.access.requireCluster(options.on);
  const pipeline = await pipelineOf(session, yaml, options);
  return session.jobs.start(
    {
      ...pipeline,
      ...syncJob(pipeline, options.reload),
      onCluster: syncOnCluster(session, pipeline, pipeline.flinkSettings),
    },
    {
      ...session.masking(options),
      once: options.once || pipeline.once,
    },
  );
}
