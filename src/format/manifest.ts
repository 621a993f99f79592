// What manifests say. Binary rows (partitions, keys, bounds) stay as bytes, with their field count in front.
import type { ForeignFields } from './avro-fields.ts';

/** Per-column bounds as two binary rows; `stats.ts` reads and makes them. */
export interface Stats {
  readonly min: Uint8Array;
  readonly max: Uint8Array;
  readonly nullCounts: readonly (number | null)[] | undefined;
}

export interface DataFile {
  readonly name: string;
  readonly size: number;
  readonly rowCount: number;
  /** The first and last trimmed key; `EMPTY_ROW` in an append table. */
  readonly minKey: Uint8Array;
  readonly maxKey: Uint8Array;
  readonly keyStats: Stats;
  readonly valueStats: Stats;
  /** The columns that `valueStats` covers; undefined for all. */
  readonly valueStatsColumns?: readonly string[] | undefined;
  readonly minSequence: bigint;
  readonly maxSequence: bigint;
  readonly schemaId: number;
  readonly level: number;
  readonly extraFiles: readonly string[];
  /** Milliseconds since 1970 on the writer's wall clock. */
  readonly creationTime: number | undefined;
  /** The `-D` and `-U` records; undefined if unknown. */
  readonly deleteRowCount: number | undefined;
  readonly source: 'write' | 'compaction' | undefined;
  readonly embeddedIndex?: Uint8Array | undefined;
  readonly externalPath?: string | undefined;
  readonly firstRowId?: number | undefined;
  readonly writeColumns?: readonly string[] | undefined;
  readonly foreign?: ForeignFields | undefined;
}

export type EntryKind = 'add' | 'delete';

export interface ManifestEntry {
  readonly kind: EntryKind;
  readonly partition: Uint8Array;
  readonly bucket: number;
  /** -1 for dynamic buckets and for append tables without buckets. */
  readonly totalBuckets: number;
  readonly file: DataFile;
  readonly foreign?: ForeignFields | undefined;
}

/** One line of a manifest list. Its counts and ranges cover deletes too. */
export interface ManifestFile {
  readonly name: string;
  readonly size: number;
  readonly addedFiles: number;
  readonly deletedFiles: number;
  readonly partitionStats: Stats;
  readonly schemaId: number;
  readonly minBucket: number | undefined;
  readonly maxBucket: number | undefined;
  readonly minLevel: number | undefined;
  readonly maxLevel: number | undefined;
  readonly foreign?: ForeignFields | undefined;
}

export const IndexType = { hash: 'HASH', deletionVectors: 'DELETION_VECTORS' } as const;

/** Where one data file's deletion vector lies in an index file. */
export interface VectorRange {
  readonly dataFile: string;
  readonly offset: number;
  readonly length: number;
  /** The number of deleted rows; undefined if unknown. */
  readonly cardinality: number | undefined;
}

/** What one file of an index over a table's row ids covers. */
export interface GlobalIndex {
  readonly firstRowId: number;
  readonly lastRowId: number;
  readonly fieldId: number;
  readonly extraFieldIds?: readonly number[] | undefined;
  /** For the index's own reader. */
  readonly meta?: Uint8Array | undefined;
  /** What it was built from. */
  readonly source?: Uint8Array | undefined;
}

export interface IndexFile {
  /** One of `IndexType`, or a type that we only carry over. */
  readonly type: string;
  readonly name: string;
  readonly size: number;
  /** The number of hashes or of vectors. */
  readonly rowCount: number;
  readonly vectors?: readonly VectorRange[] | undefined;
  readonly global?: GlobalIndex | undefined;
  readonly externalPath?: string | undefined;
  readonly foreign?: ForeignFields | undefined;
}

export interface IndexEntry {
  readonly kind: EntryKind;
  readonly partition: Uint8Array;
  readonly bucket: number;
  readonly file: IndexFile;
}

/** What tells a file from the others of its bucket. Moving up a level makes it another file of the same name. */
export function fileIdentity(file: DataFile): string {
  const identity = `${file.level}/${file.name}`;
  if (file.extraFiles.length === 0 && !file.embeddedIndex && !file.externalPath) return identity;
  const index = Buffer.from(file.embeddedIndex ?? []).toString('latin1');
  return JSON.stringify([identity, file.extraFiles, index, file.externalPath]);
}
