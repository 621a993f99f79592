import { flinkPipeline } from '../cluster/pipelines/export.ts';
import { syncJob } from '../ingest/job.ts';
import { CheckpointLog } from '../jobs/checkpoint.ts';
import { handOver } from '../jobs/job.ts';
import type { Session } from '../session/session.ts';
import type { Json } from '../types/json.ts';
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
  const written = (position: Json | undefined): Promise<string> =>
    engine.withWork((work) => flinkPipeline(work, pipeline, text, position));
  try {
    // A refusal must leave a running job alone.
    await written((await CheckpointLog.open(pipeline.store!, pipeline.folder)).latest?.position);
    const { position } = await handOver({ ...tableContext, engine }, { ...pipeline, ...syncJob(pipeline) }, place);
    return await written(position);
  } catch (error) {
    throw session.presentError(error);
  }
}
