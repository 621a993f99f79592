import { flinkPipeline } from '../cluster/pipelines/export.ts';
import { syncJob } from '../ingest/job.ts';
import { handOver } from '../jobs/job.ts';
import type { Session } from '../session/session.ts';
import { requireKnownOptions } from './arguments.ts';
import { type PipelineText, pipelineOf } from './jobs.ts';

export async function exportPipeline(session: Session, yaml: string, options: PipelineText): Promise<string> {
  requireKnownOptions('exportPipeline', options, ['defaultName', 'variables']);
  const place = 'Flink CDC';
  // The result holds secrets, which a confined session must not see.
  session.access.requireCluster(place);
  const pipeline = await pipelineOf(session, yaml, options);
  const { engine, tableContext, secrets } = session;
  const text = { yaml, secrets, variables: new Map(Object.entries(options.variables ?? {})) };
  return handOver({ ...tableContext, engine }, { ...pipeline, ...syncJob(pipeline) }, place, (work, position) =>
    flinkPipeline(work, pipeline, text, position),
  ).catch((error) => Promise.reject(session.presentError(error)));
}
