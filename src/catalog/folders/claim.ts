// A claim is a file beside a table's folder on an object store. It keeps other processes away while the folder is
// copied or deleted, and tells them how far its holder got if that dies.
import { posix } from 'node:path';
import pLimit from 'p-limit';
import { decodeJson } from '../../format/json.ts';
import { requireKnownVersion } from '../../format/own-version.ts';
import { type Holder, heldHere, holderOf, mayLive, RENEWAL_MILLIS, thisHolder } from '../../storage/holder.ts';
import { claimPath } from '../../table/commit/seal.ts';
import type { TableContext } from '../../table/table.ts';
import { LochanError } from '../../types/errors.ts';

const VERSION = 1;
/** A holder that is silent for this long has died. It gives up by itself after half of it, as clocks differ. */
export const SILENCE_MILLIS = 60_000;

/** `other` is the table's other folder. */
export type Intent =
  /** Nothing has changed yet. */
  | { readonly step: 'hold' }
  /** Unless the folder has a schema, its files are of no use. */
  | { readonly step: 'clear' }
  /** The table is being copied away, and is still the true one unless the other claim says `publish`. */
  | { readonly step: 'leave'; readonly other: string }
  /** The table has gone elsewhere. */
  | { readonly step: 'left' }
  /** Once the folder has lost its schemas, the other takes its place. */
  | { readonly step: 'replace'; readonly other: string }
  /** All but the schemas has come. */
  | { readonly step: 'publish'; readonly other: string };

export interface FoundClaim {
  readonly intent: Intent;
  readonly holder: Holder;
}

async function readClaim({ store }: TableContext, file: string): Promise<FoundClaim | undefined> {
  const bytes = await store.read(file);
  return (
    bytes &&
    decodeJson(bytes, file, (json) => {
      requireKnownVersion(json.number('version'), VERSION, file);
      const intent = { step: json.text('step'), other: json.optional('other', json.text) } as Intent;
      return { intent, holder: holderOf(json.object('holder')) };
    })
  );
}

export const findClaim = (context: TableContext, path: string): Promise<FoundClaim | undefined> =>
  readClaim(context, claimPath(path));

export const isAlive = ({ environment }: TableContext, { holder }: FoundClaim): boolean =>
  mayLive(holder) && environment.now() - holder.renewed < SILENCE_MILLIS;

export class Claim {
  private readonly token: string;
  private readonly inOrder = pLimit(1);
  private timer: NodeJS.Timeout | undefined;
  private renewed: number;

  private constructor(
    private readonly context: TableContext,
    readonly path: string,
    public intent: Intent,
  ) {
    this.token = context.environment.uuid();
    this.renewed = context.environment.now();
  }

  /** Undefined if the folder has one. */
  static take(context: TableContext, path: string, intent: Intent): Promise<Claim | undefined> {
    const claim = new Claim(context, path, intent);
    return claim.acquire(() => claim.create(claimPath(path)));
  }

  /** Of those who find its holder dead, one wins. */
  static inherit(context: TableContext, path: string, dead: FoundClaim): Promise<Claim | undefined> {
    const claim = new Claim(context, path, dead.intent);
    return claim.acquire(async () => {
      const wills: string[] = [];
      // An heir may have died in turn, before it could write the claim.
      for (let last: FoundClaim | undefined = dead; ; last = await readClaim(context, wills.at(-1)!)) {
        if (!last || isAlive(context, last)) return false;
        wills.push(`${posix.dirname(path)}/.heir-${encodeURIComponent(last.holder.token)}`);
        if (await claim.create(wills.at(-1)!)) break;
      }
      const isUnchanged = JSON.stringify(await findClaim(context, path)) === JSON.stringify(dead);
      if (isUnchanged) await claim.save();
      for (const will of wills) await context.store.delete(will);
      return isUnchanged;
    });
  }

  async advance(intent: Intent): Promise<void> {
    this.intent = intent;
    await this.save();
  }

  /** To be asked before each step that would do harm in another's folder. */
  requireHeld(): void {
    if (this.context.environment.now() - this.renewed < SILENCE_MILLIS / 2) return;
    throw new LochanError(
      'unavailable',
      `lost touch with the store while working on ${this.path}; run the statement again`,
    );
  }

  async release(): Promise<void> {
    clearInterval(this.timer);
    await this.inOrder(async () => {
      this.requireHeld();
      await this.context.store.delete(claimPath(this.path));
    });
  }

  /** Leaves it to the next who comes, unless it is released. That may be this process. */
  async abandon(): Promise<void> {
    clearInterval(this.timer);
    await this.inOrder(() => heldHere.delete(this.token));
  }

  private async acquire(win: () => Promise<boolean>): Promise<Claim | undefined> {
    heldHere.add(this.token);
    try {
      if (await win()) this.timer = setInterval(() => void this.save().catch(() => undefined), RENEWAL_MILLIS);
    } finally {
      if (!this.timer) heldHere.delete(this.token);
    }
    return this.timer && this;
  }

  private async create(file: string): Promise<boolean> {
    const creation = await this.context.store.createIfAbsent(file, this.encode());
    if (creation !== 'unknown') return creation === 'created';
    return (await readClaim(this.context, file))?.holder.token === this.token;
  }

  private save(): Promise<void> {
    return this.inOrder(async () => {
      this.requireHeld();
      const began = this.context.environment.now();
      await this.context.store.replace(claimPath(this.path), this.encode());
      this.renewed = began;
    });
  }

  private encode(): Buffer {
    const holder = thisHolder(this.token, this.context.environment);
    return Buffer.from(JSON.stringify({ version: VERSION, ...this.intent, holder }));
  }
}
