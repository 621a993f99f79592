import type { Work } from '../../engine/work.ts';
import type { Predicate } from '../../expr/predicate.ts';
import type { ManifestEntry } from '../../format/manifest.ts';
import { clusteringOf } from '../clustering/options.ts';
import { type BucketFiles, liveBuckets, type Partition } from '../log/live-files.ts';
import { placeFiles } from '../scan/deletion-vectors.ts';
import type { Table } from '../table.ts';
import { joinRanges } from '../tracking/ranges.ts';
import type { Draft } from '../write/draft.ts';
import { entriesOf, type Revision } from '../write/revision.ts';
import { untilCommitted } from '../write/turns.ts';
import { pickAppendFiles, rewriteAppendFiles } from './append-table.ts';
import { compactKeyBuckets } from './key-table.ts';
import { usesLookup } from './options.ts';
import { pickCompaction } from './pick.ts';

export interface Compaction {
  readonly partitions: Predicate | readonly Partition[];
  /** Leave one sorted run in each bucket. Otherwise only what the table's thresholds call for is done. */
  readonly full: boolean;
  readonly attempts?: number;
}

/** One way to rewrite buckets without changing their rows. */
export interface Reviser {
  isDue(table: Table, bucket: BucketFiles): boolean;
  /** Sets each revision's `after`, and gives the changelog. It runs again after a conflict. */
  revise(draft: Draft, revisions: readonly Revision[]): Promise<ManifestEntry[]>;
}

export function compactBuckets(work: Work, table: Table, { partitions, full, attempts }: Compaction): Promise<void> {
  const compact = table.primaryKey.length > 0 ? compactKeyBuckets : compactAppendBuckets;
  const reviser: Reviser = {
    isDue: (current, bucket) => mayBeDue(current, bucket, full),
    revise: (draft, revisions) => compact(draft, revisions, full),
  };
  return reviseBuckets(work, table, partitions, reviser, attempts);
}

/** Compacts in one commit, or in none if there is nothing to do. After a conflict it plans again. */
export async function reviseBuckets(
  work: Work,
  table: Table,
  partitions: Compaction['partitions'],
  reviser: Reviser,
  attempts?: number,
): Promise<void> {
  let schemaId = table.schema.id;
  await untilCommitted(
    work,
    table,
    async (draft, base) => {
      const due = (await liveBuckets(table, base, partitions)).filter((bucket) => reviser.isDue(table, bucket));
      // Rewritten under an older schema, a file would lose its new columns.
      for (const file of due.flatMap(({ files }) => files)) schemaId = Math.max(schemaId, file.schemaId);
      if (due.length === 0 || schemaId > table.schema.id) return undefined;
      work.step(`compacting ${table.name}`);
      const revisions = await Promise.all(
        due.map(async (bucket, group): Promise<Revision> => {
          const before = await placeFiles(table, bucket, group);
          return { bucket, before, after: before };
        }),
      );
      const changelog = await reviser.revise(draft, revisions);
      const { files, indexes } = await entriesOf(draft, revisions);
      return files.length === 0 ? undefined : draft.commit({ kind: 'COMPACT', base, files, indexes, changelog });
    },
    attempts,
  );
  if (schemaId > table.schema.id)
    await reviseBuckets(work, table.withSchema(await table.schemas.get(schemaId)), partitions, reviser, attempts);
}

/** Decided from the manifests alone, so that an idle bucket costs no read. */
function mayBeDue(table: Table, bucket: BucketFiles, full: boolean): boolean {
  const files = joinRanges(
    table,
    bucket.files.map((file) => ({ bucket, file })),
  );
  if (table.primaryKey.length === 0) return bucket.indexes.length > 0 || pickAppendFiles(table, files, full).length > 0;
  const owesLookup = usesLookup(table.options) && bucket.files.some(({ level }) => level === 0);
  return owesLookup || pickCompaction(table, files, full) !== undefined;
}

async function compactAppendBuckets(
  draft: Draft,
  revisions: readonly Revision[],
  full: boolean,
): Promise<ManifestEntry[]> {
  const rewrites = revisions.flatMap((revision) =>
    pickAppendFiles(draft.table, revision.after, full).map((files) => ({ revision, files })),
  );
  await rewriteAppendFiles(draft, rewrites, clusteringOf(draft.table));
  return [];
}
