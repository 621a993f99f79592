import { setMaxListeners } from 'node:events';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { type DataType, types as dataTypes } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { invariant, LochanError } from '../types/errors.ts';
import type { Database } from './database.ts';
import type { Engine } from './engine.ts';
import { isFatal, OutOfMemory, translateError } from './engine-error.ts';
import { fillVector } from './fill-vector.ts';
import {
  CHUNK_ROWS,
  duckdb,
  type NativeChunk,
  type NativeConnection,
  type NativeResult,
  nativeType,
  nativeTypeName,
} from './native.ts';
import { type Batch, column, type Relation, rowsOf } from './relation.ts';
import { engineType } from './sql-text.ts';
import { Turn } from './turn.ts';
import { type Vector, vectorsOf } from './vector.ts';
import { isBetterAsWritten } from './wide-query.ts';
import type { EngineFunction, Explainer, Progress, QueryOptions, Staged, StreamOptions, Work } from './work.ts';

export interface WorkOptions {
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

const POLL_MILLIS = 100;
/** A query that calls a function does so at least this often. */
const CALL_GAP_MILLIS = 3;
const LONGEST_WAY_MILLIS = 50;
let names = 0;

/** A connection for one query. */
interface Link {
  readonly connection: NativeConnection;
  /** Makes one engine call, which can be cancelled and fails with a `LochanError`. */
  call<T>(native: () => Promise<T>): Promise<T>;
  /** `clean` if its query succeeded and left nothing open. */
  close(clean?: boolean): void;
}

export class EngineWork implements Work {
  readonly signal: AbortSignal;
  readonly memory: number;
  readonly threads: number;
  private readonly ending = new AbortController();
  private readonly cleanups: (() => Promise<void> | void)[] = [];
  private readonly running = new Set<Promise<unknown>>();
  private readonly explainers: Explainer[] = [];
  /** Each ends a result that is being read. Its reader may have walked away. */
  private readonly streams = new Set<() => Promise<void>>();
  private readonly forks = new Set<Work>();
  private readonly tables: string[] = [];
  private currentStep = 'running';

  constructor(
    private readonly engine: Engine,
    private readonly options: WorkOptions,
  ) {
    this.memory = engine.memory;
    this.threads = engine.threads;
    this.signal = this.ending.signal;
    setMaxListeners(0, this.signal);
    const cancel = (): void => this.ending.abort(new LochanError('cancelled', 'the statement was cancelled'));
    if (options.signal?.aborted) cancel();
    options.signal?.addEventListener('abort', cancel);
    this.defer(() => options.signal?.removeEventListener('abort', cancel));
  }

  run(sql: string): Promise<void> {
    return this.query(sql, {}, () => undefined);
  }

  rows(sql: string, types: readonly DataType[], options: QueryOptions = {}): Promise<Datum[][]> {
    return this.query(sql, options, (result) =>
      mapChunks(result, types, (vectors, length) => rowsOf(batchOfVectors(vectors, length))).flat(),
    );
  }

  async eachVector(relation: Relation, read: (vectors: readonly Vector[], length: number) => void): Promise<void> {
    await this.query(relation.sql, {}, (result) => mapChunks(result, storedTypes(relation), read));
  }

  async *batches(relation: Relation): AsyncIterable<Batch> {
    for await (const { vectors, length } of this.stream(relation)) yield batchOfVectors(vectors, length);
  }

  async *vectors(relation: Relation, options?: StreamOptions): AsyncIterable<readonly Vector[]> {
    for await (const { vectors } of this.stream(relation, options)) yield vectors;
  }

  async stage(relation: Relation): Promise<Staged> {
    const table = this.newTable();
    const [[count]] = (await this.rows(`CREATE TABLE ${table} AS ${relation.sql}`, [dataTypes.bigint], {
      width: relation.types.length,
    })) as [[bigint]];
    return { ...relation, sql: `SELECT * FROM ${table}`, table, rowCount: Number(count) };
  }

  async load(
    types: readonly DataType[],
    batches: Iterable<Batch> | AsyncIterable<Batch>,
    { changes = false }: { readonly changes?: boolean } = {},
  ): Promise<Staged> {
    const table = this.newTable();
    const stored = storedTypes({ types, changes });
    const columns = stored.map((type, i) => `${i < types.length ? column(i) : 'kind'} ${engineType(type)}`);
    await this.run(`CREATE TABLE ${table} (${columns.join(', ')})`);
    const link = await this.connect();
    const appender = duckdb.appender_create(link.connection, null, table);
    const chunk = duckdb.create_data_chunk(stored.map(nativeType));
    let rowCount = 0;
    try {
      for await (const batch of batches) {
        for (let start = 0; start < batch.length; start += CHUNK_ROWS) {
          await link.call(async () => {
            const end = Math.min(batch.length, start + CHUNK_ROWS);
            duckdb.data_chunk_reset(chunk);
            duckdb.data_chunk_set_size(chunk, end - start);
            stored.forEach((type, i) => {
              fillVector(duckdb.data_chunk_get_vector(chunk, i), type, batch.columns[i]!.slice(start, end));
            });
            duckdb.append_data_chunk(appender, chunk);
          });
        }
        rowCount += batch.length;
      }
      await link.call(async () => duckdb.appender_flush_sync(appender));
    } finally {
      duckdb.appender_clear(appender);
      duckdb.appender_close_sync(appender);
      link.close();
    }
    return { sql: `SELECT * FROM ${table}`, types, changes, table, rowCount };
  }

  function(definition: EngineFunction): string {
    return this.engine.nameOf(definition);
  }

  async giveWay(): Promise<void> {
    const database = await this.engine.database();
    const deadline = performance.now() + LONGEST_WAY_MILLIS;
    // A call that is waiting is made in this turn of the event loop.
    await setImmediate();
    while (performance.now() < Math.min(deadline, database.lastCall + CALL_GAP_MILLIS))
      await setTimeout(CALL_GAP_MILLIS);
  }

  async scratchPath(): Promise<string> {
    const path = join((await this.engine.database()).scratch, `scratch-${names++}`);
    this.defer(() => rm(path, { recursive: true, force: true }));
    return path;
  }

  step(name: string): void {
    this.currentStep = name;
  }

  explainFailures(explain: Explainer): void {
    this.explainers.push(explain);
  }

  defer(cleanup: () => Promise<void> | void): void {
    this.cleanups.push(cleanup);
  }

  fork(): Work {
    const fork = this.engine.begin({ signal: this.signal });
    this.forks.add(fork);
    fork.defer(() => void this.forks.delete(fork));
    return fork;
  }

  async close(): Promise<void> {
    this.ending.abort(ENDED);
    await Promise.allSettled([...this.running, ...[...this.forks].map((fork) => fork.close())]);
    await Promise.allSettled([...this.streams].map((release) => release()));
    // The statement's outcome stands whether or not its leftovers could be removed.
    for (const cleanup of this.cleanups.splice(0).reverse()) await Promise.allSettled([(async () => cleanup())()]);
  }

  private newTable(): string {
    const table = `staged${names++}`;
    if (this.tables.push(table) === 1) this.defer(() => this.dropTables());
    return table;
  }

  private async dropTables(): Promise<void> {
    const database = await this.engine.database();
    const connection = await database.connect([]);
    const drops = this.tables.map((table) => `DROP TABLE IF EXISTS ${table}`);
    await duckdb.query(connection, drops.join(';')).finally(() => database.reuse(connection));
  }

  private query<T>(sql: string, options: QueryOptions, read: (result: NativeResult) => T): Promise<T> {
    return this.queryInTurn(sql, options, read).catch((error) => this.explain(error));
  }

  private async queryInTurn<T>(sql: string, options: QueryOptions, read: (result: NativeResult) => T): Promise<T> {
    const turn = new Turn(this.engine.heavyQueries, this.signal);
    let link: Link | undefined;
    let result: NativeResult | undefined;
    try {
      await turn.take();
      link = await this.connect(options, isBetterAsWritten(sql, options.width ?? 0));
      const { connection } = link;
      result = await link.call(() => duckdb.query(connection, sql));
      return read(result);
    } finally {
      if (result) duckdb.destroy_result_sync(result);
      link?.close(result !== undefined);
      turn.end();
    }
  }

  private async explain(error: unknown): Promise<never> {
    if (!(error instanceof LochanError) || error.kind === 'cancelled') throw error;
    // Taken off the list meanwhile, so that an explainer's own failures are not explained in turn.
    const explainers = this.explainers.splice(0);
    try {
      for (const explain of explainers) {
        const better = await explain(error);
        if (better) throw better;
      }
      throw error;
    } finally {
      this.explainers.unshift(...explainers);
    }
  }

  private async *stream(
    relation: Relation,
    { readsAhead }: StreamOptions = {},
    options: QueryOptions = { frugal: this.sortsInLittleMemory(relation) },
  ): AsyncIterable<{ vectors: Vector[]; length: number }> {
    const types = storedTypes(relation);
    let mayRetry = !options.frugal;
    const turn = new Turn(this.engine.heavyQueries, this.signal);
    const releases: (() => Promise<void> | void)[] = [() => turn.end()];
    let released = Promise.resolve();
    const releaseAll = (): Promise<void> => {
      released = released.then(async () => {
        for (const release of releases.splice(0)) await release();
        this.streams.delete(releaseAll);
      });
      return released;
    };
    this.streams.add(releaseAll);
    try {
      await turn.take();
      const link = await this.connect(options, isBetterAsWritten(relation.sql, types.length));
      let isDrained = false;
      // Reading ahead ends with an interrupt, so its connection is not used again.
      releases.unshift(() => link.close(isDrained && !readsAhead));
      // A call that is cancelled as it returns still owns what it made. Left to the collector, a result would go on
      // being computed, and would then block the process until it was complete.
      const acquire = <T>(native: () => Promise<T>, release: (made: T) => Promise<void> | void): Promise<T> =>
        link.call(async () => {
          const made = await native();
          releases.unshift(() => release(made));
          return made;
        });
      const statement = await acquire(() => duckdb.prepare(link.connection, relation.sql), duckdb.destroy_prepare_sync);
      const result = await acquire(
        () => duckdb.execute_prepared_streaming(statement),
        async (made) => {
          if (!isDrained) await this.abandon(link);
          duckdb.destroy_result_sync(made);
        },
      );
      requireTypes(result, types);
      for await (const chunk of chunksOf(link, result, readsAhead)) {
        mayRetry = false;
        turn.pause();
        yield { vectors: vectorsOf(chunk, types), length: duckdb.data_chunk_get_size(chunk) };
        // The collector does not know how much a chunk holds, and would let hundreds of megabytes gather.
        duckdb.data_chunk_reset(chunk);
        await turn.take();
      }
      isDrained = true;
    } catch (error) {
      // What follows needs the turn.
      await releaseAll();
      if (mayRetry && error instanceof OutOfMemory) yield* this.stream(relation, { readsAhead }, { frugal: true });
      else await this.explain(error);
    } finally {
      await releaseAll();
    }
  }

  /**
   * Ends a query that is under way, as the next one on its connection does. Destroying its result would too, but would
   * wait for the engine's threads on this one, which they may be waiting for in a function.
   */
  private async abandon({ connection }: Link): Promise<void> {
    duckdb.interrupt(connection);
    await duckdb.query(connection, 'SELECT 1').then(duckdb.destroy_result_sync, () => undefined);
  }

  /** Such a sort may run out of memory after its first rows, when it is too late for a second attempt. */
  private sortsInLittleMemory({ sql }: Relation): boolean {
    return this.engine.heavyQueries.concurrency === 1 && sql.includes('ORDER BY');
  }

  private async connect({ frugal }: QueryOptions = {}, asWritten = false): Promise<Link> {
    this.signal.throwIfAborted();
    const database = await this.engine.database();
    const { onProgress } = this.options;
    const connection = await database.connect(this.engine.functions, onProgress !== undefined);
    // A sort then merges 2,048 rows at a time and not 122,880, all of which it would hold in memory.
    if (frugal) await duckdb.query(connection, 'PRAGMA verify_parallelism');
    if (asWritten) await duckdb.query(connection, 'SET SESSION enable_optimizer = false');
    // An interrupt is lost if it comes before the query has started, so it is repeated.
    const poll = setInterval(() => {
      if (this.signal.aborted) return duckdb.interrupt(connection);
      const percentage = onProgress ? duckdb.query_progress(connection).percentage : -1;
      onProgress?.({ step: this.currentStep, fraction: percentage < 0 ? undefined : percentage / 100 });
    }, POLL_MILLIS).unref();
    return {
      connection,
      call: (native) => this.call(database, native),
      close(clean) {
        clearInterval(poll);
        if (clean && !frugal && !asWritten) database.reuse(connection, onProgress !== undefined);
        else duckdb.disconnect_sync(connection);
      },
    };
  }

  private async call<T>(database: Database, native: () => Promise<T>): Promise<T> {
    const pending = this.engine.calls(() => {
      this.signal.throwIfAborted();
      return native();
    });
    this.running.add(pending);
    try {
      const value = await pending;
      this.signal.throwIfAborted();
      return value;
    } catch (error) {
      if (isFatal(error)) await this.engine.discard(database);
      throw this.signal.aborted ? this.signal.reason : translateError(error);
    } finally {
      this.running.delete(pending);
    }
  }
}

function mapChunks<T>(
  result: NativeResult,
  types: readonly DataType[],
  read: (vectors: readonly Vector[], length: number) => T,
): T[] {
  requireTypes(result, types);
  return Array.from({ length: duckdb.result_chunk_count(result) }, (_, i) => {
    const chunk = duckdb.result_get_chunk(result, i);
    return read(vectorsOf(chunk, types), duckdb.data_chunk_get_size(chunk));
  });
}

async function* chunksOf(link: Link, result: NativeResult, readsAhead = false): AsyncIterable<NativeChunk> {
  const fetch = (): Promise<NativeChunk | null> => link.call(() => duckdb.fetch_chunk(result));
  let ahead: Promise<NativeChunk | null> | undefined;
  try {
    for (let chunk = await fetch(); chunk && duckdb.data_chunk_get_size(chunk) > 0; chunk = await (ahead ?? fetch())) {
      if (readsAhead) {
        ahead = fetch();
        ahead.catch(() => undefined);
        // The call must have left the queue before the reader takes the thread.
        await setImmediate();
      }
      yield chunk;
    }
  } finally {
    // The result must outlive its last call.
    if (ahead) duckdb.interrupt(link.connection);
    await ahead?.catch(() => undefined);
  }
}

const ENDED = new LochanError('cancelled', 'the statement has ended');

function storedTypes({ types, changes }: Pick<Relation, 'types' | 'changes'>): readonly DataType[] {
  return changes ? [...types, dataTypes.tinyint] : types;
}

function batchOfVectors(vectors: readonly Vector[], length: number): Batch {
  return { length, columns: vectors.map((vector) => vector.values()) };
}

/** Vectors are read as raw memory, so a wrong type would give wrong values. */
function requireTypes(result: NativeResult, types: readonly DataType[]): void {
  invariant(duckdb.column_count(result) >= types.length, `the result has ${types.length} columns`);
  types.forEach((type, i) => {
    const actual = nativeTypeName(duckdb.column_logical_type(result, i));
    const expected = type.kind === 'NULL' && actual === 'SQLNULL' ? actual : engineType(type);
    invariant(actual === expected, `result column ${i} is ${expected}, not ${actual}`);
  });
}
