import type { View } from '../catalog/catalog.ts';
import { encodeField } from '../format/type-json.ts';
import { compileQuery } from '../sql/compile.ts';
import type { Names } from '../sql/context.ts';
import type { CreateView, StatementOf, StoredQuery } from '../sql/parse/ast.ts';
import { recordingColumns } from '../sql/view-columns.ts';
import { assignIds, withoutIds } from '../table/schema/field-ids.ts';
import type { Field } from '../types/data-type.ts';
import { hasKind, invalid } from '../types/errors.ts';
import { alreadyExists, requirePlainName } from './create-table.ts';
import { DONE, type Outcome } from './outcome.ts';
import type { Run } from './run.ts';
import { type FullName, nameText, pathOf } from './session.ts';

export async function createView(run: Run, statement: CreateView): Promise<Outcome> {
  const { session } = run;
  const name = session.qualify(statement.name);
  const existing = statement.temporary ? session.temporaryObjects.get(name) : await session.findStored(name);
  if (existing && statement.ifNotExists) return DONE;
  if (existing && !(statement.orReplace && existing.kind === 'view')) throw alreadyExists(name);
  const columnNames = statement.columns?.map((column) => column.name);
  const view = { ...(await defineView(run, name, statement, columnNames)), comment: statement.comment };
  if (statement.temporary) {
    session.temporaryObjects.set(name, view);
    return DONE;
  }
  requirePlainName(name);
  const views = (await session.catalogWith(name)).views(name.database);
  if (statement.orReplace) await views.replace(name.name, view);
  else if (!(await views.create(name.name, view)) && !statement.ifNotExists) throw alreadyExists(name);
  return DONE;
}

export async function alterView(run: Run, { name: written, change }: StatementOf<'alterView'>): Promise<Outcome> {
  const { session } = run;
  const name = session.qualify(written);
  const view = await session.find(name);
  if (!view) throw await session.missing('view', name);
  if (view.kind !== 'view') throw invalid(`${nameText(name)} is a table; use ALTER TABLE`);
  if (session.temporaryObjects.get(name)) throw invalid(`${nameText(name)} is temporary; drop it and create it again`);
  const views = (await session.catalogWith(name)).views(name.database);
  if (change.kind === 'query') {
    await views.replace(name.name, { ...(await defineView(run, name, change, undefined)), comment: view.comment });
    return DONE;
  }
  const to = session.qualify(change.to, name);
  if (to.catalog !== name.catalog) throw invalid('a view cannot move to another catalog');
  requirePlainName(to);
  const target = (await session.catalogWith(to)).views(to.database);
  if ((await session.findStored(to)) || !(await target.create(to.name, view))) throw alreadyExists(to);
  await views.delete(name.name);
  return DONE;
}

async function defineView(
  run: Run,
  name: FullName,
  { query, queryText }: StoredQuery,
  declaredNames: readonly string[] | undefined,
): Promise<View> {
  const { catalog, database } = run.session.current;
  const { names, viewed } = recordingColumns(avoiding(run.names, name));
  const { fields } = await compileQuery(run.work, query, { ...run, names });
  const columnNames = declaredNames ?? fields.map((field) => field.name);
  if (columnNames.length !== fields.length) {
    throw invalid(`the view names ${columnNames.length} columns, but its query has ${fields.length}`);
  }
  if (new Set(columnNames).size < columnNames.length) throw invalid('each column of a view needs a name of its own');
  return {
    kind: 'view',
    queryText,
    viewed,
    columnNames,
    fields: sharedFields(fields.map(({ type }, i) => ({ name: columnNames[i]!, type }))),
    scope: { catalog: catalog === name.catalog ? undefined : catalog, database },
  };
}

/** See `View.fields`. */
export function sharedFields(fields: readonly Field[]): object[] | undefined {
  try {
    return assignIds(withoutIds(fields), -1).fields.map(encodeField);
  } catch (error) {
    if (hasKind(error, 'unsupported')) return undefined;
    throw error;
  }
}

/** Names are looked up on each use, so a view that reads its own name would read itself. */
function avoiding(names: Names, view: FullName): Names {
  return {
    ...names,
    async relation(name, request) {
      const relation = await names.relation(name, request);
      if (relation.path.every((part, i) => part === pathOf(view)[i])) {
        throw invalid(`the view ${nameText(view)} cannot read a table or view of its own name`, { position: name.at });
      }
      return relation.kind === 'view' ? { ...relation, names: avoiding(relation.names, view) } : relation;
    },
  };
}
