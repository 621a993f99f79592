// Blobs pass through the engine as descriptors. Their bytes are read last, and only where a query uses them.
import { closeSync, openSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { CHUNK_ROWS } from '../../engine/native.ts';
import { column } from '../../engine/relation.ts';
import type { Staged, Work } from '../../engine/work.ts';
import { workFunction } from '../../engine/work-function.ts';
import { type BlobDescriptor, decodeDescriptor } from '../../files/blob/descriptor.ts';
import { RECORD_HEAD, RECORD_TAIL_SIZE, recordOf, requireTail } from '../../files/blob/layout.ts';
import type { LocalFile } from '../../files/file-format.ts';
import type { ByteRange } from '../../storage/file-store.ts';
import { allDone } from '../../types/all-done.ts';
import { isBlob, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { columnList, findLost, localFileOf, type PlacedFile, unionAll } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { isBlobFile, partsOf } from '../tracking/ranges.ts';
import { blobOptions } from './options.ts';

/** About how many bytes of blobs the engine gets at a time. */
const CHUNK_BYTES = 16 * 2 ** 20;
const LARGEST_VALUE = 2 ** 30;
/** A value is copied several times on its way through the engine and out of it. */
const COPIES = 8;

export const withDescriptors = (table: Table): Table => table.withOptions({ [blobOptions.asDescriptor.key]: 'true' });

/** Those of the fields whose bytes a read of the table gives. */
export function contentFields(table: Table, fields: readonly number[]): number[] {
  const blobs = fields.filter((position) => table.fields[position] && isBlob(table.fields[position].type));
  return blobs.length === 0 || blobOptions.asDescriptor.read(table.options) ? [] : blobs;
}

/** The query with bytes in place of the descriptors in the columns `blobs`, which point into the ranges' files. */
export async function withContent(
  work: Work,
  table: Table,
  ranges: readonly PlacedFile[],
  query: string,
  blobs: readonly number[],
): Promise<string> {
  if (blobs.length === 0) return query;
  const placed = ranges.flatMap((range) =>
    partsOf(range).flatMap((file) => (isBlobFile(file) ? { bucket: range.bucket, file } : [])),
  );
  work.explainFailures(() => findLost(table, placed));
  const files = new Map(
    placed.map((one) => [table.paths.dataFile(one.bucket, one.file), localFileOf(work, table, one)]),
  );
  const largest = Math.min(LARGEST_VALUE, Math.floor(work.memory / COPIES));
  const staged = await work.stage({ sql: query, types: [] });
  const starts = await survey(work, staged, blobs, files, largest);
  const read = workFunction(work, {
    parameters: [types.bytes],
    returns: types.bytes,
    compute: ([descriptors]) => readValues(descriptors!.values(), files, largest),
  });
  const values = blobs.map((position) => `${read(column(position))} AS ${column(position)}`).join(', ');
  // The OFFSET keeps conditions on the bytes from being evaluated for the rows of other pieces.
  const piece = (start: number, i: number): string =>
    `SELECT * REPLACE (${values}) FROM (SELECT * FROM ${staged.table}
     WHERE rowid >= ${start} AND rowid < ${starts[i + 1] ?? staged.rowCount} OFFSET 0)`;
  return unionAll(starts.map(piece));
}

/**
 * Fetches the blobs of remote files, and gives the rows at which the query must start a new piece: the engine works on
 * chunks of a fixed number of rows, however large those are, but no chunk spans two pieces.
 */
async function survey(
  work: Work,
  staged: Staged,
  blobs: readonly number[],
  files: ReadonlyMap<string, LocalFile>,
  largest: number,
): Promise<number[]> {
  const starts = [0];
  const wanted = new Map([...files].flatMap(([location, { fetch }]) => (fetch ? [[location, [] as ByteRange[]]] : [])));
  const sql = `SELECT ${columnList(blobs)} FROM ${staged.table}`;
  let [row, bytes] = [0, 0];
  for await (const { columns, length } of work.batches({ sql, types: blobs.map(() => types.bytes) })) {
    for (let i = 0; i < length; i++, row++) {
      if (row % CHUNK_ROWS === 0) bytes = 0;
      else if (bytes > CHUNK_BYTES) [starts[starts.length], bytes] = [row, 0];
      for (const values of columns) {
        const blob = values[i] === null ? undefined : decodeDescriptor(values[i] as Uint8Array);
        bytes += blob?.length ?? 0;
        if (blob && blob.length <= largest) wanted.get(blob.location)?.push(recordOf(blob));
      }
    }
  }
  await allDone([...wanted].map(([location, ranges]) => files.get(location)!.fetch!(ranges)));
  return starts;
}

function readValues(descriptors: readonly Datum[], files: ReadonlyMap<string, LocalFile>, largest: number): Datum[] {
  const handles = new Map<string, number>();
  try {
    return descriptors.map((value) => {
      if (value === null) return null;
      const blob = decodeDescriptor(value as Uint8Array);
      if (blob.length > largest) {
        throw invalid(
          `a blob has ${blob.length} bytes, and a query may hold values of up to ${largest} under its memory limit; read its descriptor with 'blob-as-descriptor' = 'true', and stream it from that`,
        );
      }
      if (!handles.has(blob.location)) handles.set(blob.location, openSync(files.get(blob.location)!.path, 'r'));
      return readValue(handles.get(blob.location)!, blob);
    });
  } finally {
    for (const handle of handles.values()) closeSync(handle);
  }
}

function readValue(handle: number, blob: BlobDescriptor): Buffer {
  const { offset, length } = recordOf(blob);
  const record = Buffer.allocUnsafe(length);
  record.fill(0, readSync(handle, record, 0, length, offset));
  const end = length - RECORD_TAIL_SIZE;
  requireTail(blob.location, blob, crc32(record.subarray(0, end)), record.subarray(end));
  return record.subarray(RECORD_HEAD.length, end);
}
