// JSON as Flink holds it: members keep their order, integers all their digits, and other numbers are doubles.
import { formatDouble } from '../../types/floating.ts';

export type Json = null | boolean | string | bigint | number | readonly Json[] | ReadonlyMap<string, Json>;

const TOKEN = /"([^"\\]*(?:\\.[^"\\]*)*)"|-?(?:0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?/gs;
/** Deeper documents count as not valid, so that walking one cannot exhaust the stack. */
const MAX_DEPTH = 1000;

/** Undefined if the text is not JSON. */
export function parseJson(text: string): Json | undefined {
  // JSON.parse would round long integers and reorder numeric keys, so every token reaches it as a tagged string.
  const tagged = text.replace(TOKEN, (token, content?: string, fraction?: string, exponent?: string) =>
    content === undefined ? `"${fraction || exponent ? 'd' : 'i'}${token}"` : `"s${content}"`,
  );
  try {
    return untag(JSON.parse(tagged), 0);
  } catch {
    return undefined;
  }
}

function untag(value: unknown, depth: number): Json {
  if (typeof value === 'string')
    return value[0] === 's' ? value.slice(1) : value[0] === 'i' ? BigInt(value.slice(1)) : Number(value.slice(1));
  if (typeof value === 'number' || depth > MAX_DEPTH) throw new SyntaxError();
  if (value === null || typeof value !== 'object') return value as Json;
  if (Array.isArray(value)) return value.map((element) => untag(element, depth + 1));
  const members = new Map<string, Json>();
  for (const [key, member] of Object.entries(value)) {
    if (key[0] !== 's') throw new SyntaxError();
    members.set(key.slice(1), untag(member, depth + 1));
  }
  return members;
}

export const isScalar = (value: Json): boolean => value === null || typeof value !== 'object';

export function quoteJson(text: string): string {
  return JSON.stringify(text).replace(/\\(?:u[\da-f]{4}|.)/g, (code) => code.slice(0, 2) + code.slice(2).toUpperCase());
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
