import { LRUCache } from 'lru-cache';
import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { isInteger, types } from '../../types/data-type.ts';
import type { Table } from '../table.ts';
import type { SortedLongs } from './exclusion.ts';
import { type PlacedFile, readRecords, rowCountOf } from './records.ts';

const BYTES_PER_KEY = 8;
/** The share of the engine's memory that one scan may spend on keys. Past it, a join takes over, which can spill. */
const MEMORY_SHARE = 1 / 8;

const cache = new LRUCache<string, SortedLongs>({
  maxSize: 32 * 2 ** 20,
  sizeCalculation: (keys) => keys.byteLength + 256,
});

/** The records' key as a BIGINT, if it is one integer and the keys of `files` fit in memory. */
export function integerKey(work: Work, table: Table, files: readonly PlacedFile[]): string | undefined {
  const [position, ...others] = table.trimmedKey;
  const fits = rowCountOf(files) * BYTES_PER_KEY <= work.memory * MEMORY_SHARE;
  return others.length === 0 && isInteger(table.fields[position!]!.type) && fits
    ? `${column(position!)}::BIGINT`
    : undefined;
}

/** All keys of each file. `key` comes from `integerKey`. */
export async function readIntegerKeys(
  work: Work,
  table: Table,
  files: readonly PlacedFile[],
  key: string,
): Promise<Map<PlacedFile, SortedLongs>> {
  const pathOf = ({ bucket, file }: PlacedFile): string => table.paths.dataFile(bucket, file);
  const missing = files.filter((placed) => !cache.has(pathOf(placed)));
  const keys = new Map(
    files.map((placed) => [placed, cache.get(pathOf(placed)) ?? new Int32Array(placed.file.rowCount * 2)]),
  );
  if (missing.length === 0) return keys;
  const records = await readRecords(work, table, missing, table.trimmedKey);
  let [index, filled] = [0, 0];
  for await (const [vector] of work.vectors({ sql: `SELECT ${key} FROM (${records})`, types: [types.bigint] })) {
    for (let words = vector!.view(Int32Array); words.length > 0; ) {
      const target = keys.get(missing[index]!)!;
      const part = words.subarray(0, target.length - filled);
      target.set(part, filled);
      words = words.subarray(part.length);
      filled += part.length;
      if (filled === target.length) [index, filled] = [index + 1, 0];
    }
  }
  for (const placed of missing) cache.set(pathOf(placed), keys.get(placed)!);
  return keys;
}
