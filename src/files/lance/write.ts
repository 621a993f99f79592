import type { Work } from '../../engine/work.ts';
import { bytesOf } from '../../types/bytes/views.ts';
import type { Field } from '../../types/data-type.ts';
import type { Encoder, Output } from '../columns/codec.ts';
import type { ColumnBatch } from '../columns/column.ts';
import { writeColumns } from '../columns/write.ts';
import type { WriteRequest, WrittenFile } from '../file-format.ts';
import { ColumnWriter } from './column-writer.ts';
import {
  columnMetadata,
  fileDescriptor,
  MAGIC,
  NO_PARENT,
  type PageMetadata,
  type StoredField,
  WRITTEN_VERSION,
  wrap,
} from './metadata.ts';
import { logicalType } from './types.ts';

/** All columns end their pages once they hold this much together. */
const BUFFERED_BYTES = 16 * 2 ** 20;
/** Readers use buffers in place. */
const ALIGNMENT = 64;

export function writeLance(work: Work, request: WriteRequest): Promise<WrittenFile[]> {
  return writeColumns(work, request, (output) => new LanceEncoder(output, request.fields));
}

interface FileColumn {
  readonly field: StoredField;
  readonly writer: ColumnWriter;
  readonly pages: PageMetadata[];
}

class LanceEncoder implements Encoder {
  private readonly writers: readonly ColumnWriter[];
  /** Depth first. */
  private readonly columns: FileColumn[] = [];
  private rowCount = 0;
  private pageStart = 0;
  private buffered = 0;

  constructor(
    private readonly output: Output,
    fields: readonly Field[],
  ) {
    this.writers = fields.map(({ type }) => new ColumnWriter(type));
    for (const [i, field] of fields.entries()) this.declare(field, this.writers[i]!, NO_PARENT, false);
  }

  get size(): number {
    return this.output.size + this.buffered;
  }

  add({ length, columns }: ColumnBatch): void {
    for (const [i, writer] of this.writers.entries()) writer.add(columns[i]!);
    this.rowCount += length;
    this.buffered = this.columns.reduce((sum, { writer }) => sum + writer.size, 0);
    if (this.buffered >= BUFFERED_BYTES) this.writePages(false);
  }

  finish(): void {
    const { output, columns, rowCount } = this;
    this.writePages(true);
    const descriptor = fileDescriptor.encode({ schema: { fields: columns.map(({ field }) => field) }, rowCount });
    const bufferTable = [this.writeAligned(descriptor), descriptor.length];
    const encoding = wrap('ColumnEncoding', { values: {} });
    const columnTable = columns.flatMap(({ pages }) => {
      const bytes = columnMetadata.encode({ encoding, pages });
      output.write([bytes]);
      return [output.size - bytes.length, bytes.length];
    });
    const offsets = [columnTable[0]!, output.size, output.size + 8 * columnTable.length];
    output.write([
      bytesOf(BigUint64Array.from([...columnTable, ...bufferTable, ...offsets], BigInt)),
      bytesOf(Uint32Array.of(1, columns.length)),
      bytesOf(Uint16Array.of(WRITTEN_VERSION.major, WRITTEN_VERSION.minor)),
      MAGIC,
    ]);
  }

  private declare({ name, type }: Field, writer: ColumnWriter, parentId: number, inNullableRow: boolean): void {
    const id = this.columns.length;
    const nullable = type.nullable || inNullableRow;
    this.columns.push({ field: { name, id, parentId, logicalType: logicalType(type), nullable }, writer, pages: [] });
    if (type.kind === 'ARRAY') this.declare({ name: 'item', type: type.element }, writer.children[0]!, id, false);
    if (type.kind === 'ROW')
      for (const [i, field] of type.fields.entries()) this.declare(field, writer.children[i]!, id, nullable);
  }

  private writePages(isLast: boolean): void {
    for (const { writer, pages } of this.columns) {
      const page = writer.takePage(isLast);
      if (!page) continue;
      pages.push({
        bufferOffsets: page.buffers.map((buffer) => this.writeAligned(buffer)),
        bufferSizes: page.buffers.map((buffer) => buffer.length),
        length: page.length,
        encoding: wrap('ArrayEncoding', page.encoding),
        priority: page.encoding.struct ? 0 : this.pageStart,
      });
    }
    this.pageStart = this.rowCount;
    this.buffered = 0;
  }

  /** Returns where the bytes start. */
  private writeAligned(bytes: Uint8Array): number {
    const start = this.output.size;
    this.output.write([bytes, new Uint8Array(-bytes.length & (ALIGNMENT - 1))]);
    return start;
  }
}
