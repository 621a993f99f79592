// Connections to a cluster's brokers, and which broker is in charge of what.

import { isIP } from 'node:net';
import {
  apiVersionsV3,
  Connection,
  type ConnectionOptions,
  findCoordinatorV4,
  metadataV10,
  ResponseError,
} from '@platformatic/kafka';
import type { Work } from '../../../engine/work.ts';
import type { JobContext } from '../../../sql/streams.ts';
import type { Environment } from '../../../types/environment.ts';
import { invalid, unsupported } from '../../../types/errors.ts';
import { groupBy } from '../../../types/group-by.ts';
import type { Options } from '../../../types/options.ts';
import { isTransient, KafkaError, refusal, translateFailure } from './failure.ts';
import { type Address, clientOptions } from './properties.ts';
import { saslOf, tlsOf } from './security.ts';

export interface Partition {
  readonly topic: string;
  readonly partition: number;
}

export interface Topic {
  readonly name: string;
  /** It changes if the topic is deleted and made again. */
  readonly id: string;
  readonly internal: boolean;
  /** By partition. Undefined while one has no leader. */
  readonly leaders: readonly (Address | undefined)[];
}

/** A job hears of failures that last, and nothing is tried again once it is stopping. */
type Watcher = Pick<JobContext, 'stopping' | 'notice'>;

const CONNECT_MILLIS = 5000;
/** At the start, a broker that has never answered is most likely a mistake in the options. */
const FIRST_CONTACT_MILLIS = 1500;
const MAX_BACKOFF_MILLIS = 1000;
/** A shorter failure, as when a partition gets another leader, is not worth a warning. */
export const SILENT_MILLIS = 1000;

export const nameOf = ({ host, port }: Address): string => `${host}:${port}`;

export const describePartition = ({ topic, partition }: Partition): string => `topic ${topic}, partition ${partition}`;

export const byTopic = <Item extends Partition>(items: Iterable<Item>): [string, Item[]][] => [
  ...groupBy(items, ({ topic }) => topic),
];

export class Cluster {
  private readonly links = new Map<string, { readonly connection: Connection; readonly ready: Promise<void> }>();
  private readonly reached = new Set<string>();
  private readonly known = new Map<string, Topic>();
  private readonly coordinators = new Map<string, Address>();
  private readonly opened: number;
  private brokers: readonly Address[] = [];
  private informant: Address | undefined;

  private constructor(
    readonly options: Options,
    readonly environment: Environment,
    readonly signal: AbortSignal,
    private readonly settings: ConnectionOptions,
    private readonly job: Watcher | undefined,
  ) {
    this.opened = environment.now();
    signal.addEventListener('abort', () => {
      for (const key of this.links.keys()) this.disconnect(key);
    });
  }

  /** It connects on first use, and lasts as long as the work. */
  static async open(work: Work, options: Options, environment: Environment, job?: Watcher): Promise<Cluster> {
    const [sasl, tls] = [saslOf(options), await tlsOf(options)];
    const requestTimeout = clientOptions.requestMillis.read(options);
    const settings = { connectTimeout: CONNECT_MILLIS, requestTimeout, ...(sasl && { sasl }), ...(tls && { tls }) };
    return new Cluster(options, environment, work.signal, settings, job);
  }

  /**
   * One request, which `subject` names as in "Kafka refused …". A broker answers a connection's requests in turn, so
   * one that waits for records takes another `lane`.
   */
  async call<T>(broker: Address, subject: string, send: (link: Connection) => Promise<T>, lane = ''): Promise<T> {
    this.signal.throwIfAborted();
    const name = nameOf(broker);
    const key = `${name} ${lane}`;
    const link = this.links.get(key) ?? this.connect(broker, key);
    try {
      await link.ready;
      const answer = await send(link.connection);
      this.reached.add(name);
      return answer;
    } catch (error) {
      this.signal.throwIfAborted();
      if (error instanceof ResponseError) this.reached.add(name);
      else if (this.links.get(key) === link) this.disconnect(key);
      throw translateFailure(error, subject, name, this.reached.has(name));
    }
  }

  /** Fails the request that is waiting in a lane. */
  interrupt(broker: Address, lane: string): void {
    this.disconnect(`${nameOf(broker)} ${lane}`);
  }

  /** Repeats the action while its failures may pass. */
  async retrying<T>(action: () => Promise<T>, patience = clientOptions.patienceMillis.read(this.options)): Promise<T> {
    let since: number | undefined;
    let warned = false;
    for (let backoff = 10; ; backoff = Math.min(backoff * 2, MAX_BACKOFF_MILLIS)) {
      try {
        return await action();
      } catch (error) {
        const now = this.environment.now();
        since ??= now;
        if (!isTransient(error) || now - since >= patience) throw error;
        const isStarting = since - this.opened < 2 * CONNECT_MILLIS;
        if (error.code === 'UNREACHED' && isStarting && now - this.opened > FIRST_CONTACT_MILLIS) throw error;
        this.job?.stopping.throwIfAborted();
        if (!warned && now - since >= SILENT_MILLIS) {
          warned = true;
          this.job?.notice('warning', `${error.message}; trying again`);
        }
        this.forget();
        await this.environment.sleep(backoff, this.signal).catch(() => this.signal.throwIfAborted());
      }
    }
  }

  /** After a failure, leaders and coordinators may be others. */
  forget(): void {
    this.known.clear();
    this.coordinators.clear();
  }

  /** Asks for these topics, or for all. Those that do not exist are left out, unless brokers are to `create` them. */
  async topics(names: readonly string[] | undefined, create = false): Promise<Topic[]> {
    const { brokers, topics } = await this.askAny('to list topics', (link) =>
      metadataV10.api.async(link, names ? [...names] : null, create).catch((error: unknown) => {
        if (error instanceof ResponseError) return error.response as metadataV10.MetadataResponse;
        throw error;
      }),
    );
    this.brokers = brokers;
    return topics.flatMap(({ name, topicId, errorCode, isInternal, partitions }) => {
      const failure = errorCode === 0 ? undefined : refusal(errorCode, `the topic ${name}`);
      if (failure?.code === 'UNKNOWN_TOPIC_OR_PARTITION' && !create) return [];
      if (failure) throw failure;
      const leaders = partitions
        .sort((left, right) => left.partitionIndex - right.partitionIndex)
        .map(({ leaderId }) => brokers.find(({ nodeId }) => nodeId === leaderId));
      const topic = { name: name!, id: topicId, internal: isInternal, leaders };
      this.known.set(topic.name, topic);
      return [topic];
    });
  }

  /** For a topic to write to, which brokers create if they are set to. */
  async partitionCount(name: string): Promise<number> {
    const [topic] = await this.retrying(() => this.topics([name]), clientOptions.deliveryMillis.read(this.options));
    if (topic) return topic.leaders.length;
    // Brokers give the same answer while they create a topic as when they never will.
    const [created] = await this.retrying(() => this.topics([name], true), CONNECT_MILLIS).catch((error: unknown) => {
      if (!isTransient(error) || error.code !== 'UNKNOWN_TOPIC_OR_PARTITION') throw error;
      throw invalid(`the Kafka topic ${name} does not exist, and the brokers do not create topics; create it first`);
    });
    return created!.leaders.length;
  }

  /** The partitions by their leaders. */
  async byLeader<Item extends Partition>(items: readonly Item[]): Promise<[Address, Item[]][]> {
    const names = [...new Set(items.map(({ topic }) => topic))];
    if (names.some((name) => !this.known.has(name))) await this.topics(names);
    const leaderOf = (item: Item): Address => {
      const leader = this.known.get(item.topic)?.leaders[item.partition];
      if (!leader) throw new KafkaError('unavailable', `no Kafka broker serves ${describePartition(item)}`);
      return leader;
    };
    return [...groupBy(items, (item) => nameOf(leaderOf(item))).values()].map((led) => [leaderOf(led[0]!), led]);
  }

  /** One request to the broker in charge of a consumer group or a transactional id. */
  async callCoordinator<T>(
    kind: 'group' | 'transaction',
    id: string,
    send: (link: Connection) => Promise<T>,
  ): Promise<T> {
    const subject = `the ${kind} ${id}`;
    let coordinator = this.coordinators.get(subject);
    if (!coordinator) {
      const found = await this.askAny(subject, (link) =>
        findCoordinatorV4.api.async(link, kind === 'group' ? 0 : 1, [id]),
      );
      coordinator = found.coordinators[0]!;
      this.coordinators.set(subject, coordinator);
    }
    return this.call(coordinator, subject, send);
  }

  private async askAny<T>(subject: string, send: (link: Connection) => Promise<T>): Promise<T> {
    const candidates = this.informant
      ? [this.informant]
      : [...clientOptions.servers.read(this.options)!, ...this.brokers];
    this.informant = undefined;
    const asked = candidates.map(async (broker) => ({ broker, answer: await this.call(broker, subject, send) }));
    const first = await Promise.any(asked).catch(({ errors }: AggregateError) => {
      throw errors.find((error) => !isTransient(error)) ?? errors[0];
    });
    this.informant = first.broker;
    return first.answer;
  }

  private connect(broker: Address, key: string): { connection: Connection; ready: Promise<void> } {
    const tlsServerName = this.settings.tls !== undefined && isIP(broker.host) === 0;
    const connection = new Connection(clientOptions.clientId.read(this.options), { ...this.settings, tlsServerName });
    const ready = new Promise<void>((resolve, reject) => {
      connection.on('error', reject);
      const timer = setTimeout(() => reject(new Error('it timed out')), CONNECT_MILLIS).unref();
      greet(connection, broker)
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
    const link = { connection, ready };
    this.links.set(key, link);
    connection.on('close', () => {
      // This also ends the library's timer for logging in again.
      void connection.close();
      if (this.links.get(key) === link) this.links.delete(key);
    });
    return link;
  }

  private disconnect(key: string): void {
    this.links.get(key)?.connection.socket?.destroy(new Error('the connection was closed'));
    this.links.delete(key);
  }
}

async function greet(connection: Connection, broker: Address): Promise<void> {
  await connection.connect(broker.host, broker.port);
  const { apiKeys } = await apiVersionsV3.api.async(connection, 'lochan', '1');
  const { key, version } = findCoordinatorV4.api;
  if (!apiKeys.some(({ apiKey, maxVersion }) => apiKey === key && maxVersion >= version)) {
    throw unsupported(`the broker ${nameOf(broker)}, which is older than Kafka 3.0,`, { remedy: 'upgrade it' });
  }
}
