// Which tables are captured, with what schemas, and how far each has been copied.
import { isDeepStrictEqual } from 'node:util';
import type { Effect, SchemaEvent } from '../../capture.ts';
import type { StatementEvent } from '../binlog/events.ts';
import { mysqlOptions } from '../options.ts';
import { asHelper } from '../schema/ghosts.ts';
import { parseDdl } from '../schema/parse/parse.ts';
import type { DdlStatement } from '../schema/parse/statement.ts';
import { narrows, rewritesValues } from '../schema/rewrites.ts';
import type { SchemaState } from '../schema/state.ts';
import type { MysqlTable } from '../schema/table.ts';
import { SchemaTracker } from '../schema/tracker.ts';
import { capturedTable } from '../schema/types.ts';
import {
  type Copy,
  isTable,
  nameOf,
  type Stale,
  type TableName,
  type TablesState,
  tableText,
  without,
} from './position.ts';
import { howToReload, type Setup } from './setup.ts';

const { copiesNewTables, followsNewTables, onlineSchemaChanges } = mysqlOptions;
const NONE: readonly Stale[] = [];
const LOGGED_AS_TEXT =
  'a session logs its changes to other tables as statements, which hides what their triggers do to captured tables; ' +
  "set binlog_format = 'ROW' in it";

export function trackerOf(setup: Setup, state: SchemaState, adopts: (table: TableName) => boolean): SchemaTracker {
  const { mapping, options } = setup;
  return new SchemaTracker(state, { mapping, adopts, onlineSchemaChanges: onlineSchemaChanges.read(options) });
}

export function warnOfIgnored(setup: Setup, table: TableName): void {
  setup.warn(
    `table ${tableText(table)} matches but is not captured, as the job's first start did not see it; ` +
      `set '${copiesNewTables.key}' and restart, and set '${followsNewTables.key}' for tables to come`,
  );
}

export class Tables {
  private readonly tracker: SchemaTracker;
  private readonly takenUp = new WeakSet<Stale>();
  private rest: Omit<TablesState, 'schemas'>;

  constructor(
    private readonly setup: Setup,
    { schemas, ...rest }: TablesState,
  ) {
    this.rest = rest;
    this.tracker = this.track(schemas);
  }

  get state(): TablesState {
    return { ...this.rest, schemas: this.tracker.state };
  }

  /** Some table has yet to be copied. */
  get isCopying(): boolean {
    return this.rest.copies.length > 0 || this.rest.newcomers.length > 0;
  }

  get stale(): readonly Stale[] {
    return this.rest.stale ?? NONE;
  }

  get mislabelled(): readonly TableName[] {
    return this.rest.mislabelled ?? NONE;
  }

  find(table: TableName): MysqlTable | undefined {
    return this.tracker.table(table);
  }

  copyOf(table: TableName): Copy | undefined {
    return this.rest.copies.find(isTable(table));
  }

  /** The events of a job's first start. */
  announce(): SchemaEvent[] {
    if (this.rest.announced) return [];
    this.update({ announced: true });
    return this.tracker.tables().map((table) => this.creation(table));
  }

  /** Records a copy's progress, or its end. */
  copied(table: TableName, copy: Copy | undefined): void {
    this.update({ copies: [...(copy ? [copy] : []), ...without(this.rest.copies, table)] });
  }

  markStale(table: TableName, effect: Effect, changed: readonly string[]): void {
    const known = this.stale.find(isTable(table));
    const { effects = [], columns = [] } = known ?? {};
    const isCovered = effects.includes(effect) && changed.every((name) => columns.includes(name));
    if (isCovered && !this.takenUp.has(known!)) return;
    const mark = {
      ...nameOf(table),
      effects: [...new Set(effects).add(effect)],
      columns: [...new Set([...columns, ...changed])],
    };
    this.update({ stale: [...without(this.stale, table), mark] });
  }

  /** The present marks. If a table is marked again afterwards, it gets another one. */
  takeUpStale(): readonly Stale[] {
    for (const mark of this.stale) this.takenUp.add(mark);
    return this.stale;
  }

  unmark(marks: readonly Stale[]): void {
    const stale = this.stale.filter((mark) => !marks.includes(mark));
    this.update({ stale: stale.length > 0 ? stale : undefined });
  }

  /** False if it was marked already. */
  markMislabelled(table: TableName): boolean {
    const isNew = !this.mislabelled.some(isTable(table));
    if (isNew) this.update({ mislabelled: [...this.mislabelled, nameOf(table)] });
    return isNew;
  }

  trueLabelsOf(table: TableName): readonly string[] {
    return this.rest.trueLabels?.find(isTable(table))?.labels ?? [];
  }

  addTrueLabels(table: TableName, added: readonly string[]): void {
    const labels = [...this.trueLabelsOf(table), ...added];
    this.update({ trueLabels: [...without(this.rest.trueLabels ?? [], table), { ...nameOf(table), labels }] });
  }

  /** Without columns, the table is no longer captured. */
  relabel(name: TableName, columns: MysqlTable['columns'] | undefined): void {
    this.update({ mislabelled: without(this.mislabelled, name) });
    const table = this.find(name);
    if (!table || !columns) return;
    this.tracker.set({ ...table, columns });
    for (const [i, column] of columns.entries())
      if (!isDeepStrictEqual(column, table.columns[i])) this.markStale(table, 'rewrite', [column.name]);
  }

  /** Starts the copies of newcomers, given the schemas that those of them which exist have now. */
  admit(newcomers: TablesState['newcomers'], tables: readonly MysqlTable[]): SchemaEvent[] {
    for (const table of tables) this.tracker.set(table);
    this.update({
      newcomers: this.rest.newcomers.filter((table) => !newcomers.includes(table)),
      copies: [...this.rest.copies, ...tables.map((table) => ({ ...nameOf(table), rows: 0 }))],
    });
    const gone = newcomers.filter((table) => !tables.some(isTable(table)));
    for (const table of gone) this.release(nameOf(table));
    const { mapping } = this.setup;
    return [
      ...gone.flatMap(({ former }): SchemaEvent[] =>
        former ? [{ kind: 'drop', table: capturedTable(former, mapping) }] : [],
      ),
      ...tables.map((table) => this.creation(table, newcomers.find(isTable(table))?.reload)),
    ];
  }

  /** For rows of a table that has no schema: the event that captures it under an assumed one, if there is one. */
  assume(name: TableName): SchemaEvent[] {
    const { assumption, newcomers } = this.rest;
    if (newcomers.some(isTable(name))) return [];
    const table = assumption?.unused.find(isTable(name));
    if (!assumption || !table) {
      const isHelper = asHelper(name, (original) => this.find(original) !== undefined);
      if (isHelper || !this.setup.request.includes(name)) return [];
      if (!assumption) warnOfIgnored(this.setup, name);
      else
        this.setup.warn(`changes to ${tableText(name)} are passed over, as the table is gone and its columns unknown`);
      return [];
    }
    this.tracker.set(table);
    const used = [...assumption.used, nameOf(table)];
    this.update({ assumption: { ...assumption, unused: without(assumption.unused, table), used } });
    return [this.creation(table)];
  }

  /** The binlog has reached the point at which the assumed schemas were read. */
  confirm(): SchemaEvent[] {
    const { assumption, newcomers } = this.rest;
    const tables = assumption!.unused.filter((table) => !this.find(table) && !newcomers.some(isTable(table)));
    for (const table of tables) this.tracker.set(table);
    this.update({ assumption: undefined });
    return tables.map((table) => this.creation(table));
  }

  /** Undefined if the statement leaves the captured tables as they were. */
  apply(statement: StatementEvent): SchemaEvent[] | undefined {
    const parsed = parseDdl(statement);
    const altered = alteredInPlace(parsed);
    if (altered && this.rest.assumption?.used.some(isTable(altered))) return this.passOverAssumed(parsed, altered);
    const emptiesOrWrites = parsed.kind === 'truncate' || parsed.kind === 'write-rows';
    const unknown = emptiesOrWrites && this.rest.assumption ? parsed.tables.filter((table) => !this.find(table)) : [];
    const assumed = unknown.flatMap((table) => this.assume(table));

    const before = this.tracker.tables();
    const { events, unlogged } = this.tracker.apply(statement);
    if (parsed.kind === 'write-rows') this.setup.warn(LOGGED_AS_TEXT);
    const gone = events.flatMap(({ kind, table }) => (kind === 'drop' ? [nameOf(table)] : []));
    for (const table of gone) this.release(table);
    for (const table of unlogged) {
      const former = gone.some(isTable(table)) ? undefined : before.find(isTable(table));
      if (former && altered && !this.setup.request.mirrorsRemovals?.(table)) this.keepRemoved(table, parsed);
      else this.copyAfresh(table, former);
    }
    const replaced = before.filter((table) => this.find(table) !== table);
    for (const table of replaced) {
      const [through, now] = [this.copyOf(table)?.through, this.find(table)];
      if (through && now && !isDeepStrictEqual(orderOf(table), orderOf(now))) this.copyAfresh(table, now);
      else if (now && this.setup.request.planReread) this.noteRewrites(table, now, events, statement);
    }
    return events.length + unlogged.length + replaced.length > 0 ? [...assumed, ...events] : undefined;
  }

  /** The captured tables that a statement may concern, for messages. */
  namedIn({ sql }: StatementEvent): TableName[] {
    const words = new Set(sql.toLowerCase().split(/[\s`".,;()]+/));
    return this.tracker.tables().filter(({ name }) => words.has(name.toLowerCase()));
  }

  /** Without an event, each column has kept its place. */
  private noteRewrites(
    before: MysqlTable,
    after: MysqlTable,
    events: readonly SchemaEvent[],
    { session }: StatementEvent,
  ): void {
    const event = events.find(({ table }) => isTable(after)(table));
    const originOf = (i: number) => before.columns[(event?.kind === 'alter' ? event.origins[i] : i) ?? -1];
    const { retired = [] } = this.rest;
    const kept = after.columns.flatMap(({ name }, i) => (originOf(i)?.name === name ? name : []));
    const lost = before.columns.flatMap(({ name }) => (kept.includes(name) ? [] : name));
    const former = [...new Set([...(retired.find(isTable(after))?.columns ?? []), ...lost])];
    if (lost.length > 0) this.update({ retired: [...without(retired, after), { ...nameOf(after), columns: former }] });
    const copy = this.copyOf(after);
    const hasGivenRows = !copy || copy.through !== undefined;
    for (const [i, column] of after.columns.entries()) {
      const old = originOf(i);
      // A sink that goes by names would show another column's values under it.
      const inherits = !kept.includes(column.name) && former.includes(column.name);
      const isRewritten =
        old && (rewritesValues(old, column, this.setup.mapping) || (session.coerces && narrows(old, column)));
      if (hasGivenRows && (inherits || isRewritten)) this.markStale(after, 'rewrite', [column.name]);
    }
  }

  /** An assumed schema is the outcome of the ALTER TABLEs before it was read, so they must not be applied to it. */
  private passOverAssumed(statement: DdlStatement, name: TableName): undefined {
    const alterations = statement.kind === 'alter-table' ? statement.alterations : [];
    // Its earlier rows were read by the present columns, which may have had other places or labels.
    const redefines = alterations.some(
      (clause) =>
        clause.kind === 'drop-column' ||
        (clause.kind === 'define-column' && (clause.placement || clause.column.labels)),
    );
    const table = this.find(name);
    if (redefines && table)
      this.markStale(
        table,
        'rewrite',
        table.columns.map((column) => column.name),
      );
    if (bringsRows(statement)) this.markStale(name, 'insert', []);
  }

  private keepRemoved(table: TableName, statement: DdlStatement): void {
    if (bringsRows(statement)) this.markStale(table, 'insert', []);
    this.setup.request.job.notice(
      'warning',
      `${tableText(table)} may have lost rows in a way that the binlog does not show, such as a dropped partition, ` +
        `and the job keeps them, as after a TRUNCATE; to follow suit, ${howToReload(this.setup, table)}`,
    );
  }

  private copyAfresh(table: TableName, former: MysqlTable | undefined): void {
    this.tracker.forget(table);
    this.copied(table, undefined);
    this.unmark(this.stale.filter(isTable(table)));
    const { newcomers } = this.rest;
    const newcomer = { ...nameOf(table), reload: former !== undefined, former };
    if (!newcomers.some(isTable(table))) this.update({ newcomers: [...newcomers, newcomer] });
  }

  private release(table: TableName): void {
    const { assumption, dropped } = this.rest;
    this.copied(table, undefined);
    this.unmark(this.stale.filter(isTable(table)));
    this.update({
      dropped: followsNewTables.read(this.setup.options) ? [] : [...without(dropped, table), table],
      assumption: assumption && { ...assumption, used: without(assumption.used, table) },
    });
  }

  private track(schemas: SchemaState): SchemaTracker {
    const { request, options } = this.setup;
    return trackerOf(this.setup, schemas, (table) => {
      const { assumption, dropped, newcomers } = this.rest;
      if (!request.includes(table) || newcomers.some(isTable(table))) return false;
      return followsNewTables.read(options) || assumption !== undefined || dropped.some(isTable(table));
    });
  }

  private creation(table: MysqlTable, reload?: boolean): SchemaEvent {
    return { kind: 'create', table: capturedTable(table, this.setup.mapping), ...(reload && { reload }) };
  }

  private update(changes: Partial<TablesState>): void {
    this.rest = { ...this.rest, ...changes };
  }
}

/** All that the meaning of a copy's bound depends on. */
function orderOf(table: MysqlTable): unknown {
  return table.primaryKey.map((name) => {
    const { type, collation, unsigned, scale } = table.columns.find((column) => column.name === name)!;
    return { name, type, collation, unsigned, scale };
  });
}

const bringsRows = (statement: DdlStatement): boolean =>
  statement.kind === 'alter-table' &&
  statement.alterations.some((clause) => clause.kind === 'replace-rows' && clause.adds);

/** The table of an ALTER TABLE that changes its definition or its rows, and not its name. */
function alteredInPlace(statement: DdlStatement): TableName | undefined {
  if (statement.kind !== 'alter-table' || statement.alterations.length === 0) return undefined;
  return statement.alterations.some(({ kind }) => kind === 'rename') ? undefined : statement.table;
}
