import { type DataType, dimensionOf, type Field, typeName, types, withNullable } from '../types/data-type.ts';
import { invariant, unsupported } from '../types/errors.ts';
import type { JsonObject } from './json.ts';

export function encodeField(field: Field): object {
  invariant(field.id !== undefined, `the stored field '${field.name}' has an id`);
  const { id, name, description, defaultValue } = field;
  return { id, name, type: encodeType(field.type), description, defaultValue };
}

export function encodeType(type: DataType): string | object {
  const suffix = type.nullable ? '' : ' NOT NULL';
  switch (type.kind) {
    case 'ARRAY':
    case 'MULTISET':
      if (dimensionOf(type))
        return { type: `VECTOR${suffix}`, element: encodeType(type.element), length: dimensionOf(type) };
      return { type: type.kind + suffix, element: encodeType(type.element) };
    case 'MAP':
      return { type: type.kind + suffix, key: encodeType(type.key), value: encodeType(type.value) };
    case 'ROW':
      return { type: type.kind + suffix, fields: type.fields.map(encodeField) };
    case 'TIMESTAMP_LTZ':
      return `TIMESTAMP(${type.precision}) WITH LOCAL TIME ZONE${suffix}`;
    case 'NULL':
    case 'INTERVAL_MONTHS':
    case 'INTERVAL_MILLIS':
      throw unsupported(`a table column of type ${typeName(type)}`, { remedy: 'CAST it, for example to STRING' });
    default:
      return typeName(type);
  }
}

export function decodeField(json: JsonObject): Field {
  const description = json.optional('description', json.text);
  const defaultValue = json.optional('defaultValue', json.text);
  return {
    id: json.number('id'),
    name: json.text('name'),
    type: decodeType(json, 'type'),
    ...(description !== undefined && { description }),
    ...(defaultValue !== undefined && { defaultValue }),
  };
}

export function decodeType(parent: JsonObject, key: string): DataType {
  if (typeof parent.raw(key) === 'string') return decodeScalarType(parent.text(key));
  const json = parent.object(key);
  const text = json.text('type');
  // PyPaimon writes the whole type here, as in `ARRAY<INT NOT NULL>`, and says `nullable` beside it.
  return withNullable(decodeNestedType(json, text), !NOT_NULL.test(text) && json.raw('nullable') !== false);
}

function decodeNestedType(json: JsonObject, text: string): DataType {
  const [name] = /^\w*/.exec(text)!;
  switch (name) {
    case 'ARRAY':
      return types.array(decodeType(json, 'element'));
    case 'VECTOR':
      return types.vector(decodeType(json, 'element'), json.number('length'));
    case 'MULTISET':
      return types.multiset(decodeType(json, 'element'));
    case 'MAP':
      return types.map(decodeType(json, 'key'), decodeType(json, 'value'));
    case 'ROW':
      return types.row(json.objects('fields').map(decodeField));
    default:
      throw unsupported(`the column type ${name}`, { remedy: 'read this table with Paimon itself' });
  }
}

const NOT_NULL = / NOT NULL$/i;
const SCALAR =
  /^(\w+)(?: ?\((\d+)(?:, ?(\d+))?\))?( WITH LOCAL TIME ZONE| WITHOUT TIME ZONE| PRECISION)?(?: (?:NOT )?NULL)?$/;

const SCALARS: Readonly<Record<string, (size?: number, scale?: number) => DataType>> = {
  BOOLEAN: () => types.boolean,
  TINYINT: () => types.tinyint,
  SMALLINT: () => types.smallint,
  INT: () => types.int,
  INTEGER: () => types.int,
  BIGINT: () => types.bigint,
  FLOAT: () => types.float,
  DOUBLE: () => types.double,
  DATE: () => types.date,
  VARIANT: () => types.variant,
  STRING: () => types.string,
  BYTES: () => types.bytes,
  BLOB: () => types.blob,
  DECIMAL: (precision = 10, scale = 0) => types.decimal(precision, scale),
  NUMERIC: (precision = 10, scale = 0) => types.decimal(precision, scale),
  CHAR: (length = 1) => types.char(length),
  VARCHAR: (length = 1) => types.varchar(length),
  BINARY: (length = 1) => types.binary(length),
  VARBINARY: (length = 1) => types.varbinary(length),
  TIME: (precision = 0) => types.time(precision),
  TIMESTAMP: (precision = 6) => types.timestamp(precision),
  TIMESTAMP_LTZ: (precision = 6) => types.timestampLtz(precision),
};

/** A scalar type as a schema file spells it. */
export function decodeScalarType(text: string): DataType {
  const [, name = '', size, scale, tail] = SCALAR.exec(text.toUpperCase()) ?? [];
  const make = SCALARS[tail === ' WITH LOCAL TIME ZONE' ? `${name}_LTZ` : name];
  if (!make)
    throw unsupported(`the column type ${text.replace(NOT_NULL, '')}`, {
      remedy: 'read this table with Paimon itself',
    });
  const type = make(size === undefined ? undefined : Number(size), scale === undefined ? undefined : Number(scale));
  return withNullable(type, !NOT_NULL.test(text));
}
