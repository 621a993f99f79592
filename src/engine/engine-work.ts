import { setMaxListeners } from 'node:events';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import pLimit from 'p-limit';
import { type DataType, types as dataTypes } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { LochanError } from '../types/errors.ts';
import { appendBatches } from './append.ts';
import type { Engine, Queues } from './engine.ts';
import { OutOfMemory } from './engine-error.ts';
import { Link, type LinkOwner } from './link.ts';
import { duckdb, type NativeResult } from './native.ts';
import { type Batch, column, type Relation, rowsOf } from './relation.ts';
import { relaySql } from './relay.ts';
import { type Chunk, mapChunks, ResultStream, readResult } from './result.ts';
import { engineType } from './sql-text.ts';
import type { Vector } from './vector.ts';
import { isBetterAsWritten } from './wide-query.ts';
import type { EngineFunction, Explainer, QueryOptions, RelayPart, Staged, Work, WorkOptions } from './work.ts';

/** A query that calls a function does so at least this often. */
const CALL_GAP_MILLIS = 3;
const LONGEST_WAY_MILLIS = 50;
let names = 0;

/** Owns what a statement has in the engine, and gives it all back at its end. */
export class EngineWork implements Work {
  readonly signal: AbortSignal;
  readonly memory: number;
  readonly threads: number;
  private readonly ending = new AbortController();
  private readonly cleanups: (() => Promise<void> | void)[] = [];
  private readonly owner: LinkOwner;
  private readonly explainers: Explainer[] = [];
  /** The results that are being read. Their readers may have walked away. */
  private readonly streams = new Set<ResultStream>();
  private readonly forks = new Set<Work>();
  private readonly tables: string[] = [];
  private currentStep = 'running';

  constructor(
    private readonly engine: Engine,
    options: WorkOptions,
    queues: Queues,
  ) {
    this.memory = engine.memory;
    this.threads = engine.threads;
    this.signal = this.ending.signal;
    setMaxListeners(0, this.signal);
    const { onProgress } = options;
    this.owner = {
      engine,
      queues,
      signal: this.signal,
      running: new Set(),
      onProgress: onProgress && ((fraction) => onProgress({ step: this.currentStep, fraction })),
    };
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
      mapChunks(result, types, (chunk) => rowsOf(batchOfChunk(chunk))).flat(),
    );
  }

  async eachVector(relation: Relation, read: (vectors: readonly Vector[], length: number) => void): Promise<void> {
    await this.query(relation.sql, {}, (result) =>
      mapChunks(result, storedTypes(relation), ({ vectors, length }) => read(vectors, length)),
    );
  }

  async *batches(relation: Relation): AsyncIterable<Batch> {
    for await (const chunk of this.stream(relation)) yield batchOfChunk(chunk);
  }

  async *vectors(relation: Relation): AsyncIterable<readonly Vector[]> {
    for await (const { vectors } of this.stream(relation)) yield vectors;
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
    const link = await Link.open(this.owner);
    let rowCount: number | undefined;
    try {
      rowCount = await appendBatches(link, table, stored, batches);
    } finally {
      link.close(rowCount !== undefined);
    }
    return { sql: `SELECT * FROM ${table}`, types, changes, table, rowCount };
  }

  relay(types: readonly DataType[], parts: readonly RelayPart[]): string {
    // The query that waits for a part holds a place in the engine's queues, perhaps the only one.
    const queues = { calls: pLimit(2), heavyQueries: pLimit(2) };
    const nest = (): Work => {
      this.signal.throwIfAborted();
      return this.fork(queues);
    };
    return relaySql(this, nest, types, parts);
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

  fork(queues = this.owner.queues): Work {
    const fork = this.engine.begin({ signal: this.signal }, queues);
    this.forks.add(fork);
    fork.defer(() => void this.forks.delete(fork));
    return fork;
  }

  async close(): Promise<void> {
    this.ending.abort(ENDED);
    await Promise.allSettled([...this.owner.running, ...[...this.forks].map((fork) => fork.close())]);
    await Promise.allSettled([...this.streams].map((stream) => stream.release()));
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
    const asWritten = isBetterAsWritten(sql, options.width ?? 0);
    return readResult(this.owner, sql, { frugal: options.frugal, asWritten }, read).catch((error) =>
      this.explain(error),
    );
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

  private async *stream(relation: Relation, frugal = this.sortsInLittleMemory(relation)): AsyncIterable<Chunk> {
    const { sql, unordered } = relation;
    const types = storedTypes(relation);
    const stream = new ResultStream(this.owner);
    let mayRetry = !frugal;
    this.streams.add(stream);
    try {
      for await (const chunk of stream.read(sql, types, {
        frugal,
        unordered,
        asWritten: isBetterAsWritten(sql, types.length),
      })) {
        mayRetry = false;
        yield chunk;
      }
    } catch (error) {
      // What follows needs the turn.
      await stream.release();
      if (mayRetry && error instanceof OutOfMemory) yield* this.stream(relation, true);
      else await this.explain(error);
    } finally {
      await stream.release();
      this.streams.delete(stream);
    }
  }

  /** Such a sort may run out of memory after its first rows, when it is too late for a second attempt. */
  private sortsInLittleMemory({ sql }: Relation): boolean {
    return this.engine.heavyQueries.concurrency === 1 && sql.includes('ORDER BY');
  }
}

const ENDED = new LochanError('cancelled', 'the statement has ended');

function storedTypes({ types, changes }: Pick<Relation, 'types' | 'changes'>): readonly DataType[] {
  return changes ? [...types, dataTypes.tinyint] : types;
}

function batchOfChunk({ vectors, length }: Chunk): Batch {
  return { length, columns: vectors.map((vector) => vector.values()) };
}
