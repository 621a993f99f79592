// An object store moves a table by copying it, and no commit may slip in after the last copy. A seal is an empty
// snapshot that takes the next id, on which nobody builds for as long as the catalog's claim on the table lasts.
import { posix } from 'node:path';
import type { Snapshot } from '../../format/snapshot.ts';
import type { Table } from '../table.ts';
import { type Change, TOKEN_PROPERTY } from './change.ts';

export const CLAIM_PREFIX = '.claim-';

/** The file that says what is being done to the table's folder. */
export const claimPath = (tablePath: string): string =>
  `${posix.dirname(tablePath)}/${CLAIM_PREFIX}${posix.basename(tablePath)}`;

const tokenStart = (table: Table): string => `seal of ${table.path} `;

export function sealOf(table: Table, base: Snapshot | undefined): Change {
  const token = tokenStart(table) + table.context.environment.uuid();
  return { kind: 'COMPACT', base, files: [], identity: { user: 'lochan-rename', identifier: 0, token }, seals: true };
}

export async function isSealed(table: Table, latest: Snapshot | undefined): Promise<boolean> {
  const isSeal = latest?.properties?.[TOKEN_PROPERTY]?.startsWith(tokenStart(table)) ?? false;
  return isSeal && (await table.context.store.read(claimPath(table.path))) !== undefined;
}
