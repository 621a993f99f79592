// Works out what a batch of schema events does to the sinks. It changes the ledger, and leaves the tables to its caller.
import { tableDefaults } from '../../catalog/options.ts';
import type { CapturedTable, SchemaEvent, TableId } from '../../connectors/capture.ts';
import type { Work } from '../../engine/work.ts';
import { fileFormat } from '../../files/formats.ts';
import type { JobNotice } from '../../jobs/status.ts';
import { requireSupport } from '../../table/options/support.ts';
import { newSchema } from '../../table/schema/create.ts';
import { formatOptions } from '../../table/write/formats.ts';
import { invalid, LochanError } from '../../types/errors.ts';
import type { Ledger, Link } from '../ledger.ts';
import { type Destination, keyOf, labelOf, type SinkName, type Sync } from '../sync.ts';
import { type Shape, shapeOf } from '../transform/compile.ts';
import { digestOf } from '../transform/transform.ts';
import { findSink } from './actions.ts';
import { ColumnEditor } from './columns.ts';
import { newDefinition, partitionKeysOf, requireRetractable, requireUsableName } from './create.ts';
import { Draft } from './draft.ts';
import { adopt, isChecked, keyProblem } from './existing.ts';
import { columnChanges, followsKey, sinkKeyOf } from './matching.ts';
import { accumulates, reloadAmongShards } from './reload.ts';
import { Verdicts } from './verdicts.ts';

type EventOf<Kind> = SchemaEvent & { readonly kind: Kind };

export class Evolution {
  readonly drafts = new Map<string, Draft>();
  readonly notices: JobNotice[] = [];
  /** The sinks that no table fed before this batch, or that it makes anew. */
  private readonly founded = new Set<Draft>();

  constructor(
    private readonly work: Work,
    private readonly sync: Sync,
    private readonly ledger: Ledger,
    private readonly reloads: (table: TableId) => boolean,
  ) {}

  async take(event: SchemaEvent): Promise<void> {
    this.ledger.changed();
    for (const destination of this.sync.destinations(event.table)) {
      if (event.kind === 'create') requireUsableName(destination.table, event.table);
      const draft = await this.draftOf(destination.table);
      const link = this.ledger.linksOf(event.table).find(({ sink }) => keyOf(sink) === keyOf(destination.table));
      if (event.kind === 'create') await this.create(event, destination, draft, link);
      else if (!link || link.feed.awaitsReload || !draft.definition) continue;
      else if (event.kind === 'alter') await this.alter(event, destination, draft, link);
      else this.remove(event, destination, draft, link);
    }
  }

  private async draftOf(name: SinkName): Promise<Draft> {
    const draft = this.drafts.get(keyOf(name)) ?? new Draft(this.work, name, await findSink(this.sync, name));
    this.drafts.set(keyOf(name), draft);
    return draft;
  }

  private verdicts(table: TableId, { policy }: Destination, draft: Draft, isFounding = false): Verdicts {
    return new Verdicts(policy, labelOf(table), draft.label, this.notices, isFounding);
  }

  private async create(
    event: EventOf<'create'>,
    destination: Destination,
    draft: Draft,
    known: Link | undefined,
  ): Promise<void> {
    const { table } = event;
    const shape = await shapeOf(this.work, this.sync, table, destination.transform);
    if (!this.ledger.find(draft.name)) this.founded.add(draft);
    const link = this.ledger.link(table, draft.name);
    const { sink, feed } = link;
    if (!draft.definition) {
      await this.define(table, shape, destination, draft);
      sink.birth =
        sink.soleAt =
        sink.shared =
        sink.unchecked =
        sink.replacing =
        sink.keepsRemoved =
        feed.aliases =
          undefined;
    } else if (draft.table && this.founded.has(draft)) await this.join(shape, destination, draft, link);
    else if (!sink.unchecked) await this.merge(table, shape, destination, draft, link);
    if (!this.sync.source.insertsOnly && !destination.transform?.softDelete) {
      await requireRetractable(this.work, draft.label, draft.definition!);
    }
    // A table that the source dropped and made again brings new rows, and not the same ones.
    const repeats = known ? event.reload || feed.ended === 'excluded' : this.reloads(table) && sink.feeds.length === 1;
    if (draft.table && repeats && !feed.awaitsReload) this.replace(draft, link);
    else if (draft.table && !known && sink.feeds.length === 1) await this.warnOfRows(table, draft);
    if (repeats) feed.lateColumns = undefined;
    Object.assign(feed, { transform: digestOf(destination.transform), ended: undefined, awaitsReload: undefined });
    feed.followsKey = followsKey(table, shape, destination, draft, feed);
  }

  private async define(table: CapturedTable, shape: Shape, destination: Destination, draft: Draft): Promise<void> {
    const { sync } = this;
    if (!destination.policy.included.has('create.table')) {
      throw invalid(
        `table ${draft.label} does not exist, and 'create.table' is excluded; create it, or leave ${labelOf(table)} out`,
      );
    }
    try {
      const defaults = tableDefaults((await sync.catalog(draft.name.catalog)).options);
      const definition = newDefinition(shape, destination, table.comment, defaults);
      requireSupport({ name: draft.label, options: newSchema(draft.label, definition, 0).options }, 'write');
      fileFormat(formatOptions.format.read(definition.options));
      draft.definition = definition;
      this.founded.add(draft);
    } catch (error) {
      if (!(error instanceof LochanError)) throw error;
      throw new LochanError(error.kind, `cannot create table ${draft.label} for ${labelOf(table)}: ${error.message}`);
    }
    this.notices.push({ level: 'info', message: `created table ${draft.label}` });
  }

  /** The table was there before the job. */
  private async join(shape: Shape, destination: Destination, draft: Draft, { sink, feed }: Link): Promise<void> {
    requireSupport(draft.table!, 'write');
    if (await draft.table!.snapshots.latest()) sink.shared = true;
    if (!isChecked(this.sync, draft.table!)) sink.unchecked = true;
    if (sink.unchecked) return;
    for (const name of await adopt(draft, labelOf(feed), shape, partitionKeysOf(destination))) {
      this.notices.push({ level: 'info', message: `added column '${name}' to the existing table ${draft.label}` });
    }
  }

  private async merge(
    table: CapturedTable,
    shape: Shape,
    destination: Destination,
    draft: Draft,
    { feed }: Link,
  ): Promise<void> {
    const names = shape.columns.map(({ field }) => field.name);
    feed.aliases &&= Object.fromEntries(Object.entries(feed.aliases).filter(([, name]) => names.includes(name)));
    const problem = keyProblem(draft, sinkKeyOf(shape, feed));
    if (problem) {
      const remedy = `give it that key with 'primary-keys' in a transform, or drop the table and ${this.sync.howToReload(table)}`;
      throw invalid(`${labelOf(table)} cannot go into table ${draft.label}: ${problem}; ${remedy}`);
    }
    const verdicts = this.verdicts(table, destination, draft, !draft.table && this.founded.has(draft));
    await new ColumnEditor(draft, feed, true, verdicts).merge(shape.columns.map(({ field }) => field));
  }

  private replace(draft: Draft, { sink, feed }: Link): void {
    const others = sink.feeds.filter((other) => other !== feed);
    if (others.length === 0) sink.replacing = true;
    if (sink.replacing) return;
    sink.keepsRemoved = true;
    this.notices.push(reloadAmongShards(this.sync, draft.label, draft.definition!, feed, others));
  }

  private async warnOfRows(table: CapturedTable, draft: Draft): Promise<void> {
    if (!accumulates(draft.definition!) || !(await draft.table!.snapshots.latest())) return;
    const message = `table ${draft.label} is not new, and what is copied adds to its rows; to replace them, ${this.sync.howToReload(table)}`;
    this.notices.push({ level: 'warning', message });
  }

  private async alter(
    event: EventOf<'alter'>,
    destination: Destination,
    draft: Draft,
    { sink, feed }: Link,
  ): Promise<void> {
    const { table } = event;
    const before = await shapeOf(this.work, this.sync, event.before, destination.transform);
    const after = await shapeOf(this.work, this.sync, table, destination.transform);
    const verdicts = this.verdicts(table, destination, draft);
    const changes = columnChanges(before, after, event.origins);
    const editor = new ColumnEditor(draft, feed, sink.feeds.length > 1, verdicts);
    const carried = before.primaryKey.map(
      (name) => changes.find((change) => change.before?.name === name)?.after?.name,
    );
    const keyChanged =
      carried.length !== after.primaryKey.length || after.primaryKey.some((name) => !carried.includes(name));
    if (keyChanged && draft.definition!.primaryKey.length > 0) {
      const problem = `${labelOf(table)} changed its primary key to (${after.primaryKey.join(', ')})`;
      throw invalid(
        `${problem}, which table ${draft.label} cannot follow; drop that table and ${this.sync.howToReload(table)}`,
      );
    }
    if (keyChanged) verdicts.altered('changed its primary key', `${draft.label} stays without one`);
    await editor.apply(changes);
    const kept = changes.flatMap((change) => (change.before && change.after ? change.before : []));
    const oldOrder = before.columns.map(({ field }) => field).filter((field) => kept.includes(field));
    if (kept.some((field, i) => field !== oldOrder[i]))
      await editor.reorder(after.columns.map(({ field }) => field.name));
    if (table.comment !== event.before.comment && verdicts.allows('alter.table.comment', 'changed its comment')) {
      draft.definition = { ...draft.definition!, comment: destination.comment ?? table.comment };
    }
    feed.followsKey = followsKey(table, after, destination, draft, feed);
  }

  private remove(
    { kind, table }: EventOf<'truncate' | 'drop'>,
    destination: Destination,
    draft: Draft,
    { sink, feed }: Link,
  ): void {
    const verdicts = this.verdicts(table, destination, draft);
    const what = kind === 'drop' ? 'was dropped' : 'was truncated';
    const allowed = verdicts.allows(`${kind}.table`, what);
    if (kind === 'drop') feed.ended = 'dropped';
    sink.keepsRemoved = true;
    // A new copy that is still awaited would take away the very rows that are to stay.
    if (!allowed && sink.feeds.length === 1) sink.replacing = undefined;
    if (!allowed) return;
    if (sink.feeds.some((other) => other !== feed && other.ended !== 'dropped')) {
      verdicts.altered(what, `its rows stay in ${draft.label}, which other tables feed too`);
      return;
    }
    verdicts.applied(what);
    [draft.truncated, sink.keepsRemoved] = [true, undefined];
    if (kind === 'truncate') return;
    draft.drop();
    for (const each of sink.feeds) this.ledger.unlink({ sink, feed: each });
  }
}
