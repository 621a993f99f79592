// The databases and tables of a MySQL server, as a read-only catalog.
import type { ObjectId } from '../../catalog/catalog.ts';
import { catalogOptions } from '../../catalog/options.ts';
import { commonType } from '../../expr/coercion.ts';
import { type Column, physical, type TableDefinition } from '../../table/schema/definition.ts';
import { type Field, typeName, types, withNullable } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';
import type { CapturedTable, CaptureSource } from '../capture.ts';
import type { ConnectorContext } from '../connector.ts';
import { namesShards, SHARD_COLUMNS, SourceCatalog } from '../source-catalog.ts';
import { isTable } from './capture/position.ts';
import { mysqlCapture } from './capture/source.ts';
import { mysqlCatalogOptions, sourceOptionsOf } from './catalog-options.ts';
import { mysqlCdcOptions, tablesMatching } from './mysql-cdc.ts';
import { checkMysqlOptions, mysqlOptions, typeMapping } from './options.ts';
import { sameName } from './schema/define.ts';
import { listTables, readTables } from './schema/read.ts';
import type { MysqlTable } from './schema/table.ts';
import { capturedTable } from './schema/types.ts';
import { METADATA } from './sql/declared.ts';
import { MysqlConnection } from './wire/connection.ts';
import { connectionSettings } from './wire/settings.ts';

const { defaultDatabase, metadataColumns } = mysqlCatalogOptions;
const SYSTEM_DATABASES = ['information_schema', 'mysql', 'performance_schema', 'sys'];

export class MysqlCatalog extends SourceCatalog {
  readonly type = 'mysql';
  readonly defaultDatabase = defaultDatabase.read(this.options);
  readonly sourceOptions = sourceOptionsOf(this.options);

  async check(): Promise<void> {
    checkMysqlOptions(await this.resolve(this.options), { type: catalogOptions.type, ...mysqlCatalogOptions });
    const databases = await this.databases();
    if (!defaultDatabase.isSet(this.options) || databases.includes(this.defaultDatabase)) return;
    throw invalid(
      `MySQL has no database '${this.defaultDatabase}' that the account can see${didYouMean(this.defaultDatabase, databases)}`,
    );
  }

  async databases(): Promise<string[]> {
    const rows = await this.connected((connection) => connection.query('SHOW DATABASES'));
    return rows.map(([name]) => name!).filter((name) => !SYSTEM_DATABASES.includes(name));
  }

  async tables(database: string): Promise<string[]> {
    return (await this.connected(listTables)).flatMap((table) => (table.database === database ? [table.name] : []));
  }

  /** A job on a catalog takes up new tables, unless its options say otherwise. */
  async capture(hint: Options, context: ConnectorContext): Promise<CaptureSource> {
    const options = await this.resolve({ ...this.sourceOptions, ...hint });
    const { copiesNewTables, followsNewTables, mode } = mysqlOptions;
    const defaults = {
      [followsNewTables.key]: 'true',
      [copiesNewTables.key]: String(mode.read(options) === 'initial'),
    };
    const inForce = { ...defaults, ...options };
    return { ...mysqlCapture(inForce, context), options: inForce };
  }

  protected async describe(id: ObjectId): Promise<TableDefinition | undefined> {
    const found = (await this.connected((connection) => readTables(connection, [id]))).find(isTable(id));
    if (!found) return namesShards(id.database + id.name) ? this.describeShards(id) : undefined;
    const { fields, primaryKey, comment } = this.captured(found);
    return { ...this.definition(exactly(id.database), exactly(id.name), fields.map(physical)), primaryKey, comment };
  }

  /** Keys repeat from shard to shard, so together they have none. */
  private async describeShards(id: ObjectId): Promise<TableDefinition | undefined> {
    const [database, name] = [patternOf(id.database), patternOf(id.name)];
    const includes = tablesMatching(database, name);
    const shards = await this.connected(async (connection) =>
      readTables(connection, (await listTables(connection)).filter(includes)),
    );
    if (shards.length === 0) return undefined;
    return this.definition(database, name, [
      metadataColumn(SHARD_COLUMNS.database, 'database_name'),
      metadataColumn(SHARD_COLUMNS.table, 'table_name'),
      ...fieldsOfAll(shards.map((shard) => this.captured(shard))).map(physical),
    ]);
  }

  private captured(table: MysqlTable): CapturedTable {
    return capturedTable(table, { ...typeMapping(this.sourceOptions), comments: true });
  }

  /** `database` and `table` are regular expressions. A table's own column hides the metadata of its name. */
  private definition(database: string, table: string, columns: readonly Column[]): TableDefinition {
    const keys = metadataColumns.read(this.options).filter((key) => !columns.some(({ name }) => name === key));
    return {
      columns: [...columns, ...keys.map((key) => metadataColumn(key, key))],
      primaryKey: [],
      partitionKeys: [],
      options: {
        connector: 'mysql-cdc',
        ...this.sourceOptions,
        [mysqlCdcOptions.database.key]: database,
        [mysqlCdcOptions.table.key]: table,
      },
    };
  }

  private async connected<T>(task: (connection: MysqlConnection) => Promise<T>): Promise<T> {
    const connection = await MysqlConnection.open(connectionSettings(await this.resolve(this.sourceOptions)));
    try {
      return await task(connection);
    } finally {
      connection.close();
    }
  }
}

function metadataColumn(name: string, key: string): Column {
  return { kind: 'metadata', name, key, virtual: true, typeText: typeName(METADATA.get(key)!.type) };
}

/** Each column that any of the tables has, in a type that holds all of its values. */
function fieldsOfAll(tables: readonly CapturedTable[]): Field[] {
  const groups: Field[][] = [];
  for (const field of tables.flatMap(({ fields }) => fields)) {
    const group = groups.find(([first]) => sameName(first!.name, field.name));
    if (group) group.push(field);
    else groups.push([field]);
  }
  return groups.map((group) => ({
    ...group[0]!,
    // A shard may drop the column, or a new one lack it.
    type: withNullable(commonType(group.map(({ type }) => type)) ?? types.string, true),
  }));
}

const patternOf = (name: string): string => (namesShards(name) ? `(?-i)(?:${name})` : exactly(name));

/** A regular expression for just this name, in just its letter case. */
export function exactly(name: string): string {
  return `(?-i)${name.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')}`;
}
