// XA transactions are logged when they are prepared, and count only once a later entry commits them.
import { invalid } from '../../../types/errors.ts';
import { type BinlogEvent, endsTransaction } from '../binlog/events.ts';
import { isBefore, type LogOffset } from './position.ts';
import { eventsFrom, FIRST_OFFSET } from './search.ts';
import type { Server } from './server.ts';
import { howToReload, type Setup } from './setup.ts';

/** A larger transaction is read from the server again. */
const HELD_BYTES = 1 << 20;

interface Prepared {
  /** A place between transactions, at or before its start. */
  readonly start: LogOffset;
  /** The offset after its first event. */
  readonly begun: number;
  events: BinlogEvent[] | undefined;
  bytes: number;
}

export class PreparedTransactions {
  private readonly pending = new Map<string, Prepared>();
  private open: Prepared | undefined;

  constructor(
    private readonly setup: Setup,
    private readonly server: Server,
  ) {}

  /** An XA transaction is being read, whose events are for `hold`. */
  get isOpen(): boolean {
    return this.open !== undefined;
  }

  begin(start: LogOffset, first: BinlogEvent): void {
    this.open = { start, begun: first.end, events: [], bytes: 0 };
  }

  hold(event: BinlogEvent): void {
    const open = this.open!;
    if (event.kind === 'rows') open.bytes += event.body.length;
    if (open.bytes > HELD_BYTES) open.events = undefined;
    open.events?.push(event);
  }

  /** The events that an ending commits, if any. They come in groups. */
  async *end(ending: BinlogEvent): AsyncGenerator<BinlogEvent[]> {
    const prepared = this.settle(ending) ?? (ending.kind === 'xa-commit' ? await this.search(ending) : undefined);
    if (!prepared || (ending.kind !== 'commit' && ending.kind !== 'xa-commit')) return;
    if (prepared.events) return yield prepared.events;
    for await (const arrived of eventsFrom(this.setup, this.server, prepared.start)) {
      const events = arrived.filter(({ end }) => end >= prepared.begun);
      const end = events.findIndex(endsTransaction);
      yield end < 0 ? events : events.slice(0, end);
      if (end >= 0) return;
    }
  }

  private settle(ending: BinlogEvent): Prepared | undefined {
    const { open, pending } = this;
    this.open = undefined;
    if (!('xid' in ending)) return open;
    const prepared = open ?? pending.get(ending.xid);
    if (ending.kind === 'xa-prepare' && prepared) pending.set(ending.xid, prepared);
    else pending.delete(ending.xid);
    return prepared;
  }

  /** Finds a transaction that was prepared before the stream began, and keeps the others like it for their turn. */
  private async search(commit: BinlogEvent & { xid: string }): Promise<Prepared> {
    const limit = { file: commit.file, offset: commit.end };
    const files = (await this.server.files()).filter(({ file }) => isBefore({ file, offset: 0 }, limit));
    for (const { file } of files.toReversed()) {
      const found = await this.pendingIn(file, limit);
      // An older file does not show which of its transactions were settled since, and a name can be used again.
      if (file === commit.file) for (const [xid, other] of found) if (xid !== commit.xid) this.pending.set(xid, other);
      const prepared = found.get(commit.xid);
      if (prepared) return prepared;
    }
    throw invalid(
      `an XA transaction is committed whose rows were logged in a binlog file that has been purged; ${howToReload(this.setup)}`,
    );
  }

  private async pendingIn(file: string, limit: LogOffset): Promise<Map<string, Prepared>> {
    const log = new PreparedTransactions(this.setup, this.server);
    let offset = FIRST_OFFSET;
    for await (const events of eventsFrom(this.setup, this.server, { file, offset })) {
      for (const event of events) {
        if (!isBefore({ file, offset: event.end }, limit)) return log.pending;
        if (event.kind === 'xa-start') log.begin({ file, offset }, event);
        else if (endsTransaction(event)) {
          log.settle(event);
          offset = event.end;
        } else if (log.isOpen) log.hold(event);
      }
    }
    return log.pending;
  }
}
