import { createBranch, deleteBranches, fastForward } from '../../table/history/branches.ts';
import { names, optional, required, TABLE, text } from './parameters.ts';
import { type Procedure, procedure } from './procedure.ts';

const BRANCH = required(text, "The branch's name.");

export const branchProcedures: readonly Procedure[] = [
  procedure({
    name: 'create_branch',
    description: 'Starts a branch, which is then read, written and altered as `table$branch_name`.',
    parameters: {
      table: TABLE,
      branch: BRANCH,
      tag: optional(text, 'The tag to start from. Without one the branch is empty.'),
    },
    run: ({ table, branch, tag }) => createBranch(table, branch, tag),
  }),
  procedure({
    name: 'delete_branch',
    description: 'Deletes branches and the files that only they need.',
    parameters: { table: TABLE, branch: required(names, 'Names, separated by commas.') },
    run: ({ table, branch }) => deleteBranches(table, branch),
  }),
  procedure({
    name: 'fast_forward',
    description: "Replaces the table's snapshots, schemas and tags with a branch's, from where the branch starts.",
    parameters: { table: TABLE, branch: BRANCH },
    run: ({ table, branch }) => fastForward(table, branch),
  }),
];
