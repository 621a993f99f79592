import { type DataType, isBinary, isFloating, isNested, isText, isTimestamp, isVariant } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { copyStrings, fillTexts } from './fill-text.ts';
import { duckdb, type NativeVector } from './native.ts';
import { timestampTicks } from './sql-text.ts';
import { listElement, type Vector, valueWidth } from './vector.ts';
import type { ResultColumn } from './work.ts';

/** Fills a vector with a function's results. */
export function fillResults(vector: NativeVector, type: DataType, results: ResultColumn): void {
  if (!('parts' in results)) {
    fillVector(vector, type, results);
    return;
  }
  const { sizes, parts } = results;
  markNulls(vector, sizes);
  if (type.kind === 'ROW') {
    for (const [i, field] of type.fields.entries())
      fillResults(duckdb.struct_vector_get_child(vector, i), field.type, parts[i]!);
  } else if (type.kind === 'ARRAY' && sizes.length > 0) fillResults(sizeLists(vector, sizes), type.element, parts[0]!);
}

/** Puts values into an engine vector that has room for them. */
export function fillVector(vector: NativeVector, type: DataType, values: readonly Datum[]): void {
  if (values.length === 0) return;
  markNulls(vector, values);
  switch (type.kind) {
    case 'CHAR':
    case 'VARCHAR':
      fillTexts(vector, values as readonly (string | null)[]);
      return;
    case 'BINARY':
    case 'VARBINARY':
    case 'VARIANT':
      values.forEach((value, row) => {
        if (value !== null) duckdb.vector_assign_string_element_len(vector, row, value as Uint8Array);
      });
      return;
    case 'ROW':
      type.fields.forEach((field, i) => {
        const members = values.map((row) => (row === null ? null : (row as Datum[])[i]!));
        fillVector(duckdb.struct_vector_get_child(vector, i), field.type, members);
      });
      return;
    case 'ARRAY':
    case 'MAP':
    case 'MULTISET':
      fillLists(vector, listElement(type), values as readonly (readonly Datum[] | null)[]);
      return;
    default:
      copyInto(vector, rawValues(type, values));
  }
}

/** Fills a vector with the values of one of another query's. */
export function copyVector(from: Vector, to: NativeVector): void {
  const { type, validity } = from;
  if (isNested(type)) {
    fillVector(to, type, from.values());
    return;
  }
  if (isText(type) || isBinary(type) || isVariant(type)) copyStrings(from, to);
  else copyInto(to, from.view(Uint8Array));
  if (validity) setValidity(to, validity);
}

export function copyInto(vector: NativeVector, raw: ArrayBufferView): void {
  duckdb.copy_data_to_vector(vector, 0, raw.buffer as ArrayBuffer, raw.byteOffset, raw.byteLength);
}

function markNulls(vector: NativeVector, values: readonly Datum[]): void {
  const first = values.indexOf(null);
  if (first < 0) return;
  const validity = new Uint8Array(Math.ceil(values.length / 64) * 8).fill(0xff);
  for (let row = first; row < values.length; row++) {
    if (values[row] === null) validity[row >> 3]! &= ~(1 << (row & 7));
  }
  setValidity(vector, validity);
}

function setValidity(vector: NativeVector, { buffer, byteOffset, length }: Uint8Array): void {
  duckdb.vector_ensure_validity_writable(vector);
  duckdb.copy_data_to_vector_validity(vector, 0, buffer as ArrayBuffer, byteOffset, length);
}

function fillLists(vector: NativeVector, element: DataType, lists: readonly (readonly Datum[] | null)[]): void {
  const elements: Datum[] = [];
  for (const list of lists) for (const value of list ?? []) elements.push(value);
  const sizes = lists.map((list) => list?.length ?? null);
  fillVector(sizeLists(vector, sizes), element, elements);
}

/** Gives the vector for the elements. */
function sizeLists(vector: NativeVector, sizes: readonly (number | null)[]): NativeVector {
  // Each list is a 64-bit offset and a 64-bit length.
  const spans = new Uint32Array(sizes.length * 4);
  let total = 0;
  sizes.forEach((size, row) => {
    spans[row * 4] = total;
    spans[row * 4 + 2] = size ?? 0;
    total += size ?? 0;
  });
  copyInto(vector, spans);
  duckdb.list_vector_reserve(vector, total);
  duckdb.list_vector_set_size(vector, total);
  return duckdb.list_vector_get_child(vector);
}

function rawValues(type: DataType, values: readonly Datum[]): ArrayBufferView {
  const width = valueWidth(type);
  if (isFloating(type) || width < 8) {
    const doubles = new Float64Array(values.length);
    for (let row = 0; row < values.length; row++) doubles[row] = Number(values[row]);
    if (isFloating(type)) return width === 8 ? doubles : new Float32Array(doubles);
    return new (width === 1 ? Int8Array : width === 2 ? Int16Array : Int32Array)(doubles);
  }
  const raw = new BigInt64Array((values.length * width) / 8);
  const [isTime, timestamp] = [type.kind === 'TIME', isTimestamp(type) ? type : undefined];
  for (let row = 0; row < values.length; row++) {
    const value = values[row] as bigint | null;
    if (value === null) continue;
    if (isTime) raw[row] = BigInt(value) * 1000n;
    else if (timestamp) raw[row] = timestampTicks(value, timestamp);
    else if (width === 8) raw[row] = value;
    else [raw[row * 2], raw[row * 2 + 1]] = [value, value >> 64n];
  }
  return raw;
}
