import { findTable, type Table } from '../table.ts';
import { listNames } from './listing.ts';
import { MAIN_BRANCH } from './paths.ts';

/** The names of the branches but for main, sorted. */
export function listBranches(table: Table): Promise<string[]> {
  return listNames(table.context.store, `${table.path}/branch`, 'branch-');
}

/** Every branch but the table's own, main included. */
export async function otherBranches(table: Table): Promise<Table[]> {
  const names = [MAIN_BRANCH, ...(await listBranches(table))].filter((name) => name !== table.branch);
  const { context, path, name } = table;
  const branches = await Promise.all(names.map((branch) => findTable(context, { path, name, branch })));
  return branches.filter((branch) => branch !== undefined);
}
