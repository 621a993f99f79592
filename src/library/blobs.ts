// Blobs that enter through the library, which may be larger than memory.
import { holdFailure } from '../connectors/hold-failure.ts';
import type { Work } from '../engine/work.ts';
import { findDescriptor } from '../files/blob/descriptor.ts';
import { BlobSpool } from '../table/blob/spool.ts';
import { type Field, isBlob } from '../types/data-type.ts';
import { invalid, LochanError, messageOf } from '../types/errors.ts';
import type { RowInput } from './row-input.ts';

/** What a BLOB column takes: bytes, a stream of them, or a `Blob` such as `fs.openAsBlob` gives. */
export type BlobInput = Uint8Array | AsyncIterable<Uint8Array> | Blob;

/** A row to write, in which a stream may stand for bytes. */
export type WrittenRow<T> = {
  [Name in keyof T]?: T[Name] | (NonNullable<T[Name]> extends Uint8Array ? BlobInput : never);
};

type Values = Record<string, unknown>;

const isObject = (value: unknown): value is Values => typeof value === 'object' && value !== null;

const isIterable = (value: unknown): value is RowInput<unknown> =>
  isObject(value) && (Symbol.iterator in value || Symbol.asyncIterator in value);

const blobNames = (fields: readonly Field[]): string[] =>
  fields.flatMap(({ name, type }) => (isBlob(type) ? name : []));

/** Streams that wait for their turn may fail meanwhile. */
export function holdBlobFailures(rows: unknown, fields: readonly Field[]): void {
  const names = blobNames(fields);
  if (names.length === 0 || !Array.isArray(rows)) return;
  for (const row of rows.flat().filter(isObject)) for (const name of names) holdFailure(row[name]);
}

/** The rows with a descriptor in place of each blob, whose bytes have gone to a scratch file. */
export function withSpooledBlobs(work: Work, fields: readonly Field[], input: RowInput<unknown>): RowInput<unknown> {
  const names = blobNames(fields);
  if (names.length === 0 || !isIterable(input)) return input;
  return (async function* () {
    const spool = await BlobSpool.open(work);
    for await (const item of input) {
      const rows = [item].flat();
      holdBlobFailures(rows, fields);
      for (const row of rows) {
        const spooled: Values = {};
        for (const name of names) {
          if (isObject(row) && isObject(row[name])) spooled[name] = await descriptorOf(work, spool, name, row[name]);
        }
        yield isObject(row) ? { ...row, ...spooled } : row;
      }
    }
  })();
}

/** What is no blob stays as it is, to be refused with the row's other faults. */
async function descriptorOf(work: Work, spool: BlobSpool, column: string, value: object): Promise<unknown> {
  if (value instanceof Uint8Array) return findDescriptor(value) ? value : spool.add(value);
  const stream = value instanceof Blob ? value.stream() : value;
  return Symbol.asyncIterator in stream
    ? spool.addStream(bytesOf(work, column, stream as AsyncIterable<unknown>))
    : value;
}

async function* bytesOf(work: Work, column: string, stream: AsyncIterable<unknown>): AsyncIterable<Uint8Array> {
  try {
    for await (const piece of stream) {
      work.signal.throwIfAborted();
      if (!(piece instanceof Uint8Array))
        throw invalid(`the stream for column '${column}' must give bytes, not ${typeof piece}s`);
      yield piece;
    }
  } catch (cause) {
    if (cause instanceof LochanError || work.signal.aborted) throw cause;
    throw invalid(`the stream for column '${column}' failed: ${messageOf(cause)}`, { cause });
  }
}
