import type { ManifestEntry } from '../../format/manifest.ts';
import { keepsRetractions } from '../chain/options.ts';
import { findRecords } from '../scan/find-records.ts';
import { sectionsOf } from '../scan/key-ranges.ts';
import { groupedEngine, mergedRecords, mergeSections } from '../scan/merged.ts';
import {
  allFields,
  columnList,
  groupedKey,
  groupField,
  IS_ROW,
  mayRetract,
  type PlacedFile,
  readRecords,
  rowCountOf,
} from '../scan/records.ts';
import type { Table } from '../table.ts';
import { type FileRequest, writeDataFiles } from '../write/data-files.ts';
import type { Draft } from '../write/draft.ts';
import { keepsFormat } from '../write/formats.ts';
import { smallFileSize } from '../write/options.ts';
import type { Revision } from '../write/revision.ts';
import { writeChangelog } from './changelog.ts';
import { changelogOptions, compactionOptions, deletionVectorOptions, usesLookup } from './options.ts';
import { type Picked, pickCompaction } from './pick.ts';
import { settle } from './settle.ts';

/** Neighbouring files of one bucket that become new files. */
interface Rewrite {
  readonly revision: Revision;
  readonly files: readonly PlacedFile[];
  readonly level: number;
  readonly dropsRetractions: boolean;
}

/** Compacts the revisions, whose files have their indexes as groups. Returns the changelog. */
export async function compactKeyBuckets(
  draft: Draft,
  revisions: readonly Revision[],
  full: boolean,
): Promise<ManifestEntry[]> {
  const { table } = draft;
  const changelog = usesLookup(table.options) ? await settle(draft, revisions) : [];
  const rewrites: Rewrite[] = [];
  const reachingTop = new Map<Revision, Picked>();
  for (const revision of revisions) {
    const pick = pickCompaction(table, revision.after, full);
    if (!pick) continue;
    if (pick.full) reachingTop.set(revision, pick);
    rewrites.push(...divide(table, revision, pick));
  }
  await rewrite(draft, rewrites);
  if (changelogOptions.producer.read(table.options) !== 'full-compaction') return changelog;
  return topLevelChanges(draft, revisions, reachingTop);
}

/** Takes the picked files out of the revision. Those that need no rewriting come back at once, on their new level. */
function divide(table: Table, revision: Revision, { files, level, full }: Picked): Rewrite[] {
  const dropsRetractions =
    (full || deletionVectorOptions.enabled.read(table.options)) && !keepsRetractions(table.options);
  const rewritesAll = compactionOptions.rewriteAll.read(table.options);
  const smallBelow = smallFileSize(table);
  const isClean = (placed: PlacedFile): boolean =>
    !rewritesAll &&
    !placed.deleted &&
    keepsFormat(table, placed.file.level, level) &&
    !(dropsRetractions && mayRetract(table, placed));
  // New files may not span the keys of a file that is kept, so each kept file ends a stretch.
  const stretches: PlacedFile[][] = [[]];
  for (const section of sectionsOf(table, files)) {
    if (section.length === 1 && section[0]!.file.size >= smallBelow) stretches.push(section, []);
    else stretches.at(-1)!.push(...section);
  }
  const stays = (stretch: readonly PlacedFile[]): boolean => stretch.length <= 1 && stretch.every(isClean);
  const picked = new Set(files);
  revision.after = [
    ...revision.after.filter((placed) => !picked.has(placed)),
    ...stretches
      .filter(stays)
      .flat()
      .map((placed) => ({ ...placed, file: { ...placed.file, level } })),
  ];
  return stretches
    .filter((stretch) => !stays(stretch))
    .map((stretch) => ({ revision, files: stretch, level, dropsRetractions }));
}

async function rewrite(draft: Draft, rewrites: readonly Rewrite[]): Promise<void> {
  const { work, table } = draft;
  const fields = [...allFields(table), groupField(table)];
  const filesOf = (group: number): PlacedFile[] => rewrites[group]!.files.map((placed) => ({ ...placed, group }));
  const unmerged: FileRequest['unmerged'] = {
    picks: 'last',
    records: (groups) => readRecords(work, table, groups.flatMap(filesOf), fields),
    dropsRetractions: (group) => rewrites[group]!.dropsRetractions,
  };
  // After a lookup a record may keep an older sequence number, but deletion vectors leave only one of each key.
  const goesBySequence = !usesLookup(table.options) || deletionVectorOptions.enabled.read(table.options);
  const written = await writeDataFiles(draft, {
    purpose: 'compaction',
    unmerged: goesBySequence && groupedEngine(table).picks === 'last' ? unmerged : undefined,
    targets: rewrites.map(({ revision, files, level }) => ({
      place: revision.bucket,
      level,
      rowCount: rowCountOf(files),
    })),
    async records(groups) {
      const sections = groups.flatMap((group) => mergeSections(table, filesOf(group)));
      const records = await mergedRecords(work, table, sections, fields);
      const keeping = groups.filter((group) => !rewrites[group]!.dropsRetractions);
      if (keeping.length === groups.length) return records;
      const exception = keeping.length > 0 ? ` OR ${columnList([groupField(table)])} IN (${keeping})` : '';
      return `SELECT * FROM (${records}) WHERE ${IS_ROW}${exception}`;
    },
  });
  for (const [i, { revision, files }] of rewrites.entries()) {
    revision.after = [
      ...revision.after,
      ...written[i]!.map((file) => ({ bucket: revision.bucket, group: files[0]!.group!, file })),
    ];
  }
}

/** The changelog of the `full-compaction` producer: how the top level has changed. */
async function topLevelChanges(
  draft: Draft,
  revisions: readonly Revision[],
  picks: ReadonlyMap<Revision, Picked>,
): Promise<ManifestEntry[]> {
  const { work, table } = draft;
  const picked = (onTop: boolean): PlacedFile[] =>
    [...picks.values()].flatMap(({ files, level }) => files.filter(({ file }) => (file.level === level) === onTop));
  const incoming = picked(false);
  if (incoming.length === 0) return [];
  const key = groupedKey(table);
  const sql = `SELECT ${columnList(key)} FROM (${await readRecords(work, table, incoming, key)})`;
  const keys = { sql, fields: key, count: rowCountOf(incoming) };
  const rowsIn = async (files: readonly PlacedFile[]): Promise<string> =>
    (await work.stage({ sql: await findRecords(work, table, files, keys, allFields(table)), types: [] })).sql;
  const [before, after] = [
    await rowsIn(picked(true)),
    await rowsIn([...picks.keys()].flatMap((revision) => revision.after)),
  ];
  return writeChangelog(draft, revisions, { before, after, incoming });
}
