import type { Snapshot } from '../../format/snapshot.ts';
import { invalid, type LochanError } from '../../types/errors.ts';
import { consumerOptions, saveConsumer } from '../history/consumers.ts';
import { pinSnapshot } from '../history/pins.ts';
import type { Table } from '../table.ts';

/** A stream's place in a table's history. It keeps what the stream has yet to read from expiring. */
export class Cursor {
  next = 1;
  /** The snapshot before `next`, if it existed when the cursor came here. */
  previous: Snapshot | undefined;
  savedAt = 0;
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

  async moveAfter(snapshot: Snapshot): Promise<void> {
    this.next = snapshot.id + 1;
    this.previous = snapshot;
    await this.pin(snapshot);
  }

  /** The next snapshot, or undefined if it is yet to come. Throws if it never will. */
  async peek(): Promise<Snapshot | undefined> {
    const { snapshots } = this.table;
    const snapshot = await snapshots.find(this.next);
    const previous = await snapshots.find(this.next - 1);
    if (previous) {
      if (previous.deltaManifestList !== this.previous?.deltaManifestList) throw this.rewritten();
      return snapshot;
    }
    if (snapshot) return snapshot;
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

  private rewritten(): LochanError {
    return invalid(
      `table ${this.table.name} was rolled back or dropped after the stream had read snapshot ${this.next - 1}; start again from the table's rows`,
    );
  }
}
