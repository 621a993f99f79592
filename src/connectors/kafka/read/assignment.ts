// The partitions that are read, and how far each has come.
import type { JobContext } from '../../../sql/streams.ts';
import { invalid } from '../../../types/errors.ts';
import { didYouMean } from '../../../types/suggest.ts';
import { byTopic, type Cluster, type Partition, type Topic } from '../client/cluster.ts';
import { isBounded, type TopicChoice } from '../options.ts';
import { finalOffsets, firstOffsets, logEnds, logStarts } from './bounds.ts';

/** What a checkpoint holds. The lists go by partition. */
export type Position = readonly Readonly<{
  topic: string;
  id: string;
  /** Of the next records to read. */
  offsets: readonly number[];
  /** Only for a bounded read: of the first records that it leaves out. */
  ends?: readonly number[] | undefined;
}>[];

export interface Log extends Partition {
  /** Its place in `Assignment.logs`. */
  readonly index: number;
  /** Of the next record to fetch. */
  offset: number;
  /** Where the table's own bound lies, and where this run ends. Either may be infinite. */
  readonly bound: number;
  end: number;
}

export const START_AFRESH = "run the job with --fresh, which starts at 'scan.startup.mode'";

export class Assignment {
  readonly logs: Log[] = [];
  private readonly ids = new Map<string, string>();
  private readonly deleted = new Set<string>();

  constructor(
    private readonly cluster: Cluster,
    private readonly topics: TopicChoice,
    private readonly notice: JobContext['notice'],
  ) {}

  /** Those that have more to give, now or later. */
  get open(): Log[] {
    return this.logs.filter(({ topic, offset, end }) => offset < end && !this.deleted.has(topic));
  }

  get position(): Position {
    const bounded = isBounded(this.cluster.options);
    return byTopic(this.logs).map(([topic, logs]) => ({
      topic,
      id: this.ids.get(topic)!,
      offsets: logs.map(({ offset }) => offset),
      ends: bounded ? logs.map(({ bound }) => bound) : undefined,
    }));
  }

  /** With `toPresent`, reading ends at what the partitions hold now. */
  async begin(position: Position | undefined, toPresent: boolean): Promise<void> {
    const { cluster } = this;
    const bounded = isBounded(cluster.options);
    for (const { topic, id, offsets, ends } of position ?? []) {
      this.ids.set(topic, id);
      const partitions = offsets.map((_, partition) => ({ topic, partition }));
      const bounds = bounded ? (ends ?? (await cluster.retrying(() => finalOffsets(cluster, partitions)))) : undefined;
      this.add(partitions, offsets, bounds);
    }
    await cluster.retrying(async () => {
      const found = await this.unknownPartitions();
      if (position) return bounded ? undefined : this.add(found, await logStarts(cluster, found));
      this.add(found, await firstOffsets(cluster, found), bounded ? await finalOffsets(cluster, found) : undefined);
    });
    if (!toPresent) return;
    const { open } = this;
    const ends = await cluster.retrying(() => logEnds(cluster, open));
    // A log that is shorter than the saved offset stays open, so that the broker refuses that offset.
    for (const [i, log] of open.entries()) if (ends[i]! >= log.offset) log.end = Math.min(log.end, ends[i]!);
  }

  /** New partitions are read from their start. */
  async discover(): Promise<void> {
    const found = await this.unknownPartitions();
    this.add(found, await logStarts(this.cluster, found));
  }

  /** Also stops at a topic that was deleted or made anew. */
  async unknownPartitions(): Promise<Partition[]> {
    const { names, matches } = this.topics;
    const listed = await this.cluster.topics(names);
    const topics = listed.filter(({ name, internal }) => names || (!internal && matches(name)));
    topics.sort((left, right) => (left.name < right.name ? -1 : 1));
    await this.checkTopics(topics);
    const counts = new Map(byTopic(this.logs).map(([topic, logs]) => [topic, logs.length]));
    return topics.flatMap(({ name: topic, leaders }) =>
      leaders.map((_, partition) => ({ topic, partition })).slice(counts.get(topic) ?? 0),
    );
  }

  private async checkTopics(topics: readonly Topic[]): Promise<void> {
    const present = new Set(topics.map(({ name }) => name));
    const missing = this.topics.names?.find((name) => !present.has(name));
    if (missing !== undefined) {
      const all = (await this.cluster.topics(undefined)).map(({ name }) => name);
      throw invalid(`the Kafka topic ${missing} does not exist${didYouMean(missing, all)}`);
    }
    for (const { name, id } of topics) {
      if ((this.ids.get(name) ?? id) !== id) {
        throw invalid(
          `the Kafka topic ${name} was deleted and made again, so the saved offsets are void; ${START_AFRESH}`,
        );
      }
      this.ids.set(name, id);
      this.deleted.delete(name);
    }
    for (const name of this.ids.keys()) {
      if (present.has(name) || this.deleted.has(name)) continue;
      this.deleted.add(name);
      this.notice('warning', `the Kafka topic ${name} is gone, with any records that had not been read`);
    }
  }

  private add(partitions: readonly Partition[], offsets: readonly number[], bounds?: readonly number[]): void {
    for (const [i, partition] of partitions.entries()) {
      const bound = bounds?.[i] ?? Number.POSITIVE_INFINITY;
      this.logs.push({ ...partition, index: this.logs.length, offset: offsets[i]!, bound, end: bound });
    }
  }
}
