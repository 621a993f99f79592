import type { Tag } from '../../format/snapshot.ts';
import { invalid } from '../../types/errors.ts';
import { didYouMean } from '../../types/suggest.ts';
import { listNames } from '../log/listing.ts';
import { findTag } from '../log/tags.ts';
import type { Table } from '../table.ts';

/** Sorted. It reads no tag. */
export function tagNames(table: Table): Promise<string[]> {
  return listNames(table.context.store, `${table.paths.branchFolder}/tag`, 'tag-');
}

export async function getTag(table: Table, name: string): Promise<Tag> {
  const tag = await findTag(table, name);
  if (tag) return tag;
  throw invalid(`table ${table.name} has no tag '${name}'${didYouMean(name, await tagNames(table))}`);
}
