// Sends an outbox in one transaction. That transaction also commits the outbox's token as an offset of a group of the
// writer's own, so that after any failure the brokers can say whether it went through.

import {
  addOffsetsToTxnV3,
  addPartitionsToTxnV3,
  type Connection,
  endTxnV3,
  initProducerIdV4,
  txnOffsetCommitV3,
} from '@platformatic/kafka';
import type { JobContext } from '../../../sql/streams.ts';
import { allDone } from '../../../types/all-done.ts';
import { invalid } from '../../../types/errors.ts';
import type { Cluster } from '../client/cluster.ts';
import { KafkaError } from '../client/failure.ts';
import { committedTopics, groupOffsets, type Place, partitionKey } from '../client/offsets.ts';
import { clientOptions } from '../client/properties.ts';
import { type Outgoing, produceBatches } from '../client/transfer.ts';
import { sinkOptions } from '../options.ts';
import { type ProducerId, stampBatch } from '../records/batch-builder.ts';
import { type Contents, readOutbox } from './outbox.ts';

/** A filled outbox. A job's checkpoint holds it. */
export type Parcel = Contents &
  Readonly<{
    transactionalId: string;
    /** Tells this parcel from the writer's last one. */
    token: number;
  }>;

interface Session extends ProducerId {
  readonly id: string;
  readonly timeoutMillis: number;
  readonly sequences: Map<string, number>;
}

const REQUEST_BYTES = 2 ** 22;
const MINUTE = 60_000;
/** A transaction gets a minute for this many bytes, and at most the 15 minutes that brokers allow by default. */
const BYTES_PER_MINUTE = 2 ** 25;
const MAX_MINUTES = 15;
/** Brokers keep a group's offsets for a week by default, and hardly any for less than this day. */
const REMEMBERED_MILLIS = 24 * 60 * MINUTE;

export class Producer {
  private session: Session | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly job?: Pick<JobContext, 'requireOwnership'>,
  ) {}

  /** With `inDoubt`, the parcel may have been sent before, at most `age` milliseconds ago. */
  async send(path: string, parcel: Parcel, inDoubt: boolean, age = 0): Promise<void> {
    const { cluster } = this;
    const patience = clientOptions.deliveryMillis.read(cluster.options);
    if (sinkOptions.guarantee.read(cluster.options) !== 'exactly-once') {
      for await (const round of rounds(path, parcel)) await cluster.retrying(() => this.produce(round), patience);
      return;
    }
    let attempts = 0;
    await cluster.retrying(() => this.transact(path, parcel, inDoubt || attempts++ > 0, age), patience);
  }

  private async transact(path: string, parcel: Parcel, inDoubt: boolean, age: number): Promise<void> {
    const session = await this.sessionFor(parcel);
    const { id, producerId, producerEpoch } = session;
    const first = parcel.topics[0]!;
    const marker: Place = { topic: first.name, partition: first.partitions[0]!, offset: parcel.token };
    const token = inDoubt ? (await groupOffsets(this.cluster, id, [marker])).get(partitionKey(marker)) : undefined;
    if (token === marker.offset) return;
    if (inDoubt && token === undefined && age > REMEMBERED_MILLIS) {
      throw invalid(
        `the job was stopped while it sent a step to the topic ${first.name}, so long ago that the brokers may have ` +
          `forgotten whether it arrived; if the topic has its records, delete ${path}, and if not, touch that file; then run the job again`,
      );
    }

    try {
      const topics = parcel.topics.map(({ name, partitions }) => ({ name, partitions: [...partitions] }));
      const transaction = { transactionalId: id, producerId, producerEpoch, verifyOnly: false, topics };
      await this.coordinate(id, (link) => addPartitionsToTxnV3.api.async(link, [transaction]));
      for await (const round of rounds(path, parcel)) await this.produce(round, session);
      await this.coordinate(id, (link) => addOffsetsToTxnV3.api.async(link, id, producerId, producerEpoch, id));
      await this.cluster.callCoordinator('group', id, (link) =>
        txnOffsetCommitV3.api.async(link, id, id, producerId, producerEpoch, -1, '', null, committedTopics([marker])),
      );
    } catch (error) {
      // Left open, the transaction would hold up the topics' readers until it timed out.
      await this.end(session, false).catch(() => undefined);
      throw error;
    }
    await this.end(session, true);
    this.session = session;
  }

  /** A new session ends any transaction that an earlier one left open. One that fails is not used again. */
  private async sessionFor({ transactionalId: id, bytes }: Parcel): Promise<Session> {
    const minutes = Math.min(MAX_MINUTES, Math.ceil(bytes / BYTES_PER_MINUTE));
    const timeoutMillis = clientOptions.transactionMillis.read(this.cluster.options) ?? minutes * MINUTE;
    const { session } = this;
    this.session = undefined;
    if (session?.id === id && session.timeoutMillis >= timeoutMillis) return session;
    const producer = await this.coordinate(id, (link) => initProducerIdV4.api.async(link, id, timeoutMillis, -1n, -1));
    // A copy of the job that takes over after this starts a session too, which ends this one. One that took over before
    // may have sent the parcel and many more, so that the brokers no longer have its token.
    await this.job?.requireOwnership?.();
    return { ...producer, id, timeoutMillis, sequences: new Map() };
  }

  private async end({ id, producerId, producerEpoch }: Session, commit: boolean): Promise<void> {
    await this.coordinate(id, (link) => endTxnV3.api.async(link, id, producerId, producerEpoch, commit));
  }

  /** The coordinator is busy for a moment after each transaction, which is no reason to start anew. */
  private async coordinate<T>(id: string, send: (link: Connection) => Promise<T>): Promise<T> {
    for (let wait = 2; ; wait *= 2) {
      try {
        return await this.cluster.callCoordinator('transaction', id, send);
      } catch (error) {
        if (!(error instanceof KafkaError) || error.code !== 'CONCURRENT_TRANSACTIONS' || wait > 1000) throw error;
        await this.cluster.environment.sleep(wait);
      }
    }
  }

  private async produce(round: readonly Outgoing[], session?: Session): Promise<void> {
    for (const outgoing of round) {
      const key = partitionKey(outgoing);
      const next = stampBatch(outgoing.batch, session, session?.sequences.get(key) ?? 0);
      session?.sequences.set(key, next);
    }
    const leaders = await this.cluster.byLeader(round);
    await allDone(leaders.map(([leader, led]) => produceBatches(this.cluster, leader, led, session?.id ?? null)));
  }
}

/** Batches to send at once. A partition has at most one among them, which keeps its order. */
async function* rounds(path: string, parcel: Parcel): AsyncIterable<Outgoing[]> {
  const round = new Map<string, Outgoing>();
  let bytes = 0;
  for await (const outgoing of readOutbox(path, parcel)) {
    if (round.has(partitionKey(outgoing)) || bytes >= REQUEST_BYTES) {
      yield [...round.values()];
      round.clear();
      bytes = 0;
    }
    round.set(partitionKey(outgoing), outgoing);
    bytes += outgoing.batch.length;
  }
  yield [...round.values()];
}
