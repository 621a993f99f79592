import { inspect } from 'node:util';
import { commonType } from '../expr/coercion.ts';
import type { Constant } from '../sql/parse/ast.ts';
import { type DataType, types, withNullable } from '../types/data-type.ts';
import { invalid, messageOf } from '../types/errors.ts';
import { datumConverter } from '../types/given-values.ts';

/** A bound parameter takes its SQL type from its value. */
export function constantsOf(values: readonly unknown[]): Constant[] {
  return values.map((value, i) => {
    try {
      const type = withNullable(typeOf(value), value === null);
      return { type, value: datumConverter(type)(value) };
    } catch (cause) {
      throw invalid(`parameter ${i + 1}: ${messageOf(cause)}`, { cause });
    }
  });
}

function typeOf(value: unknown): DataType {
  if (value === null) return types.null;
  if (typeof value === 'boolean') return types.boolean;
  if (typeof value === 'string') return types.string;
  if (typeof value === 'number') return numberType(value);
  if (typeof value === 'bigint') return BigInt.asIntN(64, value) === value ? types.bigint : types.decimal(38, 0);
  if (value instanceof Uint8Array) return types.bytes;
  if (value instanceof Date) return types.timestampLtz(3);
  if (value instanceof Float32Array) return types.array(types.float);
  if (value instanceof Float64Array) return types.array(types.double);
  if (Array.isArray(value)) return types.array(typeOfAll(value));
  if (value instanceof Map) return types.map(typeOfAll([...value.keys()]), typeOfAll([...value.values()]));
  const members = typeof value === 'object' ? Object.entries(value) : [];
  if (members.length === 0)
    throw invalid(`${inspect(value)} has no SQL type${value === undefined ? '; pass null' : ''}`);
  return types.row(members.map(([name, member]) => ({ name, type: typeOf(member) })));
}

function numberType(value: number): DataType {
  return Object.is(value | 0, value)
    ? types.int
    : Number.isSafeInteger(value) && value !== 0
      ? types.bigint
      : types.double;
}

function typeOfAll(values: readonly unknown[]): DataType {
  const type = values.length === 0 ? types.null : commonType(values.map(typeOf));
  if (!type) throw invalid('the values of an array or a map must be of one type');
  return type;
}
