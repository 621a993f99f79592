// Whether a change still fits the live files and indexes. Each check looks only at the buckets that it touches.

import {
  type DataFile,
  fileIdentity,
  type IndexEntry,
  type IndexFile,
  IndexType,
  type ManifestEntry,
} from '../../format/manifest.ts';
import type { FileSet, LiveBucket } from '../log/file-set.ts';
import { indexesAt, type LiveIndexes } from '../log/live-indexes.ts';
import { bucketKeyOf, partitionKeyOf, placeOf } from '../log/partition.ts';
import { overlap } from '../scan/key-ranges.ts';
import { coverAlike } from '../search/shards.ts';
import type { Table } from '../table.ts';
import { misalignedRanges } from '../tracking/commit.ts';
import type { CommitContent, Conflict } from './change.ts';

interface BucketChange {
  readonly partition: Uint8Array;
  readonly bucket: number;
  readonly added: DataFile[];
  readonly deleted: DataFile[];
  readonly addedIndexes: IndexFile[];
  readonly deletedIndexes: IndexFile[];
  totalBuckets?: number;
}

export function findFileConflict(
  table: Table,
  content: CommitContent,
  files: FileSet,
  indexes: LiveIndexes,
): Conflict | undefined {
  const changes = byBucket(content);
  for (const change of changes.values()) {
    const live = files.bucketOf(change);
    const conflict =
      missingOrRepeated(change, live) ??
      misorderedKeys(table, change, live) ??
      misalignedRanges(table, change.added, () => survivors(change, live)) ??
      staleIndex(table, change, live, indexesAt(indexes, change));
    if (!conflict) continue;
    return { ...conflict, message: `${conflict.message} in ${table.paths.bucketFolder(placeOf(table, change))}` };
  }
  return otherBucketCount(table, changes, files);
}

function byBucket({ files, indexes }: CommitContent): Map<string, BucketChange> {
  const changes = new Map<string, BucketChange>();
  const changeOf = ({ partition, bucket }: ManifestEntry | IndexEntry): BucketChange => {
    const key = bucketKeyOf({ partition, bucket });
    if (!changes.has(key)) {
      changes.set(key, { partition, bucket, added: [], deleted: [], addedIndexes: [], deletedIndexes: [] });
    }
    return changes.get(key)!;
  };
  for (const entry of files) {
    const change = changeOf(entry);
    (entry.kind === 'add' ? change.added : change.deleted).push(entry.file);
    if (entry.kind === 'add') change.totalBuckets = entry.totalBuckets;
  }
  for (const entry of indexes)
    changeOf(entry)[entry.kind === 'add' ? 'addedIndexes' : 'deletedIndexes'].push(entry.file);
  return changes;
}

function missingOrRepeated({ added, deleted }: BucketChange, live: LiveBucket | undefined): Conflict | undefined {
  const missing = deleted.find((file) => !live?.has(file));
  if (missing) return { reason: 'files', message: `${missing.name} is no longer live` };
  const repeated = added.find((file) => live?.has(file));
  return repeated && { reason: 'files', message: `${repeated.name} is already live` };
}

/** The live files that the change leaves. */
function survivors({ deleted }: BucketChange, live: LiveBucket | undefined): readonly DataFile[] {
  const gone = new Set(deleted.map(fileIdentity));
  return live?.files.filter((file) => gone.size === 0 || !gone.has(fileIdentity(file))) ?? [];
}

function misorderedKeys(table: Table, change: BucketChange, live: LiveBucket | undefined): Conflict | undefined {
  if (table.primaryKey.length === 0 || change.added.length === 0) return undefined;
  const others = survivors(change, live);
  const moved = new Set(change.deleted.map((file) => file.name));
  for (const file of change.added) {
    if (file.source !== 'compaction' && !moved.has(file.name)) {
      const newer = others.find((other) => other.maxSequence >= file.minSequence && overlap(table, file, other));
      if (newer) return { reason: 'sequence', message: `${newer.name} has later records of the same keys` };
    }
    const neighbour =
      file.level > 0 && others.find((other) => other.level === file.level && overlap(table, file, other));
    if (neighbour) return { reason: 'files', message: `${neighbour.name} has the same keys on level ${file.level}` };
  }
  return undefined;
}

function staleIndex(
  table: Table,
  change: BucketChange,
  live: LiveBucket | undefined,
  indexes: readonly IndexFile[],
): Conflict | undefined {
  const conflict = (message: string): Conflict => ({ reason: 'index', message });
  const replaced = change.deletedIndexes.find(({ name }) => !indexes.some((index) => index.name === name));
  if (replaced) return conflict(`the index ${replaced.name} has been replaced`);

  const kept = indexes.filter(({ name }) => !change.deletedIndexes.some((index) => index.name === name));
  const isSingle = (type: string): boolean => type !== IndexType.deletionVectors || table.bucketMode !== 'unaware';
  const clash = (old: IndexFile, added: IndexFile): boolean =>
    old.type === added.type && (old.global && added.global ? coverAlike(old.global, added.global) : isSingle(old.type));
  const rival = kept.find((old) => change.addedIndexes.some((added) => clash(old, added)));
  if (rival) return conflict(`the index ${rival.name} is new`);

  const markedBy = (files: readonly IndexFile[]): string[] =>
    files.flatMap((index) => index.vectors?.map((range) => range.dataFile) ?? []);
  const marked = markedBy(change.addedIndexes);
  const added = new Set(change.added.map((file) => file.name));
  const removed = change.deleted.map((file) => file.name).filter((name) => !added.has(name));
  const keptMarks = new Set(marked.length + removed.length === 0 ? [] : markedBy(kept));
  const remarked = [...removed, ...marked].find((name) => keptMarks.has(name));
  if (remarked) return conflict(`more rows of ${remarked} have been deleted`);
  if (marked.length === 0) return undefined;

  // Another writer may have left a vector without its file, and carrying that one over does no harm.
  const known = new Set([...added, ...survivors(change, live).map((file) => file.name)]);
  const inherited = new Set(markedBy(change.deletedIndexes));
  const dangling = marked.find((name) => !known.has(name) && !inherited.has(name));
  return dangling === undefined ? undefined : conflict(`${dangling}, whose rows are being deleted, is no longer live`);
}

function otherBucketCount(table: Table, changes: Map<string, BucketChange>, files: FileSet): Conflict | undefined {
  const checked = new Set<string>();
  for (const { partition, totalBuckets } of changes.values()) {
    const key = partitionKeyOf(partition);
    if (totalBuckets === undefined || totalBuckets <= 0 || checked.has(key)) continue;
    checked.add(key);
    for (const [bucket, live] of files.partitions.get(key)?.buckets ?? []) {
      if (live.totalBuckets === totalBuckets || live.totalBuckets <= 0) continue;
      if (changes.get(bucketKeyOf({ partition, bucket }))?.deleted.length === live.size) continue;
      const name = table.paths.partitionName(placeOf(table, { partition, bucket }).partition.values);
      const subject = name === '' ? 'the table' : `partition ${name}`;
      return { reason: 'buckets', message: `${subject} has ${live.totalBuckets} buckets, not ${totalBuckets}` };
    }
  }
  return undefined;
}
