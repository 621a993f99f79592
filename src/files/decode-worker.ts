// What a worker thread runs. Nothing that it imports may load the engine.

import { setImmediate } from 'node:timers/promises';
import { asBuffer } from '../types/bytes/views.ts';
import type { Field } from '../types/data-type.ts';
import type { ErrorKind } from '../types/errors.ts';
import { COLUMN_FORMATS } from './column-formats.ts';
import type { Part } from './columns/codec.ts';
import { unreadable } from './columns/unreadable.ts';
import { BatchSpool } from './spool/batch-spool.ts';

export interface DecodeTask {
  /** The name of a format that has a `decoder`. */
  readonly format: string;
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

/** A module that is only ever imported on first use stays a file of its own in a bundle. */
export const location = import.meta.url;

export default async function decodePart({
  format,
  part,
  fields,
  file,
  target,
  stop,
}: DecodeTask): Promise<DecodeOutcome> {
  const decoder = await COLUMN_FORMATS.find(({ name }) => name === format)!.decoder!();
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
    const { kind, message } = unreadable(decoder.title, file.path, error);
    return { kind, message };
  } finally {
    spool.close();
  }
}
