import { nameOf } from '../../emit/scalars.ts';
import type { PlanOf } from '../../plan/plan.ts';
import { hasColumn, kindSql, listOf } from '../changes.ts';
import type { Need, Planner, Stream } from '../operator.ts';

export function unionStream(plan: PlanOf<'setOperation'>, need: Need, planner: Planner): Stream {
  const { branches, columns } = plan;
  if (!plan.all) {
    return planner.stream({ kind: 'aggregate', input: { ...plan, all: true }, keys: columns, calls: [] }, need);
  }
  const keepsKinds = (streams: readonly Stream[]): boolean =>
    streams.every(({ mode, kinds }) => mode === 'inserts' || kinds);
  const shown = need === 'shown' ? branches.map((branch) => planner.stream(branch.plan, need)) : undefined;
  const inputs = shown && keepsKinds(shown) ? shown : branches.map((branch) => planner.stream(branch.plan));
  const inserts = inputs.every(({ mode }) => mode === 'inserts');
  const kinds = !inserts && keepsKinds(inputs) ? 'ordered' : undefined;
  return {
    description: 'Union all',
    inputs,
    columns,
    mode: inserts ? 'inserts' : 'changelog',
    kinds,
    keys: [],
    times: columns.filter((_, i) => inputs.every(({ times }, j) => hasColumn(times, branches[j]!.columns[i]!))),
    open: () => ({
      async step(deltas) {
        const met = deltas.some(({ changes }) => changes?.met);
        const parts = deltas.flatMap(({ changes }, i) => {
          if (!changes) return [];
          const items = listOf(
            columns.map((column, j) => `${nameOf(branches[i]!.columns[j]!)} AS ${nameOf(column)}`),
            'weight',
            kinds ? (inputs[i]!.kinds ? 'kind' : `${kindSql('insert')} AS kind`) : '',
            met ? (changes.met ? 'met' : 'CAST(NULL AS BIGINT) AS met') : '',
          );
          return `SELECT ${items} FROM (${changes.sql})`;
        });
        const rowCount = deltas.reduce((sum, { changes }) => sum + (changes?.rowCount ?? 0), 0);
        return { changes: parts.length > 0 ? { sql: parts.join(' UNION ALL '), rowCount, met } : undefined };
      },
    }),
  };
}
