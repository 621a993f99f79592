import { ALWAYS } from '../../expr/predicate.ts';
import { commit, conflictError } from '../commit/commit.ts';
import { listBranches } from '../log/branches.ts';
import { MAIN_BRANCH } from '../log/paths.ts';
import { tagNames } from '../log/tags.ts';
import { requireSupport } from '../options/support.ts';
import type { Table } from '../table.ts';
import { deleteBranches } from './branches.ts';
import { deleteConsumer, readConsumers } from './consumers.ts';
import { expireSnapshots } from './expire.ts';
import { removeOrphans } from './orphans.ts';
import { reclaim, surveyReleased } from './reclaim.ts';
import { deleteTags } from './tags.ts';

/** Leaves the schemas and one empty snapshot. Young orphans stay, as they may be another writer's next commit. */
export async function purgeFiles(table: Table): Promise<void> {
  requireSupport(table, 'write');
  if (table.branch === MAIN_BRANCH) await deleteBranches(table, await listBranches(table));
  await deleteTags(table, await tagNames(table));
  for (const { id } of await readConsumers(table)) await deleteConsumer(table, id);
  const released = await surveyReleased(table, (survey) => survey.addBranch(table));
  const base = await table.snapshots.latest();
  const outcome = await commit(table, { kind: 'OVERWRITE', base, files: [], overwrite: ALWAYS });
  if (outcome.kind === 'conflict') throw conflictError(table, outcome);
  await table.context.store.deleteTree(`${table.paths.branchFolder}/changelog`);
  await expireSnapshots(table, { retainMin: 1, retainMax: 1, maxDeletes: Infinity });
  await reclaim(table, released);
  await removeOrphans(table);
}
