import type { Work } from '../../../engine/work.ts';
import { unionAll } from '../../../table/scan/records.ts';
import { types } from '../../../types/data-type.ts';
import { nameOf } from '../../emit/scalars.ts';
import type { Column } from '../../plan/plan.ts';
import { groupSql, listOf, sameKeysSql, stageRows } from '../changes.ts';
import type { Changes, Input, Stream } from '../operator.ts';
import { RowState } from '../row-state.ts';
import { oneByOne } from './join.ts';

interface SetOperation {
  readonly operator: 'INTERSECT' | 'EXCEPT';
  readonly all: boolean;
  readonly branches: readonly { readonly stream: Stream; readonly columns: readonly Column[] }[];
  readonly columns: readonly Column[];
}

/** Keeps how often each branch has each row. The intersection of one branch is its distinct rows. */
export function setOperation(operation: SetOperation): Stream {
  const { operator, all, branches, columns } = operation;
  const inserts = operator === 'INTERSECT' && branches.every(({ stream }) => stream.mode === 'inserts');
  const name = operator === 'EXCEPT' ? 'Except' : 'Intersect';
  return {
    description: branches.length === 1 ? 'Distinct' : `${name}${all ? ': all' : ''}`,
    inputs: branches.map(({ stream }) => stream),
    columns,
    mode: inserts ? 'inserts' : 'changelog',
    keys: all ? [] : [columns],
    times: [],
    open(context) {
      const values = branches.map(
        (_, i): Column => ({ kind: 'column', id: -20 - i, name: `count${i}`, type: types.bigint }),
      );
      const counts = new RowState(context, 'counts', { key: columns, identity: [], values });
      return {
        async step(inputs, { work }) {
          const changed = await changesByRow(work, operation, inputs);
          if (!changed) return { changes: undefined };
          const next = (await stageRows(work, recountSql(operation, changed.sql, await counts.fetch(work, changed))))!;
          await counts.write(work, next.sql, next.rowCount);
          const sql = `SELECT ${listOf(columns.map(nameOf), 'gain AS weight')} FROM ${next.table} WHERE gain <> 0`;
          return { changes: await stageRows(work, inserts && all ? oneByOne(columns, sql) : sql) };
        },
      };
    },
  };
}

/** Each row once, with what it gains in each branch: `change0`, `change1`, … */
async function changesByRow(
  work: Work,
  { branches, columns }: SetOperation,
  inputs: readonly Input[],
): Promise<Changes | undefined> {
  const parts = inputs.flatMap(({ changes }, i) => {
    const values = branches[i]!.columns.map((column, j) => `${nameOf(column)} AS ${nameOf(columns[j]!)}`);
    return changes ? [`SELECT ${listOf(values, `${i} AS branch, weight`)} FROM (${changes.sql})`] : [];
  });
  if (parts.length === 0) return undefined;
  const sums = branches.map((_, i) => `sum(CASE WHEN branch = ${i} THEN weight ELSE 0 END)::BIGINT AS change${i}`);
  return stageRows(
    work,
    `SELECT * FROM (SELECT ${listOf(columns.map(nameOf), sums)} FROM (${unionAll(parts)}) ${groupSql(columns)})
     WHERE ${branches.map((_, i) => `change${i} <> 0`).join(' OR ')}`,
  );
}

/** The changed rows as they are to be stored, and the copies that the result gains of each. */
function recountSql(operation: SetOperation, changed: string, stored: string): string {
  const { branches, columns } = operation;
  const before = branches.map((_, i) => `coalesce(y.count${i}, 0)`);
  const after = before.map((count, i) => `greatest(${count} + change${i}, 0)`);
  const items = listOf(
    columns.map((column) => `x.${nameOf(column)}`),
    after.map((count, i) => `${count} AS count${i}`),
    `${copies(operation, after)} - ${copies(operation, before)} AS gain, sign(greatest(${after}))::BIGINT AS weight`,
  );
  return `SELECT ${items} FROM (${changed}) AS x LEFT JOIN (${stored}) AS y ON ${sameKeysSql(columns, 'x', 'y')}`;
}

/** How often the result has a row that the branches have so often. */
function copies({ operator, all }: SetOperation, counts: readonly string[]): string {
  const capped = all ? counts : counts.map((count) => `least(${count}, 1)`);
  return operator === 'INTERSECT' ? `least(${capped})` : `greatest(${capped.join(' - ')}, 0)`;
}
