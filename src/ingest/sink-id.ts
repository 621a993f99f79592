// A sink's id names a table under one of its schemas, so that a restart can finish a commit to it.
import { tableSink } from '../jobs/table-sink.ts';
import type { StreamSink } from '../sql/streams.ts';
import type { Table } from '../table/table.ts';
import { invalid } from '../types/errors.ts';
import { findSink } from './schema/actions.ts';
import { labelOf, type SinkName, type Sync } from './sync.ts';

interface SinkId extends SinkName {
  readonly schemaId: number;
  /** Tells the schema from the one with its id in a table that was made again. */
  readonly schemaTime: number;
}

export function sinkIdOf({ catalog, database, name }: SinkName, { schema }: Table): string {
  return JSON.stringify({
    catalog,
    database,
    name,
    schemaId: schema.id,
    schemaTime: schema.timeMillis,
  } satisfies SinkId);
}

export async function openSink(sync: Sync, id: string): Promise<StreamSink> {
  const name = JSON.parse(id) as SinkId;
  const table = await findSink(sync, name);
  const schema = await table?.schemas.find(name.schemaId);
  if (table && schema?.timeMillis === name.schemaTime) {
    return tableSink(table.withSchema(schema).withOptions(sync.writeOptions), { commitUser: sync.commitUser });
  }
  // What was prepared for a table went with it. The flow finds it missing when it starts, and says how to fill it again.
  return {
    prepare: () =>
      Promise.reject(
        invalid(
          `table ${labelOf(name)} was dropped while the job wrote to it; run the job again, which says how to fill it anew`,
        ),
      ),
    commit: () => Promise.resolve(),
  };
}
