// The engine parses SQL slowly, so constants in bulk reach it as data.
import { column, type Relation } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { exactDatum } from '../../expr/cast-datum.ts';
import { types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { constant } from '../plan/intrinsics.ts';
import type { Plan, PlanOf, Scalar } from '../plan/plan.ts';
import { isLiteral, subqueriesOf } from '../plan/traverse.ts';
import { ScalarWriter } from './scalars.ts';

const MOST_AS_TEXT = 64;

/** The rows of a long VALUES list, unless it has too many different cells that are not constants. */
export async function loadValues(work: Work, plan: PlanOf<'values'>): Promise<Relation | undefined> {
  const { rows, columns } = plan;
  if (rows.length < 2 || rows.length * columns.length <= MOST_AS_TEXT || subqueriesOf(plan).length > 0)
    return undefined;
  const writer = new ScalarWriter(() => '');
  const stored = columns.map((_, i) => rows.map((row): Datum => (isLiteral(row[i]!) ? row[i].constant : null)));
  const storedTypes = columns.map(({ type }) => type);
  const items: string[] = [];
  for (let i = 0; i < columns.length; i++) {
    // Each cell such as UUID() is stored as the number of its SQL.
    const numbers = new Map<string, number>();
    const numbered = (sql: string): number => numbers.get(sql) ?? numbers.set(sql, numbers.size).get(sql)!;
    const choices = rows.map((row) => (isLiteral(row[i]!) ? null : numbered(writer.scalar(row[i]!))));
    if (numbers.size > MOST_AS_TEXT) return undefined;
    const cases = [...numbers].map(([sql, number]) => `WHEN ${number} THEN ${sql}`).join(' ');
    items.push(cases ? `CASE ${column(stored.length)} ${cases} ELSE ${column(i)} END` : column(i));
    if (cases) {
      stored.push(choices);
      storedTypes.push(types.int);
    }
  }
  const { table } = await work.load(storedTypes, [{ length: rows.length, columns: stored }]);
  return { sql: `SELECT ${selectList(items)} FROM ${table}`, types: storedTypes.slice(0, columns.length) };
}

/** Turns a filter's long IN lists into subqueries over VALUES. */
export function withListsAsValues(plan: Plan, zone: { readonly timeZone: string }): Plan {
  return plan.kind === 'filter' ? { ...plan, condition: listAsValues(plan.condition, zone) } : plan;
}

function listAsValues(condition: Scalar, zone: { readonly timeZone: string }): Scalar {
  if (condition.kind !== 'call') return condition;
  const { name, args, type } = condition;
  if (/^(AND|OR|NOT)$/.test(name)) return { ...condition, args: args.map((arg) => listAsValues(arg, zone)) };
  if (name !== 'IN' || args.length <= 16 * MOST_AS_TEXT) return condition;
  const [subject, ...items] = args as [Scalar, ...Scalar[]];
  if (!items.every(isLiteral)) return condition;
  const values = items.map((item) =>
    item.constant === null ? null : exactDatum(item.constant, item.type, subject.type, zone),
  );
  if (values.includes(undefined)) return condition;
  const rows = values.map((value) => [constant(value as Datum, subject.type)]);
  // The subquery sees no other column, so any id will do.
  const columns = [{ kind: 'column', id: 0, name: 'item', type: subject.type } as const];
  return {
    kind: 'subquery',
    type,
    test: { operator: '=', all: false },
    args: [subject],
    plan: { kind: 'values', columns, rows },
  };
}
