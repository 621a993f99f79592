// Changes as Paimon stores them: the files that a commit wrote, or its changelog.

import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { ALWAYS, type Predicate, restrictTo } from '../../expr/predicate.ts';
import type { ManifestEntry } from '../../format/manifest.ts';
import type { Snapshot } from '../../format/snapshot.ts';
import { RowKind } from '../../types/datum.ts';
import type { Option } from '../../types/options.ts';
import { changelogOptions } from '../compact/options.ts';
import { type BucketFiles, changelogEntries, deltaEntries } from '../log/live-files.ts';
import { partitionMatches, placeOf } from '../log/partition.ts';
import { allFields, type PlacedFile, readRecords, unionAll, withKind } from '../scan/records.ts';
import { scanBuckets } from '../scan/scan.ts';
import type { Table } from '../table.ts';
import { withoutColumnUpdates } from '../tracking/new-rows.ts';
import { joinRanges } from '../tracking/ranges.ts';
import { commitDifferences } from './differences.ts';
import { changeOptions } from './options.ts';

export type StoredForm = 'delta' | 'changelog';

export function storedFormOf(table: Table): StoredForm {
  return changelogOptions.producer.read(table.options) === 'none' ? 'delta' : 'changelog';
}

/** In the order of their records. A compaction has no delta, and an overwrite has neither form. */
export async function storedFiles(
  table: Table,
  snapshot: Snapshot,
  form: StoredForm,
  filter: Predicate = ALWAYS,
): Promise<PlacedFile[]> {
  if (form === 'delta' ? snapshot.commitKind !== 'APPEND' : snapshot.commitKind === 'OVERWRITE') return [];
  return form === 'delta'
    ? newRowFiles(table, snapshot, filter)
    : addedFiles(table, await changelogEntries(table, snapshot), filter);
}

async function newRowFiles(table: Table, snapshot: Snapshot, filter: Predicate): Promise<PlacedFile[]> {
  return addedFiles(table, await withoutColumnUpdates(table, snapshot, await deltaEntries(table, snapshot)), filter);
}

export function addedFiles(table: Table, entries: readonly ManifestEntry[], filter: Predicate): PlacedFile[] {
  const onPartitions = restrictTo(filter, table.partitionKey);
  const files = entries
    .filter((entry) => entry.kind === 'add')
    .map((entry) => ({ bucket: placeOf(table, entry), file: entry.file }))
    .filter(({ bucket }) => partitionMatches(table, bucket.partition, onPartitions));
  return joinRanges(table, files);
}

/** The option under which Paimon's streams read this table's overwrites. */
export const overwriteOption = (table: Table): Option<boolean> =>
  table.primaryKey.length > 0 ? changeOptions.readOverwrites : changeOptions.readAppendOverwrites;

/** What a Paimon stream reads from a snapshot, as a query with at least the fields and `kind`; undefined if nothing. */
export async function storedChanges(
  work: Work,
  table: Table,
  snapshot: Snapshot,
  { fields, filter } = { fields: allFields(table) as readonly number[], filter: ALWAYS },
): Promise<string | undefined> {
  const overwrite = snapshot.commitKind === 'OVERWRITE' && overwriteOption(table).read(table.options);
  if (overwrite && table.primaryKey.length > 0) return replacedRows(work, table, snapshot, filter);
  const files = overwrite
    ? await newRowFiles(table, snapshot, filter)
    : await storedFiles(table, snapshot, storedFormOf(table), filter);
  return recordsOf(work, table, files, fields);
}

/** A query with the fields and `kind`; undefined if there is no file. */
export async function recordsOf(
  work: Work,
  table: Table,
  files: readonly PlacedFile[],
  fields: readonly number[],
): Promise<string | undefined> {
  if (files.length === 0) return undefined;
  return `SELECT ${changeColumns(fields)} FROM (${await readRecords(work, table, files, fields)})`;
}

export const changeColumns = (fields: readonly number[]): string => [...fields.map(column), 'kind'].join(', ');

/** Every row of the buckets that an overwrite touched: first as it was, deleted, and then as it is. */
async function replacedRows(work: Work, table: Table, snapshot: Snapshot, filter: Predicate): Promise<string> {
  const differences = await commitDifferences(table, snapshot, filter);
  const before = await rowsOfBuckets(
    work,
    table,
    differences.map((difference) => difference.before.bucket),
  );
  const after = await rowsOfBuckets(
    work,
    table,
    differences.map((difference) => difference.after.bucket),
  );
  return unionAll([withKind(before, RowKind.delete), withKind(after, RowKind.insert)]);
}

export async function rowsOfBuckets(work: Work, table: Table, buckets: readonly BucketFiles[]): Promise<string> {
  return (await scanBuckets(work, table, buckets, { columns: allFields(table), filter: ALWAYS })).sql;
}
