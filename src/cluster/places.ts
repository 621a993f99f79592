// Where a SQL job stands in the tables that it follows, on either side. Here its checkpoint says so. On the cluster each
// read has a consumer, which Paimon moves with every checkpoint that Flink completes.
import { createHash } from 'node:crypto';
import type { Snapshot } from '../format/snapshot.ts';
import type { Departure } from '../jobs/hand-over.ts';
import type { CompiledStream } from '../sql/compile-stream.ts';
import { positionFrom, sourcePositions } from '../sql/incremental/dataflow.ts';
import type { SourcePosition } from '../sql/incremental/sources.ts';
import type { Source } from '../sql/ports.ts';
import type { FeedPosition } from '../table/changes/feed.ts';
import { FIRST_PLACE } from '../table/changes/first-read.ts';
import { Hold } from '../table/changes/hold.ts';
import { bucketsAtStart } from '../table/changes/start.ts';
import { consumerOptions, deleteConsumer, JOB_PREFIX, readConsumers } from '../table/history/consumers.ts';
import { type BucketFiles, liveBuckets } from '../table/log/live-files.ts';
import { birthOf, type Table } from '../table/table.ts';
import { invalid } from '../types/errors.ts';
import type { Json } from '../types/json.ts';
import type { Mobility } from './mobility.ts';
import { NotYet } from './readiness.ts';
import { storesTrueChanges } from './tables.ts';

/** One use of a Paimon table. The uses of one `feed` must stand at one snapshot for the job to move. */
export interface Use {
  readonly table: Table;
  readonly feed: string;
}

export const feedOf = (table: string, source: Source): string =>
  createHash('sha256').update(`${table} ${source.identity}`).digest('hex').slice(0, 8);

const cannotMove = (reason: string): string => `the job cannot move: ${reason}`;

export class Places {
  /** In the order of the job's own positions. */
  private readonly readers: readonly (Use | undefined)[];

  constructor(
    uses: readonly (Use | undefined)[],
    compiled: CompiledStream,
    private readonly mobility: Mobility,
    private readonly departure: Departure,
  ) {
    this.readers = compiled.feeds.map((scan) => uses.find((use) => use?.feed === feedOf(scan.table, scan.source)));
  }

  /** Of the feed's `n`th read on the cluster. */
  consumerOf({ table, feed }: Use, n: number): string {
    return consumerOptions.id.read(table.options) ?? `${this.prefix(feed)}${n}`;
  }

  /** By feed, the next snapshot of the job that has run here. */
  async leave(): Promise<Map<string, number>> {
    const how = this.requireMobile();
    const uses = this.readers.map((use) => use!);
    const reading = uses.find((use) => this.departed(use).some(({ firstRead }) => firstRead));
    if (reading) {
      const reason = `it is still reading the first rows of ${reading.table.name}; let it catch up, then move it`;
      throw new NotYet(cannotMove(reason));
    }
    const starts = new Map<string, number>();
    for (const use of uses) {
      const { table, feed } = use;
      const [next, ...others] = new Set(this.departed(use).map(({ nextSnapshot }) => nextSnapshot));
      if (others.length > 0) throw new NotYet(cannotMove(`its reads of ${table.name} are apart`), { isBrief: true });
      const seen = how === 'rebuild' && !this.departure.resuming ? await nextUnseen(table, next!) : next;
      if (seen !== next) throw new NotYet(cannotMove(changelogLags(table)), { isBrief: seen !== undefined });
      starts.set(feed, next!);
    }
    return starts;
  }

  /** The position of the job that the cluster has stopped. */
  async comeHome(): Promise<Json> {
    const how = this.requireMobile();
    const sources: SourcePosition[] = [];
    for (const use of this.readers) {
      const { table } = use!;
      const [place, ...others] = new Set(await this.progress(use!));
      if (place === undefined) throw invalid(cannotMove(`its consumer in ${table.name} is gone`));
      const nextSnapshot = others.length > 0 ? undefined : how === 'rebuild' ? await nextUnseen(table, place) : place;
      if (nextSnapshot === undefined) {
        const reason = others.length > 0 ? `its reads of ${table.name} have stopped apart` : changelogLags(table);
        throw invalid(cannotMove(`${reason}; resume it, and stop it while nothing writes that table`));
      }
      const last = how === 'rebuild' && nextSnapshot > 1 ? await kept(table, nextSnapshot - 1) : undefined;
      const rows = last && { previous: last.deltaManifestList, firstRead: FIRST_PLACE };
      const position: FeedPosition = { tableCreated: await birthOf(table), nextSnapshot, ...rows };
      sources.push({ position, rebuilding: last !== undefined });
    }
    return positionFrom(sources);
  }

  /** A checkpoint on the cluster holds all rows from before `starts`. */
  async hasReached(starts: ReadonlyMap<string, number>): Promise<boolean> {
    for (const use of this.readers) {
      const places = await this.consumers(use!);
      if (places.length === 0 || Math.min(...places) < starts.get(use!.feed)!) return false;
    }
    return true;
  }

  /** The consumers on the cluster have taken their place. */
  releaseHolds(): Promise<void> {
    return this.eachHold((hold) => hold.release());
  }

  /** A rebuild here would start with a snapshot before the consumers', which they do not keep. */
  holdForReturn(): Promise<void> {
    return this.eachHold(async (hold, table, next) => {
      const unseen = await nextUnseen(table, next).catch(() => undefined);
      await hold.moveTo(unseen ?? next);
    });
  }

  async removeConsumers(): Promise<void> {
    for (const { table } of this.readers.filter((use) => use !== undefined))
      for (const { id } of await readConsumers(table))
        if (id.startsWith(this.prefix())) await deleteConsumer(table, id);
  }

  /** Where the feed's readers stood here. */
  private departed({ feed }: Use): FeedPosition[] {
    const { position } = this.departure;
    const all = position === undefined ? [] : (sourcePositions(position) as FeedPosition[]);
    return all.filter((_, i) => this.readers[i]?.feed === feed);
  }

  /** The next snapshot of each of the feed's consumers. */
  private async consumers(use: Use): Promise<number[]> {
    return (await readConsumers(use.table))
      .filter(({ id }) => id === this.consumerOf(use, 0) || id.startsWith(this.prefix(use.feed)))
      .map(({ nextSnapshot }) => nextSnapshot);
  }

  /** How far the sinks have come. Until its first checkpoint, a rebuild's consumer lies before that. */
  private async progress(use: Use): Promise<number[]> {
    const starts = this.departed(use).map(({ nextSnapshot }) => nextSnapshot);
    return (await this.consumers(use)).map((next) => Math.max(next, ...starts));
  }

  private async eachHold(task: (hold: Hold, table: Table, next: number) => Promise<void>): Promise<void> {
    for (const [i, use] of this.readers.entries()) {
      const places = use ? await this.progress(use) : [];
      if (places.length > 0)
        await task(new Hold(use!.table, `${this.departure.id}-s${i}`), use!.table, Math.min(...places));
    }
  }

  private requireMobile(): 'continue' | 'rebuild' {
    if (typeof this.mobility === 'string') return this.mobility;
    throw invalid(
      cannotMove(`${this.mobility.obstacle}. To start it from the beginning instead, empty its sinks and use --fresh`),
    );
  }

  private prefix(feed?: string): string {
    return `${JOB_PREFIX}${this.departure.id}-cluster-${feed === undefined ? '' : `${feed}-`}`;
  }
}

const changelogLags = ({ name }: Table): string => `the changelog of ${name} lags behind its commits`;

async function kept(table: Table, id: number): Promise<Snapshot> {
  const snapshot = await table.snapshots.find(id);
  if (!snapshot) throw invalid(cannotMove(`snapshot ${id} of ${table.name} has expired`));
  return snapshot;
}

/**
 * Lochan sees a commit at once, and Flink may see it only in a later changelog. This gives the place at which Lochan has
 * seen just what Flink has seen at `next`, if there is one.
 */
async function nextUnseen(table: Table, next: number): Promise<number | undefined> {
  const count = (buckets: readonly BucketFiles[]): number => buckets.flatMap(({ files }) => files).length;
  for (let id = next - 1; id > 0; id--) {
    const rowsOf = await kept(table, id);
    if (!storesTrueChanges(table)) return next;
    if (count(await bucketsAtStart(table, { rowsOf }, true)) === count(await liveBuckets(table, rowsOf))) return id + 1;
    if (rowsOf.changelogManifestList || rowsOf.commitKind === 'OVERWRITE') return undefined;
  }
  return 1;
}
