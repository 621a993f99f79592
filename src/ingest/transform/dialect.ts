// Where Flink CDC's transforms differ from Flink SQL: functions that only they have, their CAST and their LIKE.
import { applied } from '../../sql/bind/binder.ts';
import { bindExpression, type Site } from '../../sql/bind/expression.ts';
import { EMPTY_SCOPE } from '../../sql/bind/scope.ts';
import { compileRegex } from '../../sql/functions/java-regex.ts';
import { userFunction } from '../../sql/functions/user-function.ts';
import type { Expression, ExpressionOf } from '../../sql/parse/ast.ts';
import { parseExpression } from '../../sql/parse/parse.ts';
import type { Scalar } from '../../sql/plan/plan.ts';
import { type DataType, isNumeric, isText, isTimestamp, types } from '../../types/data-type.ts';
import { invalid, LochanError } from '../../types/errors.ts';

/** A call in Flink SQL, with `a`, `b` and `c` for the arguments. Undefined leaves it to Flink SQL's own function. */
type Rewrite = (args: readonly Scalar[]) => string | undefined;

const byCount =
  (forms: Readonly<Record<number, string>>): Rewrite =>
  ({ length }) =>
    forms[length];

const SECONDS = "'yyyy-MM-dd HH:mm:ss'";
const UNIT = /^(SECOND|MINUTE|HOUR|DAY|MONTH|YEAR)$/i;

/** The older spellings take their unit as a string. */
const withUnit =
  (name: string, operands = 'b, c'): Rewrite =>
  ([unit, ...rest]) =>
    rest.length === 2 && unit?.kind === 'literal' && UNIT.test(String(unit.constant))
      ? `${name}(${unit.constant}, ${operands})`
      : undefined;

/** An instant counts by the clock of the job's time zone, so it may meet a timestamp without one. */
const difference: Rewrite = (args) => {
  const clock = (name: string, i: number): string =>
    args[i]?.type.kind === 'TIMESTAMP_LTZ' ? `CAST(${name} AS TIMESTAMP(6))` : name;
  return withUnit('TIMESTAMPDIFF', `${clock('b', 1)}, ${clock('c', 2)}`)(args);
};

const REWRITES: Readonly<Record<string, Rewrite>> = {
  BTRIM: byCount({ 1: 'TRIM(a)', 2: 'TRIM(BOTH b FROM a)' }),
  STARTSWITH: byCount({ 2: 'LEFT(a, CHAR_LENGTH(b)) = b' }),
  ENDSWITH: byCount({ 2: 'RIGHT(a, CHAR_LENGTH(b)) = b' }),
  REGEXP_SUBSTR: byCount({ 2: 'REGEXP_EXTRACT(a, b, 0)' }),
  DATE_ADD: byCount({ 2: "DATE_FORMAT(TIMESTAMPADD(DAY, b, CAST(a AS TIMESTAMP)), 'yyyy-MM-dd')" }),
  DATE_FORMAT: ([time, ...rest]) =>
    rest.length === 1 && (time!.type.kind === 'DATE' || time!.type.kind === 'TIME')
      ? 'DATE_FORMAT(CAST(a AS TIMESTAMP(3)), b)'
      : undefined,
  TO_DATE: (args) => (args.length === 1 && isTimestamp(args[0]!.type) ? 'CAST(a AS DATE)' : undefined),
  TO_TIMESTAMP_LTZ: (args) => (args.length === 1 && !isText(args[0]!.type) ? 'TO_TIMESTAMP_LTZ(a, 3)' : undefined),
  TIMESTAMPDIFF: difference,
  TIMESTAMP_DIFF: difference,
  TIMESTAMP_ADD: withUnit('TIMESTAMPADD'),
};

/** These are evaluated in the time zone that their last argument names, or else in UTC. */
const ZONED: Readonly<Record<string, (args: readonly Scalar[]) => [sql: string, zone?: Scalar] | undefined>> = {
  DATE_FORMAT_TZ(args) {
    if (args.length < 2 || args.length > 3) return undefined;
    const instant = args[0]!.type.kind === 'TIMESTAMP' ? 'CAST(a AS TIMESTAMP_LTZ(6))' : 'a';
    return [`DATE_FORMAT(${instant}, ${args.length === 3 ? 'b' : SECONDS})`, args.at(-1)!];
  },
  TO_TIMESTAMP_LTZ(args) {
    if (args.length === 0 || args.length > 3 || !isText(args[0]!.type)) return undefined;
    const sql = `CAST(TO_TIMESTAMP(a${args.length > 1 ? ', b' : ''}) AS TIMESTAMP_LTZ(3))`;
    return args[2] ? [sql, args[2]] : [sql];
  },
};

interface Scripted {
  readonly parameters: readonly DataType[];
  readonly returns: DataType;
  evaluate(...values: never[]): unknown;
}

function overMatches(
  returns: DataType,
  result: (matches: RegExpExecArray[], group: number | undefined) => unknown,
  ...more: DataType[]
): Scripted {
  return {
    parameters: [types.string, types.string, ...more],
    returns,
    evaluate(text: string, pattern: string, group = 1) {
      const regex = compileRegex(pattern);
      return regex ? result([...text.matchAll(regex.script)], regex.groups[group]?.index) : null;
    },
  };
}

const extractAll = (matches: RegExpExecArray[], group: number | undefined): unknown =>
  group === undefined ? null : matches.map((match) => match[group] ?? null);

const SCRIPTED: Readonly<Record<string, readonly Scripted[]>> = {
  REGEXP_COUNT: [overMatches(types.int, (matches) => matches.length)],
  REGEXP_INSTR: [overMatches(types.int, ([first]) => (first ? first.index + 1 : 0))],
  REGEXP_EXTRACT_ALL: [
    overMatches(types.array(types.string), extractAll),
    overMatches(types.array(types.string), extractAll, types.int),
  ],
  FROM_BASE64_BINARY: [
    { parameters: [types.string], returns: types.bytes, evaluate: (text: string) => Buffer.from(text, 'base64') },
  ],
};

/** Each is registered with the engine once, however often a transform is compiled. */
const prepared = new Map<Scripted, ReturnType<typeof userFunction>>();

function callScripted(name: string, forms: readonly Scripted[], args: readonly Scalar[], { binder }: Site): Scalar {
  const form = forms.find(({ parameters }) => parameters.length === args.length) ?? forms[0]!;
  const evaluate = (...values: never[]): unknown => (values.includes(null as never) ? null : form.evaluate(...values));
  if (!prepared.has(form)) prepared.set(form, userFunction({ ...form, name, evaluate }));
  return applied(name, prepared.get(form)!(args, binder.context), args);
}

/** For `Site.intercept`. `inZone` gives a site whose time zone is another. */
export function bindDialect(expression: Expression, site: Site, inZone: (zone: string) => Site): Scalar | undefined {
  if (expression.kind === 'call') return bindCall(expression, site, inZone);
  if (expression.kind === 'cast' && isTimestamp(expression.type)) {
    const operand = bindExpression(expression.operand, site);
    const spaced = isText(operand.type) ? instantiate("REPLACE(a, 'T', ' ')", [operand], site) : operand;
    return site.binder.cast(spaced, expression.type, expression.lenient ? 'try' : 'cast');
  }
  if (expression.kind === 'cast' && isNumeric(expression.type)) {
    const operand = bindExpression(expression.operand, site);
    return site.binder.cast(operand, expression.type, expression.lenient || isText(operand.type) ? 'try' : 'cast');
  }
  if (expression.kind !== 'operator' || expression.name !== 'LIKE' || expression.operands.length > 2) return undefined;
  // Flink CDC searches for a regular expression here. Whoever writes % means SQL's pattern all the same.
  const args = expression.operands.map((operand) => bindExpression(operand, site));
  const pattern = args[1]!;
  return site.binder.apply(
    pattern.kind === 'literal' && String(pattern.constant).includes('%') ? 'LIKE' : 'REGEXP',
    args,
  );
}

function bindCall(call: ExpressionOf<'call'>, site: Site, inZone: (zone: string) => Site): Scalar | undefined {
  const name = call.parts.join('.').toUpperCase();
  if (site.binder.resolution.functions.has(call)) return undefined;
  if (![REWRITES, ZONED, SCRIPTED].some((functions) => Object.hasOwn(functions, name))) return undefined;
  const args = call.operands.map((operand) => bindExpression(operand, site));
  if (SCRIPTED[name]) return callScripted(name, SCRIPTED[name], args, site);
  const [zoned, zone] = ZONED[name]?.(args) ?? [];
  if (zoned) {
    if (zone && zone.kind !== 'literal') throw invalid(`the time zone of ${name} must be a constant`);
    return instantiate(zoned, args, inZone(zone ? String(zone.constant) : 'UTC'));
  }
  const sql = REWRITES[name]?.(args);
  if (sql) return instantiate(sql, args, site);
  if (/^(DATE_FORMAT|TIMESTAMPDIFF|TO_DATE|TO_TIMESTAMP_LTZ)$/.test(name)) return site.binder.apply(name, args);
  throw invalid(`${name} does not take these arguments`);
}

function instantiate(sql: string, args: readonly Scalar[], { binder, clause }: Site): Scalar {
  const intercept = (part: Expression): Scalar | undefined =>
    part.kind === 'name' ? args['abc'.indexOf(part.parts[0]!)] : undefined;
  try {
    return bindExpression(parseExpression(sql), { binder, clause, scope: EMPTY_SCOPE, intercept });
  } catch (error) {
    // The place of the user's call is filled in further up.
    if (error instanceof LochanError) error.position = undefined;
    throw error;
  }
}
