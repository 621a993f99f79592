// Where a sequence field picks each key's record, the losers are found from the keys and that field alone, and are
// remembered. A scan then only has to leave them out.
import { LRUCache } from 'lru-cache';
import type { Work } from '../../engine/work.ts';
import { forgetAfter } from '../../types/idle-cache.ts';
import { sequenceTerms } from '../merge/records.ts';
import type { Table } from '../table.ts';
import type { Mask } from './masks.ts';
import type { PlacedFile, Section } from './records.ts';
import { masksOfPlaces, PLACE } from './shared-keys.ts';

export interface Contest {
  /** The columns that tell a key, and the value of which the greatest wins. */
  readonly key: string;
  readonly order: string;
  /** At least the records that share their key. `file` counts through all the sections. */
  rivals(sections: readonly Section[]): Promise<string>;
}

const known = new LRUCache<string, readonly Mask[]>({
  maxSize: 2 ** 24,
  sizeCalculation: (masks, name) => masks.reduce((sum, { length }) => sum + length, name.length),
  ...forgetAfter(5 * 60_000),
});

/** The sections' files, each with the records hidden that lose to another. */
export async function withoutOutranked(
  work: Work,
  table: Table,
  sections: readonly Section[],
  contest: Contest,
): Promise<PlacedFile[]> {
  const terms = JSON.stringify([table.schema.timeMillis, sequenceTerms(table)]);
  const nameOf = (section: Section): string =>
    terms + section.map(({ bucket, file }) => `${table.paths.dataFile(bucket, file)} ${bucket.link?.rank}`);
  // A deletion vector changes while its file's name stays.
  const lasts = (section: Section): boolean => !section.some(({ deleted }) => deleted);
  const masks = new Map(sections.map((section) => [section, lasts(section) ? known.get(nameOf(section)) : undefined]));
  const open = sections.filter((section) => !masks.get(section));
  const found = open.length > 0 ? await findLosers(work, open, contest) : [];
  for (const section of open) {
    masks.set(section, found.splice(0, section.length));
    if (lasts(section)) known.set(nameOf(section), masks.get(section));
  }
  return sections.flatMap((section) => section.map((placed, i) => ({ ...placed, hidden: masks.get(section)![i] })));
}

async function findLosers(work: Work, sections: readonly Section[], { key, order, rivals }: Contest): Promise<Mask[]> {
  const { table } = await work.stage({
    sql: `SELECT ${key}, ${order} AS standing, ${PLACE} AS place FROM (${await rivals(sections)})`,
    types: [],
  });
  const winners = `SELECT arg_max(place, standing) AS place FROM ${table} GROUP BY ${key}`;
  const losers = `SELECT place FROM ${table} ANTI JOIN (${winners}) USING (place)`;
  const masks = await masksOfPlaces(work, sections.flat(), losers);
  await work.run(`DROP TABLE ${table}`);
  return masks;
}
