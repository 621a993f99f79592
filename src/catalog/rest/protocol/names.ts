// How the protocol spells names.
import { MAIN_BRANCH } from '../../../table/log/paths.ts';
import type { ObjectId } from '../../catalog.ts';

const BRANCH_MARK = '$branch_';

/** Tells a Lochan server which snapshot a commit was built on, by the name of that one's delta manifest list. */
export const PARENT_HEADER = 'x-lochan-parent';
/** As the header `Prefer`, it spares a Lochan server the totals that come with the newest snapshot. */
export const WITHOUT_TOTALS = 'return=minimal';

/** What an error response says is missing, or exists already. */
export type ResourceType =
  'DATABASE' | 'TABLE' | 'COLUMN' | 'SNAPSHOT' | 'BRANCH' | 'TAG' | 'VIEW' | 'DIALECT' | 'FUNCTION';

/** Like Java's `URLEncoder`, which also serves for the steps of a path: a space becomes `+`. */
export function formEncode(text: string): string {
  return new URLSearchParams({ '': text }).toString().slice(1);
}

export function objectNameOf(table: string, branch: string): string {
  return branch === MAIN_BRANCH ? table : table + BRANCH_MARK + branch;
}

export function splitObjectName(name: string): { table: string; branch: string } {
  const at = name.indexOf(BRANCH_MARK);
  if (at < 0) return { table: name, branch: MAIN_BRANCH };
  return { table: name.slice(0, at), branch: name.slice(at + BRANCH_MARK.length) };
}

export function identifierOf({ database, name }: ObjectId): { database: string; object: string } {
  return { database, object: name };
}
