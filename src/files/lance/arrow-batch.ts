// The one batch of an Arrow IPC file whose schema is known, as Lance's native package hands it over.

import { unpackBits } from '../../types/bytes/bits.ts';
import { invariant } from '../../types/errors.ts';
import type { StoredField } from './metadata.ts';
import type { FixedRun, Page, Presence, Spans, StringRun } from './page.ts';

/** Starts each message, and is followed by the length of its FlatBuffer. */
const MARKER = Buffer.from('ffffffff', 'hex');
const Message = { header: 2 } as const;
const RecordBatch = { nodes: 1, buffers: 2 } as const;

/** A page for each of the fields, which come depth first. */
export function arrowPages(file: Buffer, fields: readonly StoredField[]): Page[] {
  const endOf = (message: number): number => message + 8 + file.readInt32LE(message + 4);
  // The schema comes first, and has no body.
  const message = endOf(file.indexOf(MARKER));
  const body = file.subarray(endOf(message));
  const follow = (at: number): number => at + file.readUInt32LE(at);
  const member = (table: number, index: number): number =>
    follow(table + file.readUInt16LE(table - file.readInt32LE(table) + 4 + 2 * index));
  /** A vector of pairs of 64-bit numbers. */
  const pairs = (vector: number): [number, number][] =>
    Array.from({ length: file.readUInt32LE(vector) }, (_, i) => [
      Number(file.readBigInt64LE(vector + 4 + 16 * i)),
      Number(file.readBigInt64LE(vector + 12 + 16 * i)),
    ]);
  const batch = member(follow(message + 8), Message.header);
  const nodes = pairs(member(batch, RecordBatch.nodes));
  const buffers = pairs(member(batch, RecordBatch.buffers)).map(([at, length]) => body.subarray(at, at + length));
  const pages = fields.map(({ logicalType = '' }, i) => {
    const [length = 0, nullCount = 0] = nodes[i] ?? [];
    const [validity, ...data] = buffers.splice(0, bufferCount(logicalType));
    return new ArrowPage(length, nullCount > 0 ? validity : undefined, data, logicalType.startsWith('large_') ? 8 : 4);
  });
  invariant(nodes.length === fields.length && buffers.length === 0, "a batch has the layout of its file's fields");
  return pages;
}

function bufferCount(logicalType: string): number {
  if (/^(large_)?(string|binary)$/.test(logicalType)) return 3;
  return logicalType === 'null' ? 0 : logicalType === 'struct' ? 1 : 2;
}

class ArrowPage implements Page {
  readonly start = 0;

  constructor(
    readonly end: number,
    private readonly validity: Buffer | undefined,
    /** The values, or the offsets and then any bytes. */
    private readonly data: readonly Buffer[],
    private readonly offsetWidth: number,
  ) {}

  async fixed(bits: number, from: number, to: number): Promise<FixedRun> {
    const [values] = this.data as [Buffer];
    const raw =
      bits === 1 ? unpackBits(values, 1, from, to - from) : values.subarray((from * bits) / 8, (to * bits) / 8);
    return { present: await this.rows(from, to), raw: new Uint8Array(raw) };
  }

  async strings(from: number, to: number): Promise<StringRun> {
    const { present, first, offsets } = await this.lists(from, to);
    return { present, offsets, bytes: this.data[1]!.subarray(first, first + offsets.at(-1)!) };
  }

  async lists(from: number, to: number): Promise<Spans> {
    const offsetAt = (slot: number): number => this.data[0]!.readInt32LE(slot * this.offsetWidth);
    const first = offsetAt(from);
    const offsets = new Int32Array(to - from + 1).map((_, i) => offsetAt(from + i) - first);
    return { present: await this.rows(from, to), first, offsets };
  }

  async rows(from: number, to: number): Promise<Presence> {
    return this.validity ? new Uint8Array(unpackBits(this.validity, 1, from, to - from)) : null;
  }
}
