// A Paimon table as a Hive metastore describes it, which is how Flink, Spark and Hive find it in DLF.

import type { TableSchema } from '../../format/schema.ts';
import type { DataType } from '../../types/data-type.ts';
import { invariant, unsupported } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import type { ObjectId } from '../catalog.ts';

interface Column {
  readonly Name: string;
  readonly Type: string;
  readonly Comment?: string | undefined;
}

/** Members that are not named here, such as the owner, are passed back as they came. */
export interface TableEntry {
  readonly DatabaseName?: string;
  readonly TableName?: string;
  readonly TableType?: string;
  readonly Parameters?: Options;
  readonly PartitionKeys?: readonly Column[];
  readonly Sd?: {
    readonly Location?: string;
    readonly Cols?: readonly Column[];
    readonly InputFormat?: string;
    readonly OutputFormat?: string;
    readonly SerDeInfo?: object;
    readonly Parameters?: Options;
  };
}

const HIVE = 'org.apache.paimon.hive';
const INPUT_FORMAT = `${HIVE}.mapred.PaimonInputFormat`;
const LONGEST = { CHAR: 255, VARCHAR: 65_535 };

export function newEntry({ database, name }: ObjectId, location: string, schema: TableSchema): TableEntry {
  const entry = {
    DatabaseName: database,
    TableName: name,
    TableType: 'MANAGED_TABLE',
    Parameters: { table_type: 'PAIMON', storage_handler: `${HIVE}.PaimonStorageHandler` },
    PartitionKeys: [],
    Sd: {
      Location: location,
      InputFormat: INPUT_FORMAT,
      OutputFormat: `${HIVE}.mapred.PaimonOutputFormat`,
      SerDeInfo: { SerializationLib: `${HIVE}.PaimonSerDe`, Parameters: {} },
      Parameters: {},
    },
  };
  return withSchema(entry, schema);
}

/** The options stay in the schema file, where every engine reads them. Copies that Java has made are kept true. */
export function withSchema(entry: TableEntry, schema: TableSchema): TableEntry {
  const apart = new Set(entry.PartitionKeys?.map(({ Name }) => Name.toLowerCase()));
  const columns = schema.fields
    .filter(({ name }) => !apart.has(name.toLowerCase()))
    .map(({ name, type, description }) => ({ Name: name, Type: hiveType(type), Comment: description }));
  const { comment: _, ...kept } = entry.Parameters ?? {};
  const copies = Object.entries(schema.options).filter(([key]) => Object.hasOwn(kept, key));
  return {
    ...entry,
    Parameters: { ...kept, ...Object.fromEntries(copies), ...(schema.comment && { comment: schema.comment }) },
    Sd: { ...entry.Sd, Cols: columns },
  };
}

export function requirePaimonEntry({ database, name }: ObjectId, { TableType, Parameters, Sd }: TableEntry): void {
  const kind = Parameters?.table_type?.toLowerCase();
  if (Sd?.InputFormat === INPUT_FORMAT || kind === 'paimon') return;
  const what =
    TableType === 'VIRTUAL_VIEW'
      ? 'Hive view'
      : `${kind ?? Parameters?.['spark.sql.sources.provider'] ?? 'Hive'} table`;
  throw unsupported(`the ${what} ${database}.${name}, as opposed to a Paimon table,`, {
    remedy: 'read it with the engine that made it',
  });
}

/** Its files are not the catalog's to delete. */
export function isExternal({ TableType, Parameters }: TableEntry): boolean {
  return TableType === 'EXTERNAL_TABLE' || Parameters?.EXTERNAL?.toUpperCase() === 'TRUE';
}

function hiveType(type: DataType): string {
  switch (type.kind) {
    case 'CHAR':
    case 'VARCHAR':
      return type.length > LONGEST[type.kind] ? 'string' : `${type.kind.toLowerCase()}(${type.length})`;
    case 'TIME':
      return 'string';
    case 'VARBINARY':
      return 'binary';
    case 'TIMESTAMP_LTZ':
      return 'timestamp';
    case 'DECIMAL':
      return `decimal(${type.precision},${type.scale})`;
    case 'ARRAY':
      return `array<${hiveType(type.element)}>`;
    case 'MULTISET':
      return `map<${hiveType(type.element)},int>`;
    case 'MAP':
      return `map<${hiveType(type.key)},${hiveType(type.value)}>`;
    case 'ROW':
      return `struct<${type.fields.map((field) => `${field.name}:${hiveType(field.type)}`).join(',')}>`;
    default:
      invariant(!/^(NULL|INTERVAL)/.test(type.kind), 'a table has only types that can be stored');
      return type.kind.toLowerCase();
  }
}
