// The sinks of one run: their two phases, side by side, and the upkeep that follows in the background.

import pLimit from 'p-limit';
import type { Engine } from '../engine/engine.ts';
import type { Work } from '../engine/work.ts';
import type { StreamSink, Ticket } from '../sql/streams.ts';
import { allDone } from '../types/all-done.ts';
import { hasKind } from '../types/errors.ts';
import type { Json } from '../types/json.ts';
import type { Checkpoint } from './checkpoint.ts';
import type { JobDefinition, Output } from './flow.ts';

type StepTicket = Omit<Ticket, 'sink'>;
type Commits = Checkpoint['commits'];

/** While one sink waits for the disk, another keeps the engine busy. */
const SINKS_AT_ONCE = 8;
/** While a source is behind, upkeep waits for this many commits, as it would rewrite the same rows again and again. */
const UPKEEP_PUT_OFF = 24;
/** At this many commits without upkeep the job waits for it, which bounds the files. */
const UPKEEP_OVERDUE = 48;

export class Sinks {
  /** Of those that have had rows. */
  isAnyRemote = false;
  private readonly opened = new Map<string, Promise<StreamSink>>();
  private readonly limit = pLimit(SINKS_AT_ONCE);
  /** By sink, the commits since its upkeep last began. The sink that has waited longest comes first. */
  private readonly owed = new Map<string, number>();
  private readonly cancelling = new AbortController();
  private upkeep: Promise<void> | undefined;
  private threshold = 1;

  constructor(
    private readonly engine: Engine,
    private readonly definition: JobDefinition,
  ) {}

  async prepare(work: Work, outputs: readonly Output[], ticket: StepTicket): Promise<Commits> {
    const commits = await this.each(outputs, async (sink, output) => {
      this.isAnyRemote ||= sink.isRemote ?? false;
      const prepared = await sink.prepare(work, output, { ...ticket, sink: output.sink });
      return prepared === undefined ? [] : [{ sink: output.sink, prepared }];
    });
    return commits.flat();
  }

  async commit(
    work: Work,
    commits: Commits,
    ticket: StepTicket & { readonly recovering: boolean },
    revise: (sink: string, prepared: Json) => Promise<void>,
  ): Promise<void> {
    await this.each(commits, async (sink, { sink: id, prepared }) => {
      await sink.commit(work, prepared, { ...ticket, sink: id, revise: (revised) => revise(id, revised) });
      if (sink.maintain) this.owed.set(id, (this.owed.get(id) ?? 0) + 1);
    });
  }

  async settle(ids: readonly string[], ticket: StepTicket): Promise<void> {
    // A sink that the job no longer has, or whose table is gone, has nothing to release.
    const unlessGone = (id: string, error: unknown): undefined => {
      this.opened.delete(id);
      if (hasKind(error, 'unavailable')) throw error;
    };
    const sinks = await allDone(ids.map((id) => this.sink(id).catch((error) => unlessGone(id, error))));
    await allDone(sinks.map((sink, i) => this.limit(() => sink?.settled?.({ ...ticket, sink: ids[i]! }))));
  }

  /** Of all that this run has opened, but for the `needed` ones, which the next run releases when it is done with them. */
  async abandon(needed: ReadonlySet<string>, ticket: StepTicket): Promise<void> {
    const opened = [...this.opened.keys()].filter((id) => !needed.has(id)).map((sink) => ({ sink }));
    await this.each(opened, async (sink, { sink: id }) => sink.abandon?.({ ...ticket, sink: id }));
  }

  /** Starts the upkeep that is due, and waits only for what is overdue. */
  async maintain(behind: boolean): Promise<void> {
    this.threshold = behind ? UPKEEP_PUT_OFF : 1;
    this.upkeep ??= this.maintainAll().finally(() => {
      this.upkeep = undefined;
    });
    if ([...this.owed.values()].some((commits) => commits >= UPKEEP_OVERDUE)) await this.upkeep;
  }

  async finishUpkeep(): Promise<void> {
    await this.upkeep;
    await this.maintain(false);
    await this.upkeep;
  }

  async cancelUpkeep(): Promise<void> {
    this.cancelling.abort();
    await this.upkeep;
  }

  private async maintainAll(): Promise<void> {
    const { signal } = this.cancelling;
    for (;;) {
      const [id] = [...this.owed].find(([, commits]) => commits >= this.threshold) ?? [];
      if (id === undefined || signal.aborted) return;
      this.owed.delete(id);
      const sink = await this.sink(id);
      // It throws only if the engine has closed, which ends the job too.
      await this.engine.withWork((work) => sink.maintain!(work), { signal }).catch(() => undefined);
    }
  }

  private each<Item extends { readonly sink: string }, T>(
    items: readonly Item[],
    task: (sink: StreamSink, item: Item) => Promise<T>,
  ): Promise<T[]> {
    return allDone(items.map((item) => this.limit(async () => task(await this.sink(item.sink), item))));
  }

  private sink(id: string): Promise<StreamSink> {
    if (!this.opened.has(id)) this.opened.set(id, this.definition.sink(id));
    return this.opened.get(id)!;
  }
}
