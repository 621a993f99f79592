// Where the key is one integer, the keys that two sorted files share are found by stepping through both, at a
// fraction of the cost of a join.
import { LRUCache } from 'lru-cache';
import { column } from '../../engine/relation.ts';
import type { Vector } from '../../engine/vector.ts';
import type { Work } from '../../engine/work.ts';
import { workFunction } from '../../engine/work-function.ts';
import { isInteger, types } from '../../types/data-type.ts';
import { forgetAfter } from '../../types/idle-cache.ts';
import type { Table } from '../table.ts';
import { emptyMask, hide, type Mask } from './masks.ts';
import { type PlacedFile, readRecords, rowCountOf } from './records.ts';

const BYTES_PER_KEY = 8;
/** The share of the engine's memory for the keys in use. Past it, a join takes over, which can spill. */
const MEMORY_SHARE = 1 / 8;
/** The share for keys that are kept for later scans. */
const CACHE_SHARE = 1 / 16;
const MAX_CACHE_BYTES = 2 ** 27;
/** More keys come through a function, which needs no second copy of them but waits for the main thread at every vector. */
const MAX_KEYS_AT_ONCE = 2 ** 21;

let keyCache: LRUCache<string, BigInt64Array> | undefined;
const maskCache = new LRUCache<string, Mask>({
  maxSize: 2 ** 24,
  sizeCalculation: (mask, name) => mask.length + name.length,
  ...forgetAfter(5 * 60_000),
});

function keysKept(work: Work): LRUCache<string, BigInt64Array> {
  keyCache ??= new LRUCache({
    maxSize: Math.ceil(Math.min(MAX_CACHE_BYTES, work.memory * CACHE_SHARE)),
    sizeCalculation: (keys) => keys.byteLength + 256,
  });
  return keyCache;
}

const keyLimit = (work: Work): number => (work.memory * MEMORY_SHARE) / BYTES_PER_KEY;

const hasIntegerKey = (table: Table): boolean =>
  table.trimmedKey.length === 1 && isInteger(table.fields[table.trimmedKey[0]!]!.type);

/** Whether a sorted file holds some key twice; undefined as for `sharedKeyMasks`. The keys then serve the next scan. */
export async function repeatsIntegerKey(
  work: Work,
  table: Table,
  files: readonly PlacedFile[],
): Promise<boolean | undefined> {
  if (!hasIntegerKey(table) || rowCountOf(files) > keyLimit(work)) return undefined;
  return [...(await readKeys(work, table, files)).values()].some(hasRepeat);
}

function hasRepeat(keys: BigInt64Array): boolean {
  for (let i = 1; i < keys.length; i++) if (keys[i] === keys[i - 1]) return true;
  return false;
}

/**
 * For each file with rivals, a mask of the rows whose key one of them holds too. Undefined if the key is not an
 * integer, or the keys would not fit in memory.
 */
export async function sharedKeyMasks(
  work: Work,
  table: Table,
  rivalsOf: ReadonlyMap<PlacedFile, readonly PlacedFile[]>,
): Promise<Map<PlacedFile, Mask> | undefined> {
  const limit = keyLimit(work);
  const contested = [...rivalsOf].filter(([, rivals]) => rivals.length > 0);
  const tooHard = ([own, rivals]: [PlacedFile, readonly PlacedFile[]]): boolean =>
    rowCountOf([own, ...rivals]) > limit || rivals.some(({ deleted }) => deleted);
  if (!hasIntegerKey(table) || contested.some(tooHard)) return undefined;

  const nameOf = (own: PlacedFile): string =>
    `${pathOf(table, own)} ${rivalsOf.get(own)!.map(({ file }) => file.name)}`;
  const masks = new Map<PlacedFile, Mask>();
  const batches: { owners: PlacedFile[]; files: Set<PlacedFile>; rows: number }[] = [];
  for (const [own, rivals] of contested) {
    const known = maskCache.get(nameOf(own));
    if (known) {
      masks.set(own, known);
      continue;
    }
    const fresh = (): PlacedFile[] => [own, ...rivals].filter((placed) => !batches.at(-1)?.files.has(placed));
    if (batches.length === 0 || batches.at(-1)!.rows + rowCountOf(fresh()) > limit)
      batches.push({ owners: [], files: new Set(), rows: 0 });
    const batch = batches.at(-1)!;
    batch.owners.push(own);
    batch.rows += rowCountOf(fresh());
    for (const placed of fresh()) batch.files.add(placed);
  }
  for (const { owners, files } of batches) {
    const keys = await readKeys(work, table, [...files]);
    for (const own of owners) {
      const mask = emptyMask(own.file.rowCount);
      for (const rival of rivalsOf.get(own)!) hideShared(keys.get(own)!, keys.get(rival)!, mask);
      masks.set(own, mask);
      maskCache.set(nameOf(own), mask);
    }
  }
  return masks;
}

function hideShared(own: BigInt64Array, other: BigInt64Array, mask: Mask): void {
  for (let i = 0, at = 0; i < other.length; i++) {
    const key = other[i]!;
    while (at < own.length && own[at]! < key) at++;
    if (at === own.length) return;
    if (own[at] === key) hide(mask, at);
  }
}

const pathOf = (table: Table, { bucket, file }: PlacedFile): string => table.paths.dataFile(bucket, file);

async function readKeys(
  work: Work,
  table: Table,
  files: readonly PlacedFile[],
): Promise<Map<PlacedFile, BigInt64Array>> {
  const cache = keysKept(work);
  const missing = files.filter((placed) => !cache.has(pathOf(table, placed)));
  const keys = new Map(
    files.map((placed) => [placed, cache.get(pathOf(table, placed)) ?? new BigInt64Array(placed.file.rowCount)]),
  );
  if (missing.length === 0) return keys;
  const take = ([fileOf, positionOf, keyOf]: readonly Vector[], length: number): void => {
    const [file, position, key] = [fileOf!.view(Int32Array), positionOf!.view(Int32Array), keyOf!.view(BigInt64Array)];
    for (let start = 0, end = 1; end <= length; end++) {
      if (end < length && file[end] === file[start] && position[end] === position[end - 1]! + 1) continue;
      keys.get(missing[file[start]!]!)!.set(key.subarray(start, end), position[start]);
      start = end;
    }
  };
  const whole = missing.map(({ bucket, file }) => ({ bucket, file }));
  const records = await readRecords(work, table, whole, table.trimmedKey);
  const columns = ['file', 'pos::INTEGER', `${column(table.trimmedKey[0]!)}::BIGINT`];
  const parameters = [types.int, types.int, types.bigint];
  if (rowCountOf(missing) <= MAX_KEYS_AT_ONCE) {
    await work.eachVector({ sql: `SELECT ${columns} FROM (${records})`, types: parameters }, take);
  } else {
    const compute = (vectors: readonly Vector[], length: number): Uint8Array => {
      take(vectors, length);
      return new Uint8Array(length);
    };
    const call = workFunction(work, { parameters, returns: types.boolean, volatile: true, compute });
    await work.run(`SELECT bool_or(${call(...columns)}) FROM (${records})`);
  }
  for (const placed of missing) cache.set(pathOf(table, placed), keys.get(placed)!);
  return keys;
}
