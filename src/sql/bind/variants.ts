// A VARIANT stands for whatever its place calls for. The casts are put into the plan, so that a scan can take them over.

import { asDecimal } from '../../expr/numbers.ts';
import { type DataType, isBinary, isFloating, isNumeric, isText, isTimestamp, types } from '../../types/data-type.ts';
import { hasKind, invalid, LochanError } from '../../types/errors.ts';
import { DOUBLE_DIGITS } from '../../types/floating.ts';
import { textConstant } from '../functions/definition.ts';
import { parseType } from '../parse/parse.ts';
import type { Scalar } from '../plan/plan.ts';
import type { Binder } from './binder.ts';

const EQUATES = /^(=|<>|IN|IS (NOT )?DISTINCT FROM)$/;
const ORDERS = /^(<=?|>=?|BETWEEN( SYMMETRIC)?)$/;
const NEEDS_ORDER = /^(GREATEST|LEAST|MIN|MAX)$/;
const CALCULATES = /^([-+*/]|SUM0?|AVG|STDDEV\w*|VAR_\w+|VARIANCE)$/;
const REMAINDER = /^(%|MOD)$/;
/** Holds any BIGINT, and enough places to tell a fraction from it. */
const EXACT = types.decimal(38, 18);

export const isVariantValue = ({ type }: Scalar): boolean => type.kind === 'VARIANT';

export const unordered = (): LochanError =>
  invalid("a VARIANT has no order; say what it holds, as in CAST(v['a'] AS INT)");

/** A call with a VARIANT among its arguments. `resolve` makes the call of exactly the arguments that it is given. */
export function variantCall(
  name: string,
  args: readonly Scalar[],
  binder: Binder,
  resolve: (args: readonly Scalar[]) => Scalar,
): Scalar {
  if (/^(TRY_)?VARIANT_GET$/.test(name) && args.length === 3) {
    const last = args[2]!;
    const type = last.kind === 'literal' ? textConstant(last) : undefined;
    if (type === undefined) throw invalid(`${name} needs the name of a type as a constant, such as 'BIGINT'`);
    return binder.cast(resolve(args.slice(0, 2)), typeNamed(type), name === 'VARIANT_GET' ? 'cast' : 'try');
  }
  if (!EQUATES.test(name) && !ORDERS.test(name)) return withVariantsCast(name, args, binder, resolve);
  const others = args.filter((arg) => !isVariantValue(arg) && arg.type.kind !== 'NULL');
  if (others.length === 0 && ORDERS.test(name)) throw unordered();
  if (others.length === 0) return resolve(args);
  // A value of another kind is neither equal nor unequal, and does not fail the query.
  const comparedAs = (type: DataType): Scalar =>
    resolve(args.map((arg) => (isVariantValue(arg) ? binder.cast(arg, type, 'try') : arg)));
  const usual = comparedAs(widest(others[0]!.type));
  return others.some(exceedsDouble) ? binder.call('COALESCE', comparedAs(EXACT), usual) : usual;
}

/** The call on the variants as they are or else, if it takes none, as text, numbers or truth values. */
export function withVariantsCast<Result>(
  name: string,
  args: readonly Scalar[],
  binder: Binder,
  resolve: (args: readonly Scalar[]) => Result,
): Result {
  if (!args.some(isVariantValue)) return resolve(args);
  if (NEEDS_ORDER.test(name)) throw unordered();
  let refusal: unknown;
  for (const type of readingsOf(name)) {
    try {
      return resolve(args.map((arg) => (isVariantValue(arg) && type !== types.variant ? binder.cast(arg, type) : arg)));
    } catch (error) {
      if (!hasKind(error, 'invalid')) throw error;
      refusal ??= error;
    }
  }
  throw refusal;
}

function readingsOf(name: string): DataType[] {
  if (REMAINDER.test(name)) return [EXACT];
  return CALCULATES.test(name)
    ? [types.double]
    : [types.variant, types.string, types.double, types.boolean, types.bigint];
}

/** A place inside the quoted name would mean nothing in the statement. */
function typeNamed(name: string): DataType {
  try {
    return parseType(name);
  } catch (error) {
    if (error instanceof LochanError) error.position = undefined;
    throw error;
  }
}

/** The type of that family which cuts nothing off. */
function widest(type: DataType): DataType {
  if (isNumeric(type)) return types.double;
  if (isText(type)) return types.string;
  if (isBinary(type)) return types.bytes;
  return { ...type, nullable: true, ...(isTimestamp(type) && { precision: Math.max(6, type.precision) }) };
}

const exceedsDouble = ({ type }: Scalar): boolean =>
  isNumeric(type) && !isFloating(type) && asDecimal(type).precision > DOUBLE_DIGITS;
