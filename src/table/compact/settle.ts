// Lookup compaction: merges level 0 with the stored rows of its keys, which are looked up rather than rewritten.

import type { ManifestEntry } from '../../format/manifest.ts';
import { allDone } from '../../types/all-done.ts';
import { keepsRetractions } from '../chain/options.ts';
import { markDeleted } from '../scan/deletion-vectors.ts';
import { findRecords } from '../scan/find-records.ts';
import { sectionsOf } from '../scan/key-ranges.ts';
import { groupedEngine, withoutAbsorbed } from '../scan/merged.ts';
import {
  allFields,
  columnList,
  groupedKey,
  groupField,
  IS_ROW,
  mayRetract,
  type PlacedFile,
  plainRecords,
  readRecords,
  rowCountOf,
  unionAll,
} from '../scan/records.ts';
import { ofGroups, writeDataFiles } from '../write/data-files.ts';
import type { Draft } from '../write/draft.ts';
import { keepsFormat } from '../write/formats.ts';
import type { Revision } from '../write/revision.ts';
import { writeChangelog } from './changelog.ts';
import { changelogOptions, deletionVectorOptions } from './options.ts';
import { JUST_SETTLED } from './pick.ts';

/** Empties level 0 of the revisions, whose files have their indexes as groups. Returns the changelog. */
export async function settle(draft: Draft, revisions: readonly Revision[]): Promise<ManifestEntry[]> {
  const { work, table } = draft;
  const onLevel0 = ({ file }: PlacedFile): boolean => file.level === 0;
  const unsettled = revisions.filter(({ after }) => after.some(onLevel0));
  if (unsettled.length === 0) return [];
  const incoming = unsettled.flatMap(({ after }) => after.filter(onLevel0));
  const stored = unsettled.flatMap(({ after }) => after.filter((placed) => !onLevel0(placed)));
  const engine = groupedEngine(table);
  const vectors = deletionVectorOptions.enabled.read(table.options);
  const dropsRetractions = vectors && !keepsRetractions(table.options);
  const logs = changelogOptions.producer.read(table.options) === 'lookup';
  const fields = [...allFields(table), groupField(table)];
  const key = groupedKey(table);
  const plain = (records: string): string => plainRecords(records, fields);
  const stage = async (sql: string): Promise<string> => (await work.stage({ sql, types: [] })).sql;

  // Then the new records are the new rows, and their files only have to move.
  const keepsFiles =
    keepsFormat(table, 0, JUST_SETTLED) &&
    (engine.picks === 'last' || stored.length === 0) &&
    unsettled.every(({ after }) =>
      sectionsOf(table, after.filter(onLevel0)).every((section) => section.length === 1),
    ) &&
    !(dropsRetractions && incoming.some((placed) => mayRetract(table, placed)));
  const arrived = await readRecords(work, table, incoming, fields);
  const keys = { sql: `SELECT ${columnList(key)} FROM (${arrived})`, fields: key, count: rowCountOf(incoming) };
  const needsValues = engine.picks === undefined || (engine.picks === 'last' && logs);
  const found = await findRecords(work, table, stored, keys, needsValues ? fields : key);
  const old = await stage(await withoutAbsorbed(work, table, stored, found));

  const retractions = [...incoming, ...stored].some((placed) => mayRetract(table, placed));
  const merge = (...parts: string[]): string =>
    engine.merge(unionAll(parts.map(plain)), fields, { work, count: keys.count, retractions });
  const merged = (): string => {
    if (engine.picks === undefined) return merge(arrived, old);
    // A first row is final, and stays where it is.
    return engine.picks === 'first'
      ? `SELECT * FROM (${merge(arrived)}) ANTI JOIN (${old}) USING (${columnList(key)})`
      : merge(arrived);
  };
  const rows = keepsFiles ? arrived : await stage(merged());
  const before = engine.picks === 'first' ? `${plain(rows)} WHERE false` : old;
  const [changelog, marked, settled] = [
    logs ? writeChangelog(draft, revisions, { before, after: rows, incoming }) : Promise.resolve([]),
    vectors && engine.picks !== 'first' ? markDeleted(work, stored, old) : Promise.resolve(stored),
    keepsFiles
      ? Promise.resolve(incoming.map((placed) => ({ ...placed, file: { ...placed.file, level: JUST_SETTLED } })))
      : writeSettled(draft, revisions, dropsRetractions ? `SELECT * FROM (${rows}) WHERE ${IS_ROW}` : rows),
  ];
  await allDone<unknown>([changelog, marked, settled]);
  for (const revision of unsettled) revision.after = [];
  for (const placed of [...(await marked), ...(await settled)]) {
    const revision = revisions[placed.group!]!;
    revision.after = [...revision.after, placed];
  }
  return changelog;
}

async function writeSettled(draft: Draft, revisions: readonly Revision[], rows: string): Promise<PlacedFile[]> {
  const targets = revisions.map(({ bucket, after }) => ({
    place: bucket,
    level: JUST_SETTLED,
    rowCount: rowCountOf(after.filter(({ file }) => file.level === 0)),
  }));
  const records = (groups: readonly number[]): string => ofGroups(draft.table, rows, groups);
  const files = await writeDataFiles(draft, { purpose: 'compaction', targets, sharedInput: true, records });
  return revisions.flatMap(({ bucket }, group) => files[group]!.map((file) => ({ bucket, group, file })));
}
