// The pages of one column chunk, in the encodings of Parquet's first version, as the engine writes them too.
import { packBits } from '../../../types/bytes/bits.ts';
import { ByteSink } from '../../../types/bytes/sink.ts';
import type { Levels } from '../../spool/levels.ts';
import { allDefined, Encoding, encodeLevels, PageType } from '../../spool/pages.ts';
import { type Chunk, pageHeaderCodec } from '../metadata.ts';
import { PAGE_BYTES } from '../sizes.ts';
import { type Decoded, encode } from '../thrift.ts';
import type { LeafRows } from './leaves.ts';
import { boundsOf, type Dictionary, dictionaryOf, gather, plainBytes, plainPageCount } from './values.ts';

/** It must not keep the parts, which are valid only during the call. */
export type Compress = (parts: readonly Uint8Array[]) => Promise<{ body: Buffer; rawSize: number }>;

export interface EncodedChunk extends Pick<Chunk, 'encodings' | 'valueCount' | 'rawSize' | 'statistics'> {
  readonly parts: readonly Uint8Array[];
  /** Of the dictionary's page, which comes first; 0 if there is none. */
  readonly dictionarySize: number;
}

interface Page {
  readonly parts: [header: Uint8Array, body: Uint8Array];
  readonly rawSize: number;
}

type PageDetails = Omit<Decoded<typeof pageHeaderCodec>, 'size' | 'rawSize'>;

/** All is encoded when it returns, and only the compression is still under way. */
export async function encodeChunk({ column, slots, levels }: LeafRows, compress: Compress): Promise<EncodedChunk> {
  const takesDictionary = column.type.kind !== 'BOOLEAN' && slots.length > 1;
  const isConstant = takesDictionary && column.isConstant;
  const values = gather(column, isConstant ? slots.subarray(0, 2) : slots);
  const dictionary = takesDictionary ? dictionaryOf(column, values) : undefined;
  const [min, max] = boundsOf(column, dictionary?.entries ?? values);
  const pages: Promise<Page>[] = [];
  const addPage = (details: PageDetails, parts: readonly Uint8Array[]): void => {
    const page = compress(parts).then(({ body, rawSize }): Page => {
      const header = encode(pageHeaderCodec, { ...details, rawSize, size: body.length });
      return { parts: [header, body], rawSize: header.length + rawSize };
    });
    pages.push(page);
  };
  const { width } = column;
  const encoding = dictionary ? Encoding.firstDictionary : Encoding.plain;
  if (dictionary) {
    const details = { valueCount: dictionary.entries.length / width, encoding };
    addPage({ type: PageType.dictionary, dictionary: details }, [plainBytes(column, dictionary.entries)]);
  }
  const entries = levels?.definition.length ?? slots.length;
  for (let entry = 0, first = 0; entry < entries; ) {
    const wanted = dictionary ? Math.min(PAGE_BYTES, slots.length - first) : plainPageCount(column, values, first);
    const [end, count] = levels ? pageEnd(levels, entry, wanted) : [entry + wanted, wanted];
    const data = {
      valueCount: end - entry,
      encoding,
      definitionEncoding: Encoding.runs,
      repetitionEncoding: Encoding.runs,
    };
    addPage({ type: PageType.data, data }, [
      ...(levels ? levelsBetween(levels, entry, end) : [allDefined(count)]),
      ...(dictionary
        ? packIndexes(dictionary, width, first, count)
        : [plainBytes(column, values.subarray(first * width, (first + count) * width))]),
    ]);
    [entry, first] = [end, first + count];
  }
  const done = await Promise.all(pages);
  return {
    parts: done.flatMap(({ parts }) => parts),
    dictionarySize: dictionary ? done[0]!.parts[0].length + done[0]!.parts[1].length : 0,
    encodings: [encoding, Encoding.runs],
    valueCount: entries,
    rawSize: done.reduce((sum, { rawSize }) => sum + rawSize, 0),
    statistics: { nullCount: entries - slots.length, ...(min && { min, max, minIsExact: true, maxIsExact: true }) },
  };
}

/** A page ends before the first row that would add to its `wanted` values. Returns that entry, and the page's values. */
function pageEnd({ definition, repetition, depth }: Levels, start: number, wanted: number): [number, number] {
  let count = 0;
  let end = start;
  for (; end < definition.length; end++) {
    if (definition[end] !== depth) continue;
    if (count >= wanted && !repetition?.[end]) break;
    count++;
  }
  return [end, count];
}

function levelsBetween({ definition, repetition, depth, lists }: Levels, start: number, end: number): Uint8Array[] {
  const repeats = repetition ? encodeLevels(repetition.subarray(start, end), lists) : [];
  return [...repeats, ...encodeLevels(definition.subarray(start, end), depth)];
}

/** One run: of a repeated index if there is only one, and otherwise of packed ones. */
function packIndexes({ entries, indexes }: Dictionary, width: number, first: number, count: number): Uint8Array[] {
  const bits = 32 - Math.clz32(entries.length / width - 1);
  const groups = Math.ceil(count / 8);
  const head = new ByteSink();
  head.byte(Math.max(1, bits));
  head.varint(bits === 0 ? count * 2 : groups * 2 + 1);
  return [
    head.view(),
    bits === 0 ? Uint8Array.of(0) : packBits(indexes.subarray(first, first + count), bits, groups * 8),
  ];
}
