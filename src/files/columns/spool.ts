// Decoded rows reach the engine as an uncompressed Parquet file, which it reads on all threads, as often as it needs.
import { column } from '../../engine/relation.ts';
import { type DataType, types } from '../../types/data-type.ts';
import { encodeFooter, MAGIC } from '../parquet/footer.ts';
import type { Chunk, RowGroup, SchemaElement } from '../parquet/metadata.ts';
import type { DecodedBatch } from './codec.ts';
import { bytesOf } from './column.ts';
import { LocalOutput } from './local-output.ts';
import { type LeafChunk, leafChunks } from './spool-levels.ts';
import { allDefined, dataPage, Encoding, encodeSeries, sizeOf } from './spool-pages.ts';
import { schemaElements } from './spool-schema.ts';

const UNCOMPRESSED = 0;

/** One file of row groups, each written as it comes. */
export class PlainParquet {
  private readonly output: LocalOutput;
  private readonly leaves: readonly SchemaElement[];
  private readonly rowGroups: RowGroup[] = [];

  /** `elements` describe the `width` columns, depth first. */
  constructor(
    path: string,
    private readonly width: number,
    private readonly elements: readonly SchemaElement[],
  ) {
    this.output = new LocalOutput(path);
    this.leaves = elements.filter((element) => element.type !== undefined);
  }

  /** Returns where each chunk ends. */
  add(rowCount: number, chunks: readonly (LeafChunk & Pick<Chunk, 'statistics'>)[]): number[] {
    const parts: Uint8Array[] = this.output.size === 0 ? [MAGIC] : [];
    const start = this.output.size || MAGIC.length;
    let end = start;
    const columns = chunks.map(({ entries, encoding, levels, parts: values, dictionary, statistics }, i) => {
      const pages = [...(dictionary ?? []), ...dataPage(entries, encoding, [...levels, ...values])];
      const [offset, size] = [end, sizeOf(pages)];
      parts.push(...pages);
      end += size;
      const { type, name } = this.leaves[i]!;
      const chunk: Chunk = {
        type: type!,
        encodings: [encoding, Encoding.runs],
        path: [name],
        codec: UNCOMPRESSED,
        valueCount: entries,
        rawSize: size,
        size,
        dataOffset: offset + sizeOf(dictionary ?? []),
        dictionaryOffset: dictionary && offset,
        statistics,
      };
      return { offset, chunk };
    });
    this.output.write(parts);
    this.rowGroups.push({ columns, rawSize: end - start, rowCount });
    return columns.map(({ offset, chunk }) => offset + chunk.size);
  }

  /** Returns false if there were no rows, and so there is no file. */
  finish(): boolean {
    const { rowGroups } = this;
    if (rowGroups.length === 0) return false;
    const rowCount = rowGroups.reduce((sum, group) => sum + group.rowCount, 0);
    const schema = [{ name: 'rows', childCount: this.width }, ...this.elements];
    this.output.write([encodeFooter({ version: 1, schema, rowCount, rowGroups })]);
    return true;
  }

  close(): void {
    this.output.close();
  }
}

/** Has the columns `c0`, `c1`, …, then `file` and `pos`. */
export class Spool extends PlainParquet {
  constructor(
    path: string,
    private readonly columnTypes: readonly DataType[],
  ) {
    super(path, columnTypes.length + 2, [
      ...columnTypes.flatMap((type, i) => schemaElements(column(i), type)),
      ...schemaElements('file', types.int),
      ...schemaElements('pos', types.bigint),
    ]);
  }

  addBatch(file: number, { length, columns, position }: DecodedBatch): void {
    if (length === 0) return;
    const series = (
      first: number,
      step: number,
      bound: (value: number) => ArrayBufferView,
    ): LeafChunk & Pick<Chunk, 'statistics'> => ({
      ...encodeSeries(first, step, length),
      entries: length,
      levels: [allDefined(length)],
      statistics: { nullCount: 0, min: bytesOf(bound(first)), max: bytesOf(bound(first + step * (length - 1))) },
    });
    this.add(length, [
      ...this.columnTypes.flatMap((type, i) => leafChunks(columns[i]!, type, length)),
      series(file, 0, (value) => Int32Array.of(value)),
      series(position, 1, (value) => BigInt64Array.of(BigInt(value))),
    ]);
  }
}
