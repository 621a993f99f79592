// Manifests and their lists as Avro files. Paimon 2 checks the fields by position, so their order matters.

import { asBuffer } from '../types/bytes/views.ts';
import { type AvroRecord, decodeContainer, encodeContainer } from './avro.ts';
import {
  arrayOf,
  foreignPicker,
  nestedRecord,
  nullable,
  record,
  required,
  requireFields,
  withForeign,
} from './avro-fields.ts';
import { decoding } from './damage.ts';
import type { DataFile, EntryKind, ManifestEntry, ManifestFile, Stats } from './manifest.ts';

const VERSION = 2;
const SOURCES = ['write', 'compaction'] as const;

interface StatsRecord {
  _MIN_VALUES: Buffer;
  _MAX_VALUES: Buffer;
  _NULL_COUNTS?: readonly (number | null)[] | null | undefined;
}

function statsSchema(name: string): AvroRecord {
  return record(name, [
    required('_MIN_VALUES', 'bytes'),
    required('_MAX_VALUES', 'bytes'),
    nullable('_NULL_COUNTS', arrayOf(['null', 'long'])),
  ]);
}

function statsRecord({ min, max, nullCounts }: Stats): StatsRecord {
  return { _MIN_VALUES: asBuffer(min), _MAX_VALUES: asBuffer(max), _NULL_COUNTS: nullCounts };
}

function statsOf(stats: StatsRecord): Stats {
  return { min: stats._MIN_VALUES, max: stats._MAX_VALUES, nullCounts: stats._NULL_COUNTS ?? undefined };
}

export function kindCode(kind: EntryKind): number {
  return kind === 'add' ? 0 : 1;
}

export function kindOfCode(code: number): EntryKind {
  if (code !== 0 && code !== 1) throw new Error(`${code} is no kind of entry`);
  return code === 0 ? 'add' : 'delete';
}

/** Decodes a file of records that `ours` describes. `reader` gets the writer's schema, and converts each record. */
export function decodeRecords<Stored, T>(
  bytes: Uint8Array,
  subject: string,
  ours: AvroRecord,
  reader: (theirs: AvroRecord) => (stored: Stored) => T,
): T[] {
  return decoding(subject, () => {
    const { schema, records } = decodeContainer(bytes, subject);
    requireFields(ours, schema);
    return (records as Stored[]).map(reader(schema));
  });
}

const LIST = record('record', [
  required('_VERSION', 'int'),
  required('_FILE_NAME', 'string'),
  required('_FILE_SIZE', 'long'),
  required('_NUM_ADDED_FILES', 'long'),
  required('_NUM_DELETED_FILES', 'long'),
  required('_PARTITION_STATS', statsSchema('record__PARTITION_STATS')),
  required('_SCHEMA_ID', 'long'),
  nullable('_MIN_BUCKET', 'int'),
  nullable('_MAX_BUCKET', 'int'),
  nullable('_MIN_LEVEL', 'int'),
  nullable('_MAX_LEVEL', 'int'),
]);

const listRecord = (manifest: ManifestFile) => ({
  _VERSION: VERSION,
  _FILE_NAME: manifest.name,
  _FILE_SIZE: manifest.size,
  _NUM_ADDED_FILES: manifest.addedFiles,
  _NUM_DELETED_FILES: manifest.deletedFiles,
  _PARTITION_STATS: statsRecord(manifest.partitionStats),
  _SCHEMA_ID: manifest.schemaId,
  _MIN_BUCKET: manifest.minBucket,
  _MAX_BUCKET: manifest.maxBucket,
  _MIN_LEVEL: manifest.minLevel,
  _MAX_LEVEL: manifest.maxLevel,
  ...manifest.foreign?.values,
});

export function encodeManifestList(manifests: readonly ManifestFile[]): Buffer {
  return encodeContainer(withForeign(LIST, manifests), manifests.map(listRecord));
}

export function decodeManifestList(bytes: Uint8Array, path: string): ManifestFile[] {
  return decodeRecords(bytes, `manifest list ${path}`, LIST, (theirs) => {
    const foreignOf = foreignPicker(LIST, theirs);
    return (stored: ReturnType<typeof listRecord>): ManifestFile => ({
      name: stored._FILE_NAME,
      size: stored._FILE_SIZE,
      addedFiles: stored._NUM_ADDED_FILES,
      deletedFiles: stored._NUM_DELETED_FILES,
      partitionStats: statsOf(stored._PARTITION_STATS),
      schemaId: stored._SCHEMA_ID,
      minBucket: stored._MIN_BUCKET ?? undefined,
      maxBucket: stored._MAX_BUCKET ?? undefined,
      minLevel: stored._MIN_LEVEL ?? undefined,
      maxLevel: stored._MAX_LEVEL ?? undefined,
      foreign: foreignOf(stored),
    });
  });
}

const FILE = record('record__FILE', [
  required('_FILE_NAME', 'string'),
  required('_FILE_SIZE', 'long'),
  required('_ROW_COUNT', 'long'),
  required('_MIN_KEY', 'bytes'),
  required('_MAX_KEY', 'bytes'),
  required('_KEY_STATS', statsSchema('record__FILE__KEY_STATS')),
  required('_VALUE_STATS', statsSchema('record__FILE__VALUE_STATS')),
  required('_MIN_SEQUENCE_NUMBER', 'long'),
  required('_MAX_SEQUENCE_NUMBER', 'long'),
  required('_SCHEMA_ID', 'long'),
  required('_LEVEL', 'int'),
  required('_EXTRA_FILES', arrayOf('string')),
  nullable('_CREATION_TIME', { type: 'long', logicalType: 'timestamp-millis' }),
  nullable('_DELETE_ROW_COUNT', 'long'),
  nullable('_EMBEDDED_FILE_INDEX', 'bytes'),
  nullable('_FILE_SOURCE', 'int'),
  nullable('_VALUE_STATS_COLS', arrayOf('string')),
  nullable('_EXTERNAL_PATH', 'string'),
  nullable('_FIRST_ROW_ID', 'long'),
  nullable('_WRITE_COLS', arrayOf('string')),
]);

const fileRecord = (file: DataFile) => ({
  _FILE_NAME: file.name,
  _FILE_SIZE: file.size,
  _ROW_COUNT: file.rowCount,
  _MIN_KEY: asBuffer(file.minKey),
  _MAX_KEY: asBuffer(file.maxKey),
  _KEY_STATS: statsRecord(file.keyStats),
  _VALUE_STATS: statsRecord(file.valueStats),
  _MIN_SEQUENCE_NUMBER: file.minSequence,
  _MAX_SEQUENCE_NUMBER: file.maxSequence,
  _SCHEMA_ID: file.schemaId,
  _LEVEL: file.level,
  _EXTRA_FILES: file.extraFiles,
  _CREATION_TIME: file.creationTime,
  _DELETE_ROW_COUNT: file.deleteRowCount,
  _EMBEDDED_FILE_INDEX: file.embeddedIndex && asBuffer(file.embeddedIndex),
  _FILE_SOURCE: file.source && SOURCES.indexOf(file.source),
  _VALUE_STATS_COLS: file.valueStatsColumns,
  _EXTERNAL_PATH: file.externalPath,
  _FIRST_ROW_ID: file.firstRowId,
  _WRITE_COLS: file.writeColumns,
  ...file.foreign?.values,
});

function fileOf(stored: ReturnType<typeof fileRecord>, foreign: DataFile['foreign']): DataFile {
  // Readers take memory by this count, and hold a row's position in 32 bits.
  if (stored._ROW_COUNT < 0 || stored._ROW_COUNT > 2 ** 32)
    throw new Error(`it gives ${stored._FILE_NAME} ${stored._ROW_COUNT} rows`);
  return {
    name: stored._FILE_NAME,
    size: stored._FILE_SIZE,
    rowCount: stored._ROW_COUNT,
    minKey: stored._MIN_KEY,
    maxKey: stored._MAX_KEY,
    keyStats: statsOf(stored._KEY_STATS),
    valueStats: statsOf(stored._VALUE_STATS),
    valueStatsColumns: stored._VALUE_STATS_COLS ?? undefined,
    minSequence: stored._MIN_SEQUENCE_NUMBER,
    maxSequence: stored._MAX_SEQUENCE_NUMBER,
    schemaId: stored._SCHEMA_ID,
    level: stored._LEVEL,
    extraFiles: stored._EXTRA_FILES,
    creationTime: stored._CREATION_TIME ?? undefined,
    deleteRowCount: stored._DELETE_ROW_COUNT ?? undefined,
    source: SOURCES[stored._FILE_SOURCE ?? SOURCES.length],
    embeddedIndex: stored._EMBEDDED_FILE_INDEX ?? undefined,
    externalPath: stored._EXTERNAL_PATH ?? undefined,
    firstRowId: stored._FIRST_ROW_ID ?? undefined,
    writeColumns: stored._WRITE_COLS ?? undefined,
    foreign,
  };
}

function entrySchema(file: AvroRecord): AvroRecord {
  return record('record', [
    required('_VERSION', 'int'),
    required('_KIND', 'int'),
    required('_PARTITION', 'bytes'),
    required('_BUCKET', 'int'),
    required('_TOTAL_BUCKETS', 'int'),
    required('_FILE', file),
  ]);
}

const ENTRY = entrySchema(FILE);

const entryRecord = (entry: ManifestEntry) => ({
  _VERSION: VERSION,
  _KIND: kindCode(entry.kind),
  _PARTITION: asBuffer(entry.partition),
  _BUCKET: entry.bucket,
  _TOTAL_BUCKETS: entry.totalBuckets,
  _FILE: fileRecord(entry.file),
  ...entry.foreign?.values,
});

export function encodeManifest(entries: readonly ManifestEntry[]): Buffer {
  const files = entries.map((entry) => entry.file);
  return encodeContainer(withForeign(entrySchema(withForeign(FILE, files)), entries), entries.map(entryRecord));
}

export function decodeManifest(bytes: Uint8Array, path: string): ManifestEntry[] {
  return decodeRecords(bytes, `manifest ${path}`, ENTRY, (theirs) => {
    const foreignOf = foreignPicker(ENTRY, theirs);
    const foreignOfFile = foreignPicker(FILE, nestedRecord(theirs, '_FILE'));
    return (stored: ReturnType<typeof entryRecord>): ManifestEntry => ({
      kind: kindOfCode(stored._KIND),
      partition: stored._PARTITION,
      bucket: stored._BUCKET,
      totalBuckets: stored._TOTAL_BUCKETS,
      file: fileOf(stored._FILE, foreignOfFile(stored._FILE)),
      foreign: foreignOf(stored),
    });
  });
}
