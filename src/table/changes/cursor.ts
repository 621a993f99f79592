import type { Snapshot } from '../../format/snapshot.ts';
import { invalid, type LochanError } from '../../types/errors.ts';
import { consumerOptions, saveConsumer } from '../history/consumers.ts';
import { pinSnapshot } from '../history/pins.ts';
import { hasReached } from '../history/snapshot-search.ts';
import { isInLog } from '../log/live-state.ts';
import { idsBetween } from '../log/snapshot-log.ts';
import { type Table, wasDropped } from '../table.ts';
import { HEARTBEAT_MILLIS } from './hold.ts';
import { changeOptions } from './options.ts';
import { SnapshotAlarm } from './snapshot-alarm.ts';

const MOST_AHEAD = 16;

/** A stream's place in a table's history. It keeps what the stream has yet to read from expiring. */
export class Cursor {
  next = 1;
  /** The snapshot before `next`, if it existed when the cursor came here. */
  previous: Snapshot | undefined;
  private savedAt = Number.POSITIVE_INFINITY;
  /** The snapshot before `next` is itself yet to come. */
  private isAhead = false;
  /** Asked for ahead of their turn, and forgotten when the cursor moves or looks again. */
  private readonly coming = new Map<number, Promise<Snapshot | undefined>>();
  private alarm: SnapshotAlarm | undefined;
  private unpin: (() => Promise<void> | void) | undefined;

  constructor(
    private readonly table: Table,
    /** The stream reads stored changes, so it never compares a snapshot with the one before. */
    private readonly stored: boolean,
  ) {}

  async moveTo(next: number): Promise<void> {
    const { snapshots } = this.table;
    this.next = next;
    this.previous = await snapshots.find(next - 1);
    // Throws if the place has expired or lies ahead.
    if (next > 1 || (await snapshots.latest())) await this.pin(this.previous ?? (await snapshots.get(next)));
  }

  /** Like `moveTo`, but a place that lies ahead is waited for. True if it does. */
  async waitAt(next: number): Promise<boolean> {
    this.next = next;
    this.isAhead = ((await this.table.snapshots.latest())?.id ?? 0) < next - 1;
    if (!this.isAhead) await this.moveTo(next);
    return this.isAhead;
  }

  async moveAfter(snapshot: Snapshot): Promise<void> {
    this.coming.clear();
    this.next = snapshot.id + 1;
    this.previous = snapshot;
    await this.pin(snapshot);
  }

  /**
   * The snapshot that follows `last`, or else the cursor's next: undefined if it is yet to come or too young to be read,
   * and 'end' past `scan.bounded.watermark`.
   */
  async due(last?: Snapshot): Promise<Snapshot | 'end' | undefined> {
    const { options, context } = this.table;
    const bound = changeOptions.lastWatermark.read(options);
    const isPastEnd = (snapshot: Snapshot | undefined): boolean =>
      snapshot !== undefined && bound !== undefined && hasReached(snapshot, bound + 1n);
    if (isPastEnd(last ?? this.previous)) return 'end';
    const snapshot = await (last ? this.findLater(last.id + 1) : this.peek());
    if (isPastEnd(snapshot)) return 'end';
    const delay = changeOptions.delay.read(options);
    return snapshot && (delay === 0 || snapshot.timeMillis + delay <= context.environment.now()) ? snapshot : undefined;
  }

  /** Resolves when it is worth asking `due` again, and on abort. */
  async idle(signal: AbortSignal): Promise<void> {
    if (this.table.context.environment.now() - this.savedAt > HEARTBEAT_MILLIS) await this.save();
    this.alarm ??= new SnapshotAlarm(this.table);
    await this.alarm.sleep(signal);
  }

  async requireInLog(snapshot: Snapshot): Promise<void> {
    if (!(await isInLog(this.table, snapshot))) throw this.rewritten();
  }

  /** The further behind a stream on remote storage turns out to be, the more snapshots it asks for at once. */
  private findLater(id: number): Promise<Snapshot | undefined> {
    const { snapshots, context } = this.table;
    if (!context.store.remote || id - this.next < 2) return snapshots.find(id);
    for (const later of idsBetween(id, id + Math.min(id - this.next, MOST_AHEAD))) {
      if (this.coming.has(later)) continue;
      const reading = snapshots.find(later);
      reading.catch(() => undefined);
      this.coming.set(later, reading);
    }
    return this.coming.get(id)!;
  }

  /** The next snapshot, or undefined if it is yet to come. Throws if it never will. */
  private async peek(): Promise<Snapshot | undefined> {
    const { snapshots } = this.table;
    this.coming.clear();
    if (this.isAhead && (await this.waitAt(this.next))) return undefined;
    const snapshot = await snapshots.find(this.next);
    const previous = await snapshots.find(this.next - 1);
    if (previous) {
      if (previous.deltaManifestList !== this.previous?.deltaManifestList) throw this.rewritten();
      return snapshot;
    }
    if (snapshot) return snapshot;
    // An empty table has no snapshot whose loss would tell that it was dropped.
    if (await wasDropped(this.table)) throw this.rewritten();
    const latest = (await snapshots.latest())?.id ?? 0;
    if (latest < this.next - 1) throw this.rewritten();
    return latest < this.next ? undefined : snapshots.get(this.next);
  }

  async save(): Promise<void> {
    const id = consumerOptions.id.read(this.table.options);
    if (id !== undefined) await saveConsumer(this.table, id, this.next, { keepsPrevious: !this.stored });
    this.savedAt = this.table.context.environment.now();
  }

  async release(): Promise<void> {
    this.alarm?.close();
    const { unpin } = this;
    this.unpin = undefined;
    await unpin?.();
  }

  private async pin(snapshot: Snapshot): Promise<void> {
    const { unpin } = this;
    pinSnapshot(
      {
        defer: (cleanup) => {
          this.unpin = cleanup;
        },
      },
      this.table,
      snapshot,
    );
    await unpin?.();
  }

  rewritten(): LochanError {
    return invalid(
      `table ${this.table.name} was rolled back or dropped after the stream had read snapshot ${this.next - 1}; start again from the table's rows, a job with --fresh`,
    );
  }
}
