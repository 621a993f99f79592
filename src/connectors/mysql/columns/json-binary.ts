// JSON as the server stores it, turned into the text that the server would print.

import { viewOf } from '../../../types/bytes/views.ts';
import { corrupt } from '../../../types/errors.ts';
import { Cursor } from '../wire/cursor.ts';
import { FieldType } from '../wire/field-types.ts';
import { clockSeconds, clockText, dateText, padded } from './dates.ts';
import { decimalGroups, storedDecimalText } from './decimals.ts';

/** A scalar is its printed text. An object's keys are in the server's order. */
export type JsonNode = string | JsonNode[] | Map<string, JsonNode>;

const Tag = {
  smallObject: 0,
  largeObject: 1,
  smallArray: 2,
  largeArray: 3,
  literal: 4,
  int16: 5,
  uint16: 6,
  int32: 7,
  uint32: 8,
  int64: 9,
  uint64: 10,
  double: 11,
  string: 12,
  opaque: 15,
} as const;
const LITERALS = ['null', 'true', 'false'];
/** The server's own limit is 100. */
export const MAX_JSON_DEPTH = 150;

export function printJson(node: JsonNode): string {
  if (typeof node === 'string') return node;
  if (Array.isArray(node)) return `[${node.map(printJson).join(', ')}]`;
  let text = '';
  for (const [key, value] of node) text += `${text && ', '}${JSON.stringify(key)}: ${printJson(value)}`;
  return `{${text}}`;
}

export function readJson(bytes: Buffer): JsonNode {
  // A NOT NULL column that was given no value.
  if (bytes.length === 0) return 'null';
  return new Document(bytes).value(bytes[0]!, 1, 0);
}

class Document {
  /** Values never share bytes. Counting them keeps damaged offsets from making a huge result of a small input. */
  private unspent: number;

  constructor(private readonly bytes: Buffer) {
    this.unspent = bytes.length;
  }

  value(tag: number, at: number, depth: number): JsonNode {
    const { bytes } = this;
    if (tag <= Tag.largeArray) return this.container(tag, at, depth);
    switch (tag) {
      case Tag.literal:
        return LITERALS[bytes.readUInt8(at)] ?? this.fail();
      case Tag.int16:
        return String(bytes.readInt16LE(at));
      case Tag.uint16:
        return String(bytes.readUInt16LE(at));
      case Tag.int32:
        return String(bytes.readInt32LE(at));
      case Tag.uint32:
        return String(bytes.readUInt32LE(at));
      case Tag.int64:
        return String(bytes.readBigInt64LE(at));
      case Tag.uint64:
        return String(bytes.readBigUInt64LE(at));
      case Tag.double:
        return doubleText(bytes.readDoubleLE(at));
      case Tag.string:
        return JSON.stringify(this.sized(at).toString());
      case Tag.opaque:
        return opaqueText(bytes.readUInt8(at), this.sized(at + 1));
      default:
        return this.fail();
    }
  }

  /** A count and a size, an entry for each key, an entry for each value, and then what the entries point at. */
  private container(tag: number, start: number, depth: number): JsonNode {
    if (depth > MAX_JSON_DEPTH) this.fail();
    const { bytes } = this;
    const width = tag === Tag.largeObject || tag === Tag.largeArray ? 4 : 2;
    const count = bytes.readUIntLE(start, width);
    const keys = start + 2 * width;
    const isObject = tag <= Tag.largeObject;
    const entries = keys + (isObject ? count * (width + 2) : 0);
    this.spend(count * (width + 1));
    const values: JsonNode[] = [];
    for (let entry = entries; values.length < count; entry += width + 1) {
      const inner = bytes.readUInt8(entry);
      const inline = inner >= Tag.literal && inner <= (width === 4 ? Tag.uint32 : Tag.uint16);
      values.push(this.value(inner, inline ? entry + 1 : start + bytes.readUIntLE(entry + 1, width), depth + 1));
    }
    if (!isObject) return values;
    const members = new Map<string, JsonNode>();
    for (let i = 0, entry = keys; i < count; i++, entry += width + 2) {
      const key = new Cursor(bytes, start + bytes.readUIntLE(entry, width));
      members.set(key.text(this.spend(bytes.readUInt16LE(entry + width))), values[i]!);
    }
    return members;
  }

  /** Bytes after their length, which takes seven bits of each of its own. */
  private sized(at: number): Buffer {
    const cursor = new Cursor(this.bytes, at);
    return cursor.take(this.spend(cursor.unsigned()));
  }

  private spend(size: number): number {
    this.unspent -= size;
    return this.unspent < 0 ? this.fail() : size;
  }

  private fail(): never {
    throw corrupt('a JSON value is damaged');
  }
}

/** The server writes out numbers with up to 15 digits before the point, or 14 zeros after it. */
function doubleText(value: number): string {
  if (!Number.isFinite(value)) throw corrupt('a JSON number is not finite');
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  const [mantissa, power] = Math.abs(value).toExponential().split('e') as [string, string];
  const digits = mantissa.replace('.', '');
  const point = Number(power) + 1;
  if (point < -14 || (point > 15 && digits.length <= point)) return `${sign}${mantissa}e${point - 1}`;
  if (point <= 0) return `${sign}0.${'0'.repeat(-point)}${digits}`;
  return `${sign}${digits.slice(0, point).padEnd(point, '0')}.${digits.slice(point) || '0'}`;
}

/** A value of one of SQL's types. */
function opaqueText(type: number, data: Buffer): string {
  switch (type) {
    case FieldType.decimal: {
      const [precision, scale] = [data.readUInt8(0), data.readUInt8(1)];
      if (scale > precision) throw corrupt('a JSON decimal is damaged');
      return storedDecimalText(viewOf(data), 2, decimalGroups(precision, scale), scale);
    }
    case FieldType.date:
    case FieldType.time:
    case FieldType.datetime:
    case FieldType.timestamp:
      return `"${temporalText(type, data.readBigInt64LE())}"`;
    default:
      return `"base64:type${type}:${data.toString('base64').replace(/.{76}(?=.)/g, '$&\\n')}"`;
  }
}

function temporalText(type: number, signed: bigint): string {
  const packed = signed < 0n ? -signed : signed;
  const fraction = padded(Number(packed & 0xff_ffffn), 6);
  const clock = (mask: bigint): string => `${clockText(clockSeconds(Number((packed >> 24n) & mask)))}.${fraction}`;
  if (type === FieldType.time) return (signed < 0n ? '-' : '') + clock(0x3f_ffffn);
  const days = Number(packed >> 41n);
  const date = dateText(Math.floor((days >> 5) / 13), (days >> 5) % 13, days & 31);
  return type === FieldType.date ? date : `${date} ${clock(0x1_ffffn)}`;
}
