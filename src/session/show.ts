import { FUNCTION_NAMES } from '../sql/functions/registry.ts';
import type { Show } from '../sql/parse/ast.ts';
import { GLOBAL_TABLE_NAMES } from '../table/system/global.ts';
import { types } from '../types/data-type.ts';
import { isSystemDatabase } from './databases.ts';
import { describeColumns } from './describe.ts';
import { userFunctionNames } from './functions.ts';
import { type Outcome, textColumn, textRows } from './outcome.ts';
import { PROCEDURES } from './procedures/call.ts';
import type { Run } from './run.ts';
import type { Session } from './session.ts';

export async function show(run: Run, statement: Show): Promise<Outcome> {
  const matches = nameFilter(statement.like);
  switch (statement.objects) {
    case 'columns': {
      const described = await describeColumns(run, statement.within!);
      return { ...described, rows: described.rows.filter(([name]) => matches(name as string)) };
    }
    case 'fullModules': {
      const fields = [
        { name: 'module name', type: types.string },
        { name: 'used', type: types.boolean },
      ];
      return { kind: 'values', fields, rows: [['core', true]] };
    }
    case 'jobs':
      return showJobs(run.session, matches);
    default: {
      const [heading, names] = await listNames(run.session, statement.objects, statement.within);
      return textColumn(heading, names.filter(matches).sort());
    }
  }
}

/** Flink's columns. A job's name serves as its id. */
function showJobs({ jobs }: Session, matches: (name: string) => boolean): Outcome {
  return textRows(
    ['job id', 'job name', 'status', 'start time'],
    jobs.all.flatMap(({ job: { status }, startedAt }) =>
      matches(status.name)
        ? [[status.name, status.name, status.state.toUpperCase(), new Date(startedAt).toISOString()]]
        : [],
    ),
  );
}

export async function listNames(
  session: Session,
  objects: Exclude<Show['objects'], 'columns' | 'fullModules' | 'jobs'>,
  within?: Show['within'],
): Promise<[heading: string, names: readonly string[]]> {
  if (objects === 'catalogs') return ['catalog name', await session.catalogs.names()];
  if (objects === 'modules') return ['module name', ['core']];
  if (objects === 'jars') return ['jars', []];
  if (objects === 'databases') {
    const catalog = await session.catalogs.get(within ? within.parts.join('.') : session.current.catalog);
    return ['database name', await catalog.databases()];
  }
  const scope = within ? session.qualifyDatabase(within) : session.current;
  const isSystem = await isSystemDatabase(session, scope);
  const catalog = await (isSystem ? session.catalogs.get(scope.catalog) : session.catalogWith(scope));
  switch (objects) {
    case 'tables':
      return ['table name', isSystem ? GLOBAL_TABLE_NAMES : await session.objectNames(scope)];
    case 'views': {
      const temporary = session.temporaryObjects.namesIn(scope, ({ kind }) => kind === 'view');
      return ['view name', [...new Set([...temporary, ...(await catalog.views(scope.database).names())])]];
    }
    case 'procedures':
      return ['procedure name', isSystem ? PROCEDURES.map(({ name }) => name) : []];
    default: {
      const builtIn = objects === 'functions' ? FUNCTION_NAMES : [];
      return ['function name', [...builtIn, ...(await userFunctionNames(session, scope))]];
    }
  }
}

function nameFilter(like: Show['like']): (name: string) => boolean {
  if (!like) return () => true;
  const fold = (text: string): string[] => [...(like.ignoreCase ? text.toLowerCase() : text)];
  const pattern = fold(like.pattern).join('').match(/\\.|./gsu) ?? [];
  return (name) => {
    const letters = fold(name);
    // Which beginnings of the name the pattern so far matches. A regular expression could backtrack for ever.
    let reached = [true, ...letters.map(() => false)];
    for (const part of pattern) {
      const [before, first] = [reached, reached.indexOf(true)];
      reached = before.map((_, i) =>
        part === '%'
          ? first >= 0 && i >= first
          : i > 0 && before[i - 1]! && (part === '_' || part.replace(/^\\(?=.)/, '') === letters[i - 1]),
      );
    }
    return reached.at(-1) !== like.negated;
  };
}
