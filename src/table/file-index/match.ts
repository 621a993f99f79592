// What one data file's indexes say of a predicate.
import { allowedValues, type Predicate } from '../../expr/predicate.ts';
import { BitmapIndex, fitsBitmap } from '../../format/file-index/bitmap.ts';
import { BloomFilter, fitsBloomFilter, loadBytesHash } from '../../format/file-index/bloom-filter.ts';
import type { FileIndexes } from '../../format/file-index/container.ts';
import { type IndexKey, keysOf } from '../../format/file-index/keys.ts';
import { loadRoaring } from '../../format/roaring.ts';
import type { Field } from '../../types/data-type.ts';
import { emptyMask, hide, type Mask } from '../scan/masks.ts';

/** The rows that may match. Those of a bitmap are never none, and are decoded only to be intersected. */
type Rows = 'none' | 'all' | (() => Mask);

interface ColumnIndexes {
  readonly bloomFilter: BloomFilter | undefined;
  readonly bitmap: BitmapIndex | undefined;
}

/**
 * False only if no row of the file matches. `stored` has the columns to consult, by their positions in the predicate,
 * as the file's own schema has them. Damaged indexes throw plain errors.
 */
export async function indexesAdmit(
  indexes: FileIndexes,
  rowCount: number,
  stored: ReadonlyMap<number, Field>,
  filter: Predicate,
): Promise<boolean> {
  const columns = new Map<number, ColumnIndexes>();
  for (const [position, field] of stored) columns.set(position, await openColumn(indexes, field, rowCount));
  const rowsOf = (predicate: Predicate): Rows => {
    if ('parts' in predicate) return (predicate.kind === 'and' ? intersection : union)(predicate.parts.map(rowsOf));
    const [field, values] = [stored.get(predicate.column), allowedValues(predicate, predicate.column)];
    if (!field || !values) return 'all';
    const keys = values.flatMap((value): (IndexKey | null)[] => (value === null ? [null] : keysOf(value, field.type)));
    return rowsWith(keys, columns.get(predicate.column)!);
  };
  return rowsOf(filter) !== 'none';
}

async function openColumn(indexes: FileIndexes, { name, type }: Field, rowCount: number): Promise<ColumnIndexes> {
  const bloomBytes = fitsBloomFilter(type) ? indexes.get(name)?.get('bloom-filter') : undefined;
  const bitmapBytes = fitsBitmap(type) ? indexes.get(name)?.get('bitmap') : undefined;
  const bitmap = bitmapBytes && BitmapIndex.decode(bitmapBytes, type, await loadRoaring());
  if (bitmap && bitmap.rowCount !== rowCount) throw new Error(`it has ${bitmap.rowCount} rows, not ${rowCount}`);
  return { bitmap, bloomFilter: bloomBytes && new BloomFilter(bloomBytes, await loadBytesHash()) };
}

function rowsWith(keys: readonly (IndexKey | null)[], { bloomFilter, bitmap }: ColumnIndexes): Rows {
  if (!bitmap) return keys.some((key) => key === null || (bloomFilter?.mayHave(key) ?? true)) ? 'all' : 'none';
  const found = keys.flatMap((key) => bitmap.find(key) ?? []);
  if (found.length === 0) return 'none';
  return () => {
    const mask = emptyMask(bitmap.rowCount);
    for (const decode of found) for (const row of decode()) hide(mask, row);
    return mask;
  };
}

function intersection(parts: readonly Rows[]): Rows {
  if (parts.includes('none')) return 'none';
  const known = parts.filter((part) => typeof part === 'function');
  if (known.length <= 1) return known[0] ?? 'all';
  const mask = combine(known, (left, right) => left & right);
  return mask.some((bits) => bits !== 0) ? () => mask : 'none';
}

function union(parts: readonly Rows[]): Rows {
  if (parts.includes('all')) return 'all';
  const known = parts.filter((part) => typeof part === 'function');
  return known.length === 0 ? 'none' : () => combine(known, (left, right) => left | right);
}

function combine([first, ...others]: readonly (() => Mask)[], join: (left: number, right: number) => number): Mask {
  return others.reduce((mask, decode) => decode().map((bits, i) => join(bits, mask[i]!)), first!());
}
