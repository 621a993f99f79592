import type { FileFormat } from '../file-format.ts';
import type { Decoder } from './codec.ts';

export interface ColumnFormat extends FileFormat {
  /** Loads the decoder, on the main thread or on a worker. Nothing that it imports may load the engine. */
  decoder?(): Promise<Decoder<unknown>>;
}

/** A format that is read by its decoder alone, which then runs on all cores. */
export function decodedFormat(
  format: Omit<ColumnFormat, 'read'> & Required<Pick<ColumnFormat, 'decoder'>>,
): ColumnFormat {
  return {
    ...format,
    read: async (work, files, fields, hints) =>
      (await import('./read.ts')).readColumns(await format.decoder(), work, files, fields, hints, format.name),
  };
}
