import { EventEmitter, once } from 'node:events';

/** Wakes those who wait for a condition, whenever it may have come true. */
export class Bell {
  private readonly emitter = new EventEmitter();

  ring(): void {
    this.emitter.emit('ring');
  }

  /** Rejects on abort. */
  async until(holds: () => boolean, signal: AbortSignal): Promise<void> {
    while (!holds()) await once(this.emitter, 'ring', { signal });
  }
}
