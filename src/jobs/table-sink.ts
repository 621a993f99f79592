// A Paimon table as the sink of a job.
import { column, type Relation } from '../engine/relation.ts';
import { literal, selectList } from '../engine/sql-text.ts';
import type { Work } from '../engine/work.ts';
import { defaultOf } from '../expr/default-value.ts';
import { evolveSql } from '../expr/evolve.ts';
import { BATCH_IDENTIFIER, type Snapshot } from '../format/snapshot.ts';
import type { CommitTicket, Delivery, StreamSink, Ticket } from '../sql/streams.ts';
import type { Identity } from '../table/commit/change.ts';
import { backOff, commit, commitUserOf, conflictError } from '../table/commit/commit.ts';
import { findOwnCommit } from '../table/commit/history-conflicts.ts';
import { expireAfterWrite } from '../table/compact/maintain.ts';
import { StreamUpkeep } from '../table/compact/stream-upkeep.ts';
import { requireSupport } from '../table/options/support.ts';
import { type Table, wasDropped } from '../table/table.ts';
import { admit } from '../table/write/admit.ts';
import {
  discardOthers,
  type PreparedWrite,
  preparedChanges,
  prepareWrite,
  requirePreparedFiles,
  restorePrepared,
  type SavedWrite,
  savePrepared,
} from '../table/write/prepared.ts';
import { MAX_ATTEMPTS } from '../table/write/turns.ts';
import { invalid } from '../types/errors.ts';
import type { Json } from '../types/json.ts';
import { WriterPin, writerId } from './writer-pin.ts';

export interface TableSinkOptions {
  /** Each snapshot's `commit_user`; by default the job's random id. */
  readonly commitUser?: string | undefined;
}

/** The rows have the fields of `table` as it is given, whatever becomes of its schema later. */
export function tableSink(table: Table, options: TableSinkOptions = {}): StreamSink {
  requireSupport(table, 'write');
  return new TableSink(table, options);
}

class TableSink implements StreamSink {
  readonly isRemote: boolean;
  private table: Table;
  private readonly upkeep = new StreamUpkeep();
  /** The write that the checkpoint holds. */
  private held: PreparedWrite | undefined;
  private readonly pin = new WriterPin();
  private lastIdentifier: number | undefined;

  constructor(
    private readonly given: Table,
    private readonly options: TableSinkOptions,
  ) {
    this.table = given;
    this.isRemote = given.context.store.remote !== undefined;
  }

  async prepare(
    work: Work,
    { rows, rowCount, overwrite = false, watermark }: Delivery,
    ticket: Ticket,
  ): Promise<Json | undefined> {
    const table = await this.current();
    await this.pin.keepFrom(table, ticket, this.held ? this.held.change.base : await table.snapshots.latest());
    // An expiry that began too early to see the pin spares what is the newest only now.
    const base = await table.snapshots.latest();
    const prepared = await prepareWrite(work, table, {
      changes: admit(table, this.fitted(work, rows)),
      estimate: rowCount,
      overwrite,
      base,
      identity: await this.identityOf(ticket, base),
      watermark: watermark !== undefined && Number.isSafeInteger(watermark) ? watermark : undefined,
      attempt: 0,
    });
    this.held = prepared;
    return prepared && savePrepared(prepared);
  }

  async commit(work: Work, saved: Json, ticket: CommitTicket): Promise<void> {
    const tries = [ticket.recovering ? await this.recover(saved as SavedWrite) : this.held!];
    const snapshot = await this.commitAny(work, tries, ticket);
    this.held = tries.at(-1)!;
    if (tries.length === 1) this.held.onCommit();
    else await discardOthers(tries, snapshot);
    await this.upkeep.afterCommit(
      work,
      this.table,
      tries.flatMap(({ partitions }) => partitions),
    );
  }

  async maintain(work: Work): Promise<void> {
    await this.upkeep.maintain(work, this.table);
  }

  async settled(ticket: Ticket): Promise<void> {
    // A table that is gone has taken its consumers along.
    if (await wasDropped(this.table)) return;
    const table = await this.current();
    await this.upkeep.finish(ticket.job.lifetime, table, this.held === undefined && !this.pin.isSet);
    await this.pin.release(table, ticket);
    this.held = undefined;
    await expireAfterWrite(table);
  }

  abandon(ticket: Ticket): Promise<void> {
    return this.pin.release(this.table, ticket);
  }

  private async recover(saved: SavedWrite): Promise<PreparedWrite> {
    const prepared = await restorePrepared(await this.current(), saved);
    const { table, change } = prepared;
    if (!(await findOwnCommit(table, change, await table.snapshots.latest()))) await requirePreparedFiles(prepared);
    return prepared;
  }

  /** After each conflict it writes the rows again, and adds that to `tries`. */
  private async commitAny(work: Work, tries: PreparedWrite[], ticket: CommitTicket): Promise<Snapshot> {
    for (;;) {
      const { table: written, change } = tries.at(-1)!;
      const outcome = await commit(written, change);
      if (outcome.kind === 'committed') return outcome.snapshot;
      if (tries.length >= MAX_ATTEMPTS) throw conflictError(written, outcome);
      await backOff(written, tries.length - 1, work.signal);
      const table = await this.current();
      const base = await table.snapshots.latest();
      // A copy of the job that has been fenced off may still have made the commit.
      const made = await findOwnCommit(table, change, base);
      if (made) return made;
      const again = await prepareWrite(work, table, {
        ...change,
        changes: await preparedChanges(work, table, change),
        overwrite: change.overwrite !== undefined,
        base,
        attempt: tries.length,
      });
      tries.push(again!);
      await ticket.revise(savePrepared(again!));
    }
  }

  /** The table with its newest schema. */
  private async current(): Promise<Table> {
    const { schemas, schema, name } = this.table;
    if (await wasDropped(this.table)) {
      throw invalid(
        `table ${name} was dropped or replaced while the job wrote to it; run the job with --fresh to fill it again`,
      );
    }
    if (await schemas.find(schema.id + 1)) {
      this.table = await this.table.reopen();
      requireSupport(this.table, 'write');
    }
    return this.table;
  }

  /** The rows under the table's present columns. */
  private fitted(work: Work, rows: Relation): Relation {
    const { given, table } = this;
    if (table.schema.id === given.schema.id) return rows;
    const values = table.fields.map((field) => {
      const position = given.fields.findIndex(({ id }) => id === field.id);
      return position < 0
        ? literal(defaultOf(field, { timeZone: 'UTC' }), field.type)
        : evolveSql(`given.${column(position)}`, given.fields[position]!.type, field.type, work);
    });
    const sql = `SELECT ${selectList(values)}${rows.changes ? ', kind' : ''} FROM (${rows.sql}) AS given`;
    return { ...rows, sql, types: table.fields.map(({ type }) => type) };
  }

  private async identityOf(ticket: Ticket, latest: Snapshot | undefined): Promise<Identity> {
    const { job, step } = ticket;
    const user = this.options.commitUser ?? commitUserOf(this.table, job.id);
    // Flink drops a commit whose identifier is not above its user's last.
    this.lastIdentifier ??=
      this.options.commitUser === undefined ? 0 : await lastIdentifierOf(this.table, user, latest);
    this.lastIdentifier = Math.max(step, this.lastIdentifier + 1);
    return { user, identifier: this.lastIdentifier, token: `${writerId(ticket)}-${step}` };
  }
}

async function lastIdentifierOf(table: Table, user: string, latest: Snapshot | undefined): Promise<number> {
  for (let snapshot = latest; snapshot; snapshot = await table.snapshots.find(snapshot.id - 1)) {
    const { commitUser, commitIdentifier } = snapshot;
    if (commitUser === user && commitIdentifier !== BATCH_IDENTIFIER) return Number(commitIdentifier);
  }
  return 0;
}
