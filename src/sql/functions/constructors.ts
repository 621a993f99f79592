// Making arrays, maps and rows, and reaching into them.

import { member } from '../../engine/relation.ts';
import { raise } from '../../engine/sql-text.ts';
import { mapOf } from '../../expr/cast-datum.ts';
import { canCast } from '../../expr/cast-rules.ts';
import { comparisonType } from '../../expr/coercion.ts';
import { type DataType, entryTypes, isText, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import type { ScalarCall } from './call.ts';
import {
  ANY,
  BIGINT,
  type Invocation,
  integerConstant,
  mismatch,
  only,
  parameterTypes,
  type ScalarFunction,
  sharedType,
  textConstant,
  translate,
  typed,
} from './definition.ts';
import { variantItem } from './variants.ts';

function checkTyped(call: Invocation, type: DataType): DataType {
  if (type.kind === 'NULL') throw invalid(`${call.name} needs to know the type of its NULL; write CAST(NULL AS type)`);
  return type;
}

function array(call: Invocation): ScalarCall {
  const element = checkTyped(call, sharedType(call));
  return translate(
    call,
    call.args.map(() => element),
    {
      returns: types.array(element),
      nullable: false,
      takesNulls: true,
      evaluate: (...elements: Datum[]) => elements,
      sql: (elements) => `[${elements.join(', ')}]`,
    },
  );
}

const alternate = <T>(items: readonly T[], start: number): T[] => items.filter((_, i) => i % 2 === start);

function map(call: Invocation): ScalarCall {
  if (call.args.length % 2 !== 0) throw mismatch(call);
  const sides = [0, 1].map((side) => checkTyped(call, sharedType(call, alternate(call.args, side))));
  const keys = alternate(call.args, 0);
  const distinctKeys =
    keys.every((key) => textConstant(key) !== undefined) && new Set(keys.map(textConstant)).size === keys.length;
  return translate(
    call,
    call.args.map((_, i) => sides[i % 2]!),
    {
      returns: types.map(sides[0]!, sides[1]!),
      nullable: false,
      takesNulls: true,
      evaluate: (...values: Datum[]) => mapOf(alternate(values, 0).map((key, i) => [key, values[2 * i + 1]!])),
      sql: (args, script) =>
        distinctKeys ? `map([${alternate(args, 0).join(', ')}], [${alternate(args, 1).join(', ')}])` : script(),
    },
  );
}

function row(call: Invocation): ScalarCall {
  const parameters = parameterTypes(call, { takes: [ANY], repeats: true });
  return translate(call, parameters, {
    returns: types.row(parameters.map((type, i) => ({ name: `EXPR$${i}`, type }))),
    nullable: false,
    takesNulls: true,
    evaluate: (...values: Datum[]) => values,
    sql: (values) => `{${values.map((value, i) => `${member(i)}: ${value}`).join(', ')}}`,
  });
}

function item(call: Invocation): ScalarCall {
  const [collection, key] = parameterTypes(call, { takes: [ANY, ANY] }) as [DataType, DataType];
  if (collection.kind === 'VARIANT') return variantItem(call);
  const index = integerConstant(call.args[1]);
  if (collection.kind === 'ARRAY' && BIGINT(key)) {
    if (index !== undefined && index < 1)
      throw invalid(`an array's elements count from 1, so there is none at ${index}`);
    return translate(call, [collection, types.bigint], {
      returns: collection.element,
      nullable: true,
      sql: ([list, at]) => `list_extract(${list}, ${index ? at : `greatest(${at}, 0)`})`,
    });
  }
  if (collection.kind === 'ROW') {
    const at =
      index === undefined
        ? collection.fields.findIndex((field) => field.name === textConstant(call.args[1]))
        : index - 1;
    const field = collection.fields[at];
    if (!field) throw mismatch(call);
    return translate(call, [collection, key], {
      returns: field.type,
      nullable: true,
      sql: ([value]) => `struct_extract(${value}, '${member(at)}')`,
    });
  }
  if (collection.kind !== 'MAP' && collection.kind !== 'MULTISET') throw mismatch(call);
  const [keyType, valueType] = entryTypes(collection);
  if (!comparisonType(keyType, key) || !canCast(key, keyType)) throw mismatch(call);
  return translate(call, [collection, isText(keyType) ? types.string : keyType], {
    returns: valueType,
    nullable: true,
    sql: ([entries, wanted]) => `map_extract_value(${entries}, ${wanted})`,
  });
}

export const CONSTRUCTORS: readonly ScalarFunction[] = [
  { syntax: 'ARRAY[a, …]', description: 'An array of the values, in their common type.', resolve: array },
  { syntax: 'MAP[key, value, …]', description: 'A map. Of equal keys the last wins.', resolve: map },
  { syntax: 'ROW(a, …)', description: 'A row of the values.', resolve: row },
  {
    syntax: 'array[index], map[key], variant[key or index]',
    names: ['ITEM'],
    description: "An element, counting from 1 (in a VARIANT from 0), or a key's value; NULL if there is none.",
    resolve: item,
  },
  {
    syntax: 'CARDINALITY(collection)',
    description: "The number of an array's elements or a map's entries.",
    resolve: typed({
      takes: [only((type) => type.kind === 'ARRAY' || type.kind === 'MAP' || type.kind === 'MULTISET')],
      returns: types.int,
      sql: ([x], _, { args }) => `CAST(${args[0]!.type.kind === 'ARRAY' ? 'len' : 'cardinality'}(${x}) AS INTEGER)`,
    }),
  },
  {
    syntax: 'ELEMENT(array)',
    description: 'The only element; NULL if there is none, and an error if there are several.',
    resolve(call) {
      const [type] = parameterTypes(call, { takes: [ANY] }) as [DataType];
      if (type.kind !== 'ARRAY') throw mismatch(call);
      const failure = raise("'ELEMENT was given an array of more than one element'");
      return translate(call, [type], {
        returns: type.element,
        nullable: true,
        sql: ([list]) => `CASE WHEN len(${list}) > 1 THEN ${failure} ELSE list_extract(${list}, 1) END`,
      });
    },
  },
];
