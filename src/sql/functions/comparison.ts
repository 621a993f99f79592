import { engineCast } from '../../expr/cast.ts';
import { exactDatum, fitsEngine, tryCastDatum } from '../../expr/cast-datum.ts';
import { comparisonType } from '../../expr/coercion.ts';
import type { Comparison } from '../../expr/predicate.ts';
import { share } from '../../expr/share.ts';
import {
  type DataType,
  isFloating,
  isNested,
  isNumeric,
  isText,
  isTimestamp,
  types,
  withNullable,
} from '../../types/data-type.ts';
import type { Argument, ScalarCall } from './call.ts';
import {
  ANY,
  anyNullable,
  convertArgument,
  type Invocation,
  mismatch,
  type ScalarFunction,
  translate,
  typed,
} from './definition.ts';

/** The type in which all the arguments are compared. A column keeps its own if it can, so that scans can filter by it. */
function comparedType(call: Invocation, args: readonly Argument[] = call.args): DataType {
  const variables = args.filter((arg) => arg.constant === undefined);
  const own = variables.length === 1 ? variables[0]!.type : undefined;
  let type: DataType | undefined = types.null;
  for (const arg of [...variables, ...args]) type = type && comparisonType(type, arg.type);
  if (!type) throw mismatch(call);
  const constants = args.filter((arg) => arg.constant !== undefined && arg.constant !== null);
  const fitsOwn = (arg: Argument): boolean => exactDatum(arg.constant!, arg.type, own!, call.context) !== undefined;
  if (own && !('length' in type) && constants.every(fitsOwn) && own.kind !== 'NULL') return own;
  if (!isTimestamp(type)) return type;
  // A bound such as the year 9999 has no value in nanoseconds, and is too far away for them to matter.
  const fits = constants.every((arg) => fitsEngine(tryCastDatum(arg.constant!, arg.type, type, call.context), type));
  return fits ? type : { ...type, precision: 6 };
}

/** An operand of a comparison. */
interface Side {
  readonly sql: string;
  readonly arg: Argument;
}

const mayBeNan = ({ arg }: Side): boolean =>
  isFloating(arg.type) && (arg.constant === undefined || Number.isNaN(arg.constant));

/** The engine takes NaN for the greatest number. In Flink it is not less than, equal to or greater than anything. */
function compareSql(left: Side, operator: Comparison, right: Side, type: DataType): string {
  if (isNested(type) && (operator === '=' || operator === '<>'))
    return `(${comparableSql(left.sql, type)} ${operator} ${comparableSql(right.sql, type)})`;
  const plain = `${left.sql} ${operator} ${right.sql}`;
  const [high, low] = operator === '<' || operator === '<=' ? [right, left] : [left, right];
  // Against a decimal, Flink too takes NaN for the greatest.
  if (!mayBeNan(high) || low.arg.type.kind === 'DECIMAL' || ((operator === '=' || operator === '<>') && !mayBeNan(low)))
    return `(${plain})`;
  const orNull = low.arg.type.nullable ? ` OR ${low.sql} IS NULL` : '';
  const isNumber = `(${high.sql} <> ${engineCast("'nan'", type)}${orNull})`;
  return operator === '<>' ? `(${plain} OR NOT ${isNumber})` : `(${plain} AND ${isNumber})`;
}

/** Maps are equal whatever the order of their entries. */
function comparableSql(sql: string, type: DataType): string {
  return type.kind === 'MAP' || type.kind === 'MULTISET' ? `list_sort(map_entries(${sql}))` : sql;
}

/** A test of the arguments, all converted to one type. `compare` compares two of them by position. */
function comparing(
  call: Invocation,
  count: number,
  test: (compare: (left: number, operator: Comparison, right: number) => string, operands: string[]) => string,
  nullable = anyNullable(call.args),
): ScalarCall {
  if (call.args.length !== count) throw mismatch(call);
  const type = comparedType(call);
  return translate(
    call,
    call.args.map(() => type),
    {
      returns: types.boolean,
      nullable,
      sql(operands) {
        const side = (index: number): Side => ({ sql: operands[index]!, arg: call.args[index]! });
        return test((left, operator, right) => compareSql(side(left), operator, side(right), type), operands);
      },
    },
  );
}

export function comparison(operator: Comparison, call: Invocation): ScalarCall {
  // Flink orders text against a number by reading it as one, but will not test the two for equality.
  const mixed = call.args.some((arg) => isText(arg.type)) && call.args.some((arg) => isNumeric(arg.type));
  if (mixed && (operator === '=' || operator === '<>')) throw mismatch(call);
  return comparing(call, 2, (compare) => compare(0, operator, 1));
}

function distinctFrom(call: Invocation): ScalarCall {
  const negated = call.name === 'IS NOT DISTINCT FROM';
  const irregular = call.args.some(({ type }) => isFloating(type) || type.kind === 'MAP' || type.kind === 'MULTISET');
  return comparing(
    call,
    2,
    (compare, [a, b]) => {
      if (!irregular) return `(${a} ${call.name} ${b})`;
      return `(${negated ? '' : 'NOT '}coalesce(${compare(0, '=', 1)}, ${a} IS NULL AND ${b} IS NULL))`;
    },
    false,
  );
}

function among(call: Invocation): ScalarCall {
  if (call.args.length < 2) throw mismatch(call);
  const type = comparedType(call);
  return {
    type: withNullable(types.boolean, anyNullable(call.args)),
    emit(given) {
      const [value, ...list] = call.args.map((arg, i) =>
        comparableSql(convertArgument(given[i]!, arg, type, call.context), type),
      );
      // The engine expands a short list to one comparison for each member.
      return share([value!], (x) => {
        const listed = `(${x} IN (${list.join(', ')}))`;
        const nanListed = call.args.slice(1).some((arg) => mayBeNan({ sql: '', arg }));
        return nanListed ? `(${listed} AND NOT isnan(${x}))` : listed;
      });
    },
  };
}

function nullTest(call: Invocation): ScalarCall {
  return typed({ takes: [ANY], returns: types.boolean, nullable: false, sql: ([x]) => `(${x} ${call.name})` })(call);
}

export const COMPARISON: readonly ScalarFunction[] = [
  {
    syntax: 'a = b, a <> b',
    names: ['=', '<>'],
    description: 'Whether two values are equal, or differ. NULL if either is NULL.',
    resolve: (call) => comparison(call.name as Comparison, call),
  },
  {
    syntax: 'a < b, a <= b, a > b, a >= b',
    names: ['<', '<=', '>', '>='],
    description: 'Compares by order; text goes by its UTF-8 bytes. NULL if either is NULL.',
    resolve: (call) => comparison(call.name as Comparison, call),
  },
  {
    syntax: 'a IS [NOT] NULL',
    names: ['IS NULL', 'IS NOT NULL'],
    description: 'Whether a value is NULL.',
    resolve: nullTest,
  },
  {
    syntax: 'a IS [NOT] DISTINCT FROM b',
    names: ['IS DISTINCT FROM', 'IS NOT DISTINCT FROM'],
    description: 'Whether two values differ, where NULL equals NULL.',
    resolve: distinctFrom,
  },
  {
    syntax: 'a [NOT] BETWEEN [SYMMETRIC] low AND high',
    names: ['BETWEEN', 'BETWEEN SYMMETRIC'],
    description: 'Whether `low <= a AND a <= high`. With SYMMETRIC the bounds may come in either order.',
    resolve: (call) =>
      comparing(call, 3, (compare) => {
        const between = (low: number, high: number): string =>
          `(${compare(0, '>=', low)} AND ${compare(0, '<=', high)})`;
        return call.name === 'BETWEEN' ? between(1, 2) : `(${between(1, 2)} OR ${between(2, 1)})`;
      }),
  },
  {
    syntax: 'a [NOT] IN (b, …)',
    names: ['IN'],
    description: 'Whether `a` equals one of the values. NULL if it equals none and any of them, or `a`, is NULL.',
    resolve: among,
  },
];
