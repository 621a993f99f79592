// System tables show values as Java prints its objects.
import { partitionNameOptions, partitionText } from '../../format/partition-path.ts';
import { type DataType, isBinary } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';

function valueText(value: Datum, type: DataType, asHeld: boolean): string {
  if (value === null || typeof value === 'string') return String(value);
  return partitionText(value, type, { [partitionNameOptions.legacyName.key]: String(asHeld && !isBinary(type)) });
}

/** As Java holds it: a date is its day number, and a timestamp has a `T`. */
export function heldText(value: Datum, type: DataType): string {
  return valueText(value, type, true);
}

/** `{2024-02-29, west}`. */
export function rowText(values: readonly Datum[], types: readonly DataType[]): string {
  return `{${types.map((type, i) => valueText(values[i]!, type, false)).join(', ')}}`;
}

export function listText(items: readonly string[]): string {
  return `[${items.join(', ')}]`;
}

/** `{a=1, b=2}`, in the order of the keys. */
export function mapText(entries: readonly (readonly [key: string, value: string])[]): string {
  const sorted = [...entries].sort(([left], [right]) => (left < right ? -1 : 1));
  return `{${sorted.map((entry) => entry.join('=')).join(', ')}}`;
}

/** `PT1H30M`. */
export function durationText(millis: number): string {
  const parts = { H: Math.floor(millis / 3_600_000), M: Math.floor(millis / 60_000) % 60, S: (millis % 60_000) / 1000 };
  const texts = Object.entries(parts).map(([unit, count]) => (count === 0 ? '' : `${count}${unit}`));
  return `PT${texts.join('') || '0S'}`;
}
