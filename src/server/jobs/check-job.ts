// Tries a job as far as that is possible without writing anything.
import { rehearseJob } from '../../cluster/admission.ts';
import type { Work } from '../../engine/work.ts';
import { syncJob } from '../../ingest/job.ts';
import { labelOf } from '../../ingest/sync.ts';
import type { Mismatch } from '../../jobs/flow.ts';
import { mismatchesOf } from '../../jobs/journal.ts';
import { Meter } from '../../jobs/meter.ts';
import { pipelineOf } from '../../library/jobs.ts';
import { overriding } from '../../session/access/overriding.ts';
import { draftCatalogs } from '../../session/draft-catalogs.ts';
import type { Run } from '../../session/run.ts';
import { nameText, type Session } from '../../session/session.ts';
import { syncRule } from '../../session/sync-rule.ts';
import type { Insert, Statement } from '../../sql/parse/ast.ts';
import type { JobSource, StartRequest } from '../api/types.ts';
import type { ServerContext } from '../context.ts';
import { NeedsNewStart } from '../failure.ts';
import { runJobScript } from './job-script.ts';

const MAX_LISTED_TABLES = 50;

export interface CheckedJob {
  readonly plan: readonly string[];
  /** As in `SavedJob`. */
  readonly checkpoints: readonly string[];
  readonly mismatches: readonly Mismatch[];
}

export interface CheckSettings extends StartRequest {
  /** It takes the place of a job that may have run, so what it creates may be there. */
  readonly isRepeat: boolean;
  readonly signal: AbortSignal | undefined;
}

const keeping = (name: string): string => `keep its checkpoint under the name '${name}'`;

/** Throws at the first mistake, with its place. */
export function checkJob(context: ServerContext, source: JobSource, settings: CheckSettings): Promise<CheckedJob> {
  const { session } = context.openSession('full');
  if (source.on !== undefined) session.access.requireCluster(source.on);
  const check = source.language === 'sql' ? checkScript : checkPipeline;
  return session.engine
    .withWork((work) => check(work, session, context, source, settings), { signal: settings.signal })
    .catch((error) => Promise.reject(session.presentError(error)));
}

/** Throws unless the job can start as the request asks. */
export function requireResumable({ mismatches }: CheckedJob, { reload = [] }: StartRequest): void {
  if (mismatches.length === 0) return;
  const whole = mismatches.find((mismatch) => mismatch.reload === undefined);
  const tables = [...new Set([...reload, ...mismatches.flatMap((mismatch) => mismatch.reload ?? [])])];
  const remedy = whole ? "start it afresh ('fresh')" : `copy ${tables.join(', ')} again ('reload')`;
  throw new NeedsNewStart(
    `the job cannot resume with this text: ${(whole ?? mismatches[0]!).problem}; undo the change, or ${remedy}`,
    whole ? { fresh: true } : { reload: tables },
  );
}

async function checkScript(
  work: Work,
  client: Session,
  { lake, environment, variables }: ServerContext,
  source: JobSource,
  { isRepeat, fresh, reload }: CheckSettings,
): Promise<CheckedJob> {
  const mismatches: Mismatch[] = [];
  const plan: string[] = [];
  const checkpoints: string[] = [];
  const jobs = overriding(client.jobs, {
    active: [],
    async start(definition) {
      const { name, store = client.tableContext.store } = definition;
      if (!fresh) mismatches.push(...(await mismatchesOf(definition, store)));
      if (source.on !== undefined) await rehearseJob(work, definition, { on: source.on, reload });
      checkpoints.push(name);
      plan.push(keeping(name));
      const done = Promise.resolve();
      return { status: new Meter(name, environment, undefined).status, done, stop: () => done };
    },
  });
  const session = client.fork({}, { jobs, catalogs: draftCatalogs(client.catalogs, lake.session.catalogs, work) });
  const before = async (run: Run, statement: Statement): Promise<void> => {
    plan.push(...(await stepsOf(run, statement)));
  };
  await runJobScript(session, source, { variables, isRepeat, reload, signal: work.signal, before });
  return { plan, checkpoints, mismatches };
}

/** What the statement does that outlasts the job's session. */
async function stepsOf(run: Run, statement: Statement): Promise<string[]> {
  const { session } = run;
  const filling = ({ target }: Insert): string => `write to ${nameText(session.qualify(target.name))}`;
  switch (statement.kind) {
    case 'insert':
      return [filling(statement)];
    case 'statementSet':
      return statement.inserts.map(filling);
    case 'sync': {
      const steps: string[] = [];
      for (const part of statement.parts) {
        const rule = await syncRule(run, part);
        await rule.begin();
        steps.push(`keep ${rule.target} equal to ${part.source.parts.join('.')}`);
      }
      return steps;
    }
    case 'createTable': {
      const name = session.qualify(statement.name);
      const isNew = !statement.temporary && !(await session.findStored(name));
      return [
        ...(isNew ? [`create the table ${nameText(name)}`] : []),
        ...(statement.query ? [`write to ${nameText(name)}`] : []),
      ];
    }
    default:
      return [];
  }
}

async function checkPipeline(
  work: Work,
  session: Session,
  { variables }: ServerContext,
  { name, text }: JobSource,
  { fresh, reload }: CheckSettings,
): Promise<CheckedJob> {
  const pipeline = await pipelineOf(session, text, { defaultName: name, variables });
  const tables = await (await import('../../ingest/verify/source.ts')).probeSource(work, pipeline);
  const copies = (tables ?? []).map(
    (table) =>
      `copy ${labelOf(table)} to ${pipeline
        .destinations(table)
        .map((each) => labelOf(each.table))
        .join(' and ')}`,
  );
  const unlisted = copies.splice(MAX_LISTED_TABLES).length;
  const plan = [
    ...copies,
    ...(unlisted > 0 ? [`copy ${unlisted} more tables`] : []),
    `follow the changes from ${pipeline.origin.type}`,
    keeping(pipeline.name),
    ...((tables && pipeline.unusedRules?.(tables)) ?? []).map((warning) => `note that ${warning}`),
  ];
  const definition = { ...pipeline, ...syncJob(pipeline, reload) };
  const mismatches = fresh ? [] : await mismatchesOf(definition, definition.store ?? session.tableContext.store);
  return { plan, checkpoints: [pipeline.name], mismatches };
}
