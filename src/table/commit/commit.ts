import { fileIdentity, type IndexEntry, type ManifestEntry } from '../../format/manifest.ts';
import { BATCH_IDENTIFIER, type Snapshot, sameSnapshot } from '../../format/snapshot.ts';
import { allDone } from '../../types/all-done.ts';
import { LochanError } from '../../types/errors.ts';
import { option, optionTypes } from '../../types/options.ts';
import { entryOf, liveBuckets } from '../log/live-files.ts';
import { liveIndexes } from '../log/live-indexes.ts';
import { noteCommit, withLiveFiles } from '../log/live-state.ts';
import { indexEntries, MissingMetadata, manifestsOf } from '../log/manifests.ts';
import { bucketKeyOf, decodePartition, partitionKeyOf, partitionSatisfies } from '../log/partition.ts';
import { shardsToDrop } from '../search/shards.ts';
import type { Table } from '../table.ts';
import { type Tracked, trackRows } from '../tracking/commit.ts';
import { splitsColumns } from '../tracking/options.ts';
import { type Change, type CommitContent, type CommitOutcome, type Conflict, TOKEN_PROPERTY } from './change.ts';
import { findFileConflict } from './file-conflicts.ts';
import {
  findIndexedUpdate,
  findOwnCommit,
  findPlacementConflict,
  findReadConflict,
  findSchemaConflict,
} from './history-conflicts.ts';
import { mergeManifests } from './merge-manifests.ts';
import { MetadataFiles } from './metadata-files.ts';
import { publish } from './publish.ts';
import { isSealed } from './seal.ts';

export type { Change, Conflict };

export const commitOptions = {
  maxRetries: option(optionTypes.integer(0), {
    key: 'commit.max-retries',
    default: '100',
    description: 'How often a commit tries again after another writer took its snapshot id.',
  }),
  minWait: option(optionTypes.duration, {
    key: 'commit.min-retry-wait',
    default: '2 ms',
    description: 'The longest pause before the first retry; it doubles with each.',
  }),
  maxWait: option(optionTypes.duration, {
    key: 'commit.max-retry-wait',
    default: '250 ms',
    description: 'The longest pause between retries.',
  }),
  timeout: option(optionTypes.duration, {
    key: 'commit.timeout',
    description: 'How long a commit keeps trying.',
  }),
  userPrefix: option(optionTypes.text, {
    key: 'commit.user-prefix',
    description: "How each snapshot's `commit_user` starts, which tells writers apart in `$snapshots`.",
  }),
};

/**
 * Makes the change the table's next snapshot, on top of whatever others have committed meanwhile. It throws
 * `UncertainCommit` if the change may have been committed; after any other error it has not been.
 */
export async function commit(table: Table, change: Change): Promise<CommitOutcome> {
  const { environment } = table.context;
  const deadline = environment.now() + (commitOptions.timeout.read(table.options) ?? Number.POSITIVE_INFINITY);
  const presumed = table.context.store.remote && (await tryOnBase(table, change));
  if (presumed) return presumed;
  for (let attempt = 0; ; attempt++) {
    const latest = await table.snapshots.latest();
    const outcome = await tryCommit(table, change, latest).catch(async (error) => {
      // Others have moved on and expired what we were reading.
      if (error instanceof MissingMetadata && !sameSnapshot(latest, await table.snapshots.latest())) return undefined;
      throw error;
    });
    if (outcome) return outcome;
    if (attempt >= commitOptions.maxRetries.read(table.options) || environment.now() >= deadline) {
      const message = `others committed first ${attempt + 1} times (see 'commit.max-retries' and 'commit.timeout')`;
      throw conflictError(table, { reason: 'files', message });
    }
    await backOff(table, attempt);
  }
}

/** Rewrites all manifests without their dead entries, in a snapshot that changes no row. */
export async function compactManifests(table: Table): Promise<void> {
  const base = await table.snapshots.latest();
  if ((await manifestsOf(table, base)).length <= 1) return;
  const outcome = await commit(table, { kind: 'COMPACT', base, files: [], mergeAllManifests: true });
  if (outcome.kind === 'conflict') throw conflictError(table, outcome);
}

export function commitUserOf(table: Table, uuid: string): string {
  const prefix = commitOptions.userPrefix.read(table.options);
  return prefix === undefined ? uuid : `${prefix}_${uuid}`;
}

export function conflictError(table: Table, conflict: Conflict): LochanError {
  return new LochanError(
    'conflict',
    `another writer of table ${table.name} was in the way: ${conflict.message}; run the statement again`,
  );
}

/** Pauses before retry number `attempt`, counted from 0, for a random time so that rivals fall out of step. */
export function backOff(table: Table, attempt: number, signal?: AbortSignal): Promise<void> {
  const { environment } = table.context;
  const longest = commitOptions.minWait.read(table.options) * 2 ** Math.min(attempt, 30);
  return environment.sleep(Math.min(longest, commitOptions.maxWait.read(table.options)) * environment.random(), signal);
}

/** Presumes that the table is as the change found it, and checks that only while the files are on their way. */
async function tryOnBase(table: Table, change: Change): Promise<CommitOutcome | undefined> {
  const isUnchanged = Promise.all([table.snapshots.latest(), table.schemas.latest()]).then(
    ([latest, schema]) =>
      sameSnapshot(latest, change.base) &&
      schema?.id === table.schema.id &&
      schema.timeMillis === table.schema.timeMillis,
    () => false,
  );
  const outcome = await tryCommit(table, change, change.base, isUnchanged).catch((error) => {
    if (error instanceof MissingMetadata) return undefined;
    throw error;
  });
  return outcome?.kind === 'committed' ? outcome : undefined;
}

/** Undefined if another writer took the id, or if what was `presumed` of `latest` and the table's schema is false. */
async function tryCommit(
  table: Table,
  change: Change,
  latest: Snapshot | undefined,
  presumed?: Promise<boolean>,
): Promise<CommitOutcome | undefined> {
  // A second seal does no harm, and a seal must be quick to get between the commits of busy writers.
  const done = change.seals ? undefined : await findOwnCommit(table, change, latest);
  if (done) return { kind: 'committed', snapshot: done };
  if (!change.seals && (await isSealed(table, latest))) {
    return { kind: 'conflict', latest, reason: 'schema', message: 'the table is being renamed' };
  }
  const schema = presumed ? table.schema : await table.schemas.latest();
  const earlier =
    (await findSchemaConflict(table, change, schema)) ??
    (await findReadConflict(table, change, latest)) ??
    (await findIndexedUpdate(table, change, latest)) ??
    (await findPlacementConflict(table, change, latest));
  if (earlier) return { kind: 'conflict', latest, ...earlier };
  const planned = await contentOf(table, change, latest);
  const conflict = change.seals ? undefined : await checkFiles(table, planned, latest);
  if (conflict) return { kind: 'conflict', latest, ...conflict };
  const content = { ...planned, ...trackRows(table, { ...change, ...planned }, latest) };

  const metadata = new MetadataFiles(table);
  const snapshot = await nextSnapshot(table, change, content, latest, schema!.id, metadata);
  await allDone([metadata.write(), change.stored ?? Promise.resolve()]).catch(async (error) => {
    await metadata.discard();
    throw error;
  });
  const { authority } = table.context;
  const result =
    (await presumed) === false
      ? 'lost'
      : await (authority?.commit(table, latest, snapshot, content.files) ?? publish(table, latest, snapshot));
  if (result === 'lost') await metadata.discard();
  if (result !== 'published') return undefined;
  noteCommit(table, latest, snapshot, content.files);
  table.sighting?.note(Promise.resolve(snapshot));
  return { kind: 'committed', snapshot };
}

async function contentOf(table: Table, change: Change, latest: Snapshot | undefined): Promise<CommitContent> {
  const [files, indexes] = [[...change.files], [...(change.indexes ?? [])]];
  if (splitsColumns(table)) indexes.push(...shardsToDrop(table, files, await indexEntries(table, latest)));
  const { overwrite } = change;
  if (!overwrite) return { files, indexes };
  const nameOf = (entry: ManifestEntry): string => `${bucketKeyOf(entry)}/${fileIdentity(entry.file)}`;
  const named = new Set([...files.map(nameOf), ...indexes.map(({ file }) => file.name)]);
  const candidates = await liveBuckets(table, latest, overwrite);
  const buckets = candidates.filter(({ partition }) => partitionSatisfies(table, partition, overwrite));
  const oldFiles = buckets.flatMap((bucket) => bucket.files.map((file) => entryOf('delete', bucket, file)));
  const oldIndexes = buckets.flatMap(({ partition, bucket, indexes }) =>
    indexes.map((file): IndexEntry => ({ kind: 'delete', partition: partition.bytes, bucket, file })),
  );
  return {
    files: [...oldFiles.filter((entry) => !named.has(nameOf(entry))), ...files],
    indexes: [...oldIndexes.filter(({ file }) => !named.has(file.name)), ...indexes],
  };
}

async function checkFiles(
  table: Table,
  content: CommitContent,
  latest: Snapshot | undefined,
): Promise<Conflict | undefined> {
  const touched = new Map(
    [...content.files, ...content.indexes].map(({ partition }) => [partitionKeyOf(partition), partition]),
  );
  const partitions = Array.from(touched.values(), (bytes) => decodePartition(table, bytes));
  const indexes = await liveIndexes(table, latest);
  return withLiveFiles(table, latest, partitions, (files) => findFileConflict(table, content, files, indexes));
}

async function nextSnapshot(
  table: Table,
  change: Change,
  content: CommitContent & Tracked,
  latest: Snapshot | undefined,
  schemaId: number,
  metadata: MetadataFiles,
): Promise<Snapshot> {
  const { environment } = table.context;
  const earlier = await manifestsOf(table, latest);
  const base = metadata.addList(await mergeManifests(table, earlier, metadata, change.mergeAllManifests ?? false));
  const delta = metadata.addList(metadata.addManifests(content.files));
  const changelog = change.changelog?.length ? metadata.addList(metadata.addManifests(change.changelog)) : undefined;
  const { identity, watermark } = change;
  const deltaRecordCount = recordCount(content.files);
  return {
    id: (latest?.id ?? 0) + 1,
    schemaId,
    baseManifestList: base.name,
    baseManifestListSize: base.size,
    deltaManifestList: delta.name,
    deltaManifestListSize: delta.size,
    changelogManifestList: changelog?.name,
    changelogManifestListSize: changelog?.size,
    indexManifest: await nextIndexManifest(table, content.indexes, latest, metadata),
    commitUser: identity?.user ?? commitUserOf(table, environment.uuid()),
    commitIdentifier: identity ? BigInt(identity.identifier) : BATCH_IDENTIFIER,
    commitKind: change.kind,
    // Time travel searches by time, which therefore must not go back with the clock.
    timeMillis: Math.max(environment.now(), latest?.timeMillis ?? 0),
    logOffsets: latest?.logOffsets ?? {},
    totalRecordCount: (await totalRecordCount(table, latest)) + deltaRecordCount,
    deltaRecordCount,
    changelogRecordCount: recordCount(change.changelog ?? []),
    watermark:
      watermark !== undefined && watermark > (latest?.watermark ?? -Infinity) ? BigInt(watermark) : latest?.watermark,
    properties: identity && { [TOKEN_PROPERTY]: identity.token },
    statistics: latest?.schemaId === schemaId ? latest.statistics : undefined,
    nextRowId: content.nextRowId,
  };
}

function recordCount(entries: readonly ManifestEntry[]): number {
  return entries.reduce((sum, { kind, file }) => sum + (kind === 'add' ? file.rowCount : -file.rowCount), 0);
}

/** The oldest snapshots do not state it. */
async function totalRecordCount(table: Table, snapshot: Snapshot | undefined): Promise<number> {
  if (snapshot?.totalRecordCount !== undefined) return snapshot.totalRecordCount;
  return (await liveBuckets(table, snapshot))
    .flatMap(({ files }) => files)
    .reduce((sum, file) => sum + file.rowCount, 0);
}

async function nextIndexManifest(
  table: Table,
  changes: readonly IndexEntry[],
  latest: Snapshot | undefined,
  metadata: MetadataFiles,
): Promise<string | undefined> {
  if (changes.length === 0) return latest?.indexManifest;
  const changed = new Set(changes.map(({ file }) => file.name));
  const kept = (await indexEntries(table, latest)).filter(({ file }) => !changed.has(file.name));
  return metadata.addIndexManifest([...kept, ...changes].filter(({ kind }) => kind === 'add'));
}
