import type { Tag } from '../../format/snapshot.ts';
import { storeCache } from '../log/caches.ts';
import { listTags, tagPath } from '../log/tags.ts';
import type { Table } from '../table.ts';
import { deleteTags, tagOptions } from './tags.ts';
import { instantOf } from './wall-clock.ts';

/** Replacing a tag changes its time and not its name, so what was read of the tags is trusted this long. */
const RECHECK_MILLIS = 60_000;

const nextChecks = storeCache<{ names: string; due: number }>(1000, () => 1);

function endOf({ createTime, timeRetained }: Tag): number {
  return createTime === undefined || timeRetained === undefined ? Infinity : instantOf(createTime) + timeRetained;
}

/** Deletes the tags whose time is up, and any made before `olderThan`. Gives their names. */
export async function expireTags(table: Table, olderThan?: number): Promise<string[]> {
  const { store, environment } = table.context;
  const expired: string[] = [];
  for (const { name, tag } of await listTags(table)) {
    const created = async (): Promise<number> =>
      tag.createTime === undefined
        ? ((await store.status(tagPath(table, name)))?.modified ?? Infinity)
        : instantOf(tag.createTime);
    if (endOf(tag) < environment.now() || (olderThan !== undefined && (await created()) < olderThan)) {
      expired.push(name);
    }
  }
  await deleteTags(table, expired);
  return expired;
}

/** For use after each commit: it reads the tags only when their `names` have changed or one may be due. */
export async function expireTagsIfDue(table: Table, names: readonly string[]): Promise<void> {
  if (names.length === 0 || !tagOptions.expiresByTime.read(table.options)) return;
  const now = table.context.environment.now();
  const known = nextChecks(table).get(table.paths.branchFolder);
  if (known?.names === names.join('/') && now <= known.due) return;
  const due = (await listTags(table)).reduce((soonest, { tag }) => Math.min(soonest, endOf(tag)), now + RECHECK_MILLIS);
  nextChecks(table).set(table.paths.branchFolder, { names: names.join('/'), due });
  if (due < now) await expireTags(table);
}
