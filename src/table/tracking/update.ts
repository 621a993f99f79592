// How a row keeps its id through an UPDATE or a MERGE.
import { column } from '../../engine/relation.ts';
import type { ManifestEntry } from '../../format/manifest.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { isBlob, types } from '../../types/data-type.ts';
import { spoolBlobs } from '../blob/spool.ts';
import { UNCHANGED } from '../blob/write.ts';
import { type BucketFiles, entryOf } from '../log/live-files.ts';
import { allFields, columnList, groupField, type PlacedFile, readRecords, valueAt } from '../scan/records.ts';
import { writeDataFiles } from '../write/data-files.ts';
import type { Draft } from '../write/draft.ts';
import { draftWrite } from '../write/write.ts';
import { holdersOf, numberFiles, schemasOf } from './ranges.ts';
import { rowIdColumn, withRowIds } from './row-ids.ts';

export interface Updates {
  /** The files that were read, each with a `BucketFiles` as its bucket. */
  readonly files: readonly PlacedFile[];
  /** The new values of all fields, with the old row's place as `file` and `pos`. It may be evaluated many times. */
  readonly rows: string;
  /** The fields that may have changed. */
  readonly assigned: readonly number[];
}

/** Without data evolution, the new rows go to new files that store their ids. The caller removes the old ones. */
export async function appendWithIds(
  draft: Draft,
  base: Snapshot | undefined,
  { files, rows }: Updates,
): Promise<readonly ManifestEntry[]> {
  const table = withRowIds(draft.table);
  const [id, version] = [rowIdColumn(table), rowIdColumn(table) + 1];
  const changes = `SELECT ${columnList(allFields(draft.table))}, ${column(id)}, NULL::BIGINT AS ${column(version)}, updates.kind
    FROM (${rows}) AS updates JOIN (${await readRecords(draft.work, table, files, [id])}) USING (file, pos) ORDER BY file, pos`;
  const { change } = await draftWrite(draft.as(table), base, { changes }, 0);
  return change?.files ?? [];
}

/** With data evolution, each range with an updated row gets new files for the assigned columns. */
export async function writeColumns(
  draft: Draft,
  { files, rows, assigned }: Updates,
): Promise<readonly ManifestEntry[]> {
  const { work, table } = draft;
  const columns = assigned.filter((position) => !table.partitionKey.includes(position));
  const touched = (await work.rows(`SELECT DISTINCT file::INTEGER FROM (${rows}) ORDER BY 1`, [types.int])).flat();
  if (columns.length === 0 || touched.length === 0) return [];
  const ranges = touched.map((index) => files[index as number]!);
  const schemas = await schemasOf(table, ranges);
  const blobs = columns.filter((position) => isBlob(table.fields[position]!.type));
  const copied = [...columns.filter((position) => !blobs.includes(position)), groupField(table)];
  const updates = await spoolBlobs(work, table, rows, blobs);
  const group = `kept.${column(groupField(table))}`;
  const oldValue = (position: number): string => {
    if (!blobs.includes(position)) return `kept.${column(position)}`;
    const hasBlobs = ranges.map((range) => holdersOf(range, table.fields[position]!, schemas).length > 0);
    return `CASE WHEN ${valueAt(group, hasBlobs, types.boolean)} THEN ${UNCHANGED} END`;
  };
  const values = columns.map(
    (position) => `if(updates.pos IS NULL, ${oldValue(position)}, updates.${column(position)}) AS ${column(position)}`,
  );
  const written = await writeDataFiles(draft, {
    purpose: 'write',
    columns,
    targetSize: Number.POSITIVE_INFINITY,
    targets: ranges.map(({ bucket, file }) => ({ place: bucket, level: 0, rowCount: file.rowCount })),
    async records(groups) {
      const whole = groups.map((i) => ({ ...ranges[i]!, group: i, deleted: undefined }));
      return `SELECT ${values.join(', ')}, ${group}, kept.pos AS seq
        FROM (${await readRecords(work, table, whole, copied)}) AS kept LEFT JOIN (${updates}) AS updates
        ON updates.file = ${valueAt(group, touched, types.int)} AND updates.pos = kept.pos ORDER BY kept.file, kept.pos`;
    },
  });
  return ranges.flatMap(({ bucket, file: { firstRowId } }, i) => {
    const { items } = numberFiles(
      written[i]!.map((file) => ({ file })),
      firstRowId!,
    );
    return items.map(({ file }) => entryOf('add', bucket as BucketFiles, file));
  });
}
