// A retraction must equal the row that it takes back, even if RAND(), NOW() or a lookup went into that row.
import { types } from '../../../types/data-type.ts';
import type { Binder } from '../../bind/binder.ts';
import { nameOf, namesOf } from '../../emit/scalars.ts';
import { Arrivals, listOf, netSql, ONE, partitionSql, sameKeysSql, stageRows, withoutColumns } from '../changes.ts';
import type { Stream } from '../operator.ts';
import { RowState } from '../row-state.ts';
import { stateless } from './stateless.ts';

/** Only new rows pass through what `build` plans, each under a number. Its answers are kept by row and number. */
export function remembering(input: Stream, build: (input: Stream) => Stream, binder: Binder): Stream {
  const serial = binder.column('serial', types.bigint);
  const names = namesOf(input.columns);
  const numbered: Stream = {
    description: 'Number rows',
    inputs: [input],
    columns: [...input.columns, serial],
    mode: 'changelog',
    keys: [],
    times: input.times,
    open({ saved }) {
      const arrivals = new Arrivals(saved);
      return {
        save: () => arrivals.save(),
        async step([rows], { work }) {
          const net = rows!.changes && netSql(input.columns, rows!.changes.sql);
          const copies = net && (await stageRows(work, `SELECT *, unnest(range(abs(weight))) AS copy FROM (${net})`));
          if (!copies) return { changes: undefined };
          const items = listOf(
            names,
            `${arrivals.number(copies)} AS ${nameOf(serial)}`,
            `${ONE} * sign(weight) AS weight`,
          );
          return { changes: { sql: `SELECT ${items} FROM ${copies.table}`, rowCount: copies.rowCount } };
        },
      };
    },
  };
  const shape = { description: 'Take new rows', mode: 'inserts', keys: input.keys, window: input.window } as const;
  const answers = build(stateless(numbered, shape, ({ sql }) => `SELECT * FROM (${sql}) WHERE weight > 0`));
  const columns = withoutColumns(answers.columns, [serial]);
  return {
    description: 'Remember answers',
    inputs: [answers, numbered],
    columns,
    mode: 'changelog',
    keys: answers.keys,
    times: answers.times,
    window: answers.window,
    open(context) {
      const key = input.columns;
      const state = new RowState(context, 'answers', { key, values: withoutColumns(answers.columns, key) });
      const items = listOf(namesOf(state.columns), 'weight');
      return {
        async step([fresh, all], { work }) {
          const parts = fresh!.changes ? [`SELECT ${items} FROM (${fresh!.changes.sql})`] : [];
          const gone =
            all!.changes &&
            !state.empty &&
            (await stageRows(work, `SELECT * FROM (${all!.changes.sql}) WHERE weight < 0`));
          if (gone) {
            const held = `SELECT *, dense_rank() OVER (${partitionSql(key)} ORDER BY ${nameOf(serial)}) AS copy
              FROM (${netSql(state.columns, await state.fetch(work, gone))})`;
            const counts = netSql(key, gone.sql);
            parts.push(`SELECT held.* EXCLUDE (copy) REPLACE (-held.weight AS weight)
              FROM (${held}) AS held JOIN (${counts}) AS gone ON ${sameKeysSql(key, 'held', 'gone')} AND copy <= -gone.weight`);
          }
          const changes = parts.length > 0 ? await stageRows(work, parts.join(' UNION ALL ')) : undefined;
          if (changes) await state.write(work, changes.sql, changes.rowCount);
          return { changes };
        },
      };
    },
  };
}
