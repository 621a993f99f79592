// The protocol cannot replace a table. So the new one is made and filled under a draft's name, which Lochan's
// listings leave out, and then renamed. The names carry all that is needed to finish after a crash.
import type { Environment } from '../../types/environment.ts';
import { MILLIS_PER_DAY } from '../../types/temporal.ts';

export const DRAFT_PATTERN = 'lochan%';

const DRAFT = /^lochan_(?:new|old)_(([\da-z]{8,9})_[\da-f]{8}_(.+))$/s;
const LIFETIME = 7 * MILLIS_PER_DAY;

export interface Draft {
  /** The name that the new table is to have. */
  readonly target: string;
  readonly incoming: string;
  /** Where the old table makes way. Once it has, the replacement is decided. */
  readonly replaced: string;
  readonly expires: number;
}

export function newDraft(target: string, environment: Environment): Draft {
  const time = Math.floor(environment.now()).toString(36).padStart(8, '0');
  return draftOf(`lochan_new_${time}_${environment.uuid().slice(0, 8)}_${target}`)!;
}

/** Undefined for the name of an ordinary table. */
export function draftOf(name: string): Draft | undefined {
  const [, mark, time = '', target = ''] = DRAFT.exec(name) ?? [];
  if (mark === undefined) return undefined;
  const expires = Number.parseInt(time, 36) + LIFETIME;
  return { target, incoming: `lochan_new_${mark}`, replaced: `lochan_old_${mark}`, expires };
}
