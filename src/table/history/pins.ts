import type { Work } from '../../engine/work.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import type { Table } from '../table.ts';
import { type Consumer, deleteConsumer, saveConsumer } from './consumers.ts';

const READER_PREFIX = 'lochan-reader-';
/** A read that lasts this long saves a consumer, and saves it again at this pace. */
const RENEWAL_MILLIS = 10_000;
/** The longest that a read is unknown to other processes. */
export const UNANNOUNCED_MILLIS = 2 * RENEWAL_MILLIS;
/** A reader's consumer that is this old belongs to a process that died. */
const LEASE_MILLIS = 10 * 60_000;

/** By branch folder. */
const pins = new Map<string, Set<{ readonly id: number }>>();

/** Keeps a snapshot from expiring until the work ends: at once in this process, and for others if the work runs long. */
export function pinSnapshot(work: Pick<Work, 'defer'>, table: Table, snapshot: Snapshot | undefined): void {
  if (!snapshot) return;
  const key = table.paths.branchFolder;
  const pin = { id: snapshot.id };
  pins.set(key, (pins.get(key) ?? new Set()).add(pin));

  let consumer: string | undefined;
  let saving = Promise.resolve();
  const save = async (): Promise<void> => {
    // A consumer cannot bring back what a tag alone keeps, nor should it bring back a dropped table's folder.
    if (!(await table.snapshots.exists(snapshot.id))) return;
    consumer ??= READER_PREFIX + table.context.environment.uuid();
    await saveConsumer(table, consumer, snapshot.id);
  };
  const timer = setInterval(() => {
    // A reader need not have the right to write.
    saving = saving.then(save).catch(() => undefined);
  }, RENEWAL_MILLIS).unref();

  work.defer(async () => {
    clearInterval(timer);
    pins.get(key)!.delete(pin);
    if (pins.get(key)!.size === 0) pins.delete(key);
    await saving;
    if (consumer !== undefined) await deleteConsumer(table, consumer);
  });
}

/** The lowest snapshot id that this process is reading; infinity if there is none. */
export function oldestPin(table: Table): number {
  return Math.min(...Array.from(pins.get(table.paths.branchFolder) ?? [], (pin) => pin.id));
}

export function isAbandonedPin(consumer: Consumer, now: number): boolean {
  return consumer.id.startsWith(READER_PREFIX) && now - consumer.modified > LEASE_MILLIS;
}
