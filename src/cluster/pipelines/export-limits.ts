// What open-source Flink CDC 3.5 lacks, fails at or gets wrong in a pipeline.
import type { MysqlColumn } from '../../connectors/mysql/schema/table.ts';
import { labelOf } from '../../ingest/sync.ts';
import { tableMatcher } from '../../ingest/table-pattern.ts';
import { expressionsOf, namesIn, type Transform } from '../../ingest/transform/transform.ts';
import type { Block } from '../../ingest/yaml/block.ts';
import type { Expression } from '../../sql/parse/ast.ts';
import { mergeOptions } from '../../table/merge/options.ts';
import { withNullable } from '../../types/data-type.ts';
import { type LochanError, type Position, unsupported } from '../../types/errors.ts';
import { requireKnownToJava } from '../tables.ts';
import { type ColumnTypes, javaFault, javaType } from './export-expressions.ts';
import { isGuarded } from './export-transform.ts';
import type { Shard, Target } from './standing.ts';
import { likeKind, partsOf } from './transform.ts';

export const lacking = (construct: string, position?: Position): LochanError =>
  unsupported(`in a pipeline for Flink CDC 3.5, ${construct}`, { position });

/** Those of its transforms. */
const FUNCTIONS = new Set(
  `ABS CEIL CEILING FLOOR ROUND UUID CHAR_LENGTH UPPER LOWER TRIM REGEXP_REPLACE SUBSTR SUBSTRING CONCAT LOCALTIME LOCALTIMESTAMP
  CURRENT_TIME CURRENT_DATE CURRENT_TIMESTAMP NOW DATE_FORMAT TIMESTAMPADD TIMESTAMPDIFF TIMESTAMP_DIFF TO_DATE TO_TIMESTAMP
  FROM_UNIXTIME UNIX_TIMESTAMP COALESCE IF`.split(/\s+/),
);

export function requireFollowable({ sink, shards }: Target): void {
  const { options, primaryKey, partitionKeys } = sink.definition!;
  requireKnownToJava({ name: sink.label, fields: sink.fields, options });
  if (primaryKey.length > 0 && partitionKeys.some((name) => !primaryKey.includes(name)))
    throw lacking(`a key of ${sink.label} that moves between partitions`);
  const { ignoreDelete } = mergeOptions;
  if (primaryKey.length === 0 && !ignoreDelete.read(options)) {
    const construct = `${sink.label}, which has no primary key and would keep updated and deleted rows,`;
    throw orAsStatementSet(construct, `accept that with the table's option '${ignoreDelete.key}' = 'true'`);
  }
  for (const shard of shards) {
    const { feed, destination } = shard;
    requireReadable(shard);
    if (primaryKey.length > 0) requireSteadyRows(shard, primaryKey);
    const [renamed] = Object.keys(feed.aliases ?? {});
    if (renamed) throw lacking(`column '${renamed}' of ${sink.label}, which has another name in ${labelOf(feed)},`);
    for (const part of destination.transform ? expressionsOf(destination.transform).flatMap(partsOf) : []) {
      if (likeKind(part) === 'sql') throw lacking("LIKE with SQL's %, where it takes a regular expression,", part.at);
      const name = part.kind === 'call' ? part.parts.join('.').toUpperCase() : undefined;
      if (name && !FUNCTIONS.has(name)) throw lacking(`the function ${name}`, part.at);
    }
    requireSoundInJava(shard);
  }
}

/** The source's columns that these expressions read. `seen` are the projection's columns, if they are in sight. */
function columnsRead(
  { source }: Shard,
  expressions: readonly Expression[],
  seen: Transform['projection'] = [],
): string[] {
  const named = namesIn(expressions);
  const computed = seen.filter(({ alias }) => alias !== undefined && named.has(alias));
  for (const name of namesIn(computed.map(({ expression }) => expression))) named.add(name);
  const hasAll = expressions.some(({ kind }) => kind === 'star');
  return source.fields.map(({ name }) => name).filter((name) => hasAll || named.has(name));
}

/** Where a TIMESTAMP cannot be NULL, Lochan too writes the epoch. */
const hasZeroDefault = ({ type, nullable, default: given = '' }: MysqlColumn): boolean =>
  (type === 'year' || (type === 'timestamp' && nullable)) && /^'?0[-0:. ]*'?$/.test(given);

function requireReadable(shard: Shard): void {
  const { transform } = shard.destination;
  const read = transform && columnsRead(shard, expressionsOf(transform));
  for (const [i, { name, type }] of shard.source.fields.entries()) {
    const column = shard.mysql.columns[i]!;
    const fault =
      (column.type === 'set' && 'a SET, at which it fails') ||
      (column.type === 'float' && type.kind === 'DOUBLE' && 'a FLOAT(m, d), which it does not round') ||
      (column.labels?.some((label) => label.includes(',')) && 'an ENUM with a comma, which it misspells') ||
      (hasZeroDefault(column) && 'whose default is zero, for which it writes a real date');
    if (fault && (read?.includes(name) ?? true))
      throw orAsStatementSet(`column '${name}' of ${labelOf(shard.source)}, ${fault},`, 'leave it out of a projection');
  }
}

function requireSoundInJava({ source, destination }: Shard): void {
  const { projection = [], filter } = destination.transform ?? {};
  const own: ColumnTypes = (name) => source.fields.find((field) => field.name === name)?.type;
  const projected: ColumnTypes = (name) => {
    const computed = projection.findLast(({ alias }) => alias === name)?.expression;
    const type = computed && javaType(computed, own);
    const mayBeNull = computed && [...namesIn([computed])].some((read) => own(read)?.nullable);
    return computed ? type && withNullable(type, mayBeNull!) : own(name);
  };
  const tested: ColumnTypes = (name) => own(name) && withNullable(own(name)!, false);
  const faults = projection.map(({ expression }) => javaFault(expression, isGuarded(expression) ? tested : own, false));
  const fault = faults.find(Boolean) ?? (filter && javaFault(filter, projected, true));
  if (fault) throw orAsStatementSet(fault.construct, fault.remedy, fault.at);
}

/** Flink CDC sends an update whole to where its new row goes, so an old row that went elsewhere would stay. */
function requireSteadyRows(shard: Shard, sinkKey: readonly string[]): void {
  const { source, destination } = shard;
  const { projection = [], filter } = destination.transform ?? {};
  const mayChange = (name: string): boolean => !source.primaryKey.includes(name);
  const filtered = filter && columnsRead(shard, [filter], projection).find(mayChange);
  if (filtered) {
    const construct = `a filter on '${filtered}' of ${labelOf(source)}, which would keep a row that an update takes out,`;
    throw orAsStatementSet(construct, 'filter by the primary key', filter.at);
  }
  for (const name of sinkKey) {
    const computed = projection.findLast(({ alias }) => alias === name);
    const changing = (computed ? columnsRead(shard, [computed.expression]) : [name]).find(mayChange);
    if (changing && source.fields.some((field) => field.name === changing)) {
      const construct = `a key with '${changing}' of ${labelOf(source)}, which would keep the old row when that changes,`;
      throw orAsStatementSet(construct, "use the source's key");
    }
  }
}

function orAsStatementSet(construct: string, remedy: string, position?: Position): LochanError {
  const error = lacking(construct, position);
  error.message += `; ${remedy}, or use 'lochan run --on'`;
  return error;
}

export function requireKnownRules(
  routes: readonly Block[],
  transforms: readonly Block[],
  settings: Block,
  targets: readonly Target[],
): void {
  if (/FIRST/i.test(settings.options['route-mode'] ?? '')) throw lacking('FIRST_MATCH', settings.placeOf('route-mode'));
  const grouped = routes.find(({ options }) => /\$\d/.test(options['sink-table']!));
  if (grouped) throw lacking("a group of the pattern in 'sink-table'", grouped.placeOf('sink-table'));
  for (const rule of transforms) {
    const key = 'table-options.delimiter';
    if (rule.setting(key)) throw lacking(`'${key}'`, rule.placeOf(key));
    // Here it is a value, and written out it could be any piece of an expression.
    const variable = ['projection', 'filter'].find((each) => rule.setting(each)?.text().text.includes('${'));
    if (variable) throw lacking('a variable in an expression', rule.placeOf(variable));
  }
  const matchers = transforms.map(({ options }) => tableMatcher(options['source-table']!));
  const shards = targets.flatMap((target) => target.shards);
  const twice = shards.find(({ source }) => matchers.filter((matches) => matches(source)).length > 1);
  if (twice) throw lacking(`taking only the first of the transforms that match ${labelOf(twice.source)}`);
}
