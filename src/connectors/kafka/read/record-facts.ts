// What Kafka knows of each record, by the keys of metadata columns.
import { literal } from '../../../engine/sql-text.ts';
import { transformList } from '../../../expr/share.ts';
import { type DataType, types } from '../../../types/data-type.ts';
import type { Datum } from '../../../types/datum.ts';
import type { Partition } from '../client/cluster.ts';

export interface RecordFact {
  readonly type: DataType;
  /** An expression over a spool's columns. */
  sql(partitions: readonly Partition[]): string;
}

const ofPartition = (type: DataType, of: (partition: Partition) => Datum): RecordFact => ({
  type,
  sql: (partitions) => `${literal(partitions.map(of), types.array(type))}[part + 1]`,
});

function headers(): string {
  const names = transformList('json_keys(headers)', (name) => `decode(unhex(${name}))`);
  return `map(${names}, ${transformList("json_extract_string(headers, '$.*')", (value) => `unhex(${value})`)})`;
}

export const RECORD_FACTS: ReadonlyMap<string, RecordFact> = new Map([
  ['topic', ofPartition(types.string, ({ topic }) => topic)],
  ['partition', ofPartition(types.int, ({ partition }) => partition)],
  ['headers', { type: types.map(types.string, types.bytes), sql: headers }],
  ['leader-epoch', { type: types.int, sql: () => 'nullif(leader_epoch, -1)' }],
  ['offset', { type: types.bigint, sql: () => 'record_offset' }],
  ['timestamp', { type: types.timestampLtz(3), sql: () => 'make_timestamp_ms(millis)' }],
  [
    'timestamp-type',
    { type: types.string, sql: () => "CASE WHEN append_time = 1 THEN 'LogAppendTime' ELSE 'CreateTime' END" },
  ],
]);
