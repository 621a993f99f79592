// A table as the source of a streaming query: first its rows, if the scan mode says so, and then its commits.
import { column, type Relation } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { RowKind } from '../../types/datum.ts';
import { watermarkOf } from '../history/snapshot-search.ts';
import { startOptions } from '../history/start-options.ts';
import { snapshotToRead } from '../history/travel.ts';
import { requireSupport } from '../options/support.ts';
import { withKind } from '../scan/records.ts';
import type { TableRead } from '../scan/scan.ts';
import { birthOf, type Table } from '../table.ts';
import { isRoutine } from './commit-changes.ts';
import { Cursor } from './cursor.ts';
import { FirstRead, type FirstReadPlace } from './first-read.ts';
import { FollowedRead } from './followed-read.ts';
import { Hold } from './hold.ts';
import { STEP_ROWS } from './options.ts';
import { bucketsAtStart, type RowsStart, startOf } from './start.ts';
import { type ChangeForm, skipsOverwrites, stepChanges } from './step-changes.ts';
import { overwriteOption } from './stored.ts';

export interface FeedRequest extends TableRead, ChangeForm {
  /** Ends with the snapshot that is the newest now. */
  readonly once: boolean;
  /** The first read gives a deleted key's last record too, as a log of the table shows it. */
  readonly keepRetractions: boolean;
  /** No batch holds the rows of two commits. */
  readonly singleCommits: boolean;
  /** For a job that can be resumed, the name under which the table keeps what it has yet to read. */
  readonly holder: string | undefined;
  warn(message: string): void;
}

export type FeedPosition = Readonly<{
  /** Tells the table from one that is later made under its name. */
  tableCreated: number;
  nextSnapshot: number;
  /** The delta manifest list of the snapshot before, which tells it from one that took its id after a rollback. */
  previous?: string | undefined;
  /** Set while that snapshot's rows are being read. */
  firstRead?: (FirstReadPlace & { readonly filesCreatedSince?: number | undefined }) | undefined;
  /** The stream has passed `scan.bounded.watermark`. */
  finished?: boolean | undefined;
}>;

export interface FeedBatch {
  readonly rows: Relation | undefined;
  readonly position: FeedPosition;
  readonly rowCount: number;
  readonly behind: boolean;
  readonly ended: boolean;
  readonly resumes: boolean;
  readonly unfinished?: boolean;
  readonly sourceTime?: number | undefined;
  readonly watermark?: number | undefined;
  readonly copies?: readonly { table: string; rows: number; estimatedRows: number; done: boolean }[];
}

const STEP_COMMITS = 256;

export class TableFeed {
  private readonly cursor: Cursor;
  private readonly hold: Hold | undefined;
  private followed: FollowedRead;
  private first: { readonly start: RowsStart; readonly read: FirstRead } | undefined;
  /** The last snapshot of the batch in hand. The cursor stays behind it until nothing reads its files. */
  private taken: Snapshot | undefined;
  private finished = false;
  /** Until a first batch has told where the stream starts, a restart could start elsewhere. */
  private announced = false;
  private hasMoved = true;

  private constructor(
    table: Table,
    private readonly request: FeedRequest,
    private readonly tableCreated: number,
    private readonly lastId: number,
  ) {
    this.followed = new FollowedRead(table, request);
    this.cursor = new Cursor(table, request.records === 'stored' || table.primaryKey.length === 0);
    this.hold = request.holder === undefined ? undefined : new Hold(table, request.holder);
  }

  static async open(
    lifetime: Work,
    table: Table,
    request: FeedRequest,
    position: FeedPosition | undefined,
  ): Promise<TableFeed> {
    requireSupport(table, 'stream');
    const start = position ? undefined : await startOf(table);
    const lastId = request.once ? ((await table.snapshots.latest())?.id ?? 0) : Number.POSITIVE_INFINITY;
    const feed = new TableFeed(table, request, await birthOf(table), lastId);
    const { cursor, hold } = feed;
    lifetime.defer(() => cursor.release());
    lifetime.defer(() => hold?.flush());
    if (position) await feed.resume(position);
    else if ('next' in start!) await feed.beginAt(start.next);
    else await feed.beginWithRows(start!, undefined);
    if (!feed.finished) await hold?.moveTo(cursor.next);
    return feed;
  }

  async wait(signal: AbortSignal): Promise<void> {
    await this.advance();
    if (!this.announced || this.first) return;
    const { cursor } = this;
    while (!signal.aborted && !this.finished && cursor.next <= this.lastId && (await cursor.due()) === undefined) {
      await this.hold?.renew();
      await cursor.idle(signal);
    }
  }

  async read(work: Work): Promise<FeedBatch> {
    await this.advance();
    this.announced = true;
    if (this.first) return this.readRows(work, this.first);
    const commits = await this.nextCommits();
    const last = commits.at(-1);
    if (!last) return { rows: undefined, rowCount: 0, ...(await this.standing(undefined)) };
    const { request } = this;
    this.followed = await this.followed.at(last);
    const { table, read } = this.followed;
    if (last.commitKind === 'OVERWRITE' && skipsOverwrites(table, request)) {
      request.warn(
        `snapshot ${last.id} of table ${table.name} is an overwrite, which the stream passes over; see '${overwriteOption(table).key}'`,
      );
    }
    const sql = await stepChanges(work, this.followed, request, this.cursor.previous, commits);
    const selected = selectList(read.columns.map((position) => `changes.${column(position)}`));
    this.taken = last;
    this.hasMoved = true;
    return {
      rows: this.relation(sql && `SELECT ${selected}${this.hasKinds ? ', kind' : ''} FROM (${sql}) AS changes`),
      rowCount: sql ? Math.max(1, recordsIn(commits)) : 0,
      sourceTime: last.timeMillis,
      ...(await this.standing(last)),
    };
  }

  async committed(): Promise<void> {
    await this.advance();
    if (this.first) return;
    if (this.hasMoved) await this.cursor.save();
    this.hasMoved = false;
    await (this.finished ? this.hold?.release() : this.hold?.moveTo(this.cursor.next));
  }

  private get hasKinds(): boolean {
    return this.request.records !== 'inserts';
  }

  private relation(sql: string | undefined): Relation | undefined {
    const { table, read } = this.followed;
    return sql === undefined ? undefined : { sql, types: table.typesOf(read.columns), changes: this.hasKinds };
  }

  private async resume({ tableCreated, nextSnapshot, previous, firstRead, finished }: FeedPosition): Promise<void> {
    const { cursor } = this;
    const { table } = this.followed;
    cursor.next = nextSnapshot;
    if (tableCreated !== this.tableCreated) throw cursor.rewritten();
    this.finished = finished ?? false;
    if (finished) return;
    if (previous === undefined) return this.beginAt(nextSnapshot);
    // A tag can outlast its snapshot.
    const snapshot =
      (await table.snapshots.find(nextSnapshot - 1)) ?? (firstRead && (await snapshotToRead(table)).snapshot);
    if (snapshot && snapshot.deltaManifestList !== previous) throw cursor.rewritten();
    if (firstRead)
      await this.beginWithRows({ rowsOf: snapshot!, filesCreatedSince: firstRead.filesCreatedSince }, firstRead);
    else if (await cursor.waitAt(nextSnapshot)) throw cursor.rewritten();
  }

  private async beginAt(next: number): Promise<void> {
    const { name, options } = this.followed.table;
    // A consumer that lies ahead has been rolled back under.
    if (next !== startOptions.snapshotId.read(options)) await this.cursor.moveTo(next);
    else if (await this.cursor.waitAt(next))
      this.request.warn(`the stream waits for snapshot ${next} of table ${name}, which lies ahead`);
  }

  private async beginWithRows(start: RowsStart, place: FirstReadPlace | undefined): Promise<void> {
    const { table } = this.followed;
    await this.cursor.moveAfter(start.rowsOf);
    const buckets = await bucketsAtStart(table, start, this.request.records === 'stored');
    this.first = { start, read: new FirstRead(table, buckets, place, this.request) };
  }

  private async readRows(work: Work, first: NonNullable<TableFeed['first']>): Promise<FeedBatch> {
    const { rowsOf, filesCreatedSince } = first.start;
    this.followed = await this.followed.at(rowsOf);
    const { table, read } = this.followed;
    const { sql, rowCount } = await first.read.step(work, table, read);
    const { done, place, estimatedRows } = first.read;
    const batch = {
      rows: this.relation(sql && this.hasKinds && !this.request.keepRetractions ? withKind(sql, RowKind.insert) : sql),
      rowCount,
      copies: [{ table: table.name, rows: place.rows, estimatedRows, done }],
    };
    if (done) {
      this.first = undefined;
      return { ...batch, ...(await this.standing(rowsOf)) };
    }
    const position = { ...this.positionAfter(rowsOf), firstRead: { ...place, filesCreatedSince } };
    return { ...batch, position, behind: true, ended: false, resumes: false, unfinished: true };
  }

  /** As many as one step takes. */
  private async nextCommits(): Promise<Snapshot[]> {
    const { cursor, request } = this;
    const { table } = this.followed;
    const commits: Snapshot[] = [];
    const isSingle =
      request.singleCommits || (request.shown && (request.records === 'exact' || request.records === 'upserts'));
    for (let records = 0; records < STEP_ROWS && commits.length < STEP_COMMITS; ) {
      const last = commits.at(-1);
      const snapshot = await this.following(last);
      if (!snapshot || snapshot === 'end') break;
      const joins = (): boolean =>
        isRoutine(table, last!) &&
        isRoutine(table, snapshot) &&
        snapshot.schemaId === last!.schemaId &&
        !(isSingle && snapshot.commitKind === 'APPEND');
      if (last && !joins()) break;
      commits.push(snapshot);
      records += recordsIn([snapshot]);
    }
    // A rollback meanwhile could have put another line of commits after the first.
    if (commits.length > 1) await cursor.requireInLog(commits[0]!);
    return commits;
  }

  /** The snapshot after this one or else at the cursor, if this run is to read it now. */
  private async following(last: Snapshot | undefined): Promise<Snapshot | 'end' | undefined> {
    if (this.finished) return 'end';
    const found = await this.cursor.due(last);
    return found !== 'end' && found && found.id > this.lastId ? undefined : found;
  }

  private async standing(last: Snapshot | undefined): Promise<Omit<FeedBatch, 'rows' | 'rowCount'>> {
    const following = await this.following(last);
    this.finished = following === 'end';
    const position = this.positionAfter(last);
    const ended = this.finished || position.nextSnapshot > this.lastId;
    const watermark = last && watermarkOf(last);
    return {
      position,
      behind: !ended && following !== undefined,
      ended,
      resumes: ended && !this.finished,
      watermark: watermark === undefined ? undefined : Number(watermark),
    };
  }

  private positionAfter(last: Snapshot | undefined): FeedPosition {
    const { cursor, tableCreated, finished } = this;
    return {
      tableCreated,
      nextSnapshot: last ? last.id + 1 : cursor.next,
      previous: (last ?? cursor.previous)?.deltaManifestList,
      finished: finished || undefined,
    };
  }

  private async advance(): Promise<void> {
    const { taken } = this;
    this.taken = undefined;
    if (taken) await this.cursor.moveAfter(taken);
  }
}

const recordsIn = (commits: readonly Snapshot[]): number =>
  commits.reduce(
    (sum, { commitKind, deltaRecordCount = 1 }) => sum + (commitKind === 'COMPACT' ? 0 : Math.abs(deltaRecordCount)),
    0,
  );
