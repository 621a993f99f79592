import { castSql, engineCast } from '../../expr/cast.ts';
import { castDatum } from '../../expr/cast-datum.ts';
import {
  asDecimal,
  type DecimalType,
  decimalType,
  fitDecimal,
  MAX_PRECISION,
  wholeDigits,
  wrapInteger,
} from '../../expr/numbers.ts';
import { type DataType, isFloating, isInteger, isNumeric, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { powerOfTen, rescale } from '../../types/decimal.ts';
import type { ScalarCall } from './call.ts';
import {
  INT,
  type Invocation,
  integerConstant,
  only,
  parameterTypes,
  type ScalarFunction,
  translate,
} from './definition.ts';
import { roundTime } from './time-fields.ts';

const NUMBER = only(isNumeric);

function toWhole(call: Invocation, up: boolean): ScalarCall {
  if (call.args.length === 2) return roundTime(call, up);
  const [type] = parameterTypes(call, { takes: [NUMBER] }) as [DataType];
  const returns = type.kind === 'DECIMAL' ? decimalType(type.precision, 0) : type;
  return translate(call, [type], {
    returns,
    sql: ([x]) => (isInteger(type) ? x! : engineCast(`${up ? 'ceil' : 'floor'}(${x})`, returns)),
  });
}

function roundedType(type: DecimalType, places: number): DecimalType {
  if (places >= type.scale) return type;
  const scale = Math.max(places, 0);
  return decimalType(Math.min(wholeDigits(type) + 1 + scale, MAX_PRECISION), scale);
}

/** No number has digits this far from the point. */
const FARTHEST = 400;

/** The unscaled value with `places` digits after the point, still at its own scale. */
function roundUnscaled(unscaled: bigint, scale: number, places: number, truncates: boolean): bigint {
  if (places >= scale) return unscaled;
  const kept = Math.max(places, -FARTHEST);
  return rescale(truncates ? unscaled / powerOfTen(scale - kept) : rescale(unscaled, scale, kept), kept, scale);
}

/** Java rounds the digits that it would print, not the binary value. */
function roundFloating(value: number, places: number, truncates: boolean): number {
  if (!Number.isFinite(value)) return value;
  const [mantissa = '', exponent] = value.toExponential().split('e');
  const scale = (mantissa.split('.')[1] ?? '').length - Number(exponent);
  return Number(`${roundUnscaled(BigInt(mantissa.replace('.', '')), scale, places, truncates)}e${-scale}`);
}

function toPlaces(call: Invocation): ScalarCall {
  const parameters = parameterTypes(call, { takes: [NUMBER, INT], optional: 1 });
  const type = parameters[0]!;
  const truncates = call.name === 'TRUNCATE';
  const known = call.args.length === 1 ? 0 : integerConstant(call.args[1]);
  const returns = type.kind === 'DECIMAL' && known !== undefined ? roundedType(type, known) : type;
  const evaluate = (value: number | bigint, places = 0): Datum => {
    if (isFloating(type))
      return castDatum(roundFloating(value as number, places, truncates), types.double, type, call.context);
    const { scale } = asDecimal(type);
    const rounded = roundUnscaled(BigInt(value), scale, places, truncates);
    return returns.kind === 'DECIMAL'
      ? fitDecimal(rescale(rounded, scale, returns.scale), returns)
      : wrapInteger(rounded, type);
  };
  return translate(call, parameters, {
    returns,
    evaluate,
    sql([x = ''], script) {
      if (known === undefined || known < 0 || known > 15) return script();
      if (isFloating(type)) return roundFloatingSql(x, type, known, truncates, script, call);
      return known >= asDecimal(type).scale ? x : engineCast(truncates ? `trunc(${x}, ${known})` : x, returns);
    },
  });
}

/** Scaling in binary gives the same digits unless the value lies next to a point where the result changes. */
function roundFloatingSql(
  x: string,
  type: DataType,
  places: number,
  truncates: boolean,
  script: () => string,
  call: Invocation,
): string {
  const scaled = `(CAST(${x} AS DOUBLE) * 1e${places})`;
  const offBoundary = `abs(abs(${scaled} - round(${scaled})) - ${truncates ? 0 : 0.5}) > 1e-3`;
  const result = castSql(`(${truncates ? 'trunc' : 'round'}(${scaled}) / 1e${places})`, types.double, type, {
    ...call.context,
    mode: 'cast',
  });
  const unsigned = `CASE WHEN ${result} = 0 THEN ${engineCast('0', type)} ELSE ${result} END`;
  return `CASE WHEN ${x} IS NULL OR abs(${scaled}) < 1e12 AND ${offBoundary} THEN ${unsigned} ELSE ${script()} END`;
}

export const ROUNDING: readonly ScalarFunction[] = [
  {
    syntax: 'FLOOR(number), FLOOR(time TO unit)',
    description: 'Rounds down to a whole number, or to a unit from MILLISECOND to MILLENNIUM. Weeks start on Sunday.',
    resolve: (call) => toWhole(call, false),
  },
  {
    syntax: 'CEIL(number), CEILING(number), CEIL(time TO unit)',
    description: 'Rounds up, like FLOOR.',
    resolve: (call) => toWhole(call, true),
  },
  {
    syntax: 'ROUND(number [, places])',
    description: 'Rounds half away from zero. Negative places round to tens, hundreds and so on.',
    resolve: toPlaces,
  },
  { syntax: 'TRUNCATE(number [, places])', description: 'Like ROUND, but toward zero.', resolve: toPlaces },
];
