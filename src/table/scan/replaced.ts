// Where a newer file's record simply replaces an older one's, the older rows are left out, and nothing merges.
import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import type { DataFile } from '../../format/manifest.ts';
import { types } from '../../types/data-type.ts';
import { usesLookup } from '../compact/options.ts';
import type { Table } from '../table.ts';
import { canStepThrough, type Rivals, sharedIntegerKeys } from './integer-keys.ts';
import { overlap, overlapping } from './key-ranges.ts';
import { groupedKey, type PlacedFile, readRecords, type Section, valueAt } from './records.ts';
import { areKnown, hiding, masksOfPlaces, PLACE, sharedKeys } from './shared-keys.ts';
import { inFewStretches } from './stretch-order.ts';

/** The files' records in their order, with `file`. */
type Read = (files: readonly PlacedFile[]) => Promise<string>;

/** Comparing every pair of a section's files stops paying off here. */
export const MAX_COMPARED_FILES = 200;

/** Whether that holds wherever two of the files share a key. `picksLast` if the merge engine keeps a key's last record. */
export function onlyReplaces(table: Table, section: Section, picksLast: boolean): boolean {
  const lookup = usesLookup(table.options);
  if (lookup && section.every(({ file }) => file.level > 0)) return true;
  if (!picksLast || section.length > MAX_COMPARED_FILES) return false;
  const files = newestFirst(section, lookup).map(({ file }) => file);
  const replaces = (newer: DataFile, older: DataFile): boolean =>
    newer.minSequence > older.maxSequence || (lookup && newer.level > 0) || !overlap(table, newer, older);
  return files.every((newer, i) => files.slice(i + 1).every((older) => replaces(newer, older)));
}

/** The records whose key one of `others` holds with a lower `rank`, or with ANTI the rest. */
export function replacedJoin(table: Table, records: string, type: 'SEMI' | 'ANTI', others: string): string {
  const sameKey = groupedKey(table).map((position) => `own.${column(position)} = other.${column(position)}`);
  return `SELECT * FROM (${records}) AS own ${type} JOIN (${others}) AS other ON ${sameKey.join(' AND ')} AND other.rank < own.rank`;
}

/** Sections in which records only replace one another. */
export class Replacing {
  private readonly rivals: Rivals;
  private readonly ranks: ReadonlyMap<PlacedFile, number>;

  constructor(
    private readonly work: Work,
    private readonly table: Table,
    sections: readonly Section[],
  ) {
    const lookup = usesLookup(table.options);
    const ordered = sections.map((section) => newestFirst(section, lookup));
    this.rivals = new Map(
      ordered.flatMap((section) => section.map((own, i) => [own, overlapping(table, own, section.slice(0, i))])),
    );
    this.ranks = new Map(ordered.flat().map((placed, rank) => [placed, rank]));
  }

  /** `masked` would have nothing to read. */
  get isKnown(): boolean {
    return areKnown(this.table, this.rivals);
  }

  /** The files, each with the rows hidden that a newer one replaces. */
  async masked(): Promise<PlacedFile[]> {
    const { work, table } = this;
    const keys: Read = (files) => readRecords(work, table, files, groupedKey(table));
    const masks = await sharedKeys(table, this.rivals, async (open) => {
      if (canStepThrough(work, table, open)) return sharedIntegerKeys(work, table, open);
      const older = [...open.keys()];
      const replaced = replacedJoin(table, await this.ranked(older, keys), 'SEMI', await this.newer(open, keys));
      const found = await masksOfPlaces(work, older, `SELECT ${PLACE} FROM (${replaced})`);
      return new Map(older.map((placed, i) => [placed, found[i]!]));
    });
    return hiding([...this.rivals.keys()], masks);
  }

  /** Those of the `records` that none of the `keys` replaces. Both have the fields of `groupedKey`. */
  async joined(records: Read, keys: Read): Promise<string> {
    const own = await this.ranked(inFewStretches([...this.rivals.keys()]), records);
    return replacedJoin(this.table, own, 'ANTI', await this.newer(this.rivals, keys));
  }

  private newer(rivals: Rivals, read: Read): Promise<string> {
    return this.ranked([...new Set([...rivals.values()].flat())], read);
  }

  private async ranked(files: readonly PlacedFile[], read: Read): Promise<string> {
    const ranks = files.map((placed) => this.ranks.get(placed)!);
    return `SELECT *, ${valueAt('file', ranks, types.int)} AS rank FROM (${await read(files)})`;
  }
}

/** After a lookup a record may keep an older sequence number, so there the level decides. */
function newestFirst(files: Section, byLevel: boolean): PlacedFile[] {
  return files.toSorted(
    ({ file: left }, { file: right }) =>
      (byLevel ? left.level - right.level : 0) || Number(right.maxSequence - left.maxSequence),
  );
}
