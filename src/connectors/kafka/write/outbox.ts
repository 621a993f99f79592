// Records wait for their commit in a local file, as the batches that brokers take.
import { type FileHandle, open } from 'node:fs/promises';
import type { Relation } from '../../../engine/relation.ts';
import type { Vector } from '../../../engine/vector.ts';
import type { Work } from '../../../engine/work.ts';
import { corrupt, invalid } from '../../../types/errors.ts';
import type { Cluster } from '../client/cluster.ts';
import { clientOptions } from '../client/properties.ts';
import type { Outgoing } from '../client/transfer.ts';
import { isTopicName, sinkOptions, type TopicChoice } from '../options.ts';
import { AT, checksumOf } from '../records/batch.ts';
import { BatchBuilder, encodeHeaders, type Header, NO_HEADERS, type Slice } from '../records/batch-builder.ts';
import { partitionOfKey } from '../records/murmur2.ts';

/** Well under the 1 MB that topics take by default. */
const BATCH_BYTES = 2 ** 18;
const MAX_GATHERED_BYTES = 2 ** 25;
/** What a batch of one record adds to its key, value and headers, at the most. */
const RECORD_OVERHEAD = AT.records + 21;
/** Before each batch: its size, its partition, and the length of its topic's name, which follows. */
const FRAME_BYTES = 9;

/** What an outbox holds. */
export type Contents = Readonly<{
  bytes: number;
  topics: readonly Readonly<{ name: string; partitions: readonly number[] }>[];
}>;

interface Destination {
  readonly topic: string;
  readonly builders: readonly BatchBuilder[];
  readonly used: Set<number>;
  /** Records without a key go here, until its batch is full. */
  sticky: number;
}

/** A column's values, found once and then read row by row without an object for each. */
class Slices {
  private readonly buffers: Buffer[] = [];
  private readonly starts: Int32Array;
  private readonly lengths: Int32Array;
  private readonly current: Slice = { bytes: NO_HEADERS, start: 0, length: 0 };

  constructor(vector: Vector) {
    this.starts = new Int32Array(vector.length);
    this.lengths = new Int32Array(vector.length).fill(-1);
    vector.forEachBytes((row, bytes, start, length) => {
      this.buffers[row] = bytes;
      this.starts[row] = start;
      this.lengths[row] = length;
    });
  }

  at(row: number): Slice {
    this.current.bytes = this.buffers[row] ?? NO_HEADERS;
    this.current.start = this.starts[row]!;
    this.current.length = this.lengths[row]!;
    return this.current;
  }
}

export class OutboxWriter {
  recordCount = 0;
  private readonly destinations = new Map<string, Destination>();
  private frames: Buffer[] = [];
  private gathered = 0;
  private bytes = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly topics: TopicChoice,
  ) {}

  /** The records' columns: key, value, time as a DOUBLE of milliseconds, topic, headers. The last three may be NULL. */
  async write(work: Work, records: Relation, path: string): Promise<Contents> {
    const file = await open(path, 'w');
    try {
      for await (const vectors of work.vectors(records)) {
        await this.add(vectors);
        if (this.gathered > MAX_GATHERED_BYTES) this.sealAll();
        await this.flush(file);
      }
      this.sealAll();
      await this.flush(file);
    } finally {
      await file.close();
    }
    const topics = [...this.destinations].map(([name, { used }]) => ({ name, partitions: [...used] }));
    return { bytes: this.bytes, topics };
  }

  private async add([keyColumn, valueColumn, timeColumn, topicColumn, headerColumn]: readonly Vector[]): Promise<void> {
    const { options, environment } = this.cluster;
    const { names } = this.topics;
    const topics = names?.length === 1 ? undefined : (topicColumn!.values() as (string | null)[]);
    for (const topic of new Set(topics ?? names)) await this.reach(topic);
    const only = topics ? undefined : this.destinations.get(names![0]!);
    const [keys, values, times] = [new Slices(keyColumn!), new Slices(valueColumn!), timeColumn!.view(Float64Array)];
    const headerLists = headerColumn!.values() as (Header[] | null)[];
    const [now, limit] = [environment.now(), clientOptions.recordBytes.read(options)];
    const isFixed = sinkOptions.partitioner.read(options) === 'fixed';

    for (let row = 0; row < times.length; row++) {
      const to = only ?? this.destinations.get(topics![row]!)!;
      const key = keys.at(row);
      const value = values.at(row);
      const headers = headerLists[row] ? encodeHeaders(headerLists[row]!) : NO_HEADERS;
      const time = timeColumn!.isNull(row) ? now : times[row]!;
      const size = key.length + value.length + headers.length + RECORD_OVERHEAD;
      if (size > limit) {
        throw invalid(
          `a record for topic ${to.topic} has ${size} bytes, but '${clientOptions.recordBytes.key}' is ${limit}; raise it, and the topic's max.message.bytes`,
        );
      }
      if (time < 0)
        throw invalid(
          `a record for topic ${to.topic} has a timestamp before 1970, which Kafka does not take; write a later one, or NULL for the present time`,
        );
      const count = to.builders.length;
      const partition = isFixed
        ? 0
        : key.length < 0
          ? to.sticky
          : partitionOfKey(key.bytes, key.start, key.length, count);
      const builder = to.builders[partition]!;
      if (builder.size + size > BATCH_BYTES) this.seal(to, partition);
      this.gathered -= builder.size;
      builder.append(time, key, value, headers);
      this.gathered += builder.size;
    }
    this.recordCount += times.length;
  }

  private async reach(topic: string | null): Promise<void> {
    if (topic === null || !isTopicName(topic) || !this.topics.matches(topic)) {
      throw invalid(
        `a row has the topic ${topic === null ? 'NULL' : `'${topic}'`}, which is not one of the table's; list it in 'topic', or filter such rows out`,
      );
    }
    if (this.destinations.has(topic)) return;
    const { cluster } = this;
    const count = await cluster.partitionCount(topic);
    const builders = Array.from({ length: count }, () => new BatchBuilder());
    this.destinations.set(topic, {
      topic,
      builders,
      used: new Set(),
      sticky: Math.floor(cluster.environment.random() * count),
    });
  }

  private seal(to: Destination, partition: number): void {
    const builder = to.builders[partition]!;
    if (builder.size === 0) return;
    this.gathered -= builder.size;
    const batch = builder.take(clientOptions.compression.read(this.cluster.options));
    const frame = Buffer.alloc(FRAME_BYTES + to.topic.length);
    frame.write(
      to.topic,
      frame.writeUInt8(to.topic.length, frame.writeInt32BE(partition, frame.writeInt32BE(batch.length))),
    );
    this.frames.push(frame, batch);
    to.used.add(partition);
    if (partition === to.sticky) to.sticky = (partition + 1) % to.builders.length;
  }

  private sealAll(): void {
    for (const to of this.destinations.values()) for (const partition of to.builders.keys()) this.seal(to, partition);
  }

  private async flush(file: FileHandle): Promise<void> {
    const bytes = Buffer.concat(this.frames.splice(0));
    this.bytes += bytes.length;
    if (bytes.length > 0) await file.appendFile(bytes);
  }
}

export async function* readOutbox(path: string, { bytes }: Contents): AsyncIterable<Outgoing> {
  const file = await open(path);
  let position = 0;
  const damage = (): Error =>
    corrupt(
      `${path}, which holds records for Kafka, is damaged; restore it from a backup, or run the job with --fresh`,
    );
  const read = async (length: number): Promise<Buffer> => {
    if (length < 0 || position + length > bytes) throw damage();
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
    if (bytesRead < length) throw damage();
    position += length;
    return buffer;
  };
  try {
    while (position < bytes) {
      const frame = await read(FRAME_BYTES);
      const nameLength = frame.readUInt8(FRAME_BYTES - 1);
      const rest = await read(nameLength + frame.readInt32BE(0));
      const batch = rest.subarray(nameLength);
      if (batch.length < AT.records || checksumOf(batch) !== batch.readUInt32BE(AT.checksum)) throw damage();
      yield { topic: rest.toString('latin1', 0, nameLength), partition: frame.readInt32BE(4), batch };
    }
  } finally {
    await file.close();
  }
}
