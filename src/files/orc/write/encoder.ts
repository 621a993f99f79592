import type { ColumnStats } from '../../../format/stats.ts';
import { type Field, types } from '../../../types/data-type.ts';
import type { Encoder, Output } from '../../columns/codec.ts';
import type { ColumnBatch } from '../../columns/column.ts';
import { sliceBatch } from '../../columns/reshape.ts';
import { COMPRESSION_KINDS, type Compressor, type WrittenCompression } from '../chunks.ts';
import {
  footerCodec,
  MAGIC,
  postScriptCodec,
  type Statistics,
  StreamKind,
  type StripeEntry,
  stripeFooterCodec,
  stripeStatsCodec,
  WriterVersion,
} from '../metadata.ts';
import { orcTypesOf } from '../schema.ts';
import { clockOf, INSTANT_ZONE_KEY } from '../timestamps.ts';
import { ColumnWriter } from './column-writer.ts';
import { NO_VALUES, type Summary, statisticsOf, together } from './statistics.ts';
import { CHUNK_SIZE, Packer, packed } from './stream.ts';
import type { Encoders } from './values.ts';

/** Rows that compress very well still take memory, as references to dictionaries and for readers. */
const MAX_PLAIN_PER_STRIPE_BYTE = 4;
const FORMAT_VERSION = [0, 12];

export interface OrcSettings {
  readonly compression: WrittenCompression | 'none';
  readonly compress: Compressor | undefined;
  readonly stripeSize: number;
  /** 0 for no index. */
  readonly groupRows: number;
  /** By which TIMESTAMP_LTZ values are shifted. */
  readonly instantZone: string;
}

export class OrcEncoder implements Encoder {
  readonly stride: number;
  private readonly encoders: Encoders;
  private readonly stripes: StripeEntry[] = [];
  private readonly stripeStatistics: { columns: Statistics[] }[] = [];
  private summaries: Summary[] = [];
  /** The open stripe: the row's own column comes first. */
  private columns: ColumnWriter[] = [];
  private stripeRows = 0;
  private plainBytes = 0;

  constructor(
    private readonly output: Output,
    private readonly fields: readonly Field[],
    private readonly settings: OrcSettings,
  ) {
    this.stride = settings.groupRows;
    this.encoders = { packer: new Packer(settings.compress), instantClock: clockOf(settings.instantZone, 'instant') };
    output.write([Buffer.from(MAGIC)]);
  }

  get size(): number {
    return this.output.size + this.plainBytes * this.encoders.packer.ratio;
  }

  async add(batch: ColumnBatch, stats?: readonly ColumnStats[]): Promise<void> {
    const { stripeSize } = this.settings;
    const { packer } = this.encoders;
    const groupRows = this.settings.groupRows || Number.POSITIVE_INFINITY;
    const room = groupRows - (this.stripeRows % groupRows);
    // Only after a stripe that ended within a group.
    if (batch.length > room) {
      const columnTypes = this.fields.map(({ type }) => type);
      await this.add(sliceBatch(batch, columnTypes, 0, room));
      return this.add(sliceBatch(batch, columnTypes, room, batch.length));
    }
    if (this.stripeRows === 0) this.columns = new ColumnWriter(types.row(this.fields), this.encoders).withDescendants();
    const root = this.columns[0]!;
    const { length, columns: children } = batch;
    if (this.stripeRows % groupRows === 0) root.startGroup();
    root.add({ kind: 'row', length, count: length, present: null, children }, undefined, stats);
    this.stripeRows += length;
    this.plainBytes = this.columns.reduce((sum, column) => sum + column.size, 0);
    await packer.catchUp();
    const fullness = (this.plainBytes * Math.max(packer.ratio, 1 / MAX_PLAIN_PER_STRIPE_BYTE)) / stripeSize;
    if (fullness >= (length === room || this.stride === 0 ? 1 : 2)) await this.endStripe();
  }

  async finish(): Promise<void> {
    if (this.stripeRows > 0) await this.endStripe();
    const { output, settings, stripes } = this;
    const { packer } = this.encoders;
    const stripeStats = await packed(packer, stripeStatsCodec.encode({ stripes: this.stripeStatistics }));
    const footer = await packed(
      packer,
      footerCodec.encode({
        headerLength: MAGIC.length,
        contentLength: output.size,
        stripes,
        types: orcTypesOf(this.fields),
        userMetadata: [{ key: INSTANT_ZONE_KEY, value: settings.instantZone }],
        rowCount: this.summaries[0]!.valueCount,
        statistics: this.statistics(this.summaries),
        groupRows: settings.groupRows,
        software: 'Lochan',
      }),
    );
    const postScript = postScriptCodec.encode({
      footerLength: footer.length,
      compression: COMPRESSION_KINDS.indexOf(settings.compression),
      chunkSize: CHUNK_SIZE,
      version: FORMAT_VERSION,
      stripeStatsLength: stripeStats.length,
      writerVersion: WriterVersion.latest,
      magic: MAGIC,
    });
    output.write([...stripeStats.chunks, ...footer.chunks, postScript, Uint8Array.of(postScript.length)]);
  }

  private async endStripe(): Promise<void> {
    const columns = await Promise.all(this.columns.map((column) => column.finish(this.stride > 0)));
    const streams = columns.flatMap((written, column) =>
      written.streams.map(([kind, { chunks, length }]) => ({ kind, column, chunks, length })),
    );
    const indexes = streams.filter(({ kind }) => kind === StreamKind.rowIndex);
    const data = streams.filter(({ kind }) => kind !== StreamKind.rowIndex);
    const encodings = columns.map(({ encoding }) => encoding);
    const footer = await packed(
      this.encoders.packer,
      stripeFooterCodec.encode({ streams: [...indexes, ...data], encodings, timeZone: 'UTC' }),
    );
    const lengthOf = (some: typeof streams): number => some.reduce((sum, { length }) => sum + length, 0);
    this.stripes.push({
      offset: this.output.size,
      indexLength: lengthOf(indexes),
      dataLength: lengthOf(data),
      footerLength: footer.length,
      rowCount: this.stripeRows,
    });
    this.output.write([...indexes, ...data, footer].flatMap(({ chunks }) => chunks));
    this.stripeStatistics.push({ columns: this.statistics(columns.map(({ summary }) => summary)) });
    this.summaries = columns.map(({ summary }, i) => together(this.summaries[i] ?? NO_VALUES, summary));
    this.stripeRows = this.plainBytes = 0;
  }

  private statistics(summaries: readonly Summary[]): Statistics[] {
    return summaries.map((summary, i) => statisticsOf(summary, this.columns[i]!.type, this.encoders.instantClock.zone));
  }
}
