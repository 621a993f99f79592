// What one CTAS or CDAS statement captures, and where each table goes.
import type { TableId } from '../connectors/capture.ts';
import { namesShards, SHARD_COLUMNS, SourceCatalog } from '../connectors/source-catalog.ts';
import { schemaPolicy } from '../ingest/schema/policy.ts';
import type { Destination } from '../ingest/sync.ts';
import { wholeNameRegex } from '../ingest/table-pattern.ts';
import { METADATA, type ProjectionItem, type Transform } from '../ingest/transform/transform.ts';
import { rethrowAt } from '../sql/bind/resolve-names.ts';
import type { Expression, PlacedColumn, SyncPart } from '../sql/parse/ast.ts';
import { checkOptions } from '../table/options/known.ts';
import { requireStorable } from '../table/schema/validate.ts';
import { invalid } from '../types/errors.ts';
import { option, optionTypes, withoutOptions } from '../types/options.ts';
import { alreadyExists, distributionOptions, requirePlainName } from './create-table.ts';
import type { Run } from './run.ts';
import type { FullName } from './session.ts';

export const syncOptions = {
  normalizesTypes: option(optionTypes.boolean, {
    key: 'enableTypeNormalization',
    default: 'false',
    description: 'Store all integers as BIGINT, FLOAT as DOUBLE, and all text as STRING.',
  }),
  schemaChanges: option(optionTypes.boolean, {
    key: 'schema-change.enabled',
    default: 'true',
    description:
      "In the source's OPTIONS: false keeps the tables and columns that the job begins with, as a cluster needs.",
  }),
};

export interface SyncRule {
  readonly part: SyncPart;
  readonly source: { readonly name: string; readonly catalog: SourceCatalog };
  /** The full name of the table or database that it fills. */
  readonly target: string;
  readonly transform: Transform;
  /** Undefined for a table that it does not capture. */
  destination(table: TableId): Destination | undefined;
  /** What is checked and made only at the job's first start. */
  begin(): Promise<void>;
}

const ORIGIN = { [SHARD_COLUMNS.database]: '__schema_name__', [SHARD_COLUMNS.table]: '__table_name__' };

function matcher(pattern: string): (name: string) => boolean {
  const { script } = wholeNameRegex(pattern);
  return (name) => name.search(script) === 0;
}

const nameMatcher = (text: string): ((name: string) => boolean) =>
  namesShards(text) ? matcher(text) : (name) => name === text;

export async function syncRule(run: Run, part: SyncPart): Promise<SyncRule> {
  const { session } = run;
  const isTable = part.kind === 'table';
  const [from, to]: Partial<FullName>[] = [part.source, part.name].map((name) =>
    isTable ? session.qualify(name) : session.qualifyDatabase(name),
  );
  const [source, target] = [from as FullName, to as FullName];
  const catalog = await session.catalogs.get(source.catalog).catch((error) => rethrowAt(error, part.source.at));
  if (!(catalog instanceof SourceCatalog)) {
    const remedy = isTable ? '; to copy another table, write AS SELECT * FROM …' : '';
    throw invalid(
      `AS ${part.kind.toUpperCase()} reads a MySQL or Kafka catalog, which '${source.catalog}' is not${remedy}`,
      { position: part.source.at },
    );
  }
  const sink = isTable ? await session.catalogWith(target) : await session.catalogs.get(target.catalog);
  if (sink.type !== 'paimon')
    throw invalid(`AS ${part.kind.toUpperCase()} fills a Paimon catalog, which '${target.catalog}' is not`);
  if (isTable) requirePlainName(target);

  const stated = isTable ? { ...distributionOptions(part.distribution), ...part.options } : part.options;
  const options = withoutOptions(stated, [syncOptions.normalizesTypes.key]);
  checkOptions(options);
  requireStorable(options);
  const mergesShards = namesShards(source.database) || (isTable && namesShards(source.name));
  const transform = transformOf(part, mergesShards);
  // Kafka's types are inferred, so a later message may well call for another family.
  const policy = {
    ...schemaPolicy(syncOptions.schemaChanges.read(part.hint) ? 'LENIENT' : 'IGNORE'),
    onlyWidens: catalog.type === 'mysql' || transform.normalizesTypes === true,
  };
  const inDatabase = nameMatcher(source.database);
  const wanted = isTable ? nameMatcher(source.name) : matcher(part.including ?? '.*');
  const unwanted = !isTable && part.excluding !== undefined ? matcher(part.excluding) : undefined;
  return {
    part,
    source: { name: source.catalog, catalog },
    target: [target.catalog, target.database, ...(isTable ? [target.name] : [])].join('.'),
    transform,
    destination({ database, name }) {
      if (!inDatabase(database) || !wanted(name) || unwanted?.(name)) return undefined;
      const shared = { table: { ...target, name: isTable ? target.name : name }, transform, policy };
      if (!isTable) return { ...shared, partitionKeys: [], sharedOptions: options, options: {} };
      const partitionKeys = part.partitionedBy.map((column) => column.name);
      return { ...shared, partitionKeys, sharedOptions: {}, options, comment: part.comment };
    },
    async begin() {
      if (!mergesShards) await requireSource(run, source, part);
      const existing = isTable ? await session.findStored(target) : undefined;
      if (existing && (!part.ifNotExists || existing.kind !== 'paimon')) throw alreadyExists(target);
      if (isTable || (await sink.createDatabase(target.database)) || part.ifNotExists) return;
      throw invalid(`database '${target.database}' already exists; write IF NOT EXISTS to fill it`);
    },
  };
}

async function requireSource({ session }: Run, source: FullName, part: SyncPart): Promise<void> {
  try {
    const catalog = await session.catalogWith(source);
    if (part.kind === 'table' && !(await catalog.tables(source.database)).includes(source.name))
      throw await session.missing('table', source);
  } catch (error) {
    rethrowAt(error, part.source.at);
  }
}

/** Merged shards get two columns that tell them apart, and that lead the primary key. */
function transformOf(part: SyncPart, mergesShards: boolean): Transform {
  const { at } = part.source;
  const origin = Object.entries(mergesShards ? ORIGIN : {}).map(
    ([alias, name]): ProjectionItem => ({ alias, expression: { kind: 'name', parts: [name], at } }),
  );
  const all: ProjectionItem = { expression: { kind: 'star', qualifier: [], at }, alias: undefined };
  const isTable = part.kind === 'table';
  return {
    projection: [...origin, all, ...(isTable ? part.added.map(itemOf) : [])],
    primaryKey: isTable ? part.primaryKey?.columns.map(({ name }) => name) : undefined,
    keyPrefix: origin.map(({ alias }) => alias!),
    normalizesTypes: syncOptions.normalizesTypes.read({ ...part.hint, ...part.options }),
  };
}

function itemOf({ column, place }: PlacedColumn): ProjectionItem {
  const { name, at, comment } = column;
  const key = (column.kind === 'metadata' && column.key) || name;
  const expression: Expression =
    column.kind === 'computed'
      ? column.expression
      : { kind: 'cast', at, operand: { kind: 'name', at, parts: [METADATA, key] }, type: column.type, lenient: false };
  return { alias: name, expression, comment, place: typeof place === 'object' ? { after: place.after.name } : place };
}
