// The built-in functions by name.

import { castSql } from '../../expr/cast.ts';
import { castDatum, tryCastDatum } from '../../expr/cast-datum.ts';
import { canCast } from '../../expr/cast-rules.ts';
import type { ExpressionContext } from '../../expr/context.ts';
import { alwaysFits, asDecimal } from '../../expr/numbers.ts';
import {
  bareTypeName,
  type DataType,
  isFloating,
  isNumeric,
  isTimestamp,
  withNullable,
} from '../../types/data-type.ts';
import { invalid, type LochanError, unsupported } from '../../types/errors.ts';
import { didYouMean } from '../../types/suggest.ts';
import { AGGREGATES, type AggregateFunction } from './aggregates.ts';
import { ARITHMETIC } from './arithmetic.ts';
import type { AggregateCall, AggregateUse, Argument, ScalarCall } from './call.ts';
import { COLLECTIONS } from './collections.ts';
import { COMPARISON } from './comparison.ts';
import { CONDITIONAL } from './conditional.ts';
import { CONSTRUCTORS } from './constructors.ts';
import { type Documented, fold, type ScalarFunction } from './definition.ts';
import { ENCODINGS } from './encodings.ts';
import { FOREIGN_FUNCTIONS } from './foreign-names.ts';
import { JSON_READERS } from './json-read.ts';
import { JSON_AGGREGATES, JSON_WRITERS } from './json-write.ts';
import { LOGIC } from './logic.ts';
import { MATH } from './math.ts';
import { PATTERNS } from './patterns.ts';
import { RANKING } from './ranking.ts';
import { ROUNDING } from './rounding.ts';
import { TEXT_FUNCTIONS } from './text.ts';
import { TEXT_SEARCH } from './text-search.ts';
import { TIME_ARITHMETIC } from './time-arithmetic.ts';
import { TIME_FIELDS } from './time-fields.ts';
import { TIME_TEXT } from './time-text.ts';
import { VARIANTS } from './variants.ts';

const SCALAR_GROUPS: Readonly<Record<string, readonly ScalarFunction[]>> = {
  Comparison: COMPARISON,
  Logic: LOGIC,
  Conditions: CONDITIONAL,
  Arithmetic: [...ARITHMETIC, ...ROUNDING, ...MATH],
  Text: [...TEXT_FUNCTIONS, ...TEXT_SEARCH],
  Patterns: PATTERNS,
  'Dates and times': [...TIME_FIELDS, ...TIME_ARITHMETIC, ...TIME_TEXT],
  'Arrays, maps and rows': [...CONSTRUCTORS, ...COLLECTIONS],
  JSON: [...JSON_READERS, ...JSON_WRITERS],
  Variants: VARIANTS,
  'Digests and encodings': ENCODINGS,
};

const AGGREGATE_GROUPS: Readonly<Record<string, readonly AggregateFunction[]>> = {
  Aggregates: [...AGGREGATES, ...JSON_AGGREGATES],
  'Ranking and offsets': RANKING,
};

/** Every function under its heading in the reference. */
export const FUNCTION_GROUPS: Readonly<Record<string, readonly Documented[]>> = {
  ...SCALAR_GROUPS,
  ...AGGREGATE_GROUPS,
};

function byName<Entry extends Documented>(groups: Readonly<Record<string, readonly Entry[]>>): Map<string, Entry> {
  const namesOf = (entry: Entry): readonly string[] => entry.names ?? entry.syntax.match(/^\w+|(?<=\), )\w+/g)!;
  return new Map(
    Object.values(groups)
      .flat()
      .flatMap((entry) => namesOf(entry).map((name) => [name, entry] as const)),
  );
}

const scalars = byName(SCALAR_GROUPS);
const aggregates = byName(AGGREGATE_GROUPS);

/** The names that are words, in order. */
export const FUNCTION_NAMES = [...scalars.keys(), ...aggregates.keys()].filter((name) => /^\w+$/.test(name)).sort();

/** Flink has these, but they belong to streaming or to MATCH_RECOGNIZE. */
const UNSUPPORTED = new Set([
  'CURRENT_WATERMARK',
  'SOURCE_WATERMARK',
  'MATCH_ROWTIME',
  'MATCH_PROCTIME',
  'CLASSIFIER',
  'PRINT',
]);

function unknownFunction(name: string): LochanError {
  const remedy = 'SHOW FUNCTIONS lists those there are';
  if (UNSUPPORTED.has(name.toUpperCase())) return unsupported(`the function ${name.toUpperCase()}`, { remedy });
  const call = FOREIGN_FUNCTIONS.find(([names]) => names.test(name))?.[1];
  const advice = call ? `; write ${call}` : didYouMean(name, FUNCTION_NAMES) || `; ${remedy}`;
  return invalid(`there is no function '${name}'${advice}`);
}

export function resolveScalar(name: string, args: readonly Argument[], context: ExpressionContext): ScalarCall {
  const entry = scalars.get(name.toUpperCase());
  if (!entry) throw unknownFunction(name);
  return entry.resolve({ name: name.toUpperCase(), syntax: entry.syntax, args, context });
}

/** True of the ranking and offset functions too. */
export function isAggregate(name: string): boolean {
  return aggregates.has(name.toUpperCase());
}

export function needsWindow(name: string): boolean {
  return aggregates.get(name.toUpperCase())?.needsWindow ?? false;
}

export function resolveAggregate(
  name: string,
  args: readonly Argument[],
  use: AggregateUse,
  context: ExpressionContext,
): AggregateCall {
  const entry = aggregates.get(name.toUpperCase());
  if (!entry) throw unknownFunction(name);
  if (entry.needsWindow && !use.windowed) throw invalid(`${name} needs an OVER clause`);
  if (entry.needsWindow && use.distinct) throw invalid(`${name} does not take DISTINCT`);
  return entry.resolve({ name: name.toUpperCase(), syntax: entry.syntax, args, use, context });
}

/** CAST or TRY_CAST, written or implied. */
export function resolveCast(arg: Argument, to: DataType, mode: 'cast' | 'try', context: ExpressionContext): ScalarCall {
  const from = arg.type;
  if (!canCast(from, to)) {
    const [source, target] = [from, to].map(bareTypeName);
    const remedy =
      isNumeric(from) && isTimestamp(to)
        ? '; use TO_TIMESTAMP_LTZ(seconds, 0) or TO_TIMESTAMP_LTZ(milliseconds, 3)'
        : '';
    throw invalid(`cannot cast ${source} to ${target}${remedy}`);
  }
  const type = withNullable(to, from.nullable || mode === 'try' || from.kind === 'VARIANT');
  const cast = mode === 'try' ? tryCastDatum : castDatum;
  const folded = arg.constant === undefined ? undefined : fold(type, () => cast(arg.constant!, from, to, context));
  const overflows = to.kind === 'DECIMAL' && isNumeric(from) && (isFloating(from) || !alwaysFits(asDecimal(from), to));
  return (
    folded ?? {
      type: overflows ? withNullable(type, true) : type,
      emit: ([sql]) => castSql(sql!, from, to, { ...context, mode }),
    }
  );
}
