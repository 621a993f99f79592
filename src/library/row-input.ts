import type { Batch } from '../engine/relation.ts';
import { defaultOf } from '../expr/default-value.ts';
import { type Field, withNullable } from '../types/data-type.ts';
import { invalid } from '../types/errors.ts';
import { columnMaker } from '../types/given-values.ts';

/** An array, a generator or a stream, whose items are rows or arrays of rows. */
export type RowInput<T> = Iterable<T | readonly T[]> | AsyncIterable<T | readonly T[]>;

/** The size of the engine's chunks. */
const BATCH_ROWS = 2048;

/** Converts the input a batch at a time, so that it need not fit in memory. */
export async function* inputBatches(
  input: RowInput<unknown>,
  toColumns: ReturnType<typeof columnMaker>,
): AsyncIterable<Batch> {
  let pending: unknown[] = [];
  let before = 0;
  const flush = (): Batch => {
    const batch = { length: pending.length, columns: toColumns(pending, before) };
    [before, pending] = [before + pending.length, []];
    return batch;
  };
  if (typeof input !== 'object' || input === null || !(Symbol.iterator in input || Symbol.asyncIterator in input)) {
    throw invalid('expected an array, a generator or a stream of rows; put a single row in an array');
  }
  // Awaiting each item of a plain array would cost more than converting it.
  for await (const items of Symbol.iterator in input ? [input] : eachAlone(input)) {
    for (const item of items) {
      if (!Array.isArray(item)) {
        if (pending.push(item) === BATCH_ROWS) yield flush();
        continue;
      }
      for (const row of item) if (pending.push(row) === BATCH_ROWS) yield flush();
    }
  }
  if (pending.length > 0) yield flush();
}

/** As in an INSERT, a column's DEFAULT takes the place of NULL. */
export function storedColumnMaker(
  fields: readonly Field[],
  zone: { readonly timeZone: string },
): ReturnType<typeof columnMaker> {
  const defaults = fields.map((field) => defaultOf(field, zone));
  const toColumns = columnMaker(
    fields.map((field, i) => (defaults[i] === null ? field : { ...field, type: withNullable(field.type, true) })),
  );
  return (rows, before) =>
    toColumns(rows, before).map((values, i) =>
      defaults[i] === null ? values : values.map((value) => value ?? defaults[i]!),
    );
}

async function* eachAlone(input: AsyncIterable<unknown>): AsyncIterable<Iterable<unknown>> {
  for await (const item of input) yield [item];
}
