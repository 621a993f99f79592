import { packBits } from '../../types/bytes/bits.ts';
import { ByteSink } from '../../types/bytes/sink.ts';
import { bytesOf } from '../../types/bytes/views.ts';
import { Encoding } from './layout.ts';
import type { EncodedLeaf } from './leaf-writer.ts';

export type Compress = (block: Buffer) => Promise<Buffer>;

export interface EncodedBucket {
  readonly parts: readonly Uint8Array[];
  /** As in `Bucket`. */
  readonly rawSize: number;
}

/** Smaller pages compress badly on their own. Larger ones let a read unpack only the columns that it wants. */
const LEAST_PAGE_BYTES = 2 ** 11;

const sizeOf = ({ entries, nulls, data }: EncodedLeaf): number => entries.length + nulls.length + data.length;

export function encodeBucket(leaves: readonly EncodedLeaf[], compress: Compress): Promise<EncodedBucket> {
  const sizes = leaves.filter(({ nulls, data }) => nulls.length + data.length > 0).map(sizeOf);
  const isPaged = sizes.reduce((sum, size) => sum + size, 0) > LEAST_PAGE_BYTES * sizes.length;
  return isPaged ? inPages(leaves, compress) : asOneBlock(leaves, compress);
}

async function asOneBlock(leaves: readonly EncodedLeaf[], compress: Compress): Promise<EncodedBucket> {
  const entriesOf = (encoding: number): Uint8Array[] =>
    leaves.filter((leaf) => leaf.encoding === encoding).map((leaf) => leaf.entries);
  const raw = Buffer.concat([
    packBits(
      Uint8Array.from(leaves, (leaf) => leaf.encoding),
      2,
    ),
    packBits(
      Uint8Array.from(leaves, (leaf) => Number(leaf.nulls.length > 0)),
      1,
    ),
    ...entriesOf(Encoding.constant),
    ...entriesOf(Encoding.dictionary),
    ...leaves.map((leaf) => leaf.nulls),
    ...leaves.map((leaf) => leaf.data),
  ]);
  return { parts: [await compress(raw)], rawSize: raw.length };
}

async function inPages(leaves: readonly EncodedLeaf[], compress: Compress): Promise<EncodedBucket> {
  const directory = new Uint32Array(leaves.length);
  const pages = new ByteSink();
  for (const [i, { encoding, entries, nulls, data }] of leaves.entries()) {
    if (encoding === Encoding.allNull) continue;
    const raw = Buffer.concat([Uint8Array.of(encoding, Number(nulls.length > 0)), entries, nulls, data]);
    const start = pages.length;
    pages.varint(raw.length);
    pages.append(await compress(raw));
    directory[i] = pages.length - start;
  }
  return { parts: [bytesOf(directory), pages.view()], rawSize: 0 };
}
