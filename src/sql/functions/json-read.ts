import { canCast } from '../../expr/cast-rules.ts';
import { type DataType, isText, typeName, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import type { ScalarCall } from './call.ts';
import {
  ANY,
  type Invocation,
  type Parameter,
  parameterTypes,
  type ScalarFunction,
  TEXT,
  textConstant,
  translate,
  typed,
} from './definition.ts';
import { parseJson } from './json-parse.ts';
import { checkPath, lookUp } from './json-path.ts';
import { isScalar, type Json, plainText, printJson } from './json-value.ts';

/** The parameters of a function of a document and a path, and the type that its RETURNING clause names. */
function pathParameters(call: Invocation, clauses: (returns: DataType) => Parameter[]): [DataType[], DataType] {
  const named = call.args[2]?.type;
  const returns = !named || isText(named) || named.kind === 'NULL' ? types.string : named;
  const rest = [ANY, ...clauses(returns)];
  const path = textConstant(call.args[1]);
  if (path !== undefined) checkPath(path);
  return [parameterTypes(call, { takes: [TEXT, TEXT, ...rest], optional: rest.length }), returns];
}

function jsonValue(call: Invocation): ScalarCall {
  const [parameters, returns] = pathParameters(call, (type) => {
    const fallback: Parameter = (given) => (canCast(given, type) ? type : undefined);
    return [TEXT, fallback, TEXT, fallback];
  });
  if (!['VARCHAR', 'BOOLEAN', 'INT', 'DOUBLE'].includes(returns.kind))
    throw invalid(`JSON_VALUE returns STRING, BOOLEAN, INT or DOUBLE, not ${typeName(returns)}`);
  const convert = (value: Json): Datum => {
    if (isText(returns)) return plainText(value);
    if (returns.kind === 'BOOLEAN' && typeof value === 'boolean') return value;
    if (returns.kind === 'INT' && typeof value === 'bigint' && BigInt.asIntN(32, value) === value) return Number(value);
    if (returns.kind === 'DOUBLE' && (typeof value === 'number' || typeof value === 'bigint')) return Number(value);
    throw invalid(`JSON_VALUE found ${printJson(value)}, which is no ${returns.kind}`);
  };
  const settle = (behaviour: string, fallback: Datum, reason: string): Datum => {
    if (behaviour === 'ERROR') throw invalid(`JSON_VALUE failed: ${reason}`);
    return behaviour === 'DEFAULT' ? fallback : null;
  };
  return translate(call, parameters, {
    returns,
    nullable: true,
    fallible: !isText(returns) || call.args.some((arg) => arg.constant === 'ERROR'),
    takesNulls: true,
    evaluate(
      text: string | null,
      path: string | null,
      _: Datum,
      onEmpty = 'NULL',
      ifEmpty: Datum = null,
      onError = 'NULL',
      ifError: Datum = null,
    ) {
      if (text === null || path === null) return null;
      const found = lookUp(text, path);
      if ('error' in found) return settle(onError, ifError, found.error);
      if (found.value !== null && isScalar(found.value)) return convert(found.value);
      const reason = `the document has no scalar at '${path}'`;
      return found.lax ? settle(onEmpty, ifEmpty, reason) : settle(onError, ifError, reason);
    },
  });
}

function jsonQuery(call: Invocation): ScalarCall {
  const [parameters, named] = pathParameters(call, () => [TEXT, TEXT, TEXT]);
  const asArray = named.kind === 'ARRAY' && isText(named.element);
  if (!asArray && !isText(named)) throw invalid(`JSON_QUERY returns STRING or ARRAY<STRING>, not ${typeName(named)}`);
  const settle = (behaviour: string, reason: string): Datum => {
    if (behaviour === 'NULL') return null;
    if (behaviour === 'EMPTY ARRAY') return asArray ? [] : '[]';
    if (behaviour === 'EMPTY OBJECT' && !asArray) return '{}';
    throw invalid(`JSON_QUERY failed: ${reason}`);
  };
  return translate(call, parameters, {
    returns: asArray ? types.array(types.string) : types.string,
    nullable: true,
    fallible: call.args.some((arg) => arg.constant === 'ERROR'),
    takesNulls: true,
    evaluate(
      text: string | null,
      path: string | null,
      _: Datum,
      wrapper = 'WITHOUT',
      onEmpty = 'NULL',
      onError = 'NULL',
    ) {
      if (text === null || path === null) return null;
      const found = lookUp(text, path);
      if ('error' in found) return settle(onError, found.error);
      const wraps =
        found.value !== null &&
        (wrapper === 'UNCONDITIONAL' || (wrapper === 'CONDITIONAL' && !Array.isArray(found.value)));
      const value = wraps ? [found.value] : found.value;
      if (isScalar(value))
        return settle(found.lax ? onEmpty : onError, `the document has no array or object at '${path}'`);
      if (!asArray) return printJson(value);
      if (!Array.isArray(value)) return settle(onError, `the document has no array at '${path}'`);
      return value.map((element) => (element === null ? null : plainText(element)));
    },
  });
}

/** No document has this element, so only the top is built. */
const NOWHERE = [-1];

function isJson(text: string | null, kind = 'VALUE'): boolean {
  const value = text === null ? undefined : parseJson(text, NOWHERE);
  if (value === undefined) return false;
  return kind === 'VALUE' || kind === (isScalar(value) ? 'SCALAR' : Array.isArray(value) ? 'ARRAY' : 'OBJECT');
}

function jsonExists(text: string, path: string, onError = 'FALSE'): Datum {
  const found = lookUp(text, path);
  if (!('error' in found)) return found.value !== null;
  if (onError === 'ERROR') throw invalid(`JSON_EXISTS failed: ${found.error}`);
  return onError === 'UNKNOWN' ? null : onError === 'TRUE';
}

export const JSON_READERS: readonly ScalarFunction[] = [
  {
    syntax: 'text IS [NOT] JSON [VALUE | SCALAR | ARRAY | OBJECT]',
    names: ['IS JSON'],
    description: 'Whether the text is JSON, of that kind if one is named.',
    resolve: typed({
      takes: [TEXT, TEXT],
      optional: 1,
      returns: types.boolean,
      nullable: false,
      takesNulls: true,
      evaluate: isJson,
    }),
  },
  {
    syntax: 'JSON_EXISTS(text, path [TRUE | FALSE | UNKNOWN | ERROR ON ERROR])',
    description: 'Whether the document has a value at the path.',
    resolve: typed({
      takes: [TEXT, TEXT, TEXT],
      optional: 1,
      returns: types.boolean,
      nullable: true,
      evaluate: jsonExists,
    }),
  },
  {
    syntax: 'JSON_VALUE(text, path [RETURNING type] [NULL | ERROR | DEFAULT a ON EMPTY] [… ON ERROR])',
    description:
      'The scalar at the path. A missing value is an error, or with `lax` before the path, empty; both give NULL by default.',
    resolve: jsonValue,
  },
  {
    syntax:
      'JSON_QUERY(text, path [RETURNING type] [WITH [CONDITIONAL] ARRAY WRAPPER] [NULL | ERROR | EMPTY ARRAY | EMPTY OBJECT ON EMPTY] [… ON ERROR])',
    description: 'The array or object at the path, as JSON or as an ARRAY<STRING>.',
    resolve: jsonQuery,
  },
];
