import type { Drop } from '../sql/parse/ast.ts';
import { invalid } from '../types/errors.ts';
import { DONE, type Outcome } from './outcome.ts';
import { nameText, type Session } from './session.ts';

export async function dropTableOrView(
  session: Session,
  { kind, name: written, temporary, ifExists }: Drop & { kind: 'dropTable' | 'dropView' },
): Promise<Outcome> {
  const name = session.qualify(written);
  const what = kind === 'dropTable' ? 'table' : 'view';
  const hiding = session.temporaryObjects.get(name);
  const isMeant = (object: { kind: string } | undefined): boolean =>
    object !== undefined && (object.kind === 'view') === (what === 'view');
  if (temporary) {
    if (isMeant(hiding)) session.temporaryObjects.delete(name);
    else if (!ifExists) throw invalid(`there is no temporary ${what} '${nameText(name)}'`);
    return DONE;
  }
  if (isMeant(hiding))
    throw invalid(`${nameText(name)} is a temporary ${what}; use DROP TEMPORARY ${what.toUpperCase()}`);
  if (name.name.includes('$')) throw invalid(`${nameText(name)} is part of another table, and cannot be dropped`);
  if (ifExists && !(await session.catalogs.has(name.catalog))) return DONE;
  const catalog = await session.catalogs.get(name.catalog);
  const dropped = await (what === 'table' ? catalog.dropTable(name) : catalog.views(name.database).delete(name.name));
  if (dropped || ifExists) return DONE;
  const other = await session.find(name);
  throw other
    ? invalid(`${nameText(name)} is no ${what}; use DROP ${what === 'table' ? 'VIEW' : 'TABLE'}`)
    : await session.missing(what, name);
}
