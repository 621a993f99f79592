import { createBranch, deleteBranches, fastForward } from '../../table/history/branches.ts';
import { listBranches } from '../../table/log/branches.ts';
import type { Table } from '../../table/table.ts';
import { type Call, type Route, TABLE } from './call.ts';
import { missing, taken } from './failure.ts';
import { taggedSnapshot } from './snapshots.ts';

async function branchIn(call: Call): Promise<[Table, string]> {
  const [table, name] = [await call.table(), call.parameter('branch')];
  if (!(await listBranches(table)).includes(name)) throw missing('BRANCH', name);
  return [table, name];
}

export const branchRoutes: readonly Route[] = [
  {
    method: 'GET',
    path: `${TABLE}/branches`,
    handle: async (call) => ({ branches: await listBranches(await call.table()) }),
  },
  {
    method: 'POST',
    path: `${TABLE}/branches`,
    async handle(call) {
      const [name, tag] = call.body((json) => [json.text('branch'), json.optional('fromTag', json.text)] as const);
      const table = await call.table();
      if ((await listBranches(table)).includes(name)) throw taken('BRANCH', name);
      if (tag !== undefined) await taggedSnapshot(table, tag);
      await createBranch(table, name, tag);
    },
  },
  {
    method: 'DELETE',
    path: `${TABLE}/branches/:branch`,
    handle: (call) => branchIn(call).then(([table, name]) => deleteBranches(table, [name])),
  },
  {
    method: 'POST',
    path: `${TABLE}/branches/:branch/forward`,
    handle: async (call) => fastForward(...(await branchIn(call))),
  },
];
