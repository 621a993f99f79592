import { RowKind } from '../../types/datum.ts';
import { nameOf, namesOf } from '../emit/scalars.ts';
import type { Column } from '../plan/plan.ts';
import { listOf, WEIGHT_OF_KIND } from './changes.ts';

const { insert, updateBefore, updateAfter } = RowKind;

/**
 * Paired changes from a query that compares each key's row before and after: it has the keys, each value as `old_…` and
 * `new_…`, and whether the row `existed` and `remains`. Without `oldRows` they are upserts. `kept` are other columns.
 */
export function updatesSql(
  key: readonly Column[],
  values: readonly Column[],
  compared: string,
  oldRows: boolean,
  kept = '',
): string {
  const names = values.map(nameOf);
  const differs = names.map((name) => `old_${name} IS DISTINCT FROM new_${name}`).join(' OR ') || 'false';
  const only = `CASE WHEN NOT remains THEN ${RowKind.delete} WHEN existed THEN ${updateAfter} ELSE ${insert} END`;
  const pair = `unnest(CASE WHEN existed AND remains THEN [${updateBefore}, ${updateAfter}] ELSE [${only}] END)`;
  const changes = `SELECT *, CAST(${oldRows ? pair : only} AS TINYINT) AS kind FROM (${compared})
    WHERE CASE WHEN existed AND remains THEN ${differs} ELSE existed OR remains END`;
  const picked = names.map(
    (name) => `CASE WHEN kind IN (${insert}, ${updateAfter}) THEN new_${name} ELSE old_${name} END AS ${name}`,
  );
  return `SELECT ${listOf(namesOf(key), picked, kept, 'kind')}, ${WEIGHT_OF_KIND} AS weight FROM (${changes})`;
}
