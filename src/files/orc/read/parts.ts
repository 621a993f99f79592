// Chooses the stripes and row groups that a read wants, and cuts them into parts of bounded size.
import type { ByteRange } from '../../../storage/file-store.ts';
import type { Field } from '../../../types/data-type.ts';
import { findTimeZone, machineTimeZone } from '../../../types/time-zone.ts';
import type { Part } from '../../columns/codec.ts';
import type { LocalFile, ReadHints } from '../../file-format.ts';
import { readBytes } from '../../read-bytes.ts';
import {
  type RowIndex,
  rowIndexCodec,
  type Statistics,
  type StripeFooter,
  stripeFooterCodec,
  WriterVersion,
} from '../metadata.ts';
import { orcOptions } from '../options.ts';
import { flattened, type Source, sourcesOf } from '../schema.ts';
import { INSTANT_ZONE_KEY } from '../timestamps.ts';
import { Input } from './input.ts';
import type { PartPlan, Zones } from './plan.ts';
import { columnStats } from './statistics.ts';
import { type GroupSpan, StripeLayout } from './stripe.ts';
import { readTail, type Stripe, type Tail } from './tail.ts';

/** As stored. */
const PART_BYTES = 2 ** 23;
/** As decoded. */
const BATCH_BYTES = 2 ** 24;
const MAX_BATCH_ROWS = 2 ** 16;
const BYTES_PER_VALUE = 8;

export async function* orcParts(
  file: LocalFile,
  fields: readonly Field[],
  hints: ReadHints,
): AsyncIterable<Part<PartPlan>> {
  const tail = await readTail(file, hints.wants !== undefined);
  yield* new FilePlanner(file, tail, fields, hints).parts();
}

class FilePlanner {
  private readonly sources: readonly (Source | undefined)[];
  private readonly allSources: readonly Source[];

  constructor(
    private readonly file: LocalFile,
    private readonly tail: Tail,
    private readonly fields: readonly Field[],
    private readonly hints: ReadHints,
  ) {
    this.sources = sourcesOf(tail.footer.types ?? [], fields);
    this.allSources = flattened(this.sources);
  }

  async *parts(): AsyncIterable<Part<PartPlan>> {
    const { file, tail, sources } = this;
    const { packing, footer: fileFooter } = tail;
    const { groupRows = 0 } = fileFooter;
    const batchRows = this.batchRows();
    const stripes = tail.stripes.filter(({ statistics, rowCount }) =>
      this.wants((column) => statistics?.[column], rowCount, this.knownInstantZone()),
    );
    const footers = await this.metadata(
      stripes.map((stripe) => ({ offset: stripe.footerOffset, length: stripe.footerLength })),
    );
    for (const [i, stripe] of stripes.entries()) {
      const footer = stripeFooterCodec.decode(footers[i]!);
      const layout = new StripeLayout(stripe, footer, packing);
      const zones = this.zonesOf(footer);
      for (const span of (await this.spansOf(stripe, layout, zones)) ?? [undefined]) {
        const { ranges, columns } = layout.plan(sources, span);
        const firstRow = span ? span.first * groupRows : 0;
        const rowCount = (span ? Math.min(stripe.rowCount, span.end * groupRows) : stripe.rowCount) - firstRow;
        const plan = { packing, position: stripe.position + firstRow, rowCount, batchRows, zones, columns };
        yield { plan, bytes: await readBytes(file, ranges) };
      }
    }
  }

  /** Undefined if the stripe is to be read as one. */
  private async spansOf(stripe: Stripe, layout: StripeLayout, zones: Zones): Promise<GroupSpan[] | undefined> {
    const { groupRows = 0 } = this.tail.footer;
    const groupCount = Math.ceil(stripe.rowCount / groupRows);
    const size = layout.plan(this.sources).ranges.reduce((sum, { length }) => sum + length, 0);
    if (groupRows === 0 || groupCount < 2 || size === 0 || (!this.hints.wants && size <= PART_BYTES)) return undefined;
    const ranges = this.allSources.flatMap((source) => layout.indexOf(source) ?? []);
    if (ranges.length < this.allSources.length) return undefined;
    const stored = (await this.metadata(ranges)).map((bytes) => rowIndexCodec.decode(bytes));
    const isSound = (index: RowIndex, i: number): boolean =>
      index.groups?.length === groupCount && layout.canSeekBy(this.allSources[i]!, index);
    if (!stored.every(isSound)) return undefined;

    const indexes = new Map(this.allSources.map(({ column }, i) => [column, stored[i]!]));
    const mostGroups = Math.ceil(groupCount / Math.ceil(size / PART_BYTES));
    const spans: { first: number; end: number }[] = [];
    for (let group = 0; group < groupCount; group++) {
      const rowCount = Math.min(groupRows, stripe.rowCount - group * groupRows);
      if (!this.wants((column) => indexes.get(column)!.groups![group]!.statistics, rowCount, zones.instant)) continue;
      const last = spans.at(-1);
      if (last?.end === group && group - last.first < mostGroups) last.end++;
      else spans.push({ first: group, end: group + 1 });
    }
    return spans.map((span) => ({ ...span, indexes }));
  }

  private wants(
    statisticsOf: (column: number) => Statistics | undefined,
    rowCount: number,
    instantZone: string | undefined,
  ): boolean {
    const { wants } = this.hints;
    if (!wants) return true;
    // The numbers tell of faults in Java's writer only.
    const writerVersion = this.tail.footer.writer ? WriterVersion.latest : this.tail.writerVersion;
    const shifts = instantZone === undefined || findTimeZone(instantZone)?.fixedOffset !== 0;
    const stats = this.sources.map((source, i) => {
      const trust = { writerVersion, shiftsInstants: shifts && source?.kind === 'instant' };
      return source && columnStats(statisticsOf(source.column), this.fields[i]!.type, rowCount, trust);
    });
    return wants(stats, rowCount);
  }

  private knownInstantZone(): string | undefined {
    const stated = this.tail.footer.userMetadata?.find(({ key }) => key === INSTANT_ZONE_KEY)?.value;
    return stated ?? (orcOptions.legacyInstants.read(this.hints.options ?? {}) ? undefined : 'UTC');
  }

  /** Java names its zone only in files that have a TIMESTAMP. For the others it takes the reader's, and so does Lochan. */
  private zonesOf({ timeZone }: StripeFooter): Zones {
    const writers = (kind: Source['kind']): string =>
      timeZone || (this.allSources.some((source) => source.kind === kind) ? machineTimeZone() : 'UTC');
    return { timestamp: writers('timestamp'), instant: this.knownInstantZone() ?? writers('instant') };
  }

  private batchRows(): number {
    const { statistics = [], rowCount = 0 } = this.tail.footer;
    let size = 1;
    for (const { column } of this.allSources) {
      const { valueCount = rowCount, strings, binaries } = statistics[column] ?? {};
      size += valueCount * BYTES_PER_VALUE + Math.max(0, Number((strings ?? binaries)?.byteCount ?? 0));
    }
    return Math.max(1, Math.min(MAX_BATCH_ROWS, Math.floor((BATCH_BYTES * rowCount) / size)));
  }

  private async metadata(ranges: readonly ByteRange[]): Promise<Buffer[]> {
    return (await readBytes(this.file, ranges)).map((bytes) => new Input(bytes, this.tail.packing).whole());
  }
}
