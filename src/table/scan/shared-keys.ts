// Finds the rows of a file whose key another file holds too. Files never change, so the answers are remembered, and
// after a commit only its own files are compared.
import { LRUCache } from 'lru-cache';
import type { Work } from '../../engine/work.ts';
import { types } from '../../types/data-type.ts';
import { forgetAfter } from '../../types/idle-cache.ts';
import type { Table } from '../table.ts';
import type { Rivals } from './integer-keys.ts';
import { emptyMask, hide, type Mask, union } from './masks.ts';
import { type PlacedFile, pathOf, rowCountOf } from './records.ts';

export type Masks = Map<PlacedFile, Mask>;

/** A record's `file` and `pos` as one BIGINT. */
export const PLACE = '(file::BIGINT << 32) + pos';

/** More places than this go through a table, which can spill. */
const MAX_PLACES_AT_ONCE = 2 ** 22;

const known = new LRUCache<string, { readonly rivals: readonly string[]; readonly mask: Mask }>({
  maxSize: 2 ** 25,
  sizeCalculation: ({ rivals, mask }, path) => mask.length + path.length * (rivals.length + 1),
  ...forgetAfter(5 * 60_000),
});

/**
 * For each file with rivals, a mask of the rows whose key one of them holds too. `compare` finds that out for the pairs
 * that are not known yet, and may take others of the same file's rivals into account as well.
 */
export async function sharedKeys(
  table: Table,
  rivalsOf: Rivals,
  compare: (open: Rivals) => Promise<Masks>,
): Promise<Masks> {
  const { masks, open } = recall(table, rivalsOf);
  if (open.size === 0) return masks;
  for (const [own, found] of await compare(open)) {
    const [mask, rivals] = [union(found, masks.get(own)), rivalsOf.get(own)!];
    masks.set(own, mask);
    if (lasts(own, rivals)) known.set(pathOf(table, own), { rivals: rivals.map(({ file }) => file.name), mask });
  }
  return masks;
}

export const areKnown = (table: Table, rivalsOf: Rivals): boolean => recall(table, rivalsOf).open.size === 0;

export const hiding = (files: readonly PlacedFile[], masks: Masks): PlacedFile[] =>
  files.map((placed) => ({ ...placed, hidden: masks.get(placed) }));

/** The masks as far as they are known, and the rivals that they leave out. */
function recall(table: Table, rivalsOf: Rivals): { masks: Masks; open: Rivals } {
  const masks: Masks = new Map();
  const open = new Map<PlacedFile, readonly PlacedFile[]>();
  for (const [own, rivals] of rivalsOf) {
    const last = rivals.length > 0 && lasts(own, rivals) ? known.get(pathOf(table, own)) : undefined;
    const compared = new Set(last?.rivals);
    const fresh = rivals.filter(({ file }) => !compared.has(file.name));
    const holds = last !== undefined && fresh.length + compared.size === rivals.length;
    if (holds) masks.set(own, last.mask);
    const needed = holds ? fresh : rivals;
    if (needed.length > 0) open.set(own, needed);
  }
  return { masks, open };
}

/** A deletion vector changes while its file's name stays. */
const lasts = (own: PlacedFile, rivals: readonly PlacedFile[]): boolean =>
  !own.deleted && !rivals.some(({ deleted }) => deleted);

/** A mask for each file, which hides the rows whose `PLACE` the query gives. */
export async function masksOfPlaces(work: Work, files: readonly PlacedFile[], places: string): Promise<Mask[]> {
  const masks = files.map(({ file }) => emptyMask(file.rowCount));
  const take = (words: Uint32Array): void => {
    for (let i = 0; i < words.length; i += 2) hide(masks[words[i + 1]!]!, words[i]!);
  };
  const relation = { sql: places, types: [types.bigint] };
  if (rowCountOf(files) <= MAX_PLACES_AT_ONCE) {
    await work.eachVector(relation, ([vector]) => take(vector!.view(Uint32Array)));
    return masks;
  }
  const staged = await work.stage(relation);
  for await (const [vector] of work.vectors(staged)) take(vector!.view(Uint32Array));
  await work.run(`DROP TABLE ${staged.table}`);
  return masks;
}
