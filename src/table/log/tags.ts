import { decodeTag, type Tag } from '../../format/snapshot.ts';
import type { Table } from '../table.ts';
import { listNames } from './listing.ts';
import { childPath } from './paths.ts';

export interface NamedTag {
  readonly name: string;
  readonly tag: Tag;
}

export function tagPath(table: Table, name: string): string {
  return childPath(`${table.paths.branchFolder}/tag`, `tag-${name}`);
}

export async function findTag(table: Table, name: string): Promise<Tag | undefined> {
  const bytes = await table.context.store.read(tagPath(table, name));
  return bytes && decodeTag(bytes, tagPath(table, name));
}

/** The tags of the table's branch, by snapshot id and then by name. */
export async function listTags(table: Table): Promise<NamedTag[]> {
  const tags: NamedTag[] = [];
  for (const name of await listNames(table.context.store, `${table.paths.branchFolder}/tag`, 'tag-')) {
    const tag = await findTag(table, name);
    if (tag) tags.push({ name, tag });
  }
  return tags.sort((left, right) => left.tag.snapshot.id - right.tag.snapshot.id);
}
