import type { JobNotice } from '../../jobs/status.ts';
import { invalid } from '../../types/errors.ts';
import type { ChangeKind, SchemaPolicy } from './policy.ts';

/** Decides on one table's changes to one sink, and keeps a notice of each. `what` is such as "added column 'x'". */
export class Verdicts {
  constructor(
    readonly policy: SchemaPolicy,
    /** The captured table. */
    readonly subject: string,
    private readonly sink: string,
    private readonly notices: JobNotice[],
    /** Shards are being merged into a table that is not made yet, which is no change to it. */
    readonly isFounding = false,
  ) {}

  allows(kind: ChangeKind, what: string): boolean {
    const { behavior, included } = this.policy;
    if (this.isFounding) return true;
    if (!included.has(kind)) {
      const reason =
        behavior === 'IGNORE' ? 'schema changes are ignored' : `'${kind}' is not among the changes to apply`;
      this.altered(what, `${this.sink} stays as it is, as ${reason}`);
      return false;
    }
    if (behavior !== 'EXCEPTION') return true;
    throw invalid(
      `${this.subject} ${what}, and 'schema.change.behavior' is EXCEPTION; to go on, start the job with another behaviour`,
    );
  }

  applied(what: string): void {
    if (!this.isFounding)
      this.notices.push({
        level: 'info',
        message: `${this.subject} ${what}; applied to ${this.sink}`,
        schemaChange: 'applied',
      });
  }

  /** The sink does not follow the change, or not to the letter. */
  altered(what: string, outcome: string): void {
    if (!this.isFounding)
      this.notices.push({ level: 'warning', message: `${this.subject} ${what}; ${outcome}`, schemaChange: 'ignored' });
  }

  /** The sink refuses the change, which only EVOLVE does not put up with. */
  failed(what: string, reason: string): void {
    if (this.policy.behavior !== 'EVOLVE') return;
    throw invalid(
      `${this.subject} ${what}, which ${this.sink} cannot follow: ${reason}; to go on, set 'schema.change.behavior' to TRY_EVOLVE`,
    );
  }
}
