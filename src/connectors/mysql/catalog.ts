// The databases and tables of a MySQL server, as a read-only catalog.
import type { ObjectId } from '../../catalog/catalog.ts';
import { catalogOptions } from '../../catalog/options.ts';
import type { TableDefinition } from '../../table/schema/definition.ts';
import { invalid } from '../../types/errors.ts';
import { type Options, withoutOptions } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';
import type { CaptureSource } from '../capture.ts';
import type { ConnectorContext } from '../connector.ts';
import { SourceCatalog } from '../source-catalog.ts';
import { isTable } from './capture/position.ts';
import { mysqlCapture } from './capture/source.ts';
import { mysqlCdcOptions } from './mysql-cdc.ts';
import { checkMysqlOptions, mysqlOptions, typeMapping } from './options.ts';
import { listTables, readTables } from './schema/read.ts';
import { capturedTable } from './schema/types.ts';
import { MysqlConnection } from './wire/connection.ts';
import { connectionSettings } from './wire/settings.ts';

const { type, defaultDatabase } = catalogOptions;
const SYSTEM_DATABASES = ['information_schema', 'mysql', 'performance_schema', 'sys'];

export class MysqlCatalog extends SourceCatalog {
  readonly type = 'mysql';
  readonly defaultDatabase = defaultDatabase.read(this.options);
  /** All other options are those of a source. */
  private readonly sourceOptions = withoutOptions(this.options, [type.key, defaultDatabase.key]);

  async check(): Promise<void> {
    checkMysqlOptions(await this.resolve(this.sourceOptions), { defaultDatabase });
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
    if (!found) return undefined;
    const { fields, primaryKey, comment } = capturedTable(found, { ...typeMapping(this.options), comments: true });
    return {
      columns: fields.map((field) => ({ ...field, kind: 'physical' })),
      primaryKey,
      partitionKeys: [],
      comment,
      options: {
        connector: 'mysql-cdc',
        ...this.sourceOptions,
        [mysqlCdcOptions.database.key]: exactly(id.database),
        [mysqlCdcOptions.table.key]: exactly(id.name),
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

/** A regular expression for just this name, in just its letter case. */
export function exactly(name: string): string {
  return `(?-i)${name.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')}`;
}
