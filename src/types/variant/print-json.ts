import { scalarText } from '../scalar-text.ts';
import { formatTime, formatTimestamp } from '../temporal.ts';
import { malformed, requireDepth } from './encoding.ts';
import { VariantReader } from './reader.ts';

const shared = new VariantReader();

/** Compact JSON with sorted keys. What JSON has no type for becomes a string, spelt as Paimon spells it in UTC. */
export function variantJson(variant: Uint8Array, start = 0, length = variant.length): string {
  return valueJson(shared, shared.open(variant, start, length));
}

export function valueJson(reader: VariantReader, root: number): string {
  let valuesLeft = reader.end - root;
  const print = (at: number, depth: number): string => {
    if (valuesLeft-- <= 0) throw malformed('its values overlap');
    if (reader.isScalar(at)) return scalarJson(reader, at);
    requireDepth(depth + 1);
    const isObject = reader.isObject(at);
    let text = '';
    for (let i = 0, count = reader.count(at); i < count; i++) {
      if (i > 0) text += ',';
      if (isObject) text += `${JSON.stringify(reader.key(at, i))}:`;
      text += print(reader.child(at, i), depth + 1);
    }
    return isObject ? `{${text}}` : `[${text}]`;
  };
  return print(root, 0);
}

function scalarJson(reader: VariantReader, at: number): string {
  const type = reader.type(at);
  if (type.kind === 'BIGINT') return String(reader.unscaled(at));
  const value = reader.datum(at);
  if (value === null) return 'null';
  switch (type.kind) {
    case 'VARCHAR':
      return JSON.stringify(value);
    case 'BOOLEAN':
    case 'DECIMAL':
      return scalarText(value, type);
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
