import { nameOf, namesOf } from '../../emit/scalars.ts';
import { scalarsText } from '../../plan/describe.ts';
import type { Column } from '../../plan/plan.ts';
import { Arrivals, groupSql, listOf, staged, withoutColumns } from '../changes.ts';
import type { Stream } from '../operator.ts';
import { RowLog } from '../row-log.ts';
import { updatesSql } from '../updates.ts';

/** Where several rows may share a sink's key, the sink holds the latest. When that goes, the one before it returns. */
export function materialised(input: Stream, key: readonly Column[]): Stream {
  const values = withoutColumns(input.columns, key);
  const names = values.map(nameOf);
  return {
    description: `Keep the latest row by [${scalarsText(key)}]`,
    inputs: [input],
    columns: input.columns,
    mode: 'changelog',
    kinds: 'paired',
    keys: [key],
    times: [],
    open(context) {
      const arrivals = new Arrivals(context.saved);
      const log = new RowLog(context, 'rows', { key, values });
      return {
        save: () => arrivals.save(),
        async step([rows], { work }) {
          const changes = await staged(work, rows!.changes);
          const held = changes && (await log.update(work, changes, arrivals));
          if (!held) return { changes: undefined };
          const latest = names.flatMap((name) => [
            `arg_max_null(${name}, arrival) FILTER (held) AS old_${name}`,
            `arg_max_null(${name}, arrival) FILTER (stays) AS new_${name}`,
          ]);
          const compared = `SELECT ${listOf(namesOf(key), latest)}, bool_or(held) AS existed, bool_or(stays) AS remains FROM ${held.table} ${groupSql(key)}`;
          return { changes: { sql: updatesSql(key, values, compared, true), rowCount: changes.rowCount } };
        },
      };
    },
  };
}
