import type { TableSchema } from '../../format/schema.ts';
import { unsupported } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { requireSupportedBlobs } from '../blob/columns.ts';

export type Operation = 'read' | 'write' | 'compact' | 'expire' | 'stream';

/** An option that changes results or the stored format, and that Lochan does not implement. */
export interface UnsupportedOption {
  readonly keys: readonly string[];
  readonly feature: string;
  /** What would go wrong if the option were ignored. */
  readonly operations: readonly Operation[];
  /** Values, besides the empty one, that leave the feature off. */
  readonly off?: readonly string[];
}

const READING: Operation[] = ['read', 'stream'];
const WRITING: Operation[] = ['write', 'compact'];
const ALL: Operation[] = [...READING, ...WRITING, 'expire'];
const FALSE = ['false'];

export const unsupportedOptions: readonly UnsupportedOption[] = [
  { keys: ['type'], feature: 'this kind of table', operations: ALL, off: ['table', 'materialized-table'] },
  { keys: ['manifest.format'], feature: 'manifests other than Avro', operations: ALL, off: ['avro'] },
  {
    keys: ['blob-descriptor-field', 'blob-view-field'],
    feature: 'blobs that are stored as references',
    operations: ALL,
  },
  {
    keys: ['blob-write-null-on-missing-file', 'blob-write-null-on-fetch-failure'],
    feature: 'writing NULL for a blob that cannot be read',
    operations: ['write'],
    off: FALSE,
  },
  { keys: ['scan.primary-branch'], feature: 'reading through this branch', operations: READING },
  { keys: ['scan.bucket'], feature: 'reading one bucket', operations: READING },
  {
    keys: ['incremental-between-tag-to-snapshot'],
    feature: 'reading the commits between two tags',
    operations: ['read'],
    off: FALSE,
  },
  {
    keys: ['table-read.sequence-number.enabled'],
    feature: 'sequence numbers in system tables',
    operations: READING,
    off: FALSE,
  },
  { keys: ['lookup.blob-as-descriptor'], feature: 'descriptors in lookup joins only', operations: READING, off: FALSE },
  {
    keys: ['bitmap', 'btree', 'full-text', 'multivalue', 'vector'].map((kind) => `pk-${kind}.index.columns`),
    feature: "indexes of a key table's columns",
    operations: WRITING,
  },
  { keys: ['global-index.external-path'], feature: 'indexes outside the table', operations: [...WRITING, 'expire'] },
  {
    keys: ['partition.timestamp-format.strict'],
    feature: 'checking new partitions',
    operations: ['write'],
    off: FALSE,
  },
  { keys: ['visibility-callback.enabled'], feature: 'waiting for another job', operations: ['write'], off: FALSE },
  { keys: ['pk-clustering-override'], feature: 'files out of key order', operations: ALL, off: FALSE },
  { keys: ['primary-key.nullable'], feature: 'NULL in primary keys', operations: ALL, off: FALSE },
  { keys: ['sequence.snapshot-ordering'], feature: 'merging in snapshot order', operations: ALL, off: FALSE },
  {
    keys: ['deletion-vectors.merge-on-read'],
    feature: 'merging level 0 under deletion vectors',
    operations: READING,
    off: FALSE,
  },
  { keys: ['query-auth.enabled'], feature: 'query authorisation', operations: READING, off: FALSE },
  { keys: ['upsert-key'], feature: 'upserts into an append table', operations: ['write'] },
  {
    keys: ['data-file.external-paths.strategy'],
    feature: 'writing to external paths',
    operations: WRITING,
    off: ['none'],
  },
  { keys: ['record-level.expire-time'], feature: 'expiry of records', operations: WRITING },
  { keys: ['clustering.incremental'], feature: 'incremental clustering', operations: WRITING, off: FALSE },
  { keys: ['log.system'], feature: 'an external log', operations: ['write', 'stream'], off: ['none'] },
  { keys: ['streaming-read-mode'], feature: 'an external log', operations: ['stream'], off: ['file'] },
  {
    keys: ['stream-scan-mode', 'batch-scan-mode'],
    feature: "the scan modes of Paimon's compaction jobs",
    operations: READING,
    off: ['none'],
  },
  {
    keys: ['metadata.iceberg.storage'],
    feature: 'Iceberg metadata',
    operations: [...WRITING, 'expire'],
    off: ['disabled'],
  },
  {
    keys: ['commit.callbacks', 'commit.custom-listeners', 'tag.callbacks'],
    feature: 'Java callbacks',
    operations: WRITING,
  },
  {
    keys: ['partition.idle-time-to-done', 'partition.end-input-to-done'],
    feature: 'marking partitions done',
    operations: ['write'],
    off: FALSE,
  },
  { keys: ['tag.create-success-file'], feature: 'success files for tags', operations: ['write'], off: FALSE },
  { keys: ['end-input.watermark'], feature: 'a watermark at the end of input', operations: ['write'] },
  { keys: ['commit.strict-mode.last-safe-snapshot'], feature: 'strict commits', operations: WRITING },
];

const BY_KEY = new Map(unsupportedOptions.flatMap((entry) => entry.keys.map((key) => [key, entry] as const)));

/** The one gate in front of each operation on a table: it refuses, by name, what would otherwise go wrong. */
export function requireSupport(
  table: { readonly name: string; readonly options: Options; readonly schema?: TableSchema },
  operation: Operation,
): void {
  if (table.schema) requireSupportedBlobs(table.schema);
  for (const [key, value] of Object.entries(table.options)) {
    const entry = BY_KEY.get(key);
    if (!entry?.operations.includes(operation) || value === '' || entry.off?.includes(value.toLowerCase())) continue;
    throw unsupported(`cannot ${operation} table ${table.name}: '${key}' = '${value}' (${entry.feature})`, {
      remedy: 'leave that to Paimon itself, or use a table without the option',
    });
  }
}
