// What a job remembers of its sinks, and of the captured tables that feed each. It is part of the checkpoint.
import type { TableId } from '../connectors/capture.ts';
import { keyOf, type SinkName } from './sync.ts';

export interface Feed extends TableId {
  /** The digest of the transform under which its rows were written. */
  transform?: string | undefined;
  /** Why it gives no more rows. Those that it gave have stayed. */
  ended?: 'dropped' | 'excluded' | undefined;
  /** The user has asked for a new copy, which the source has not begun yet. */
  awaitsReload?: true | undefined;
  /** The sink's key is the source's, and no filter or transform looks at an update's old row. */
  followsKey?: true | undefined;
  /** The sink's columns that it began to fill only after its first rows. */
  lateColumns?: string[] | undefined;
  /** As in `Passage`. */
  aliases?: Record<string, string> | undefined;
}

export interface SinkEntry extends SinkName {
  /** From `birthOf`; absent until the table exists. */
  birth?: number | undefined;
  /** Its rows go when the first of a new copy arrive. */
  replacing?: true | undefined;
  /** It may hold rows that the source lost by a truncate or a drop that was not applied. */
  keepsRemoved?: true | undefined;
  /** It was there before the job, and was taken without a check. A table that joins it adds no columns. */
  unchecked?: true | undefined;
  /** It had rows before the job, which may be another writer's. */
  shared?: true | undefined;
  /** At this snapshot it held no rows of other writers. */
  soleAt?: number | undefined;
  feeds: Feed[];
}

export interface Link {
  readonly sink: SinkEntry;
  readonly feed: Feed;
}

export class Ledger {
  private readonly sinks = new Map<string, SinkEntry>();
  private readonly bySource = new Map<string, Link[]>();
  private saved: readonly SinkEntry[] | undefined;

  constructor(entries: readonly SinkEntry[]) {
    for (const sink of structuredClone(entries)) {
      this.sinks.set(keyOf(sink), sink);
      for (const feed of sink.feeds) this.index({ sink, feed });
    }
  }

  get entries(): SinkEntry[] {
    return [...this.sinks.values()];
  }

  find(name: SinkName): SinkEntry | undefined {
    return this.sinks.get(keyOf(name));
  }

  linksOf({ database, name }: TableId): readonly Link[] {
    return this.bySource.get(keyOf({ database, name })) ?? [];
  }

  /** The link between the two, which is made if there is none. */
  link({ database, name }: TableId, target: SinkName): Link {
    const sink = this.find(target) ?? {
      catalog: target.catalog,
      database: target.database,
      name: target.name,
      feeds: [],
    };
    const known = this.linksOf({ database, name }).find((link) => link.sink === sink);
    if (known) return known;
    const link = { sink, feed: { database, name } };
    this.sinks.set(keyOf(sink), sink);
    sink.feeds.push(link.feed);
    this.index(link);
    return link;
  }

  /** A sink is forgotten with its last feed. */
  unlink({ sink, feed }: Link): void {
    sink.feeds = sink.feeds.filter((other) => other !== feed);
    if (sink.feeds.length === 0) this.sinks.delete(keyOf(sink));
    this.bySource.set(
      keyOf(feed),
      this.linksOf(feed).filter((link) => link.feed !== feed),
    );
  }

  /** Entries are changed in place, and whoever does so says it here. */
  changed(): void {
    this.saved = undefined;
  }

  /** A copy that later changes leave alone. */
  save(): readonly SinkEntry[] {
    this.saved ??= structuredClone(this.entries);
    return this.saved;
  }

  private index(link: Link): void {
    this.bySource.set(keyOf(link.feed), [...this.linksOf(link.feed), link]);
  }
}
