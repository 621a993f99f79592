import { column } from '../../engine/relation.ts';
import type { ManifestEntry } from '../../format/manifest.ts';
import { RowKind } from '../../types/datum.ts';
import { entryOf } from '../log/live-files.ts';
import { allFields, columnList, groupedKey, groupField, IS_ROW, type PlacedFile, rowCountOf } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { ofGroups, writeDataFiles } from '../write/data-files.ts';
import type { Draft } from '../write/draft.ts';
import type { Revision } from '../write/revision.ts';
import { changelogOptions } from './options.ts';

export interface Difference {
  /** Cheap queries with at most one record for each key that may have changed. Groups are indexes of revisions. */
  readonly before: string;
  readonly after: string;
  /** The files that brought the changes. */
  readonly incoming: readonly PlacedFile[];
}

/** Writes the before and after images of what differs. */
export async function writeChangelog(
  draft: Draft,
  revisions: readonly Revision[],
  difference: Difference,
): Promise<ManifestEntry[]> {
  const { table } = draft;
  const targets = revisions.map(({ bucket }) => ({ place: bucket, level: 0, rowCount: 0 }));
  for (const placed of difference.incoming) targets[placed.group!]!.rowCount += rowCountOf([placed]);
  const files = await writeDataFiles(draft, {
    purpose: 'changelog',
    targets,
    sharedInput: true,
    tieBreak: 'kind',
    records: (groups) =>
      images(table, ofGroups(table, difference.before, groups), ofGroups(table, difference.after, groups)),
  });
  return revisions.flatMap(({ bucket }, group) => files[group]!.map((file) => entryOf('add', bucket, file)));
}

function images(table: Table, before: string, after: string): string {
  const key = columnList(groupedKey(table));
  const [old, now] = [before, after].map((records) => `(SELECT * FROM (${records}) WHERE ${IS_ROW})`);
  const side = (own: string, other: string, alone: RowKind, paired: RowKind): string => `
    SELECT ${[...allFields(table), groupField(table)].map((position) => `own.${column(position)}`)}, own.seq,
      if(other.seq IS NULL, ${alone}, ${paired})::TINYINT AS kind
    FROM ${own} AS own LEFT JOIN ${other} AS other USING (${key})${changedOnly(table)}`;
  return `${side(old!, now!, RowKind.delete, RowKind.updateBefore)} UNION ALL ${side(now!, old!, RowKind.insert, RowKind.updateAfter)}`;
}

function changedOnly(table: Table): string {
  if (!changelogOptions.skipUnchanged.read(table.options)) return '';
  const ignored = changelogOptions.ignoredFields.read(table.options);
  const compared = allFields(table).filter((position) => !ignored.includes(table.fields[position]!.name));
  const differs = compared.map((position) => `own.${column(position)} IS DISTINCT FROM other.${column(position)}`);
  return ` WHERE ${['other.seq IS NULL', ...differs].join(' OR ')}`;
}
