import { asBuffer } from '../types/bytes/views.ts';
import { encodeContainer } from './avro.ts';
import { arrayOf, foreignPicker, nullable, record, required, withForeign } from './avro-fields.ts';
import type { GlobalIndex, IndexEntry } from './manifest.ts';
import { decodeRecords, kindCode, kindOfCode } from './manifest-codec.ts';

const RANGE = record('record__DELETIONS_VECTORS_RANGES', [
  required('f0', 'string'),
  required('f1', 'int'),
  required('f2', 'int'),
  nullable('_CARDINALITY', 'long'),
]);

const GLOBAL = record('record__GLOBAL_INDEX', [
  required('_ROW_RANGE_START', 'long'),
  required('_ROW_RANGE_END', 'long'),
  required('_INDEX_FIELD_ID', 'int'),
  nullable('_EXTRA_FIELD_IDS', arrayOf('int')),
  nullable('_INDEX_META', 'bytes'),
  nullable('_SOURCE_META', 'bytes'),
]);

const ENTRY = record('record', [
  required('_VERSION', 'int'),
  required('_KIND', 'int'),
  required('_PARTITION', 'bytes'),
  required('_BUCKET', 'int'),
  required('_INDEX_TYPE', 'string'),
  required('_FILE_NAME', 'string'),
  required('_FILE_SIZE', 'long'),
  required('_ROW_COUNT', 'long'),
  nullable('_DELETIONS_VECTORS_RANGES', arrayOf(['null', RANGE])),
  nullable('_EXTERNAL_PATH', 'string'),
]);

/** Paimon 1.3 has no global indexes, so the field is written only where there are some. */
const GLOBAL_ENTRY = record('record', [...ENTRY.fields, nullable('_GLOBAL_INDEX', GLOBAL)]);

const globalRecord = (index: GlobalIndex) => ({
  _ROW_RANGE_START: index.firstRowId,
  _ROW_RANGE_END: index.lastRowId,
  _INDEX_FIELD_ID: index.fieldId,
  _EXTRA_FIELD_IDS: index.extraFieldIds,
  _INDEX_META: index.meta && asBuffer(index.meta),
  _SOURCE_META: index.source && asBuffer(index.source),
});

const globalOf = (stored: ReturnType<typeof globalRecord>): GlobalIndex => ({
  firstRowId: stored._ROW_RANGE_START,
  lastRowId: stored._ROW_RANGE_END,
  fieldId: stored._INDEX_FIELD_ID,
  extraFieldIds: stored._EXTRA_FIELD_IDS ?? undefined,
  meta: stored._INDEX_META ?? undefined,
  source: stored._SOURCE_META ?? undefined,
});

const entryRecord = ({ kind, partition, bucket, file }: IndexEntry) => ({
  _VERSION: 1,
  _KIND: kindCode(kind),
  _PARTITION: asBuffer(partition),
  _BUCKET: bucket,
  _INDEX_TYPE: file.type,
  _FILE_NAME: file.name,
  _FILE_SIZE: file.size,
  _ROW_COUNT: file.rowCount,
  _DELETIONS_VECTORS_RANGES: file.vectors?.map((range) => ({
    f0: range.dataFile,
    f1: range.offset,
    f2: range.length,
    _CARDINALITY: range.cardinality,
  })),
  _EXTERNAL_PATH: file.externalPath,
  _GLOBAL_INDEX: file.global && globalRecord(file.global),
  ...file.foreign?.values,
});

export function encodeIndexManifest(entries: readonly IndexEntry[]): Buffer {
  const files = entries.map((entry) => entry.file);
  const schema = files.some((file) => file.global) ? GLOBAL_ENTRY : ENTRY;
  return encodeContainer(withForeign(schema, files), entries.map(entryRecord));
}

export function decodeIndexManifest(bytes: Uint8Array, path: string): IndexEntry[] {
  return decodeRecords(bytes, `index manifest ${path}`, GLOBAL_ENTRY, (theirs) => {
    const foreignOf = foreignPicker(GLOBAL_ENTRY, theirs);
    return (stored: ReturnType<typeof entryRecord>): IndexEntry => ({
      kind: kindOfCode(stored._KIND),
      partition: stored._PARTITION,
      bucket: stored._BUCKET,
      file: {
        type: stored._INDEX_TYPE,
        name: stored._FILE_NAME,
        size: stored._FILE_SIZE,
        rowCount: stored._ROW_COUNT,
        vectors: stored._DELETIONS_VECTORS_RANGES?.map((range) => ({
          dataFile: range.f0,
          offset: range.f1,
          length: range.f2,
          cardinality: range._CARDINALITY ?? undefined,
        })),
        externalPath: stored._EXTERNAL_PATH ?? undefined,
        ...(stored._GLOBAL_INDEX && { global: globalOf(stored._GLOBAL_INDEX) }),
        foreign: foreignOf(stored),
      },
    });
  });
}
