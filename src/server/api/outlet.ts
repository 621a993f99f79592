import { once } from 'node:events';
import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { FastifyReply } from 'fastify';

/** A client that takes nothing for this long is cut off, since its query holds memory. */
const STALL_MILLIS = 120_000;

/** An answer that is sent as it is made, no faster than its client reads. */
export class Outlet {
  private readonly response: ServerResponse;

  constructor(reply: FastifyReply, headers: Readonly<Record<string, string>>) {
    // A proxy that gathers the answer would hold back live results.
    reply.headers({ ...headers, 'x-accel-buffering': 'no' }).hijack();
    this.response = reply.raw.writeHead(200, reply.getHeaders() as OutgoingHttpHeaders);
  }

  /** For the odd short line. False if the client is behind. */
  put(text: string): boolean {
    return this.response.write(text);
  }

  get isBehind(): boolean {
    return this.response.writableNeedDrain;
  }

  /** Resolves when there is room for more, and throws the signal's reason if it aborts first. */
  async send(text: string, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.put(text)) return;
    const stalled = setTimeout(() => this.breakOff(), STALL_MILLIS);
    await once(this.response, 'drain', { signal })
      .catch((error) => Promise.reject(signal.aborted ? signal.reason : error))
      .finally(() => clearTimeout(stalled));
  }

  end(): void {
    this.response.end();
  }

  /** Closes the connection, which tells the client that what it has is not the whole. */
  breakOff(): void {
    this.response.destroy();
  }
}
