// The framing of an Avro file: a header, then blocks of records, each followed by the header's marker.
import type { ByteCursor } from '../../types/bytes/cursor.ts';
import { ByteSink } from '../../types/bytes/sink.ts';

const MAGIC = Buffer.from('Obj\x01', 'latin1');
const MARKER_SIZE = 16;

export interface Header {
  readonly schema: string;
  readonly codec: string;
  readonly marker: Uint8Array;
}

export interface Block {
  readonly rowCount: number;
  readonly bytes: Buffer;
}

/** A count or a size. */
export function readLength(cursor: ByteCursor): number {
  const length = cursor.zigzag();
  if ((cursor.high | (length >> 31)) !== 0) throw new Error('it states an impossible length');
  return length;
}

/** The items in the next run of an array or a map. The last run has none. */
export function readRunLength(cursor: ByteCursor): number {
  const count = cursor.zigzag();
  if (cursor.high !== count >> 31) throw new Error('it states an impossible length');
  // A negative count is followed by the run's size in bytes.
  if (count < 0) readLength(cursor);
  return Math.abs(count);
}

export function readHeader(cursor: ByteCursor): Header {
  if (!cursor.take(MAGIC.length).equals(MAGIC)) throw new Error('it is not an Avro file');
  const text = (): string => cursor.take(readLength(cursor)).toString();
  const entries = new Map<string, string>();
  for (let count = readRunLength(cursor); count > 0; count = readRunLength(cursor)) {
    for (; count > 0; count--) entries.set(text(), text());
  }
  const marker = Uint8Array.from(cursor.take(MARKER_SIZE));
  return { schema: entries.get('avro.schema') ?? '', codec: entries.get('avro.codec') ?? 'null', marker };
}

export function readBlock(cursor: ByteCursor, { marker }: Header): Block {
  const rowCount = readLength(cursor);
  const bytes = cursor.take(readLength(cursor));
  if (!cursor.take(MARKER_SIZE).equals(marker)) throw new Error('a block does not end where it should');
  return { rowCount, bytes };
}

export function encodeHeader({ schema, codec, marker }: Header): Uint8Array[] {
  const entries = ['avro.schema', schema, 'avro.codec', codec].map((text) => Buffer.from(text));
  return [
    MAGIC,
    lengths(entries.length / 2),
    ...entries.flatMap((bytes) => [lengths(bytes.length), bytes]),
    lengths(0),
    marker,
  ];
}

export function encodeBlock({ rowCount, bytes }: Block, { marker }: Header): Uint8Array[] {
  return [lengths(rowCount, bytes.length), bytes, marker];
}

function lengths(...values: number[]): Buffer {
  const sink = new ByteSink();
  for (const value of values) sink.zigzag(value);
  return sink.view();
}
