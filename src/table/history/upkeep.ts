import { compactionOptions } from '../compact/options.ts';
import type { Table } from '../table.ts';
import { tagBatch, upkeepTags } from './auto-tags.ts';
import { expireSnapshots } from './expire.ts';
import { expirePartitionsIfDue } from './partition-expiry.ts';

/** What a writer does for the table after its commits. Tags come before the expiry of the snapshots that they name. */
export async function upkeep(table: Table): Promise<void> {
  if (compactionOptions.writeOnly.read(table.options)) return tagBatch(table);
  await expirePartitionsIfDue(table);
  await upkeepTags(table);
  await expireSnapshots(table);
}
