import { type DataType, entryTypes, typeName } from '../../src/types/data-type.ts';
import type { Datum } from '../../src/types/datum.ts';
import { formatDecimal } from '../../src/types/decimal.ts';
import { formatDate, formatTime, formatTimestamp } from '../../src/types/temporal.ts';
import { variantJson } from '../../src/types/variant/print-json.ts';

/** The text after `--:`. */
export function typesNotation(types: readonly DataType[]): string {
  return types
    .map(typeName)
    .join(', ')
    .replaceAll(' NOT NULL', '')
    .replace(/\b(VAR)?CHAR\(\d+\)/g, 'STRING')
    .replace(/\b(VAR)?BINARY\(\d+\)/g, 'BYTES');
}

/** The text after `-->`. */
export function rowNotation(row: readonly Datum[], types: readonly DataType[]): string {
  return list(types.map((type, i) => valueNotation(row[i]!, type)));
}

const list = (items: readonly string[]): string => `[${items.join(',')}]`;

function valueNotation(value: Datum, type: DataType): string {
  if (value === null) return 'null';
  switch (type.kind) {
    case 'FLOAT':
    case 'DOUBLE':
      return floatNotation(value as number);
    case 'DECIMAL':
      return `"${formatDecimal(value as bigint, type.scale)}"`;
    case 'CHAR':
    case 'VARCHAR':
      return JSON.stringify(value);
    case 'BINARY':
    case 'VARBINARY':
      return `"x'${Buffer.from(value as Uint8Array).toString('hex')}'"`;
    case 'VARIANT':
      return JSON.stringify(variantJson(value as Uint8Array));
    case 'DATE':
      return `"${formatDate(value as number)}"`;
    case 'TIME':
      return `"${formatTime(value as number)}"`;
    case 'TIMESTAMP':
      return `"${formatTimestamp(value as bigint)}"`;
    case 'TIMESTAMP_LTZ':
      return `"${formatTimestamp(value as bigint)}Z"`;
    case 'INTERVAL_MONTHS':
      return value === 0 ? '"P0D"' : `"P${value}M"`;
    case 'INTERVAL_MILLIS':
      return `"${durationNotation(Number(value))}"`;
    case 'ARRAY':
      return list((value as Datum[]).map((element) => valueNotation(element, type.element)));
    case 'MAP':
    case 'MULTISET':
      return list((value as Datum[][]).map((entry) => rowNotation(entry, entryTypes(type))).sort());
    case 'ROW':
      return rowNotation(
        value as Datum[],
        type.fields.map((field) => field.type),
      );
    default:
      return String(value);
  }
}

/** A float always has a point or an exponent, which tells the comparison to allow for rounding. */
export function floatNotation(value: number): string {
  if (!Number.isFinite(value)) return `"${value}"`;
  return /[.e]/.test(String(value)) ? String(value) : `${value}.0`;
}

/** As Java prints a `Duration`. */
function durationNotation(millis: number): string {
  const parts = { H: Math.trunc(millis / 3_600_000), M: Math.trunc(millis / 60_000) % 60, S: (millis % 60_000) / 1000 };
  const shown = Object.entries(parts).flatMap(([unit, amount]) => (amount === 0 ? [] : `${amount}${unit}`));
  return `PT${shown.join('') || '0S'}`;
}
