import type { DataType } from '../types/data-type.ts';
import { fillVector } from './fill-vector.ts';
import type { Link } from './link.ts';
import { CHUNK_ROWS, duckdb, nativeType } from './native.ts';
import type { Batch } from './relation.ts';

/** Adds the batches to an engine table, and gives the number of their rows. */
export async function appendBatches(
  link: Link,
  table: string,
  types: readonly DataType[],
  batches: Iterable<Batch> | AsyncIterable<Batch>,
): Promise<number> {
  const appender = duckdb.appender_create(link.connection, null, table);
  const chunk = duckdb.create_data_chunk(types.map(nativeType));
  const append = async ({ columns }: Batch, start: number, end: number): Promise<void> => {
    duckdb.data_chunk_reset(chunk);
    duckdb.data_chunk_set_size(chunk, end - start);
    types.forEach((type, i) => {
      fillVector(duckdb.data_chunk_get_vector(chunk, i), type, columns[i]!.slice(start, end));
    });
    duckdb.append_data_chunk(appender, chunk);
  };
  let rowCount = 0;
  try {
    for await (const batch of batches) {
      for (let start = 0; start < batch.length; start += CHUNK_ROWS)
        await link.call(() => append(batch, start, Math.min(batch.length, start + CHUNK_ROWS)));
      rowCount += batch.length;
    }
    await link.call(async () => duckdb.appender_flush_sync(appender));
    return rowCount;
  } finally {
    duckdb.appender_clear(appender);
    duckdb.appender_close_sync(appender);
  }
}
