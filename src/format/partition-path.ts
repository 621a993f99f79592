import type { DataType, Field } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { unsupported } from '../types/errors.ts';
import { type Options, option, optionTypes } from '../types/options.ts';
import { scalarText } from '../types/scalar-text.ts';
import { formatTime, formatTimestamp } from '../types/temporal.ts';

export const partitionNameOptions = {
  defaultName: option(optionTypes.text, {
    key: 'partition.default-name',
    default: '__DEFAULT_PARTITION__',
    immutable: true,
    description: 'The folder name for a partition value that is NULL or blank.',
  }),
  legacyName: option(optionTypes.boolean, {
    key: 'partition.legacy-name',
    default: 'true',
    immutable: true,
    description: 'Whether folder names show values as Java holds them (a date as its day number) or as cast to text.',
  }),
};

// biome-ignore lint/suspicious/noControlCharactersInRegex: Java counts these as white space
const BLANK = /^[\t-\r\x1c-\x20\u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000]*$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is escaped
const ESCAPED = /[\x00-\x1f\x7f"#%'*/:=?\\{}[\]^]/g;

/** A partition's folders, such as `dt=19782/hour=3`, to the byte as Java names them. */
export function partitionPath(fields: readonly Field[], values: readonly Datum[], options: Options): string {
  return fields
    .map((field, i) => `${escapeName(field.name)}=${escapeName(partitionText(values[i]!, field.type, options))}`)
    .join('/');
}

/** One partition value as its folder shows it, before escaping. */
export function partitionText(value: Datum, type: DataType, options: Options): string {
  const print = partitionNameOptions.legacyName.read(options) ? legacyText : castText;
  const text = value === null ? '' : print(value, type);
  return BLANK.test(text) ? partitionNameOptions.defaultName.read(options) : text;
}

function escapeName(text: string): string {
  return text.replace(ESCAPED, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);
}

function legacyText(value: NonNullable<Datum>, type: DataType): string {
  switch (type.kind) {
    case 'DATE':
    case 'TIME':
      return String(value);
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ':
      return formatTimestamp(value as bigint, 9)
        .replace(/^\d{5}/, '+$&')
        .replace(' ', 'T')
        .replace(/(:00)?\.0{9}$|(000){1,2}$/, '');
    case 'BINARY':
    case 'VARBINARY':
      throw unsupported("a binary partition column without 'partition.legacy-name' = 'false'", {
        remedy: 'create the table with that option',
      });
    default:
      return castText(value, type);
  }
}

function castText(value: NonNullable<Datum>, type: DataType): string {
  return type.kind === 'TIME' ? timeText(value as number, type.precision) : scalarText(value, type);
}

/** Java prints at least one fraction digit if the type has any, and stops when the rest is zero. */
function timeText(millis: number, precision: number): string {
  const needed = String(1000 + (millis % 1000)).replace(/0+$/, '').length - 1;
  return formatTime(millis, Math.min(precision, Math.max(1, needed)));
}
