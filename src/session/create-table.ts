import type { CatalogTable, Creation } from '../catalog/catalog.ts';
import { compileQuery } from '../sql/compile.ts';
import type { CreateTable, Distribution, Query } from '../sql/parse/ast.ts';
import { checkOptions } from '../table/options/known.ts';
import type { TableDefinition } from '../table/schema/definition.ts';
import { bucketOptions } from '../table/table.ts';
import { invalid } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
import { columnOf, completeDefinition, watermarkOf } from './columns.ts';
import { mergeLike } from './create-like.ts';
import { DONE, type Outcome } from './outcome.ts';
import { withQueryColumns } from './query-columns.ts';
import { kindOf, openFound, resolve } from './resolve.ts';
import { beginRun, type Run } from './run.ts';
import { type FullName, nameText, type Session } from './session.ts';
import { destinationIn, type Insertion, needJob, prepareInserts } from './writes.ts';

export async function createTable(run: Run, statement: CreateTable): Promise<Outcome> {
  const { session } = run;
  const { mode, query, temporary, ifNotExists } = statement;
  const name = session.qualify(statement.name);
  const existing = temporary ? session.temporaryObjects.get(name) : await session.findStored(name);
  if (existing && mode === 'create' && ifNotExists) {
    // Flink creates the table if it must, and inserts either way.
    return query ? (await prepareInserts(run, [await insertionOf(run, statement, query)])).run() : DONE;
  }
  if (existing && (mode === 'create' || existing.kind === 'view')) throw alreadyExists(name);
  if (!existing && mode === 'replace') throw await session.missing('table', name);

  const definition = await completeDefinition(run, await declaredDefinition(run, statement));
  const fitted = query && (await insertionOf(run, statement, query));
  const isJob = query !== undefined && (await needJob(run, [query]));
  let outcome = DONE;
  const fill =
    fitted &&
    (async (table: CatalogTable): Promise<void> => {
      const into = table.kind === 'paimon' ? table : await openFound(session, { base: name }, table, {});
      const writes = await prepareInserts(run, [fitted], { ...(await destinationIn(run, name, into)), created: into });
      // A job is only checked here, and starts once the table is in its place.
      if (!isJob) outcome = await writes.run();
    });
  if (temporary) {
    if (definition.options.connector === 'paimon') checkOptions(definition.options);
    await fill?.({ kind: 'connector', definition });
    session.temporaryObjects.set(name, { kind: 'connector', definition });
  } else if (!(await createStored(session, name, definition, fill, mode !== 'create')) && (!ifNotExists || query)) {
    throw alreadyExists(name);
  }
  if (!isJob) return outcome;
  // The table is empty, whatever an earlier job of this name has read.
  const script = { ...run.script, jobOptions: { ...run.script.jobOptions, fresh: true } };
  return (await prepareInserts(beginRun(session, run.work, script), [fitted!])).run();
}

/** The query fills the columns of its own names, if the statement declares others beside them. */
async function insertionOf(run: Run, { name, columns: declared }: CreateTable, query: Query): Promise<Insertion> {
  const { at } = name;
  const fields = declared.length > 0 ? (await compileQuery(run.work, query, run)).fields : undefined;
  return {
    target: { kind: 'table', at, name, options: {}, asOf: undefined, alias: undefined },
    query,
    columns: fields?.map((field) => ({ name: field.name, at })),
    overwrite: false,
    partition: [],
  };
}

/** False if the name is taken. */
export async function createStored(
  session: Session,
  name: FullName,
  definition: TableDefinition,
  fill?: Creation['fill'],
  replace = false,
): Promise<boolean> {
  requirePlainName(name);
  const catalog = await session.catalogWith(name);
  return catalog.createTable(name, definition, { fill, replace });
}

export function requirePlainName({ name }: FullName): void {
  if (name.includes('$')) throw invalid(`'${name}' cannot be a new name, as '$' marks system tables and branches`);
}

export function alreadyExists(name: FullName): Error {
  return invalid(`a table or view '${nameText(name)}' already exists; drop it, or choose another name`);
}

async function declaredDefinition(run: Run, statement: CreateTable): Promise<TableDefinition> {
  const { primaryKey, watermark, like, query } = statement;
  const columns = await Promise.all(statement.columns.map((column) => columnOf(run, column)));
  const own = {
    columns,
    primaryKey: primaryKey?.columns.map(({ name }) => name) ?? [],
    constraintName: primaryKey?.name,
    partitionKeys: statement.partitionedBy.map(({ name }) => name),
    watermark: watermark && watermarkOf(watermark),
    comment: statement.comment,
    options: { ...distributionOptions(statement.distribution), ...statement.options },
  };
  if (query) {
    const catalog = statement.temporary
      ? undefined
      : await run.session.catalogWith(run.session.qualify(statement.name));
    return withQueryColumns(run, own, query, catalog?.type === 'paimon' ? catalog.options : undefined);
  }
  if (!like) return own;
  const name = run.session.qualify(like.table);
  const found = await run.session.find(name);
  const base = found?.kind === 'connector' ? found : await resolve(run.session, name);
  if (base.kind === 'connector' || (base.kind === 'paimon' && base.system === undefined)) {
    return mergeLike(base.definition, own, like.options);
  }
  throw invalid(`LIKE copies a table, but ${nameText(name)} is ${kindOf(base)}`, { position: like.table.at });
}

export function distributionOptions(distribution: Distribution | undefined): Options {
  if (!distribution) return {};
  const { buckets, columns } = distribution;
  return {
    ...(buckets !== undefined && { [bucketOptions.bucket.key]: String(buckets) }),
    ...(columns.length > 0 && { [bucketOptions.bucketKey.key]: columns.map(({ name }) => name).join(',') }),
  };
}
