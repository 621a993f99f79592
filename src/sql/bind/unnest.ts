import { type DataType, typeName, types, withNullable } from '../../types/data-type.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import type { FromOf } from '../parse/ast.ts';
import { fieldOf } from '../plan/intrinsics.ts';
import { extend, type Plan } from '../plan/plan.ts';
import type { Binder } from './binder.ts';
import { bindExpression } from './expression.ts';
import { aliased, type BoundFrom, namingLoneColumn } from './from.ts';
import type { Scope } from './scope.ts';

/** The plan has the input's columns too, and the names are those of the new ones. `outer` keeps rows without elements. */
export function bindUnnest(
  item: FromOf<'unnest'>,
  input: Plan,
  outer: boolean,
  binder: Binder,
  scope: Scope,
): BoundFrom {
  if (item.operands.length > 1)
    throw unsupported('UNNEST of several collections', {
      position: item.at,
      remedy: 'write one UNNEST … WITH ORDINALITY for each, and match their positions',
    });
  const collection = bindExpression(item.operands[0]!, { binder, scope, clause: 'UNNEST' });
  const type = binder.within(item.at, () => elementType(collection.type));
  const element = binder.column('EXPR$0', withNullable(type, type.nullable || outer));
  const ordinal = item.ordinality ? binder.column('ORDINALITY', withNullable(types.int, outer)) : undefined;
  const fields = type.kind === 'ROW' ? type.fields.map(({ name }, i) => binder.define(name, fieldOf(element, i))) : [];
  const bound = {
    plan: extend({ kind: 'unnest', input, collection, element, ordinal, outer }, fields),
    columns: [...(type.kind === 'ROW' ? fields.map(({ column }) => column) : [element]), ...(ordinal ? [ordinal] : [])],
  };
  return aliased(bound, namingLoneColumn(item.alias, bound));
}

function elementType(type: DataType): DataType {
  if (type.kind === 'ARRAY' || type.kind === 'MULTISET') return type.element;
  if (type.kind !== 'MAP') throw invalid(`UNNEST needs an ARRAY, a MAP or a MULTISET, not ${typeName(type)}`);
  return withNullable(
    types.row([
      { name: 'KEY', type: type.key },
      { name: 'VALUE', type: type.value },
    ]),
    false,
  );
}
