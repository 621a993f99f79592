import type { WorkOptions } from '../engine/work.ts';
import type { VerifyReport } from '../ingest/verify/report.ts';
import { verify } from '../ingest/verify/verify.ts';
import type { Session } from '../session/session.ts';
import { invalid } from '../types/errors.ts';
import { requireKnownOptions, WORK_OPTIONS } from './arguments.ts';
import { type PipelineText, pipelineOf } from './jobs.ts';

export interface VerifyOptions extends PipelineText, WorkOptions {
  /** Write the source's rows over those that differ. */
  readonly repair?: boolean | undefined;
  /** How many differences of each table to name; 20 by default. All are counted. */
  readonly maxKeys?: number | undefined;
}

export async function verifyPipeline(session: Session, yaml: string, options: VerifyOptions): Promise<VerifyReport> {
  requireKnownOptions('verifyPipeline', options, ['defaultName', 'variables', 'repair', 'maxKeys', ...WORK_OPTIONS]);
  const { repair = false, maxKeys = 20 } = options;
  if (typeof repair !== 'boolean') throw invalid(`repair must be true or false, not '${repair}'`);
  if (!Number.isSafeInteger(maxKeys) || maxKeys < 0) throw invalid(`maxKeys must be a whole number, not ${maxKeys}`);
  const pipeline = await pipelineOf(session, yaml, options);
  const store = pipeline.store ?? session.tableContext.store;
  return session.engine
    .withWork((work) => verify(work, { store, pipeline, repair, maxKeys }), options)
    .catch((error) => Promise.reject(session.presentError(error)));
}
