import type { ColumnStats } from '../../../format/stats.ts';
import type { DataType } from '../../../types/data-type.ts';
import { childTypes } from '../../../types/data-type.ts';
import type { Column } from '../../columns/column.ts';
import { statsOf } from '../../columns/statistics.ts';
import { type ColumnEncoding, rowIndexCodec, StreamKind } from '../metadata.ts';
import { BitStream } from './runs.ts';
import { NO_VALUES, type Summary, statisticsOf, summaryOf, together } from './statistics.ts';
import { type PackedStream, packed } from './stream.ts';
import { type Encoders, type ValueWriter, valueWriter } from './values.ts';

export interface WrittenColumn {
  readonly encoding: ColumnEncoding;
  readonly summary: Summary;
  readonly streams: readonly (readonly [StreamKind, PackedStream])[];
}

/** One column of one stripe, with the columns within it. */
export class ColumnWriter {
  private readonly children: readonly ColumnWriter[];
  private readonly presence: BitStream;
  private readonly values: ValueWriter;
  private readonly groups: Summary[] = [];

  constructor(
    readonly type: DataType,
    private readonly encoders: Encoders,
  ) {
    this.children = childTypes(type).map((child) => new ColumnWriter(child, encoders));
    this.presence = new BitStream(encoders.packer);
    this.values = valueWriter(type, encoders);
  }

  /** In the order of their numbers. */
  withDescendants(): ColumnWriter[] {
    return [this, ...this.children.flatMap((child) => child.withDescendants())];
  }

  /** Of its own streams, before compression. */
  get size(): number {
    return this.presence.length + this.values.size;
  }

  startGroup(): void {
    this.groups.push(NO_VALUES);
    this.presence.mark();
    this.values.startGroup();
    for (const child of this.children) child.startGroup();
  }

  /** The statistics are worked out where they are not given. */
  add(column: Column, stats = statsOf(column, this.type), childStats?: readonly ColumnStats[]): void {
    this.groups.push(together(this.groups.pop()!, summaryOf(column, this.type, stats)));
    if (column.present) this.presence.write(column.present);
    else this.presence.writeOnes(column.length);
    this.values.add(column);
    if (!('children' in column)) return;
    for (const [i, child] of this.children.entries()) child.add(column.children[i]!, childStats?.[i]);
  }

  async finish(indexed: boolean): Promise<WrittenColumn> {
    const { packer, instantClock } = this.encoders;
    const summary = this.groups.reduce(together);
    const { encoding, streams: ofValues } = this.values.finish();
    const open = summary.stats.nullCount === 0 ? ofValues : [[StreamKind.present, this.presence] as const, ...ofValues];
    const streams = await Promise.all(open.map(async ([kind, stream]) => [kind, await stream.finish()] as const));
    if (!indexed) return { encoding, summary, streams };
    const groups = this.groups.map((group, i) => ({
      positions: streams.flatMap(([, { positions }]) => positions[i] ?? []),
      statistics: statisticsOf(group, this.type, instantClock.zone),
    }));
    const index = await packed(packer, rowIndexCodec.encode({ groups }));
    return { encoding, summary, streams: [[StreamKind.rowIndex, index], ...streams] };
  }
}
