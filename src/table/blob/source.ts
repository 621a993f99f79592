import { type FileHandle, open } from 'node:fs/promises';
import { type BlobDescriptor, TO_END } from '../../files/blob/descriptor.ts';
import { serviceOf } from '../../storage/locations.ts';
import { readRange } from '../../storage/remote/client.ts';
import { invalid, messageOf, unsupported } from '../../types/errors.ts';
import type { Table } from '../table.ts';

const LOCAL_PIECE_BYTES = 2 ** 20;
const REMOTE_PIECE_BYTES = 8 * 2 ** 20;
/** Small blobs mostly follow one another, so one read serves many. */
const READ_AHEAD_BYTES = 2 ** 17;

/** Reads what descriptors point at, on the local disk or in a table's store, past the cache. */
export class BlobSource {
  private local: { readonly location: string; readonly handle: FileHandle } | undefined;
  private last = { location: '', offset: 0, bytes: Buffer.alloc(0) as Buffer };

  constructor(
    /** Needed only for remote files. */
    private readonly table: Table | undefined,
    private readonly options: { readonly signal?: AbortSignal | undefined; readonly readAhead?: number } = {},
  ) {}

  async *pieces({ location, offset, length }: BlobDescriptor): AsyncGenerator<Buffer> {
    const end = length === TO_END ? Number.POSITIVE_INFINITY : offset + length;
    const most = serviceOf(location) ? REMOTE_PIECE_BYTES : LOCAL_PIECE_BYTES;
    for (let at = offset; at < end; ) {
      this.options.signal?.throwIfAborted();
      const size = Math.min(most, end - at);
      const piece = await this.read(location, at, size);
      if (piece.length < size && length !== TO_END)
        throw invalid(`the blob's file ${location} ends before byte ${end}`);
      yield piece;
      if (piece.length < size) return;
      at += size;
    }
  }

  /** Shorter than `length` only at the end of the file. */
  async read(location: string, offset: number, length: number): Promise<Buffer> {
    const { last } = this;
    if (last.location !== location || offset < last.offset || offset + length > last.offset + last.bytes.length) {
      const fetch = serviceOf(location) ? this.readRemote : this.readLocal;
      this.last = {
        location,
        offset,
        bytes: await fetch.call(this, location, offset, Math.max(length, this.options.readAhead ?? READ_AHEAD_BYTES)),
      };
    }
    const start = offset - this.last.offset;
    return this.last.bytes.subarray(start, start + length);
  }

  async close(): Promise<void> {
    await this.local?.handle.close();
    this.local = undefined;
  }

  private async readRemote(location: string, offset: number, length: number): Promise<Buffer> {
    const { path, name, context } = this.table!;
    if (serviceOf(location) !== serviceOf(path))
      throw unsupported(`reading a blob from ${serviceOf(location)}, where table ${name} is not stored,`, {
        remedy: "copy the file into the table's storage first",
      });
    const bytes = await readRange(context.store.remote!, location, { offset, length }, this.options.signal);
    if (!bytes) throw invalid(`the blob's file ${location} does not exist`);
    return bytes;
  }

  private async readLocal(location: string, offset: number, length: number): Promise<Buffer> {
    try {
      if (this.local?.location !== location) {
        await this.close();
        this.local = { location, handle: await open(location) };
      }
      const { buffer, bytesRead } = await this.local.handle.read(Buffer.allocUnsafe(length), 0, length, offset);
      return buffer.subarray(0, bytesRead);
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code === 'ENOENT')
        throw invalid(`the blob's file ${location} does not exist`);
      throw invalid(`cannot read the blob's file ${location}: ${messageOf(cause)}`, { cause });
    }
  }
}
