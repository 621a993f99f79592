import type { Relation } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import type { Field } from '../../types/data-type.ts';
import type { DecodedBatch, Decoder } from '../columns/codec.ts';
import type { Column } from '../columns/column.ts';
import { readColumns } from '../columns/read.ts';
import type { LocalFile, ReadHints } from '../file-format.ts';
import { readSlots } from './column-reader.ts';
import { findColumns, pagesOf, readMetadata } from './layout.ts';
import { NO_PARENT, type StoredField } from './metadata.ts';
import { nativeBatches } from './native.ts';
import { resolveColumns, type StoredColumn } from './resolve.ts';

const BATCH_ROWS = 2 ** 16;
const BATCH_BYTES = 16 * 2 ** 20;

/** Lance keeps no statistics inside a file, so only the fields narrow a read. */
export function readLance(
  work: Work,
  files: readonly LocalFile[],
  fields: readonly Field[],
  hints?: ReadHints,
): Promise<Relation> {
  // Pages are columns all but as they lie, so reading a part leaves nothing to decode.
  const decoder: Decoder<DecodedBatch> = {
    title: 'Lance',
    async *parts(file) {
      for await (const plan of readFile(work, file, fields)) yield { plan, bytes: [] };
    },
    decode: ({ plan }) => [plan],
  };
  return readColumns(decoder, work, files, fields, hints);
}

async function* readFile(work: Work, file: LocalFile, fields: readonly Field[]): AsyncIterable<DecodedBatch> {
  const metadata = await readMetadata(file);
  const { version, rowCount } = metadata;
  if (version === '2.0') {
    const stored = await findColumns(file, metadata, fields);
    const buffers = stored.flatMap(pagesOf).flatMap((page) => page.buffers);
    await file.fetch?.(buffers);
    const bytes = buffers.reduce((sum, { length }) => sum + length, 0);
    return yield* readBatches(stored, fields, 0, rowCount, batchRows(bytes, rowCount));
  }
  const wanted = withDescendants(metadata.fields, fields);
  if (wanted.length === 0) return yield* readBatches([], fields, 0, rowCount, BATCH_ROWS);
  let position = 0;
  for await (const pages of nativeBatches(work, file, metadata, wanted, batchRows(file.size, rowCount))) {
    const stored = resolveColumns(wanted, fields, (index) => [pages[index]!]);
    yield* readBatches(stored, fields, position, pages[0]!.end, BATCH_ROWS);
    position += pages[0]!.end;
  }
}

const batchRows = (bytes: number, rowCount: number): number =>
  Math.min(BATCH_ROWS, Math.ceil((BATCH_BYTES * (rowCount + 1)) / bytes));

function withDescendants(stored: readonly StoredField[], fields: readonly Field[]): StoredField[] {
  const names = new Set<string | undefined>(fields.map(({ name }) => name));
  let inWanted = false;
  return stored.filter(({ parentId, name }) => {
    if (parentId === NO_PARENT) inWanted = names.has(name);
    return inWanted;
  });
}

async function* readBatches(
  stored: readonly (StoredColumn | undefined)[],
  fields: readonly Field[],
  firstPosition: number,
  rowCount: number,
  step: number,
): AsyncIterable<DecodedBatch> {
  for (let start = 0; start < rowCount; start += step) {
    const end = Math.min(rowCount, start + step);
    const columns: Column[] = [];
    for (const [i, { type }] of fields.entries()) columns.push(await readSlots(stored[i], type, start, end));
    yield { length: end - start, columns, position: firstPosition + start };
  }
}
