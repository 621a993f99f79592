// Lets scans give the parts of a VARIANT that a query names, in place of the whole.

import { unlessNull } from '../../expr/share.ts';
import { bareTypeName, type DataType, isNested, isVariant, types, type VariantPart } from '../../types/data-type.ts';
import { quoteString } from '../../types/scalar-text.ts';
import type { VariantPath } from '../../types/variant/encoding.ts';
import { type Call, type Column, outputsOf, type Plan, type PlanOf, passing, project, type Scalar } from './plan.ts';
import { pruneColumns } from './prune-columns.ts';
import { inputsOf, mapInputs, mapScalars, mapSubqueries, operatorsOf } from './traverse.ts';

/** Past the ids of binding, and short of the spare ones for the engine. */
const FIRST_ID = 5e8;

/** What is wanted of a column of variants. */
interface Demand extends VariantPart {
  readonly column: Column;
  readonly type: DataType;
}

interface Supply {
  readonly plan: Plan;
  readonly column: Column;
}

/** It must run after predicates are pushed, as the parts have no statistics. */
export function pruneVariants(root: Plan): Plan {
  const offersParts = (plan: Plan): boolean =>
    plan.kind === 'scan' && !!plan.source.withPart && plan.fields.some(({ column }) => isVariant(column.type));
  return operatorsOf(root).some(offersParts) ? pruneColumns(new Pruning().whole(root)) : root;
}

function accessOf(value: Scalar): { column: Column; path: VariantPath } | undefined {
  if (value.kind === 'column') return isVariant(value.type) ? { column: value, path: [] } : undefined;
  if (value.kind !== 'call' || !value.path) return undefined;
  const outer = accessOf(value.args[0]!);
  return outer && { ...outer, path: [...outer.path, ...value.path] };
}

class Pruning {
  private nextId = FIRST_ID;

  /** With the same outputs. */
  whole(plan: Plan): Plan {
    const rewritten = this.rewrite(plan);
    const outputs = outputsOf(plan);
    return outputsOf(rewritten).length === outputs.length ? rewritten : project(rewritten, outputs.map(passing));
  }

  private rewrite(operator: Plan): Plan {
    let supplied = operator;
    const ask = (demand: Demand): Column | undefined => {
      const supply = this.fromInputs(supplied, demand);
      supplied = supply?.plan ?? supplied;
      return supply?.column;
    };
    const asking = mapScalars(operator, (scalar) =>
      replaced(
        mapSubqueries(scalar, (plan) => this.whole(plan)),
        ask,
      ),
    );
    return mapInputs(asking, (_, i) => this.rewrite(inputsOf(supplied)[i]!));
  }

  /** The operator with an input that also gives the part. */
  private fromInputs(plan: Plan, demand: Demand): Supply | undefined {
    const inputs = inputsOf(plan);
    const index = inputs.findIndex((input) => outputsOf(input).some(({ id }) => id === demand.column.id));
    const supply = index < 0 ? undefined : this.from(inputs[index]!, demand);
    return supply && { ...supply, plan: mapInputs(plan, (input, i) => (i === index ? supply.plan : input)) };
  }

  /** The operator with the part among its outputs, if a scan can give it. */
  private from(plan: Plan, demand: Demand): Supply | undefined {
    switch (plan.kind) {
      case 'scan':
        return this.fromScan(plan, demand);
      case 'project': {
        const access = accessOf(plan.bindings.find(({ column }) => column.id === demand.column.id)!.value);
        const supply =
          access && this.from(plan.input, { ...demand, ...access, path: [...access.path, ...demand.path] });
        if (!supply) return undefined;
        const others = plan.bindings.filter(({ column }) => column.id !== supply.column.id);
        return { ...supply, plan: project(supply.plan, [...others, passing(supply.column)]) };
      }
      case 'filter':
      case 'sort':
      case 'join':
      case 'unnest':
      case 'over':
      case 'timeWindow':
        return this.fromInputs(plan, demand);
      default:
        return undefined;
    }
  }

  private fromScan(plan: PlanOf<'scan'>, { column: whole, type, path, besides }: Demand): Supply | undefined {
    const { source, fields } = plan;
    const field = fields.find(({ column }) => column.id === whole.id)?.field;
    if (field === undefined || !source.withPart || source.fields[field]!.part) return undefined;
    // A whole variant that is not cast gains nothing.
    if (path.length === 0 && isVariant(type) && !besides) return undefined;
    const steps = path.map((step) => `[${typeof step === 'string' ? quoteString(step) : step}]`).join('');
    const reading = besides ? ` if not ${bareTypeName(besides)}` : isVariant(type) ? '' : ` as ${bareTypeName(type)}`;
    const part = {
      ...source.fields[field]!,
      name: source.fields[field]!.name + steps + reading,
      type,
      part: { path, besides },
    };
    const known = fields.find((each) => source.fields[each.field]!.part && each.column.name === part.name);
    if (known) return { plan, column: known.column };
    const column: Column = { kind: 'column', id: this.nextId++, name: part.name, type };
    const wider = {
      ...plan,
      source: source.withPart(part),
      fields: [...fields, { field: source.fields.length, column }],
    };
    return { plan: wider, column };
  }
}

function replaced(value: Scalar, ask: (demand: Demand) => Column | undefined): Scalar {
  if (value.kind === 'column' || value.kind === 'literal') return value;
  const access = accessOf(value);
  const part = access ? ask({ ...access, type: types.variant }) : value.kind === 'call' && castOfParts(value, ask);
  if (part) return part;
  const args = value.args.map((arg) => replaced(arg, ask));
  return args.every((arg, i) => arg === value.args[i]) ? value : { ...value, args };
}

/** The cast itself stays here, for the values that no typed column has: it may fail, and must not for rows that go. */
function castOfParts(cast: Call, ask: (demand: Demand) => Column | undefined): Scalar | undefined {
  const access = /^(TRY_)?CAST$/.test(cast.name) && !isNested(cast.type) ? accessOf(cast.args[0]!) : undefined;
  const type = { ...cast.type, nullable: true };
  const typed = access && ask({ ...access, type });
  const rest = typed && ask({ ...access, type: types.variant, besides: type });
  if (!rest) return undefined;
  return {
    kind: 'call',
    name: 'COALESCE',
    type: cast.type,
    args: [typed, { ...cast, args: [rest], emit: ([sql]) => unlessNull([sql!], cast.emit([sql!])) }],
    emit: (args) => `coalesce(${args.join(', ')})`,
  };
}
