// What the files of Paimon's vector indexes share: a header of 64 bytes, and then arrays, all little-endian.

import { asBuffer } from '../../types/bytes/views.ts';
import { corrupt, type LochanError, unsupported } from '../../types/errors.ts';
import type { IndexBytes } from './index-kind.ts';
import { METRICS, type Metric } from './metric.ts';

const HEADER_SIZE = 64;
const VERSION = 1;

export function damagedIndex({ path }: Pick<IndexBytes, 'path'>, flaw: string): LochanError {
  return corrupt(`the vector index ${path} is damaged: ${flaw}; drop it with sys.drop_global_index and build it again`);
}

/** `words` are the 32-bit fields after the magic number and the version. */
export function newHeader(magic: string, words: readonly number[]): Buffer {
  const header = Buffer.alloc(HEADER_SIZE);
  [Buffer.from(magic).readUInt32BE(), VERSION, ...words].forEach((word, i) => void header.writeUInt32LE(word, 4 * i));
  return header;
}

/** Reads a file's sections one after the other. */
export class Sections {
  /** Where the next section starts. */
  offset = HEADER_SIZE;

  private constructor(
    readonly file: IndexBytes,
    private readonly header: Buffer,
  ) {}

  static async open(file: IndexBytes, magic: string): Promise<Sections> {
    const header = asBuffer(await file.read(0, HEADER_SIZE));
    if (header.readUInt32LE(0) !== Buffer.from(magic).readUInt32BE()) throw damagedIndex(file, 'its header is wrong');
    const version = header.readUInt32LE(4);
    if (version !== VERSION)
      throw unsupported(`version ${version} of the vector index ${file.path}`, {
        remedy: 'drop it with sys.drop_global_index and build it again',
      });
    return new Sections(file, header);
  }

  /** The header's field at this byte. */
  word(offset: number): number {
    return this.header.readUInt32LE(offset);
  }

  /** A field that counts something of which the file has at least a byte each. */
  count(offset: number): number {
    const count = this.word(offset);
    this.require(count > 0 && count <= this.file.size, `its header has the count ${count}`);
    return count;
  }

  metric(offset: number): Metric {
    const metric = METRICS[this.word(offset)];
    this.require(metric !== undefined, 'its metric is unknown');
    return metric!;
  }

  require(holds: boolean, flaw: string): void {
    if (!holds) throw damagedIndex(this.file, flaw);
  }

  /** The next section. Ask for several before awaiting any, and they are fetched together. */
  bytes(length: number): Promise<Uint8Array> {
    this.offset += length;
    return this.file.read(this.offset - length, length);
  }

  async floats(length: number): Promise<Float32Array> {
    return new Float32Array(new Uint8Array(await this.bytes(4 * length)).buffer);
  }
}
