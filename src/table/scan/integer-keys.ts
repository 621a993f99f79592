// Where the key is one integer, the keys that two sorted files share are found by stepping through both, at a
// fraction of the cost of a join.
import { LRUCache } from 'lru-cache';
import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { isInteger, types } from '../../types/data-type.ts';
import { corrupt } from '../../types/errors.ts';
import type { Table } from '../table.ts';
import { emptyMask, hide, type Mask } from './masks.ts';
import { type PlacedFile, pathOf, readRecords, rowCountOf } from './records.ts';

/** By file, the files whose keys it is compared with. */
export type Rivals = ReadonlyMap<PlacedFile, readonly PlacedFile[]>;

const BYTES_PER_KEY = 8;
/** The share of the engine's memory for the keys in use. Past it, a join takes over, which can spill. */
const MEMORY_SHARE = 1 / 8;
/** The share for keys that are kept for later scans. */
const CACHE_SHARE = 1 / 16;
const MAX_CACHE_BYTES = 2 ** 27;
/** The engine holds a second copy of the keys that one query reads. */
const KEYS_PER_QUERY = 2 ** 23;

let keyCache: LRUCache<string, BigInt64Array> | undefined;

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

/** Whether a sorted file holds some key twice, if the keys are integers that fit in memory. They then serve the next scan. */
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

/** Whether `sharedIntegerKeys` can take these files: the key is an integer, and their keys fit in memory. */
export function canStepThrough(work: Work, table: Table, rivalsOf: Rivals): boolean {
  const fits = ([own, rivals]: [PlacedFile, readonly PlacedFile[]]): boolean =>
    rowCountOf([own, ...rivals]) <= keyLimit(work) && !rivals.some(({ deleted }) => deleted);
  return hasIntegerKey(table) && [...rivalsOf].every(fits);
}

/** For each file, a mask of the rows whose key one of its rivals holds too. */
export async function sharedIntegerKeys(work: Work, table: Table, rivalsOf: Rivals): Promise<Map<PlacedFile, Mask>> {
  const batches: { owners: PlacedFile[]; files: Set<PlacedFile>; rows: number }[] = [];
  for (const [own, rivals] of rivalsOf) {
    const fresh = (): PlacedFile[] => [own, ...rivals].filter((placed) => !batches.at(-1)?.files.has(placed));
    if (batches.length === 0 || batches.at(-1)!.rows + rowCountOf(fresh()) > keyLimit(work))
      batches.push({ owners: [], files: new Set(), rows: 0 });
    const batch = batches.at(-1)!;
    batch.owners.push(own);
    batch.rows += rowCountOf(fresh());
    for (const placed of fresh()) batch.files.add(placed);
  }
  const masks = new Map<PlacedFile, Mask>();
  for (const { owners, files } of batches) {
    const keys = await readKeys(work, table, [...files]);
    for (const own of owners) {
      const mask = emptyMask(own.file.rowCount);
      for (const rival of rivalsOf.get(own)!) hideShared(keys.get(own)!, keys.get(rival)!, mask);
      masks.set(own, mask);
    }
  }
  return masks;
}

function hideShared(own: BigInt64Array, other: BigInt64Array, mask: Mask): void {
  // Leaps about as long as the gaps make the cost follow the smaller file.
  const leap = Math.max(4, Math.floor(Math.sqrt(own.length / other.length)));
  for (let i = 0, at = 0; i < other.length; i++) {
    while (at + leap < own.length && own[at + leap]! < other[i]!) at += leap;
    while (at < own.length && own[at]! < other[i]!) at++;
    if (at === own.length) return;
    if (own[at] === other[i]) hide(mask, at);
  }
}

async function readKeys(
  work: Work,
  table: Table,
  files: readonly PlacedFile[],
): Promise<Map<PlacedFile, BigInt64Array>> {
  const cache = keysKept(work);
  const keys = new Map<PlacedFile, BigInt64Array>();
  const batches: PlacedFile[][] = [];
  let room = 0;
  for (const placed of files) {
    const known = cache.get(pathOf(table, placed));
    keys.set(placed, known ?? new BigInt64Array(placed.file.rowCount));
    if (known) continue;
    if (room <= 0) {
      batches.push([]);
      room = KEYS_PER_QUERY;
    }
    batches.at(-1)!.push(placed);
    room -= placed.file.rowCount;
  }
  for (const batch of batches) {
    await fillKeys(work, table, batch, keys);
    for (const placed of batch) cache.set(pathOf(table, placed), keys.get(placed)!);
  }
  return keys;
}

/** The engine keeps the order of files and rows, so the keys alone tell where each belongs. */
async function fillKeys(
  work: Work,
  table: Table,
  files: readonly PlacedFile[],
  keys: ReadonlyMap<PlacedFile, BigInt64Array>,
): Promise<void> {
  const whole = files.map(({ bucket, file }) => ({ bucket, file }));
  const sql = `SELECT ${column(table.trimmedKey[0]!)}::BIGINT FROM (${await readRecords(work, table, whole, table.trimmedKey)})`;
  let [index, filled, total] = [0, 0, 0];
  await work.eachVector({ sql, types: [types.bigint] }, ([vector], length) => {
    total += length;
    for (let rest = vector!.view(BigInt64Array); rest.length > 0 && index < files.length; ) {
      const target = keys.get(files[index]!)!;
      const count = Math.min(rest.length, target.length - filled);
      target.set(rest.subarray(0, count), filled);
      rest = rest.subarray(count);
      filled += count;
      if (filled === target.length) [index, filled] = [index + 1, 0];
    }
  });
  if (total !== rowCountOf(files))
    throw corrupt(`the data files of ${table.path} hold ${total} rows where its manifests count ${rowCountOf(files)}`);
}
