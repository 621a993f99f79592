import { promisify } from 'node:util';
import { crc32, deflateRaw } from 'node:zlib';
import type { Work } from '../../engine/work.ts';
import { SYNC, zstdCompressor } from '../../format/avro-codecs.ts';
import { ByteSink } from '../../types/bytes/sink.ts';
import { types } from '../../types/data-type.ts';
import type { Encoder, Output } from '../columns/codec.ts';
import type { ColumnBatch } from '../columns/column.ts';
import { writeColumns } from '../columns/write.ts';
import { compressionOptions } from '../compression.ts';
import type { WriteRequest, WrittenFile } from '../file-format.ts';
import { type Block, encodeBlock, encodeHeader, type Header } from './container.ts';
import { type AvroCodec, codecOf } from './format.ts';
import { schemaText } from './schema.ts';
import { ValueWriter } from './value-writer.ts';

type Compress = (block: Buffer) => Promise<Buffer>;

const BLOCK_BYTES = 2 ** 19;
/** A file's size is known to within two blocks. */
const BLOCKS_PER_SMALL_FILE = 8;

export function writeAvro(work: Work, request: WriteRequest): Promise<WrittenFile[]> {
  const codec = codecOf(request.options);
  const header = { schema: schemaText(request.fields), codec, marker: SYNC };
  const compress = compressor(codec, request);
  const rows = new ValueWriter(types.row(request.fields), false);
  const blockBytes = Math.min(BLOCK_BYTES, request.targetSize / BLOCKS_PER_SMALL_FILE);
  return writeColumns(work, request, (output) => new AvroEncoder(output, header, rows, compress, blockBytes));
}

function compressor(codec: AvroCodec, { options }: WriteRequest): Compress {
  if (codec === 'zstandard') return zstdCompressor(compressionOptions.zstdLevel.read(options));
  if (codec === 'deflate') return promisify(deflateRaw);
  return codec === 'snappy' ? snappyWithChecksum : async (block) => block;
}

async function snappyWithChecksum(block: Buffer): Promise<Buffer> {
  const checksum = Buffer.alloc(4);
  checksum.writeUInt32BE(crc32(block));
  return Buffer.concat([await (await import('snappy')).compress(block), checksum]);
}

/** Each block is compressed on another thread while the next one fills. */
class AvroEncoder implements Encoder {
  private records = new ByteSink();
  private spare = new ByteSink();
  private rowCount = 0;
  private compressing: Promise<Block> | undefined;

  constructor(
    private readonly output: Output,
    private readonly header: Header,
    private readonly rows: ValueWriter,
    private readonly compress: Compress,
    private readonly blockBytes: number,
  ) {
    output.write(encodeHeader(header));
  }

  get size(): number {
    return this.output.size;
  }

  async add({ length, columns }: ColumnBatch): Promise<void> {
    this.rows.start({ kind: 'row', length, count: length, present: null, children: columns });
    for (let left = length; left > 0; ) {
      left -= this.fillBlock(left);
      if (this.records.length >= this.blockBytes) await this.endBlock();
    }
  }

  async finish(): Promise<void> {
    if (this.rowCount > 0) await this.endBlock();
    await this.writeCompressed();
  }

  /** Returns how many of the rows it took. */
  private fillBlock(available: number): number {
    const { rows, records, blockBytes } = this;
    let taken = 0;
    for (; taken < available && records.length < blockBytes; taken++) rows.write(records);
    this.rowCount += taken;
    return taken;
  }

  private async endBlock(): Promise<void> {
    await this.writeCompressed();
    const { rowCount, records } = this;
    this.compressing = this.compress(records.view()).then((bytes) => ({ rowCount, bytes }));
    // A failure is reported when the block is awaited, which a write that fails otherwise never does.
    this.compressing.catch(() => undefined);
    [this.records, this.spare] = [this.spare, records];
    this.rowCount = this.records.length = 0;
  }

  private async writeCompressed(): Promise<void> {
    if (this.compressing) this.output.write(encodeBlock(await this.compressing, this.header));
    this.compressing = undefined;
  }
}
