import type { Work } from '../../engine/work.ts';
import { ALWAYS, allowedValues, isAlways, type Predicate, predicateSql, restrictTo } from '../../expr/predicate.ts';
import { allDone } from '../../types/all-done.ts';
import { types } from '../../types/data-type.ts';
import { hidesLevel0, usesLookup } from '../compact/options.ts';
import { mergeEngineOf } from '../merge/engines.ts';
import { MAX_PAIRED } from '../merge/fold.ts';
import { SLICE_FIELDS } from '../merge/in-slices.ts';
import type { MergeEngine } from '../merge/merge-engine.ts';
import { rising } from '../merge/records.ts';
import type { Table } from '../table.ts';
import { canStepThrough, sharedIntegerKeys } from './integer-keys.ts';
import { layersOf, overlap, overlapping, sectionsOf } from './key-ranges.ts';
import { hiddenCount, inverted } from './masks.ts';
import { type Contest, withoutOutranked } from './outranked.ts';
import {
  allFields,
  columnList,
  groupedKey,
  groupField,
  mayRetract,
  type PlacedFile,
  plainRecords,
  readRecords,
  rowCountOf,
  type Section,
  unionAll,
  valueAt,
} from './records.ts';
import { MAX_COMPARED_FILES, onlyReplaces, Replacing, replacedJoin } from './replaced.ts';
import { hiding, type Masks, sharedKeys } from './shared-keys.ts';
import { inFewStretches } from './stretch-order.ts';

/** Reading files twice beats merging all their records if only one record in this many needs it. */
const SKIPPING_RATIO = 2;

/** The table's merge engine for records that carry the group field, within which they merge. */
export function groupedEngine(table: Table): MergeEngine {
  return mergeEngineOf({
    name: table.name,
    fields: [...table.fields, { name: '$group', type: types.int }],
    primaryKey: table.primaryKey,
    partitionKey: [...table.partitionKey, groupField(table)],
    options: table.options,
  });
}

/** A bucket's files, split so that only the files of one section can hold the same key. */
export function mergeSections(table: Table, files: readonly PlacedFile[]): PlacedFile[][] {
  const disjoint = hidesLevel0(table.options) && files.every(({ file }) => file.level > 0);
  return disjoint ? files.map((placed) => [placed]) : sectionsOf(table, files);
}

/** One record for each key of the sections, in no order. A deleted key may keep its retraction. */
export async function mergedRecords(
  work: Work,
  table: Table,
  sections: readonly Section[],
  fields: readonly number[],
): Promise<string> {
  return unionAll((await mergedParts(work, table, sections, fields)).map((part) => plainRecords(part, fields)));
}

/** The same in parts, which may have further columns. A key whose merged record fails `wanted` may be left out. */
export function mergedParts(
  work: Work,
  table: Table,
  sections: readonly Section[],
  fields: readonly number[],
  wanted: Predicate = ALWAYS,
): Promise<string[]> {
  const merger = new Merger(work, table, fields, restrictTo(wanted, table.trimmedKey));
  const alone = sections.filter((section) => section.length === 1).flat();
  const shared = sections.filter((section) => section.length > 1);
  const replacing = new Set(shared.filter((section) => merger.onlyReplaces(section)));
  const combining = shared.filter((section) => !replacing.has(section));
  return allDone([
    ...(alone.length > 0 || shared.length === 0 ? [merger.read(alone, fields, wanted)] : []),
    ...(replacing.size > 0 ? [merger.newest([...replacing], fields, wanted)] : []),
    ...(combining.length > 0 ? [merger.combined(combining, wanted)] : []),
  ]);
}

/** Merges what `findRecords` found in `files`. `fields` comes from the grouped engine's `fieldsNeeded`. */
export async function mergeFound(
  work: Work,
  table: Table,
  files: readonly PlacedFile[],
  found: string,
  fields: readonly number[],
): Promise<string> {
  const records = usesLookup(table.options) ? await withoutAbsorbed(work, table, files, found) : found;
  return groupedEngine(table).merge(plainRecords(records, fields), fields, {
    work,
    retractions: files.some((placed) => mayRetract(table, placed)),
  });
}

/** Of the records found in the files of a lookup table: those on level 0, and for each key the newest above it. */
export async function withoutAbsorbed(
  work: Work,
  table: Table,
  files: readonly PlacedFile[],
  found: string,
): Promise<string> {
  const levels = files.map(({ file }) => file.level);
  if (hidesLevel0(table.options) || new Set(levels.filter((level) => level > 0)).size < 2) return found;
  const ranked = await work.stage({
    sql: `SELECT *, ${valueAt('file', levels, types.int)} AS rank FROM (${found})`,
    types: [],
  });
  return replacedJoin(table, ranked.sql, 'ANTI', `${ranked.sql} WHERE rank > 0`);
}

class Merger {
  private readonly engine: MergeEngine;
  private readonly lookup: boolean;
  /** The filter names its keys, so few records are left to merge. With very many fields even those cost too much. */
  private readonly selective: boolean;

  constructor(
    private readonly work: Work,
    private readonly table: Table,
    private readonly fields: readonly number[],
    private readonly keyFilter: Predicate,
  ) {
    this.engine = groupedEngine(table);
    this.lookup = usesLookup(table.options);
    this.selective =
      fields.length <= SLICE_FIELDS && table.trimmedKey.every((position) => allowedValues(keyFilter, position));
  }

  /** In no order. Only records that are final as they are may be asked for by more than their key. */
  read(files: readonly PlacedFile[], fields: readonly number[], wanted = this.keyFilter): Promise<string> {
    return this.readInOrder(inFewStretches(files), fields, wanted);
  }

  onlyReplaces(section: Section): boolean {
    return onlyReplaces(this.table, section, this.engine.picks === 'last' && !this.selective);
  }

  /** Each key's record from the newest file that has one. */
  async newest(sections: readonly Section[], fields: readonly number[], wanted = this.keyFilter): Promise<string> {
    const replacing = new Replacing(this.work, this.table, sections);
    if (isAlways(this.keyFilter) || replacing.isKnown) return this.read(await replacing.masked(), fields, wanted);
    // A join reads only the keys that pass the filter.
    const key = groupedKey(this.table);
    return replacing.joined(
      (files) => this.readInOrder(files, rising(fields, key), wanted),
      (files) => this.readInOrder(files, key),
    );
  }

  /** Through the merge engine, which the keys that only one file holds can skip. */
  async combined(sections: readonly Section[], wanted: Predicate): Promise<string> {
    const needed = this.engine.fieldsNeeded(this.fields);
    const plain = (records: string): string => plainRecords(records, needed);
    const files = sections.flat();
    const facts = {
      work: this.work,
      retractions: files.some((placed) => mayRetract(this.table, placed)),
      count: this.selective ? files.length : rowCountOf(files),
    };
    const merge = (...parts: string[]): string =>
      this.engine.merge(parts.length === 1 ? parts[0]! : unionAll(parts.map(plain)), needed, facts);
    if (this.lookup) {
      // The newest record above level 0 has absorbed the older ones already.
      const fresh = files.filter(({ file }) => file.level === 0);
      const settled = sections.map((section) => section.filter(({ file }) => file.level > 0));
      return merge(await this.read(fresh, needed), await this.newest(settled, needed));
    }
    const all = async (): Promise<string> => merge(await this.read(files, needed));
    if (this.selective || sections.some(({ length }) => length > MAX_COMPARED_FILES)) return all();
    const runMerge = this.engine.runMerge(needed, facts);
    const layers = runMerge && layersOf(this.table, sections, MAX_PAIRED);
    if (layers) {
      const runs = layers.map(async (layer) => ({ records: await this.read(layer, needed), count: rowCountOf(layer) }));
      return runMerge(await allDone(runs), groupedKey(this.table));
    }
    const { order } = this.engine;
    const split = splitOffBulk(this.table, sections);
    // Where most records have a rival, one wide merge costs less than a narrow one and a second read.
    if (order && split && isAlways(this.keyFilter)) {
      const contest: Contest = { key: columnList(groupedKey(this.table)), order, rivals: (some) => this.rivals(some) };
      return this.read(await withoutOutranked(this.work, this.table, sections, contest), this.fields, wanted);
    }
    const masks = await this.keysSharedWithin(sections);
    if (masks) {
      const shared = [...masks].filter(([, mask]) => hiddenCount(mask) > 0);
      if (shared.reduce((sum, [, mask]) => sum + hiddenCount(mask), 0) * SKIPPING_RATIO > rowCountOf(files))
        return all();
      const apart = await this.read(hiding(files, masks), needed);
      const merging = await this.read(
        shared.map(([placed, mask]) => ({ ...placed, hidden: inverted(mask) })),
        needed,
      );
      return shared.length === 0 ? apart : unionAll([plain(apart), plain(merge(merging))]);
    }
    if (!split) return all();
    const [bulkRecords, restRecords] = await Promise.all([
      this.read(split.bulk, needed),
      this.read(split.rest, needed),
    ]);
    const join = (type: string): string =>
      `SELECT * FROM (${bulkRecords}) ${type} JOIN (${restRecords}) USING (${columnList(groupedKey(this.table))})`;
    return unionAll([plain(join('ANTI')), plain(merge(join('SEMI'), restRecords))]);
  }

  /** The keys and sequence fields of the records whose key another file may hold. */
  private async rivals(sections: readonly Section[]): Promise<string> {
    const fields = this.engine.fieldsNeeded([]);
    const masks = await this.keysSharedWithin(sections);
    const files = sections.flat().map((placed) => {
      const shared = masks?.get(placed);
      return { ...placed, hidden: shared && inverted(shared) };
    });
    const records = await this.readInOrder(files, fields);
    const rest = masks ? undefined : splitOffBulk(this.table, sections)?.rest;
    if (!rest) return records;
    const key = groupedKey(this.table);
    return `SELECT * FROM (${records}) SEMI JOIN (SELECT ${columnList(key)} FROM (${await this.read(rest, key)})) USING (${columnList(key)})`;
  }

  /** Only where that takes no join. */
  private async keysSharedWithin(sections: readonly Section[]): Promise<Masks | undefined> {
    const { work, table } = this;
    const rivals = new Map(
      sections.flatMap((section) => section.map((own) => [own, overlapping(table, own, section)])),
    );
    if (!isAlways(this.keyFilter) || !canStepThrough(work, table, rivals)) return undefined;
    return sharedKeys(table, rivals, (open) => sharedIntegerKeys(work, table, open));
  }

  private async readInOrder(
    files: readonly PlacedFile[],
    fields: readonly number[],
    wanted = this.keyFilter,
  ): Promise<string> {
    const { work, table, keyFilter } = this;
    if (isAlways(keyFilter)) return readRecords(work, table, files, fields, wanted);
    const records = await readRecords(work, table, files, rising(fields, table.trimmedKey), wanted);
    return `SELECT * FROM (${records}) WHERE ${predicateSql(keyFilter, table.typesOf(allFields(table)))}`;
  }
}

/** Undefined if the rest is too large for that to pay. */
function splitOffBulk(table: Table, sections: readonly Section[]): Record<'bulk' | 'rest', PlacedFile[]> | undefined {
  const files = sections.flat();
  const bulk = new Set(sections.flatMap((section) => bulkOf(table, section)));
  const rest = files.filter((placed) => !bulk.has(placed));
  return rowCountOf(rest) * (SKIPPING_RATIO + 1) > rowCountOf(files) ? undefined : { bulk: [...bulk], rest };
}

/** Large files of a section that share no key with one another. */
function bulkOf(table: Table, section: Section): PlacedFile[] {
  const bulk: PlacedFile[] = [];
  const largest = section.toSorted((left, right) => right.file.rowCount - left.file.rowCount);
  for (const placed of largest) {
    if (!bulk.some(({ file }) => overlap(table, file, placed.file))) bulk.push(placed);
  }
  return bulk;
}
