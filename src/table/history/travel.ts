import { BATCH_IDENTIFIER, type Snapshot } from '../../format/snapshot.ts';
import { invalid } from '../../types/errors.ts';
import { requireUnchained } from '../chain/options.ts';
import { compactionOptions } from '../compact/options.ts';
import { findTag, getTag } from '../log/tags.ts';
import type { Table } from '../table.ts';
import { hasReached, snapshotsAround } from './snapshot-search.ts';
import { startModeOf, startOptions, startTimeOf } from './start-options.ts';
import { wallClockAt } from './wall-clock.ts';

export interface ReadPoint {
  /** Undefined if the table has never had a commit. */
  readonly snapshot: Snapshot | undefined;
  /** Leaves out the files whose `creationTime` is lower. */
  readonly filesCreatedSince?: number;
}

/** What a batch read sees under the table's options. For the mode `incremental` that is the newest snapshot. */
export async function snapshotToRead(table: Table): Promise<ReadPoint> {
  const { options } = table;
  const mode = startModeOf(options);
  if (mode !== 'latest-full' && mode !== 'latest') requireUnchained(table, 'time travel');
  switch (mode) {
    case 'from-snapshot':
    case 'from-snapshot-full':
      return { snapshot: await namedSnapshot(table) };
    case 'from-timestamp':
      return { snapshot: await snapshotAt(table, startTimeOf(options)!) };
    case 'compacted-full':
      return { snapshot: await lastCompaction(table) };
    case 'from-file-creation-time':
      return filesSince(table, startOptions.fileCreationTime.read(options)!);
    case 'from-creation-timestamp': {
      const time = startOptions.creationTime.read(options)!;
      const { before, from } = await snapshotsAround(table, (snapshot) => snapshot.timeMillis >= time);
      return before && from ? { snapshot: from } : filesSince(table, time);
    }
    default:
      return { snapshot: await table.recentSnapshot() };
  }
}

/** The table with the columns that it had at the snapshot to which its options travel. */
export async function withSchemaOfThen(table: Table): Promise<Table> {
  if (!['from-snapshot', 'from-snapshot-full', 'from-timestamp'].includes(startModeOf(table.options))) return table;
  requireUnchained(table, 'time travel');
  const { snapshot } = await snapshotToRead(table);
  return table.withSchema({ ...(await table.schemas.get(snapshot!.schemaId)), options: table.schema.options });
}

/** A time as options take it, and as people read it. */
export const timeText = (millis: number): string => `${millis} (${new Date(millis).toJSON() ?? 'beyond the calendar'})`;

/** The snapshot that was the newest at a time. */
export async function snapshotAt(table: Table, millis: number): Promise<Snapshot> {
  const { before, from } = await snapshotsAround(table, (snapshot) => snapshot.timeMillis > millis);
  if (before) return before;
  const oldest = from && `its oldest is from ${timeText(from.timeMillis)}`;
  throw invalid(
    `table ${table.name} has no snapshot from ${timeText(millis)} or earlier; ${oldest ?? 'it has none at all'}`,
  );
}

async function namedSnapshot(table: Table): Promise<Snapshot> {
  const id = startOptions.snapshotId.read(table.options);
  if (id !== undefined) return table.snapshots.get(id);
  const tagName = startOptions.tagName.read(table.options);
  if (tagName !== undefined) return (await getTag(table, tagName)).snapshot;
  const watermark = startOptions.watermark.read(table.options);
  if (watermark !== undefined) return snapshotReaching(table, watermark);
  return snapshotOfVersion(table, startOptions.version.read(table.options)!);
}

async function snapshotOfVersion(table: Table, version: string): Promise<Snapshot> {
  if (!(await findTag(table, version))) {
    if (/^\d+$/.test(version)) return table.snapshots.get(Number(version));
    const [, watermark] = /^watermark-(-?\d+)$/.exec(version) ?? [];
    if (watermark !== undefined) return snapshotReaching(table, BigInt(watermark));
  }
  return (await getTag(table, version)).snapshot;
}

async function snapshotReaching(table: Table, watermark: bigint): Promise<Snapshot> {
  const { from } = await snapshotsAround(table, (snapshot) => hasReached(snapshot, watermark));
  if (!from) throw invalid(`no snapshot of table ${table.name} has a watermark of ${watermark} or more`);
  return from;
}

/** A streaming writer that compacts fully every n commits does so at the identifiers that n divides. */
async function lastCompaction(table: Table): Promise<Snapshot | undefined> {
  const period = BigInt(compactionOptions.fullEveryCommits.read(table.options) ?? 1);
  const latest = await table.snapshots.latest();
  for (let snapshot = latest; snapshot; snapshot = await table.snapshots.find(snapshot.id - 1)) {
    const { commitKind, commitIdentifier } = snapshot;
    const isFull = commitIdentifier === BATCH_IDENTIFIER || commitIdentifier % period === 0n;
    if (commitKind === 'COMPACT' && isFull) return snapshot;
  }
  return latest;
}

async function filesSince(table: Table, millis: number): Promise<ReadPoint> {
  return { snapshot: await table.snapshots.latest(), filesCreatedSince: wallClockAt(millis) };
}
