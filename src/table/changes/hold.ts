import { deleteConsumer, JOB_PREFIX, saveConsumer } from '../history/consumers.ts';
import { type Table, wasDropped } from '../table.ts';

/** Each move costs two syncs, and a hold that lags only keeps a little more. */
const LAG_MILLIS = 2000;
/** Java forgets a consumer that has not been saved for `consumer.expiration-time`. */
export const HEARTBEAT_MILLIS = 60_000;

/** A job's consumer, which keeps all that a restart would need from expiry, by whichever process. */
export class Hold {
  private readonly id: string;
  private wanted: number | undefined;
  private saved: number | undefined;
  private savedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly table: Table,
    name: string,
  ) {
    this.id = JOB_PREFIX + name;
  }

  /** It names the last snapshot that was read and not the next, as Java keeps nothing before a consumer's place. */
  async moveTo(next: number): Promise<void> {
    this.wanted = Math.max(1, next - 1);
    await this.renew();
  }

  async renew(): Promise<void> {
    const age = this.table.context.environment.now() - this.savedAt;
    if (age > HEARTBEAT_MILLIS) this.saved = undefined;
    if (age > LAG_MILLIS) await this.flush();
  }

  async flush(): Promise<void> {
    const { table, wanted } = this;
    if (wanted === undefined || wanted === this.saved) return;
    // A consumer must not bring back the folder of a dropped table, nor stay in one that has taken its name.
    if (await wasDropped(table)) return;
    await saveConsumer(table, this.id, wanted);
    [this.saved, this.savedAt] = [wanted, table.context.environment.now()];
  }

  async release(): Promise<void> {
    this.wanted = undefined;
    await deleteConsumer(this.table, this.id);
  }
}
