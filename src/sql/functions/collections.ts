import { quoteText } from '../../engine/sql-text.ts';
import { mapOf } from '../../expr/cast-datum.ts';
import { commonType } from '../../expr/coercion.ts';
import { lambda, shareInLambdas, transformList, unlessNull } from '../../expr/share.ts';
import { type DataType, isNested, isText, type TypeOf, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import type { ScalarCall } from './call.ts';
import {
  ANY,
  BOOLEAN,
  INT,
  type Invocation,
  mismatch,
  only,
  parameterTypes,
  type Resolver,
  type ScalarFunction,
  type Signature,
  sharedType,
  TEXT,
  translate,
  typed,
} from './definition.ts';

type ArrayType = TypeOf<'ARRAY'>;
type MapType = TypeOf<'MAP'>;

const ARRAY = only((type) => type.kind === 'ARRAY');
const MAP = only((type) => type.kind === 'MAP');
const ORDERED = only((type) => type.kind === 'ARRAY' && !isNested(type.element) && type.element.kind !== 'VARIANT');

/** A function whose result has the type of its first argument, an array. */
function reshaping(signature: Signature, sql: (args: string[]) => string): Resolver {
  return (call) => {
    const parameters = parameterTypes(call, signature);
    return translate(call, parameters, { returns: parameters[0]!, sql });
  };
}

/** A function of an array and a value, both converted to a common element type. */
function withElement(
  returns: (array: DataType) => DataType,
  sql: (list: string, value: string) => string,
  nullIfValueIs = false,
): Resolver {
  return (call) => {
    const [given, value] = parameterTypes(call, { takes: [ARRAY, ANY] }) as [ArrayType, DataType];
    const element = commonType([given.element, value]);
    if (!element) throw mismatch(call);
    const array = types.array(element);
    const nullable = given.nullable || (nullIfValueIs && value.nullable);
    return translate(call, [array, element], { returns: returns(array), nullable, sql: ([list, x]) => sql(list!, x!) });
  };
}

/** A function of arrays or maps that are converted to their common type, which is also the result's. */
function combining(signature: Signature, sql: (collections: string[]) => string): Resolver {
  return (call) => {
    parameterTypes(call, signature);
    const type = sharedType(call);
    return translate(
      call,
      call.args.map(() => type),
      { returns: type, sql: (args) => unlessNull(args, sql(args)) },
    );
  };
}

const same = (type: DataType): DataType => type;

/** The first of equal elements stays. The engine's `list_position` finds NULL too. */
function distinctSql(list: string): string {
  return shareInLambdas(
    [list],
    (all) => `list_filter(${all}, ${lambda(2, (element, i) => `list_position(${all}, ${element}) = ${i}`)})`,
  );
}

function withoutSql(list: string, unwanted: string): string {
  return shareInLambdas(
    [list, unwanted],
    (all, others) => `list_filter(${all}, ${lambda(1, (element) => `list_position(${others}, ${element}) IS NULL`)})`,
  );
}

function sliceSql([list = '', start = '', end = `len(${list})`]: string[]): string {
  const position = (at: string): string => `CASE WHEN ${at} < 0 THEN len(${list}) + 1 + ${at} ELSE ${at} END`;
  const last = `CASE WHEN ${position(end)} = 0 THEN 1 ELSE greatest(${position(end)}, 0) END`;
  return unlessNull([start, end], `list_slice(${list}, greatest(${position(start)}, 1), ${last})`);
}

function sortSql([list, ascending = 'true', nullsFirst = ascending]: string[]): string {
  const sorted = (order: string): string =>
    `CASE ${nullsFirst} WHEN true THEN list_sort(${list}, '${order}', 'NULLS FIRST') WHEN false THEN list_sort(${list}, '${order}', 'NULLS LAST') END`;
  return `CASE ${ascending} WHEN true THEN ${sorted('ASC')} WHEN false THEN ${sorted('DESC')} END`;
}

function extreme(native: string): Resolver {
  return (call) => {
    const [type] = parameterTypes(call, { takes: [ORDERED] }) as [ArrayType];
    return translate(call, [type], { returns: type.element, nullable: true, sql: ([list]) => `${native}(${list})` });
  };
}

function ofMap(element: (map: MapType) => DataType, sql: (map: string) => string): Resolver {
  return (call) => {
    const [type] = parameterTypes(call, { takes: [MAP] }) as [MapType];
    return translate(call, [type], { returns: types.array(element(type)), sql: ([map]) => sql(map!) });
  };
}

function mapFromArrays(call: Invocation): ScalarCall {
  const parameters = parameterTypes(call, { takes: [ARRAY, ARRAY] }) as [ArrayType, ArrayType];
  return translate(call, parameters, {
    returns: types.map(parameters[0].element, parameters[1].element),
    fallible: true,
    evaluate(keys: Datum[], values: Datum[]) {
      if (keys.length !== values.length)
        throw invalid(`MAP_FROM_ARRAYS was given ${keys.length} keys but ${values.length} values`);
      return mapOf(keys.map((key, i) => [key, values[i]!]));
    },
  });
}

export const COLLECTIONS: readonly ScalarFunction[] = [
  {
    syntax: 'ARRAY_CONTAINS(array, a)',
    description: 'Whether the value, which may be NULL, is an element.',
    resolve: withElement(
      () => types.boolean,
      (list, x) => unlessNull([list], `list_position(${list}, ${x}) IS NOT NULL`),
    ),
  },
  {
    syntax: 'ARRAY_POSITION(array, a)',
    description: "The value's first position, from 1; 0 if it is absent.",
    resolve: withElement(
      () => types.int,
      (list, x) => unlessNull([list, x], `coalesce(list_position(${list}, ${x}), 0)`),
      true,
    ),
  },
  {
    syntax: 'ARRAY_APPEND(array, a)',
    description: 'Adds a value at the end.',
    resolve: withElement(same, (list, x) => unlessNull([list], `list_concat(${list}, [${x}])`)),
  },
  {
    syntax: 'ARRAY_PREPEND(array, a)',
    description: 'Adds a value at the start.',
    resolve: withElement(same, (list, x) => unlessNull([list], `list_concat([${x}], ${list})`)),
  },
  {
    syntax: 'ARRAY_REMOVE(array, a)',
    description: 'Removes every element that equals the value.',
    resolve: withElement(same, (list, x) => withoutSql(list, `[${x}]`)),
  },
  {
    syntax: 'ARRAY_DISTINCT(array)',
    description: 'Removes repeated elements, keeping the order.',
    resolve: reshaping({ takes: [ARRAY] }, ([list]) => distinctSql(list!)),
  },
  {
    syntax: 'ARRAY_REVERSE(array)',
    description: 'The elements in reverse order.',
    resolve: reshaping({ takes: [ARRAY] }, ([list]) => `list_slice(${list}, -1, 1, -1)`),
  },
  {
    syntax: 'ARRAY_SLICE(array, start [, end])',
    description: 'The elements from `start` to `end`, both included. Negative positions count from the end.',
    resolve: reshaping({ takes: [ARRAY, INT, INT], optional: 1 }, sliceSql),
  },
  {
    syntax: 'ARRAY_SORT(array [, ascending [, nulls_first]])',
    description: 'The elements in order. By default NULL is the lowest.',
    resolve: reshaping({ takes: [ORDERED, BOOLEAN, BOOLEAN], optional: 2 }, sortSql),
  },
  {
    syntax: 'ARRAY_CONCAT(array, …)',
    description: 'Joins arrays.',
    resolve: combining({ takes: [ARRAY], repeats: true }, (lists) => `list_concat(${lists.join(', ')})`),
  },
  {
    syntax: 'ARRAY_UNION(array, other)',
    description: 'The distinct elements of both.',
    resolve: combining({ takes: [ARRAY, ARRAY] }, (lists) => distinctSql(`list_concat(${lists.join(', ')})`)),
  },
  {
    syntax: 'ARRAY_EXCEPT(array, other)',
    description: 'The distinct elements that `other` lacks.',
    resolve: combining({ takes: [ARRAY, ARRAY] }, ([list, other]) => distinctSql(withoutSql(list!, other!))),
  },
  {
    syntax: 'ARRAY_INTERSECT(array, other)',
    description: 'The distinct elements that `other` has too.',
    resolve: combining({ takes: [ARRAY, ARRAY] }, ([list, other]) =>
      distinctSql(withoutSql(list!, withoutSql(list!, other!))),
    ),
  },
  { syntax: 'ARRAY_MAX(array)', description: 'The greatest element that is not NULL.', resolve: extreme('list_max') },
  { syntax: 'ARRAY_MIN(array)', description: 'The least element that is not NULL.', resolve: extreme('list_min') },
  {
    syntax: 'ARRAY_JOIN(array, separator [, for_null])',
    description: 'Joins an array of text. NULL elements are left out, or replaced.',
    resolve: typed({
      takes: [only((type) => type.kind === 'ARRAY' && isText(type.element)), TEXT, TEXT],
      optional: 1,
      returns: types.string,
      nullable: true,
      evaluate: (texts: (string | null)[], separator: string, filler?: string) =>
        texts.flatMap((text) => text ?? filler ?? []).join(separator),
      sql: ([list, , filler], script, { args }) =>
        filler === undefined && typeof args[1]!.constant === 'string'
          ? unlessNull([list!], `coalesce(list_aggregate(${list}, 'string_agg', ${quoteText(args[1]!.constant)}), '')`)
          : script(),
    }),
  },
  {
    syntax: 'MAP_KEYS(map)',
    description: 'The keys as an array.',
    resolve: ofMap(
      ({ key }) => key,
      (map) => `map_keys(${map})`,
    ),
  },
  {
    syntax: 'MAP_VALUES(map)',
    description: 'The values as an array.',
    resolve: ofMap(
      ({ value }) => value,
      (map) => `map_values(${map})`,
    ),
  },
  {
    syntax: 'MAP_ENTRIES(map)',
    description: 'The entries as an array of rows, with the fields `key` and `value`.',
    resolve: ofMap(
      ({ key, value }) =>
        types.row([
          { name: 'key', type: key },
          { name: 'value', type: value },
        ]),
      (map) =>
        transformList(
          `map_entries(${map})`,
          (entry) => `{f0: struct_extract(${entry}, 'key'), f1: struct_extract(${entry}, 'value')}`,
        ),
    ),
  },
  {
    syntax: 'MAP_FROM_ARRAYS(keys, values)',
    description: 'A map from two arrays of one length.',
    resolve: mapFromArrays,
  },
  {
    syntax: 'MAP_UNION(map, …)',
    description: "All the maps' entries. Of equal keys the last wins.",
    resolve: combining({ takes: [MAP], repeats: true }, (maps) =>
      maps.reduce((all, map) => `map_concat(${all}, ${map})`),
    ),
  },
];
