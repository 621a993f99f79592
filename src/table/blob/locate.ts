import type { Work } from '../../engine/work.ts';
import { workFunction } from '../../engine/work-function.ts';
import { encodeDescriptor } from '../../files/blob/descriptor.ts';
import { type BlobIndex, NULL_BLOB, readIndex, UNCHANGED_BLOB } from '../../files/blob/layout.ts';
import { type Field, types } from '../../types/data-type.ts';
import { unsupported } from '../../types/errors.ts';
import { findLost, localFileOf, type PlacedFile } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { holdersOf, isBlobFile, type Schemas } from '../tracking/ranges.ts';

interface OpenFile extends BlobIndex {
  readonly location: string;
  /** The position in its range of the file's first row. */
  readonly start: number;
}

/** An expression over `file` and `pos` that gives the descriptor of a row's blob. Only the files' indexes are read. */
export async function descriptorsOf(
  work: Work,
  table: Table,
  ranges: readonly PlacedFile[],
  field: Field,
  schemas: Schemas,
): Promise<string> {
  const open = (range: PlacedFile): Promise<OpenFile>[] =>
    holdersOf(range, field, schemas).map(async (file) => {
      if (!isBlobFile(file))
        throw unsupported(`reading the blobs of column '${field.name}' from ${file.name}`, {
          remedy: 'leave that column out, or read it with Paimon itself',
        });
      const placed = { bucket: range.bucket, file };
      const start = file.firstRowId! - range.file.firstRowId!;
      return { ...(await indexOf(work, table, placed)), location: table.paths.dataFile(range.bucket, file), start };
    });
  const opened = await Promise.all(ranges.map((range) => Promise.all(open(range))));
  const call = workFunction(work, {
    parameters: [types.int, types.bigint],
    returns: types.bytes,
    compute([files, positions]) {
      const words = positions!.view(Uint32Array);
      return Array.from(files!.view(Int32Array), (range, row) => descriptorAt(opened[range]!, words[row * 2]!));
    },
  });
  return call('file', 'pos');
}

export function indexOf(work: Work, table: Table, placed: PlacedFile): Promise<BlobIndex> {
  const path = table.paths.dataFile(placed.bucket, placed.file);
  return readIndex(localFileOf(work, table, placed), placed.file.rowCount, path).catch(async (error) => {
    throw (await findLost(table, [placed])) ?? error;
  });
}

function descriptorAt(newestFirst: readonly OpenFile[], position: number): Buffer | null {
  for (const { location, start, offsets, lengths } of newestFirst) {
    const length = position >= start ? lengths[position - start] : undefined;
    if (length === undefined || length === UNCHANGED_BLOB) continue;
    return length === NULL_BLOB ? null : encodeDescriptor({ location, offset: offsets[position - start]!, length });
  }
  return null;
}
