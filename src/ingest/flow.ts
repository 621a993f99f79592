// The flow of a pipeline or a CTAS. A step either delivers rows, or decides on schema changes: those go into its position,
// and are made once that is saved, and again by a restart from it.

import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { CaptureBatch, CapturedRows, CapturedTable, TableId } from '../connectors/capture.ts';
import type { Relation } from '../engine/relation.ts';
import type { Work } from '../engine/work.ts';
import type { Flow, Output, Step } from '../jobs/flow.ts';
import type { JobContext, Reader } from '../sql/streams.ts';
import { birthOf, type Table } from '../table/table.ts';
import { allDone } from '../types/all-done.ts';
import { hasKind, invalid, invariant, type LochanError } from '../types/errors.ts';
import type { Json } from '../types/json.ts';
import { type Feed, Ledger, type Link, type SinkEntry } from './ledger.ts';
import { isMirror } from './mirror.ts';
import { reconcile } from './resume.ts';
import { combineShards, replacing } from './rows/combine.ts';
import { converter, keepsLastState, leftOut, type Passage } from './rows/convert.ts';
import { carryOut, findSink, type SchemaAction } from './schema/actions.ts';
import { Evolution } from './schema/evolution.ts';
import { sinkIdOf } from './sink-id.ts';
import { keyOf, labelOf, type SinkName, type Sync } from './sync.ts';
import { shapeOf } from './transform/compile.ts';

export interface SyncPosition {
  readonly source: Json;
  readonly sinks: readonly SinkEntry[];
  readonly actions?: readonly SchemaAction[] | undefined;
}

/** How many tables are opened, made or altered at a time. */
const TABLES_AT_ONCE = 16;

export class SyncFlow implements Flow {
  private readonly ledger: Ledger;
  private readonly tables = new Map<string, Table | undefined>();
  private readonly converters = new WeakMap<Feed, { passage: Passage; convert(rows: Relation): Relation }>();
  private reader!: Reader<CaptureBatch>;
  private actions: readonly SchemaAction[] = [];
  /** The batch of events whose empty step is still to come. */
  private decided: CaptureBatch | undefined;
  private hasCheckedRules = false;
  /** Resolves once the ledger and the sinks show the last batch that was read. */
  private applied = Promise.resolve();
  private onApplied: (() => void) | undefined;

  constructor(
    private readonly sync: Sync,
    private readonly job: JobContext,
    private readonly saved: SyncPosition | undefined,
    private readonly reloads: (table: TableId) => boolean,
  ) {
    this.ledger = new Ledger(saved?.sinks ?? []);
  }

  async open(): Promise<void> {
    const { sync, job, ledger, saved } = this;
    await this.carryOut(saved?.actions ?? []);
    await eachTable(ledger.entries, (sink) => this.refresh(sink));
    const awaited = (table: TableId): boolean =>
      this.reloads(table) || ledger.linksOf(table).some(({ feed }) => feed.awaitsReload);
    await reconcile(job, sync, ledger, awaited, (sink) => this.tables.get(keyOf(sink)));
    this.reader = await sync.source.open({
      job,
      position: saved?.source,
      includes: sync.includes,
      metadata: sync.metadata,
      reloads: awaited,
      needsOldRows: (table) => this.needsOldRows(table),
      mirrorsRemovals: (table) => this.mirrorsRemovals(table),
      mayReread: (table) => this.mayReread(table),
    });
  }

  async wait(signal: AbortSignal): Promise<void> {
    if (!this.decided) await this.reader.wait(signal);
  }

  async read(work: Work): Promise<Step> {
    // A restart must not repeat an action after others have had time to write, so an empty step follows at once.
    const { decided } = this;
    if (!decided) {
      this.applied = new Promise((resolve) => {
        this.onApplied = resolve;
      });
    }
    const batch = decided ? { ...decided, events: [], rowCount: 0 } : await this.reader.read(work);
    const outputs = decided && !decided.ended ? [] : await this.outputsOf(work, batch);
    if (!this.hasCheckedRules && this.ledger.entries.length > 0) this.checkRules();
    const { actions } = this;
    const { rowCount, sourceTime, copies, events } = batch;
    const unfinished = actions.length > 0 || (batch.ended && events.length > 0);
    this.decided = unfinished ? batch : undefined;
    const position: SyncPosition = {
      source: batch.position,
      sinks: this.ledger.save(),
      actions: actions.length > 0 ? actions : undefined,
    };
    const [behind, ended] = [batch.behind || unfinished, batch.ended && !unfinished];
    const dropsSinks = actions.some(({ drop }) => drop);
    return { outputs, dropsSinks, position: position as unknown as Json, rowCount, sourceTime, copies, behind, ended };
  }

  async committed(): Promise<void> {
    const { actions } = this;
    this.actions = [];
    await this.carryOut(actions);
    await eachTable(actions, ({ table }) => this.refresh(table));
    if (this.decided) return;
    this.onApplied?.();
    await this.reader.committed?.();
  }

  /** An error at a row or a schema change gets its place in the source. */
  private async outputsOf(work: Work, batch: CaptureBatch): Promise<Output[]> {
    const { events, place } = batch;
    const located = (error: unknown): LochanError | undefined =>
      hasKind(error, 'invalid')
        ? invalid(`${error.message}\n  (source position: ${place})`, { position: error.position })
        : undefined;
    try {
      const outputs = await (events.length > 0 ? this.evolve(work, batch) : this.deliver(work, batch));
      work.explainFailures(async (error) => located(error));
      return outputs;
    } catch (error) {
      throw (events.some(({ kind }) => kind !== 'create') && located(error)) || error;
    }
  }

  private checkRules(): void {
    this.hasCheckedRules = true;
    const tables = this.ledger.entries.flatMap(({ feeds }) => feeds);
    for (const message of this.sync.unusedRules?.(tables) ?? []) this.job.notice('warning', message);
  }

  private carryOut(actions: readonly SchemaAction[]): Promise<void> {
    return eachTable(actions, (action) => carryOut(this.job.lifetime, this.sync, action));
  }

  private async refresh(name: SinkName): Promise<void> {
    const table = await findSink(this.sync, name);
    this.tables.set(keyOf(name), table);
    const entry = this.ledger.find(name);
    if (!table || !entry || entry.birth !== undefined) return;
    entry.birth = await birthOf(table);
    this.ledger.changed();
  }

  /** The source reads ahead, so it may ask of a table whose key is not yet the one that the ledger knows. */
  private needsOldRows(source: CapturedTable): boolean {
    const links = this.ledger.linksOf(source);
    const needs = ({ sink, feed }: Link): boolean => {
      const table = this.tables.get(keyOf(sink));
      if (!table || !feed.followsKey || feed.awaitsReload || !keepsLastState(table)) return true;
      return !table.schema.primaryKeys.every((name) => source.primaryKey.includes(feed.aliases?.[name] ?? name));
    };
    return links.length === 0 || links.some(needs);
  }

  private async mayReread(source: CapturedTable): Promise<boolean> {
    await this.applied;
    const { job, sync, tables } = this;
    const links = this.ledger.linksOf(source);
    const verdicts = await allDone(
      links.map((link) => isMirror(job, sync, source, link, tables.get(keyOf(link.sink)))),
    );
    return !verdicts.includes(false);
  }

  /** It counts as a truncate, so it follows the same rules. */
  private mirrorsRemovals(source: TableId): boolean {
    const links = this.ledger.linksOf(source);
    const mirrors =
      links.every(({ sink }) => sink.feeds.length === 1) &&
      this.sync.destinations(source).every(({ policy }) => policy.included.has('truncate.table'));
    if (!mirrors) for (const { sink } of links) sink.keepsRemoved = true;
    this.ledger.changed();
    return mirrors;
  }

  private async evolve(work: Work, { events }: CaptureBatch): Promise<Output[]> {
    const evolution = new Evolution(work, this.sync, this.ledger, this.reloads);
    for (const event of events) await evolution.take(event);
    const drafts = [...evolution.drafts.values()];
    this.actions = drafts.flatMap((draft) => draft.action() ?? []);
    await eachTable(
      drafts.filter(({ table }) => table),
      ({ name }) => this.refresh(name),
    );
    for (const { level, message, schemaChange } of evolution.notices) this.job.notice(level, message, schemaChange);
    return drafts.flatMap(({ name, table, truncated }) =>
      table && truncated
        ? {
            sink: sinkIdOf(name, table),
            table: labelOf(name),
            rows: combineShards(table, []),
            rowCount: 0,
            overwrite: true,
          }
        : [],
    );
  }

  private async deliver(work: Work, { changes, copies = [] }: CaptureBatch): Promise<Output[]> {
    const arrivals = new Map<SinkEntry, { shards: Relation[]; rowCount: number }>();
    for (const captured of changes) {
      const links = this.ledger.linksOf(captured.table);
      invariant(links.length > 0, 'a table is announced before its rows');
      for (const link of links) {
        invariant(!link.feed.awaitsReload, 'a new copy is announced before its rows');
        const arrival = arrivals.get(link.sink) ?? { shards: [], rowCount: 0 };
        arrival.shards.push(await this.convert(work, link, captured));
        arrival.rowCount += captured.rowCount;
        arrivals.set(link.sink, arrival);
      }
    }
    // A new copy may turn out to have no rows.
    const isCopying = (feed: Feed): boolean =>
      feed.awaitsReload || copies.some(({ table, done }) => !done && table === labelOf(feed));
    for (const sink of this.ledger.entries) {
      const isDue = sink.replacing && !sink.feeds.some(isCopying) && this.tables.get(keyOf(sink));
      if (isDue && !arrivals.has(sink)) arrivals.set(sink, { shards: [], rowCount: 0 });
    }
    const outputs: Output[] = [];
    for (const [sink, { shards, rowCount }] of arrivals) {
      const table = this.tables.get(keyOf(sink))!;
      const rows = combineShards(table, shards);
      outputs.push({
        sink: sinkIdOf(sink, table),
        table: labelOf(sink),
        ...(sink.replacing ? await replacing(work, table, rows) : { rows, rowCount }),
      });
      if (!sink.replacing) continue;
      sink.replacing = sink.keepsRemoved = sink.shared = undefined;
      this.ledger.changed();
    }
    return outputs;
  }

  private async convert(work: Work, { sink, feed }: Link, { table: source, rows }: CapturedRows): Promise<Relation> {
    const { sync } = this;
    const table = this.tables.get(keyOf(sink))!;
    const known = this.converters.get(feed);
    if (
      known?.passage.sink === table &&
      !known.passage.shape.expires &&
      isDeepStrictEqual(known.passage.source, source)
    ) {
      return known.convert(rows);
    }
    const { transform } = sync.destinations(source).find((each) => keyOf(each.table) === keyOf(sink))!;
    const shape = await shapeOf(work, sync, source, transform);
    const passage = { source, shape, sink: table, aliases: feed.aliases, softDelete: transform?.softDelete };
    const left = leftOut(passage);
    if (left && left !== (known && leftOut(known.passage))) {
      this.job.notice(
        'warning',
        `table ${table.name} has no column for ${left} of ${labelOf(source)}, whose values are left out`,
      );
    }
    const convert = converter(work, sync, passage);
    this.converters.set(feed, { passage, convert });
    return convert(rows);
  }
}

async function eachTable<T>(items: readonly T[], task: (item: T) => Promise<void>): Promise<void> {
  const limit = pLimit(TABLES_AT_ONCE);
  await allDone(items.map((item) => limit(task, item)));
}
