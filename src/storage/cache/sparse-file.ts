import { setMaxListeners } from 'node:events';
import { closeSync, constants, ftruncateSync, openSync, rmSync, writeSync } from 'node:fs';
import pLimit from 'p-limit';
import { allDone } from '../../types/all-done.ts';
import { LochanError, messageOf } from '../../types/errors.ts';
import type { ByteRange } from '../file-store.ts';
import type { Receiver } from '../remote/client.ts';
import { bytesIn, endOf, joined, split, without } from './ranges.ts';

/** Gives exactly the range's bytes. */
export type Download = (range: ByteRange, receive: Receiver, signal: AbortSignal) => Promise<void>;

/** One connection is far slower than the line, so a long range comes in pieces. */
const PIECE_BYTES = { least: 2 * 2 ** 20, most: 8 * 2 ** 20 };
/** Each request costs CPU, so pieces grow once a file has this many. */
const PIECES_PER_FILE = 16;
const downloads = pLimit(48);
/** A gap is fetched rather than asked around while it is small, both in itself and for its file. */
const GAP_BYTES = 256 * 1024;
const GAPS_PER_FILE = 200;

interface Piece {
  readonly range: ByteRange;
  readonly arrival: Promise<void>;
}

/** The local copy of a remote file: as long as the original, with holes where nothing has been asked for. */
export class SparseFile {
  private held: ByteRange[] = [];
  private coming = new Set<Piece>();
  private cancellation = new AbortController();

  constructor(
    readonly path: string,
    private readonly size: number,
    private readonly download: Download,
    /** Told of the bytes that the disk gains. */
    private readonly onGrowth: (bytes: number) => void,
  ) {}

  get heldBytes(): number {
    return bytesIn(this.held);
  }

  /** Someone has put the whole file at `path`. */
  markWhole(): void {
    this.gain({ offset: 0, length: this.size });
  }

  async fetch(ranges: readonly ByteRange[]): Promise<void> {
    const needed = without(joined(ranges, 0), this.held);
    if (needed.length === 0) return;
    const gap = Math.min(GAP_BYTES, this.size / GAPS_PER_FILE);
    const asked = joined([...this.held, ...Array.from(this.coming, ({ range }) => range)], 0);
    const missing = without(joined(without(needed, asked), gap), asked);
    const share = bytesIn(missing) / PIECES_PER_FILE;
    const pieceBytes = Math.min(PIECE_BYTES.most, Math.max(PIECE_BYTES.least, share));
    for (const range of missing.flatMap((whole) => split(whole, pieceBytes))) this.request(range);
    const isNeeded = ({ range }: Piece): boolean =>
      needed.some((other) => other.offset < endOf(range) && range.offset < endOf(other));
    await allDone([...this.coming].filter(isNeeded).map(({ arrival }) => arrival));
  }

  /** Gives up what is still on its way. */
  cancel(): void {
    if (this.coming.size === 0) return;
    this.cancellation.abort();
    this.cancellation = new AbortController();
    this.coming = new Set();
  }

  remove(): void {
    this.cancel();
    rmSync(this.path, { force: true });
  }

  private request(range: ByteRange): void {
    const { coming } = this;
    const { signal } = this.cancellation;
    setMaxListeners(0, signal);
    const arrival = downloads(() => this.bring(range, signal)).finally(() => coming.delete(piece));
    // A piece that only fills a gap has nobody waiting for it.
    arrival.catch(() => undefined);
    const piece = { range, arrival };
    coming.add(piece);
  }

  /** Synchronous, as the engine's queries may hold all of the thread pool, and the page cache takes it at once. */
  private async bring(range: ByteRange, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const file = this.onDisk(() => openSync(this.path, constants.O_WRONLY | constants.O_CREAT));
    const write: Receiver = (bytes, at) =>
      this.onDisk(() => {
        for (let done = 0; done < bytes.length; )
          done += writeSync(file, bytes, done, bytes.length - done, range.offset + at + done);
      });
    try {
      if (this.held.length === 0) this.onDisk(() => ftruncateSync(file, this.size));
      await this.download(range, write, signal);
    } finally {
      closeSync(file);
    }
    signal.throwIfAborted();
    this.gain(range);
  }

  private onDisk<T>(task: () => T): T {
    try {
      return task();
    } catch (cause) {
      const remedy = 'point TMPDIR at a disk with more room, or lower LOCHAN_CACHE_SIZE';
      throw new LochanError('unavailable', `cannot keep remote data in ${this.path}: ${messageOf(cause)}; ${remedy}`, {
        cause,
      });
    }
  }

  private gain(range: ByteRange): void {
    this.held = joined([...this.held, range], 0);
    this.onGrowth(range.length);
  }
}
