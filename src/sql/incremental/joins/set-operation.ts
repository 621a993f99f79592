import { unionAll } from '../../../table/scan/records.ts';
import { types } from '../../../types/data-type.ts';
import { nameOf } from '../../emit/scalars.ts';
import type { Column } from '../../plan/plan.ts';
import { asStored, listOf, stageRows } from '../changes.ts';
import type { Stream } from '../operator.ts';
import { oneByOne } from './join.ts';
import { NamedState } from './named-state.ts';

export interface SetOperation {
  readonly operator: 'INTERSECT' | 'EXCEPT';
  readonly all: boolean;
  readonly branches: readonly { readonly stream: Stream; readonly columns: readonly Column[] }[];
  readonly columns: readonly Column[];
}

/** Keeps how often each branch has each row. The intersection of one branch is its distinct rows. */
export function setOperation(operation: SetOperation): Stream {
  const { operator, all, branches, columns } = operation;
  const inserts = operator === 'INTERSECT' && branches.every(({ stream }) => stream.mode === 'inserts');
  const names = columns.map(nameOf);
  const counts = branches.map(
    (_, i): Column => ({ kind: 'column', id: -20 - i, name: `count${i}`, type: types.bigint }),
  );
  return {
    description:
      branches.length === 1 ? 'Distinct' : `${operator === 'EXCEPT' ? 'Except' : 'Intersect'}${all ? ': all' : ''}`,
    inputs: branches.map(({ stream }) => stream),
    columns,
    mode: inserts ? 'inserts' : 'changelog',
    keys: all ? [] : [columns],
    times: [],
    open(context) {
      const shape = { keyWidth: columns.length, identityWidth: columns.length, ttlMillis: context.ttlMillis };
      const stored = new NamedState(context, 'counts', [...columns, ...counts], shape);
      return {
        async step(inputs, { work }) {
          const parts = inputs.flatMap(({ changes }, i) => {
            const values = branches[i]!.columns.map((column, j) => `${nameOf(column)} AS ${names[j]}`);
            return changes ? [`SELECT ${listOf(values, `${i} AS branch, weight`)} FROM (${changes.sql})`] : [];
          });
          if (parts.length === 0) return { changes: undefined };
          const sums = counts.map(
            (_, i) => `sum(CASE WHEN branch = ${i} THEN weight ELSE 0 END)::BIGINT AS change${i}`,
          );
          const changed = await stageRows(
            work,
            `SELECT * FROM (SELECT ${listOf(names, sums)} FROM (${unionAll(parts)}) GROUP BY (${names}))
             WHERE ${counts.map((_, i) => `change${i} <> 0`).join(' OR ')}`,
          );
          if (!changed) return { changes: undefined };
          const known = await stored.fetch(work, {
            ...changed,
            sql: `SELECT ${asStored(columns)} FROM ${changed.table}`,
          });
          const before = counts.map(({ name }) => `coalesce(y.${name}, 0)`);
          const after = before.map((count, i) => `greatest(${count} + change${i}, 0)`);
          const items = listOf(
            names.map((name) => `x.${name}`),
            after.map((count, i) => `${count} AS ${counts[i]!.name}`),
            `${copies(operation, after)} - ${copies(operation, before)} AS gain, sign(greatest(${after}))::BIGINT AS weight`,
          );
          const same = names.map((name) => `x.${name} IS NOT DISTINCT FROM y.${name}`).join(' AND ') || 'true';
          const next = (await stageRows(
            work,
            `SELECT ${items} FROM ${changed.table} AS x LEFT JOIN (${known}) AS y ON ${same}`,
          ))!;
          await stored.write(work, next);
          const sql = `SELECT ${listOf(names, 'gain AS weight')} FROM ${next.table} WHERE gain <> 0`;
          return { changes: await stageRows(work, inserts && all ? oneByOne(columns, sql) : sql) };
        },
      };
    },
  };
}

/** How often the result has a row that the branches have so often. */
function copies({ operator, all }: SetOperation, counts: readonly string[]): string {
  const capped = all ? counts : counts.map((count) => `least(${count}, 1)`);
  return operator === 'INTERSECT' ? `least(${capped})` : `greatest(${capped.join(' - ')}, 0)`;
}
