// CAST from and to VARIANT. Objects are matched to ROWs by name, and a number that does not fit is an error.

import {
  type DataType,
  entryTypes,
  isInteger,
  isNested,
  isNumeric,
  isText,
  type TypeOf,
  types,
} from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { powerOfTen } from '../types/decimal.ts';
import { VariantBuilder } from '../types/variant/builder.ts';
import { Primitive } from '../types/variant/encoding.ts';
import { detached } from '../types/variant/extract.ts';
import { valueJson } from '../types/variant/print-json.ts';
import { MISSING, VariantReader } from '../types/variant/reader.ts';
import { canCast } from './cast-rules.ts';
import { integerRange } from './numbers.ts';

/** TRY_CAST between types that are not nested. */
type ScalarCast = (value: Datum, from: DataType, to: DataType) => Datum;

const reader = new VariantReader();
const builder = new VariantBuilder();

/** Undefined if the variant is no value of that type. JSON's null gives NULL. */
export function fromVariant(
  to: DataType,
  castScalar: ScalarCast,
  variant: Uint8Array,
  start = 0,
  length = variant.length,
): Datum | undefined {
  return converted(reader.open(variant, start, length), to, castScalar);
}

function converted(at: number, to: DataType, castScalar: ScalarCast): Datum | undefined {
  if (to.kind === 'VARIANT') return detached(reader, at);
  if (at === MISSING || (reader.isScalar(at) && reader.primitive(at) === Primitive.null)) {
    return null;
  }
  if (isNested(to)) return nested(at, to, castScalar);
  if (reader.isScalar(at)) return scalar(at, to, castScalar);
  return isText(to) ? castScalar(valueJson(reader, at), types.string, to) : undefined;
}

function scalar(at: number, to: DataType, castScalar: ScalarCast): Datum | undefined {
  const from = reader.type(at);
  if (from.kind === 'BIGINT' && to.kind === 'DOUBLE') return Number(reader.unscaled(at));
  const value = reader.datum(at);
  // As JSON spells it, which Paimon does too.
  if (from.kind === 'BOOLEAN' && isText(to)) return castScalar(String(value), types.string, to);
  if (!canCast(from, to) || (isNumeric(from) && isInteger(to) && !fitsInteger(value, from, to))) return undefined;
  return castScalar(value, from, to) ?? undefined;
}

function fitsInteger(value: Datum, from: DataType, to: DataType): boolean {
  const [least, most] = integerRange(to);
  const whole =
    typeof value === 'number' ? Math.trunc(value) : (value as bigint) / powerOfTen('scale' in from ? from.scale : 0);
  return whole >= least && whole <= most;
}

function nested(at: number, to: TypeOf<'ARRAY' | 'MAP' | 'MULTISET' | 'ROW'>, cast: ScalarCast): Datum | undefined {
  if (!(to.kind === 'ARRAY' ? reader.isArray(at) : reader.isObject(at))) return undefined;
  const part = (position: number, type: DataType): Datum | undefined => {
    const value = converted(position, type, cast);
    return value === null && !type.nullable ? undefined : value;
  };
  const parts =
    to.kind === 'ROW'
      ? to.fields.map(({ name, type }) => part(reader.member(at, name), type))
      : Array.from({ length: reader.count(at) }, (_, i) =>
          part(reader.child(at, i), to.kind === 'ARRAY' ? to.element : entryTypes(to)[1]),
        );
  if (!parts.every((value) => value !== undefined)) return undefined;
  return to.kind === 'ROW' || to.kind === 'ARRAY' ? parts : parts.map((value, i) => [reader.key(at, i), value]);
}

export function toVariant(value: Datum, from: DataType): Uint8Array {
  builder.begin();
  push(value, from);
  return builder.finish();
}

function push(value: Datum, type: DataType): void {
  const mark = builder.mark();
  const parts = value as readonly Datum[];
  if (value !== null && type.kind === 'VARIANT') builder.copy(reader, reader.open(value as Uint8Array));
  else if (value === null || !isNested(type)) {
    builder.scalars.datum(value, type);
    builder.scalar();
  } else if (type.kind === 'ARRAY') {
    for (const element of parts) push(element, type.element);
    builder.array(mark);
  } else {
    parts.forEach((part, i) => {
      const [key, member] = type.kind === 'ROW' ? [type.fields[i]!.name, part] : (part as [string, Datum]);
      push(member, type.kind === 'ROW' ? type.fields[i]!.type : entryTypes(type)[1]);
      builder.name(key);
    });
    builder.object(mark);
  }
}
