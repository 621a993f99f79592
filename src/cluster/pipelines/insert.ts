// One sink's INSERT, over a `mysql-cdc` table of its own.
import { isDeepStrictEqual } from 'node:util';
import { exactly } from '../../connectors/mysql/catalog.ts';
import { columnFor, keepsLastState } from '../../ingest/rows/convert.ts';
import { holdsType } from '../../ingest/schema/types.ts';
import { labelOf, type Sync } from '../../ingest/sync.ts';
import { digestOf, expressionsOf, namesIn } from '../../ingest/transform/transform.ts';
import { changelogOptions } from '../../table/compact/options.ts';
import { mergeOptions } from '../../table/merge/options.ts';
import { backquote, type Field } from '../../types/data-type.ts';
import type { Options } from '../../types/options.ts';
import { quoteString } from '../../types/scalar-text.ts';
import { flinkType } from '../sql/literals.ts';
import { flinkName, nameList, notOnCluster, optionsHint, withClause } from '../sql/text.ts';
import { requireKnownToJava } from '../tables.ts';
import { readingOf } from './columns.ts';
import type { Shard, Target } from './standing.ts';
import { expressionText, metadataColumn } from './transform.ts';

export interface InsertContext {
  readonly sync: Sync;
  /** What the session calls the sink's catalog, and the source table. */
  readonly catalog: string;
  readonly sourcePath: readonly string[];
  readonly sourceOptions: Options;
  readonly timeZone: string;
}

const ORIGIN = ['database_name', 'table_name'];
const [DATABASE, TABLE] = ORIGIN.map((key) => backquote(metadataColumn(key))) as [string, string];
const HIDDEN = {
  __namespace_name__: DATABASE,
  __schema_name__: DATABASE,
  __table_name__: TABLE,
  database_name: DATABASE,
  table_name: TABLE,
};

export function insertOf(target: Target, context: InsertContext): { declaration: string; statement: string } {
  requireExpressible(target);
  const { sink, shards } = target;
  const first = shards[0]!;
  const { fields, primaryKey } = first.source;
  const readings = fields.map((field, i) => readingOf(field, first.mysql.columns[i]!, context.timeZone));
  const anyOf = (part: 'database' | 'name'): string =>
    `(?:${[...new Set(shards.map(({ source }) => exactly(source[part])))].join('|')})`;
  const columns = [
    ...fields.map(({ name }, i) => `${backquote(name)} ${flinkType(readings[i]!.declared)}`),
    ...ORIGIN.map((key) => `${backquote(metadataColumn(key))} STRING METADATA FROM '${key}' VIRTUAL`),
    // Without a key, Flink keeps the old row of each update, which a filter or another key needs.
    ...(takesUpserts(target) ? [`PRIMARY KEY ${nameList(primaryKey)} NOT ENFORCED`] : []),
  ];
  const options = {
    connector: 'mysql-cdc',
    'scan.incremental.snapshot.chunk.key-column': primaryKey[0] ?? fields[0]!.name,
    ...context.sourceOptions,
    'database-name': anyOf('database'),
    'table-name': anyOf('name'),
  };
  const source = flinkName(context.sourcePath);
  const visible = new Map<string, string>([
    ...ORIGIN.map(metadataColumn).map((name) => [name, backquote(name)] as const),
    ...Object.entries(HIDDEN),
    ...fields.map(({ name }, i) => [name, readings[i]!.value] as const),
  ]);
  const rows = transformed(first, [...visible.keys()], `${select(visible)} FROM ${source}${onlyOf(shards)}`);
  const values = sink.fields.map((field) => columnValue(field, first, sink.label));
  const into = flinkName([context.catalog, sink.name.database, sink.name.name]);
  return {
    declaration: `CREATE TEMPORARY TABLE ${source} (${columns.join(', ')}) ${withClause(options)}`,
    statement: `INSERT INTO ${into}${optionsHint(writeOptions(context.sync))} SELECT ${values.join(', ')} FROM ${rows}`,
  };
}

const select = (values: ReadonlyMap<string, string>): string =>
  `SELECT ${[...values].map(([name, value]) => `${value} AS ${backquote(name)}`).join(', ')}`;

/** The connector takes each of the names in each of the databases. */
function onlyOf(shards: readonly Shard[]): string {
  if (shards.length === 1) return '';
  return ` WHERE ${DATABASE} || '.' || ${TABLE} IN (${shards.map(({ source }) => quoteString(labelOf(source))).join(', ')})`;
}

/** The filter sees the projection's columns, and behind them the source's. */
function transformed({ destination: { transform }, source }: Shard, names: readonly string[], rows: string): string {
  if (!transform) return `(${rows})`;
  const values = new Map(names.map((name) => [name, backquote(name)]));
  for (const { expression, alias } of transform.projection) {
    if (expression.kind === 'star') for (const { name } of source.fields) values.set(name, backquote(name));
    else if (alias ?? expression.kind === 'name')
      values.set(alias ?? [...namesIn([expression])][0]!, expressionText(expression, transform));
  }
  const filter = transform.filter ? ` WHERE ${expressionText(transform.filter, transform)}` : '';
  return `(${select(values)} FROM (${rows}))${filter}`;
}

function columnValue({ name, type }: Field, { shape, feed }: Shard, sink: string): string {
  const given = columnFor({ shape, aliases: feed.aliases }, name)?.field;
  if (!given && !type.nullable) throw notOnCluster(`filling the NOT NULL column '${name}' of ${sink} with its default`);
  if (given && !holdsType(type, given.type))
    throw notOnCluster(`fitting ${flinkType(given.type)} into column '${name}' of ${sink}`, 'widen that column');
  return `CAST(${given ? backquote(given.name) : 'NULL'} AS ${flinkType(type)})`;
}

/** An update that keeps its key needs no old row there, which under a sequence field could outlive the new one. */
function takesUpserts({ sink, shards }: Target): boolean {
  const { options, primaryKey } = sink.definition!;
  return (
    primaryKey.length > 0 &&
    mergeOptions.engine.read(options) === 'deduplicate' &&
    changelogOptions.producer.read(options) !== 'input' &&
    shards.every(({ feed }) => feed.followsKey)
  );
}

const writeOptions = ({ writeOptions: own, commitUser }: Sync): Options => ({
  ...own,
  ...(commitUser && { 'commit.user-prefix': commitUser }),
});

function requireExpressible({ sink, shards }: Target): void {
  const definition = sink.definition!;
  requireKnownToJava({ name: sink.label, fields: sink.fields, options: definition.options });
  const { source, shape, destination, feed } = shards[0]!;
  const refuse = (what: string): never => {
    throw notOnCluster(`${what}, on the way from ${labelOf(source)} to ${sink.label},`, "see 'lochan export'");
  };
  const likeness = (shard: Shard): unknown => [
    shard.source.fields.map(({ name, type }) => [name, type]),
    digestOf(shard.destination.transform),
    shard.feed.aliases ?? {},
  ];
  // Separate readers would not keep the order in which a row moves between shards.
  if (shards.some((shard) => !isDeepStrictEqual(likeness(shard), likeness(shards[0]!))))
    refuse('merging shards whose columns or transforms differ');
  const { transform } = destination;
  if (transform?.softDelete) refuse('SOFT_DELETE');
  const named = namesIn(transform ? expressionsOf(transform) : []);
  for (const name of ['__data_event_type__', 'op_ts'])
    if (named.has(name) && !source.fields.some((field) => field.name === name)) refuse(name);
  if (definition.primaryKey.length > 0 && !keepsLastState(definition) && !shards.every(({ feed }) => feed.followsKey))
    refuse('a filter or another key for a table that keeps more than the last state of its rows');
  if (shape.conditionVaries || definition.primaryKey.some((name) => columnFor({ shape, ...feed }, name)?.varies))
    refuse('a filter or a key that depends on the clock or on chance');
}
