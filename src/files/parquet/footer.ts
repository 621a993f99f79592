import { type FileHandle, open } from 'node:fs/promises';
import { corrupt, LochanError, messageOf } from '../../types/errors.ts';
import { type Footer, footerCodec } from './metadata.ts';
import { type Codec, decode, encode, ThriftReader } from './thrift.ts';

export const MAGIC = Buffer.from('PAR1');
/** The footer's length and the magic bytes. */
const TRAILER_SIZE = 8;

export async function readRange(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
  if (bytesRead < length) throw corrupt('it is cut short');
  return buffer;
}

/** Decodes the footer of the Parquet file at `path`. Every failure names the file. */
export async function readFooter<T>(path: string, codec: Codec<T>): Promise<T> {
  let file: FileHandle | undefined;
  try {
    file = await open(path);
    const end = (await file.stat()).size - TRAILER_SIZE;
    const trailer = end < MAGIC.length ? undefined : await readRange(file, end, TRAILER_SIZE);
    if (!trailer?.subarray(4).equals(MAGIC)) throw corrupt('it is cut short, or is not Parquet');
    const length = trailer.readUInt32LE();
    if (length > end - MAGIC.length) throw corrupt('its footer is longer than the file');
    return decode(codec, new ThriftReader(await readRange(file, end - length, length)));
  } catch (cause) {
    const kind = cause instanceof LochanError ? cause.kind : 'unavailable';
    const reason = (cause as NodeJS.ErrnoException).code === 'ENOENT' ? 'it does not exist' : messageOf(cause);
    throw new LochanError(kind, `cannot read the Parquet file ${path}: ${reason}`, { cause });
  } finally {
    await file?.close();
  }
}

/** All that follows a file's last row group. */
export function encodeFooter(footer: Footer): Buffer {
  const body = encode(footerCodec, footer);
  const length = Buffer.alloc(4);
  length.writeUInt32LE(body.length);
  return Buffer.concat([body, length, MAGIC]);
}
