import type { Table } from '../table.ts';
import { changeOptions } from './options.ts';

/** Wakes an idle stream as soon as the store tells of a new snapshot, and at intervals in case it does not. */
export class SnapshotAlarm {
  private unwatch: (() => void) | undefined;
  private hasRung = false;
  private wake: (() => void) | undefined;

  constructor(private readonly table: Table) {}

  /** Returns at once if the alarm has rung since the last call. */
  async sleep(signal: AbortSignal): Promise<void> {
    const { context, snapshots, options } = this.table;
    // The folder comes with the first snapshot.
    this.unwatch ??= snapshots.watch(() => {
      this.hasRung = true;
      this.wake?.();
    });
    if (!this.hasRung && !signal.aborted) {
      const sleeping = new AbortController();
      const wake = (): void => sleeping.abort();
      this.wake = wake;
      signal.addEventListener('abort', wake);
      await context.environment.sleep(changeOptions.pollInterval.read(options), sleeping.signal).catch(() => undefined);
      signal.removeEventListener('abort', wake);
    }
    this.hasRung = false;
  }

  close(): void {
    this.unwatch?.();
  }
}
