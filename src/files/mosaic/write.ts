import type { Work } from '../../engine/work.ts';
import { zstdCompressor } from '../../format/avro-codecs.ts';
import type { ColumnStats } from '../../format/stats.ts';
import { ByteSink } from '../../types/bytes/sink.ts';
import { type Field, isNested, typeName, withNullable } from '../../types/data-type.ts';
import { unsupported } from '../../types/errors.ts';
import type { Encoder, Output } from '../columns/codec.ts';
import type { ColumnBatch } from '../columns/column.ts';
import { columnOfValues, mergeStats } from '../columns/statistics.ts';
import { writeColumns } from '../columns/write.ts';
import { compressionOptions } from '../compression.ts';
import type { WriteRequest, WrittenFile } from '../file-format.ts';
import { type Compress, encodeBucket } from './bucket-writer.ts';
import { checkMosaicOptions, mosaicOptions, statsPositions } from './format.ts';
import { encodeLeaf, memoryOf } from './leaf-writer.ts';
import { bucketStart, encodeSchema, sortedByName } from './schema.ts';
import { type Bucket, encodeTail, type RowGroup, type StoredStats } from './tail.ts';
import { type Values, writeValues } from './values.ts';

const USUAL_BUCKETS = 100;
/** Other readers refuse a block of twice this. */
const MAX_GROUP_BYTES = 256 * 2 ** 20;
const MAX_GROUP_ROWS = 131_072;
/** A row group is held outside the engine's budget. */
const GROUPS_PER_MEMORY = 4;
/** A file that is nearly full takes at most one row group of this share more. */
const LEAST_SHARE_OF_FILE = 1 / 8;

/** What the files of one write share. */
interface Setup {
  readonly work: Work;
  readonly fields: readonly Field[];
  /** The fields' indexes by their sorted positions. */
  readonly sorted: readonly number[];
  readonly bucketCount: number;
  readonly statsFields: readonly number[];
  readonly groupBytes: number;
  readonly targetSize: number;
  readonly compress: Compress;
}

export function writeMosaic(work: Work, request: WriteRequest): Promise<WrittenFile[]> {
  const { fields, options, targetSize } = request;
  const nested = fields.find(({ type }) => isNested(type));
  if (nested)
    throw unsupported(`writing the ${typeName(nested.type)} of column '${nested.name}' to a Mosaic file`, {
      remedy: "set 'file.format' = 'parquet'",
    });
  checkMosaicOptions(options, fields);
  const groupBytes = mosaicOptions.groupSize.read(options) ?? MAX_GROUP_BYTES;
  const setup = {
    work,
    fields,
    targetSize,
    sorted: sortedByName(fields),
    bucketCount: Math.min(fields.length, mosaicOptions.buckets.read(options) || USUAL_BUCKETS),
    statsFields: statsPositions(options, fields),
    groupBytes: Math.min(groupBytes, MAX_GROUP_BYTES, work.memory / work.threads / GROUPS_PER_MEMORY),
    compress: zstdCompressor(compressionOptions.zstdLevel.read(options)),
  };
  return writeColumns(work, request, (output) => new MosaicEncoder(output, setup));
}

class MosaicEncoder implements Encoder {
  private readonly rowGroups: RowGroup[] = [];
  private readonly withNulls = new Set<number>();
  /** What the row groups written so far took in memory. */
  private flushedBytes = 0;
  private readonly pieces: Values[][];
  private stats: ColumnStats[] = [];
  private rowCount = 0;
  private bytes = 0;

  constructor(
    private readonly output: Output,
    private readonly setup: Setup,
  ) {
    this.pieces = setup.fields.map(() => []);
  }

  get size(): number {
    return this.output.size;
  }

  async add({ length, columns }: ColumnBatch, stats: readonly ColumnStats[]): Promise<void> {
    for (const [field, values] of (columns as Values[]).entries()) {
      this.pieces[field]!.push(values);
      this.bytes += memoryOf(values);
      if (values.count < length) this.withNulls.add(field);
    }
    this.stats = this.setup.statsFields.map((field, i) =>
      this.rowCount === 0 ? stats[field]! : mergeStats(this.stats[i]!, stats[field]!),
    );
    this.rowCount += length;
    if (this.rowCount >= MAX_GROUP_ROWS || this.bytes >= this.groupBytes()) await this.endGroup();
  }

  async finish(): Promise<void> {
    const { sorted, bucketCount, compress } = this.setup;
    if (this.rowCount > 0) await this.endGroup();
    // A retraction need not have the table's NOT NULL columns, and Arrow refuses a NULL that its schema rules out.
    const fields = this.setup.fields.map((field, i) =>
      this.withNulls.has(i) ? { ...field, type: withNullable(field.type, true) } : field,
    );
    const raw = encodeSchema(fields, sorted, bucketCount);
    const schema = { rawSize: raw.length, block: await compress(raw), bucketCount };
    this.output.write([encodeTail(this.output.size, schema, this.rowGroups)]);
  }

  /** A group also ends where the file would be full, to judge by how well the earlier ones compressed. */
  private groupBytes(): number {
    const { groupBytes, targetSize } = this.setup;
    const room = Math.max(targetSize - this.size, targetSize * LEAST_SHARE_OF_FILE);
    return Math.min(groupBytes, room * (this.size === 0 ? 1 : this.flushedBytes / this.size));
  }

  private async endGroup(): Promise<void> {
    const { output, rowCount, pieces } = this;
    const { work, fields, sorted, bucketCount, compress } = this.setup;
    const buckets = new Map<number, Bucket>();
    for (let bucket = 0; bucket < bucketCount; bucket++) {
      const [start, end] = [bucket, bucket + 1].map((index) => bucketStart(index, fields.length, bucketCount));
      const leaves = sorted
        .slice(start, end)
        .map((field) => encodeLeaf(pieces[field]!.splice(0), fields[field]!.type, rowCount));
      const { parts, rawSize } = await encodeBucket(leaves, compress);
      const offset = output.size;
      output.write(parts);
      buckets.set(bucket, { offset, length: output.size - offset, rawSize });
      await work.giveWay();
      work.signal.throwIfAborted();
    }
    this.rowGroups.push({ rowCount, buckets, stats: this.storedStats() });
    this.flushedBytes += this.bytes;
    this.rowCount = this.bytes = 0;
  }

  private storedStats(): Map<number, StoredStats> {
    const { fields, sorted, statsFields } = this.setup;
    const byField = new Map(statsFields.map((field, i) => [field, this.stats[i]!]));
    const stored = new Map<number, StoredStats>();
    for (const [position, field] of sorted.entries()) {
      const stats = byField.get(field);
      // Readers differ in how they order NaN.
      if (!stats || Number.isNaN(stats.max)) continue;
      const { type } = fields[field]!;
      const bounds = new ByteSink();
      if (stats.min !== null) writeValues(bounds, columnOfValues([stats.min, stats.max], type), type);
      stored.set(position, { nullCount: stats.nullCount!, bounds: bounds.view() });
    }
    return stored;
  }
}
