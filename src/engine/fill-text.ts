/// <reference lib="es2024.string" />
// Strings on their way into a vector. A call for each would cost several times what encoding it does.
import { viewOf } from '../types/bytes/views.ts';
import { duckdb, type NativeVector } from './native.ts';
import { MAX_INLINE, STRING_WIDTH, type Vector } from './vector.ts';

/** So many characters are joined at a time, or one string that is longer. */
const RUN_LENGTH = 2 ** 18;
/** The engine then keeps the joined text behind a pointer, and a whole word can be read at any value's end. */
const PADDING = ' '.repeat(MAX_INLINE + 1);

/** Gives the engine the strings as one long value, and then points each row at its part of that. */
export function fillTexts(vector: NativeVector, values: readonly (string | null)[]): void {
  const slots = new Int32Array(values.length * 4);
  for (let start = 0, end = 0; start < values.length; start = end) {
    let characters = 0;
    for (; end < values.length && characters < RUN_LENGTH; end++) characters += values[end]?.length ?? 0;
    fillRun(vector, values.slice(start, end), start, slots);
  }
  duckdb.copy_data_to_vector(vector, 0, slots.buffer, 0, slots.byteLength);
}

function fillRun(vector: NativeVector, run: readonly (string | null)[], first: number, slots: Int32Array): void {
  const joined = run.join('') + PADDING;
  const bytes = Buffer.from(joined);
  const isAscii = bytes.length === joined.length;
  // Halves of a pair in two neighbouring values would otherwise become one character.
  if (!isAscii && run.some((value) => value?.isWellFormed() === false)) {
    fillRun(
      vector,
      run.map((value) => value?.toWellFormed() ?? null),
      first,
      slots,
    );
    return;
  }
  const point = keep(vector, bytes, slots);
  const source = viewOf(bytes);
  for (let i = 0, at = 0; i < run.length; i++) {
    const value = run[i] ?? '';
    const length = isAscii ? value.length : Buffer.byteLength(value);
    const slot = (first + i) * 4;
    slots[slot] = length;
    if (length > MAX_INLINE) {
      slots[slot + 1] = source.getInt32(at, true);
      point(slot, at);
    } else {
      // The engine compares all twelve bytes, so those after the value must be zero.
      for (let word = 0, rest = length; rest > 0; word++, rest -= 4)
        slots[slot + 1 + word] = source.getInt32(at + word * 4, true) & (rest >= 4 ? -1 : (1 << (rest * 8)) - 1);
    }
    at += length;
  }
}

/** Copies strings or binary values in the same way. */
export function copyStrings(from: Vector, to: NativeVector): void {
  const slots = from.view(Int32Array).slice();
  let total = PADDING.length;
  for (let row = 0; row < from.length; row++) {
    if (from.isNull(row)) slots.fill(0, row * 4, row * 4 + 4);
    else if (slots[row * 4]! > MAX_INLINE) total += slots[row * 4]!;
  }
  const joined = Buffer.allocUnsafe(total).fill(PADDING, total - PADDING.length);
  let end = 0;
  from.forEachBytes((_, bytes, start, length) => {
    if (length > MAX_INLINE) end += bytes.copy(joined, end, start, start + length);
  });
  const point = keep(to, joined, slots);
  for (let slot = 0, at = 0; at < end; slot += 4) {
    if (slots[slot]! <= MAX_INLINE) continue;
    point(slot, at);
    at += slots[slot]!;
  }
  duckdb.copy_data_to_vector(to, 0, slots.buffer, 0, slots.byteLength);
}

/** Gives the engine the bytes, and a function that points a slot at a place in its copy of them. */
function keep(vector: NativeVector, bytes: Buffer, slots: Int32Array): (slot: number, at: number) => void {
  duckdb.vector_assign_string_element_len(vector, 0, bytes);
  const stored = viewOf(duckdb.vector_get_data(vector, STRING_WIDTH));
  const [low, high] = [stored.getUint32(8, true), stored.getInt32(12, true)];
  return (slot, at) => {
    slots[slot + 2] = low + at;
    slots[slot + 3] = low + at < 2 ** 32 ? high : high + 1;
  };
}
