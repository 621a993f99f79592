// A query's result: all of it at once, or as a stream.
import { setImmediate } from 'node:timers/promises';
import type { DataType } from '../types/data-type.ts';
import { invariant } from '../types/errors.ts';
import { Link, type LinkOptions, type LinkOwner } from './link.ts';
import { CHUNK_ROWS, duckdb, type NativeChunk, type NativeResult, nativeTypeName } from './native.ts';
import { engineType } from './sql-text.ts';
import { Turn } from './turn.ts';
import { type Vector, vectorsOf } from './vector.ts';

/** Only a prepared statement streams, and a query of files that is itself prepared is planned twice. */
const ANY_QUERY = 'FROM query($1)';
/** Chunks lie outside the engine's budget. */
const MOST_BYTES_AHEAD = 2 ** 24;

/** Some rows of a result, valid until the next are asked for. */
export interface Chunk {
  readonly vectors: readonly Vector[];
  readonly length: number;
}

/** Runs a query on all threads, and shows `read` the whole result. */
export async function readResult<T>(
  owner: LinkOwner,
  sql: string,
  options: LinkOptions,
  read: (result: NativeResult) => T,
): Promise<T> {
  const turn = new Turn(owner.queues.heavyQueries, owner.signal);
  let link: Link | undefined;
  let result: NativeResult | undefined;
  try {
    await turn.take();
    link = await Link.open(owner, options);
    const { connection } = link;
    result = await link.call(() => duckdb.query(connection, sql));
    return read(result);
  } finally {
    if (result) duckdb.destroy_result_sync(result);
    link?.close(result !== undefined);
    turn.end();
  }
}

export function mapChunks<T>(result: NativeResult, types: readonly DataType[], read: (chunk: Chunk) => T): T[] {
  requireTypes(result, types);
  return Array.from({ length: duckdb.result_chunk_count(result) }, (_, i) =>
    read(chunkOf(duckdb.result_get_chunk(result, i), types)),
  );
}

/** A result that is read in bounded memory, and what it holds in the engine meanwhile. */
export class ResultStream {
  private readonly releases: (() => Promise<void> | void)[] = [];
  private released = Promise.resolve();

  constructor(private readonly owner: LinkOwner) {}

  async *read(sql: string, types: readonly DataType[], options: LinkOptions): AsyncIterable<Chunk> {
    const turn = new Turn(this.owner.queues.heavyQueries, this.owner.signal);
    this.releases.unshift(() => turn.end());
    await turn.take();
    const link = await Link.open(this.owner, options);
    let isDrained = false;
    this.releases.unshift(() => link.close(isDrained));
    const statement = await this.acquire(
      link,
      () => duckdb.prepare(link.connection, ANY_QUERY),
      duckdb.destroy_prepare_sync,
    );
    duckdb.bind_varchar(statement, 1, sql);
    const result = await this.acquire(
      link,
      () => duckdb.execute_prepared_streaming(statement),
      async (made) => {
        if (!isDrained) await link.abandon();
        duckdb.destroy_result_sync(made);
      },
    );
    requireTypes(result, types);
    for await (const chunk of streamedChunks(link, result, types)) {
      turn.pause();
      yield chunk;
      await turn.take();
    }
    isDrained = true;
  }

  /** May be called again, and while a reader that has walked away is still in `read`. */
  release(): Promise<void> {
    this.released = this.released.then(async () => {
      for (const release of this.releases.splice(0)) await release();
    });
    return this.released;
  }

  /**
   * A call that is cancelled as it returns still owns what it made. Left to the collector, a result would go on being
   * computed, and would then block the process until it was complete.
   */
  private acquire<T>(link: Link, native: () => Promise<T>, release: (made: T) => Promise<void> | void): Promise<T> {
    return link.call(async () => {
      const made = await native();
      this.releases.unshift(() => release(made));
      return made;
    });
  }
}

/** Of a large result, the next chunk is fetched while the reader works on this one, unless its rows are wide. */
async function* streamedChunks(link: Link, result: NativeResult, types: readonly DataType[]): AsyncIterable<Chunk> {
  const fetch = (): Promise<NativeChunk | null> => link.call(() => duckdb.fetch_chunk(result));
  let ahead: Promise<NativeChunk | null> | undefined;
  let readsAhead: boolean | undefined;
  let rows = 0;
  try {
    for (let next = await fetch(); next && duckdb.data_chunk_get_size(next) > 0; next = await (ahead ?? fetch())) {
      const chunk = chunkOf(next, types);
      rows += chunk.length;
      if (rows >= CHUNK_ROWS)
        readsAhead ??= chunk.vectors.reduce((sum, vector) => sum + vector.byteSize(), 0) <= MOST_BYTES_AHEAD;
      if (readsAhead) {
        ahead = fetch();
        ahead.catch(() => undefined);
        // The call must have left the queue before the reader takes the thread.
        await setImmediate();
      }
      yield chunk;
      // The collector does not know how much a chunk holds, and would let hundreds of megabytes gather.
      duckdb.data_chunk_reset(next);
    }
    ahead = undefined;
  } finally {
    // The result must outlive its last call.
    if (ahead) duckdb.interrupt(link.connection);
    await ahead?.catch(() => undefined);
  }
}

function chunkOf(chunk: NativeChunk, types: readonly DataType[]): Chunk {
  return { vectors: vectorsOf(chunk, types), length: duckdb.data_chunk_get_size(chunk) };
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
