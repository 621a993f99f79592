// These writes are synchronous: they only fill the page cache, which costs less than a trip through the thread pool.

import { closeSync, openSync, writevSync } from 'node:fs';
import { sizeOf } from '../types/bytes/views.ts';
import { LochanError, messageOf } from '../types/errors.ts';

/** A local file that comes into being with its first bytes. */
export class LocalOutput {
  size = 0;
  private file: number | undefined;

  constructor(readonly path: string) {}

  write(parts: readonly Uint8Array[]): void {
    const size = sizeOf(parts);
    try {
      this.file ??= openSync(this.path, 'w');
      if (writevSync(this.file, parts) < size) throw new Error('the disk is full');
    } catch (cause) {
      throw new LochanError(
        'unavailable',
        `cannot write the temporary file ${this.path}: ${messageOf(cause)}; free some space there, or name another folder in TMPDIR`,
        {
          cause,
        },
      );
    }
    this.size += size;
  }

  close(): void {
    if (this.file !== undefined) closeSync(this.file);
    this.file = undefined;
  }
}
