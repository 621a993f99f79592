import { messageOf } from '../../types/errors.ts';
import { compactionOptions } from '../compact/options.ts';
import type { Table } from '../table.ts';
import { upkeepTags } from './auto-tags.ts';
import { expireSnapshots } from './expire.ts';
import { expirePartitionsIfDue } from './partition-expiry.ts';

/**
 * What a writer does for the table after its commits. A failure is only a warning: the rows are committed, and a
 * caller who saw an error would write them again.
 */
export async function upkeep(table: Table): Promise<void> {
  if (compactionOptions.writeOnly.read(table.options)) return;
  try {
    await expirePartitionsIfDue(table);
    // Tags come before the expiry of the snapshots that they would name.
    await upkeepTags(table);
    await expireSnapshots(table);
  } catch (error) {
    process.emitWarning(`table ${table.name} was written, but its upkeep failed: ${messageOf(error)}`, 'LochanWarning');
  }
}
