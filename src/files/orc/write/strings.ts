import { bytesOf } from '../../../types/bytes/views.ts';
import type { ByteStrings, BytesColumn } from '../../columns/column.ts';
import { takeStrings, takeWords } from '../../columns/reshape.ts';
import { Encoding, StreamKind } from '../metadata.ts';
import { lengthsOf } from '../words.ts';
import { Dictionary } from './dictionary.ts';
import { IntegerStream } from './runs.ts';
import { type Packer, Stream } from './stream.ts';
import type { ValueWriter } from './values.ts';

/** Building a larger dictionary costs more time than it saves space. */
const DICTIONARY_ENTRIES = 2 ** 13;
const DICTIONARY_BYTES = 2 ** 20;
/** Of the values, the share that may be distinct. */
const DISTINCT_SHARE = 0.8;
const GROUP_START = 'group';

/** Keeps a stripe's strings as references to a dictionary, until they turn out to have too many values. */
export class StringWriter implements ValueWriter {
  private dictionary: Dictionary | undefined;
  private held: (Int32Array | typeof GROUP_START)[] = [];
  private heldCount = 0;
  private readonly bytes: Stream;
  private readonly lengths: IntegerStream;

  constructor(
    private readonly packer: Packer,
    mayUseDictionary: boolean,
  ) {
    this.dictionary = mayUseDictionary ? new Dictionary(DICTIONARY_ENTRIES, DICTIONARY_BYTES) : undefined;
    this.bytes = new Stream(packer);
    this.lengths = new IntegerStream(packer);
  }

  get size(): number {
    const { dictionary } = this;
    if (!dictionary) return this.bytes.length + this.lengths.length;
    return dictionary.byteCount + this.heldCount * (dictionary.count > 256 ? 2 : 1);
  }

  startGroup(): void {
    if (this.dictionary) this.held.push(GROUP_START);
    else for (const stream of [this.bytes, this.lengths]) stream.mark();
  }

  add(column: BytesColumn): void {
    const indexes = this.dictionary?.indexesOf(column);
    if (indexes) {
      this.held.push(indexes);
      this.heldCount += indexes.length;
    } else {
      this.dropDictionary();
      this.writeStrings(column);
    }
  }

  finish(): ReturnType<ValueWriter['finish']> {
    if (this.dictionary && this.dictionary.count >= this.heldCount * DISTINCT_SHARE) this.dropDictionary();
    const { dictionary, bytes, lengths } = this;
    const streams: [StreamKind, Stream][] = [
      [dictionary ? StreamKind.dictionary : StreamKind.data, bytes],
      [StreamKind.length, lengths],
    ];
    if (!dictionary) return { encoding: { kind: Encoding.directV2 }, streams };

    const entries = dictionary.entries();
    const order = sortedOrder(entries);
    const ranks = new Int32Array(order.length);
    for (const [rank, index] of order.entries()) ranks[index] = rank;
    this.writeStrings(takeStrings(entries, order));
    const references = new IntegerStream(this.packer);
    for (const indexes of this.held) {
      if (indexes === GROUP_START) references.mark();
      else references.write(takeWords(ranks, 1, indexes), 1, false);
    }
    const encoding = { kind: Encoding.dictionaryV2, dictionarySize: order.length };
    return { encoding, streams: [[StreamKind.data, references], ...streams] };
  }

  private dropDictionary(): void {
    const entries = this.dictionary?.entries();
    if (!entries) return;
    this.dictionary = undefined;
    for (const indexes of this.held) {
      if (indexes === GROUP_START) this.startGroup();
      else this.writeStrings(takeStrings(entries, indexes));
    }
    this.held = [];
  }

  private writeStrings({ offsets, bytes }: ByteStrings): void {
    this.bytes.sink.append(bytes, offsets[0]!, offsets.at(-1)! - offsets[0]!);
    this.bytes.spill();
    this.lengths.write(lengthsOf(offsets), 1, false);
  }
}

function sortedOrder({ offsets, bytes }: ByteStrings): Int32Array {
  const all = bytesOf(bytes);
  const keys = Array.from(offsets.subarray(1), (end, i) => all.toString('latin1', offsets[i], end));
  return Int32Array.from(keys.keys()).sort((left, right) => (keys[left]! < keys[right]! ? -1 : 1));
}
