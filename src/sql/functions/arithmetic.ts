import { castSql, engineCast } from '../../expr/cast.ts';
import { bitsOf, integerRange, wrapInteger, wrapIntegerSql } from '../../expr/numbers.ts';
import { type DataType, isFloating, isInterval, isNumeric, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import type { Argument, ScalarCall } from './call.ts';
import { checkDivisor, decimalArithmetic, guardDivisorSql } from './decimal-arithmetic.ts';
import type { Operator } from './decimal-sql.ts';
import {
  constantCall,
  type Invocation,
  integerConstant,
  mismatch,
  type ScalarFunction,
  sharedType,
  translate,
} from './definition.ts';
import { shiftTime } from './time-arithmetic.ts';

export function arithmetic(operator: Operator, call: Invocation): ScalarCall {
  if (call.args.length !== 2) throw mismatch(call);
  const [left, right] = call.args.map((arg) => arg.type) as [DataType, DataType];
  if (isInterval(left) || isInterval(right)) return intervalArithmetic(operator, call, left, right);
  const type = sharedType(call);
  if (!isNumeric(type)) throw mismatch(call);
  if (left.kind === 'NULL' || right.kind === 'NULL') return constantCall(null, type);
  if (isFloating(type)) {
    if (operator === '%') throw mismatch(call);
    return translate(call, [type, type], { returns: type, sql: ([x, y]) => `(${x} ${operator} ${y})` });
  }
  if (type.kind === 'DECIMAL') return decimalArithmetic(operator, call);
  return integerArithmetic(operator, call, type, operator === '%' ? right : type);
}

const INTEGER_OPERATIONS: Readonly<Record<Operator, (x: bigint, y: bigint) => bigint>> = {
  '+': (x, y) => x + y,
  '-': (x, y) => x - y,
  '*': (x, y) => x * y,
  '/': (x, y) => x / y,
  '%': (x, y) => x % y,
};

/** Computes in `type`, wrapping around as Java does. */
function integerArithmetic(operator: Operator, call: Invocation, type: DataType, returns: DataType): ScalarCall {
  const divides = operator === '/' || operator === '%';
  return translate(call, [type, type], {
    returns,
    evaluate(x: bigint, y: bigint): Datum {
      if (divides) checkDivisor(BigInt(y));
      return wrapInteger(INTEGER_OPERATIONS[operator](BigInt(x), BigInt(y)), returns);
    },
    sql([x = '', y = '']) {
      if (!divides) return wrappingSql(x, operator, y, type);
      const divisor = call.args[1]!;
      let result = `(${x} ${operator === '/' ? '//' : '%'} ${y})`;
      // The engine refuses to divide the lowest value by -1.
      if ((integerConstant(divisor) ?? -1) === -1) {
        result = `CASE WHEN ${y} = -1 THEN ${operator === '/' ? negateSql(x, type) : `${x} & 0`} ELSE ${result} END`;
      }
      return guardDivisorSql(x, y, divisor, engineCast(result, returns));
    },
  });
}

/** The length up to which an operand is taken for a column or a constant, and so as free to evaluate again. */
const PLAIN_OPERAND = 40;

function wrappingSql(x: string, operator: Operator, y: string, type: DataType): string {
  const bits = bitsOf(type);
  const wrapped = wrapIntegerSql(`(CAST(${x} AS ${bits === 64 ? 'HUGEINT' : 'BIGINT'}) ${operator} ${y})`, type);
  if (Math.max(x.length, y.length) > PLAIN_OPERAND) return wrapped;
  // Small operands cannot overflow, and where statistics show that all are small the engine drops the test.
  const limit = 2n ** BigInt(operator === '*' ? bits / 2 - 1 : bits - 2) - 1n;
  const large = [x, y].map((operand) => `${operand} NOT BETWEEN -${limit} AND ${limit}`).join(' OR ');
  return `CASE WHEN ${large} THEN ${wrapped} ELSE ${x} ${operator} ${y} END`;
}

/** The lowest integer is its own negative. */
export function negateSql(x: string, type: DataType, operation = `-${x}`): string {
  if (isFloating(type) || type.kind === 'DECIMAL') return `(${operation})`;
  return `CASE WHEN ${x} = ${integerRange(type)[0]} THEN ${x} ELSE ${operation} END`;
}

function sign(operator: '+' | '-', call: Invocation): ScalarCall {
  const [{ type }] = call.args as [Argument];
  if (!isNumeric(type) && !isInterval(type)) throw mismatch(call);
  const negate = (x: bigint): Datum =>
    isFloating(type) || type.kind === 'DECIMAL' ? -x : wrapInteger(-BigInt(x), type);
  return translate(call, [type], {
    returns: type,
    evaluate: (x: bigint) => (operator === '+' ? x : negate(x)),
    sql: ([x]) => (operator === '+' ? x! : negateSql(x!, type)),
  });
}

function intervalArithmetic(operator: Operator, call: Invocation, left: DataType, right: DataType): ScalarCall {
  const adds = operator === '+' || operator === '-';
  if (adds && left.kind === right.kind) return integerArithmetic(operator, call, left, left);
  if (adds && (operator === '+' || isInterval(right))) return shiftTime(operator, call);
  const [interval, factor] = isInterval(left) ? [left, right] : [right, left];
  if (!isNumeric(factor) || !(operator === '*' || (operator === '/' && interval === left))) throw mismatch(call);
  if (factor.kind !== 'DECIMAL' && !isFloating(factor)) return integerArithmetic(operator, call, interval, interval);
  return translate(call, [types.double, types.double], {
    returns: interval,
    sql: ([x, y]) => castSql(`(${x} ${operator} ${y})`, types.double, interval, { ...call.context, mode: 'cast' }),
  });
}

export const ARITHMETIC: readonly ScalarFunction[] = [
  {
    syntax: 'a + b',
    names: ['+'],
    description: 'Adds numbers, or an interval to a date, time, timestamp or interval. Integers wrap around.',
    resolve: (call) => (call.args.length === 1 ? sign('+', call) : arithmetic('+', call)),
  },
  {
    syntax: 'a - b',
    names: ['-'],
    description: 'Subtracts a number or an interval. `-a` negates.',
    resolve: (call) => (call.args.length === 1 ? sign('-', call) : arithmetic('-', call)),
  },
  {
    syntax: 'a * b',
    names: ['*'],
    description: 'Multiplies numbers, or an interval by a number.',
    resolve: (call) => arithmetic('*', call),
  },
  {
    syntax: 'a / b',
    names: ['/'],
    description: 'Divides; two integers give an integer. Dividing by zero fails, except for FLOAT and DOUBLE.',
    resolve: (call) => arithmetic('/', call),
  },
  {
    syntax: 'a % b, MOD(a, b)',
    names: ['%', 'MOD'],
    description: 'The remainder of integers or decimals, with the sign of `a`.',
    resolve: (call) => arithmetic('%', call),
  },
];
