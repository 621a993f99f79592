// Copies the engine's vectors, which have room for their NULLs and pointers to their strings, into columns.
import { type Vector, valueWidth } from '../../engine/vector.ts';
import { copyViewed, viewOf } from '../../types/bytes/views.ts';
import { invalid } from '../../types/errors.ts';
import { type Column, columnKind, type ListColumn, type RowColumn, wordsPerValue } from './column.ts';
import { spannedSlots, takeSlots, takeWords } from './reshape.ts';

interface Presence {
  readonly length: number;
  readonly count: number;
  readonly present: Uint8Array | null;
}

export function columnOf(vector: Vector): Column {
  const { type, length } = vector;
  const { present, rows } = presentRows(vector);
  const count = rows?.length ?? length;
  switch (columnKind(type)) {
    case 'fixed': {
      const all = allWords(vector);
      const words = rows ? takeWords(all, wordsPerValue(type), rows) : all;
      return { kind: 'fixed', length, count, present, words };
    }
    case 'bytes':
      return bytesColumn(vector, { length, count, present });
    case 'list':
      return listColumn(vector, { length, count, present }, rows);
    case 'row': {
      const children = vector.children().map((child) => {
        const whole = columnOf(child);
        return rows ? takeSlots(whole, child.type, rows) : whole;
      });
      return { kind: 'row', length, count, present, children };
    }
  }
}

/** Both are null if no row is NULL. */
function presentRows(vector: Vector): { present: Uint8Array | null; rows: Int32Array | null } {
  if (!vector.hasNulls()) return { present: null, rows: null };
  const present = new Uint8Array(vector.length);
  const rows = new Int32Array(vector.length);
  let count = 0;
  for (let row = 0; row < present.length; row++) {
    if (vector.isNull(row)) continue;
    present[row] = 1;
    rows[count++] = row;
  }
  return { present, rows: rows.subarray(0, count) };
}

/** With arbitrary values for the NULLs. */
function allWords(vector: Vector): Int32Array {
  const { type, length } = vector;
  if (type.kind === 'TIME') return millisOfDay(vector.view(Uint32Array));
  const width = valueWidth(type);
  if (width === wordsPerValue(type) * 4) return vector.view(Int32Array).slice();
  const narrow = new Int32Array(
    width === 1 ? vector.view(Int8Array) : width === 2 ? vector.view(Int16Array) : vector.view(Int32Array),
  );
  if (type.kind !== 'DECIMAL') return narrow;
  const words = new Int32Array(length * 2);
  for (let row = 0; row < length; row++) {
    words[row * 2] = narrow[row]!;
    words[row * 2 + 1] = narrow[row]! >> 31;
  }
  return words;
}

function millisOfDay(micros: Uint32Array): Int32Array {
  const millis = new Int32Array(micros.length / 2);
  for (let row = 0; row < millis.length; row++)
    millis[row] = (micros[row * 2]! + micros[row * 2 + 1]! * 2 ** 32) / 1000;
  return millis;
}

function bytesColumn(vector: Vector, { length, count, present }: Presence): Column {
  const headers = vector.view(Int32Array);
  const offsets = new Int32Array(count + 1);
  let end = 0;
  for (let row = 0, value = 0; row < length; row++) {
    if (present !== null && present[row] === 0) continue;
    end += headers[row * 4]!;
    offsets[++value] = end;
  }
  if (end !== offsets[count]) throw invalid(`${length} neighbouring values of one column take more than 2 GB`);
  const bytes = Buffer.allocUnsafeSlow(end);
  const target = viewOf(bytes);
  // Short values lie in one buffer and long ones in another, so the last two views are kept.
  let [buffer, view, otherBuffer, otherView]: [Buffer, DataView, Buffer, DataView] = [bytes, target, bytes, target];
  let at = 0;
  vector.forEachBytes((_, source, start, size) => {
    if (source !== buffer && source !== otherBuffer)
      [otherBuffer, otherView, buffer, view] = [buffer, view, source, viewOf(source)];
    copyViewed(source === buffer ? view : otherView, start, size, target, at);
    at += size;
  });
  return { kind: 'bytes', length, count, present, offsets, bytes };
}

function listColumn(vector: Vector, { length, count, present }: Presence, rows: Int32Array | null): ListColumn {
  // Each list is a 64-bit offset and a 64-bit length, and lists may lie anywhere among the elements.
  const spans = vector.view(Int32Array);
  const starts = new Int32Array(count);
  const offsets = new Int32Array(count + 1);
  for (let i = 0; i < count; i++) {
    const row = rows ? rows[i]! : i;
    starts[i] = spans[row * 4]!;
    offsets[i + 1] = offsets[i]! + spans[row * 4 + 2]!;
  }
  const all = vector.children()[0]!;
  const elements = takeSlots(columnOf(all), all.type, spannedSlots(starts, offsets));
  const children = vector.type.kind === 'ARRAY' ? [elements] : (elements as RowColumn).children;
  return { kind: 'list', length, count, present, offsets, children };
}
