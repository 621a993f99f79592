import { literal, quoteText, raise } from '../../engine/sql-text.ts';
import { castSql, engineCast } from '../../expr/cast.ts';
import { asDecimal, decimalType, MAX_PRECISION, wrapIntegerSql } from '../../expr/numbers.ts';
import {
  type DataType,
  isFloating,
  isInteger,
  isNested,
  isNumeric,
  types,
  withNullable,
} from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import { arithmetic } from './arithmetic.ts';
import type { AggregateCall, AggregateClauses, AggregateUse, Primitive } from './call.ts';
import { decimalResultType } from './decimal-arithmetic.ts';
import type { Operator } from './decimal-sql.ts';
import {
  ANY,
  convertArgument,
  type Documented,
  type Invocation,
  only,
  parameterTypes,
  type Signature,
  TEXT,
  textConstant,
} from './definition.ts';

export interface AggregateInvocation extends Invocation {
  readonly use: AggregateUse;
}

export interface AggregateFunction extends Documented {
  readonly needsWindow?: boolean;
  resolve(call: AggregateInvocation): AggregateCall;
}

/** One of the engine's aggregates, with the query's DISTINCT, FILTER and OVER. `also` narrows its rows further. */
export type Fold = (name: string, args: string, also?: string, type?: DataType) => string;

interface Aggregation extends Signature {
  returns(parameters: DataType[]): DataType;
  /** By default the result is NULL for no rows, or only NULLs. */
  readonly nullable?: boolean;
  sql(args: string[], fold: Fold, parameters: DataType[], clauses: AggregateClauses): string;
}

export function aggregate(call: AggregateInvocation, aggregation: Aggregation): AggregateCall {
  const parameters = parameterTypes(call, aggregation);
  const nullable = aggregation.nullable ?? (!call.use.neverEmpty || call.args[0]!.type.nullable);
  return {
    type: withNullable(aggregation.returns(parameters), nullable),
    emit(given, clauses = {}) {
      const fold: Fold = (name, args, also, type) => {
        const filter = [clauses.filter, also]
          .filter((condition) => condition !== undefined)
          .map((condition) => `(${condition})`)
          .join(' AND ');
        const primitive = { name, args, distinct: call.use.distinct === true, filter, type };
        return clauses.fold?.(primitive) ?? primitiveSql(primitive, clauses.over);
      };
      const args = call.args.map((arg, i) => convertArgument(given[i]!, arg, parameters[i]!, call.context));
      return aggregation.sql(args, fold, parameters, clauses);
    },
  };
}

export function primitiveSql({ name, args, distinct, filter }: Primitive, over?: string): string {
  const window = over === undefined ? '' : ` OVER (${over})`;
  return `${name}(${distinct ? 'DISTINCT ' : ''}${args})${filter && ` FILTER (WHERE ${filter})`}${window}`;
}

const NUMBER = only(isNumeric);
const own = ([type]: DataType[]): DataType => type!;

/** SQL with its type, from which the compound aggregates are built by Flink's own arithmetic. */
interface Term {
  readonly sql: string;
  readonly type: DataType;
}

function combine(call: Invocation, left: Term, operator: Operator, right: Term): Term {
  const operation = arithmetic(operator, {
    ...call,
    name: operator,
    args: [{ type: left.type }, { type: right.type }],
  });
  return { sql: operation.emit([left.sql, right.sql]), type: operation.type };
}

function convert(call: Invocation, { sql, type }: Term, to: DataType): Term {
  return { sql: castSql(sql, type, to, { ...call.context, mode: 'cast' }), type: to };
}

const sumType = (type: DataType): DataType => (type.kind === 'DECIMAL' ? decimalType(MAX_PRECISION, type.scale) : type);

function sum(call: Invocation, { sql, type }: Term, fold: Fold, as: DataType = sumType(type)): Term {
  const total = fold('sum', sql, undefined, type);
  if (isInteger(as)) return { sql: wrapIntegerSql(total, as), type: as };
  return isFloating(as) ? convert(call, { sql: total, type: types.double }, as) : { sql: total, type: as };
}

const count = (sql: string, fold: Fold): Term => ({ sql: fold('count', sql), type: types.bigint });

function averageType([type]: DataType[]): DataType {
  return type!.kind === 'DECIMAL' ? decimalResultType('/', asDecimal(sumType(type!)), decimalType(20, 0)) : type!;
}

function averageSql(call: Invocation, value: Term, fold: Fold): string {
  if (isFloating(value.type)) return convert(call, { sql: fold('avg', value.sql), type: types.double }, value.type).sql;
  const total = sum(call, value, fold, isInteger(value.type) ? types.bigint : undefined);
  return convert(call, combine(call, total, '/', count(value.sql, fold)), averageType([value.type])).sql;
}

/** From the sum and the sum of squares, in the argument's own arithmetic: integers give an integer. */
function spread(call: AggregateInvocation): AggregateCall {
  return aggregate(call, {
    takes: [NUMBER],
    returns: averageType,
    nullable: true,
    sql([sql], fold, parameters) {
      const type = averageType(parameters);
      const value = { sql: sql!, type: parameters[0]! };
      const widened = convert(call, value, type);
      const total = convert(call, sum(call, value, fold), type);
      const rows = count(value.sql, fold);
      const squares = sum(call, combine(call, widened, '*', widened), fold);
      const deviation = combine(call, squares, '-', combine(call, combine(call, total, '*', total), '/', rows));
      const divisor = call.name.endsWith('_POP') ? rows : { ...rows, sql: `nullif(${rows.sql} - 1, 0)` };
      const variance = combine(call, deviation, '/', divisor);
      if (call.name.startsWith('VAR')) return convert(call, variance, type).sql;
      return convert(call, { sql: `sqrt(${convert(call, variance, types.double).sql})`, type: types.double }, type).sql;
    },
  });
}

function countRows(call: AggregateInvocation): AggregateCall {
  return aggregate(call, {
    takes: [ANY],
    optional: 1,
    repeats: true,
    returns: () => types.bigint,
    nullable: false,
    sql(args, fold) {
      if (args.length <= 1) return fold('count', args[0] ?? '*');
      return fold('count', `row(${args.join(', ')})`, args.map((arg) => `${arg} IS NOT NULL`).join(' AND '));
    },
  });
}

function endValue(call: AggregateInvocation): AggregateCall {
  return aggregate(call, {
    takes: [ANY],
    returns: own,
    nullable: true,
    sql([x], fold, _, { over, filter }) {
      const skips = call.use.nulls !== 'respect';
      if (over === undefined)
        return fold(call.name === 'FIRST_VALUE' ? 'first' : 'last', x!, skips ? `${x} IS NOT NULL` : undefined);
      const value = filter === undefined ? x : `CASE WHEN ${filter} THEN ${x} END`;
      return `${call.name}(${value}${skips ? ' IGNORE NULLS' : ''}) OVER (${over})`;
    },
  });
}

const extreme = (call: AggregateInvocation): AggregateCall =>
  aggregate(call, { takes: [only((type) => !isNested(type))], returns: own, sql: ([x], fold) => fold(call.name, x!) });

export const AGGREGATES: readonly AggregateFunction[] = [
  {
    syntax: 'COUNT(*), COUNT(a, …)',
    description: 'The number of rows, or of those where no argument is NULL.',
    resolve: countRows,
  },
  {
    syntax: 'APPROX_COUNT_DISTINCT(a)',
    description: 'The number of distinct values. Flink estimates it; here it is exact.',
    resolve: (call) => countRows({ ...call, use: { ...call.use, distinct: true } }),
  },
  {
    syntax: 'SUM(number)',
    description: "The total, in the argument's type; a decimal gets 38 digits.",
    resolve: (call) =>
      aggregate(call, {
        takes: [NUMBER],
        returns: ([type]) => sumType(type!),
        sql: ([sql], fold, [type]) => sum(call, { sql: sql!, type: type! }, fold).sql,
      }),
  },
  {
    syntax: 'AVG(number)',
    description: "The mean, in the argument's type: that of integers is an integer.",
    resolve: (call) =>
      aggregate(call, {
        takes: [NUMBER],
        returns: averageType,
        sql: ([sql], fold, [type]) => averageSql(call, { sql: sql!, type: type! }, fold),
      }),
  },
  { syntax: 'MIN(a)', description: 'The least value.', resolve: extreme },
  { syntax: 'MAX(a)', description: 'The greatest value.', resolve: extreme },
  { syntax: 'VAR_POP(number)', description: 'The variance of a population.', resolve: spread },
  { syntax: 'VAR_SAMP(number), VARIANCE(number)', description: 'The variance of a sample.', resolve: spread },
  { syntax: 'STDDEV_POP(number)', description: 'The standard deviation of a population.', resolve: spread },
  {
    syntax: 'STDDEV_SAMP(number), STDDEV(number)',
    description: 'The standard deviation of a sample.',
    resolve: spread,
  },
  { syntax: 'FIRST_VALUE(a)', description: 'The first value that is not NULL.', resolve: endValue },
  { syntax: 'LAST_VALUE(a)', description: 'The last value that is not NULL.', resolve: endValue },
  {
    syntax: 'SINGLE_VALUE(a)',
    description: 'The value of the only row; an error if there are several.',
    resolve: (call) =>
      aggregate(call, {
        takes: [ANY],
        returns: own,
        sql: ([x], fold) =>
          `CASE WHEN ${fold('count', '1')} > 1 THEN ${raise("'SINGLE_VALUE got more than one row'")} ELSE ${fold('any_value', x!)} END`,
      }),
  },
  {
    syntax: 'LISTAGG(text [, separator])',
    description: 'The values joined by a constant separator, a comma by default.',
    resolve(call) {
      const separator = call.args.length === 2 ? textConstant(call.args[1]) : ',';
      if (separator === undefined) throw invalid('the separator of LISTAGG must be a text literal');
      return aggregate(call, {
        takes: [TEXT, TEXT],
        optional: 1,
        returns: own,
        nullable: true,
        sql: ([x], fold) => fold('string_agg', `${x}, ${quoteText(separator)}`),
      });
    },
  },
  {
    syntax: 'ARRAY_AGG(a [IGNORE NULLS])',
    description: 'The values as an array; NULL for no rows.',
    resolve: (call) =>
      aggregate(call, {
        takes: [ANY],
        returns: ([type]) => types.array(type!),
        sql: ([x], fold) => fold('list', x!, call.use.nulls === 'ignore' ? `${x} IS NOT NULL` : undefined),
      }),
  },
  {
    syntax: 'COLLECT(a)',
    description: 'A multiset of the values that are not NULL.',
    resolve: (call) =>
      aggregate(call, {
        takes: [ANY],
        returns: ([type]) => types.multiset(type!),
        nullable: false,
        sql([x], fold, [element]) {
          const type = types.multiset(element!);
          return `coalesce(${engineCast(fold('histogram', x!), type)}, ${literal([], type)})`;
        },
      }),
  },
];
