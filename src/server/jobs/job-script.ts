// A job's SQL. It runs again at each start, so it may hold only what can be repeated.
import type { JobOptions } from '../../jobs/status.ts';
import { execute } from '../../session/execute.ts';
import { beginRun, beginScript, type Run } from '../../session/run.ts';
import type { Session } from '../../session/session.ts';
import { sessionSettings } from '../../session/settings.ts';
import { needJob } from '../../session/writes.ts';
import type { Query, Statement } from '../../sql/parse/ast.ts';
import { parseScript } from '../../sql/parse/parse.ts';
import { invalid } from '../../types/errors.ts';
import type { JobSource } from '../api/types.ts';

const { mode, jobName } = sessionSettings;

export interface ScriptSettings extends Pick<JobOptions, 'signal' | 'reload'> {
  readonly variables: Readonly<Record<string, string>>;
  /** An earlier run may have made what the script creates, so each CREATE counts as IF NOT EXISTS. */
  readonly isRepeat: boolean;
  /** Is told of each statement, as it is about to run. */
  readonly before?: (run: Run, statement: Statement) => Promise<void>;
}

/** Its statements start their jobs through the session, the first under the job's name and the others as `name#2`, …. */
export async function runJobScript(
  session: Session,
  { name, text, on }: JobSource,
  settings: ScriptSettings,
): Promise<void> {
  const { signal, reload, isRepeat, before } = settings;
  const variables = new Map(Object.entries(settings.variables));
  const script = beginScript({ signal, reload, on });
  if (on !== undefined) session.access.requireCluster(on);
  session.settings.set(mode.key, 'streaming');
  for (const written of parseScript(text, { variable: (variable) => variables.get(variable) })) {
    const statement = isRepeat ? ifAbsent(written) : written;
    const isNamed = statement.kind === 'set' || jobName.isSet(session.settings.values);
    const { size } = script.jobNames;
    if (!isNamed) session.settings.set(jobName.key, size === 0 ? name : `${name}#${size + 1}`);
    await session.engine
      .withWork(
        async (work) => {
          const run = beginRun(session, work, script);
          await requireRepeatable(run, statement);
          await before?.(run, statement);
          await execute(run, statement);
        },
        { signal },
      )
      .catch((error) => Promise.reject(session.presentError(error, statement.at)));
    if (!isNamed) session.settings.reset(jobName.key);
  }
  if (script.jobNames.size > 0) return;
  throw invalid('the script starts no job; it needs a streaming INSERT, or a CREATE TABLE or DATABASE … AS', {
    position: { line: 1, column: 1 },
  });
}

function ifAbsent(statement: Statement): Statement {
  if (statement.kind === 'sync')
    return { ...statement, parts: statement.parts.map((part) => ({ ...part, ifNotExists: true })) };
  const isReplacing = statement.kind === 'createView' && statement.orReplace;
  return 'ifNotExists' in statement && !isReplacing ? { ...statement, ifNotExists: true } : statement;
}

const repeated = (what: string, remedy = 'run it once in the SQL editor'): Error =>
  invalid(`a job's script runs again at each start, so it cannot hold ${what}; ${remedy}`);

async function requireRepeatable(run: Run, statement: Statement): Promise<void> {
  const requireJob = async (queries: readonly Query[]): Promise<void> => {
    if (!run.streaming) throw repeated('a write in batch mode', `leave '${mode.key}' as 'streaming'`);
    if (!(await needJob(run, queries))) throw repeated('a write that reads no stream');
  };
  switch (statement.kind) {
    case 'set':
    case 'reset':
    case 'useCatalog':
    case 'useDatabase':
    case 'createCatalog':
    case 'createDatabase':
    case 'createView':
    case 'createFunction':
    case 'sync':
      return;
    case 'insert':
      return requireJob([statement.query]);
    case 'statementSet':
      return requireJob(statement.inserts.map(({ query }) => query));
    case 'createTable':
      if (statement.mode !== 'create') throw repeated('a statement that replaces a table');
      if (!statement.query) return;
      if (statement.temporary) throw repeated('CREATE TEMPORARY TABLE … AS', 'declare the table, and INSERT into it');
      return requireJob([statement.query]);
    case 'query':
      throw repeated('a query', 'send its rows to a table with INSERT INTO');
    default:
      throw repeated(`this ${/^\w+/.exec(statement.text)?.[0].toUpperCase()} statement`);
  }
}
