// Where the bytes of some columns lie, for the whole of a stripe or for some of its row groups.
import type { ByteRange } from '../../../storage/file-store.ts';
import { CHUNK_HEADER, type Packing } from '../chunks.ts';
import { Encoding, type OrcKind, type RowIndex, StreamKind, type StripeFooter } from '../metadata.ts';
import type { Source } from '../schema.ts';
import { MAX_RUN_BYTES } from './integer-runs.ts';
import type { ColumnPlan, StreamPlan } from './plan.ts';
import type { Stripe } from './tail.ts';

/** How many numbers an index has for a stream, beyond those that find a byte. A dictionary has none at all. */
const Depth = { raw: 0, runs: 1, bits: 2, whole: -1 } as const;
type StreamUse = readonly [kind: StreamKind, depth: number];

/** In the order of their positions in an index. */
function valueStreams(kind: OrcKind, hasDictionary: boolean): StreamUse[] {
  const { data, length, secondary, dictionary } = StreamKind;
  const uses = (kinds: StreamKind[], ...depths: number[]): StreamUse[] => kinds.map((used, i) => [used, depths[i]!]);
  switch (kind) {
    case 'struct':
      return [];
    case 'list':
    case 'map':
      return uses([length], Depth.runs);
    case 'boolean':
      return uses([data], Depth.bits);
    case 'float':
    case 'double':
      return uses([data], Depth.raw);
    case 'decimal':
      return uses([data, secondary], Depth.raw, Depth.runs);
    case 'timestamp':
    case 'instant':
      return uses([data, secondary], Depth.runs, Depth.runs);
    case 'string':
    case 'varchar':
    case 'char':
    case 'binary':
      return hasDictionary
        ? uses([data, length, dictionary], Depth.runs, Depth.whole, Depth.whole)
        : uses([data, length], Depth.raw, Depth.runs);
    default:
      return uses([data], Depth.runs);
  }
}

/** The row groups from `first` to before `end`. */
export interface GroupSpan {
  readonly first: number;
  readonly end: number;
  /** By column. */
  readonly indexes: ReadonlyMap<number, RowIndex>;
}

export class StripeLayout {
  /** By column, and then by kind. */
  private readonly streams = new Map<number, Map<number, ByteRange>>();

  constructor(
    { offset: start, footerOffset }: Stripe,
    private readonly footer: StripeFooter,
    private readonly packing: Packing,
  ) {
    let offset = start;
    for (const { kind = 0, column = 0, length = 0 } of footer.streams ?? []) {
      this.streams.set(column, (this.streams.get(column) ?? new Map()).set(kind, { offset, length }));
      offset += length;
    }
    if (offset !== footerOffset) throw new Error('the streams of a stripe do not fill it');
  }

  indexOf({ column }: Source): ByteRange | undefined {
    return this.streams.get(column)?.get(StreamKind.rowIndex);
  }

  /** Some writers have left positions out. */
  canSeekBy(source: Source, { groups = [] }: RowIndex): boolean {
    const needed = this.usesOf(source).reduce((sum, [, depth]) => sum + this.positionCount(depth), 0);
    return groups.every(({ positions = [] }) => positions.length === needed);
  }

  /** What to read, and how to decode it. Without a span, for the whole stripe. */
  plan(
    sources: readonly (Source | undefined)[],
    span?: GroupSpan,
  ): { ranges: ByteRange[]; columns: (ColumnPlan | undefined)[] } {
    const ranges: ByteRange[] = [];
    const planOf = (source: Source | undefined): ColumnPlan | undefined => {
      if (!source) return undefined;
      const { runVersion, dictionarySize } = this.encodingOf(source);
      const streams: Partial<Record<StreamKind, StreamPlan>> = {};
      for (const { kind, range, skip } of this.streamsOf(source, span)) {
        streams[kind] = { bytes: ranges.push(range) - 1, skip };
      }
      return { kind: source.kind, runVersion, dictionarySize, streams, children: source.children.map(planOf) };
    };
    return { ranges, columns: sources.map(planOf) };
  }

  private encodingOf({ column }: Source): Pick<ColumnPlan, 'runVersion' | 'dictionarySize'> {
    const stated = this.footer.encodings?.[column];
    const { kind = Encoding.direct, dictionarySize = 0 } = stated ?? {};
    if (!stated || kind > Encoding.dictionaryV2) throw new Error('a column has no known encoding');
    const hasDictionary = kind === Encoding.dictionary || kind === Encoding.dictionaryV2;
    return { runVersion: kind < Encoding.directV2 ? 1 : 2, dictionarySize: hasDictionary ? dictionarySize : undefined };
  }

  private usesOf(source: Source): StreamUse[] {
    const uses = valueStreams(source.kind, this.encodingOf(source).dictionarySize !== undefined);
    return this.streams.get(source.column)?.has(StreamKind.present)
      ? [[StreamKind.present, Depth.bits], ...uses]
      : uses;
  }

  private positionCount(depth: number): number {
    return depth === Depth.whole ? 0 : depth + (this.packing.compression === 'none' ? 1 : 2);
  }

  private *streamsOf(
    source: Source,
    span: GroupSpan | undefined,
  ): Iterable<{ kind: StreamKind; range: ByteRange; skip: number[] }> {
    const stored = this.streams.get(source.column);
    const groups = span?.indexes.get(source.column)?.groups;
    const packed = this.packing.compression !== 'none';
    let next = 0;
    for (const [kind, depth] of this.usesOf(source)) {
      const range = stored?.get(kind);
      if (!span || depth === Depth.whole) {
        if (range) yield { kind, range, skip: [] };
        continue;
      }
      const at = next;
      next += this.positionCount(depth);
      if (!range) continue;
      const [start = 0, ...skip] = groups![span.first]!.positions!.slice(at, next);
      const end = Math.min(range.length, (groups?.[span.end]?.positions?.[at] ?? range.length) + this.overhang());
      yield { kind, range: { offset: range.offset + start, length: end - start }, skip: packed ? skip : [0, ...skip] };
    }
  }

  /** A group's last values lie in the run that the next group's position names, which may go on in further chunks. */
  private overhang(): number {
    const { compression, chunkSize } = this.packing;
    // An index may count past the end of one run.
    const runs = 2 * MAX_RUN_BYTES;
    return compression === 'none' ? runs : (1 + Math.ceil(runs / chunkSize)) * (CHUNK_HEADER + chunkSize);
  }
}
