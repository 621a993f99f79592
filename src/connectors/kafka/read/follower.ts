// Follows the logs of some topics, step by step. It joins no consumer group: the job's checkpoint says where it is.

import type { Work } from '../../../engine/work.ts';
import type { JobContext, Standing } from '../../../sql/streams.ts';
import { allDone } from '../../../types/all-done.ts';
import type { Environment } from '../../../types/environment.ts';
import { invalid, messageOf } from '../../../types/errors.ts';
import type { Options } from '../../../types/options.ts';
import { sleepUnlessAborted, withInnerSignal } from '../../../types/waiting.ts';
import { Cluster, describePartition, type Partition, SILENT_MILLIS } from '../client/cluster.ts';
import { isTransient, refusal } from '../client/failure.ts';
import { commitOffsets, partitionKey } from '../client/offsets.ts';
import { clientOptions } from '../client/properties.ts';
import { type Fetched, fetchBatches } from '../client/transfer.ts';
import { isBounded, scanOptions, type TopicChoice } from '../options.ts';
import { readBatches } from '../records/batch-reader.ts';
import { Arrivals } from './arrivals.ts';
import { Assignment, type Log, type Position, START_AFRESH } from './assignment.ts';
import { logEnds, logStarts } from './bounds.ts';
import { type Needs, RecordSpool } from './record-spool.ts';

export interface Subscription extends Needs {
  readonly options: Options;
  readonly environment: Environment;
  readonly topics: TopicChoice;
}

/** A job, or a query that stands in for one. */
export type Host = Pick<JobContext, 'lifetime' | 'once' | 'durable' | 'stopping' | 'notice' | 'outage'>;

export interface Haul extends Standing {
  readonly position: Position;
  readonly records: RecordSpool;
  /** What the records' `part` refers to. */
  readonly partitions: readonly Partition[];
}

const MAX_STEP_BYTES = 2 ** 25;
/** The share of the engine's memory that a step's records may take. */
const STEP_SHARE = 1 / 32;
/** A step takes several rounds of requests, in each of which every partition gets the same share. */
const ROUNDS_PER_STEP = 8;
const LEAST_PARTITION_BYTES = 2 ** 16;
const RETRY_MILLIS = 500;

export const queryHost = (lifetime: Work): Host => ({
  lifetime,
  once: true,
  durable: false,
  stopping: lifetime.signal,
  notice() {},
});

export class Follower {
  private readonly arrivals: Arrivals;
  private readonly isEndless: boolean;
  private readonly stepBytes: number;
  private ahead: Promise<Haul> | undefined;
  /** The first read is due at once, so that a start at the latest offsets gets into a checkpoint. */
  private isDue = true;
  private outageSince: number | undefined;
  private endOutage: (() => void) | undefined;
  private warned = false;
  private discovered: number;
  private arrived = 0;
  /** The log that is asked first in the next round. */
  private turn = 0;
  private reported = '';
  private reportFails = false;

  private constructor(
    private readonly cluster: Cluster,
    private readonly assignment: Assignment,
    private readonly needs: Needs,
    private readonly host: Host,
  ) {
    this.arrivals = new Arrivals(cluster);
    this.isEndless = !host.once && !isBounded(cluster.options);
    this.stepBytes = Math.min(MAX_STEP_BYTES, host.lifetime.memory * STEP_SHARE);
    this.discovered = cluster.environment.now();
  }

  static async open(subscription: Subscription, host: Host, position: Position | undefined): Promise<Follower> {
    const cluster = await Cluster.open(host.lifetime, subscription.options, subscription.environment, host);
    const assignment = new Assignment(cluster, subscription.topics, (...told) => host.notice(...told));
    await assignment.begin(position, host.once);
    return new Follower(cluster, assignment, subscription, host);
  }

  get position(): Position {
    return this.assignment.position;
  }

  async wait(signal: AbortSignal): Promise<void> {
    if (this.isDue && this.outageSince === undefined) return;
    const millis = this.outageSince === undefined ? this.untilDiscovery() : RETRY_MILLIS;
    await withInnerSignal(signal, (waiting) => {
      const over = sleepUnlessAborted(this.cluster.environment, millis, waiting);
      return this.outageSince === undefined ? this.arrivals.wait(this.assignment.open, over) : over;
    });
  }

  async read(): Promise<Haul> {
    const haul = await (this.ahead ?? this.haul());
    this.isDue = haul.behind || haul.ended;
    this.ahead = haul.behind && this.outageSince === undefined ? this.haul() : undefined;
    // A failure is for the next read.
    this.ahead?.catch(() => undefined);
    return haul;
  }

  /** Tells the consumer group of a position that is in the checkpoint. Nothing depends on it but other tools. */
  async report(position: Position): Promise<void> {
    const { cluster, host } = this;
    const group = clientOptions.group.read(cluster.options);
    if (group === undefined || !host.durable || !clientOptions.reportOffsets.read(cluster.options)) return;
    const text = JSON.stringify(position);
    if (text === this.reported || position.length === 0 || this.outageSince !== undefined) return;
    const places = position.flatMap(({ topic, offsets }) =>
      offsets.map((offset, partition) => ({ topic, partition, offset })),
    );
    try {
      await cluster.retrying(() => commitOffsets(cluster, group, places), this.reportFails ? 0 : 10 * RETRY_MILLIS);
      [this.reported, this.reportFails] = [text, false];
    } catch (error) {
      cluster.forget();
      if (!this.reportFails) host.notice('warning', `the group's offsets are not being updated: ${messageOf(error)}`);
      this.reportFails = true;
    }
  }

  private untilDiscovery(): number {
    const interval = scanOptions.discoveryMillis.read(this.cluster.options);
    if (interval === 0 || !this.isEndless) return Number.POSITIVE_INFINITY;
    return Math.max(0, this.discovered + interval - this.cluster.environment.now());
  }

  private async haul(): Promise<Haul> {
    const { assignment } = this;
    const records = new RecordSpool(this.needs, this.arrived);
    const behind = await this.fill(records).then(
      (more) => this.recovered() || more,
      (error: unknown) => this.endure(error),
    );
    this.arrived += records.count;
    return {
      records,
      partitions: [...assignment.logs],
      position: assignment.position,
      rowCount: records.count,
      behind,
      ended: !this.isEndless && assignment.open.length === 0,
      sourceTime: records.newestTime < 0 ? undefined : records.newestTime,
    };
  }

  private recovered(): false {
    if (this.warned) this.host.notice('info', 'Kafka answers again');
    this.warned = false;
    this.outageSince = undefined;
    this.endOutage?.();
    return false;
  }

  private endure(error: unknown): true {
    if (!isTransient(error)) throw error;
    const { environment, options } = this.cluster;
    this.outageSince ??= environment.now();
    const millis = environment.now() - this.outageSince;
    if (!this.warned && millis >= SILENT_MILLIS) {
      this.warned = true;
      this.endOutage = this.host.outage?.();
      this.host.notice('warning', `${error.message}; trying again`);
    }
    if (!this.isEndless && millis >= clientOptions.patienceMillis.read(options)) throw error;
    this.cluster.forget();
    return true;
  }

  /** True if the brokers have more. */
  private async fill(records: RecordSpool): Promise<boolean> {
    const { assignment, cluster } = this;
    if (this.untilDiscovery() === 0) {
      await assignment.discover();
      this.discovered = cluster.environment.now();
    } else if (this.outageSince !== undefined) await assignment.unknownPartitions();

    // Records that arrive meanwhile are for the next step.
    const targets = new Map<Log, number>();
    for (let due = assignment.open; due.length > 0; ) {
      if (records.byteCount >= this.stepBytes) return true;
      const first = Math.max(
        0,
        due.findIndex(({ index }) => index >= this.turn),
      );
      const served = await this.round([...due.slice(first), ...due.slice(0, first)], records, targets);
      if (served.length === 0) break;
      this.turn = served.at(-1)!.index + 1;
      due = due.filter((log) => log.offset < Math.min(log.end, targets.get(log) ?? log.end));
    }
    return false;
  }

  /** One request to each leader. Gives the logs that moved on. */
  private async round(logs: readonly Log[], records: RecordSpool, targets: Map<Log, number>): Promise<Log[]> {
    const { cluster } = this;
    const leaders = await cluster.byLeader(logs);
    const roundBytes = this.stepBytes / ROUNDS_PER_STEP;
    const share = (count: number): number => Math.max(LEAST_PARTITION_BYTES, Math.floor(roundBytes / count));
    const limits = { waitMillis: 0, bytes: share(leaders.length), partitionBytes: share(logs.length) };
    const answers = await allDone(leaders.map(([leader, led]) => fetchBatches(cluster, leader, led, limits)));
    const byKey = new Map(answers.flat().map((fetched) => [partitionKey(fetched), fetched]));
    const served: Log[] = [];
    for (const log of logs) {
      const fetched = byKey.get(partitionKey(log));
      if (!fetched) continue;
      if (fetched.errorCode !== 0) throw await this.explain(log, fetched);
      if (!targets.has(log)) targets.set(log, fetched.end);
      const { offset } = log;
      log.offset = readBatches(fetched, offset, log.end, {
        isFull: () => records.byteCount >= this.stepBytes,
        take: (record) => records.add(log.index, record),
      });
      if (log.offset > offset) served.push(log);
    }
    return served;
  }

  private async explain(log: Log, { errorCode }: Fetched): Promise<Error> {
    const failure = refusal(errorCode, `a read of ${describePartition(log)}`);
    if (failure.code !== 'OFFSET_OUT_OF_RANGE') return failure;
    const [[start], [end]] = [await logStarts(this.cluster, [log]), await logEnds(this.cluster, [log])];
    const problem =
      log.offset < start!
        ? `offsets ${log.offset} to ${start! - 1} were deleted before they were read, most likely by retention`
        : `offset ${log.offset} is due, but the log ends at ${end}`;
    return invalid(`${describePartition(log)}: ${problem}; to go on regardless, ${START_AFRESH}`);
  }
}
