import type { Receiver } from '../client.ts';
import type { HttpRequest } from './exchange.ts';

/** Passes on the part of a body that is a range, and counts it. `startOf` tells where that lies under each status. */
export class RangeReceiver {
  length = 0;

  constructor(
    private readonly wanted: number,
    private readonly target: Receiver,
    private readonly startOf: (status: number) => number = () => 0,
  ) {}

  readonly receive: HttpRequest['receive'] = (bytes, at, status) => {
    const place = at - this.startOf(status);
    const part = bytes.subarray(Math.max(0, -place), Math.max(0, this.wanted - place));
    if (part.length === 0) return;
    this.target(part, Math.max(0, place));
    this.length = Math.max(0, place) + part.length;
  };
}
