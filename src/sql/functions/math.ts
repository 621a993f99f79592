import { LRUCache } from 'lru-cache';
import { quoteText, raise } from '../../engine/sql-text.ts';
import { engineCast } from '../../expr/cast.ts';
import { scripted } from '../../expr/scripted.ts';
import { share, volatile } from '../../expr/share.ts';
import { type DataType, isFloating, isInterval, isNumeric, types, withNullable } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import { negateSql } from './arithmetic.ts';
import type { ScalarCall } from './call.ts';
import {
  anyNullable,
  BIGINT,
  constantCall,
  convertArgument,
  DOUBLE,
  INT,
  type Invocation,
  only,
  parameterTypes,
  type ScalarFunction,
  translate,
  typed,
} from './definition.ts';
import { JavaRandom } from './java-random.ts';

/** A function of one DOUBLE, by default the engine's of the same name. */
function real(name: string, description: string, sql = (x: string): string => `${name}(${x})`): ScalarFunction {
  return {
    syntax: `${name}(number)`,
    description,
    resolve: typed({ takes: [DOUBLE], returns: types.double, sql: ([x]) => sql(x!) }),
  };
}

function constant(name: string, description: string, value: number): ScalarFunction {
  const resolve = (call: Invocation): ScalarCall => {
    parameterTypes(call, { takes: [] });
    return constantCall(value, withNullable(types.double, false));
  };
  return { syntax: `${name}()`, description, resolve };
}

/** A function that keeps its argument's type. */
function keepingType(sql: (x: string, type: DataType) => string): (call: Invocation) => ScalarCall {
  return (call) => {
    const [type] = parameterTypes(call, { takes: [only((given) => isNumeric(given) || isInterval(given))] }) as [
      DataType,
    ];
    return translate(call, [type], { returns: type, sql: ([x]) => sql(x!, type) });
  };
}

const BAD_BOUND = 'the bound of RAND_INTEGER must be positive';

/** A constant seed starts one sequence for its call; each call has a number of its own. */
const sequences = new LRUCache<number, JavaRandom>({ max: 1000 });
let seededCalls = 0;

function draw(sequence: number, seed: bigint, bound?: number): number {
  const generator = sequences.get(sequence) ?? new JavaRandom(seed);
  if (sequence > 0) sequences.set(sequence, generator);
  if (bound === undefined) return generator.nextDouble();
  if (bound <= 0) throw invalid(BAD_BOUND);
  return generator.nextInt(bound);
}

function random(call: Invocation): ScalarCall {
  const bounds = call.name === 'RAND' ? [] : [INT];
  const seeded = call.args.length > bounds.length;
  const parameters = parameterTypes(call, { takes: seeded ? [BIGINT, ...bounds] : bounds });
  const type = withNullable(call.name === 'RAND' ? types.double : types.int, anyNullable(call.args));
  const sequence = seeded && call.args[0]!.constant !== undefined ? ++seededCalls : 0;
  return {
    type,
    volatile: true,
    emit(given) {
      const args = call.args.map((arg, i) => convertArgument(given[i]!, arg, parameters[i]!, call.context));
      const script = {
        key: call.name,
        parameters: [types.int, ...parameters],
        returns: type,
        volatile: true,
        evaluate: draw,
      };
      if (seeded) return scripted(call.context, script, [`${sequence}`, ...args]);
      if (args.length === 0) return volatile('random()');
      return volatile(
        share(
          args,
          (bound) =>
            `CASE WHEN ${bound} <= 0 THEN ${raise(quoteText(BAD_BOUND))} ELSE CAST(floor(random() * ${bound}) AS INTEGER) END`,
        ),
      );
    },
  };
}

export const MATH: readonly ScalarFunction[] = [
  {
    syntax: 'ABS(number)',
    description: 'The absolute value.',
    resolve: keepingType((x, type) => negateSql(x, type, `abs(${x})`)),
  },
  {
    syntax: 'SIGN(number)',
    description: "-1, 0 or 1, in the argument's type.",
    resolve: keepingType((x, type) => {
      const sign = `TRY_${engineCast(`sign(${x})`, type)}`;
      return isFloating(type) ? `CASE WHEN ${x} = 0 OR isnan(${x}) THEN ${x} ELSE ${sign} END` : sign;
    }),
  },
  {
    syntax: 'POWER(base, exponent)',
    description: '`base` to the power `exponent`.',
    resolve: typed({
      takes: [DOUBLE, DOUBLE],
      returns: types.double,
      sql: ([x, y]) =>
        `CASE WHEN abs(${x}) = 1 AND NOT isfinite(${y}) THEN CAST('nan' AS DOUBLE) ELSE pow(${x}, ${y}) END`,
    }),
  },
  real('SQRT', 'The square root; NaN for a negative number.', (x) => `pow(${x}, 0.5)`),
  real('EXP', 'e to this power.'),
  real('LN', 'The natural logarithm.'),
  real('LOG10', 'The logarithm to base 10.'),
  real('LOG2', 'The logarithm to base 2.', (x) => `(ln(${x}) / ln(2))`),
  {
    syntax: 'LOG([base,] number)',
    description: 'The logarithm, natural by default.',
    resolve: typed({
      takes: [DOUBLE, DOUBLE],
      optional: 1,
      returns: types.double,
      sql: ([a, b]) => (b ? `(ln(${b}) / ln(${a}))` : `ln(${a})`),
    }),
  },
  real('SIN', 'The sine of an angle in radians.'),
  real('COS', 'The cosine.'),
  real('TAN', 'The tangent.'),
  real('COT', 'The cotangent.', (x) => `(1 / tan(${x}))`),
  real('ASIN', 'The arc sine.'),
  real('ACOS', 'The arc cosine.'),
  real('ATAN', 'The arc tangent.'),
  {
    syntax: 'ATAN2(y, x)',
    description: 'The angle of the point (x, y).',
    resolve: typed({ takes: [DOUBLE, DOUBLE], returns: types.double, sql: ([y, x]) => `atan2(${y}, ${x})` }),
  },
  real('SINH', 'The hyperbolic sine.'),
  real('COSH', 'The hyperbolic cosine.'),
  real('TANH', 'The hyperbolic tangent.'),
  real('DEGREES', 'Radians in degrees.'),
  real('RADIANS', 'Degrees in radians.'),
  constant('PI', 'π.', Math.PI),
  constant('E', "Euler's number.", Math.E),
  {
    syntax: 'RAND([seed])',
    description: "A random DOUBLE from 0 up to 1. A seed gives Java's sequence.",
    resolve: random,
  },
  { syntax: 'RAND_INTEGER([seed,] bound)', description: 'A random INT from 0 up to `bound`.', resolve: random },
];
