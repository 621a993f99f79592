// Values to text, by the rules of a cast.

import { type DataType, entryTypes } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { scalarText } from '../types/scalar-text.ts';
import { formatTime, MILLIS_PER_DAY } from '../types/temporal.ts';
import { type TimeZone, toWallTime } from '../types/time-zone.ts';
import { variantJson } from '../types/variant/print-json.ts';

/** Where Flink's CAST and Paimon's change of a column's type spell a value differently. */
export interface Spelling {
  readonly word: (word: string) => string;
  readonly arrow: string;
  readonly row: (fields: string) => string;
}

const FLINK: Spelling = { word: (word) => word.toUpperCase(), arrow: '=', row: (fields) => `(${fields})` };

export function printText(value: Datum, type: DataType, zone: TimeZone, spelling: Spelling = FLINK): string {
  const print = (part: Datum | undefined, partType: DataType): string => printText(part!, partType, zone, spelling);
  if (value === null || typeof value === 'boolean') return spelling.word(String(value));
  switch (type.kind) {
    case 'VARIANT':
      return variantJson(value as Uint8Array);
    case 'TIME':
      return formatTime(value as number, 0);
    case 'TIMESTAMP_LTZ':
      return scalarText(toWallTime(value as bigint, zone), type);
    case 'INTERVAL_MONTHS':
      return signed(Number(value), (size) => `${Math.floor(size / 12)}-${String(size % 12).padStart(2, '0')}`);
    case 'INTERVAL_MILLIS':
      return signed(
        Number(value),
        (size) => `${Math.floor(size / MILLIS_PER_DAY)} ${formatTime(size % MILLIS_PER_DAY, 3)}`,
      );
    case 'ARRAY':
      return `[${(value as Datum[]).map((element) => print(element, type.element)).join(', ')}]`;
    case 'MAP':
    case 'MULTISET': {
      const sides = entryTypes(type);
      const printEntry = (entry: Datum[]): string => sides.map((side, i) => print(entry[i], side)).join(spelling.arrow);
      return `{${(value as Datum[][]).map(printEntry).join(', ')}}`;
    }
    case 'ROW':
      return spelling.row(type.fields.map((field, i) => print((value as Datum[])[i], field.type)).join(', '));
    default:
      return scalarText(value, type);
  }
}

function signed(value: number, printSize: (size: number) => string): string {
  return (value < 0 ? '-' : '+') + printSize(Math.abs(value));
}
