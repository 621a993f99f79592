// Decoded rows reach the engine as an uncompressed Parquet file, which it reads on all threads, as often as it needs.
import { column } from '../../engine/relation.ts';
import { bytesOf } from '../../types/bytes/views.ts';
import { type DataType, types } from '../../types/data-type.ts';
import type { DecodedBatch } from '../columns/codec.ts';
import { type LeafChunk, leafChunks } from './levels.ts';
import { allDefined, encodeSeries } from './pages.ts';
import { PlainParquet } from './plain-parquet.ts';
import { schemaElements } from './schema.ts';

/** Has the columns `c0`, `c1`, …, then `file` and `pos`. */
export class BatchSpool extends PlainParquet {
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
    const series = (first: number, step: number, bound: (value: number) => ArrayBufferView): LeafChunk => ({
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
