import { decodeDescriptor } from '../../files/blob/descriptor.ts';
import { BLOB_SUFFIX, NULL_BLOB, UNCHANGED_BLOB } from '../../files/blob/layout.ts';
import { BlobWriter } from '../../files/blob/writer.ts';
import { EMPTY_ROW } from '../../format/binary-row.ts';
import type { DataFile } from '../../format/manifest.ts';
import { EMPTY_STATS, encodeStats } from '../../format/stats.ts';
import { type Field, types } from '../../types/data-type.ts';
import { wallClockAt } from '../history/wall-clock.ts';
import type { BucketPlace } from '../log/paths.ts';
import type { Draft } from '../write/draft.ts';
import { targetFileSize } from '../write/options.ts';
import { blobOptions } from './options.ts';
import { BlobSource } from './source.ts';

/** In place of a descriptor: the row keeps its blob. */
export const UNCHANGED = "''::BLOB";

const NO_STATS = encodeStats([{ min: null, max: null, nullCount: null }], [types.bytes]);

/** Copies the blobs that a query of descriptors names into new files of a bucket, in order. */
export async function writeBlobFiles(
  draft: Draft,
  place: BucketPlace,
  field: Field,
  query: string,
): Promise<DataFile[]> {
  const { work, table } = draft;
  const targetSize = blobOptions.fileSize.read(table.options) ?? targetFileSize(table);
  const folder = await draft.stagingFolder();
  const source = new BlobSource(table, { signal: work.signal });
  const files: DataFile[] = [];
  let current: { readonly name: string; readonly writer: BlobWriter } | undefined;
  const finish = async (): Promise<void> => {
    if (!current) return;
    const { name, writer } = current;
    current = undefined;
    writer.finish();
    files.push(describe(draft, name, writer, field));
    await draft.adopt([{ name, localFile: writer.path, path: table.paths.dataFile(place, { name }) }]);
  };
  try {
    for await (const { columns } of work.batches({ sql: query, types: [types.bytes] })) {
      for (const value of columns[0] as readonly (Uint8Array | null)[]) {
        if (!current) {
          const name = table.paths.newDataName(BLOB_SUFFIX.slice(1));
          current = { name, writer: new BlobWriter(`${folder}/${table.context.environment.uuid()}`) };
        }
        const { writer } = current;
        if (value?.length) await writer.add(source.pieces(decodeDescriptor(value)));
        else writer.skip(value ? UNCHANGED_BLOB : NULL_BLOB);
        if (writer.size >= targetSize) await finish();
      }
    }
    await finish();
    return files;
  } finally {
    current?.writer.close();
    await source.close();
  }
}

function describe({ table }: Draft, name: string, { size, rowCount }: BlobWriter, field: Field): DataFile {
  return {
    name,
    size,
    rowCount,
    minKey: EMPTY_ROW,
    maxKey: EMPTY_ROW,
    keyStats: EMPTY_STATS,
    valueStats: NO_STATS,
    minSequence: 0n,
    maxSequence: 0n,
    schemaId: table.schema.id,
    level: 0,
    extraFiles: [],
    creationTime: wallClockAt(table.context.environment.now()),
    deleteRowCount: 0,
    source: 'write',
    writeColumns: [field.name],
  };
}
