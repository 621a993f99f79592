import { printText } from '../../expr/print-text.ts';
import { scripted } from '../../expr/scripted.ts';
import { type DataType, entryTypes, isBinary, isText, isTimestamp, typeName, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { formatDecimal } from '../../types/decimal.ts';
import { invalid } from '../../types/errors.ts';
import { formatTimestamp } from '../../types/temporal.ts';
import { checkTimeZone } from '../../types/time-zone.ts';
import { variantJson } from '../../types/variant/print-json.ts';
import { type AggregateFunction, aggregate } from './aggregates.ts';
import type { Argument, ScalarCall } from './call.ts';
import {
  ANY,
  type Invocation,
  keyword,
  mismatch,
  parameterTypes,
  type ScalarFunction,
  TEXT,
  translate,
} from './definition.ts';
import { quoteJson } from './json-value.ts';

type Writer = (value: Datum) => string;

const UTC = checkTimeZone('UTC');

/** Flink writes members in the order of their keys, and keeps the last of equal ones. */
function objectText(members: readonly (readonly [key: Datum, json: string])[]): string {
  if (members.some(([key]) => key === null)) throw invalid('a JSON object cannot have NULL as a key');
  const sorted = (members as [string, string][]).toSorted((a, b) => Number(a[0] > b[0]) - Number(a[0] < b[0]));
  let text = '';
  for (let i = 0; i < sorted.length; i++) {
    const [key, json] = sorted[i]!;
    if (key !== sorted[i + 1]?.[0]) text += `${text && ','}${quoteJson(key)}:${json}`;
  }
  return `{${text}}`;
}

function writerOf(type: DataType): Writer {
  const write = valueWriter(type);
  return (value) => (value === null ? 'null' : write(value));
}

function valueWriter(type: DataType): Writer {
  if (isText(type)) return (text) => quoteJson(text as string);
  if (isBinary(type)) return (bytes) => `"${Buffer.from(bytes as Uint8Array).toString('base64')}"`;
  if (isTimestamp(type))
    return (time) => `"${formatTimestamp(time as bigint).replace(' ', 'T')}${type.kind === 'TIMESTAMP' ? '' : 'Z'}"`;
  switch (type.kind) {
    case 'ARRAY': {
      const element = writerOf(type.element);
      return (elements) => `[${(elements as Datum[]).map(element).join(',')}]`;
    }
    case 'MAP':
    case 'MULTISET': {
      const [key, value] = entryTypes(type);
      if (!isText(key)) throw invalid(`${typeName(type)} cannot be written as JSON, whose keys are text`);
      const write = writerOf(value);
      return (entries) => objectText((entries as Datum[][]).map((entry) => [entry[0]!, write(entry[1]!)]));
    }
    case 'ROW': {
      const writers = type.fields.map((field) => writerOf(field.type));
      return (row) => objectText(type.fields.map((field, i) => [field.name, writers[i]!((row as Datum[])[i]!)]));
    }
    case 'DECIMAL':
      return (unscaled) => decimalText(unscaled as bigint, type.scale);
    case 'BOOLEAN':
    case 'INT':
    case 'BIGINT':
      return String;
    case 'VARIANT':
      return (variant) => variantJson(variant as Uint8Array);
    default:
      return (value) => {
        const text = printText(value, type, UTC);
        return /^-?[\d.]+(E-?\d+)?$/.test(text) ? text : quoteJson(text);
      };
  }
}

/** As Java prints a decimal without its trailing zeros: 100 is `1E+2`. */
function decimalText(unscaled: bigint, scale: number): string {
  if (unscaled === 0n) return '0';
  const [, sign, digits = '', zeros = ''] = /^(-?)(\d*?)(0*)$/.exec(String(unscaled))!;
  const places = scale - zeros.length;
  const exponent = digits.length - 1 - places;
  if (places >= 0 && exponent >= -6) return sign + formatDecimal(BigInt(digits), places);
  return `${sign}${digits[0]}${digits.length > 1 ? `.${digits.slice(1)}` : ''}E${exponent < 0 ? '' : '+'}${exponent}`;
}

const argumentWriter = (arg: Argument): Writer =>
  arg.json ? (json) => (json ?? 'null') as string : writerOf(arg.type);

const skipsNulls = (call: Invocation): boolean => keyword(call, 0, ['NULL', 'ABSENT']) === 'ABSENT';

/** A call that takes any values, and whose script depends on which of them are JSON already. */
function writing(
  call: Invocation,
  parameters: DataType[],
  nullable: boolean,
  evaluate: (...values: Datum[]) => Datum,
): ScalarCall {
  const name = `${call.name} ${call.args.map((arg) => Number(arg.json ?? false)).join('')}`;
  return translate({ ...call, name }, parameters, { returns: types.string, nullable, takesNulls: true, evaluate });
}

function jsonObject(call: Invocation): ScalarCall {
  if (call.args.length % 2 === 0) throw mismatch(call);
  const parameters = parameterTypes(call, { takes: call.args.map((_, i) => (i % 2 === 1 ? TEXT : ANY)) });
  const writers = call.args.map(argumentWriter);
  const evaluate = (...values: Datum[]): string => {
    const members: [Datum, string][] = [];
    for (let i = 2; i < values.length; i += 2) {
      if (values[i] !== null || values[0] !== 'ABSENT') members.push([values[i - 1]!, writers[i]!(values[i]!)]);
    }
    return objectText(members);
  };
  return { ...writing(call, parameters, false, evaluate), json: true };
}

function jsonArray(call: Invocation): ScalarCall {
  const writers = call.args.map(argumentWriter);
  const evaluate = (...values: Datum[]): string => {
    let text = '';
    for (let i = 1; i < values.length; i++) {
      if (values[i] !== null || values[0] !== 'ABSENT') text += `${text && ','}${writers[i]!(values[i]!)}`;
    }
    return `[${text}]`;
  };
  return { ...writing(call, parameterTypes(call, { takes: [ANY], repeats: true }), false, evaluate), json: true };
}

export const JSON_WRITERS: readonly ScalarFunction[] = [
  {
    syntax: 'JSON_STRING(a)',
    description: 'Any value as JSON.',
    resolve(call) {
      const parameters = parameterTypes(call, { takes: [ANY] });
      const write = argumentWriter(call.args[0]!);
      return writing(call, parameters, parameters[0]!.nullable, (value) => (value === null ? null : write(value)));
    },
  },
  {
    syntax: 'JSON_OBJECT([KEY] key VALUE a, … [NULL | ABSENT ON NULL])',
    description: 'A JSON object, its members sorted by key.',
    resolve: jsonObject,
  },
  {
    syntax: 'JSON_ARRAY(a, … [NULL | ABSENT ON NULL])',
    description: 'A JSON array, by default without the NULLs.',
    resolve: jsonArray,
  },
];

/** Gathers the rows in the engine, and writes each group's list as JSON. */
function gathered(call: Invocation, list: string, element: DataType, write: (rows: Datum[]) => string): string {
  const key = `${call.name} ${call.args.at(-1)!.json ?? false}`;
  const evaluate = (rows: Datum[] | null): string => write(rows ?? []);
  return scripted(
    call.context,
    { key, parameters: [types.array(element)], returns: types.string, takesNulls: true, evaluate },
    [list],
  );
}

export const JSON_AGGREGATES: readonly AggregateFunction[] = [
  {
    syntax: 'JSON_OBJECTAGG([KEY] key VALUE a [NULL | ABSENT ON NULL])',
    description: 'A JSON object of the rows. A repeated key is an error.',
    resolve: (call) =>
      aggregate(call, {
        takes: [ANY, TEXT, ANY],
        returns: () => types.string,
        nullable: false,
        sql([, key, value], fold, [, ...sides]) {
          const write = argumentWriter(call.args[2]!);
          const list = fold(
            'list',
            `{f0: ${key}, f1: ${value}}`,
            skipsNulls(call) ? `${value} IS NOT NULL` : undefined,
          );
          return gathered(call, list, types.row(sides.map((type) => ({ name: '', type }))), (rows) => {
            const members = (rows as Datum[][]).map((row) => [row[0]!, write(row[1]!)] as const);
            if (new Map(members).size < members.length) throw invalid('JSON_OBJECTAGG was given the same key twice');
            return objectText(members);
          });
        },
      }),
  },
  {
    syntax: 'JSON_ARRAYAGG(a [NULL | ABSENT ON NULL])',
    description: 'A JSON array of the values, by default without the NULLs.',
    resolve: (call) =>
      aggregate(call, {
        takes: [ANY, ANY],
        returns: () => types.string,
        nullable: false,
        sql([, value], fold, [, type]) {
          const write = argumentWriter(call.args[1]!);
          const list = fold('list', value!, skipsNulls(call) ? `${value} IS NOT NULL` : undefined);
          return gathered(call, list, type!, (rows) => `[${rows.map(write).join(',')}]`);
        },
      }),
  },
];
