// Fetch and Produce with record batches as bytes. The library's own versions make several objects of each record.
import { createAPI, type Reader, Writer } from '@platformatic/kafka';
import { byTopic, type Cluster, describePartition, type Partition } from './cluster.ts';
import { refusal } from './failure.ts';
import { type Place, readsCommitted } from './offsets.ts';
import { type Address, clientOptions } from './properties.ts';

export interface AbortedTransaction {
  readonly producer: bigint;
  readonly firstOffset: number;
}

export interface Fetched extends Partition {
  readonly errorCode: number;
  /** The offset after the last record that may be read now. */
  readonly end: number;
  readonly aborted: readonly AbortedTransaction[];
  /** The last batch may be cut short. */
  readonly batches: Buffer;
}

export interface FetchLimits {
  /** How long the broker may wait for a first record. */
  readonly waitMillis: number;
  /** Brokers always give one whole batch, whatever its size. */
  readonly bytes: number;
  readonly partitionBytes: number;
}

export interface Outgoing extends Partition {
  readonly batch: Buffer;
}

const readList = <T>(reader: Reader, entry: () => T): T[] => reader.readArray(entry, false, false);

function readPartitions<T>(reader: Reader, entry: (partition: Partition) => T): T[] {
  return readList(reader, () => {
    const topic = reader.readString(false);
    return readList(reader, () => entry({ topic, partition: reader.readInt32() }));
  }).flat();
}

function writePartitions<Item extends Partition>(
  writer: Writer,
  items: readonly Item[],
  entry: (item: Item) => void,
): Writer {
  const topics = byTopic(items);
  writer.appendInt32(topics.length);
  for (const [topic, some] of topics) {
    writer.appendString(topic, false).appendInt32(some.length);
    for (const item of some) {
      writer.appendInt32(item.partition);
      entry(item);
    }
  }
  return writer;
}

/** Version 10, the first with zstd. It uses no session, so each request stands alone. */
function fetchRequest(places: readonly Place[], limits: FetchLimits, committed: boolean): Writer {
  const [replica, minBytes, session, sessionEpoch, leaderEpoch, logStart, forgotten] = [-1, 1, 0, -1, -1, -1n, 0];
  const writer = Writer.create().appendInt32(replica).appendInt32(limits.waitMillis).appendInt32(minBytes);
  writer.appendInt32(limits.bytes).appendInt8(Number(committed)).appendInt32(session).appendInt32(sessionEpoch);
  return writePartitions(writer, places, ({ offset }) => {
    writer
      .appendInt32(leaderEpoch)
      .appendInt64(BigInt(offset))
      .appendInt64(logStart)
      .appendInt32(limits.partitionBytes);
  }).appendInt32(forgotten);
}

function fetchResponse(reader: Reader, committed: boolean): Fetched[] {
  const [, errorCode] = [reader.readInt32(), reader.readInt16(), reader.readInt32()];
  if (errorCode !== 0) throw refusal(errorCode, 'a read');
  return readPartitions(reader, (partition) => {
    const errorCode = reader.readInt16();
    const [highWatermark, lastStable] = [reader.readInt64(), reader.readInt64(), reader.readInt64()];
    const aborted = readList(reader, () => ({ producer: reader.readInt64(), firstOffset: Number(reader.readInt64()) }));
    const batches = reader.readNullableBytes(false) ?? Buffer.alloc(0);
    return { ...partition, errorCode, end: Number(committed ? lastStable : highWatermark), aborted, batches };
  });
}

export function fetchBatches(
  cluster: Cluster,
  leader: Address,
  places: readonly Place[],
  limits: FetchLimits,
  lane?: string,
): Promise<Fetched[]> {
  const committed = readsCommitted(cluster);
  const request = (): Writer => fetchRequest(places, limits, committed);
  const api = createAPI<[], Fetched[]>(
    1,
    10,
    request,
    (...[, , , reader]) => fetchResponse(reader, committed),
    false,
    false,
  );
  return cluster.call(leader, 'a read', api.async, lane);
}

/** Version 7, the first with zstd. It takes one batch for a partition, and waits for all replicas that are in sync. */
export async function produceBatches(
  cluster: Cluster,
  leader: Address,
  batches: readonly Outgoing[],
  transaction: string | null,
): Promise<void> {
  const request = (): Writer => {
    const writer = Writer.create().appendString(transaction, false).appendInt16(-1);
    writer.appendInt32(clientOptions.requestMillis.read(cluster.options));
    return writePartitions(writer, batches, ({ batch }) => writer.appendBytes(batch, false));
  };
  const response = (reader: Reader): void => {
    readPartitions(reader, (partition) => {
      const errorCode = reader.readInt16();
      if (errorCode !== 0) throw refusal(errorCode, `a write to ${describePartition(partition)}`);
      // The base offset, the time of the append, and the log's start.
      reader.skip(24);
    });
  };
  const api = createAPI<[], void>(0, 7, request, (...[, , , reader]) => response(reader), false, false);
  await cluster.call(leader, 'a write', api.async);
}
