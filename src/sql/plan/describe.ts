// A plan as EXPLAIN shows it.

import { castDatum } from '../../expr/cast-datum.ts';
import { isNumeric, typeName, types, withNullable } from '../../types/data-type.ts';
import { quoteString } from '../../types/scalar-text.ts';
import type { Aggregation, Column, Literal, Plan, PlanOf, Scalar, SortKey, WindowedAggregation } from './plan.ts';
import { inputsOf, subqueriesOf } from './traverse.ts';

const MOST_ITEMS = 20;

export function describePlan(root: Plan, summaryOf: (scan: PlanOf<'scan'>) => string | undefined): string {
  return describeTree(root, (plan) => {
    const summary = plan.kind === 'scan' ? summaryOf(plan) : undefined;
    return {
      lines: [operatorText(plan) + (summary ? `: ${summary}` : '')],
      children: [
        ...inputsOf(plan).map((child) => ({ child, label: '' })),
        ...subqueriesOf(plan).map((child) => ({ child, label: 'Subquery: ' })),
      ],
    };
  });
}

/** A node's further lines are shown as a chain below its first. */
export function describeTree<Node>(
  root: Node,
  describe: (node: Node) => { lines: readonly string[]; children: readonly { child: Node; label: string }[] },
): string {
  const text: string[] = [];
  const visit = (node: Node, lead: string, start: string): void => {
    const { lines, children } = describe(node);
    text.push(...lines.map((line, i) => (i === 0 ? lead : `${start}${'   '.repeat(i - 1)}+- `) + line));
    const indent = start + '   '.repeat(lines.length - 1);
    children.forEach(({ child, label }, i) => {
      const last = i === children.length - 1;
      visit(child, `${indent}${last ? '+-' : ':-'} ${label}`, `${indent}${last ? ' ' : ':'}  `);
    });
  };
  visit(root, '', '');
  return text.join('\n');
}

export function operatorText(plan: Plan): string {
  switch (plan.kind) {
    case 'scan':
      return `Scan ${plan.table} [${scalarsText(plan.fields.map(({ column }) => column))}]`;
    case 'values':
      return `Values [${scalarsText(plan.columns)}], ${plan.rows.length} ${plan.rows.length === 1 ? 'row' : 'rows'}`;
    case 'settle':
      return `Apply changes by [${scalarsText(plan.identity)}]`;
    case 'filter':
      return `Filter ${scalarText(plan.condition)}`;
    case 'project':
      return `Project [${listed(plan.bindings, ({ column, value }) => named(scalarText(value), nameText(column)))}]`;
    case 'join':
      return `Join ${plan.type}${plan.lateral ? ' lateral' : ''}${plan.condition ? ` on ${scalarText(plan.condition)}` : ''}`;
    case 'watermark':
      return `Watermark for ${plan.time.name} as ${scalarText(plan.watermark)}`;
    case 'unnest':
      return `Unnest ${plan.outer ? 'outer ' : ''}${scalarText(plan.collection)}`;
    case 'aggregate': {
      const keys = plan.sets ? listed(plan.sets, (set) => `(${scalarsText(set)})`) : scalarsText(plan.keys);
      return `Aggregate [${listed(plan.calls, aggregationText)}]${keys && ` by [${keys}]`}`;
    }
    case 'over':
      return `Over [${listed(plan.calls, windowedText)}]`;
    case 'timeWindow': {
      const { windows } = plan;
      const lengths =
        windows.kind === 'session' ? `gap ${windows.gap}` : `size ${windows.size} ms, step ${windows.step}`;
      return `Window ${windows.kind} on ${plan.time.name}, ${lengths} ms`;
    }
    case 'sort': {
      const order = plan.keys.length > 0 ? `Sort [${sortKeys(plan.keys)}]` : 'Take';
      return `${order}${plan.offset ? ` offset ${plan.offset}` : ''}${plan.limit === undefined ? '' : ` limit ${plan.limit}`}`;
    }
    case 'setOperation':
      return `${plan.operator[0]}${plan.operator.slice(1).toLowerCase()}${plan.all ? ' all' : ''}`;
  }
}

function listed<Item>(items: readonly Item[], text: (item: Item) => string, separator = ', '): string {
  const rest = items.length > MOST_ITEMS ? [`… ${items.length - MOST_ITEMS} more`] : [];
  return [...items.slice(0, MOST_ITEMS).map(text), ...rest].join(separator);
}

const nameText = ({ name, id }: Column): string => name || `$${id}`;
const named = (text: string, name: string): string => (text === name ? text : `${text} AS ${name}`);
export const scalarsText = (all: readonly Scalar[]): string => listed(all, scalarText);
const sortKeys = (keys: readonly SortKey[]): string =>
  listed(keys, ({ value, descending }) => scalarText(value) + (descending ? ' DESC' : ''));

function aggregationText({ name, args, filter }: Aggregation): string {
  return `${name}(${scalarsText(args)})${filter ? ` FILTER ${scalarText(filter)}` : ''}`;
}

function windowedText(call: WindowedAggregation): string {
  return `${aggregationText(call)} by [${scalarsText(call.over.partitionBy)}] ordered [${sortKeys(call.over.orderBy)}]`;
}

export function scalarText(scalar: Scalar): string {
  if (scalar.kind === 'column') return nameText(scalar);
  if (scalar.kind === 'literal') return literalText(scalar);
  const { args } = scalar;
  if (scalar.kind === 'subquery') {
    const { test } = scalar;
    if (typeof test === 'string') return test === 'exists' ? 'EXISTS (subquery)' : '(subquery)';
    return `(${scalarsText(args)} ${test.operator} ${test.all ? 'ALL' : 'SOME'} (subquery))`;
  }
  const { name } = scalar;
  if (name.startsWith('FIELD ')) return `${scalarsText(args)}.${name.slice(6)}`;
  if (name.endsWith('CAST')) return `${name}(${scalarsText(args)} AS ${typeName(withNullable(scalar.type, true))})`;
  if (name.startsWith('IS ') && args.length === 1) return `(${scalarsText(args)} ${name})`;
  const infix = args.length > 1 && /^(\W+|AND|OR|IS .*FROM)$/.test(name);
  return infix ? `(${listed(args, scalarText, ` ${name} `)})` : `${name}(${scalarsText(args)})`;
}

function literalText({ constant, type }: Literal): string {
  if (constant === null) return 'NULL';
  if (constant instanceof Uint8Array) return `x'${Buffer.from(constant).toString('hex')}'`;
  const text = castDatum(constant, type, types.string, { timeZone: 'UTC' }) as string;
  return isNumeric(type) || type.kind === 'BOOLEAN' ? text : quoteString(text);
}
