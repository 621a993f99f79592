// Where a SQL job stands in the tables that it follows, on either side. Here its checkpoint says so. On the cluster each
// use of a table has a consumer, which Paimon moves with every checkpoint that Flink completes.
import { createHash } from 'node:crypto';
import type { Snapshot } from '../format/snapshot.ts';
import type { ClusterPlan, Departure, Homecoming, Submission } from '../jobs/hand-over.ts';
import type { CompiledStream } from '../sql/compile-stream.ts';
import { positionFrom, sourcePositions } from '../sql/incremental/dataflow.ts';
import type { Source } from '../sql/ports.ts';
import type { FeedPosition } from '../table/changes/feed.ts';
import { FIRST_PLACE } from '../table/changes/first-read.ts';
import { Hold } from '../table/changes/hold.ts';
import { bucketsAtStart } from '../table/changes/start.ts';
import {
  consumerOptions,
  deleteConsumer,
  JOB_PREFIX,
  readConsumer,
  readConsumers,
  saveConsumer,
} from '../table/history/consumers.ts';
import { liveBuckets } from '../table/log/live-files.ts';
import { birthOf, type Table } from '../table/table.ts';
import { invalid } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
import { sharedKeys } from './failure.ts';
import { type Mobility, mobilityOf } from './mobility.ts';
import { storesTrueChanges } from './tables.ts';
import { type FollowedTable, type Insertion, Translation, type TranslationContext } from './translation.ts';

/** One use of a Paimon table. The uses of one `feed` must stand at one snapshot for the job to move. */
interface Use {
  readonly table: Table;
  readonly feed: string;
  readonly consumer: string;
}

const feedOf = (table: string, source: Source): string =>
  createHash('sha256').update(`${table} ${source.identity}`).digest('hex').slice(0, 8);

export class Following {
  private readonly followed: FollowedTable[] = [];
  private readonly mobility: Mobility;
  private readonly uses: readonly (Use | undefined)[];

  constructor(
    private readonly context: TranslationContext,
    private readonly inserts: readonly Insertion[],
    private readonly compiled: CompiledStream,
    private readonly departure: Departure,
  ) {
    this.translate((followed) => {
      this.followed.push(followed);
      return {};
    });
    this.mobility = mobilityOf({ compiled, followed: this.followed, sinks: inserts.map(({ into }) => into) });
    this.uses = this.followed.map(({ table, named }, i) => {
      const feed = feedOf(named.path.join('.'), named.source);
      return table && { table, feed, consumer: consumerOptions.id.read(table.options) ?? `${this.prefix(feed)}${i}` };
    });
  }

  async plan(): Promise<ClusterPlan> {
    const { position, resuming = false } = this.departure;
    const starts = position === undefined ? undefined : await this.leave(resuming);
    const hints = await Promise.all(this.uses.map((use) => use && this.hintFor(use, starts?.get(use.feed))));
    return {
      ...(await this.withoutMaterializers(hints)),
      prepare: async () => (resuming ? undefined : this.placeConsumers(starts)),
      abandoned: async () => (resuming ? undefined : this.removeConsumers()),
      started: () => this.eachHold((hold) => hold.release()),
      // A rebuild here would start with the snapshot before the consumers', which they do not keep.
      stopped: () => this.eachHold(async (hold, use) => hold.moveTo(Math.min(...(await this.progress(use))))),
    };
  }

  async comeHome(): Promise<Homecoming> {
    const how = this.requireMobile();
    const positions: FeedPosition[] = [];
    for (const use of this.feeds()) {
      const { table } = use!;
      const nextSnapshot = this.agreed(table, await this.progress(use!));
      const last = how === 'rebuild' ? await this.lastTaken(table, nextSnapshot) : undefined;
      const rows = last && { previous: last.deltaManifestList, firstRead: FIRST_PLACE };
      positions.push({ tableCreated: await birthOf(table), nextSnapshot, ...rows });
    }
    return { position: positionFrom(positions), arrived: () => this.removeConsumers() };
  }

  /**
   * Where Flink cannot tell that a key's changes stay in order, it puts an operator before the sink that Paimon refuses
   * once the job runs. If no two rows share a key, ranking them by it does that operator's work.
   */
  private async withoutMaterializers(hints: readonly (Options | undefined)[]): Promise<Submission> {
    const { compiled, departure } = this;
    const translated = (inserts: readonly Insertion[]): Submission => {
      const rest = [...hints];
      return this.translate(() => rest.shift() ?? {}, inserts);
    };
    const materialized = async (submission: Submission): Promise<Insertion[]> => {
      const updating = this.inserts.filter(({ into }, i) => into.paimon && compiled.outputs[i]!.mode !== 'inserts');
      const lines = updating.length > 0 ? (await departure.explain?.(submission))?.split('\n') : undefined;
      const sinks = lines?.filter((line) => line.includes('upsertMaterialize=[true]')) ?? [];
      return updating.filter(({ into }) => sinks.some((line) => line.includes(`table=[${into.path.join('.')}]`)));
    };
    const plain = translated(this.inserts);
    const doubtful = await materialized(plain);
    if (doubtful.length === 0) return plain;
    const isRanked = (insert: Insertion, i: number): boolean =>
      doubtful.includes(insert) && !compiled.outputs[i]!.sharesKeys;
    const ranked = translated(this.inserts.map((insert, i) => ({ ...insert, ranked: isRanked(insert, i) })));
    if ((await materialized(ranked)).length > 0) throw sharedKeys();
    return ranked;
  }

  /** By feed, the next snapshot. */
  private async leave(resuming: boolean): Promise<Map<string, number>> {
    const how = this.requireMobile();
    const positions = sourcePositions(this.departure.position!) as FeedPosition[];
    const feeds = this.feeds();
    const starts = new Map<string, number>();
    for (const { table, feed } of feeds.map((use) => use!)) {
      const own = positions.filter((_, i) => feeds[i]?.feed === feed);
      if (own.some(({ firstRead }) => firstRead))
        throw this.refusal(`it is still reading the first rows of ${table.name}; let it catch up, then move it`);
      const next = this.agreed(
        table,
        own.map(({ nextSnapshot }) => nextSnapshot),
      );
      if (how === 'rebuild' && !resuming) await this.lastTaken(table, next);
      starts.set(feed, next);
    }
    return starts;
  }

  private async hintFor({ table, consumer }: Use, next: number | undefined): Promise<Options> {
    const kept = {
      [consumerOptions.id.key]: consumer,
      // Java insists on one, though only a table's writers apply it.
      ...(!consumerOptions.expirationTime.isSet(table.options) && { [consumerOptions.expirationTime.key]: '3650 d' }),
      'consumer.mode': typeof this.mobility === 'string' ? 'exactly-once' : 'at-least-once',
    };
    if (next === undefined) return kept;
    const isPast = this.departure.resuming && ((await readConsumer(table, consumer))?.nextSnapshot ?? 0) >= next;
    if (this.mobility === 'continue' || next === 1 || isPast) return { ...kept, 'consumer.ignore-progress': 'false' };
    return {
      ...kept,
      'consumer.ignore-progress': 'true',
      'scan.mode': 'from-snapshot-full',
      'scan.snapshot-id': String(next - 1),
    };
  }

  private async placeConsumers(starts: ReadonlyMap<string, number> | undefined): Promise<void> {
    await this.removeConsumers();
    for (const { table, feed, consumer } of this.uses.filter((use) => use !== undefined)) {
      const next = starts?.get(feed);
      if (next !== undefined)
        await saveConsumer(table, consumer, this.mobility === 'rebuild' ? Math.max(1, next - 1) : next);
      // Java saves no place in a table that is empty.
      else if (!(await table.snapshots.latest())) await saveConsumer(table, consumer, 1);
    }
  }

  private async removeConsumers(): Promise<void> {
    for (const { table, feed } of this.uses.filter((use) => use !== undefined))
      for (const { id } of await readConsumers(table))
        if (id.startsWith(this.prefix(feed))) await deleteConsumer(table, id);
  }

  /** The next snapshot of each consumer of the use's feed. */
  private async progress({ table, feed, consumer }: Use): Promise<number[]> {
    const all = await readConsumers(table);
    return all.flatMap(({ id, nextSnapshot }) =>
      id === consumer || id.startsWith(this.prefix(feed)) ? nextSnapshot : [],
    );
  }

  private agreed(table: Table, places: readonly number[]): number {
    if (new Set(places).size === 1) return places[0]!;
    throw this.refusal(
      places.length === 0
        ? `its consumer in ${table.name} is gone`
        : `its reads of ${table.name} have stopped at different snapshots; resume it, and stop it when it has caught up`,
    );
  }

  /** The snapshot whose rows the sinks reflect. */
  private async lastTaken(table: Table, next: number): Promise<Snapshot | undefined> {
    if (next === 1) return undefined;
    const rowsOf = await table.snapshots.find(next - 1);
    if (!rowsOf) throw this.refusal(`snapshot ${next - 1} of ${table.name} has expired`);
    const count = async (stored: boolean): Promise<number> =>
      (await (stored ? bucketsAtStart(table, { rowsOf }, true) : liveBuckets(table, rowsOf))).flatMap(
        ({ files }) => files,
      ).length;
    // Lochan has then seen changes that Flink has not.
    if (storesTrueChanges(table) && (await count(true)) < (await count(false)))
      throw this.refusal(
        `it has stopped between a commit to ${table.name} and its changelog; resume it, and stop it when it has caught up`,
      );
    return rowsOf;
  }

  /** In the order of the job's own positions. */
  private feeds(): (Use | undefined)[] {
    return this.compiled.feeds.map((scan) => this.uses.find((use) => use?.feed === feedOf(scan.table, scan.source)));
  }

  private async eachHold(task: (hold: Hold, use: Use) => Promise<void>): Promise<void> {
    for (const [i, use] of this.feeds().entries())
      if (use && (await this.progress(use)).length > 0)
        await task(new Hold(use.table, `${this.departure.id}-s${i}`), use);
  }

  private requireMobile(): 'continue' | 'rebuild' {
    if (typeof this.mobility === 'string') return this.mobility;
    throw this.refusal(
      `${this.mobility.obstacle}. To start it from the beginning instead, empty its sinks and use --fresh`,
    );
  }

  private refusal(reason: string): Error {
    return invalid(`the job cannot move: ${reason}`);
  }

  private prefix(feed: string): string {
    return `${JOB_PREFIX}${this.departure.id}-cluster-${feed}-`;
  }

  private translate(startOf: (followed: FollowedTable) => Options, inserts = this.inserts): Submission {
    // A job has one TTL, as here.
    const settings = { ...this.context.settings, 'table.exec.state.ttl': `${this.compiled.ttlMillis ?? 0} ms` };
    return new Translation({ ...this.context, settings }, startOf).inserts(inserts);
  }
}
