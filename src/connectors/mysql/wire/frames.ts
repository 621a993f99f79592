// The protocol's framing: three bytes of length, a sequence number, and up to 16 MB of a packet.
import type { Duplex } from 'node:stream';
import { corrupt, LochanError } from '../../../types/errors.ts';
import { littleEndian } from './cursor.ts';
import { closedByCaller } from './errors.ts';

const HEADER = 4;
const FULL_FRAME = 0xff_ffff;
/** The server's own limit is 1 GB and a header. */
const LONGEST_PACKET = 2 ** 30 + FULL_FRAME;
/** With this much unread, the socket pauses, and so the server does. */
const READ_AHEAD = 2 ** 20;
const NOTHING: Buffer = Buffer.alloc(0);

/** Steps through what a socket receives. Bytes are never overwritten, so a reader may keep them. */
export class Frames {
  /** The current frame is `bytes` from `start` to `end`. */
  bytes = NOTHING;
  start = 0;
  end = 0;
  /** How long `arrival` waits. 0 sets no limit. */
  patienceMillis = 0;
  private chunk = NOTHING;
  private at = 0;
  private readonly queue: Buffer[] = [];
  private queued = 0;
  /** The size, with its header, of a frame that has arrived in part. */
  private wanted = HEADER;
  private failure: LochanError | undefined;
  private wake: (() => void) | undefined;

  constructor(
    private readonly socket: Duplex,
    private readonly server: string,
  ) {
    socket.on('data', (chunk: Buffer) => {
      this.queue.push(chunk);
      this.queued += chunk.length;
      if (this.queued >= Math.max(READ_AHEAD, this.wanted)) socket.pause();
      if (this.unread >= this.wanted) this.wake?.();
    });
    socket.on('error', (error) => this.lose(error.message));
    socket.on('close', () => this.lose('the server closed it'));
  }

  /** The packet goes on in the next frame. */
  get continues(): boolean {
    return this.end - this.start === FULL_FRAME;
  }

  get current(): Buffer {
    return this.bytes.subarray(this.start, this.end);
  }

  /** Each packet is a command of its own. */
  send(...packets: Buffer[]): void {
    const pieces: Buffer[] = [];
    for (const packet of packets) {
      for (let at = 0, sequence = 0; at <= packet.length; at += FULL_FRAME, sequence++) {
        const part = packet.subarray(at, at + FULL_FRAME);
        pieces.push(littleEndian(part.length, 3), Buffer.of(sequence), part);
      }
    }
    this.socket.write(Buffer.concat(pieces));
  }

  /** Steps to the next frame, if all of it has arrived. */
  advance(): boolean {
    if (!this.gather(HEADER)) return false;
    const size = HEADER + (this.chunk[this.at]! | (this.chunk[this.at + 1]! << 8) | (this.chunk[this.at + 2]! << 16));
    if (!this.gather(size)) return false;
    this.bytes = this.chunk;
    this.start = this.at + HEADER;
    this.at += size;
    this.end = this.at;
    return true;
  }

  /** Steps to the next frame, and waits for it if need be. */
  async next(): Promise<void> {
    while (!this.advance()) await this.arrival();
  }

  /** Extends the current frame to its whole packet. */
  async join(): Promise<void> {
    const parts = [this.current];
    while (this.continues) {
      if (parts.length * FULL_FRAME > LONGEST_PACKET) throw corrupt(`${this.server} sent a packet of more than 1 GB`);
      await this.next();
      parts.push(this.current);
    }
    this.bytes = Buffer.concat(parts);
    this.start = 0;
    this.end = this.bytes.length;
  }

  /** Says goodbye if given a packet for it. What is unread is dropped. */
  close(farewell?: Buffer): void {
    if (farewell && !this.failure) this.send(farewell);
    this.failure = closedByCaller();
    this.queue.length = 0;
    this.queued = 0;
    this.at = this.chunk.length;
    this.socket.destroy();
    this.wake?.();
  }

  private get unread(): number {
    return this.chunk.length - this.at + this.queued;
  }

  /** Makes the next `size` bytes adjacent. Only a frame that spans chunks is copied. */
  private gather(size: number): boolean {
    if (this.chunk.length - this.at >= size) return true;
    this.wanted = size;
    if (this.unread < size) return false;
    const parts = this.at < this.chunk.length ? [this.chunk.subarray(this.at)] : [];
    for (let missing = size - (this.chunk.length - this.at); missing > 0; ) {
      let part = this.queue.shift()!;
      if (parts.length > 0 && part.length > missing) {
        this.queue.unshift(part.subarray(missing));
        part = part.subarray(0, missing);
      }
      parts.push(part);
      missing -= part.length;
      this.queued -= part.length;
    }
    this.chunk = parts.length === 1 ? parts[0]! : Buffer.concat(parts);
    this.at = 0;
    return true;
  }

  private async arrival(): Promise<void> {
    if (this.failure) throw this.failure;
    let heard = this.queued;
    // What arrived while this process was busy is seen before an immediate, but only after a timer.
    const check = (): void => {
      if (this.wake && this.queued === heard) this.lose(`it was silent for ${this.patienceMillis / 1000} s`);
      heard = this.queued;
    };
    let pending: NodeJS.Immediate | undefined;
    const watch = (): void => {
      pending = setImmediate(check);
    };
    const timer = this.patienceMillis > 0 ? setInterval(watch, Math.min(this.patienceMillis, 2 ** 31 - 1)) : undefined;
    await new Promise<void>((resolve) => {
      this.wake = resolve;
      this.socket.resume();
    });
    this.wake = undefined;
    clearInterval(timer);
    clearImmediate(pending);
  }

  private lose(reason: string): void {
    this.failure ??= new LochanError('unavailable', `lost the connection to ${this.server}: ${reason}`);
    this.socket.destroy();
    this.wake?.();
  }
}
