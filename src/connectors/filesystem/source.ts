import { basename } from 'node:path';
import { column } from '../../engine/relation.ts';
import { emptyRelation, literal, selectList } from '../../engine/sql-text.ts';
import { castSql } from '../../expr/cast.ts';
import { canCast } from '../../expr/cast-rules.ts';
import { mayMatch, type Predicate, rangeOfValue } from '../../expr/predicate.ts';
import type { Source } from '../../sql/ports.ts';
import { type DataType, typeName, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { didYouMean } from '../../types/suggest.ts';
import { NANOS_PER_MILLI } from '../../types/temporal.ts';
import type { ConnectorContext, ConnectorTable, MetadataField } from '../connector.ts';
import { locateNulls } from './first-null.ts';
import { type FoundFile, findFiles, partitionValues } from './folder.ts';
import { filesystemOptions, type Layout, layoutOf } from './options.ts';

interface Metadata {
  readonly type: DataType;
  of(file: FoundFile): Datum;
}

const METADATA = new Map<string, Metadata>([
  ['file.path', { type: types.string, of: (file) => file.path }],
  ['file.name', { type: types.string, of: (file) => basename(file.path) }],
  ['file.size', { type: types.bigint, of: (file) => BigInt(file.size) }],
  ['file.modification-time', { type: types.timestampLtz(3), of: (file) => BigInt(file.modified) * NANOS_PER_MILLI }],
]);

function metadataOf({ name, key, type }: MetadataField): Metadata {
  const metadata = METADATA.get(key);
  if (!metadata) {
    const remedy = didYouMean(key, METADATA.keys()) || `; there are ${[...METADATA.keys()].join(', ')}`;
    throw invalid(`column '${name}' has the unknown metadata key '${key}'${remedy}`);
  }
  if (canCast(metadata.type, type)) return metadata;
  throw invalid(`column '${name}': '${key}' is ${typeName(metadata.type)}, which cannot be cast to ${typeName(type)}`);
}

export interface PartitionedFile extends FoundFile {
  readonly partition: readonly Datum[];
}

export async function tableFiles(
  table: ConnectorTable,
  { root, keyFields }: Layout,
  pattern?: RegExp,
): Promise<PartitionedFile[]> {
  const nullName = filesystemOptions.nullName.read(table.options);
  return (await findFiles(root))
    .filter((file) => pattern?.test(file.path) ?? true)
    .map((file) => ({ ...file, partition: partitionValues(root, file.path, keyFields, nullName) }));
}

export function mayHold({ partition }: PartitionedFile, filter: Predicate, { keys }: Layout): boolean {
  return mayMatch(filter, (position) =>
    keys.includes(position) ? rangeOfValue(partition[keys.indexOf(position)]!) : undefined,
  );
}

export function filesystemSource(table: ConnectorTable, { timeZone, environment }: ConnectorContext): Source {
  const layout = layoutOf(table);
  const { format, keys, stored } = layout;
  const { options } = table;
  const { changes = false } = format;
  const metadata = table.metadata.map(metadataOf);
  const fields = [...table.fields, ...table.metadata];
  return {
    fields,
    changes,
    async scan(work, { columns, filter }) {
      const all = await tableFiles(table, layout, filesystemOptions.pattern.read(options));
      const files = all.filter((file) => mayHold(file, filter, layout));
      const result = {
        types: columns.map((position) => fields[position]!.type),
        changes,
        summary: `${files.length} of ${all.length} files`,
      };
      if (files.length === 0)
        return {
          ...result,
          sql: `SELECT *${changes ? ', 0::TINYINT AS kind' : ''} FROM (${emptyRelation(result.types).sql})`,
        };

      const read = [...new Set(columns.filter((position) => stored.includes(position)))];
      const wanted = read.map((position) => stored.indexOf(position));
      const request = { files, fields: layout.storedFields, columns: wanted, options };
      const rows = await format.read(work, request);
      locateNulls(work, format, request);
      const perFile = (of: (file: PartitionedFile) => Datum, type: DataType): string =>
        `${literal(files.map(of), types.array(type))}[file + 1]`;
      const values = columns.map((position) => {
        const { type } = fields[position]!;
        if (read.includes(position)) return column(read.indexOf(position));
        if (keys.includes(position)) return `(${perFile((file) => file.partition[keys.indexOf(position)]!, type)})`;
        const fact = metadata[position - table.fields.length]!;
        const context = { timeZone, now: environment.now(), function: work.function.bind(work), mode: 'cast' } as const;
        return castSql(`(${perFile(fact.of, fact.type)})`, fact.type, type, context);
      });
      return { ...result, sql: `SELECT ${selectList(values)}${changes ? ', kind' : ''} FROM (${rows})` };
    },
  };
}
