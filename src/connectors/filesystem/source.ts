import { basename } from 'node:path';
import { column, type Relation } from '../../engine/relation.ts';
import { emptyRelation, literal, selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { mayMatch, type Predicate, rangeOfValue } from '../../expr/predicate.ts';
import type { Source, SourceStream } from '../../sql/ports.ts';
import { type DataType, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { NANOS_PER_MILLI } from '../../types/temporal.ts';
import type { ConnectorContext, ConnectorTable } from '../connector.ts';
import { castMetadata, metadataOf } from '../metadata.ts';
import { locateNulls } from './first-null.ts';
import { type FoundFile, findFiles, partitionValues } from './folder.ts';
import { filesystemOptions, type Layout, layoutOf } from './options.ts';
import { type WatchedFolder, watchFolder } from './watch.ts';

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

export interface PartitionedFile extends FoundFile {
  readonly partition: readonly Datum[];
}

export async function tableFiles(
  table: ConnectorTable,
  { root, keyFields }: Layout,
  pattern?: RegExp,
): Promise<PartitionedFile[]> {
  const nullName = filesystemOptions.nullName.read(table.options);
  return (await findFiles(root, table.checkPath))
    .filter((file) => pattern?.test(file.path) ?? true)
    .map((file) => ({ ...file, partition: partitionValues(root, file.path, keyFields, nullName) }));
}

export function mayHold({ partition }: PartitionedFile, filter: Predicate, { keys }: Layout): boolean {
  return mayMatch(filter, (position) =>
    keys.includes(position) ? rangeOfValue(partition[keys.indexOf(position)]!) : undefined,
  );
}

export function filesystemSource(table: ConnectorTable, context: ConnectorContext): Source {
  const layout = layoutOf(table);
  const { format, keys, stored } = layout;
  const { options } = table;
  const { changes = false } = format;
  const metadata = table.metadata.map((field) => metadataOf(field, METADATA));
  const fields = [...table.fields, ...table.metadata];
  const allFiles = (): Promise<PartitionedFile[]> => tableFiles(table, layout, filesystemOptions.pattern.read(options));
  const rowsOf = async (
    work: Work,
    files: readonly PartitionedFile[],
    columns: readonly number[],
  ): Promise<Relation> => {
    const result = { types: columns.map((position) => fields[position]!.type), changes };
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
      return castMetadata(perFile(fact.of, fact.type), fact.type, type, work, context);
    });
    return { ...result, sql: `SELECT ${selectList(values)}${changes ? ', kind' : ''} FROM (${rows})` };
  };
  const intervalMillis = filesystemOptions.monitorInterval.read(options);
  const stream: SourceStream = {
    mode: changes ? 'changelog' : 'inserts',
    open(job, { id, columns, filter }, position) {
      const folder: WatchedFolder<PartitionedFile> = {
        intervalMillis: intervalMillis!,
        list: async () => (await allFiles()).filter((file) => mayHold(file, filter, layout)),
        rows: (work, files) => rowsOf(work, files, columns),
      };
      return watchFolder(job, id, context.environment, folder, position);
    },
  };
  return {
    fields,
    changes,
    stream: intervalMillis === undefined ? undefined : stream,
    async scan(work, { columns, filter }) {
      const all = await allFiles();
      const files = all.filter((file) => mayHold(file, filter, layout));
      return { ...(await rowsOf(work, files, columns)), summary: `${files.length} of ${all.length} files` };
    },
  };
}
