import { closeSync, openSync, readSync, writeFileSync } from 'node:fs';
import type { Relation } from '../../engine/relation.ts';
import type { Vector } from '../../engine/vector.ts';
import type { Work } from '../../engine/work.ts';
import { readField } from '../../format/binary-row.ts';
import { type DataType, isNested, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { VectorRows } from '../buckets/vector-rows.ts';
import { datumPacker, unpackDatum } from './packed-datums.ts';

const FLUSH_BYTES = 2 ** 20;

/** Is shown each chunk of rows, and gives a function that is told of each of the chunk's rows. */
type RowWatcher = (vectors: readonly Vector[]) => (row: number, startsBlock: boolean) => void;

/** It is valid until the next block is read. */
export interface Block {
  readonly bytes: Buffer;
  /** Where each binary row starts, past its field count. */
  readonly starts: readonly number[];
}

let blockBuffer = Buffer.allocUnsafe(2 ** 16);

/** A temporary file of binary rows, each after its length, of which any block of rows costs one small read. */
export class RowBlocks {
  private readonly blockStarts: number[] = [];
  private readonly rowTypes: readonly DataType[];
  private readonly nested: readonly boolean[];
  size = 0;

  private constructor(
    private descriptor: number,
    columnTypes: readonly DataType[],
  ) {
    this.rowTypes = columnTypes.map((type) => (isNested(type) ? types.bytes : type));
    this.nested = columnTypes.map(isNested);
  }

  static async write(work: Work, rows: Relation, blockRows: number, watch: RowWatcher): Promise<RowBlocks> {
    // The work removes the name; the file lives as long as it is open.
    const blocks = new RowBlocks(openSync(await work.scratchPath(), 'wx+'), rows.types);
    try {
      await blocks.fill(work.vectors(rows), blockRows, watch);
    } catch (error) {
      blocks.close();
      throw error;
    }
    return blocks;
  }

  close(): void {
    closeSync(this.descriptor);
    // The number may soon mean another file.
    this.descriptor = -1;
  }

  read(block: number): Block {
    const start = this.blockStarts[block]!;
    const length = (this.blockStarts[block + 1] ?? this.size) - start;
    if (length > blockBuffer.length) blockBuffer = Buffer.allocUnsafe(length);
    const bytes = blockBuffer;
    readSync(this.descriptor, bytes, 0, length, start);
    const starts: number[] = [];
    for (let at = 0; at < length; at += 4 + bytes.readInt32LE(at)) starts.push(at + 8);
    return { bytes, starts };
  }

  decode(block: Block, row: number): Datum[] {
    const values = new Array<Datum>(this.rowTypes.length);
    for (let i = 0; i < values.length; i++) values[i] = this.field(block, row, i);
    return values;
  }

  field({ bytes, starts }: Block, row: number, field: number): Datum {
    const value = readField(bytes, starts[row]!, this.rowTypes.length, field, this.rowTypes[field]!);
    return this.nested[field] && value !== null ? unpackDatum(value as Uint8Array) : value;
  }

  private async fill(chunks: AsyncIterable<readonly Vector[]>, blockRows: number, watch: RowWatcher): Promise<void> {
    const records = new VectorRows(this.rowTypes);
    const pack = datumPacker();
    let pending = new DataView(new ArrayBuffer(FLUSH_BYTES));
    let [used, count] = [0, 0];
    const flush = (): void => {
      writeFileSync(this.descriptor, new Uint8Array(pending.buffer, 0, used));
      used = 0;
    };
    for await (const vectors of chunks) {
      const tell = watch(vectors);
      records.use(vectors, pack);
      for (let row = 0, { length } = vectors[0]!; row < length; row++) {
        const startsBlock = count++ % blockRows === 0;
        tell(row, startsBlock);
        if (startsBlock) this.blockStarts.push(this.size);
        const record = records.at(row);
        const length = 4 + record.byteLength;
        if (used + length > pending.byteLength) flush();
        if (length > pending.byteLength) pending = new DataView(new ArrayBuffer(length));
        pending.setUint32(used, record.byteLength, true);
        record.copyTo(pending, used + 4);
        used += length;
        this.size += length;
      }
    }
    flush();
  }
}
