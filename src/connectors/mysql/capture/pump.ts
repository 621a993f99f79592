// Reads MySQL ahead of the job, from one position, for as long as one set of connections lasts.

import { GtidSet } from '../binlog/gtid-set.ts';
import { type BinlogStream, openBinlog } from '../binlog/stream.ts';
import { explainStreamFailure, freeServerId } from '../checks.ts';
import { mysqlOptions } from '../options.ts';
import { Copier } from './copier.ts';
import { Follower } from './follower.ts';
import { type Draft, Outbox } from './outbox.ts';
import type { LogOffset, Position } from './position.ts';
import { resumedPlace } from './resume.ts';
import { HEARTBEAT_MILLIS } from './search.ts';
import type { Server } from './server.ts';
import type { Setup } from './setup.ts';

/** A transaction that is older than this when it is read means that more are waiting. */
const LAG_MILLIS = 1500;
/** MySQL takes no larger offset to start from. */
const LAST_OFFSET = 2 ** 32 - 1;

export class Pump {
  readonly outbox: Outbox;
  /** Set once it has failed. The outbox holds all that came before. */
  failure: { readonly error: unknown } | undefined;
  private readonly follower: Follower;
  private readonly copier: Copier;
  private hasEnded = false;
  private last: { readonly time: number; readonly behind: boolean; readonly log: LogOffset | undefined };

  private constructor(
    private readonly setup: Setup,
    private readonly server: Server,
    /** The head of the binlog at the start. */
    private readonly launch: LogOffset,
    stream: BinlogStream,
    position: Position,
  ) {
    this.outbox = new Outbox(setup.bell, () => this.standing());
    this.follower = new Follower(setup, server, stream, this.outbox, position);
    this.copier = new Copier(setup, server, this.follower, this.outbox);
    this.last = { time: setup.environment.now(), behind: true, log: undefined };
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
    pump.run().catch((error) => {
      if (!pump.outbox.isEmpty) pump.outbox.seal();
      pump.failure = { error: explainStreamFailure(error, serverId, pump.follower.place) };
      setup.bell.ring();
    });
    return pump;
  }

  /** There is something to take, or a position worth saving. */
  get isReady(): boolean {
    const { outbox, follower, last, setup } = this;
    if (outbox.hasDraft || this.failure) return true;
    if (follower.tables.isCopying) return false;
    if (!outbox.isEmpty || (last.behind && !this.isBehind)) return true;
    const interval = mysqlOptions.heartbeat.read(setup.options);
    return setup.environment.now() - last.time >= interval && follower.hasPassed(last.log);
  }

  /** Undefined while a step of a copy is under way, which must not be cut short. */
  take(): Draft | undefined {
    const { outbox } = this;
    if (!outbox.hasDraft && !this.failure && !this.follower.tables.isCopying) outbox.seal();
    const draft = outbox.take();
    if (!draft) return undefined;
    const behind = draft.behind || outbox.hasDraft;
    this.last = { time: this.setup.environment.now(), behind, log: draft.position.place.log };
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
    do {
      while (tables.isCopying) {
        await outbox.emptied(this.server.signal);
        await this.copier.step();
      }
      await follower.follow(() => tables.isCopying || isDone());
    } while (tables.isCopying);
    this.hasEnded = true;
    outbox.seal();
  }

  private get isBehind(): boolean {
    const { follower } = this;
    if (this.hasEnded) return false;
    if (follower.tables.isCopying || !follower.hasReached(this.launch)) return true;
    return (
      !follower.isIdle && this.setup.environment.now() - (this.sourceTime ?? Number.POSITIVE_INFINITY) > LAG_MILLIS
    );
  }

  private get sourceTime(): number | undefined {
    const { commitTime } = this.follower;
    return commitTime && commitTime - this.server.clockLead;
  }

  private standing(): Omit<Draft, 'events' | 'parts' | 'rowCount'> {
    const { position } = this.follower;
    const { isBehind, hasEnded, sourceTime } = this;
    const copies = this.copier.progress(position.copies);
    return { position, behind: isBehind || this.outbox.isFull, ended: hasEnded, sourceTime, copies };
  }
}
