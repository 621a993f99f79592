// One column of one row group, as pages of version 1: Java misreads the encodings of version 2.
import type { ColumnStats } from '../../../format/stats.ts';
import type { Column } from '../../buffer/column.ts';
import { PAGE_BYTES, returnPage, takePage } from '../../buffer/pages.ts';
import { type Chunk, type PageHeader, Physical, pageHeaderCodec, type Statistics } from '../metadata.ts';
import { encode } from '../thrift.ts';
import { type Bounds, boundsOf } from './bounds.ts';
import type { Compression } from './compression.ts';
import { dictionaryOf, uniformDictionary } from './dictionary.ts';
import { bitWidthOf, maxHybridLength, writeHybrid, writeRepeated } from './hybrid.ts';
import { maxPlainLength, writePlain } from './plain.ts';
import { type Storage, storageOf } from './schema.ts';
import type { Leaf } from './shred.ts';

const Encoding = { plain: 0, dictionary: 2, hybrid: 3 } as const;
const PageType = { data: 0, dictionary: 2 } as const;
/** A look-up decodes one page of each column, so pages are small; this also leaves room in the pooled memory. */
const PAGE_TARGET_BYTES = PAGE_BYTES / 2;
const MAX_PAGE_ENTRIES = 32_768;
const MAX_BOUND_BYTES = 256;

export interface EncodedChunk {
  readonly parts: readonly Buffer[];
  /** Its offsets count from the first part. */
  readonly chunk: Omit<Chunk, 'path'>;
  readonly stats: ColumnStats;
}

interface Page {
  readonly parts: readonly Buffer[];
  readonly rawSize: number;
}

/** The values of the chunk being encoded. */
let scratch = new Int32Array();

/** Encodes at once, so the leaf may change as soon as this returns; only the compression goes on. */
export async function encodeChunk(leaf: Leaf, compression: Compression): Promise<EncodedChunk> {
  const { column, ids, count } = leaf;
  const writer = new PageWriter(leaf, storageOf(column.type), compression);
  const indexable = writer.storage.type !== Physical.boolean;
  const uniform = indexable && ids.length > 1 && (column.values.isUniform || column.length === 1);
  const { width } = column.values;
  const gathered = uniform ? ids.subarray(0, 1) : ids;
  if (scratch.length < gathered.length * width) scratch = new Int32Array(gathered.length * width);
  const words = scratch.subarray(0, gathered.length * width);
  column.values.gather(gathered, words);
  const dictionary = uniform
    ? uniformDictionary(words, ids.length)
    : indexable
      ? dictionaryOf(words, width)
      : undefined;
  const bounds = dictionary ? writer.writeIndexed(dictionary.words, dictionary.indexes) : writer.writePlain(words);
  const nullCount = count - ids.length;
  const statistics = { ...writer.statisticsOf(bounds), nullCount };
  const stats = {
    min: bounds ? column.datumOf(bounds.min) : null,
    max: bounds ? column.datumOf(bounds.max) : null,
    nullCount,
  };
  const pages = await Promise.all(writer.pages);
  const sizeOf = (some: readonly Page[]): number =>
    some.flatMap(({ parts }) => parts).reduce((sum, part) => sum + part.length, 0);
  return {
    parts: pages.flatMap(({ parts }) => parts),
    stats,
    chunk: {
      type: writer.storage.type,
      encodings: [dictionary ? Encoding.dictionary : Encoding.plain, Encoding.hybrid],
      codec: compression.codec,
      valueCount: count,
      rawSize: pages.reduce((sum, { rawSize }) => sum + rawSize, 0),
      size: sizeOf(pages),
      dictionaryOffset: dictionary && 0,
      dataOffset: dictionary ? sizeOf(pages.slice(0, 1)) : 0,
      statistics,
    },
  };
}

/** Some entries of a leaf, and those of its values that they have. */
interface Span {
  readonly start: number;
  readonly end: number;
  readonly firstValue: number;
  readonly endValue: number;
}

class PageWriter {
  readonly pages: Promise<Page>[] = [];
  private readonly column: Column;

  constructor(
    private readonly leaf: Leaf,
    readonly storage: Storage,
    private readonly compression: Compression,
  ) {
    this.column = leaf.column;
  }

  writeIndexed(entries: Int32Array, indexes: Uint16Array): Bounds | undefined {
    const { column, storage } = this;
    const size = entries.length / column.values.width;
    const header = { type: PageType.dictionary, dictionary: { valueCount: size, encoding: Encoding.dictionary } };
    this.add(header, maxPlainLength(column, entries), (page) => writePlain(column, storage, entries, page, 0));
    const bitWidth = bitWidthOf(size - 1);
    for (const span of this.spans(MAX_PAGE_ENTRIES)) {
      const some = indexes.subarray(span.firstValue, span.endValue);
      this.addData(span, Encoding.dictionary, undefined, 1 + maxHybridLength(some.length, bitWidth), (page, at) => {
        page[at] = bitWidth;
        const repeated = size === 1 && some.length > 0;
        return repeated
          ? writeRepeated(0, some.length, bitWidth, page, at + 1)
          : writeHybrid(some, bitWidth, page, at + 1);
      });
    }
    return boundsOf(column, entries);
  }

  writePlain(words: Int32Array): Bounds | undefined {
    const { column, storage } = this;
    const { width } = column.values;
    const valueBytes = Math.max(4, column.plainLength / Math.max(1, column.length));
    const extremes: number[] = [];
    let bounded = true;
    for (const span of this.spans(Math.min(MAX_PAGE_ENTRIES, Math.ceil(PAGE_TARGET_BYTES / valueBytes)))) {
      const some = words.subarray(span.firstValue * width, span.endValue * width);
      // This pass over scattered strings has no branch to wait on, so it draws them into the cache for the next two.
      const length = maxPlainLength(column, some);
      const bounds = boundsOf(column, some);
      if (bounds) extremes.push(...bounds.min, ...bounds.max);
      else bounded &&= some.length === 0;
      const statistics = {
        ...this.statisticsOf(bounds),
        // Given equal and exact bounds, the engine skips the page under IS NULL and then takes all its rows for NULL.
        minIsExact: false,
        maxIsExact: false,
        nullCount: span.end - span.start - (span.endValue - span.firstValue),
      };
      this.addData(span, Encoding.plain, statistics, length, (page, at) => writePlain(column, storage, some, page, at));
    }
    return bounded ? boundsOf(column, Int32Array.from(extremes)) : undefined;
  }

  statisticsOf(bounds: Bounds | undefined): Statistics {
    const { column, storage } = this;
    // INT96 has no defined order.
    if (!bounds || storage.type === Physical.int96) return {};
    const [min, max] = [bounds.min, bounds.max].map((words) => {
      if (column.strings) return column.strings.copyOf(words[0]!);
      const bytes = Buffer.alloc(maxPlainLength(column, words));
      return bytes.subarray(0, writePlain(column, storage, words, bytes, 0));
    }) as [Buffer, Buffer];
    return Math.max(min.length, max.length) > MAX_BOUND_BYTES ? {} : { min, max, minIsExact: true, maxIsExact: true };
  }

  /** Cuts the entries into pages, each of whole rows. */
  private *spans(entriesPerPage: number): Generator<Span> {
    const { count, definitions, maxDefinition, repetitions } = this.leaf;
    for (let start = 0, end = 0, endValue = 0; start < count; start = end) {
      end = Math.min(count, start + entriesPerPage);
      while (repetitions && end < count && repetitions[end] !== 0) end++;
      const firstValue = endValue;
      if (!definitions) endValue = end;
      else for (let i = start; i < end; i++) if (definitions[i] === maxDefinition) endValue++;
      yield { start, end, firstValue, endValue };
    }
  }

  private addData(
    { start, end }: Span,
    encoding: number,
    statistics: Statistics | undefined,
    maxLength: number,
    writeValues: (page: Buffer, at: number) => number,
  ): void {
    const { definitions, maxDefinition, repetitions, maxRepetition } = this.leaf;
    const valueCount = end - start;
    const writeLevels = (levels: Uint8Array | undefined, max: number, page: Buffer, at: number): number => {
      if (max === 0) return at;
      const bitWidth = bitWidthOf(max);
      const after = levels
        ? writeHybrid(levels.subarray(start, end), bitWidth, page, at + 4)
        : writeRepeated(max, valueCount, bitWidth, page, at + 4);
      page.writeUInt32LE(after - at - 4, at);
      return after;
    };
    const levelsLength = [maxRepetition, maxDefinition].reduce(
      (sum, max) => sum + 4 + maxHybridLength(valueCount, bitWidthOf(max)),
      0,
    );
    const data = {
      valueCount,
      encoding,
      definitionEncoding: Encoding.hybrid,
      repetitionEncoding: Encoding.hybrid,
      statistics,
    };
    this.add({ type: PageType.data, data }, levelsLength + maxLength, (page) =>
      writeValues(
        page,
        writeLevels(definitions, maxDefinition, page, writeLevels(repetitions, maxRepetition, page, 0)),
      ),
    );
  }

  private add(header: Omit<PageHeader, 'rawSize' | 'size'>, maxLength: number, write: (page: Buffer) => number): void {
    const memory = takePage(maxLength);
    const raw = Buffer.from(memory, 0, write(Buffer.from(memory)));
    this.pages.push(
      this.compression.compress(raw).then((body) => {
        returnPage(memory);
        const head = encode(pageHeaderCodec, { ...header, rawSize: raw.length, size: body.length });
        return { parts: [head, body], rawSize: head.length + raw.length };
      }),
    );
  }
}
