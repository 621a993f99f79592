/// <reference lib="es2024.string" />
import { inspect } from 'node:util';
import { types } from '../data-type.ts';
import { parseDecimal } from '../decimal.ts';
import { invalid } from '../errors.ts';
import { NANOS_PER_MILLI } from '../temporal.ts';
import { VariantBuilder } from './builder.ts';
import { MOST_DIGITS, requireDepth } from './encoding.ts';
import { parseVariant } from './parse-json.ts';

const builder = new VariantBuilder();

/** What a caller of the library gives for a VARIANT. Text is JSON, as that is what reading one gives. */
export function variantOfValue(value: unknown): Uint8Array {
  if (typeof value === 'string') return parseVariant(Buffer.from(wellFormed(value)));
  builder.begin();
  push(value, 0);
  return builder.finish();
}

function push(value: unknown, depth: number): void {
  if (typeof value !== 'object' || value === null || value instanceof Date || value instanceof Uint8Array) {
    writeScalar(value);
    builder.scalar();
    return;
  }
  requireDepth(depth + 1);
  const mark = builder.mark();
  if (Symbol.iterator in value && !(value instanceof Map)) {
    for (const element of value as Iterable<unknown>) push(element, depth + 1);
    builder.array(mark);
    return;
  }
  for (const [key, member] of value instanceof Map ? value : Object.entries(value)) {
    if (member === undefined) continue;
    push(member, depth + 1);
    builder.name(wellFormed(key));
  }
  builder.object(mark);
}

function writeScalar(value: unknown): void {
  const { scalars } = builder;
  if (value === null || value === undefined) scalars.datum(null, types.null);
  else if (typeof value === 'boolean') scalars.datum(value, types.boolean);
  else if (typeof value === 'string') scalars.text(wellFormed(value));
  else if (typeof value === 'number') writeNumber(value);
  else if (typeof value === 'bigint' && parseDecimal(String(value), MOST_DIGITS, 0) !== undefined) scalars.exact(value);
  else if (value instanceof Uint8Array) scalars.datum(value, types.bytes);
  else if (value instanceof Date && !Number.isNaN(value.getTime())) {
    scalars.datum(BigInt(value.getTime()) * NANOS_PER_MILLI, types.timestampLtz(6));
  } else throw invalid(`a VARIANT cannot hold ${inspect(value)}`);
}

/** The same value as that of the number's JSON. */
function writeNumber(value: number): void {
  if (Number.isSafeInteger(value)) {
    builder.scalars.exact(value);
    return;
  }
  const [, whole, fraction = ''] = /^(-?\d+)(?:\.(\d+))?$/.exec(String(value)) ?? [];
  if (whole === undefined) builder.scalars.double(value);
  else builder.scalars.exact(BigInt(whole + fraction), fraction.length);
}

function wellFormed(text: unknown): string {
  if (typeof text === 'string' && text.isWellFormed()) return text;
  throw invalid(`a VARIANT needs a well-formed string, not ${inspect(text, { maxStringLength: 60 })}`);
}
