// JSON as Flink holds it: members keep their order, integers all their digits, and other numbers are doubles.
import { formatDouble } from '../../types/floating.ts';

export type Json = null | boolean | string | bigint | number | readonly Json[] | ReadonlyMap<string, Json>;

export const isScalar = (value: Json): boolean => value === null || typeof value !== 'object';

export function quoteJson(text: string): string {
  const quoted = JSON.stringify(text);
  if (quoted.length === text.length + 2) return quoted;
  return quoted.replace(/\\(?:u[\da-f]{4}|.)/g, (code) => code.slice(0, 2) + code.slice(2).toUpperCase());
}

/** A scalar as plain text, and anything else as JSON. */
export function plainText(value: Json): string {
  return typeof value === 'string' ? value : typeof value === 'number' ? formatDouble(value) : printJson(value);
}

export function printJson(value: Json): string {
  if (typeof value === 'string') return quoteJson(value);
  if (typeof value === 'number') return Number.isFinite(value) ? formatDouble(value) : `"${value}"`;
  if (Array.isArray(value)) return `[${value.map(printJson).join(',')}]`;
  if (value instanceof Map)
    return `{${Array.from(value, ([key, member]) => `${quoteJson(key)}:${printJson(member)}`).join(',')}}`;
  return String(value);
}
