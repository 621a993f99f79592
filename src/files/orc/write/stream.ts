import { ByteSink } from '../../../types/bytes/sink.ts';
import { CHUNK_HEADER, type Compressor } from '../chunks.ts';

export const CHUNK_SIZE = 2 ** 17;
/** What may wait for other threads to compress it. */
const BACKLOG_BYTES = 2 ** 21;
const FIRST_RATIO = 0.5;

/** Compresses a file's chunks while its rows go on being encoded. */
export class Packer {
  private readonly backlog: { readonly size: number; readonly packed: Promise<Buffer> }[] = [];
  private waitingBytes = 0;
  private plainBytes = 0;
  private packedBytes = 0;

  /** Without a compressor, a file has no chunks. */
  constructor(private readonly compress: Compressor | undefined) {}

  get compresses(): boolean {
    return this.compress !== undefined;
  }

  /** It counts only chunks that `catchUp` has waited for, so that where a file ends does not depend on timing. */
  get ratio(): number {
    return !this.compress ? 1 : this.plainBytes === 0 ? FIRST_RATIO : this.packedBytes / this.plainBytes;
  }

  pack(plain: Buffer): Promise<Buffer> {
    const packed = this.chunkOf(plain);
    // Its stream waits for it later.
    packed.catch(() => {});
    this.backlog.push({ size: plain.length, packed });
    this.waitingBytes += plain.length;
    return packed;
  }

  async catchUp(): Promise<void> {
    while (this.waitingBytes > Math.min(BACKLOG_BYTES, this.plainBytes)) {
      const { size, packed } = this.backlog.shift()!;
      this.packedBytes += (await packed).length;
      this.plainBytes += size;
      this.waitingBytes -= size;
    }
  }

  private async chunkOf(plain: Buffer): Promise<Buffer> {
    if (!this.compress) return plain;
    const packed = await this.compress(plain);
    const body = packed.length < plain.length ? packed : plain;
    const chunk = Buffer.concat([Buffer.alloc(CHUNK_HEADER), body]);
    chunk.writeUIntLE(2 * body.length + (body === plain ? 1 : 0), 0, CHUNK_HEADER);
    return chunk;
  }
}

export interface PackedStream {
  readonly chunks: readonly Buffer[];
  readonly length: number;
  /** For each row group, the numbers by which an index finds its start. */
  readonly positions: readonly (readonly number[])[];
}

/** One stream of one stripe, or one piece of metadata. */
export class Stream {
  sink = new ByteSink();
  private readonly chunks: Promise<Buffer>[] = [];
  private readonly marks: (readonly [offset: number, ...within: number[]])[] = [];

  constructor(private readonly packer: Packer) {}

  /** Before compression. */
  get length(): number {
    return this.chunks.length * CHUNK_SIZE + this.sink.length;
  }

  /** A row group starts here. `within` says where in the run that follows. */
  mark(...within: number[]): void {
    this.marks.push([this.length, ...within]);
  }

  /** Hands full chunks to the packer. This replaces `sink`. */
  spill(): void {
    if (this.sink.length < CHUNK_SIZE) return;
    const bytes = this.sink.view();
    const end = bytes.length - (bytes.length % CHUNK_SIZE);
    for (let at = 0; at < end; at += CHUNK_SIZE)
      this.chunks.push(this.packer.pack(bytes.subarray(at, at + CHUNK_SIZE)));
    this.sink = new ByteSink(CHUNK_SIZE + CHUNK_SIZE / 4);
    this.sink.append(bytes, end, bytes.length - end);
  }

  async finish(): Promise<PackedStream> {
    this.spill();
    const last = this.sink.length > 0 ? [this.packer.pack(this.sink.view())] : [];
    const chunks = await Promise.all([...this.chunks, ...last]);
    const starts = [0];
    for (const { length } of chunks) starts.push(starts.at(-1)! + length);
    const positions = this.marks.map(([offset, ...within]) =>
      this.packer.compresses
        ? [starts[Math.floor(offset / CHUNK_SIZE)]!, offset % CHUNK_SIZE, ...within]
        : [offset, ...within],
    );
    return { chunks, length: starts.at(-1)!, positions };
  }
}

export function packed(packer: Packer, bytes: Uint8Array): Promise<PackedStream> {
  const stream = new Stream(packer);
  stream.sink.append(bytes);
  return stream.finish();
}
