// Columns as typed arrays.
import { byteCells } from '../engine/cells/bytes.ts';
import { putAll } from '../engine/cells/cells.ts';
import { type Vector, valueWidth } from '../engine/vector.ts';
import { isBinary, isText, isVariant } from '../types/data-type.ts';
import { unsupported } from '../types/errors.ts';
import { variantJson } from '../types/variant/print-json.ts';

interface Slots {
  readonly length: number;
  /** A bit for each row, lowest first, which is 0 for NULL; null if no row is. What else a NULL row has is arbitrary. */
  readonly validity: Uint8Array | null;
}

/** Numbers, truth values and times. A DECIMAL of more than 18 digits takes two values, the low half first. */
export interface FixedArrays extends Slots {
  readonly kind: 'fixed';
  readonly values: Int8Array | Int16Array | Int32Array | BigInt64Array | Float32Array | Float64Array;
}

/** UTF-8 or binary values. That of row `i` lies from `offsets[i]` to `offsets[i + 1]`. */
export interface BytesArrays extends Slots {
  readonly kind: 'bytes';
  readonly offsets: Int32Array;
  readonly bytes: Uint8Array;
}

/** Row `i` has `sizes[i]` elements from `offsets[i]` on. A map's elements are rows of a key and a value. */
export interface ListArrays extends Slots {
  readonly kind: 'list';
  readonly offsets: Int32Array;
  readonly sizes: Int32Array;
  readonly elements: ColumnArrays;
}

export interface RowArrays extends Slots {
  readonly kind: 'row';
  readonly fields: readonly ColumnArrays[];
}

export type ColumnArrays = FixedArrays | BytesArrays | ListArrays | RowArrays;

/** Some rows. The arrays are the caller's to keep. */
export interface ArrayBatch {
  readonly length: number;
  readonly columns: readonly ColumnArrays[];
}

export async function* arrayBatches(chunks: AsyncIterable<readonly Vector[]>): AsyncIterable<ArrayBatch> {
  for await (const vectors of chunks) yield { length: vectors[0]!.length, columns: vectors.map(arraysOf) };
}

function arraysOf(vector: Vector): ColumnArrays {
  const { type, length } = vector;
  const slots = { length, validity: vector.hasNulls() ? new Uint8Array(vector.validity!) : null };
  if (isText(type) || isBinary(type) || isVariant(type)) {
    const packed = isVariant(type) ? packedJson(vector) : vector.packedBytes();
    if (!packed) throw unsupported('arrays() for a batch with 2 GB of values in one column; use columns()');
    return { kind: 'bytes', ...slots, ...packed };
  }
  const children = vector.children().map(arraysOf);
  if (type.kind === 'ROW') return { kind: 'row', ...slots, fields: children };
  if (children.length === 0) return { kind: 'fixed', ...slots, values: valuesOf(vector) };
  const spans = vector.view(Int32Array);
  const [offsets, sizes] = [new Int32Array(length), new Int32Array(length)];
  for (let row = 0; row < length; row++) {
    if (vector.isNull(row)) continue;
    offsets[row] = spans[row * 4]!;
    sizes[row] = spans[row * 4 + 2]!;
  }
  return { kind: 'list', ...slots, offsets, sizes, elements: children[0]! };
}

function packedJson(vector: Vector): ReturnType<Vector['packedBytes']> {
  const cells = byteCells(vector, (bytes, start, length) =>
    Buffer.from(variantJson(bytes.subarray(start, start + length))),
  );
  if (cells.room >= 2 ** 31) return undefined;
  const bytes = new Uint8Array(cells.room);
  return { offsets: putAll(vector, cells, bytes), bytes };
}

function valuesOf(vector: Vector): FixedArrays['values'] {
  if (vector.type.kind === 'FLOAT') return vector.view(Float32Array).slice();
  if (vector.type.kind === 'DOUBLE') return vector.view(Float64Array).slice();
  const width = valueWidth(vector.type);
  if (width >= 8) return vector.view(BigInt64Array).slice();
  return (
    width === 4 ? vector.view(Int32Array) : width === 2 ? vector.view(Int16Array) : vector.view(Int8Array)
  ).slice();
}
