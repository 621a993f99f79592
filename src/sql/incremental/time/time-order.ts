import { nameOf, namesOf } from '../../emit/scalars.ts';
import type { Column, SortKey } from '../../plan/plan.ts';
import { ARRIVAL, Arrivals, hasColumn, listOf, millisSql, stageRows, watermarkMet } from '../changes.ts';
import type { Stream } from '../operator.ts';
import { RowState } from '../row-state.ts';
import { stateless, writer } from '../rows/stateless.ts';

/**
 * Gives inserted rows in an order that begins with a time attribute. By event time, each is held until the watermark
 * reaches it, and one that comes after that is dropped.
 */
export function inTimeOrder(input: Stream, order: readonly SortKey[]): Stream {
  const time = order[0]!.value as Column;
  const description = `Sort by ${time.name}`;
  const sorted = (rows: string): string =>
    `SELECT * FROM (${rows})${writer.orderBy([...order, { value: ARRIVAL, descending: false, nullsFirst: false }])}`;
  const items = listOf(namesOf(input.columns), 'weight');
  if (!hasColumn(input.times, time)) {
    return stateless(input, { description }, ({ sql }) =>
      sorted(`SELECT ${items}, row_number() OVER () AS arrival FROM (${sql})`),
    );
  }
  const { columns, keys, window } = input;
  const millis = `epoch_ms(${nameOf(time)})`;
  return {
    ...{ description, columns, keys, window },
    inputs: [input],
    mode: 'inserts',
    times: [time],
    open(context) {
      const arrivals = new Arrivals(context.saved);
      const state = new RowState(context, 'waiting', {
        key: [],
        values: [...columns, ARRIVAL],
        time,
        appendOnly: true,
      });
      return {
        save: () => arrivals.save(),
        async step([rows], { work, before, watermark }) {
          const { changes } = rows!;
          const fresh =
            changes &&
            (await stageRows(
              work,
              `SELECT ${items} FROM (${changes.sql}) WHERE ${millis} > ${watermarkMet(changes, before)}`,
            ));
          const numbered =
            fresh && `SELECT *, ${arrivals.number(fresh)} AS arrival FROM ${fresh.table} WHERE ${millis}`;
          const due = [await state.due(work, watermark), numbered && `${numbered} <= ${millisSql(watermark)}`].filter(
            Boolean,
          );
          const released = due.length > 0 ? await stageRows(work, sorted(due.join(' UNION ALL BY NAME '))) : undefined;
          await state.drop(work, watermark);
          if (fresh) await state.write(work, `${numbered} > ${millisSql(watermark)}`, fresh.rowCount);
          return { changes: released };
        },
      };
    },
  };
}
