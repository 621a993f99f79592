import { nameOf } from '../../emit/scalars.ts';
import type { Column } from '../../plan/plan.ts';
import { hasColumn, listOf, ONE, staged, stageRows } from '../changes.ts';
import type { Stream, WindowColumns } from '../operator.ts';
import { RowState } from '../row-state.ts';
import { WindowCloser } from '../time/windows.ts';
import { conditionSql } from './condition.ts';
import { columnsOfJoin, describeJoin, isPreserved, type Join, keysOfJoin } from './join.ts';

/** A join of inserts that equates the sides' windows. A window's rows are joined when it closes, and then forgotten. */
export function windowJoin(join: Join): Stream | undefined {
  const { kind, sides } = join;
  const [left, right] = sides.map(({ window, mode }) => (mode === 'inserts' ? window : undefined));
  if (!left || !right || left.byProcessingTime !== right.byProcessingTime) return undefined;
  const equated = (bound: 'starts' | 'ends'): readonly Column[] | undefined =>
    join.equalities
      .map(({ values }) => values.filter((value) => value.kind === 'column'))
      .find(([a, b]) => b && hasColumn(left[bound], a!) && hasColumn(right[bound], b));
  const ends = equated('ends');
  if (kind === 'mark' || join.single || !ends || !equated('starts')) return undefined;
  const columns = columnsOfJoin(join);
  // A side that is padded with NULLs no longer tells the window.
  const whole = sides.filter((_, i) => !isPreserved(kind, i === 0 ? 1 : 0));
  const shown = (pick: (side: Stream) => readonly Column[]): Column[] =>
    whole.flatMap(pick).filter((column) => hasColumn(columns, column));
  const window: WindowColumns = {
    ...left,
    starts: shown((side) => side.window!.starts),
    ends: shown((side) => side.window!.ends),
  };
  return {
    description: describeJoin('WindowJoin', join),
    inputs: sides,
    columns,
    mode: 'inserts',
    keys: keysOfJoin(join),
    times: [],
    window: whole.length > 0 ? window : undefined,
    open(context) {
      const waiting = sides.map(
        ({ columns: values }, i) =>
          new RowState(context, i === 0 ? 'left' : 'right', { key: [], values, time: ends[i], appendOnly: true }),
      );
      const earliest = (): number => Math.min(...waiting.map((rows) => rows.earliest));
      const closers = sides.map((side) => WindowCloser.of(side, side.columns)!);
      let time = 0;
      return {
        async step(inputs, step) {
          const { work } = step;
          time = step.now;
          for (const [i, rows] of waiting.entries()) {
            const changes = await staged(work, inputs[i]!.changes);
            if (changes) await rows.write(work, closers[i]!.timely(changes, step)!.sql, changes.rowCount);
          }
          const closed = Math.min(...closers.map((closer) => closer.closed(step)));
          const [lefts, rights] = [await waiting[0]!.due(work, closed), await waiting[1]!.due(work, closed)];
          if (!lefts && !rights) return { changes: undefined };
          for (const rows of waiting) await rows.drop(work, closed);
          const sql = `SELECT ${listOf(columns.map(nameOf), `${ONE} AS weight`)}
            FROM (${lefts ?? waiting[0]!.nothing}) AS x ${kind.toUpperCase()} JOIN (${rights ?? waiting[1]!.nothing}) AS y ON ${conditionSql(join.conjuncts)}`;
          return { changes: await stageRows(work, sql) };
        },
        wakeAt: () => closers[0]!.wakeAt(earliest(), time),
      };
    },
  };
}
