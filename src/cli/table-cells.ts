import { printText } from '../expr/print-text.ts';
import type { DataType } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { checkTimeZone } from '../types/time-zone.ts';
import { type Value, valueConverter } from '../types/values.ts';
import { harmless } from './terminal-text.ts';

/** Kinds that read best as a CAST prints them: floats as in Flink, and instants on the session's clocks. */
const AS_CAST = new Set(['FLOAT', 'DOUBLE', 'TIMESTAMP', 'TIMESTAMP_LTZ', 'INTERVAL_MONTHS', 'INTERVAL_MILLIS']);

/** Turns a column's values into the text of a table's cells, which may have several lines. */
export function cellPrinter(type: DataType, timeZone: string): (datum: Datum) => string {
  if (AS_CAST.has(type.kind)) {
    const zone = checkTimeZone(timeZone);
    return (datum) => printText(datum, type, zone);
  }
  const toValue = valueConverter(type);
  return (datum) => harmless(valueText(toValue(datum)));
}

function valueText(value: Value): string {
  if (value === null) return 'NULL';
  if (typeof value !== 'object') return String(value);
  if (value instanceof Uint8Array) return `x'${Buffer.from(value).toString('hex')}'`;
  if (Array.isArray(value)) return `[${value.map(valueText).join(', ')}]`;
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return `{${entries.map(([key, member]) => `${valueText(key)}: ${valueText(member)}`).join(', ')}}`;
}
