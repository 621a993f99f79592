import type { Environment } from '../../types/environment.ts';
import { LochanError } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import type { ObjectId } from '../catalog.ts';
import { DlfApi } from './api.ts';
import type { TableEntry } from './entries.ts';
import { dlfOptions } from './options.ts';

export interface DatabaseEntry {
  readonly Name?: string;
  readonly LocationUri?: string;
}

interface LockStatus {
  readonly LockId: number;
  readonly LockState: string;
}

const FIRST_LOCK_PAUSE_MILLIS = 50;
const LONGEST_LOCK_PAUSE_MILLIS = 2000;

const nameOf = ({ database, name }: ObjectId): string => `${database}.${name}`;

/** What DLF lists. Methods that give a boolean say whether they did it, also where a reply was lost on the way. */
export class Metastore {
  readonly #api: DlfApi;
  readonly #lockTimeout: number;
  readonly #environment: Environment;

  constructor(options: Options, environment: Environment) {
    this.#api = new DlfApi(options, environment);
    this.#lockTimeout = dlfOptions.lockTimeout.read(options);
    this.#environment = environment;
  }

  async databases(): Promise<string[]> {
    const call = { purpose: 'list the databases', parameters: { ...this.#api.catalog, NamePattern: '.*' } };
    return (await this.#api.list<DatabaseEntry>('ListDatabases', 'Databases', call)).flatMap(({ Name }) => Name ?? []);
  }

  async database(name: string): Promise<DatabaseEntry | undefined> {
    const { result } = await this.#api.call<{ Database: DatabaseEntry }>('GetDatabase', {
      purpose: `look up the database ${name}`,
      parameters: { ...this.#api.catalog, Name: name },
      accepts: ['NoSuchObject'],
    });
    return result?.Database;
  }

  async createDatabase(name: string, location: string, { comment, ...options }: Options): Promise<boolean> {
    const DatabaseInput = { Name: name, LocationUri: location, Description: comment, Parameters: options };
    const { result, inDoubt } = await this.#api.call('CreateDatabase', {
      purpose: `create the database ${name}`,
      parameters: { ...this.#api.catalog, DatabaseInput },
      accepts: ['AlreadyExists'],
    });
    return result !== undefined || inDoubt;
  }

  /** DLF refuses one that still has tables. */
  async deleteDatabase(name: string): Promise<boolean> {
    const { result, inDoubt } = await this.#api.call('DeleteDatabase', {
      purpose: `drop the database ${name}`,
      parameters: { ...this.#api.catalog, Name: name, Cascade: false },
      accepts: ['NoSuchObject'],
    });
    return result !== undefined || inDoubt;
  }

  tables(database: string): Promise<string[]> {
    return this.#api.list('ListTableNames', 'TableNames', {
      purpose: `list the tables of ${database}`,
      parameters: { ...this.#api.catalog, DatabaseName: database, TableNamePattern: '.*' },
      accepts: ['NoSuchObject'],
    });
  }

  async table(id: ObjectId): Promise<TableEntry | undefined> {
    const { result } = await this.#api.call<{ Table: TableEntry }>('GetTable', {
      purpose: `look up the table ${nameOf(id)}`,
      parameters: this.#naming(id),
      accepts: ['NoSuchObject'],
    });
    return result?.Table;
  }

  async createTable(id: ObjectId, entry: TableEntry): Promise<boolean> {
    const { result, inDoubt } = await this.#api.call('CreateTable', {
      purpose: `create the table ${nameOf(id)}`,
      parameters: { ...this.#api.catalog, DatabaseName: id.database, TableInput: entry },
      accepts: ['AlreadyExists'],
    });
    return result !== undefined || (inDoubt && this.#lists(id, entry));
  }

  async updateTable(id: ObjectId, entry: TableEntry): Promise<void> {
    await this.#api.call('UpdateTable', {
      purpose: `update DLF's entry of ${nameOf(id)}`,
      parameters: { ...this.#naming(id), TableInput: entry, IsAsync: false },
    });
  }

  async renameTable(id: ObjectId, entry: TableEntry, to: ObjectId): Promise<boolean> {
    const TableInput = { ...entry, DatabaseName: to.database, TableName: to.name };
    const { result, inDoubt } = await this.#api.call('RenameTable', {
      purpose: `rename the table ${nameOf(id)}`,
      parameters: { ...this.#naming(id), TableInput, IsAsync: false },
      accepts: ['NoSuchObject', 'AlreadyExists'],
    });
    return result !== undefined || (inDoubt && this.#lists(to, entry));
  }

  async deleteTable(id: ObjectId): Promise<boolean> {
    const { result, inDoubt } = await this.#api.call('DeleteTable', {
      purpose: `drop the table ${nameOf(id)}`,
      parameters: this.#naming(id),
      accepts: ['NoSuchObject'],
    });
    return result !== undefined || inDoubt;
  }

  async locked<T>(id: ObjectId, work: () => Promise<T>): Promise<T> {
    const LockId = await this.#lock(id);
    try {
      return await work();
    } finally {
      // The work stands, and DLF ends a lock that nobody refreshes.
      await this.#api
        .call('UnLock', { purpose: `unlock the table ${nameOf(id)}`, parameters: { LockId } })
        .catch(() => {});
    }
  }

  /** DLF keeps no queue: a lock is granted at once, or asked for again. */
  async #lock(id: ObjectId): Promise<number> {
    const call = { purpose: `lock the table ${nameOf(id)}`, parameters: { LockObjList: [this.#naming(id)] } };
    const environment = this.#environment;
    const deadline = environment.now() + this.#lockTimeout;
    for (let pause = FIRST_LOCK_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_LOCK_PAUSE_MILLIS)) {
      const { result } = await this.#api.call<{ LockStatus: LockStatus }>('CreateLock', call);
      if (result?.LockStatus?.LockState === 'ACQUIRED') return result.LockStatus.LockId;
      if (environment.now() >= deadline) {
        const remedy = `try again, or raise '${dlfOptions.lockTimeout.key}'`;
        throw new LochanError('conflict', `cannot ${call.purpose}: another writer holds its lock in DLF; ${remedy}`);
      }
      await environment.sleep(pause * (0.5 + environment.random()));
    }
  }

  async #lists(id: ObjectId, entry: TableEntry): Promise<boolean> {
    const listed = await this.table(id);
    return listed !== undefined && listed.Sd?.Location === entry.Sd?.Location;
  }

  #naming({ database, name }: ObjectId): Options {
    return { ...this.#api.catalog, DatabaseName: database, TableName: name };
  }
}
