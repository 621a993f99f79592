// The flow of a pipeline or a CTAS. A step either delivers rows, or decides on schema changes: those go into its position,
// and are made once that is saved, and again by a restart from it.

import pLimit from 'p-limit';
import type { CaptureBatch, CapturedTable, TableId } from '../connectors/capture.ts';
import type { Work } from '../engine/work.ts';
import type { Flow, Output, Step } from '../jobs/flow.ts';
import type { JobContext, Reader } from '../sql/streams.ts';
import { birthOf, type Table } from '../table/table.ts';
import { allDone } from '../types/all-done.ts';
import { hasKind, invalid, type LochanError } from '../types/errors.ts';
import type { Json } from '../types/json.ts';
import { Deliverer } from './deliverer.ts';
import { Ledger, type Link, type SinkEntry } from './ledger.ts';
import { planReread } from './reread/plan.ts';
import { reconcile } from './resume.ts';
import { combineShards } from './rows/combine.ts';
import { keepsLastState } from './rows/convert.ts';
import { carryOut, findSink, type SchemaAction } from './schema/actions.ts';
import { Evolution } from './schema/evolution.ts';
import { sinkIdOf } from './sink-id.ts';
import { keyOf, labelOf, type SinkName, type Sync } from './sync.ts';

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
  private readonly tableOf = (sink: SinkName): Table | undefined => this.tables.get(keyOf(sink));
  private readonly deliverer: Deliverer;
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
    this.deliverer = new Deliverer(sync, job, this.ledger, this.tableOf);
  }

  async open(): Promise<void> {
    const { sync, job, ledger, saved } = this;
    await this.carryOut(saved?.actions ?? []);
    await eachTable(ledger.entries, (sink) => this.refresh(sink));
    const awaited = (table: TableId): boolean =>
      this.reloads(table) || ledger.linksOf(table).some(({ feed }) => feed.awaitsReload);
    await reconcile(job, sync, ledger, awaited, this.tableOf);
    this.reader = await sync.source.open({
      job,
      position: saved?.source,
      includes: sync.includes,
      metadata: sync.metadata,
      reloads: awaited,
      needsOldRows: (table) => this.needsOldRows(table),
      mirrorsRemovals: (table) => this.mirrorsRemovals(table),
      planReread: async (suspicion) => {
        await this.applied;
        return planReread(job.lifetime, sync, ledger, this.tableOf, suspicion);
      },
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
      const outputs = await (events.length > 0 ? this.evolve(work, batch) : this.deliverer.deliver(work, batch));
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
      const table = this.tableOf(sink);
      if (!table || !feed.followsKey || feed.awaitsReload || !keepsLastState(table)) return true;
      return !table.schema.primaryKeys.every((name) => source.primaryKey.includes(feed.aliases?.[name] ?? name));
    };
    return links.length === 0 || links.some(needs);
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
}

async function eachTable<T>(items: readonly T[], task: (item: T) => Promise<void>): Promise<void> {
  const limit = pLimit(TABLES_AT_ONCE);
  await allDone(items.map((item) => limit(task, item)));
}
