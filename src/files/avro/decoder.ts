import { LRUCache } from 'lru-cache';
import { BLOCK_DECODERS } from '../../format/avro-codecs.ts';
import { unpackLimit } from '../../format/unpack-limit.ts';
import { ByteCursor, EndOfBytes } from '../../types/bytes/cursor.ts';
import type { Field } from '../../types/data-type.ts';
import { unsupported } from '../../types/errors.ts';
import type { DecodedBatch, Decoder, Part } from '../columns/codec.ts';
import type { RowColumn } from '../columns/column.ts';
import type { LocalFile } from '../file-format.ts';
import { readBytes } from '../read-bytes.ts';
import { type Header, readBlock, readHeader } from './container.ts';
import { recordReader } from './resolve.ts';
import { parseSchema, type Schema } from './schema.ts';

/** For a run of whole blocks. */
interface Plan {
  readonly header: Header;
  readonly position: number;
}

const PART_BYTES = 8 * 2 ** 20;
const BATCH_ROWS = 30_000;
const BATCH_BYTES = 8 * 2 ** 20;

const schemas = new LRUCache<string, Schema>({ max: 16, memoMethod: parseSchema });

export const avroDecoder: Decoder<Plan> = { title: 'Avro', parts, decode };

async function* parts(file: LocalFile): AsyncIterable<Part<Plan>> {
  // Records have no index, so all of the file is needed.
  await file.fetch?.([{ offset: 0, length: file.size }]);
  let header: Header | undefined;
  let position = 0;
  for (let offset = 0, window = PART_BYTES; !header || offset < file.size; ) {
    const length = Math.min(window, file.size - offset);
    const cursor = new ByteCursor((await readBytes(file, [{ offset, length }]))[0]!);
    let [start, end, rowCount] = [0, 0, 0];
    try {
      header ??= usableHeader(cursor, file);
      for (start = end = cursor.at; cursor.remaining > 0; end = cursor.at)
        rowCount += readBlock(cursor, header).rowCount;
    } catch (error) {
      if (!(error instanceof EndOfBytes) || offset + length === file.size) throw error;
    }
    if (end > start) yield { plan: { header: header!, position }, bytes: [cursor.bytes.subarray(start, end)] };
    if (end === 0) window *= 2;
    offset += end;
    position += rowCount;
  }
}

function usableHeader(cursor: ByteCursor, { path }: LocalFile): Header {
  const header = readHeader(cursor);
  if (!BLOCK_DECODERS.has(header.codec))
    throw unsupported(`the compression '${header.codec}' of the Avro file ${path}`);
  return header;
}

function* decode({ plan, bytes }: Part<Plan>, fields: readonly Field[]): Iterable<DecodedBatch> {
  const reader = recordReader(schemas.memo(plan.header.schema), fields);
  const decompress = BLOCK_DECODERS.get(plan.header.codec)!;
  let { position } = plan;
  let length = 0;
  let size = 0;
  const batch = (): DecodedBatch => {
    const taken = { position, length, columns: (reader.take() as RowColumn).children };
    position += length;
    length = size = 0;
    return taken;
  };
  for (const blocks = new ByteCursor(bytes[0]!); blocks.remaining > 0; ) {
    const block = readBlock(blocks, plan.header);
    const records = new ByteCursor(decompress(block.bytes, unpackLimit(block.bytes.length)));
    if (block.rowCount > records.remaining) throw new Error('a block claims more records than it has bytes');
    reader.read(records, block.rowCount);
    if (records.remaining > 0) throw new Error('a block does not hold what it claims');
    length += block.rowCount;
    size += records.at;
    if (length >= BATCH_ROWS || size >= BATCH_BYTES) yield batch();
  }
  if (length > 0) yield batch();
}
