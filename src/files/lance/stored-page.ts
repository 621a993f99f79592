// Reads any run of a page's slots. Pages can be very large, but their encodings let a run be read by itself.

import { unzstd } from '../../format/avro-codecs.ts';
import type { ByteRange } from '../../storage/file-store.ts';
import { unpackBits } from '../../types/bytes/bits.ts';
import { type LochanError, unsupported } from '../../types/errors.ts';
import { withoutDictionary } from '../columns/reshape.ts';
import type { LocalFile } from '../file-format.ts';
import { readBytes } from '../read-bytes.ts';
import type { ArrayEncoding, BinaryEncoding, FixedEncoding, Flat, PageMetadata } from './metadata.ts';
import type { FixedRun, Page, Presence, Spans, StringRun } from './page.ts';

const ZSTD_MAGIC = 0xfd2fb528;
/** Later writers put the plain size before a zstd frame. */
const SIZE_PREFIX = 8;

export class StoredPage implements Page {
  readonly start: number;
  readonly end: number;
  /** Of a page of lists, among the slots of their elements' column. */
  readonly itemsEnd: number;
  readonly buffers: readonly ByteRange[];
  private readonly encoding: ArrayEncoding;
  /** A compressed buffer has to be read whole, so it is kept until the page's last slot is read. */
  private unpacked: Buffer | undefined;

  constructor(
    private readonly file: LocalFile,
    { length = 0, encoding, bufferOffsets = [], bufferSizes = [] }: PageMetadata,
    previous: StoredPage | undefined,
  ) {
    this.encoding = encoding?.direct?.any?.value ?? {};
    this.start = previous?.end ?? 0;
    this.end = this.start + length;
    this.itemsEnd = (previous?.itemsEnd ?? 0) + (this.encoding.list?.itemCount ?? 0);
    this.buffers = bufferOffsets.map((offset, i) => ({ offset, length: bufferSizes[i] ?? 0 }));
    if (this.buffers.some((range) => range.offset + range.length > file.size))
      throw new Error('a page lies outside it');
  }

  async fixed(bits: number, from: number, to: number, encoding: FixedEncoding = this.encoding): Promise<FixedRun> {
    const { flat, nullable: { noNulls, someNulls, allNulls } = {} } = encoding;
    if (allNulls) return { present: new Uint8Array(to - from), raw: new Uint8Array((to - from) * Math.ceil(bits / 8)) };
    const raw = await this.flat(flat ?? (noNulls ?? someNulls)?.values?.flat, bits, from, to);
    return { raw, present: someNulls ? await this.flat(someNulls.validity?.flat, 1, from, to) : null };
  }

  async strings(from: number, to: number): Promise<StringRun> {
    const { binary, dictionary } = this.encoding;
    if (!dictionary) return this.binary(binary, from, to);
    const items = await this.binary(dictionary.items?.binary, 0, dictionary.count ?? 0);
    const { raw } = await this.fixed(8, from, to, dictionary.indexes ?? {});
    const [present, indexes] = [new Uint8Array(raw.length), new Int32Array(raw.length)];
    for (let slot = 0; slot < raw.length; slot++) {
      if (raw[slot]! >= items.offsets.length) throw new Error('an index lies outside its dictionary');
      present[slot] = raw[slot] === 0 ? 0 : (items.present?.[raw[slot]! - 1] ?? 1);
      indexes[slot] = raw[slot]!;
    }
    // An empty first item stands for NULL.
    const withNull = { bytes: items.bytes, offsets: Int32Array.of(0, ...items.offsets) };
    const { length } = raw;
    return {
      ...withoutDictionary({ kind: 'dictionary', length, count: length, present, indexes, dictionary: withNull }),
      present,
    };
  }

  async lists(from: number, to: number): Promise<Spans> {
    const { ends, nullAdjustment = 0, itemCount = 0 } = this.encoding.list ?? {};
    const spans = await this.spans(ends, nullAdjustment, from, to);
    const end = spans.first + spans.offsets.at(-1)!;
    if (to === this.end - this.start ? end !== itemCount : end > itemCount)
      throw new Error('its lists and their elements disagree');
    return { ...spans, first: this.itemsEnd - itemCount + spans.first };
  }

  /** Only Lochan's own files tell which rows are NULL. */
  async rows(from: number, to: number): Promise<Presence> {
    if (!this.encoding.struct) throw this.unknownEncoding();
    return this.buffers.length === 0 ? null : this.flat({ bits: 1 }, 1, from, to);
  }

  private async binary(encoding: BinaryEncoding = {}, from: number, to: number): Promise<StringRun> {
    const { present, first, offsets } = await this.spans(encoding.ends, encoding.nullAdjustment ?? 0, from, to);
    const { raw } = await this.fixed(8, first, first + offsets.at(-1)!, encoding.bytes ?? {});
    if (to === this.end - this.start) this.unpacked = undefined;
    return { present, offsets, bytes: raw };
  }

  private async spans(encoding: FixedEncoding = {}, nullAdjustment: number, from: number, to: number): Promise<Spans> {
    // A slot starts where the one before it ends.
    const before = Math.min(from, 1);
    const raw = await this.flat(encoding.flat ?? encoding.nullable?.noNulls?.values?.flat, 64, from - before, to);
    const words = new Uint32Array(raw.buffer, raw.byteOffset, raw.length / 4);
    const stored = (index: number): number => words[2 * index]! + words[2 * index + 1]! * 2 ** 32;
    const first = before ? stored(0) % nullAdjustment : 0;
    const [present, offsets] = [new Uint8Array(to - from), new Int32Array(to - from + 1)];
    for (let slot = 0; slot < present.length; slot++) {
      const value = stored(slot + before);
      present[slot] = value < nullAdjustment ? 1 : 0;
      const end = (value < nullAdjustment ? value : value - nullAdjustment) - first;
      if (!(end >= offsets[slot]! && end < 2 ** 31)) throw new Error('its offsets are out of order');
      offsets[slot + 1] = end;
    }
    return { present, first, offsets };
  }

  private async flat(flat: Flat | undefined, bits: number, from: number, to: number): Promise<Uint8Array> {
    if (!flat || flat.buffer?.scope) throw this.unknownEncoding();
    const buffer = this.buffers[flat.buffer?.index ?? 0];
    if (!buffer || flat.bits !== bits) throw new Error('a page does not have the buffer that its type needs');
    const [start, end] = [Math.floor((from * bits) / 8), Math.ceil((to * bits) / 8)];
    const { scheme = 'none' } = flat.compression ?? {};
    const whole = scheme === 'none' ? undefined : await this.unpack(buffer, scheme);
    if (end > (whole ?? buffer).length) throw new Error('a page ends early');
    const bytes = whole
      ? new Uint8Array(whole.subarray(start, end))
      : (await readBytes(this.file, [{ offset: buffer.offset + start, length: end - start }]))[0]!;
    return bits === 1 ? new Uint8Array(unpackBits(bytes, 1, from & 7, to - from)) : bytes;
  }

  private async unpack(buffer: ByteRange, scheme: string): Promise<Buffer> {
    if (scheme !== 'zstd') throw unsupported(`the compression '${scheme}' of the Lance file ${this.file.path}`);
    if (this.unpacked) return this.unpacked;
    const [packed] = (await readBytes(this.file, [buffer])) as [Buffer];
    this.unpacked = unzstd(packed.readUInt32LE(0) === ZSTD_MAGIC ? packed : packed.subarray(SIZE_PREFIX));
    return this.unpacked;
  }

  private unknownEncoding(): LochanError {
    return unsupported(`the encoding of a page of the Lance file ${this.file.path}`);
  }
}
