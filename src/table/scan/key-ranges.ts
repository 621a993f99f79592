import { decodeRow } from '../../format/binary-row.ts';
import type { DataFile } from '../../format/manifest.ts';
import { compareRows, type Datum } from '../../types/datum.ts';
import type { Table } from '../table.ts';
import type { PlacedFile, Section } from './records.ts';

export interface KeyRange {
  readonly first: readonly Datum[];
  readonly last: readonly Datum[];
}

const decoded = new WeakMap<DataFile, KeyRange>();

export function keyRangeOf(table: Table, file: DataFile): KeyRange {
  let range = decoded.get(file);
  if (!range) {
    const decode = (key: Uint8Array): Datum[] =>
      decodeRow(key, table.typesOf(table.trimmedKey), `a key of ${file.name}`);
    range = { first: decode(file.minKey), last: decode(file.maxKey) };
    decoded.set(file, range);
  }
  return range;
}

export function overlap(table: Table, left: DataFile, right: DataFile): boolean {
  const [a, b] = [keyRangeOf(table, left), keyRangeOf(table, right)];
  return compareRows(a.first, b.last) <= 0 && compareRows(b.first, a.last) <= 0;
}

export function overlapping(table: Table, own: PlacedFile, others: readonly PlacedFile[]): PlacedFile[] {
  return others.filter((other) => other !== own && overlap(table, own.file, other.file));
}

/** Splits one bucket's files, in key order, into sets that share no key with one another. */
export function sectionsOf(table: Table, files: readonly PlacedFile[]): PlacedFile[][] {
  if (files.length === 1) return [[...files]];
  const ranged = files.map((placed) => ({ placed, ...keyRangeOf(table, placed.file) }));
  const sections: PlacedFile[][] = [];
  let end: readonly Datum[] | undefined;
  for (const { placed, first, last } of ranged.sort((left, right) => compareRows(left.first, right.first))) {
    if (!end || compareRows(first, end) > 0) sections.push([]);
    if (!end || compareRows(last, end) > 0) end = last;
    sections.at(-1)!.push(placed);
  }
  return sections;
}

/**
 * The sections' files in layers, oldest first: files of one layer share no key, and a key's records rise in sequence from
 * layer to layer. Undefined if there are no such layers, or more than `most`.
 */
export function layersOf(table: Table, sections: readonly Section[], most: number): PlacedFile[][] | undefined {
  const layers: PlacedFile[][] = [];
  for (const section of sections) {
    const depths = new Map<DataFile, number>();
    for (const placed of section.toSorted((left, right) => Number(left.file.maxSequence - right.file.maxSequence))) {
      const below = [...depths].filter(([older]) => overlap(table, older, placed.file));
      const depth = Math.max(0, ...below.map(([, lower]) => lower + 1));
      if (depth === most || below.some(([older]) => older.maxSequence >= placed.file.minSequence)) return undefined;
      depths.set(placed.file, depth);
      if (depth === layers.length) layers.push([]);
      layers[depth]!.push(placed);
    }
  }
  return layers;
}
