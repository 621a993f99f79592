// Where a stream starts.

import type { Snapshot } from '../../format/snapshot.ts';
import { invalid } from '../../types/errors.ts';
import { changelogOptions, hidesLevel0, topLevel } from '../compact/options.ts';
import { consumerOptions, readConsumer } from '../history/consumers.ts';
import { snapshotsAround } from '../history/snapshot-search.ts';
import { startModeOf, startOptions, startTimeOf } from '../history/start-options.ts';
import { snapshotToRead, timeText } from '../history/travel.ts';
import { type BucketFiles, liveBuckets } from '../log/live-files.ts';
import type { Table } from '../table.ts';
import { createdSince } from '../tracking/ranges.ts';
import { changeOptions } from './options.ts';

/** With the changes of the snapshot `next`, or with all rows of a snapshot. */
export type Start = { readonly next: number } | RowsStart;

export interface RowsStart {
  readonly rowsOf: Snapshot;
  readonly filesCreatedSince?: number | undefined;
}

export async function startOf(table: Table): Promise<Start> {
  const { options } = table;
  const mode = startModeOf(options);
  if (mode === 'incremental')
    throw invalid("the 'incremental-…' options are for batch reads; start a stream with 'scan.snapshot-id'");
  if (consumerOptions.id.read(options)?.trim() === '') throw invalid('a consumer needs a name that is not empty');
  const consumerId = changeOptions.ignoreProgress.read(options) ? undefined : consumerOptions.id.read(options);
  const consumer = consumerId === undefined ? undefined : await readConsumer(table, consumerId);
  if (consumer) return { next: consumer.nextSnapshot };
  if (mode === 'latest') return { next: ((await table.snapshots.latest())?.id ?? 0) + 1 };
  if (mode === 'from-timestamp') return { next: await firstSnapshotSince(table, startTimeOf(options)!) };
  const id = startOptions.snapshotId.read(options);
  if (mode === 'from-snapshot' && id !== undefined) return { next: Math.max(1, id) };
  const { snapshot, filesCreatedSince } = await snapshotToRead(table);
  if (!snapshot) return { next: 1 };
  if (mode === 'from-creation-timestamp' && filesCreatedSince === undefined) return { next: snapshot.id };
  return { rowsOf: snapshot, filesCreatedSince };
}

/** The files of a snapshot's rows, without those whose changes the stream has yet to give. */
export async function bucketsAtStart(
  table: Table,
  { rowsOf, filesCreatedSince }: RowsStart,
  stored: boolean,
): Promise<BucketFiles[]> {
  const producer = changelogOptions.producer.read(table.options);
  const storedLevel = producer === 'full-compaction' ? topLevel(table.options) : Number(producer === 'lookup');
  const lowestLevel = table.primaryKey.length === 0 ? 0 : stored ? storedLevel : Number(hidesLevel0(table.options));
  return (await liveBuckets(table, rowsOf)).map((bucket) => ({
    ...bucket,
    files: createdSince(table, bucket.files, filesCreatedSince).filter((file) => file.level >= lowestLevel),
  }));
}

/** The id of the first snapshot made at a time or later, which may be yet to come. Throws if it may have expired. */
export async function firstSnapshotSince(table: Table, millis: number): Promise<number> {
  const { before, from } = await snapshotsAround(table, (snapshot) => snapshot.timeMillis >= millis);
  if (before || !from || from.id === 1 || from.timeMillis === millis) return from?.id ?? (before?.id ?? 0) + 1;
  throw invalid(
    `changes of table ${table.name} since ${timeText(millis)} may have expired; its oldest snapshot, ${from.id}, is from ${timeText(from.timeMillis)}`,
  );
}
