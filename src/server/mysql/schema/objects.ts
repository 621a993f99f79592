// The tables and views that information_schema describes.
import pLimit from 'p-limit';
import type { Work } from '../../../engine/work.ts';
import { allowedValues, mayMatch, type Predicate, rangeOfValue } from '../../../expr/predicate.ts';
import { fieldsOf } from '../../../session/columns.ts';
import { shapeOf } from '../../../session/describe.ts';
import { beginRun } from '../../../session/run.ts';
import { type FullName, pathOf } from '../../../session/session.ts';
import type { TableDefinition } from '../../../table/schema/definition.ts';
import type { Field } from '../../../types/data-type.ts';
import { LochanError } from '../../../types/errors.ts';
import type { Client } from '../client.ts';

export const INFORMATION_SCHEMA = 'information_schema';
/** MySQL has one catalog, of this name. Here it is the current one. */
export const OWN_CATALOG = 'def';
const OPENED_AT_ONCE = 16;

export interface SchemaObject extends FullName {
  /** `def`, or the name of another catalog that the query asked for. */
  readonly shownCatalog: string;
  readonly type: 'BASE TABLE' | 'VIEW' | 'SYSTEM VIEW';
}

export interface Shape extends TableDefinition {
  /** The columns with their types, computed ones too. */
  readonly fields: readonly Field[];
}

/** One query's look at a table of information_schema. */
export interface Look {
  readonly client: Client;
  readonly work: Work;
  readonly filter: Predicate;
  /** The place of a column in the table; -1 if it has none. */
  position(column: string): number;
  needs(column: string): boolean;
}

export async function describeObject(client: Client, work: Work, name: FullName): Promise<Shape> {
  const run = beginRun(client.lake.session, work);
  const definition = await shapeOf(run, { parts: pathOf(name), at: { line: 1, column: 1 } });
  return { ...definition, fields: await fieldsOf(run, definition.columns) };
}

const mayBe = ({ filter, position }: Look, column: string, value: string): boolean =>
  mayMatch(filter, (at) => (at === position(column) ? rangeOfValue(value) : undefined));
const asked = ({ filter, position }: Look, column: string): string[] | undefined =>
  allowedValues(filter, position(column))?.map(String);

/** Only databases that the filter allows are listed, and a table that it names is looked up without a listing. */
export async function objectsFor(look: Look): Promise<SchemaObject[]> {
  const { session } = look.client.lake;
  const [shownCatalog = OWN_CATALOG] = asked(look, 'TABLE_CATALOG') ?? [];
  const catalog = shownCatalog === OWN_CATALOG ? session.current.catalog : shownCatalog;
  if (!(await session.catalogs.has(catalog))) return [];
  const opened = await session.catalogs.get(catalog);
  const named = asked(look, 'TABLE_NAME');

  const objectsIn = async (database: string): Promise<SchemaObject[]> => {
    const scope = { catalog, database };
    const object = (name: string, type: SchemaObject['type']): SchemaObject => ({ ...scope, shownCatalog, name, type });
    if (database === INFORMATION_SCHEMA)
      return (named ?? look.client.schemaTableNames).flatMap((name) =>
        session.builtInTable({ ...scope, name }) ? object(name, 'SYSTEM VIEW') : [],
      );
    const views = new Set([
      ...(await opened.views(database).names()),
      ...session.temporaryObjects.namesIn(scope, ({ kind }) => kind === 'view'),
    ]);
    const exists = async (name: string): Promise<string[]> =>
      (await describeObject(look.client, look.work, { ...scope, name }).then(
        () => true,
        () => views.has(name),
      ))
        ? [name]
        : [];
    const names = named
      ? (await Promise.all([...new Set(named)].map(exists))).flat()
      : await session.objectNames(scope);
    return names
      .filter((name) => mayBe(look, 'TABLE_NAME', name))
      .map((name) => object(name, views.has(name) ? 'VIEW' : 'BASE TABLE'));
  };
  const databases = [INFORMATION_SCHEMA, ...(await opened.databases())].filter((name) =>
    mayBe(look, 'TABLE_SCHEMA', name),
  );
  return (await Promise.all(databases.map(objectsIn))).flat();
}

/** As in MySQL, an object that cannot be opened is left out with a warning. */
export async function describedFor(
  look: Look,
  objects: readonly SchemaObject[],
): Promise<(SchemaObject & { shape?: Shape })[]> {
  const limit = pLimit(OPENED_AT_ONCE);
  const describe = async (object: SchemaObject): Promise<SchemaObject & { shape?: Shape }> => {
    look.work.signal.throwIfAborted();
    try {
      return { ...object, shape: await describeObject(look.client, look.work, object) };
    } catch (error) {
      if (!(error instanceof LochanError) || ['cancelled', 'unavailable', 'internal'].includes(error.kind)) throw error;
      look.client.diagnose('Warning', look.client.lake.session.presentError(error));
      return object;
    }
  };
  return Promise.all(objects.map((object) => limit(describe, object)));
}
