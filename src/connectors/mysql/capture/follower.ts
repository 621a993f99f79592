// Follows the binlog transaction by transaction, and keeps the place, the schemas and the outbox in step with it.
import { LochanError } from '../../../types/errors.ts';
import type { SchemaEvent } from '../../capture.ts';
import { type BinlogEvent, endsTransaction, type RowsEvent } from '../binlog/events.ts';
import { type Gtid, GtidSet } from '../binlog/gtid-set.ts';
import type { BinlogStream } from '../binlog/stream.ts';
import type { TableMap } from '../binlog/table-map.ts';
import type { MysqlTable } from '../schema/table.ts';
import { Cascades } from './cascades.ts';
import { Labels } from './labels.ts';
import type { Outbox } from './outbox.ts';
import { isBefore, type LogOffset, type Place, type Position, type TablesState } from './position.ts';
import { PreparedTransactions } from './prepared.ts';
import type { Server } from './server.ts';
import { howToReload, type Setup } from './setup.ts';
import { TableRows } from './table-rows.ts';
import { Tables } from './tables.ts';
import { Transaction } from './transaction.ts';

/** A stretch of the binlog in which a copy has to know what became of some tables. */
export interface Watch {
  readonly tables: ReadonlySet<MysqlTable>;
  /** Their changes do not go to the outbox. */
  readonly withholds?: boolean;
  /** It hears of each transaction that changes one of them. */
  touched?(gtid: Gtid | undefined, end: LogOffset): void;
  /** Some captured table is about to be redefined. */
  broken(): void;
}

export class Follower {
  readonly tables: Tables;
  readonly cascades: Cascades;
  readonly labels: Labels;
  watch: Watch | undefined;
  /** Of the last transaction, on the server's clock. */
  commitTime: number | undefined;

  private log: LogOffset | undefined;
  private readonly gtids: GtidSet | undefined;
  /** As of the last end of a transaction. */
  private settled: TablesState;
  private isUnsettled = false;

  private arrived: readonly BinlogEvent[] = [];
  private next = 0;
  private current: { gtid: Gtid | undefined; commitTime: number; isRepeat: boolean } | undefined;
  private transaction = new Transaction();
  private readonly prepared: PreparedTransactions;
  private readonly buffers = new Map<MysqlTable, TableRows>();
  /** Null for a table whose rows do not matter. It is emptied whenever the answers may change. */
  private routes = new WeakMap<TableMap, TableRows | null>();

  constructor(
    private readonly setup: Setup,
    private readonly server: Server,
    private readonly stream: BinlogStream,
    private readonly outbox: Outbox,
    /** The head of the binlog when the stream began. */
    private readonly launch: LogOffset,
    { place, tallies: _, epochKeys: __, ...state }: Position,
  ) {
    this.log = place.log;
    this.gtids = place.gtids === undefined ? undefined : GtidSet.parse(place.gtids);
    this.settled = state;
    this.tables = new Tables(setup, state);
    this.cascades = new Cascades(setup, server, this.tables);
    this.labels = new Labels(server, this.tables);
    this.prepared = new PreparedTransactions(setup, server);
  }

  get place(): Place {
    return { server: this.server.uuid, log: this.log, gtids: this.gtids?.toString() };
  }

  get position(): Position {
    return { place: this.place, ...this.settled };
  }

  hasReached(target: LogOffset): boolean {
    return this.log !== undefined && !isBefore(this.log, target);
  }

  hasPassed(target: LogOffset | undefined): boolean {
    return this.log !== undefined && (target === undefined || isBefore(target, this.log));
  }

  /** Between transactions: gives the events, if any, of a change that was made to `tables`, and takes it up. */
  publish(events: readonly SchemaEvent[] = []): void {
    if (events.length > 0) this.outbox.addEvents(events);
    this.settled = this.tables.state;
    this.reroute();
  }

  reroute(): void {
    this.routes = new WeakMap();
  }

  async rowsOf(table: MysqlTable): Promise<TableRows> {
    const rows = this.buffers.get(table) ?? (await TableRows.open(this.setup, table));
    this.buffers.set(table, rows);
    return rows;
  }

  /** Reads on until `isDone`, which is asked between transactions. */
  async follow(isDone: () => boolean): Promise<void> {
    const { outbox } = this;
    for (;;) {
      if (!this.current) {
        this.confirmAssumption();
        if (isDone()) return this.setup.bell.ring();
        if (!this.watch && outbox.isFull) outbox.seal();
        if (!this.watch && outbox.hasDraft) await outbox.emptied(this.server.signal);
      }
      if (this.next === this.arrived.length) {
        this.setup.bell.ring();
        await this.setup.request.job.lifetime.giveWay();
        this.arrived = await this.stream.next();
        this.next = 0;
      }
      const event = this.arrived[this.next++]!;
      try {
        const pending = this.accept(event);
        if (pending) await pending;
      } catch (error) {
        throw this.located(error, event);
      }
    }
  }

  /** Frees the rows that the job has not taken. */
  release(): void {
    for (const { buffer } of this.buffers.values()) buffer.rollBack(0);
  }

  /** Most events need no waiting, and then cost no promise. */
  private accept(event: BinlogEvent): Promise<void> | undefined {
    if (event.kind === 'heartbeat' || event.kind === 'rotate') {
      const log = { file: event.file, offset: event.end };
      // A server that passes over the transactions of a GTID set may send a heartbeat from the middle of one.
      const isBetween = !this.current && (event.kind === 'rotate' || !isBefore(log, this.launch));
      if (isBetween && !this.hasReached(log)) this.log = log;
    } else if (event.kind === 'gtid') {
      const { gtid, commitTime } = event;
      this.current = { gtid, commitTime, isRepeat: gtid !== undefined && this.gtids?.has(gtid) === true };
      if (this.cascades.isOutdated) return this.cascades.refresh();
    } else if (this.current?.isRepeat) {
      if (endsTransaction(event)) this.advance(event);
    } else if (event.kind === 'xa-start') this.prepared.begin(this.log!, event);
    else if (!endsTransaction(event)) {
      if (!this.prepared.isOpen) return this.change(event);
      this.prepared.hold(event);
    } else if (this.prepared.isOpen || 'xid' in event) return this.endPrepared(event);
    else {
      if (event.kind === 'rollback') this.transaction.rollBack();
      else this.change(event);
      this.commit(event);
    }
    return undefined;
  }

  private change(event: BinlogEvent): Promise<void> | undefined {
    if (event.kind === 'rows') {
      const rows = this.routes.get(event.table);
      if (rows === undefined) return this.route(event);
      if (rows) this.append(rows, event);
      if (rows && this.setup.request.planReread && this.labels.noteRows(rows.table, event)) this.isUnsettled = true;
      if (this.cascades.noteRows(event)) this.isUnsettled = true;
    } else if (event.kind === 'statement') {
      this.cascades.noteStatement(event);
      this.redefine(this.tables.apply(event));
    } else if (event.kind === 'savepoint') this.transaction.savepoint(event.name);
    else if (event.kind === 'rollback-to') this.transaction.rollBack(event.name);
    return undefined;
  }

  private append(rows: TableRows, event: RowsEvent): void {
    const { watch } = this;
    const isWatched = watch?.tables.has(rows.table);
    if (isWatched) watch!.touched?.(this.current?.gtid, this.log!);
    if (!isWatched || !watch!.withholds) this.transaction.append(rows, event);
  }

  private async route(event: RowsEvent): Promise<void> {
    const { tables } = this;
    const assumed = tables.find(event.table) ? [] : tables.assume(event.table);
    if (assumed.length > 0) this.redefine(assumed);
    const table = tables.find(event.table);
    const copy = table && tables.copyOf(table);
    const matters = table && (!copy || copy.through || this.watch?.tables.has(table));
    this.routes.set(event.table, matters ? await this.rowsOf(table) : null);
    this.change(event);
  }

  /** Events within a transaction get the position before it, so a restart may give them again. */
  private redefine(events: readonly SchemaEvent[] | undefined): void {
    this.isUnsettled = true;
    if (!events) return;
    this.watch?.broken();
    this.outbox.addEvents(events);
    this.reroute();
    for (const [table, { buffer }] of this.buffers) {
      if (buffer.rowCount === 0 && this.tables.find(table) !== table) this.buffers.delete(table);
    }
  }

  private async endPrepared(ending: BinlogEvent): Promise<void> {
    for await (const events of this.prepared.end(ending)) for (const event of events) await this.change(event);
    this.commit(ending);
  }

  private commit(ending: BinlogEvent): void {
    const { transaction, outbox, tables } = this;
    for (const rows of transaction.tables) {
      const copy = tables.copyOf(rows.table);
      outbox.addRows(rows, copy && { after: copy.through });
    }
    outbox.count(transaction.rowCount, transaction.bytes);
    this.transaction = new Transaction();
    if (this.isUnsettled) this.settled = tables.state;
    this.isUnsettled = false;
    this.advance(ending);
  }

  private advance({ file, end }: BinlogEvent): void {
    const { current } = this;
    if (current?.gtid) this.gtids?.add(current.gtid);
    this.commitTime = current?.commitTime;
    this.log = { file, offset: end };
    this.current = undefined;
  }

  /** Captures the tables whose schemas were read at the job's launch, once the binlog has come that far. */
  confirmAssumption(): void {
    const until = this.settled.assumption?.until;
    if (!until) return;
    const isThere = until.log && until.server === this.server.uuid ? this.hasReached(until.log) : this.covers(until);
    if (!isThere) return;
    this.watch?.broken();
    this.publish(this.tables.confirm());
  }

  private covers({ gtids = '' }: Place): boolean {
    return this.gtids?.contains(GtidSet.parse(gtids)) === true;
  }

  private located(error: unknown, event: BinlogEvent): unknown {
    if (!(error instanceof LochanError) || error.kind === 'unavailable' || event.kind === 'xa-commit') return error;
    const [table] =
      event.kind === 'rows' ? [event.table] : event.kind === 'statement' ? this.tables.namedIn(event) : [];
    const { gtid } = this.current ?? {};
    const place = `${event.file}:${event.end}${gtid ? `, GTID ${gtid.source}:${gtid.number}` : ''}`;
    const message =
      `${error.message}. The job has stopped before the transaction at ${place}; ` +
      `once the cause is mended, ${howToReload(this.setup, table)}`;
    return new LochanError(error.kind, message, { cause: error });
  }
}
