// Making variants and reaching into them. What needs the binder is in `bind/variants.ts`.

import { mapBytes } from '../../engine/byte-values.ts';
import { quoteText } from '../../engine/sql-text.ts';
import type { EngineFunction } from '../../engine/work.ts';
import { fallibleCall } from '../../expr/scripted.ts';
import { share, unlessNull } from '../../expr/share.ts';
import { isText, types, withNullable } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import type { VariantPath } from '../../types/variant/encoding.ts';
import { variantAt } from '../../types/variant/extract.ts';
import { parseVariant, tryParseVariant } from '../../types/variant/parse-json.ts';
import type { ScalarCall } from './call.ts';
import {
  BIGINT,
  BOOLEAN,
  convertArgument,
  fold,
  type Invocation,
  mismatch,
  only,
  parameterTypes,
  type ScalarFunction,
  TEXT,
  textConstant,
  translate,
} from './definition.ts';

const VARIANT = only((type) => type.kind === 'VARIANT');

function parseJson(call: Invocation): ScalarCall {
  parameterTypes(call, { takes: [TEXT, BOOLEAN], optional: 1 });
  const { name, context } = call;
  const [text, repeats = { constant: false }] = call.args;
  if (typeof repeats.constant !== 'boolean') throw invalid(`the second argument of ${name} must be TRUE or FALSE`);
  const lastWins = repeats.constant;
  const isStrict = name === 'PARSE_JSON';
  const parse = (bytes: Buffer, start: number, length: number): Buffer | null =>
    (isStrict ? parseVariant : tryParseVariant)(bytes, start, length, lastWins);
  const type = withNullable(types.variant, text!.type.nullable || !isStrict);
  const known = typeof text!.constant === 'string' ? Buffer.from(text!.constant) : undefined;
  const definition: EngineFunction = {
    key: `${name} ${lastWins}`,
    parameters: [types.string],
    returns: types.variant,
    compute: ([texts]) => mapBytes(texts!, parse),
  };
  return (
    (known && fold(type, () => parse(known, 0, known.length))) ?? {
      type,
      emit([sql]) {
        const parsed = `${context.function(definition)}(${convertArgument(sql!, text!, types.string, context)})`;
        return isStrict ? fallibleCall(parsed) : parsed;
      },
    }
  );
}

/** The path is an argument, the same in all rows, as the engine cannot forget a function. */
const AT_PATH: EngineFunction = {
  key: 'variant at path',
  parameters: [types.variant, types.string],
  returns: types.variant,
  compute([variants, paths]) {
    const path: VariantPath = JSON.parse(String(paths!.values()[0] ?? '[]'));
    return mapBytes(variants!, (bytes, start, length) => variantAt(path, bytes, start, length));
  },
};

/** The value at a path that is known before the query runs, so that a scan may read it alone. */
function atPath({ args: [variant], context }: Invocation, path: VariantPath): ScalarCall {
  const known = variant!.constant;
  const steps = quoteText(JSON.stringify(path));
  return (
    (known instanceof Uint8Array ? fold(types.variant, () => variantAt(path, known)) : undefined) ?? {
      type: types.variant,
      path,
      emit: ([sql]) =>
        share([sql!], (value) => unlessNull([value], `${context.function(AT_PATH)}(${value}, ${steps})`)),
    }
  );
}

/** `variant[key]` and `variant[index]`. */
export function variantItem(call: Invocation): ScalarCall {
  const { type, constant } = call.args[1]!;
  const stepType = isText(type) ? types.string : BIGINT(type);
  if (!stepType) throw mismatch(call);
  const stepOf = (step: unknown): string | number => (typeof step === 'string' ? step : Number(step));
  if (constant !== undefined && constant !== null) return atPath(call, [stepOf(constant)]);
  return translate(call, [types.variant, stepType], {
    returns: types.variant,
    nullable: true,
    evaluate: (variant: Uint8Array, step: string | bigint) => variantAt([stepOf(step)], variant),
  });
}

const STEP = /\.([^.[]+)|\['([^']*)'\]|\["([^"]*)"\]|\[(\d{1,9})\]/gy;

function variantGet(call: Invocation): ScalarCall {
  parameterTypes(call, { takes: [VARIANT, TEXT] });
  const text = textConstant(call.args[1]);
  const steps = text?.startsWith('$') ? [...text.slice(1).matchAll(STEP)] : undefined;
  if (!steps || `$${steps.map(([whole]) => whole).join('')}` !== text) {
    throw invalid(`${call.name} needs a constant path such as '$.items[0].sku'${text ? `, not '${text}'` : ''}`);
  }
  return atPath(
    call,
    steps.map(([, dotted, single, double, index]) => dotted ?? single ?? double ?? Number(index)),
  );
}

export const VARIANTS: readonly ScalarFunction[] = [
  {
    syntax: 'PARSE_JSON(text [, allowDuplicateKeys])',
    description:
      'The JSON as a [VARIANT](../store/variant.md). A repeated key is an error, unless allowed: then the last wins.',
    resolve: parseJson,
  },
  {
    syntax: 'TRY_PARSE_JSON(text [, allowDuplicateKeys])',
    description: 'NULL where PARSE_JSON fails.',
    resolve: parseJson,
  },
  {
    syntax: "VARIANT_GET(variant, '$.path' [, 'type'])",
    description: 'The value at the path, cast to the type if one is given; NULL if there is none.',
    resolve: variantGet,
  },
  {
    syntax: "TRY_VARIANT_GET(variant, '$.path' [, 'type'])",
    description: 'NULL where the cast of VARIANT_GET fails.',
    resolve: variantGet,
  },
];
