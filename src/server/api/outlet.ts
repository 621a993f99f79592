import { once } from 'node:events';
import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { FastifyReply } from 'fastify';

/** A client that takes nothing for this long is cut off, since its query holds memory. */
const STALL_MILLIS = 120_000;
/** Short pieces wait this long for more, so that a quick query's whole answer is one write. */
const GATHER_MILLIS = 25;
const GATHER_LENGTH = 16_384;

/** An answer that is sent as it is made, no faster than its client reads. */
export class Outlet {
  private readonly response: ServerResponse;
  private gathered = '';
  private due: NodeJS.Timeout | undefined;

  constructor(reply: FastifyReply, headers: Readonly<Record<string, string>>) {
    // A proxy that gathers the answer would hold back live results.
    reply.headers({ ...headers, 'x-accel-buffering': 'no' }).hijack();
    this.response = reply.raw.writeHead(200, reply.getHeaders() as OutgoingHttpHeaders);
  }

  /** For the odd short line, as it does not wait for the client. Bytes are whole characters of UTF-8. */
  put(text: string | Buffer): void {
    if (text.length >= GATHER_LENGTH) {
      this.response.write(this.take());
      this.response.write(text);
      return;
    }
    this.gathered += text;
    if (this.gathered.length >= GATHER_LENGTH) this.response.write(this.take());
    else this.due ??= setTimeout(() => this.response.write(this.take()), GATHER_MILLIS);
  }

  get isBehind(): boolean {
    return this.response.writableNeedDrain;
  }

  /** Resolves when there is room for more, and throws the signal's reason if it aborts first. */
  async send(texts: readonly (string | Buffer)[], signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    for (const text of texts) this.put(text);
    if (!this.isBehind) return;
    const stalled = setTimeout(() => this.breakOff(), STALL_MILLIS);
    await once(this.response, 'drain', { signal })
      .catch((error) => Promise.reject(signal.aborted ? signal.reason : error))
      .finally(() => clearTimeout(stalled));
  }

  end(): void {
    this.response.end(this.take());
  }

  /** Closes the connection, which tells the client that what it has is not the whole. */
  breakOff(): void {
    this.take();
    this.response.destroy();
  }

  private take(): string {
    const { gathered } = this;
    clearTimeout(this.due);
    [this.gathered, this.due] = ['', undefined];
    return gathered;
  }
}
