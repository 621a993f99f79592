import { crc32 } from 'node:zlib';
import { ByteSink } from '../../types/bytes/sink.ts';
import { LocalOutput } from '../local-output.ts';
import { encodeIndex, FRAME_SIZE, type NULL_BLOB, RECORD_HEAD, recordTail, type UNCHANGED_BLOB } from './layout.ts';

const BUFFER_BYTES = 2 ** 18;

/** Writes one blob file, holding no more than a piece of a value at a time. */
export class BlobWriter {
  private readonly output: LocalOutput;
  private readonly buffer = new ByteSink();
  private readonly recordLengths: number[] = [];

  constructor(readonly path: string) {
    this.output = new LocalOutput(path);
  }

  get size(): number {
    return this.output.size + this.buffer.length;
  }

  get rowCount(): number {
    return this.recordLengths.length;
  }

  async add(pieces: AsyncIterable<Uint8Array>): Promise<void> {
    let [length, checksum] = [0, crc32(RECORD_HEAD)];
    this.put(RECORD_HEAD);
    for await (const piece of pieces) {
      this.put(piece);
      length += piece.length;
      checksum = crc32(piece, checksum);
    }
    this.put(recordTail(length, checksum));
    this.recordLengths.push(length + FRAME_SIZE);
  }

  skip(mark: typeof NULL_BLOB | typeof UNCHANGED_BLOB): void {
    this.recordLengths.push(mark);
  }

  finish(): void {
    this.flush(encodeIndex(this.recordLengths));
    this.close();
  }

  close(): void {
    this.output.close();
  }

  private put(bytes: Uint8Array): void {
    if (this.buffer.length + bytes.length > BUFFER_BYTES) this.flush(bytes);
    else this.buffer.append(bytes);
  }

  private flush(last: Uint8Array): void {
    this.output.write([this.buffer.view(), last]);
    this.buffer.length = 0;
  }
}
