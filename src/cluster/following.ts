// Streaming INSERTs on their way to a cluster and back. Flink's own plan decides how they are written.
import type { ClusterPlan, Departure, Homecoming, Submission } from '../jobs/hand-over.ts';
import type { CompiledStream } from '../sql/compile-stream.ts';
import { consumerOptions, saveConsumer } from '../table/history/consumers.ts';
import type { Options } from '../types/options.ts';
import { sharedKeys } from './failure.ts';
import { isStateless, type Mobility, mobilityOf } from './mobility.ts';
import { feedOf, Places, type Use } from './places.ts';
import { notOnCluster } from './sql/text.ts';
import { type FollowedTable, type Insertion, Translation, type TranslationContext } from './translation.ts';

/** One way to write the job. Its lists have an entry for each use of a followed table. */
interface Wording {
  readonly consumers: readonly (string | undefined)[];
  readonly hints: readonly (Options | undefined)[];
  readonly settings: Options;
}

/** Where a job that has run here starts. */
interface Start {
  /** By feed, the next snapshot. */
  readonly next: ReadonlyMap<string, number>;
  /** It has yet to read the rows from before. */
  readonly rebuilds: boolean;
}

/**
 * A row that left one source before its partner had come from another would never reach the sink, which would keep what
 * it holds of it. So while state is rebuilt, no later snapshot is read.
 */
const NO_LATER_SNAPSHOT = { 'streaming.read.snapshot.delay': '36500 d' };

/** With exact consumers, no checkpoint completes during the first read of a table. */
const PATIENCE = { 'execution.checkpointing.timeout': '24 h' };

/** Flink makes one scan of two only if their filters are the same. */
const FILTERS_AFTER_SCANS = { 'table.optimizer.source.predicate-pushdown-enabled': 'false' };

export class Following {
  private readonly mobility: Mobility;
  private readonly uses: readonly (Use | undefined)[];
  private readonly places: Places;

  constructor(
    private readonly context: TranslationContext,
    private readonly inserts: readonly Insertion[],
    private readonly compiled: CompiledStream,
    private readonly departure: Departure,
  ) {
    const followed: FollowedTable[] = [];
    new Translation(context, (use) => {
      followed.push(use);
      return {};
    }).inserts(inserts);
    this.mobility = mobilityOf({ compiled, followed, sinks: inserts.map(({ into }) => into) });
    this.uses = followed.map(
      ({ table, named }) => table && { table, feed: feedOf(named.path.join('.'), named.source) },
    );
    this.places = new Places(this.uses, compiled, this.mobility, departure);
  }

  async plan(): Promise<ClusterPlan> {
    const { places } = this;
    const { position, resuming = false } = this.departure;
    const next = position === undefined ? undefined : await places.leave();
    const hasRows = next && this.mobility === 'rebuild' && Math.max(...next.values()) > 1;
    const start = next && { next, rebuilds: hasRows === true && !(resuming && (await places.hasReached(next))) };
    const wording = await this.readingOnce(start);
    return {
      ...(await this.withoutMaterializers(wording)),
      prepare: async () => (resuming ? undefined : this.placeConsumers(wording, next)),
      abandoned: async () => (resuming ? undefined : places.removeConsumers()),
      started: () => places.releaseHolds(),
      stopped: () => places.holdForReturn(),
      isRebuilt: start && this.waitsForState(start) ? () => places.hasReached(start.next) : undefined,
    };
  }

  async comeHome(): Promise<Homecoming> {
    const { places } = this;
    const position = this.departure.fresh ? undefined : await places.comeHome();
    return { position, arrived: () => places.removeConsumers() };
  }

  /**
   * Two scans of a table that is being written stop at different snapshots, from which a job could not come back. So its
   * uses share one, as they do here, unless Flink will not merge them: they must then not share a consumer either.
   */
  private async readingOnce(start: Start | undefined): Promise<Wording> {
    const { uses, places } = this;
    const worded = (ordinal: (use: Use, i: number) => number, settings: Options = {}): Wording => {
      const consumers = uses.map((use, i) => use && places.consumerOf(use, ordinal(use, i)));
      const hints = uses.map((use, i) => use && this.hintFor(use, consumers[i]!, start));
      return { consumers, hints, settings };
    };
    const firstOfFeed = ({ feed }: Use): number => uses.findIndex((other) => other?.feed === feed);
    const apart = worded((_, i) => i);
    const repeated = uses.filter((use, i): use is Use => use !== undefined && firstOfFeed(use) !== i);
    if (repeated.length === 0 || typeof this.mobility !== 'string') return apart;
    for (const settings of [{}, FILTERS_AFTER_SCANS]) {
      const together = worded(firstOfFeed, settings);
      const scans = await this.planned(this.translate(together), 'TableSourceScan(');
      const isMerged = (use: Use): boolean => {
        const hint = `${consumerOptions.id.key}=${places.consumerOf(use, firstOfFeed(use))}`;
        return scans.filter((line) => line.includes(`${hint},`) || line.includes(`${hint}}`)).length < 2;
      };
      if (repeated.every(isMerged)) return together;
    }
    const named = repeated.find(({ table }) => consumerOptions.id.isSet(table.options));
    if (named)
      throw notOnCluster(`reading ${named.table.name} twice under one consumer`, 'give both uses the same hints');
    return apart;
  }

  /**
   * Where Flink cannot tell that a key's changes stay in order, it puts an operator before the sink that Paimon refuses
   * once the job runs. If no two rows share a key, ranking them by it does that operator's work.
   */
  private async withoutMaterializers(wording: Wording): Promise<Submission> {
    const { outputs } = this.compiled;
    const updating = this.inserts.filter(({ into }, i) => into.paimon && outputs[i]!.mode !== 'inserts');
    const materialized = async (submission: Submission): Promise<Insertion[]> => {
      const sinks = updating.length > 0 ? await this.planned(submission, 'upsertMaterialize=[true]') : [];
      return updating.filter(({ into }) => sinks.some((line) => line.includes(`table=[${into.path.join('.')}]`)));
    };
    const plain = this.translate(wording);
    const doubtful = await materialized(plain);
    if (doubtful.length === 0) return plain;
    const ranked = this.translate(
      wording,
      this.inserts.map((insert, i) => ({ ...insert, ranked: doubtful.includes(insert) && !outputs[i]!.sharesKeys })),
    );
    if ((await materialized(ranked)).length > 0) throw sharedKeys();
    return ranked;
  }

  /** The operators of Flink's final plan whose line has this text. None, if the job is not about to be submitted. */
  private async planned(submission: Submission, text: string): Promise<string[]> {
    const plans = (await this.departure.explain?.(submission)) ?? '';
    const lines = plans.split('== Optimized Execution Plan ==').at(-1)!.split('\n');
    return lines.filter((line) => line.includes(text));
  }

  private waitsForState({ rebuilds }: Start): boolean {
    return rebuilds && !isStateless(this.compiled);
  }

  private hintFor({ table, feed }: Use, consumer: string, start: Start | undefined): Options {
    const kept = {
      [consumerOptions.id.key]: consumer,
      // Java insists on one, though only a table's writers apply it.
      ...(!consumerOptions.expirationTime.isSet(table.options) && { [consumerOptions.expirationTime.key]: '3650 d' }),
      'consumer.mode': typeof this.mobility === 'string' ? 'exactly-once' : 'at-least-once',
      ...(start && this.waitsForState(start) && NO_LATER_SNAPSHOT),
    };
    if (!start) return kept;
    const next = start.next.get(feed)!;
    if (!start.rebuilds || next === 1) return { ...kept, 'consumer.ignore-progress': 'false' };
    return {
      ...kept,
      'consumer.ignore-progress': 'true',
      'scan.mode': 'from-snapshot-full',
      'scan.snapshot-id': String(next - 1),
    };
  }

  private async placeConsumers({ consumers }: Wording, starts: ReadonlyMap<string, number> | undefined): Promise<void> {
    await this.places.removeConsumers();
    for (const [i, use] of this.uses.entries()) {
      if (!use) continue;
      const next = starts?.get(use.feed);
      if (next !== undefined)
        await saveConsumer(use.table, consumers[i]!, this.mobility === 'rebuild' ? Math.max(1, next - 1) : next);
      // Java saves no place in a table that is empty.
      else if (!(await use.table.snapshots.latest())) await saveConsumer(use.table, consumers[i]!, 1);
    }
  }

  private translate(wording: Wording, inserts = this.inserts): Submission {
    // A job has one TTL, as here.
    const ttl = { 'table.exec.state.ttl': `${this.compiled.ttlMillis ?? 0} ms` };
    const settings = {
      ...(typeof this.mobility === 'string' && PATIENCE),
      ...wording.settings,
      ...this.context.settings,
      ...ttl,
    };
    const hints = [...wording.hints];
    return new Translation({ ...this.context, settings }, () => hints.shift() ?? {}).inserts(inserts);
  }
}
