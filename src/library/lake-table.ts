import { Readable } from 'node:stream';
import { holdFailure } from '../connectors/hold-failure.ts';
import type { Vector } from '../engine/vector.ts';
import type { Work, WorkOptions } from '../engine/work.ts';
import { ALWAYS } from '../expr/predicate.ts';
import { resolvePaimon } from '../session/resolve.ts';
import { beginRun } from '../session/run.ts';
import type { FullName, Session } from '../session/session.ts';
import { ownBlob, streamBlob } from '../table/blob/stored.ts';
import { allFields } from '../table/scan/records.ts';
import type { Table } from '../table/table.ts';
import { writeTable } from '../table/write/write.ts';
import type { Field } from '../types/data-type.ts';
import { invalid } from '../types/errors.ts';
import type { Row } from '../types/values.ts';
import { requireKnownOptions, tableName, WORK_OPTIONS } from './arguments.ts';
import { arrayBatches } from './arrays.ts';
import { holdBlobFailures, type WrittenRow, withSpooledBlobs } from './blobs.ts';
import { type Change, type ChangesOptions, tableChanges } from './changes.ts';
import { deleteKeys, getByKeys } from './keys.ts';
import { objectBatches } from './result.ts';
import { inputBatches, type RowInput, storedColumnMaker } from './row-input.ts';
import { type Rows, ScannedRows } from './rows.ts';
import { type ScanOptions, scanQuery } from './scan-query.ts';
import { type Match, type SearchOptions, search } from './search.ts';

const SCAN_OPTIONS = ['where', 'parameters', 'columns', 'at', 'descriptors', ...WORK_OPTIONS] as const;

/** One Paimon table. Each call sees its newest schema and snapshot, and each write is one atomic commit. */
export class LakeTable<T extends object = Row> {
  /** The stored columns, as they were when the table was opened. */
  readonly fields: readonly Field[];
  readonly primaryKey: readonly string[];
  readonly partitionKeys: readonly string[];

  private constructor(
    private readonly session: Session,
    private readonly name: FullName,
    { schema }: Table,
  ) {
    this.fields = schema.fields;
    this.primaryKey = schema.primaryKeys;
    this.partitionKeys = schema.partitionKeys;
  }

  /** @internal */
  static async open<T extends object>(session: Session, text: string): Promise<LakeTable<T>> {
    const name = session.qualify(tableName(text));
    return new LakeTable(session, name, await openNamed(session, name));
  }

  /** Inserts the rows, or upserts them by the primary key, and gives their number. A missing value is NULL or the DEFAULT. */
  write(rows: RowInput<WrittenRow<T>>, options?: WorkOptions): Promise<number> {
    return this.store(rows, false, options);
  }

  /** As INSERT OVERWRITE: replaces all rows or, in a partitioned table, the partitions that the new rows are in. */
  overwrite(rows: RowInput<WrittenRow<T>>, options?: WorkOptions): Promise<number> {
    return this.store(rows, true, options);
  }

  /** Deletes the rows with these primary keys, and gives the number that there were. Whole rows serve as keys too. */
  delete(keys: RowInput<Partial<T>>, options?: WorkOptions): Promise<number> {
    holdFailure(keys);
    return this.use(options, (work, table) => deleteKeys(work, table, keys));
  }

  async get(key: Partial<T>, options?: WorkOptions): Promise<T | undefined> {
    return (await this.getMany([key], options))[0];
  }

  /** The row of each key, in the order of the keys. */
  getMany(keys: readonly Partial<T>[], options?: WorkOptions): Promise<(T | undefined)[]> {
    return this.use(options, (work, table) => getByKeys(work, table, keys) as Promise<(T | undefined)[]>);
  }

  /** The rows of one snapshot. The read starts when they are iterated. */
  scan<Column extends keyof T & string = keyof T & string>(
    options: ScanOptions<T, Column> = {},
  ): ScannedRows<Pick<T, Column>> {
    const { session, name } = this;
    const read = async function* <Item>(
      unordered: boolean,
      convert: (fields: readonly Field[], chunks: AsyncIterable<readonly Vector[]>) => AsyncIterable<Item>,
    ): AsyncIterable<Item> {
      requireKnownOptions('scan', options, SCAN_OPTIONS);
      const work = session.engine.begin(options);
      session.engine.warmUp();
      try {
        const compiled = await scanQuery(beginRun(session, work), name, await openNamed(session, name), options);
        yield* convert(compiled.fields, work.vectors({ ...(await compiled.rows()), unordered }));
      } finally {
        await work.close();
      }
    };
    return new ScannedRows(
      () => read(false, objectBatches) as AsyncIterable<Pick<T, Column>[]>,
      () => read(true, (_, chunks) => arrayBatches(chunks)),
    );
  }

  /** The rows nearest to a vector, the nearest first. `where` chooses the rows before they are ranked. */
  async search<Column extends keyof T & string = keyof T & string>(
    options: SearchOptions<T, Column>,
  ): Promise<Match<Pick<T, Column>>[]> {
    requireKnownOptions('search', options ?? {}, ['column', 'vector', 'limit', 'options', ...SCAN_OPTIONS]);
    const { session, name } = this;
    return session.engine.withWork((work) => search(beginRun(session, work), name, options ?? {}), options);
  }

  /** Streams one of the table's blobs, by the descriptor that a `scan` with `descriptors` gave. */
  readBlob(descriptor: Uint8Array, options: Pick<WorkOptions, 'signal'> = {}): Readable {
    const { session, name } = this;
    const pieces = async function* (): AsyncIterable<Buffer> {
      requireKnownOptions('readBlob', options, ['signal']);
      if (!(descriptor instanceof Uint8Array))
        throw invalid('readBlob takes the bytes of a descriptor; that of a NULL is null');
      const table = await openNamed(session, name);
      yield* streamBlob(table, ownBlob(table, descriptor), options.signal);
    };
    return Readable.from(pieces(), { objectMode: false });
  }

  /** The table's changes as they are committed, with the old and the new row of each update. */
  changes(options?: ChangesOptions): Rows<Change<T>> {
    return tableChanges(this.session.engine, () => openNamed(this.session, this.name), options);
  }

  private store(rows: RowInput<unknown>, overwrite: boolean, options: WorkOptions | undefined): Promise<number> {
    holdFailure(rows);
    holdBlobFailures(rows, this.fields);
    return this.use(options, async (work, table) => {
      const staged = await work.load(
        table.typesOf(allFields(table)),
        inputBatches(
          withSpooledBlobs(work, table.fields, rows),
          storedColumnMaker(table.fields, this.session.settings),
        ),
      );
      return writeTable(work, table, staged, { overwrite, partition: ALWAYS });
    });
  }

  private async use<Result>(
    options: WorkOptions | undefined,
    task: (work: Work, table: Table) => Promise<Result>,
  ): Promise<Result> {
    requireKnownOptions('this method', options ?? {}, WORK_OPTIONS);
    return this.session.engine.withWork(async (work) => task(work, await openNamed(this.session, this.name)), options);
  }
}

async function openNamed(session: Session, name: FullName): Promise<Table> {
  return (await resolvePaimon(session, name, 'be opened with table()')).table;
}
