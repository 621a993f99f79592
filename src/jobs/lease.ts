// The lease tells a second copy of a job that the first is alive. It is a courtesy: the checkpoints do the fencing.
import { decodeJson } from '../format/json.ts';
import type { FileStore } from '../storage/file-store.ts';
import { type Holder, heldHere, holderOf, mayLive, thisHolder } from '../storage/holder.ts';
import type { Environment } from '../types/environment.ts';
import { LochanError } from '../types/errors.ts';

/** A holder that is silent for this long has stalled or died. */
const LEASE_MILLIS = 10_000;
const WATCH_MILLIS = 250;

export class Lease {
  private readonly path: string;
  private readonly token: string;

  constructor(
    private readonly store: FileStore,
    private readonly environment: Environment,
    folder: string,
    /** While another process holds the `pause`, the job takes no step, so that a commit can get in between. */
    purpose: 'lease' | 'pause' = 'lease',
  ) {
    this.path = `${folder}/${purpose}`;
    this.token = environment.uuid();
  }

  /** Throws if another copy is alive. It watches for a renewal, as the holder's clock may differ from ours. */
  async acquire(name: string, signal: AbortSignal): Promise<void> {
    const first = await this.holder();
    const deadline = this.environment.now() + LEASE_MILLIS;
    for (let holder = first; holder && mayLive(holder); holder = await this.holder()) {
      if (heldHere.has(holder.token) || holder.renewed !== first!.renewed) {
        throw new LochanError(
          'conflict',
          `job '${name}' is already running, as process ${holder.pid} on ${holder.host}; stop that one first, or give this one another name`,
        );
      }
      if (this.environment.now() >= deadline) break;
      await this.environment.sleep(WATCH_MILLIS, signal);
    }
    await this.take();
  }

  /** Whether or not another holds it. */
  take(): Promise<void> {
    heldHere.add(this.token);
    return this.renew();
  }

  renew(): Promise<void> {
    const holder = thisHolder(this.token, this.environment);
    return this.store.replace(this.path, Buffer.from(JSON.stringify(holder)), { hint: true });
  }

  async release(): Promise<void> {
    if (heldHere.delete(this.token) && (await this.holder())?.token === this.token) await this.store.delete(this.path);
  }

  /** Whether a live process holds it, this one or another. */
  async isHeld(): Promise<boolean> {
    const holder = await this.holder();
    return holder !== undefined && mayLive(holder) && this.environment.now() - holder.renewed < LEASE_MILLIS;
  }

  private async holder(): Promise<Holder | undefined> {
    const bytes = await this.store.read(this.path);
    try {
      return bytes && decodeJson(bytes, this.path, holderOf);
    } catch {
      // The file is not synced, so a power cut may have left it empty.
      return undefined;
    }
  }
}
