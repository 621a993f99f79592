// Reads MySQL ahead of the job, from one position, for as long as one set of connections lasts.
import { GtidSet } from '../binlog/gtid-set.ts';
import { type BinlogStream, openBinlog } from '../binlog/stream.ts';
import { explainStreamFailure, freeServerId } from '../checks.ts';
import { mysqlOptions } from '../options.ts';
import { Copier } from './copier.ts';
import { Follower } from './follower.ts';
import { type Draft, Outbox } from './outbox.ts';
import type { LogOffset, Position } from './position.ts';
import { Rereads } from './rereads.ts';
import { resumedPlace } from './resume.ts';
import { HEARTBEAT_MILLIS } from './search.ts';
import type { Server } from './server.ts';
import type { Setup } from './setup.ts';

/** How often to ask where the binlog ends. While it is idle, that only keeps the connection alive. */
const [BUSY_LOOK_MILLIS, IDLE_LOOK_MILLIS] = [250, 30_000];
/** A smaller backlog is just what a busy server writes meanwhile. */
const BACKLOG_BYTES = 1 << 20;
/** In a backlog, a draft gets this long to fill, since large batches cost less for each row. */
const FILL_MILLIS = 1000;
/** MySQL takes no larger offset to start from. */
const LAST_OFFSET = 2 ** 32 - 1;

interface Moment {
  readonly time: number;
  readonly log: LogOffset | undefined;
}

export class Pump {
  readonly outbox: Outbox;
  /** Set once it has failed. The outbox holds all that came before. */
  failure: { readonly error: unknown } | undefined;
  private readonly follower: Follower;
  private readonly copier: Copier;
  private readonly rereads: Rereads;
  private hasEnded = false;
  /** A batch that was taken now might pass for all there is, and the job would pause and compact in a backlog. */
  private isLooking = false;
  private backlogEnd: LogOffset;
  private lastTaken: Moment & { readonly behind: boolean };

  private constructor(
    private readonly setup: Setup,
    private readonly server: Server,
    /** The head of the binlog at the start. */
    private readonly launch: LogOffset,
    stream: BinlogStream,
    position: Position,
  ) {
    this.outbox = new Outbox(setup.bell, () => this.standing());
    this.follower = new Follower(setup, server, stream, this.outbox, launch, position);
    this.copier = new Copier(setup, server, this.follower, this.outbox);
    this.rereads = new Rereads(setup, server, this.follower, this.outbox);
    this.backlogEnd = launch;
    this.lastTaken = { time: setup.environment.now(), log: undefined, behind: true };
  }

  /** It ends with the server's signal. */
  static async start(setup: Setup, server: Server, position: Position): Promise<Pump> {
    const place = await resumedPlace(setup, server, position.place);
    const { log, gtids } = place;
    const serverId = await freeServerId(setup, server);
    const stream = await openBinlog(setup.settings, {
      start: log && (gtids === undefined || log.offset <= LAST_OFFSET) ? log : { gtids: GtidSet.parse(gtids!) },
      serverId,
      heartbeatMillis: HEARTBEAT_MILLIS,
      characterSets: setup.characterSets,
      signal: server.signal,
    });
    const pump = new Pump(setup, server, await server.head(), stream, { ...position, place });
    if (pump.follower.cascades.isOutdated) await pump.follower.cascades.refresh();
    pump.run().catch((error) => {
      if (!pump.outbox.isEmpty) pump.outbox.seal();
      pump.failure = { error: explainStreamFailure(setup, error, serverId, pump.follower.place) };
      setup.bell.ring();
    });
    return pump;
  }

  /** There is something to take, or a position worth saving. */
  get isReady(): boolean {
    const { outbox, follower, lastTaken, setup } = this;
    if (outbox.hasDraft || this.failure) return true;
    if (follower.tables.isCopying || this.rereads.isBusy || this.isLooking) return false;
    const waited = setup.environment.now() - lastTaken.time;
    if (this.isBehind) return waited >= FILL_MILLIS && follower.hasPassed(lastTaken.log);
    if (!outbox.isEmpty || lastTaken.behind) return true;
    return waited >= mysqlOptions.heartbeat.read(setup.options) && follower.hasPassed(lastTaken.log);
  }

  /** Undefined while a reread or a step of a copy is under way, which must not be cut short. */
  take(): Draft | undefined {
    const { outbox } = this;
    const isBusy = this.follower.tables.isCopying || this.rereads.isBusy;
    if (!outbox.hasDraft && !this.failure && !isBusy) outbox.seal();
    const draft = outbox.take();
    if (!draft) return undefined;
    const behind = draft.behind || outbox.hasDraft;
    this.lastTaken = { time: this.setup.environment.now(), log: draft.position.place.log, behind };
    return { ...draft, behind };
  }

  release(): void {
    this.follower.release();
    this.outbox.release();
  }

  private async run(): Promise<void> {
    const { follower, outbox, setup } = this;
    const { tables } = follower;
    const isSnapshot = mysqlOptions.mode.read(setup.options) === 'snapshot';
    const isDone = (): boolean => isSnapshot || (setup.request.job.once && follower.hasReached(this.launch));
    follower.publish(tables.announce());
    if (!outbox.isEmpty) outbox.seal();
    const isRereadDue = (): boolean => this.rereads.isDue && !this.isBehind;
    for (await this.copyAll(); !isDone(); await this.copyAll()) {
      if (isRereadDue()) await this.rereads.step();
      else await this.followAWhile(() => tables.isCopying || isDone() || isRereadDue());
    }
    while (this.rereads.isWanted && !(await this.rereads.step())) await this.copyAll();
    follower.confirmAssumption();
    this.hasEnded = true;
    outbox.seal();
  }

  private async copyAll(): Promise<void> {
    while (this.follower.tables.isCopying) {
      await this.outbox.emptied(this.server.signal);
      await this.copier.step();
    }
  }

  /** Afterwards it looks whether a backlog has built up. */
  private async followAWhile(isDone: () => boolean): Promise<void> {
    const { follower } = this;
    const { environment } = this.setup;
    const since: Moment = { time: environment.now(), log: follower.place.log };
    const isDue = (): boolean =>
      environment.now() - since.time >= (follower.hasPassed(since.log) ? BUSY_LOOK_MILLIS : IDLE_LOOK_MILLIS);
    await follower.follow(() => {
      this.isLooking = !isDone() && isDue();
      return this.isLooking || isDone();
    });
    if (!this.isLooking) return;
    const head = await this.server.head();
    if (!follower.hasReached({ ...head, offset: head.offset - BACKLOG_BYTES })) this.backlogEnd = head;
    this.isLooking = false;
    this.setup.bell.ring();
  }

  private get isBehind(): boolean {
    return !this.hasEnded && (this.follower.tables.isCopying || !this.follower.hasReached(this.backlogEnd));
  }

  private standing(): Omit<Draft, 'events' | 'parts' | 'rowCount'> {
    const { position, commitTime } = this.follower;
    return {
      position,
      behind: this.isBehind || this.outbox.isFull,
      ended: this.hasEnded,
      sourceTime: commitTime && commitTime - this.server.clockLead,
      copies: this.copier.progress(position.copies),
    };
  }
}
