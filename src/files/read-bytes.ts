import { open } from 'node:fs/promises';
import type { ByteRange } from '../storage/file-store.ts';
import { corrupt } from '../types/errors.ts';
import type { LocalFile } from './file-format.ts';

/** Reads parts of a data file. On a remote store each call costs a round trip, so ask for all that is known at once. */
export async function readBytes(file: LocalFile, ranges: readonly ByteRange[]): Promise<Buffer[]> {
  const cutShort = (): Error =>
    corrupt(`the data file ${file.path} is damaged: it points outside its own bytes; restore it from a backup`);
  if (!ranges.every(({ offset, length }) => offset >= 0 && length >= 0 && offset + length <= file.size))
    throw cutShort();
  await file.fetch?.(ranges);
  const handle = await open(file.path);
  try {
    return await Promise.all(
      ranges.map(async ({ offset, length }) => {
        const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafeSlow(length), 0, length, offset);
        if (bytesRead < length) throw cutShort();
        return buffer;
      }),
    );
  } finally {
    await handle.close();
  }
}
