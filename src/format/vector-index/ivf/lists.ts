// The end of every IVF file: a table of its lists, and then each list's row ids and codes.
import { ByteSink } from '../../../types/bytes/sink.ts';
import { asBuffer } from '../../../types/bytes/views.ts';
import type { IndexBytes } from '../index-kind.ts';
import { damagedIndex, type Sections } from '../sections.ts';
import { type Clustered, mapClusters } from './clusters.ts';

const ENTRY_SIZE = 16;
/** The first id, and the length of the differences that follow it. */
const IDS_HEAD = 12;

export type ListOrder = 'ids-first' | 'codes-first';

export interface ListEntry {
  readonly offset: number;
  readonly count: number;
  readonly idBytes: number;
  readonly codeBytes: number;
}

/** The whole file, of which `head` is all that comes before the table. */
export function withLists(
  head: readonly Uint8Array[],
  clustered: Clustered,
  order: ListOrder,
  codesOf: (start: number, end: number, list: number) => Uint8Array,
): Uint8Array[] {
  const table = Buffer.alloc(ENTRY_SIZE * (clustered.starts.length - 1));
  let offset = head.reduce((sum, piece) => sum + piece.length, table.length);
  const lists = mapClusters(clustered, (start, end, list) => {
    table.writeBigInt64LE(BigInt(offset), ENTRY_SIZE * list);
    if (start === end) return [];
    const [ids, codes] = [encodeIds(clustered.ids.subarray(start, end)), codesOf(start, end, list)];
    table.writeInt32LE(end - start, ENTRY_SIZE * list + 8);
    table.writeInt32LE(ids.length - IDS_HEAD, ENTRY_SIZE * list + 12);
    offset += ids.length + codes.length;
    return order === 'ids-first' ? [ids, codes] : [codes, ids];
  });
  return [...head, table, ...lists.flat()];
}

function encodeIds(ids: Int32Array): Buffer {
  const sink = new ByteSink(IDS_HEAD + 2 * ids.length);
  sink.extend(IDS_HEAD);
  for (let i = 0; i < ids.length; i++) sink.varint(ids[i]! - (ids[i - 1] ?? ids[i]!));
  sink.bytes.writeBigInt64LE(BigInt(ids[0]!));
  sink.bytes.writeInt32LE(sink.length - IDS_HEAD, 8);
  return sink.view();
}

export async function readListTable(sections: Sections, lists: number, bytesPerVector: number): Promise<ListEntry[]> {
  const table = asBuffer(await sections.bytes(ENTRY_SIZE * lists));
  const entries = Array.from({ length: lists }, (_, list) => {
    const count = table.readUInt32LE(ENTRY_SIZE * list + 8);
    const offset = Number(table.readBigInt64LE(ENTRY_SIZE * list));
    return { offset, count, idBytes: table.readUInt32LE(ENTRY_SIZE * list + 12), codeBytes: count * bytesPerVector };
  });
  const size = entries.reduce((sum, { idBytes, codeBytes }) => sum + idBytes + codeBytes, 0);
  sections.require(size <= sections.file.size, 'its lists are larger than the file');
  return entries;
}

export async function readList(
  file: IndexBytes,
  { offset, count, idBytes, codeBytes }: ListEntry,
  order: ListOrder,
): Promise<{ ids: Int32Array; codes: Uint8Array }> {
  const bytes = await file.read(offset, IDS_HEAD + idBytes + codeBytes);
  const [idsAt, codesAt] = order === 'ids-first' ? [0, IDS_HEAD + idBytes] : [codeBytes, 0];
  const ids = decodeIds(asBuffer(bytes.subarray(idsAt, idsAt + IDS_HEAD + idBytes)), count);
  if (!ids) throw damagedIndex(file, 'the row ids of a list cannot be read');
  return { ids, codes: bytes.subarray(codesAt, codesAt + codeBytes) };
}

function decodeIds(bytes: Buffer, count: number): Int32Array | undefined {
  const ids = new Int32Array(count);
  let id = Number(bytes.readBigInt64LE());
  let at = IDS_HEAD;
  for (let i = 0; i < count; i++) {
    for (let weight = 1, more = true; more; weight *= 0x80) {
      const byte = bytes[at++] ?? 0;
      id += (byte & 0x7f) * weight;
      more = byte > 0x7f;
    }
    if (!(id >= 0 && id < 2 ** 31)) return undefined;
    ids[i] = id;
  }
  return at === bytes.length ? ids : undefined;
}

/** Codes that lie vector by vector, `width` bytes each, put byte by byte. */
export function transpose(
  codes: Uint8Array,
  width: number,
  out: Uint8Array = new Uint8Array(codes.length),
): Uint8Array {
  const count = codes.length / width;
  for (let row = 0, from = 0; row < count; row++) for (let i = 0; i < width; i++) out[i * count + row] = codes[from++]!;
  return out;
}
