// The engine's planning time grows steeply with an expression's height, so a long chain such as a + b + … + z is
// computed in stages, each a projection.
import {
  type Binding,
  type Column,
  extend,
  outputsOf,
  type Plan,
  passing,
  project,
  type Scalar,
} from '../plan/plan.ts';
import { mapScalars } from '../plan/traverse.ts';

const MOST_HEIGHT = 8;
/** These evaluate every operand, so computing one earlier cannot make a statement fail. */
const STRICT = /^([-+*/%<>=|]+|CAST|CONCAT|REPLACE|REGEXP_REPLACE)$/;

/** An expression that is left once its parts in stages before `stage` are computed. */
interface Lowered {
  readonly value: Scalar;
  readonly height: number;
  readonly stage: number;
}

export function inStages(plan: Plan, newColumn: (value: Scalar) => Column): Plan {
  if (plan.kind !== 'project' && plan.kind !== 'filter') return plan;
  const stages: Binding[][] = [];
  const known = new Map<Scalar, Lowered>();
  const lower = (scalar: Scalar): Lowered => known.get(scalar) ?? known.set(scalar, lowerAnew(scalar)).get(scalar)!;
  const lowerAnew = (scalar: Scalar): Lowered => {
    if (scalar.kind !== 'call' || !STRICT.test(scalar.name)) return { value: scalar, height: 0, stage: 0 };
    const args = scalar.args.map(lower);
    const height = 1 + args.reduce((most, arg) => Math.max(most, arg.height), 0);
    const stage = args.reduce((most, arg) => Math.max(most, arg.stage), 0);
    const value = { ...scalar, args: args.map((arg) => arg.value) };
    if (height < MOST_HEIGHT) return { value, height, stage };
    const column = newColumn(value);
    stages[stage] ??= [];
    stages[stage].push({ column, value });
    return { value: column, height: 0, stage: stage + 1 };
  };
  const lowered = mapScalars(plan, (scalar) => lower(scalar).value) as typeof plan;
  if (stages.length === 0) return plan;
  const staged = { ...lowered, input: stages.reduce(extend, plan.input) };
  return plan.kind === 'project' ? staged : project(staged, outputsOf(plan).map(passing));
}
