import { copyBytes } from '../bytes/views.ts';
import { formatDecimal } from '../decimal.ts';
import { scalarText } from '../scalar-text.ts';
import { formatTime, formatTimestamp } from '../temporal.ts';
import { malformed, Primitive, requireDepth } from './encoding.ts';
import { VariantReader } from './reader.ts';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const FIRST_CAPACITY = 4096;

/** Writes bytes, as joining a string for each part takes several times as long. */
class JsonPrinter {
  private bytes = Buffer.allocUnsafe(FIRST_CAPACITY);
  private length = 0;
  private valuesLeft = 0;

  print(reader: VariantReader, at: number): string {
    this.length = 0;
    this.valuesLeft = reader.end - at;
    this.value(reader, at, 0);
    const text = this.bytes.toString('utf8', 0, this.length);
    if (this.length > 2 ** 20) this.bytes = Buffer.allocUnsafe(FIRST_CAPACITY);
    return text;
  }

  private value(reader: VariantReader, at: number, depth: number): void {
    if (this.valuesLeft-- <= 0) throw malformed('its values overlap');
    if (reader.isScalar(at)) {
      if (!this.copyPlainString(reader, at)) this.text(scalarJson(reader, at));
      return;
    }
    requireDepth(depth + 1);
    const isObject = reader.isObject(at);
    this.text(isObject ? '{' : '[');
    for (let i = 0, count = reader.count(at); i < count; i++) {
      if (i > 0) this.text(',');
      if (isObject) this.text(reader.dictionary.label(reader.keyId(at, i)));
      this.value(reader, reader.child(at, i), depth + 1);
    }
    this.text(isObject ? '}' : ']');
  }

  /** False if it is no string, or needs escapes. */
  private copyPlainString(reader: VariantReader, at: number): boolean {
    if (reader.primitive(at) !== Primitive.string) return false;
    const { bytes } = reader;
    const start = reader.contentStart(at);
    const size = reader.endOf(at) - start;
    for (let i = start; i < start + size; i++) {
      if (bytes[i]! < 0x20 || bytes[i] === QUOTE || bytes[i] === BACKSLASH) return false;
    }
    this.reserve(size + 2);
    this.bytes[this.length] = this.bytes[this.length + size + 1] = QUOTE;
    copyBytes(bytes, start, size, this.bytes, this.length + 1);
    this.length += size + 2;
    return true;
  }

  private text(text: string): void {
    this.reserve(3 * text.length);
    const { bytes, length } = this;
    let i = 0;
    for (; i < text.length && text.charCodeAt(i) < 0x80; i++) bytes[length + i] = text.charCodeAt(i);
    this.length += i === text.length ? i : bytes.write(text, length);
  }

  private reserve(size: number): void {
    if (this.length + size <= this.bytes.length) return;
    this.bytes = Buffer.concat([this.bytes.subarray(0, this.length)], 2 * (this.length + size));
  }
}

function scalarJson(reader: VariantReader, at: number): string {
  const type = reader.type(at);
  if (type.kind === 'BIGINT') return String(reader.unscaled(at));
  if (type.kind === 'DECIMAL') return formatDecimal(reader.unscaled(at), type.scale);
  const value = reader.datum(at);
  if (value === null) return 'null';
  switch (type.kind) {
    case 'VARCHAR':
    case 'BOOLEAN':
      return JSON.stringify(value);
    case 'FLOAT':
    case 'DOUBLE':
      return Number.isFinite(value) ? scalarText(value, type) : `"${value}"`;
    case 'VARBINARY':
      return `"${Buffer.from(value as Uint8Array).toString('base64')}"`;
    case 'TIME':
      return `"${formatTime(value as number)}"`;
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ':
      return `"${formatTimestamp(value as bigint)}${type.kind === 'TIMESTAMP' ? '' : '+00:00'}"`;
    default:
      return `"${scalarText(value, type)}"`;
  }
}

const printer = new JsonPrinter();
const shared = new VariantReader();

export const valueJson = (reader: VariantReader, at: number): string => printer.print(reader, at);

/** Compact JSON with sorted keys. What JSON has no type for becomes a string, spelt as Paimon spells it in UTC. */
export function variantJson(variant: Uint8Array, start = 0, length = variant.length): string {
  return printer.print(shared, shared.open(variant, start, length));
}
