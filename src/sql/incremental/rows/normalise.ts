import { nameOf, namesOf } from '../../emit/scalars.ts';
import { scalarsText } from '../../plan/describe.ts';
import type { Column } from '../../plan/plan.ts';
import { listOf, partitionSql, staged, stageRows, withoutColumns } from '../changes.ts';
import type { Stream } from '../operator.ts';
import { RowState } from '../row-state.ts';
import { updatesSql } from '../updates.ts';

/** Turns upserts into a changelog, change by change, by remembering each key's row. */
export function normalised(input: Stream, key: readonly Column[]): Stream {
  const values = withoutColumns(input.columns, key);
  const names = namesOf([...key, ...values]);
  const sides = values
    .map(nameOf)
    .flatMap((name) => [`lag(${name}) OVER each_key AS old_${name}`, `${name} AS new_${name}`]);
  return {
    description: `Normalise upserts by [${scalarsText(key)}]`,
    inputs: [input],
    columns: input.columns,
    mode: 'changelog',
    kinds: 'paired',
    keys: [key],
    times: [],
    open(context) {
      const state = new RowState(context, 'rows', { key, identity: [], values });
      return {
        async step([upserts], { work }) {
          const fresh = await staged(work, upserts!.changes);
          if (!fresh) return { changes: undefined };
          const part = fresh.part ? 'part' : '';
          const arrived = `SELECT ${listOf(names, part)}, weight, rowid AS arrival FROM ${fresh.table}`;
          const rows = `${arrived} UNION ALL BY NAME SELECT *, -1 AS arrival FROM (${await state.fetch(work, fresh)})`;
          const compared = (await stageRows(
            work,
            `SELECT ${listOf('*', sides)}, lag(weight, 1, 0) OVER each_key > 0 AS existed, weight > 0 AS remains,
              lead(weight) OVER each_key IS NULL AS latest
            FROM (${rows}) WINDOW each_key AS (${partitionSql(key)} ORDER BY arrival) QUALIFY arrival >= 0 ORDER BY arrival`,
          ))!;
          await state.write(work, `${compared.sql} WHERE latest`, compared.rowCount);
          const sql = updatesSql(key, values, compared.sql, true, part);
          return { changes: { sql, rowCount: compared.rowCount, part: fresh.part } };
        },
      };
    },
  };
}
