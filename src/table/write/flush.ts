import { column } from '../../engine/relation.ts';
import type { DataFile, ManifestEntry } from '../../format/manifest.ts';
import { allDone } from '../../types/all-done.ts';
import { types } from '../../types/data-type.ts';
import { byPartition, type Placement } from '../buckets/placement.ts';
import { keepsRetractions } from '../chain/options.ts';
import type { Clustering } from '../clustering/options.ts';
import { changelogOptions, compactionOptions, topLevel, usesLookup } from '../compact/options.ts';
import { entryOf } from '../log/live-files.ts';
import { partitionMatches } from '../log/partition.ts';
import { groupedEngine } from '../scan/merged.ts';
import { groupField, IS_ROW, valueAt } from '../scan/records.ts';
import { type FileRequest, ofGroups, writeDataFiles } from './data-files.ts';
import type { Draft } from './draft.ts';
import { oneRecordPerKey, type Run, repeatsKey } from './repeats.ts';

const BULK_ROWS = 100_000;

export interface Flushed {
  readonly files: ManifestEntry[];
  readonly changelog: ManifestEntry[];
}

/** Writes placed rows to new files. `headroom` leaves sequence numbers free for writers that commit meanwhile. */
export async function flush(
  draft: Draft,
  placement: Placement,
  headroom: bigint,
  clustering?: Clustering,
): Promise<Flushed> {
  const { work, table } = draft;
  const { groups, replaced, held } = placement;
  const keyed = table.primaryKey.length > 0;
  const producer = keyed ? changelogOptions.producer.read(table.options) : 'none';
  // Level 0 of these tables is still owed a changelog or a lookup, and the rows of an overwrite get neither.
  const skipsLevel0 = keyed && (usesLookup(table.options) || producer === 'full-compaction');
  const live = byPartition(placement.live);
  const stored = groups.map(
    ({ partition, bucket }) => live.get(partition.key)?.find((other) => other.bucket === bucket)?.files ?? [],
  );
  const targets = groups.map((group, i) => ({
    place: group,
    rowCount: group.rowCount,
    level: skipsLevel0 && replaced && partitionMatches(table, group.partition, replaced) ? topLevel(table.options) : 0,
    firstSequence: nextSequence(stored[i]!),
  }));
  // A file holds each key once, so one number serves all records of a commit, and it compresses to nothing.
  const sequence = nextSequence(stored.flat()) + headroom;
  const group = column(groupField(table));
  const write = (request: Omit<FileRequest, 'targets'>): Promise<DataFile[][]> =>
    writeDataFiles(draft, { ...request, targets, sequence, clustering, held, sharedInput: true });
  const within = (records: string, some: readonly number[]): string =>
    some.length === groups.length ? records : ofGroups(table, records, some);
  const asPlaced = (some: readonly number[]): string => within(placement.records, some);
  const entriesOf = (files: readonly DataFile[][]): ManifestEntry[] =>
    files.flatMap((some, i) =>
      some.map((file) => entryOf('add', { ...groups[i]!, totalBuckets: table.bucketCount }, file)),
    );
  if (!keyed || groups.length === 0) {
    return { files: entriesOf(await write({ purpose: 'write', records: asPlaced })), changelog: [] };
  }

  const levels = targets.map(({ level }) => level);
  const dropsRetractions = levels.some((level) => level > 0) && !keepsRetractions(table.options);
  const unmerged = {
    records: asPlaced,
    picks: groupedEngine(table).picks,
    dropsRetractions: (number: number): boolean => dropsRetractions && levels[number]! > 0,
  };
  const writeMerged = async (mayGuess: boolean): Promise<DataFile[][]> => {
    let merging: Promise<Run> | undefined;
    let run: Run | undefined;
    const files = await write({
      purpose: 'write',
      unmerged: placement.needsMerge ? undefined : unmerged,
      isSorted: () => run?.sorted === true,
      async records(some) {
        merging ??= oneRecordPerKey(work, table, placement, mayGuess);
        run = await merging;
        const kept = `SELECT * FROM (${run.records}) WHERE ${IS_ROW} OR ${valueAt(group, levels, types.int)} = 0`;
        return within(dropsRetractions ? kept : run.records, some);
      },
    });
    const placed = files.map((some, i) => some.map((file) => ({ bucket: groups[i]!, file })));
    return run?.guessed && (await repeatsKey(work, table, placed)) ? writeMerged(false) : files;
  };
  const logsInput = producer === 'input' && !replaced;
  const [files, changelog] = await allDone([
    // A dropped retraction would hide that its key repeats.
    writeMerged(!dropsRetractions),
    logsInput ? write({ purpose: 'changelog', records: asPlaced, tieBreak: 'seq' }) : Promise.resolve([]),
  ]);
  // Left on level 0, a bulk load would be rewritten along with the first few writes that follow it.
  const mayRise = !skipsLevel0 && headroom === 0n && !compactionOptions.writeOnly.read(table.options);
  const isBulkLoad = (some: readonly DataFile[], i: number): boolean =>
    stored[i]!.length === 0 && groups[i]!.rowCount >= BULK_ROWS && some.every((file) => file.deleteRowCount === 0);
  const levelled = files!.map((some, i) =>
    mayRise && isBulkLoad(some, i) ? some.map((file) => ({ ...file, level: topLevel(table.options) })) : some,
  );
  return { files: entriesOf(levelled), changelog: entriesOf(changelog!) };
}

function nextSequence(files: readonly DataFile[]): bigint {
  return files.reduce((next, { maxSequence }) => (maxSequence >= next ? maxSequence + 1n : next), 0n);
}
