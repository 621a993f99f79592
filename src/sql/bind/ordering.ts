import { isInteger } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import type { Expression, SortItem } from '../parse/ast.ts';
import type { Binding, Column, Scalar, SortKey } from '../plan/plan.ts';
import { bindExpression, type Site } from './expression.ts';
import type { Fingerprints } from './fingerprints.ts';
import { isVariantValue, unordered } from './variants.ts';

/** One column of a SELECT list. */
export interface Output extends Binding {
  /** Its name before that was made unique. */
  readonly written: string;
  fingerprint(): number;
}

/** Unless the query says otherwise, NULL is the lowest value. */
export function sortKey({ descending, nulls }: SortItem, value: Scalar): SortKey {
  if (isVariantValue(value)) throw unordered();
  return { value, descending, nullsFirst: nulls ? nulls === 'first' : !descending };
}

/** `extras` are the keys that are not selected. Under DISTINCT they are computed from the outputs, else beside them. */
export function bindOrdering(
  items: readonly SortItem[],
  outputs: readonly Output[],
  distinct: boolean,
  site: Site,
  fingerprints: Fingerprints,
): { keys: SortKey[]; extras: Binding[] } {
  const extras: Binding[] = [];
  const selected = (expression: Expression): Output | undefined =>
    byName(expression, outputs) ?? outputs.find((output) => output.fingerprint() === fingerprints.of(expression));
  const unselected = (column: Column): never => {
    throw invalid(`under SELECT DISTINCT, ORDER BY can use only what is selected, and '${column.name}' is not`);
  };
  const keySite: Site = distinct
    ? {
        ...site,
        clause: 'the ORDER BY of SELECT DISTINCT',
        scope: { ...site.scope, regroup: unselected },
        intercept: (expression) => selected(expression)?.column,
      }
    : {
        ...site,
        clause: 'ORDER BY',
        intercept: (expression, here) => byName(expression, outputs)?.value ?? site.intercept?.(expression, here),
      };
  const keys = items.map((item) => {
    const output = byPosition(item.expression, outputs) ?? selected(item.expression);
    if (output) return sortKey(item, output.column);
    extras.push(site.binder.define('key', bindExpression(item.expression, keySite)));
    return sortKey(item, extras.at(-1)!.column);
  });
  return { keys, extras };
}

function byPosition(expression: Expression, outputs: readonly Output[]): Output | undefined {
  if (expression.kind !== 'literal' || !isInteger(expression.type)) return undefined;
  const output = outputs[Number(expression.value) - 1];
  if (output) return output;
  throw invalid(`ORDER BY ${expression.value} is out of range; columns are numbered from 1 to ${outputs.length}`, {
    position: expression.at,
  });
}

function byName(expression: Expression, outputs: readonly Output[]): Output | undefined {
  if (expression.kind !== 'name' || expression.parts.length > 1) return undefined;
  const [name] = expression.parts;
  const [output, ...others] = outputs.filter(({ written }) => written === name);
  if (others.some((other) => other.fingerprint() !== output!.fingerprint())) {
    throw invalid(`column '${name}' is ambiguous; the query selects two of that name`, { position: expression.at });
  }
  return output ?? outputs.find(({ column }) => column.name === name);
}
