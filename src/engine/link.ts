import type { Database } from './database.ts';
import type { Engine, Queues } from './engine.ts';
import { isFatal, translateError } from './engine-error.ts';
import { duckdb, type NativeConnection } from './native.ts';

const POLL_MILLIS = 100;

/** The work for which a link runs its query. */
export interface LinkOwner {
  readonly engine: Engine;
  readonly queues: Queues;
  readonly signal: AbortSignal;
  /** The calls under way, which must end before the work does. */
  readonly running: Set<Promise<unknown>>;
  /** Takes a number from 0 to 1, when the engine can tell. */
  readonly onProgress: ((fraction: number | undefined) => void) | undefined;
}

export interface LinkOptions {
  readonly frugal?: boolean | undefined;
  /** Without the optimizer. */
  readonly asWritten?: boolean;
  readonly unordered?: boolean | undefined;
}

/** A connection for one query. */
export class Link {
  // An interrupt is lost if it comes before the query has started, so it is repeated.
  private readonly polling = setInterval(() => this.poll(), POLL_MILLIS).unref();

  private constructor(
    private readonly owner: LinkOwner,
    private readonly database: Database,
    readonly connection: NativeConnection,
    private readonly hasOwnSettings: boolean,
  ) {}

  static async open(
    owner: LinkOwner,
    { frugal = false, asWritten = false, unordered = false }: LinkOptions = {},
  ): Promise<Link> {
    owner.signal.throwIfAborted();
    const database = await owner.engine.database();
    const connection = await database.connect(owner.engine.functions, owner.onProgress !== undefined);
    // A sort then merges 2,048 rows at a time and not 122,880, all of which it would hold in memory.
    if (frugal) await duckdb.query(connection, 'PRAGMA verify_parallelism');
    if (asWritten) await duckdb.query(connection, 'SET SESSION enable_optimizer = false');
    if (unordered) await duckdb.query(connection, 'SET SESSION preserve_insertion_order = false');
    return new Link(owner, database, connection, frugal || asWritten || unordered);
  }

  /** Makes one engine call, which can be cancelled and fails with a `LochanError`. */
  async call<T>(native: () => Promise<T>): Promise<T> {
    const { engine, queues, signal, running } = this.owner;
    const pending = queues.calls(() => {
      signal.throwIfAborted();
      return native();
    });
    running.add(pending);
    try {
      const value = await pending;
      signal.throwIfAborted();
      return value;
    } catch (error) {
      if (isFatal(error)) await engine.discard(this.database);
      throw signal.aborted ? signal.reason : translateError(error);
    } finally {
      running.delete(pending);
    }
  }

  /**
   * Ends a query that is under way, as the next one on its connection does. Destroying its result would too, but would
   * wait for the engine's threads on this one, which they may be waiting for in a function.
   */
  async abandon(): Promise<void> {
    duckdb.interrupt(this.connection);
    await duckdb.query(this.connection, 'SELECT 1').then(duckdb.destroy_result_sync, () => undefined);
  }

  /** `clean` if its query succeeded and left nothing open. */
  close(clean = false): void {
    clearInterval(this.polling);
    if (clean && !this.hasOwnSettings) this.database.reuse(this.connection, this.owner.onProgress !== undefined);
    else duckdb.disconnect_sync(this.connection);
  }

  private poll(): void {
    const { signal, onProgress } = this.owner;
    if (signal.aborted) duckdb.interrupt(this.connection);
    else if (onProgress) {
      const { percentage } = duckdb.query_progress(this.connection);
      onProgress(percentage < 0 ? undefined : percentage / 100);
    }
  }
}
