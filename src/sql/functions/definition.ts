// What a built-in function consists of, and the usual way of making one.
import { literal } from '../../engine/sql-text.ts';
import { castSql } from '../../expr/cast.ts';
import { castDatum } from '../../expr/cast-datum.ts';
import { commonType } from '../../expr/coercion.ts';
import type { ExpressionContext } from '../../expr/context.ts';
import { type Evaluator, scripted } from '../../expr/scripted.ts';
import { share } from '../../expr/share.ts';
import {
  bareTypeName,
  type DataType,
  isBinary,
  isInteger,
  isNumeric,
  isText,
  types,
  withNullable,
} from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid, LochanError } from '../../types/errors.ts';
import type { Argument, ScalarCall } from './call.ts';

/** A function's entry in the reference. */
export interface Documented {
  readonly syntax: string;
  /** What the binder calls it, if not by the word that starts `syntax`. */
  readonly names?: readonly string[];
  readonly description: string;
}

export interface Invocation {
  /** In upper case. */
  readonly name: string;
  readonly syntax: string;
  readonly args: readonly Argument[];
  readonly context: ExpressionContext;
}

export type Resolver = (call: Invocation) => ScalarCall;

export interface ScalarFunction extends Documented {
  readonly resolve: Resolver;
}

export function mismatch(call: Invocation): LochanError {
  const given = call.args.map((arg) => bareTypeName(arg.type)).join(', ');
  const remedy =
    call.name === 'IN' && call.args[1]?.type.kind === 'ARRAY'
      ? 'ARRAY_CONTAINS(array, a) looks in an array'
      : "CAST changes a value's type";
  return invalid(`cannot apply ${call.name} to (${given}); its form is ${call.syntax}, and ${remedy}`);
}

/** The type to which an argument is converted, or undefined if the parameter does not take it. */
export type Parameter = (type: DataType) => DataType | undefined;

/** Takes NULL and the types that pass `test`, converted to `type`. */
export function converted(test: (type: DataType) => boolean, type: DataType): Parameter {
  return (given) => (given.kind === 'NULL' || test(given) ? type : undefined);
}

/** Takes the types that pass `test`, as they are. */
export function only(test: (type: DataType) => boolean): Parameter {
  return (given) => (test(given) ? given : undefined);
}

export const ANY: Parameter = (type) => type;
export const BOOLEAN = converted((type) => type.kind === 'BOOLEAN', types.boolean);
export const TEXT = converted(isText, types.string);
export const INT = converted(isInteger, types.int);
export const BIGINT = converted(isInteger, types.bigint);
export const DOUBLE = converted(isNumeric, types.double);
/** Text counts as its UTF-8 bytes. */
export const BYTES = converted((type) => isText(type) || isBinary(type), types.bytes);

export interface Signature {
  readonly takes: readonly Parameter[];
  /** How many of the last parameters may be left out. */
  readonly optional?: number;
  /** The last parameter may be given any number of times. */
  readonly repeats?: boolean;
}

/** The types to which the arguments are converted. */
export function parameterTypes(call: Invocation, { takes, optional = 0, repeats }: Signature): DataType[] {
  const { args } = call;
  if (args.length < takes.length - optional || (args.length > takes.length && !repeats)) throw mismatch(call);
  return args.map((arg, i) => {
    const type = takes[Math.min(i, takes.length - 1)]!(arg.type);
    if (!type) throw mismatch(call);
    return type;
  });
}

export interface Translation {
  readonly returns: DataType;
  /** By default the result is NULL just when an argument is. */
  readonly nullable?: boolean;
  /** `evaluate` is given NULL arguments too. */
  readonly takesNulls?: boolean;
  /** `evaluate` throws for some values. */
  readonly fallible?: boolean;
  /** It may repeat its arguments. `script` is the call of `evaluate` on them, for cases that SQL cannot do. */
  readonly sql?: ((args: string[], script: () => string, call: Invocation) => string) | undefined;
  /** The function in JavaScript. It serves for constants, and for all rows if there is no `sql`. */
  readonly evaluate?: Evaluator | undefined;
}

/** A function with one list of parameters and one result type. */
export function typed(definition: Signature & Translation): Resolver {
  return (call) => translate(call, parameterTypes(call, definition), definition);
}

/** The call, with its arguments converted to `parameters`. */
export function translate(call: Invocation, parameters: readonly DataType[], translation: Translation): ScalarCall {
  const { name, args, context } = call;
  const { evaluate, takesNulls, fallible, sql = (_, script) => script() } = translation;
  const type = withNullable(translation.returns, translation.nullable ?? anyNullable(args));
  if (evaluate && args.every((arg) => arg.constant !== undefined)) {
    const folded = fold(type, () => {
      const values = args.map((arg, i) => castDatum(arg.constant!, arg.type, parameters[i]!, context));
      return !takesNulls && values.includes(null) ? null : evaluate(...(values as never[]));
    });
    if (folded) return folded;
  }
  const script = (operands: string[]): string =>
    scripted(context, { key: name, parameters, returns: type, takesNulls, fallible, evaluate: evaluate! }, operands);
  return {
    type,
    emit(given) {
      const operands = args.map((arg, i) => convertArgument(given[i]!, arg, parameters[i]!, context));
      return share(operands, (...shared) => sql(shared, () => script(shared), call));
    },
  };
}

export function constantCall(constant: Datum, type: DataType): ScalarCall {
  return { type: constant === null ? withNullable(type, true) : type, constant, emit: () => literal(constant, type) };
}

/** A value of the current time: a constant, but in a stream one for each step. */
export function timeCall(
  { now, clock }: ExpressionContext,
  type: DataType,
  valueAt: (millis: number) => Datum,
): ScalarCall {
  if (!clock) return constantCall(valueAt(now), type);
  return { type, volatile: true, emit: () => literal(valueAt(clock()), type) };
}

/** A constant, unless computing it fails: that error belongs to the first row that needs the value, if any does. */
export function fold(type: DataType, compute: () => Datum): ScalarCall | undefined {
  try {
    return constantCall(compute(), type);
  } catch (error) {
    if (error instanceof RangeError || (error instanceof LochanError && error.kind === 'invalid')) return undefined;
    throw error;
  }
}

export function convertArgument(sql: string, arg: Argument, to: DataType, context: ExpressionContext): string {
  const folded =
    arg.constant === undefined ? undefined : fold(to, () => castDatum(arg.constant!, arg.type, to, context));
  return folded?.emit([]) ?? castSql(sql, arg.type, to, { ...context, mode: 'cast' });
}

export function anyNullable(args: readonly Argument[]): boolean {
  return args.some((arg) => arg.type.nullable);
}

/** The type that the given arguments have in common. */
export function sharedType(call: Invocation, args: readonly Argument[] = call.args): DataType {
  const type = args.length === 0 ? undefined : commonType(args.map((arg) => arg.type));
  if (!type) throw mismatch(call);
  return type;
}

/** The keyword at a position, which must be one of `choices`. */
export function keyword<const Word extends string>(call: Invocation, index: number, choices: readonly Word[]): Word {
  const given = call.args[index]?.constant;
  const word = choices.find((choice) => choice === given);
  if (word) return word;
  throw invalid(
    `${call.name} takes one of ${choices.join(', ')} here${typeof given === 'string' ? `, not ${given}` : ''}`,
  );
}

/** An argument's value if it is an integer constant. */
export function integerConstant(arg: Argument | undefined): number | undefined {
  return arg && isInteger(arg.type) && arg.constant !== null && arg.constant !== undefined
    ? Number(arg.constant)
    : undefined;
}

export function textConstant(arg: Argument | undefined): string | undefined {
  return typeof arg?.constant === 'string' ? arg.constant : undefined;
}
