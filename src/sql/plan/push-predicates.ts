// Tells each scan which rows cannot reach the result. The conditions stay where they are, so a scan may ignore it.
import { isIdentityCast } from '../../expr/cast-rules.ts';
import { ALWAYS, allOf, anyOf, isAlways, type Predicate } from '../../expr/predicate.ts';
import { isFloating } from '../../types/data-type.ts';
import { mayUseEventTime } from './event-time.ts';
import { conjunctsOf, equatedColumns, outputsOf, type Plan, type PlanOf, type Scalar } from './plan.ts';
import { type Constants, impliedBy } from './to-predicate.ts';
import { mapInputs, mapScalars, mapSubqueries } from './traverse.ts';

export function pushPredicates(root: Plan, constants: Constants): Plan {
  const implied = (condition: Scalar | undefined): Predicate =>
    condition ? impliedBy(condition, constants).predicate : ALWAYS;

  /** Rows of `original` that fail `wanted` are of no use above it. */
  const push = (original: Plan, wanted: Predicate): Plan => {
    const plan = mapScalars(original, (scalar) => mapSubqueries(scalar, (subquery) => push(subquery, ALWAYS)));
    const into = (predicate: Predicate): Plan => mapInputs(plan, (input) => push(input, predicate));
    switch (plan.kind) {
      case 'scan':
        return {
          ...plan,
          filter: renamed(wanted, new Map(plan.fields.map(({ column, field }) => [column.id, field]))),
        };
      case 'filter':
        if (plan.rowKind) return into(ALWAYS);
        return into(acrossEqualities(allOf([wanted, implied(plan.condition)]), plan.condition));
      case 'watermark':
        // An unwanted row still moves the watermark.
        return into(mayUseEventTime(root) ? ALWAYS : wanted);
      case 'project': {
        const sources = plan.bindings.flatMap(({ column, value }) =>
          value.kind === 'column' ? [[column.id, value.id] as const] : [],
        );
        return into(renamed(wanted, new Map(sources)));
      }
      case 'join': {
        const sides = joinSides(plan, wanted, implied(plan.condition));
        // A version that is of no use still hides the one before it.
        return mapInputs(plan, (input, i) => push(input, plan.temporal && i === 1 ? ALWAYS : sides[i]!));
      }
      case 'setOperation':
        return mapInputs(plan, (input, i) =>
          push(
            input,
            renamed(wanted, new Map(plan.columns.map(({ id }, j) => [id, plan.branches[i]!.columns[j]!.id]))),
          ),
        );
      default:
        return into(about(wanted, separableBy(plan)));
    }
  };
  return push(root, ALWAYS);
}

/** Rows that differ in these columns do not affect each other's results. */
function separableBy(plan: Plan): readonly Scalar[] {
  const inAll = (lists: readonly (readonly Scalar[])[]): Scalar[] =>
    lists[0]!.filter((key) => lists.every((list) => list.some((other) => isSameColumn(key, other))));
  switch (plan.kind) {
    case 'aggregate':
      return plan.sets ? inAll(plan.sets) : plan.keys;
    case 'over':
      return inAll(plan.calls.map(({ over }) => over.partitionBy));
    case 'sort':
      return plan.limit === undefined && plan.offset === undefined ? outputsOf(plan.input) : [];
    case 'timeWindow':
      return plan.windows.kind === 'session' ? plan.windows.partitionBy : outputsOf(plan.input);
    case 'settle':
      return plan.identity;
    case 'unnest':
      return outputsOf(plan.input);
    default:
      return [];
  }
}

const isSameColumn = (a: Scalar, b: Scalar): boolean => a.kind === 'column' && b.kind === 'column' && a.id === b.id;

function joinSides(join: PlanOf<'join'>, wanted: Predicate, on: Predicate): Predicate[] {
  if (isAlways(wanted) && isAlways(on)) return [ALWAYS, ALWAYS];
  const preserved = [join.type === 'left' || join.type === 'full', join.type === 'right' || join.type === 'full'];
  // Leaving out a row can leave its partner padded with NULLs, which must then be unwanted too.
  const strict = withLeaves(wanted, (leaf) => (leaf.kind === 'null' ? ALWAYS : leaf));
  return [join.left, join.right].map((side, i) => {
    const columns = outputsOf(side);
    const padded = preserved[1 - i];
    if (preserved[i]) return about(padded ? strict : wanted, columns);
    const others = padded ? about(wanted, outputsOf(i === 0 ? join.right : join.left)) : ALWAYS;
    const known = allOf([padded ? strict : wanted, others, on]);
    return about(join.condition ? acrossEqualities(known, join.condition) : known, columns);
  });
}

/** Where `a = b` holds, what is known of `a` is known of `b`. */
function acrossEqualities(known: Predicate, condition: Scalar): Predicate {
  if (isAlways(known)) return known;
  const classes = new Map<number, Set<number>>();
  for (const conjunct of conjunctsOf(condition)) {
    const pair = equatedColumns(conjunct);
    if (!holdSameValues(pair)) continue;
    const merged = new Set(pair.flatMap(({ id }) => [...(classes.get(id) ?? [id])]));
    for (const id of merged) classes.set(id, merged);
  }
  const derived = [...classes].flatMap(([from, members]) =>
    [...members].filter((to) => to !== from).map((to) => renamed(known, new Map([[from, to]]))),
  );
  return derived.length === 0 ? known : withoutRepeats(allOf([known, ...derived]));
}

function holdSameValues([a, b]: readonly Scalar[]): boolean {
  return !!a && !!b && !isFloating(a.type) && (isIdentityCast(a.type, b.type) || isIdentityCast(b.type, a.type));
}

/** Without this, each join of a chain would double the predicate. */
function withoutRepeats(predicate: Predicate): Predicate {
  if (predicate.kind !== 'and') return predicate;
  const text = (part: Predicate): string =>
    JSON.stringify(part, (_, value) => (typeof value === 'bigint' ? `${value}` : value));
  return allOf([...new Map(predicate.parts.map((part) => [text(part), part])).values()]);
}

type Leaf = Exclude<Predicate, { readonly parts: readonly Predicate[] }>;

function withLeaves(predicate: Predicate, rewrite: (leaf: Leaf) => Predicate): Predicate {
  if (!('parts' in predicate)) return rewrite(predicate);
  return (predicate.kind === 'and' ? allOf : anyOf)(predicate.parts.map((part) => withLeaves(part, rewrite)));
}

/** What the predicate implies about the columns in `names`, under their new numbers. */
export function renamed(predicate: Predicate, names: ReadonlyMap<number, number>): Predicate {
  return withLeaves(predicate, (leaf) =>
    names.has(leaf.column) ? { ...leaf, column: names.get(leaf.column)! } : ALWAYS,
  );
}

function about(predicate: Predicate, scalars: readonly Scalar[]): Predicate {
  const ids = scalars.flatMap((scalar) => (scalar.kind === 'column' ? [[scalar.id, scalar.id] as const] : []));
  return ids.length === 0 ? ALWAYS : renamed(predicate, new Map(ids));
}
