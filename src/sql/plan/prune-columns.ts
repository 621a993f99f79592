import { type Column, outputsOf, type Plan, passing, project } from './plan.ts';
import { mapInputs, mapScalars, mapSubqueries } from './traverse.ts';

/** Drops every column that nothing uses, so that scans read only what the query needs. */
export function pruneColumns(root: Plan, streaming = false): Plan {
  // Every use of a column is above the operator that makes it, so one pass from the top sees the uses first.
  const used = new Set<number>();
  const use = (column: Column): void => void used.add(column.id);
  const whole = (plan: Plan): Plan => {
    outputsOf(plan).forEach(use);
    return prune(plan);
  };
  const prune = (plan: Plan): Plan => {
    const narrowed = withoutUnused(plan, (column) => used.has(column.id));
    const rewritten = mapScalars(narrowed, (scalar) => mapSubqueries(scalar, whole, use));
    columnsRead(rewritten).forEach(use);
    return mapInputs(rewritten, (input, i) =>
      prune(streaming && keepsRows(rewritten, i) ? trimmed(input, used) : input),
    );
  };
  return whole(root);
}

/** Whether a stream's operator stores the rows of this input. */
function keepsRows(plan: Plan, input: number): boolean {
  if (plan.kind === 'join') return !plan.lateral && !(plan.lookup && input === 1);
  return (
    plan.kind === 'over' || plan.kind === 'sort' || (plan.kind === 'timeWindow' && plan.windows.kind === 'session')
  );
}

/** Leaves out what only operators below have read. A join stays bare, so that conditions can still move into it. */
function trimmed(plan: Plan, used: ReadonlySet<number>): Plan {
  if (plan.kind === 'project' || plan.kind === 'join' || plan.kind === 'scan') return plan;
  return project(
    plan,
    outputsOf(plan)
      .filter(({ id }) => used.has(id))
      .map(passing),
  );
}

function withoutUnused(plan: Plan, isUsed: (column: Column) => boolean): Plan {
  const usedOf = <Each extends { readonly column: Column }>(all: readonly Each[]): Each[] =>
    all.filter(({ column }) => isUsed(column));
  switch (plan.kind) {
    case 'scan':
      return { ...plan, fields: usedOf(plan.fields) };
    case 'project':
      return { ...plan, bindings: usedOf(plan.bindings) };
    case 'aggregate':
      return { ...plan, calls: usedOf(plan.calls) };
    case 'over':
      return plan.calls.some(({ column }) => isUsed(column))
        ? { ...plan, calls: usedOf(plan.calls) }
        : withoutUnused(plan.input, isUsed);
    case 'setOperation': {
      if (plan.operator !== 'UNION' || !plan.all) return plan;
      const kept = (_: Column, i: number): boolean => isUsed(plan.columns[i]!);
      const branches = plan.branches.map((branch) => ({ ...branch, columns: branch.columns.filter(kept) }));
      return { ...plan, branches, columns: plan.columns.filter(kept) };
    }
    default:
      return plan;
  }
}

/** The columns that an operator reads outside its expressions. */
function columnsRead(plan: Plan): readonly Column[] {
  switch (plan.kind) {
    case 'settle':
      return plan.identity;
    case 'aggregate':
      return plan.keys;
    case 'timeWindow':
      return [
        plan.time,
        plan.attribute ?? plan.time,
        ...(plan.windows.kind === 'session' ? plan.windows.partitionBy : []),
      ];
    case 'watermark':
      return [plan.time];
    case 'join':
      return plan.temporal ? [plan.temporal.time, plan.temporal.version] : [];
    case 'setOperation':
      return plan.branches.flatMap((branch) => branch.columns);
    default:
      return [];
  }
}
