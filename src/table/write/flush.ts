import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import type { DataFile, ManifestEntry } from '../../format/manifest.ts';
import { types } from '../../types/data-type.ts';
import { byPartition, type Placement } from '../buckets/placement.ts';
import { changelogOptions, topLevel, usesLookup } from '../compact/options.ts';
import { entryOf } from '../log/live-files.ts';
import { partitionMatches } from '../log/partition.ts';
import { groupedEngine, groupedKey } from '../scan/merged.ts';
import { allFields, columnList, groupField, IS_ROW, recordColumns, unionAll, valueAt } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { type FileRequest, ofGroups, writeDataFiles } from './data-files.ts';
import { allDone, type Draft } from './draft.ts';

/** Up to here, merging every key is quicker than first finding those that need it. */
const ALWAYS_MERGED_ROWS = 10_000;

export interface Flushed {
  readonly files: ManifestEntry[];
  readonly changelog: ManifestEntry[];
}

/** Writes placed rows to new files. `headroom` leaves sequence numbers free for writers that commit meanwhile. */
export async function flush(draft: Draft, placement: Placement, headroom: bigint): Promise<Flushed> {
  const { table } = draft;
  const { groups, replaced } = placement;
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
  const write = async (
    records: string,
    request: Pick<FileRequest, 'purpose' | 'sorted' | 'tieBreak'>,
  ): Promise<ManifestEntry[]> => {
    const files = await writeDataFiles(draft, {
      ...request,
      targets,
      sequence,
      sharedInput: true,
      records: (some) => (some.length === groups.length ? records : ofGroups(table, records, some)),
    });
    return groups.flatMap((place, i) =>
      files[i]!.map((file) => entryOf('add', { ...place, totalBuckets: table.bucketCount }, file)),
    );
  };
  if (!keyed || groups.length === 0)
    return { files: await write(placement.records, { purpose: 'write' }), changelog: [] };

  const { records, sorted } = await oneRecordPerKey(draft.work, table, placement);
  const levels = targets.map(({ level }) => level);
  const kept = levels.some((level) => level > 0)
    ? `SELECT * FROM (${records}) WHERE ${IS_ROW} OR ${valueAt(group, levels, types.int)} = 0`
    : records;
  const [files, changelog = []] = await allDone([
    write(kept, { purpose: 'write', sorted }),
    ...(producer === 'input' && !replaced
      ? [write(placement.records, { purpose: 'changelog', sorted, tieBreak: 'seq' })]
      : []),
  ]);
  return { files: files!, changelog };
}

function nextSequence(files: readonly DataFile[]): bigint {
  return files.reduce((next, { maxSequence }) => (maxSequence >= next ? maxSequence + 1n : next), 0n);
}

async function oneRecordPerKey(
  work: Work,
  table: Table,
  { records, groups }: Placement,
): Promise<{ records: string; sorted: boolean }> {
  const fields = [...allFields(table), groupField(table)];
  const count = groups.reduce((sum, { rowCount }) => sum + rowCount, 0);
  const plain = (rows: string): string => `SELECT ${recordColumns(fields)} FROM (${rows})`;
  const merge = (rows: string): string => groupedEngine(table).merge(plain(rows), fields, { count });
  if (count === 1) return { records, sorted: true };
  if (count <= ALWAYS_MERGED_ROWS) return { records: merge(records), sorted: false };
  if (await keysRise(work, table, records)) return { records, sorted: true };
  const key = columnList(groupedKey(table));
  const repeated = await work.stage({
    sql: `SELECT ${key} FROM (${records}) GROUP BY ALL HAVING count(*) > 1`,
    types: [],
  });
  if (repeated.rowCount === 0) return { records, sorted: false };
  const join = (type: string): string => `SELECT * FROM (${records}) ${type} JOIN ${repeated.table} USING (${key})`;
  const merged = await work.stage({ sql: merge(join('SEMI')), types: [] });
  return { records: unionAll([plain(join('ANTI')), plain(merged.sql)]), sorted: false };
}

/** It stops at the first key out of order, so it costs next to nothing on unsorted rows. */
async function keysRise(work: Work, table: Table, records: string): Promise<boolean> {
  const key = table.trimmedKey.length === 1 ? columnList(table.trimmedKey) : `row(${columnList(table.trimmedKey)})`;
  const pairs = `SELECT ${key} AS own, lag(${key}) OVER () AS previous FROM (${records})`;
  return (
    (await work.rows(`SELECT 1 FROM (${pairs}) WHERE previous IS NOT NULL AND own <= previous LIMIT 1`, [])).length ===
    0
  );
}
