// Parquet files from held rows. This thread encodes one row group while others compress the one before.
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Work } from '../../../engine/work.ts';
import { zstdCompressor } from '../../../format/avro-codecs.ts';
import { bytesOf, sizeOf } from '../../../types/bytes/views.ts';
import type { Datum } from '../../../types/datum.ts';
import { compressionOptions } from '../../compression.ts';
import type { HeldRequest, HeldWriter, WrittenFile } from '../../file-format.ts';
import type { HeldColumn } from '../../held/column.ts';
import { Memory } from '../../held/memory.ts';
import { LocalOutput } from '../../local-output.ts';
import { encodeFooter, MAGIC } from '../footer.ts';
import { type Layout, layOut } from '../layout.ts';
import type { Chunk, RowGroup, SchemaElement } from '../metadata.ts';
import { usualGroupRows } from '../sizes.ts';
import { bound, fieldStats } from '../statistics.ts';
import { parquetCompression } from '../write.ts';
import { type Compress, type EncodedChunk, encodeChunk } from './chunk.ts';
import { leavesOf } from './leaves.ts';
import { nodeOf } from './schema.ts';
import { boundAt } from './values.ts';

const Codec = { uncompressed: 0, zstd: 6 } as const;
/** In the form that Java parses. */
const WRITER = 'Lochan version 1';
const MOST_GROUP_BYTES = 2 ** 26;
const SMALL_PAGE_BYTES = 2 ** 14;
const LONGEST_FOOTER_BOUND = 1024;
/** Other work gets a turn after so many values. */
const VALUES_PER_TURN = 500_000;

let files = 0;

interface OpenFile {
  readonly output: LocalOutput;
  readonly groups: RowGroup[];
  /** Its first row's place in the order. */
  readonly start: number;
}

export class ParquetEncoder implements HeldWriter {
  private readonly layout: Layout;
  private readonly scalars: readonly SchemaElement[];
  private readonly codec: number;
  private readonly compress: Compress;
  private readonly widestGroupRows: number;
  private sinceTurn = 0;

  constructor(
    private readonly work: Work,
    private readonly request: HeldRequest,
  ) {
    const { columns, fields, options } = request;
    this.layout = layOut(
      columns.map(({ type }) => nodeOf(type)),
      fields,
    );
    this.scalars = this.layout.schema.filter(({ type }) => type !== undefined);
    const zstd =
      parquetCompression(options) === 'zstd' ? zstdCompressor(compressionOptions.zstdLevel.read(options)) : undefined;
    this.codec = zstd ? Codec.zstd : Codec.uncompressed;
    this.compress = async (parts) => {
      const rawSize = sizeOf(parts);
      if (!zstd || rawSize < SMALL_PAGE_BYTES) {
        const raw = Buffer.concat(parts);
        return { rawSize, body: zstd ? await zstd(raw) : raw };
      }
      const memory = new Memory();
      const raw = bytesOf(memory.words(Math.ceil(rawSize / 4))).subarray(0, rawSize);
      let at = 0;
      for (const part of parts) at += bytesOf(part).copy(raw, at);
      return { rawSize, body: await zstd(raw).finally(() => memory.release()) };
    };
    const bytes = columns.reduce((sum, column) => sum + column.byteLength, 1);
    this.widestGroupRows = Math.ceil((MOST_GROUP_BYTES / bytes) * columns[0]!.length);
  }

  async write(order: Int32Array): Promise<WrittenFile[]> {
    const { folder, targetSize } = this.request;
    const groupRows = Math.min(this.widestGroupRows, usualGroupRows(targetSize, order.length));
    const written: WrittenFile[] = [];
    let file: OpenFile | undefined;
    try {
      let next = await this.encodeGroup(order.subarray(0, groupRows));
      for (let start = 0, end = 0; start < order.length; start = end) {
        end = Math.min(order.length, start + groupRows);
        const chunks = next;
        if (end < order.length) next = await this.encodeGroup(order.subarray(end, end + groupRows));
        file ??= { output: new LocalOutput(join(folder, `held-${process.pid}-${files++}`)), groups: [], start };
        this.addGroup(file, end - start, await Promise.all(chunks));
        if (file.output.size < targetSize && end < order.length) continue;
        written.push(this.finish(file, order.subarray(file.start, end)));
        file = undefined;
      }
      return written;
    } finally {
      file?.output.close();
    }
  }

  /** A column that serves several fields, as a key does, is encoded once. */
  private async encodeGroup(rows: Int32Array): Promise<Promise<EncodedChunk>[]> {
    const encoded = new Map<HeldColumn, Promise<EncodedChunk>[]>();
    for (const column of new Set(this.request.columns)) {
      const chunks = leavesOf(column, rows).map((leaf) => encodeChunk(leaf, this.compress));
      // They are awaited only after the next row group, or not at all after a failure.
      for (const chunk of chunks) chunk.catch(() => undefined);
      encoded.set(column, chunks);
      // A chunk costs about as much as a hundred values.
      this.sinceTurn += rows.length + 100;
      if (this.sinceTurn < VALUES_PER_TURN) continue;
      this.sinceTurn = 0;
      await setImmediate();
      this.work.signal.throwIfAborted();
    }
    return this.request.columns.flatMap((column) => encoded.get(column)!);
  }

  private addGroup({ output, groups }: OpenFile, rowCount: number, chunks: readonly EncodedChunk[]): void {
    const offset = output.size || MAGIC.length;
    let end = offset;
    const columns = chunks.map(({ parts, dictionarySize, encodings, valueCount, rawSize, statistics }, leaf) => {
      const chunk: Chunk = {
        type: this.scalars[leaf]!.type!,
        path: this.layout.leaves[leaf]!.path,
        codec: this.codec,
        size: sizeOf(parts),
        dataOffset: end + dictionarySize,
        dictionaryOffset: dictionarySize > 0 ? end : undefined,
        encodings,
        valueCount,
        rawSize,
        statistics,
      };
      end += chunk.size;
      return { offset: 0, chunk };
    });
    output.write([...(output.size === 0 ? [MAGIC] : []), ...chunks.flatMap(({ parts }) => parts)]);
    const rawSize = chunks.reduce((sum, chunk) => sum + chunk.rawSize, 0);
    groups.push({ columns, rowCount, offset, size: end - offset, rawSize });
  }

  private finish({ output, groups }: OpenFile, rows: Int32Array): WrittenFile {
    const { layout } = this;
    const stats = fieldStats(layout, groups);
    const footer = encodeFooter({
      version: 1,
      schema: layout.schema,
      rowCount: rows.length,
      rowGroups: groups.map((group) => ({ ...group, columns: group.columns.map(withoutLongBounds) })),
      createdBy: WRITER,
      columnOrders: layout.leaves.map(() => ({ byType: {} })),
    });
    output.write([footer]);
    output.close();
    const ends = { first: this.keyAt(rows[0]!), last: this.keyAt(rows.at(-1)!) };
    return { path: output.path, size: output.size, group: 0, rowCount: rows.length, tally: 0, stats, ends };
  }

  private keyAt(row: number): Datum[] {
    const { key, columns, fields } = this.request;
    return key.map((field) => {
      const { type } = this.scalars[this.layout.leaves.findIndex((leaf) => leaf.field === field)]!;
      return bound(boundAt(columns[field]!, columns[field]!.words, row), type!, fields[field]!.type);
    });
  }
}

function withoutLongBounds(column: RowGroup['columns'][number]): RowGroup['columns'][number] {
  const { min, max, nullCount } = column.chunk.statistics!;
  if (Math.max(min?.length ?? 0, max?.length ?? 0) <= LONGEST_FOOTER_BOUND) return column;
  return { ...column, chunk: { ...column.chunk, statistics: { nullCount } } };
}
