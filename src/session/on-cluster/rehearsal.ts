// Before a script runs on a cluster, it is tried without effect, here and then by Flink's planner, so that what Flink
// lacks is refused before anything starts.

import { foreseeJob, rehearseJob } from '../../cluster/admission.ts';
import { FlinkRefusal } from '../../cluster/failure.ts';
import { Gateway } from '../../cluster/gateway.ts';
import { StandIns } from '../../cluster/stand-ins.ts';
import type { Work } from '../../engine/work.ts';
import type { Submission } from '../../jobs/hand-over.ts';
import { Meter } from '../../jobs/meter.ts';
import type { JobOptions } from '../../jobs/status.ts';
import type { Statement } from '../../sql/parse/ast.ts';
import { LochanError } from '../../types/errors.ts';
import { overriding } from '../access/overriding.ts';
import { execute, runsOnCluster } from '../execute.ts';
import { beginRun, beginScript, type ScriptRun } from '../run.ts';
import type { Session } from '../session.ts';
import { Drafts, type RehearsedScript } from './drafts.ts';

const DECLARES = /^(set|reset|use|create|sync)/;
const HAS_NO_EFFECT = /^(set|reset|use|show|describe|explain)/;

/** Something that the cluster is asked about a statement. */
interface Trial {
  readonly statement: Statement;
  run(): Promise<unknown>;
}

/** Other mistakes are left to the real run, which meets them in their turn. */
export async function rehearse(
  real: Session,
  statements: Iterable<Statement>,
  { on, signal, once, fresh, reload }: JobOptions,
  manner: Partial<ScriptRun> = {},
): Promise<void> {
  const gateway = new Gateway(on!, real.tableContext.environment);
  real.access.requireCluster(on!);
  const script = { ...beginScript({ on, once, fresh, reload }), ...manner };
  const task = async (work: Work): Promise<void> => {
    const standIns = new StandIns(gateway);
    const trials = await tryHere(real, work, statements, script, gateway, new Drafts(real, work, standIns));
    await gateway.check();
    if (trials.length > 0) work.defer(() => standIns.remove());
    for (const { statement, run } of trials)
      await run().catch((error) => Promise.reject(real.presentError(error, statement.at)));
  };
  await real.engine.withWork(task, { signal });
}

async function tryHere(
  real: Session,
  work: Work,
  statements: Iterable<Statement>,
  base: ScriptRun,
  gateway: Gateway,
  drafts: Drafts,
): Promise<Trial[]> {
  const trials: Trial[] = [];
  let asked: Trial['run'][] = [];
  // Other failures may come from what the statements before have yet to write.
  const explain = (submission: Submission): Promise<string> =>
    gateway.explain(submission, work.signal).catch((error) => {
      work.signal.throwIfAborted();
      return error instanceof FlinkRefusal ? Promise.reject(error) : '';
    });
  const script: RehearsedScript = {
    ...base,
    rehearsal: true,
    drafts,
    plan: (submission) => asked.push(() => explain(submission)),
  };
  const jobs = overriding(real.jobs, {
    active: [],
    async start(definition, options) {
      await rehearseJob(work, definition, options);
      asked.push(() => foreseeJob(work, definition, options, real.tableContext.store, explain));
      const done = Promise.resolve();
      return { status: new Meter(definition.name, gateway.environment, undefined).status, done, stop: () => done };
    },
  });
  const session = real.fork({}, { jobs, catalogs: drafts.catalogs });
  session.continueFrom(real);
  // Flink plans the first statement that acts when its turn comes, which is early enough.
  let hasActed = false;
  for (const statement of upToMistake(statements)) {
    asked = [];
    drafts.beginStatement();
    if (DECLARES.test(statement.kind) || runsOnCluster(statement)) {
      await execute(beginRun(session, work, script), statement).then(
        () => drafts.take(statement),
        (error) => {
          // A refusal without a place is about a table.
          if (isRefusal(error) && (error.position || !drafts.isInDoubt)) throw real.presentError(error, statement.at);
        },
      );
    } else drafts.leaveOut(session, statement);
    // A copy of whole tables cannot be planned before it has made them.
    if (hasActed && !drafts.isInDoubt && statement.kind !== 'sync')
      trials.push(...asked.map((run) => ({ statement, run })));
    hasActed ||= !HAS_NO_EFFECT.test(statement.kind);
  }
  return trials;
}

const isRefusal = (error: unknown): error is LochanError =>
  error instanceof LochanError && error.kind === 'unsupported';

function* upToMistake(statements: Iterable<Statement>): Iterable<Statement> {
  try {
    yield* statements;
  } catch (error) {
    if (isRefusal(error)) throw error;
  }
}
