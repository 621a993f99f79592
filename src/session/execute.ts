import { compileQuery } from '../sql/compile.ts';
import type { Statement, StatementOf } from '../sql/parse/ast.ts';
import { invalid } from '../types/errors.ts';
import { maskOptions } from '../types/secrecy.ts';
import { onlyReads } from './access/read-only.ts';
import { runAlterTable } from './alter-table.ts';
import { bindCall } from './call.ts';
import { createTable } from './create-table.ts';
import {
  alterCatalog,
  alterDatabase,
  createCatalog,
  createDatabase,
  dropCatalog,
  dropDatabase,
  useCatalog,
  useDatabase,
} from './databases.ts';
import { describe, showCreate, sortedEntries } from './describe.ts';
import { dropTableOrView } from './drop-table.ts';
import { defineFunction, dropFunction } from './functions.ts';
import { prepareModification, truncate } from './modifications.ts';
import { DONE, type Outcome, textColumn, textRows } from './outcome.ts';
import { showPartitions } from './partitions.ts';
import { clusterOf, type Run } from './run.ts';
import { show } from './show.ts';
import { notInStreamingMode } from './sources.ts';
import { alterView, createView } from './views.ts';
import { inOneGo, prepareInserts, type Writes } from './writes.ts';

const BATCH_ONLY: readonly Statement['kind'][] = ['update', 'delete', 'merge', 'truncate'];

/** If the script has one. So do the rows of CREATE TABLE AS, whose table is made here. */
export function runsOnCluster(statement: Statement): boolean {
  if (statement.kind === 'call') return /^compact(_database)?$/i.test(statement.procedure.parts.at(-1)!);
  return /^(query|insert|statementSet|update|delete|merge)$/.test(statement.kind);
}

function requireMode({ streaming }: Run, { kind }: Statement): void {
  if (streaming && BATCH_ONLY.includes(kind)) throw notInStreamingMode(`a streaming ${kind.toUpperCase()}`);
}

export async function execute(run: Run, statement: Statement): Promise<Outcome> {
  run.work.signal.throwIfAborted();
  if (!onlyReads(statement)) run.session.access.requireWritable('run a statement that changes something');
  requireMode(run, statement);
  return (await dispatch(run, statement)) ?? DONE;
}

// biome-ignore lint/suspicious/noConfusingVoidType: a statement without a result returns nothing
async function dispatch(run: Run, statement: Statement): Promise<Outcome | void> {
  const { session } = run;
  const cluster = runsOnCluster(statement) ? await clusterOf(run) : undefined;
  switch (statement.kind) {
    case 'query': {
      if (cluster) return cluster.clusterQuery(run, statement.query);
      if (run.streaming) return (await import('./streaming.ts')).streamQuery(run, statement.query);
      const compiled = await compileQuery(run.work, statement.query, run);
      return { kind: 'relation', fields: compiled.fields, relation: await compiled.rows() };
    }
    case 'insert':
    case 'update':
    case 'delete':
    case 'merge':
    case 'statementSet':
      return (await prepareWrites(run, statement)).run();
    case 'truncate':
      return truncate(run, statement.table);
    case 'explain':
      return textColumn('result', [session.secrets.mask(await explain(run, statement.statement))]);
    case 'call': {
      const call = await bindCall(run, statement, execute);
      return cluster ? cluster.clusterCall(run, statement, await call.targets()) : call.run();
    }
    case 'createCatalog':
      return createCatalog(session, statement);
    case 'alterCatalog':
      return alterCatalog(session, statement);
    case 'dropCatalog':
      return dropCatalog(session, statement);
    case 'useCatalog':
      return useCatalog(session, statement.name);
    case 'createDatabase':
      return createDatabase(session, statement);
    case 'alterDatabase':
      return alterDatabase(session, statement);
    case 'dropDatabase':
      return dropDatabase(session, statement);
    case 'useDatabase':
      return useDatabase(session, statement.name);
    case 'createTable':
      return createTable(run, statement);
    case 'sync':
      return (await import('./sync.ts')).runSync(run, statement.parts);
    case 'alterTable':
      return runAlterTable(run, statement);
    case 'createView':
      return createView(run, statement);
    case 'alterView':
      return alterView(run, statement);
    case 'dropTable':
    case 'dropView':
      return dropTableOrView(session, statement);
    case 'createFunction':
    case 'alterFunction':
      return defineFunction(session, statement);
    case 'dropFunction':
      return dropFunction(session, statement);
    case 'set':
      if (statement.setting) return session.settings.set(statement.setting.key, statement.setting.value);
      return textRows(['key', 'value'], sortedEntries(maskOptions(session.settings.values)));
    case 'reset':
      return session.settings.reset(statement.key);
    case 'stopJob':
      return session.jobs.stop(statement.name);
    case 'show':
      return show(run, statement);
    case 'showCurrent':
      return textColumn(`current ${statement.object} name`, [session.current[statement.object]]);
    case 'showCreate':
      return showCreate(run, statement);
    case 'showPartitions':
      return showPartitions(run, statement);
    case 'describe':
      return describe(run, statement);
  }
}

type Writing = StatementOf<'insert' | 'update' | 'delete' | 'merge' | 'statementSet'>;

async function prepareWrites(run: Run, statement: Writing): Promise<Writes> {
  if (statement.kind === 'insert' || statement.kind === 'statementSet')
    return prepareInserts(run, statement.kind === 'insert' ? [statement] : statement.inserts);
  const prepared = await prepareModification(run, statement);
  return (await clusterOf(run))?.clusterModification(run, statement) ?? inOneGo([prepared]);
}

async function explain(run: Run, statement: Statement): Promise<string> {
  requireMode(run, statement);
  switch (statement.kind) {
    case 'insert':
    case 'update':
    case 'delete':
    case 'merge':
    case 'statementSet':
      return (await prepareWrites(run, statement)).explain();
    default: {
      const query = statement.kind === 'query' || statement.kind === 'createTable' ? statement.query : undefined;
      if (!query) throw invalid('EXPLAIN takes a query, or a statement that writes rows');
      const cluster = await clusterOf(run);
      if (cluster) return (await cluster.translateQuery(run, query)).submission.statement;
      if (run.streaming) return (await import('./streaming.ts')).explainStreamQuery(run, query);
      return (await compileQuery(run.work, query, run)).explain();
    }
  }
}
