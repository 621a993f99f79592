// The server's end of the framing: three bytes of length, a sequence number, and up to 16 MB of a packet.
import type { Socket } from 'node:net';
import { type SecureContext, TLSSocket } from 'node:tls';
import { CODES, PortError } from '../errors.ts';

export const HEADER = 4;
const FULL_FRAME = 0xff_ffff;
/** With this much unread, the socket pauses, and so the client does. */
const READ_AHEAD = 2 ** 16;

/** Packets one after another, each behind room for its header. */
export interface PacketRun {
  readonly bytes: Buffer;
  /** Where each packet ends. */
  readonly ends: Uint32Array;
}

export class Channel {
  /** Aborts when the client has gone, which is noticed also while a statement runs. */
  readonly gone: AbortSignal;
  private readonly going = new AbortController();
  private readonly received: Buffer[] = [];
  private unread = 0;
  private wanted = 0;
  private wake: (() => void) | undefined;
  private sequence = 0;

  constructor(private socket: Socket) {
    this.gone = this.going.signal;
    this.listen();
  }

  /** Undefined once the client has gone. A packet past `limit` is refused before it is read. */
  async read(limit: number): Promise<Buffer | undefined> {
    const parts: Buffer[] = [];
    for (let total = 0, size = FULL_FRAME; size === FULL_FRAME; ) {
      const header = await this.take(HEADER);
      if (!header) return undefined;
      size = header.readUIntLE(0, 3);
      total += size;
      this.sequence = header[3]! + 1;
      if (total > limit) throw new PortError(CODES.packetTooLarge, `a request may have at most ${limit} bytes`);
      const part = await this.take(size);
      if (!part) return undefined;
      parts.push(part);
    }
    return parts.length === 1 ? parts[0] : Buffer.concat(parts);
  }

  /** What is sent leaves together, at the next `flush`. */
  send(packet: Buffer): void {
    for (let at = 0; at <= packet.length; at += FULL_FRAME) {
      const part = packet.subarray(at, at + FULL_FRAME);
      const header = Buffer.allocUnsafe(HEADER);
      this.writeHeader(header, 0, part.length);
      this.write(header);
      this.write(part);
    }
  }

  sendRun({ bytes, ends }: PacketRun): void {
    if (bytes.length >= FULL_FRAME) {
      for (const [i, end] of ends.entries()) this.send(bytes.subarray((ends[i - 1] ?? 0) + HEADER, end));
      return;
    }
    for (let i = 0, start = 0; i < ends.length; start = ends[i++]!)
      this.writeHeader(bytes, start, ends[i]! - start - HEADER);
    this.write(bytes);
  }

  /** Waits while the client is behind. One that reads nothing for `patienceMillis` is dropped. */
  async flush(patienceMillis: number, signal?: AbortSignal): Promise<void> {
    const { socket } = this;
    if (socket.writableCorked > 0) socket.uncork();
    if (socket.writableLength < READ_AHEAD * 16 || this.gone.aborted || signal?.aborted) return;
    await new Promise<void>((resolve) => {
      const done = (): void => {
        socket.setTimeout(0).off('drain', done).off('close', done);
        signal?.removeEventListener('abort', done);
        resolve();
      };
      socket.setTimeout(patienceMillis).on('drain', done).on('close', done);
      signal?.addEventListener('abort', done);
    });
  }

  /** Drops the client unless it sends something in this time. 0 sets no limit. */
  expectWithin(millis: number): void {
    this.socket.setTimeout(millis);
  }

  /** What has arrived already is the start of the client's TLS handshake. */
  secure(secureContext: SecureContext): void {
    const plain = this.socket.pause().off('data', this.receive);
    plain.unshift(Buffer.concat(this.received.splice(0)));
    this.unread = 0;
    this.socket = new TLSSocket(plain, { isServer: true, secureContext });
    this.listen();
  }

  /** Lets what was sent arrive, if the client takes it soon. The rest of its request is dropped. */
  end(): void {
    const { socket } = this;
    socket.off('data', this.receive).resume().end();
    const timer = setTimeout(() => socket.destroy(), 1000).unref();
    socket.once('close', () => clearTimeout(timer));
  }

  destroy(): void {
    this.socket.destroy();
  }

  private listen(): void {
    const { socket } = this;
    const drop = (): void => void socket.destroy();
    socket.on('data', this.receive).on('error', drop).on('timeout', drop);
    socket.on('close', () => {
      this.going.abort();
      this.wake?.();
    });
  }

  private readonly receive = (chunk: Buffer): void => {
    this.received.push(chunk);
    this.unread += chunk.length;
    if (this.unread >= Math.max(READ_AHEAD, this.wanted)) this.socket.pause();
    if (this.unread >= this.wanted) this.wake?.();
  };

  private async take(size: number): Promise<Buffer | undefined> {
    this.wanted = size;
    while (this.unread < size) {
      if (this.gone.aborted) return undefined;
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        this.socket.resume();
      });
    }
    this.wanted = 0;
    const [first = Buffer.alloc(0)] = this.received;
    const bytes = first.length >= size ? (this.received.shift() ?? first) : Buffer.concat(this.received.splice(0));
    if (bytes.length > size) this.received.unshift(bytes.subarray(size));
    this.unread -= size;
    if (this.unread < READ_AHEAD) this.socket.resume();
    return bytes.subarray(0, size);
  }

  private writeHeader(bytes: Buffer, at: number, size: number): void {
    bytes[at] = size;
    bytes[at + 1] = size >> 8;
    bytes[at + 2] = size >> 16;
    bytes[at + 3] = this.sequence++;
  }

  private write(bytes: Buffer): void {
    if (!this.socket.writable) return;
    if (this.socket.writableCorked === 0) this.socket.cork();
    this.socket.write(bytes);
  }
}
