import { decodeTag, type Tag } from '../../format/snapshot.ts';
import { overlapped } from '../../storage/read-ahead.ts';
import { invalid } from '../../types/errors.ts';
import { didYouMean } from '../../types/suggest.ts';
import type { Table } from '../table.ts';
import { listNames } from './listing.ts';
import { childPath } from './paths.ts';

export interface NamedTag {
  readonly name: string;
  readonly tag: Tag;
}

const tagFolder = (table: Table): string => `${table.paths.branchFolder}/tag`;

export function tagPath(table: Table, name: string): string {
  return childPath(tagFolder(table), `tag-${name}`);
}

export async function findTag(table: Table, name: string): Promise<Tag | undefined> {
  const bytes = await table.context.store.read(tagPath(table, name));
  return bytes && decodeTag(bytes, tagPath(table, name));
}

/** Sorted. It reads no tag. */
export function tagNames(table: Table): Promise<string[]> {
  return listNames(table.context.store, tagFolder(table), 'tag-');
}

export async function getTag(table: Table, name: string): Promise<Tag> {
  const tag = await findTag(table, name);
  if (tag) return tag;
  throw invalid(`table ${table.name} has no tag '${name}'${didYouMean(name, await tagNames(table))}`);
}

/** The tags of the table's branch, by snapshot id and then by name. */
export async function listTags(table: Table): Promise<NamedTag[]> {
  const tags = await overlapped(table.context.store, await tagNames(table), async (name) => {
    const tag = await findTag(table, name);
    return tag ? [{ name, tag }] : [];
  });
  return tags.flat().sort((left, right) => left.tag.snapshot.id - right.tag.snapshot.id);
}
