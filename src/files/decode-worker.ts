// What a worker thread runs. Nothing that it imports may load the engine.
import { setImmediate } from 'node:timers/promises';
import { asBuffer } from '../types/bytes/views.ts';
import type { Field } from '../types/data-type.ts';
import type { ErrorKind } from '../types/errors.ts';
import type { Decoder, Part } from './columns/codec.ts';
import { unreadable } from './columns/unreadable.ts';
import { BatchSpool } from './spool/batch-spool.ts';

export interface DecodeTask {
  readonly title: string;
  readonly part: Part<unknown>;
  readonly fields: readonly Field[];
  readonly file: { readonly path: string; readonly index: number };
  /** The spool to write. */
  readonly target: string;
  /** In shared memory. The task ends early once it is not 0. */
  readonly stop: Int32Array;
}

/** An error loses its class between threads. */
export type DecodeOutcome = { readonly hasRows: boolean } | { readonly kind: ErrorKind; readonly message: string };

/** By their titles, the decoders that may run here. */
export const PORTABLE_DECODERS: ReadonlyMap<string, () => Promise<Decoder<unknown>>> = new Map<
  string,
  () => Promise<Decoder<unknown>>
>([
  ['Avro', async () => (await import('./avro/decoder.ts')).avroDecoder],
  ['Mosaic', async () => (await import('./mosaic/decoder.ts')).mosaicDecoder],
  ['ORC', async () => (await import('./orc/read/decoder.ts')).orcDecoder],
]);

/** A module that is only ever imported on first use stays a file of its own in a bundle. */
export const location = import.meta.url;

export default async function decodePart({
  title,
  part,
  fields,
  file,
  target,
  stop,
}: DecodeTask): Promise<DecodeOutcome> {
  const decoder = await PORTABLE_DECODERS.get(title)!();
  const spool = new BatchSpool(
    target,
    fields.map((field) => field.type),
  );
  try {
    for (const batch of decoder.decode({ plan: part.plan, bytes: part.bytes.map(asBuffer) }, fields)) {
      if (Atomics.load(stop, 0) !== 0) break;
      spool.addBatch(file.index, batch);
      // The buffers of native codecs are freed only between turns of the event loop.
      await setImmediate();
    }
    return { hasRows: spool.finish() };
  } catch (error) {
    const { kind, message } = unreadable(title, file.path, error);
    return { kind, message };
  } finally {
    spool.close();
  }
}
