// A file ends with the statistics of its stripes, a footer, a postscript and one byte for the postscript's length.
import { unsupported } from '../../../types/errors.ts';
import type { LocalFile } from '../../file-format.ts';
import { readBytes } from '../../read-bytes.ts';
import { COMPRESSION_KINDS, MAX_CHUNK_SIZE, type Packing } from '../chunks.ts';
import { type Footer, footerCodec, MAGIC, postScriptCodec, type Statistics, stripeStatsCodec } from '../metadata.ts';
import { Input } from './input.ts';

/** Holds the whole tail of most files. */
const FIRST_READ = 2 ** 16;
const USUAL_CHUNK_SIZE = 2 ** 18;

export interface Stripe {
  /** Of its first row in the file. */
  readonly position: number;
  readonly rowCount: number;
  readonly offset: number;
  readonly footerOffset: number;
  readonly footerLength: number;
  /** By column, if they were asked for and the file has them. */
  readonly statistics: readonly Statistics[] | undefined;
}

export interface Tail {
  readonly packing: Packing;
  readonly writerVersion: number;
  readonly footer: Footer;
  readonly stripes: readonly Stripe[];
}

export async function readTail(file: LocalFile, withStatistics: boolean): Promise<Tail> {
  const lastBytes = async (length: number): Promise<Buffer> => {
    if (length > file.size) throw new Error('its footer is longer than the file');
    return (await readBytes(file, [{ offset: file.size - length, length }]))[0]!;
  };
  let bytes = await lastBytes(Math.min(file.size, FIRST_READ));
  const postScriptLength = 1 + (bytes.at(-1) ?? 0);
  const postScriptBytes = bytes.subarray(-postScriptLength, -1);
  if (!postScriptBytes.includes(MAGIC)) throw new Error('it does not end as ORC files do');
  const postScript = postScriptCodec.decode(postScriptBytes);
  const { footerLength = 0, stripeStatsLength = 0, chunkSize = USUAL_CHUNK_SIZE, version = [0] } = postScript;
  const compression = COMPRESSION_KINDS[postScript.compression ?? 0];
  if (!compression) throw unsupported(`the compression number ${postScript.compression} of the ORC file ${file.path}`);
  if (version[0] !== 0) throw unsupported(`the version ${version.join('.')} of the ORC file ${file.path}`);
  if (compression !== 'none' && (chunkSize === 0 || chunkSize > MAX_CHUNK_SIZE)) {
    throw new Error('its chunks have an impossible size');
  }
  const packing = { compression, chunkSize };

  const footerStart = postScriptLength + footerLength;
  const tailLength = footerStart + (withStatistics ? stripeStatsLength : 0);
  if (tailLength > bytes.length) bytes = await lastBytes(tailLength);
  const unpacked = (start: number, end: number): Buffer => new Input(bytes.subarray(-start, -end), packing).whole();
  const footer = footerCodec.decode(unpacked(footerStart, postScriptLength));
  if (footer.encryption) throw unsupported(`the encryption of the ORC file ${file.path}`);
  const statistics = stripeStatsCodec.decode(unpacked(tailLength, footerStart)).stripes;

  let position = 0;
  const stripes = (footer.stripes ?? []).map((entry, i): Stripe => {
    const { offset = 0, indexLength = 0, dataLength = 0, footerLength = 0, rowCount = 0 } = entry;
    const footerOffset = offset + indexLength + dataLength;
    position += rowCount;
    const place = { offset, footerOffset, footerLength };
    return { position: position - rowCount, rowCount, ...place, statistics: statistics?.[i]?.columns };
  });
  if (position !== (footer.rowCount ?? 0)) throw new Error('its stripes do not add up to its rows');
  return { packing, writerVersion: postScript.writerVersion ?? 0, footer, stripes };
}
