import { join } from 'node:path';
import { makeScratch, removeScratch } from '../storage/scratch.ts';
import { raisedText } from './engine-error.ts';
import { copyInto, fillResults } from './fill-vector.ts';
import { duckdb, type NativeConnection, type NativeDatabase, nativeType } from './native.ts';
import { registerRelay } from './relay.ts';
import { VARIANT_TEXT_FUNCTIONS } from './variant-text.ts';
import { vectorsOf } from './vector.ts';
import type { EngineFunction } from './work.ts';

const SETTINGS = {
  autoinstall_known_extensions: 'false',
  autoload_known_extensions: 'false',
  // The operating system caches files already.
  enable_external_file_cache: 'false',
  // With the first, `row_number() = 1` over Parquet invalidates the database. The second takes seconds to plan a join
  // that carries a hundred computed columns, and many minutes for a thousand. The third groups a whole table before
  // the join that would have filtered it.
  disabled_optimizers: 'top_n_window_elimination,projection_placement,partial_aggregate_pushdown',
  // Lochan limits the nesting of users' SQL itself, and one level there is several here.
  max_expression_depth: '10000',
};

/** A fetch spins until this buffer is full again, so a small one lets the engine work while the reader does. */
const STREAMING = "SET max_streaming_buffer_size = '1MB'";
const TRACKING = 'SET enable_progress_bar_print = false; SET enable_progress_bar = true';

const IDLE_CONNECTIONS = 16;
/** A connection keeps some 3 kB for each join that it has run, until it is closed. */
const QUERIES_PER_CONNECTION = 100;

/** The cache of Parquet footers keeps 14 kB for every path ever read, which a long-lived process cannot afford. */
const CACHING_QUERIES = 1000;

/** One DuckDB instance in memory, with a private folder to spill to. */
export class Database {
  /** When a query last called a function, by `performance.now`. */
  lastCall = Number.NEGATIVE_INFINITY;
  private registered = 0;
  private queries = 0;
  private closed = false;
  private readonly idle: NativeConnection[] = [];
  /** Tracking progress is a setting of the connection, which costs a query to make. */
  private readonly idleTracking: NativeConnection[] = [];
  private readonly queryCounts = new WeakMap<NativeConnection, number>();

  private constructor(
    private readonly native: NativeDatabase,
    /** Runs no long query, so that registering a function does not wait for one. */
    private readonly control: NativeConnection,
    readonly scratch: string,
  ) {}

  static async open(memory: number, threads: number): Promise<Database> {
    const scratch = makeScratch();
    const config = duckdb.create_config();
    const limits = {
      memory_limit: `${memory}B`,
      threads: `${threads}`,
      temp_directory: join(scratch, 'spill'),
      // Row groups that are read further ahead have left the processor's cache when their turn comes.
      read_ahead_depth: `${threads}`,
    };
    for (const [name, value] of Object.entries({ ...SETTINGS, ...limits })) duckdb.set_config(config, name, value);
    const native = await duckdb.open(':memory:', config);
    const control = await duckdb.connect(native);
    await duckdb.query(control, "SET GLOBAL TimeZone = 'UTC'; SET GLOBAL parquet_metadata_cache = true");
    const database = new Database(native, control, scratch);
    for (const definition of VARIANT_TEXT_FUNCTIONS) database.register(definition.key, definition);
    registerRelay(control);
    return database;
  }

  /** False once it has stopped caching the footers of Parquet files. Only closing it empties that cache. */
  get isFresh(): boolean {
    return this.queries < CACHING_QUERIES;
  }

  /** A connection that can call all of `functions`. That list only ever grows. */
  async connect(functions: readonly EngineFunction[], tracksProgress = false): Promise<NativeConnection> {
    if (++this.queries === CACHING_QUERIES)
      await duckdb.query(this.control, 'SET GLOBAL parquet_metadata_cache = false');
    for (; this.registered < functions.length; this.registered++) {
      this.register(functionName(this.registered), functions[this.registered]!);
    }
    return (tracksProgress ? this.idleTracking : this.idle).pop() ?? this.newConnection(tracksProgress);
  }

  /** Takes back a connection whose query has ended cleanly, as opening one costs a third of a small query. */
  reuse(connection: NativeConnection, tracksProgress = false): void {
    const idle = tracksProgress ? this.idleTracking : this.idle;
    const count = (this.queryCounts.get(connection) ?? 0) + 1;
    this.queryCounts.set(connection, count);
    if (this.closed || idle.length >= IDLE_CONNECTIONS || count >= QUERIES_PER_CONNECTION)
      duckdb.disconnect_sync(connection);
    else idle.push(connection);
  }

  close(): void {
    this.closed = true;
    for (const connection of [this.control, ...this.idle.splice(0), ...this.idleTracking.splice(0)])
      duckdb.disconnect_sync(connection);
    duckdb.close_sync(this.native);
    removeScratch(this.scratch);
  }

  private async newConnection(tracksProgress: boolean): Promise<NativeConnection> {
    const connection = await duckdb.connect(this.native);
    await duckdb.query(connection, tracksProgress ? `${STREAMING};${TRACKING}` : STREAMING);
    return connection;
  }

  private register(name: string, definition: EngineFunction): void {
    const native = duckdb.create_scalar_function();
    duckdb.scalar_function_set_name(native, name);
    for (const type of definition.parameters) duckdb.scalar_function_add_parameter(native, nativeType(type));
    duckdb.scalar_function_set_return_type(native, nativeType(definition.returns));
    duckdb.scalar_function_set_special_handling(native);
    if (definition.volatile) duckdb.scalar_function_set_volatile(native);
    duckdb.scalar_function_set_function(native, (info, input, output) => {
      try {
        const length = duckdb.data_chunk_get_size(input);
        const results = definition.compute(vectorsOf(input, definition.parameters), length);
        if (ArrayBuffer.isView(results)) copyInto(output, results.subarray(0, length));
        else fillResults(output, definition.returns, results);
      } catch (error) {
        duckdb.scalar_function_set_error(info, raisedText(error));
      }
      this.lastCall = performance.now();
    });
    duckdb.register_scalar_function(this.control, native);
    duckdb.destroy_scalar_function_sync(native);
  }
}

export const functionName = (index: number): string => `js${index}`;
