// These reads are synchronous: they are small, and a trip through the thread pool costs more than they do.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { corrupt, LochanError } from '../../types/errors.ts';
import { systemProblem } from '../../types/system-problem.ts';
import { type Footer, footerCodec } from './metadata.ts';
import { type Codec, decode, encode, ThriftReader } from './thrift.ts';

export const MAGIC = Buffer.from('PAR1');
/** The footer's length and the magic bytes. */
export const TRAILER_SIZE = 8;

export function readRange(file: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  if (readSync(file, buffer, 0, length, position) < length) throw corrupt('it is cut short');
  return buffer;
}

/** Decodes the footer of the Parquet file at `path`. Every failure names the file. */
export function readFooter<T>(path: string, codec: Codec<T>): T {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    const end = fstatSync(file).size - TRAILER_SIZE;
    const trailer = end < MAGIC.length ? undefined : readRange(file, end, TRAILER_SIZE);
    if (!trailer?.subarray(4).equals(MAGIC)) throw corrupt('it is cut short, or is not Parquet');
    const length = trailer.readUInt32LE();
    if (length > end - MAGIC.length) throw corrupt('its footer is longer than the file');
    return decode(codec, new ThriftReader(readRange(file, end - length, length)));
  } catch (cause) {
    const kind = cause instanceof LochanError ? cause.kind : 'unavailable';
    throw new LochanError(kind, `cannot read the Parquet file ${path}: ${systemProblem(cause)}`, { cause });
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** All that follows a file's last row group. */
export function encodeFooter(footer: Footer): Buffer {
  const body = encode(footerCodec, footer);
  const length = Buffer.alloc(4);
  length.writeUInt32LE(body.length);
  return Buffer.concat([body, length, MAGIC]);
}
