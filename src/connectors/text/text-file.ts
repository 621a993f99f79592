// Turns a user's file into what the engine reads in parallel: plain UTF-8 on local disk.
import { createReadStream, createWriteStream } from 'node:fs';
import { open, readFile, stat } from 'node:fs/promises';
import { extname } from 'node:path';
import { pipeline as pipe, type Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createInflate } from 'node:zlib';
import { getBOMEncoding, normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import type { Work } from '../../engine/work.ts';
import { zstdBound } from '../../format/unpack-limit.ts';
import { invalid, LochanError, messageOf, unsupported } from '../../types/errors.ts';
import { holdFailure } from '../hold-failure.ts';

export interface TextFile {
  /** What the user calls the file. */
  readonly name: string;
  /** Where its text is, which may be a scratch copy. */
  readonly path: string;
}

export const MAX_RECORD_BYTES = 16 * 2 ** 20;
const CHUNK_BYTES = 2 ** 20;
/** The zstd library works on whole buffers. */
const MAX_ZSTD_BYTES = 128 * 2 ** 20;
const MAX_UNPACKED_ZSTD_BYTES = 2 * 2 ** 30;

type Chunks = AsyncIterable<Uint8Array>;

/** The last stream of a pipeline throws any failure to its reader. */
const through = (transform: () => Transform) => (path: string) => pipe(createReadStream(path), transform(), () => {});

async function* unzstd(path: string): Chunks {
  if ((await stat(path)).size > MAX_ZSTD_BYTES)
    throw unsupported(`${path}: a zstd file of more than 128 MB`, {
      remedy: 'unpack it first, or compress it with gzip',
    });
  const packed = await readFile(path);
  if (zstdBound(packed) > MAX_UNPACKED_ZSTD_BYTES)
    throw unsupported(`${path}: a zstd file that unpacks to more than 2 GB`, {
      remedy: 'unpack it first, or compress it with gzip',
    });
  const { Decoder } = await import('@toondepauw/node-zstd');
  yield await new Decoder().decode(packed);
}

/** By suffix, as in Flink. The engine could unpack some itself, but on one thread and without checking sums. */
const UNPACKERS = new Map<string, ((path: string) => Chunks) | undefined>([
  ['.gz', through(createGunzip)],
  ['.gzip', through(createGunzip)],
  ['.deflate', through(createInflate)],
  ['.zst', unzstd],
  ['.bz2', undefined],
  ['.xz', undefined],
  ['.zip', undefined],
]);

/** `.csv` for both `a.csv` and `A.CSV.gz`. */
export function contentSuffix(name: string): string {
  const suffix = extname(name).toLowerCase();
  return UNPACKERS.has(suffix) ? contentSuffix(name.slice(0, -suffix.length)) : suffix;
}

export function lineError(file: TextFile, line: number, problem: string): LochanError {
  return invalid(`${file.name}, line ${line}: ${problem}`);
}

export async function scratchCopy(
  work: Work,
  name: string,
  content: AsyncIterable<string | Uint8Array>,
): Promise<TextFile> {
  holdFailure(content);
  const path = await work.scratchPath();
  await pipeline(content, createWriteStream(path), { signal: work.signal }).catch((error: unknown) => {
    work.signal.throwIfAborted();
    throw error;
  });
  return { name, path };
}

export async function readBytes(path: string, position: number, length: number): Promise<Buffer> {
  const handle = await open(path);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, position);
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}

/** Unpacks and transcodes a file, if it needs either. A byte-order mark overrides `encoding`. */
export async function plainText(work: Work, file: TextFile, encoding = 'utf-8'): Promise<TextFile> {
  const unpacked = await unpack(work, file);
  const actual = getBOMEncoding(await readBytes(unpacked.path, 0, 3)) ?? normalizeEncoding(encoding);
  if (!actual) throw invalid(`unknown encoding '${encoding}'; try utf-8, utf-16le, windows-1252, gbk or shift_jis`);
  return actual === 'utf-8' ? unpacked : scratchCopy(work, file.name, textChunks(work, unpacked, actual));
}

async function unpack(work: Work, file: TextFile): Promise<TextFile> {
  const suffix = extname(file.name).toLowerCase();
  if (!UNPACKERS.has(suffix)) return file;
  const unpacker = UNPACKERS.get(suffix);
  if (!unpacker) throw unsupported(`${file.name}: the compression '${suffix}'`, { remedy: 'unpack it first' });
  return scratchCopy(work, file.name, unpacker(file.path)).catch((error: unknown) => {
    if (error instanceof LochanError || (error instanceof Error && 'syscall' in error)) throw error;
    throw invalid(`${file.name} is cut or corrupt: ${messageOf(error)}`, { cause: error });
  });
}

/** The file's text in pieces. Bytes that are no text fail with their line. */
export async function* textChunks(work: Work, file: TextFile, encoding = 'utf-8'): AsyncIterable<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  const decode = async (bytes?: Buffer): Promise<string> => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      const problem = `the text is not ${encoding.toUpperCase()}; save the file as UTF-8, or load it with --encoding, such as windows-1252 for Excel in Western languages`;
      throw lineError(file, await undecodableLine(file, encoding), problem);
    }
  };
  for await (const bytes of createReadStream(file.path, { highWaterMark: CHUNK_BYTES })) {
    work.signal.throwIfAborted();
    yield await decode(bytes);
  }
  yield await decode();
}

async function undecodableLine(file: TextFile, encoding: string): Promise<number> {
  const decoder = new TextDecoder(encoding);
  let line = 1;
  for await (const bytes of createReadStream(file.path, { highWaterMark: CHUNK_BYTES })) {
    const [good = '', bad] = decoder.decode(bytes, { stream: true }).split('\uFFFD', 2);
    line += good.split('\n').length - 1;
    if (bad !== undefined) break;
  }
  return line;
}
