// Before a script runs on a cluster, it is tried without effect, so that what Flink lacks is refused before anything starts.
import { Gateway } from '../../cluster/gateway.ts';
import { rehearseJob } from '../../cluster/job.ts';
import type { Work } from '../../engine/work.ts';
import { Meter } from '../../jobs/meter.ts';
import type { JobOptions } from '../../jobs/status.ts';
import type { Statement } from '../../sql/parse/ast.ts';
import { LochanError } from '../../types/errors.ts';
import { overriding } from '../access/overriding.ts';
import { draftCatalogs } from '../draft-catalogs.ts';
import { execute, runsOnCluster } from '../execute.ts';
import type { Jobs } from '../jobs.ts';
import { beginRun, beginScript, type ScriptRun } from '../run.ts';
import type { Session } from '../session.ts';

const DECLARES = /^(set|reset|use|create|sync)/;
const CHANGES_TABLES = /^(alter|drop)/;

/** Other mistakes are left to the real run, which meets them in their turn. */
export async function rehearse(
  real: Session,
  statements: Iterable<Statement>,
  { on, signal, once, reload }: JobOptions,
  manner: Partial<ScriptRun> = {},
): Promise<void> {
  const gateway = new Gateway(on!, real.tableContext.environment);
  real.access.requireCluster(on!);
  const script = { ...beginScript({ on, once, reload }), ...manner, rehearsal: true };
  const task = async (work: Work): Promise<void> => {
    const session = real.fork(
      {},
      { jobs: idleJobs(real, work), catalogs: draftCatalogs(real.catalogs, real.connection.catalogs, work) },
    );
    session.continueFrom(real);
    let isStale = false;
    for (const statement of upToMistake(statements)) {
      isStale ||= CHANGES_TABLES.test(statement.kind);
      if (!DECLARES.test(statement.kind) && !runsOnCluster(statement)) continue;
      await execute(beginRun(session, work, script), statement).catch((error) => {
        // A refusal without a place is about a table, which a statement that was left out may have changed.
        if (isRefusal(error) && (error.position || !isStale)) throw real.presentError(error, statement.at);
      });
    }
  };
  await real.engine.withWork(task, { signal });
  await gateway.check();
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

/** They translate a job, and start none. */
function idleJobs({ jobs, tableContext: { environment } }: Session, work: Work): Jobs {
  return overriding(jobs, {
    active: [],
    async start(definition, options) {
      await rehearseJob(work, definition, options);
      const done = Promise.resolve();
      return { status: new Meter(definition.name, environment, undefined).status, done, stop: () => done };
    },
  });
}
