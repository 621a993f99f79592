import type { Snapshot } from '../../format/snapshot.ts';
import type { Environment } from '../../types/environment.ts';

const LIFETIME_MILLIS = 1000;

/**
 * The newest snapshot of a remote table as it was seen when the table was opened, or as a commit through it left it.
 * A statement that opened the table itself can go by that, and spare the round trip.
 */
export class Sighting {
  private last: { readonly snapshot: Promise<Snapshot | undefined>; at: number } | undefined;
  private isTrusted = false;

  constructor(
    private readonly environment: Environment,
    readonly atOpening: Promise<Snapshot | undefined>,
  ) {
    this.note(atOpening);
  }

  note(snapshot: Promise<Snapshot | undefined>): void {
    const last = { snapshot, at: Number.POSITIVE_INFINITY };
    const settle = (): void => {
      last.at = this.environment.now();
    };
    snapshot.then(settle, settle);
    this.last = last;
  }

  /** Says that the table was opened after its user's statement began. */
  trust(): void {
    this.isTrusted = true;
  }

  get recent(): Promise<Snapshot | undefined> | undefined {
    const isFresh = this.isTrusted && this.last && this.environment.now() - this.last.at < LIFETIME_MILLIS;
    return isFresh ? this.last!.snapshot : undefined;
  }
}
