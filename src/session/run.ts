import type { Work } from '../engine/work.ts';
import type { JobOptions } from '../jobs/status.ts';
import type { CompileContext, Names } from '../sql/context.ts';
import { findFunction } from './functions.ts';
import type { Scope, Session } from './session.ts';
import { readRelation } from './sources.ts';

/** What the statements of one script share. */
export interface ScriptRun extends Pick<CompileContext, 'looseTypes'> {
  readonly jobOptions: JobOptions;
  /** Of the jobs that it has started. */
  readonly jobNames: Set<string>;
  /** They are translated for a cluster, and not sent to it. */
  readonly rehearsal?: boolean | undefined;
  /** They run in this mode, whatever the session's. */
  readonly mode?: 'batch' | 'streaming' | undefined;
}

export const beginScript = (jobOptions: JobOptions = {}): ScriptRun => ({ jobOptions, jobNames: new Set() });

/** One statement's view of its session. */
export interface Run extends CompileContext {
  readonly session: Session;
  readonly work: Work;
  readonly script: ScriptRun;
  readonly streaming: boolean;
  namesIn(scope: Scope): Names;
}

/** Loaded on first use. Undefined unless the script runs on a cluster. */
export async function clusterOf({ script }: Run): Promise<typeof import('./on-cluster/statements.ts') | undefined> {
  return script.jobOptions.on === undefined ? undefined : import('./on-cluster/statements.ts');
}

export function beginRun(session: Session, work: Work, script = beginScript()): Run {
  const namesIn = (scope: Scope): Names => ({
    relation: (name, request) => readRelation(run, session.qualify(name, scope), request),
    function: (name) => findFunction(session, name, scope),
  });
  const run: Run = {
    session,
    work,
    script,
    streaming: script.mode ? script.mode === 'streaming' : session.settings.streaming,
    namesIn,
    names: namesIn(session.current),
    database: session.current.database,
    now: session.tableContext.environment.now(),
    looseTypes: script.looseTypes,
    settings: session.settings.values,
    get timeZone() {
      return session.settings.timeZone;
    },
  };
  return run;
}
