import { Stream } from 'node:stream';

/** A stream that fails before it is read would end the process. After this, it throws to its reader instead. */
export function holdFailure(input: unknown): void {
  if (input instanceof Stream) input.on('error', () => {});
}
