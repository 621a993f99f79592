import { LochanError } from '../types/errors.ts';

/** The gate of every file that is Lochan's own rather than Paimon's. A newer one is whole, and must not pass for damaged. */
export function requireKnownVersion(version: number, newest: number, subject: string): void {
  if (version <= newest) return;
  throw new LochanError(
    'unsupported',
    `version ${version} of ${subject} is not supported; a newer Lochan wrote it, so upgrade this one`,
  );
}
