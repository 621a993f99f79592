// The indexes of one data file: a head that lists them by column and kind, and then their bodies.
import { asBuffer } from '../../types/bytes/views.ts';
import { Input, Output } from './big-endian.ts';

const MAGIC = 1493475289347502n;
const VERSION = 1;
const HEAD_LENGTH_AT = 12;
/** In place of the start of an index that was given no rows. */
const NO_BODY = -1;

/** Ends the name of the extra file that holds a data file's indexes. */
export const INDEX_SUFFIX = '.index';

/** Bodies by column, then by kind, such as `bitmap`. */
export type FileIndexes = ReadonlyMap<string, ReadonlyMap<string, Buffer>>;

export function encodeFileIndexes(indexes: FileIndexes): Buffer {
  const output = new Output().long(MAGIC).int(VERSION).int(0).int(indexes.size);
  const bodies: { startAt: number; body: Buffer }[] = [];
  for (const [column, kinds] of indexes) {
    output.text(column).int(kinds.size);
    for (const [kind, body] of kinds) {
      bodies.push({ startAt: output.text(kind).length, body });
      output.int(0).int(body.length);
    }
  }
  // The head ends with the length of a part that is kept for later versions.
  output.patchInt(HEAD_LENGTH_AT, output.int(0).length);
  let start = output.length;
  for (const { startAt, body } of bodies) {
    output.patchInt(startAt, start);
    start += body.length;
  }
  return Buffer.concat([output.view(), ...bodies.map(({ body }) => body)]);
}

/** Indexes are optional, so a later version of the format reads as none. */
export function decodeFileIndexes(bytes: Uint8Array): FileIndexes {
  const source = asBuffer(bytes);
  const input = new Input(source);
  if (input.long() !== MAGIC) throw new Error('it has no known magic number');
  const indexes = new Map<string, Map<string, Buffer>>();
  if (input.int() !== VERSION) return indexes;
  input.at = HEAD_LENGTH_AT + 4;
  for (let columns = input.count(); columns > 0; columns--) {
    const kinds = new Map<string, Buffer>();
    indexes.set(input.text(), kinds);
    for (let count = input.count(); count > 0; count--) {
      const [kind, start, length] = [input.text(), input.int(), input.int()];
      if (start !== NO_BODY) kinds.set(kind, new Input(source, start).take(length));
    }
  }
  return indexes;
}
