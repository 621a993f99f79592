// A column's values as the cells of MySQL's rows.
import { byteCells } from '../../../engine/cells/bytes.ts';
import type { Cells } from '../../../engine/cells/cells.ts';
import { momentCells, momentPrinter } from '../../../engine/cells/moments.ts';
import { type Vector, valueWidth } from '../../../engine/vector.ts';
import { civilDate } from '../../../expr/calendar.ts';
import { copyViewed, viewOf } from '../../../types/bytes/views.ts';
import { invalid } from '../../../types/errors.ts';
import { formatDate } from '../../../types/temporal.ts';
import { packed, packedSize } from './packets.ts';

const LONGEST_LENGTH = 9;

/** Cells of a few bytes, each behind its length. */
export function shortCells({ length }: Vector, { room, put }: Cells): Cells {
  return {
    room: room + length,
    put(row, into, at) {
      const end = put(row, into, at + 1);
      into.setUint8(at, end - at - 1);
      return end;
    },
  };
}

/** Text or bytes behind their length. */
export function sizedCells(vector: Vector): Cells {
  const words = vector.view(Uint32Array);
  const { room, put } = byteCells(vector);
  return {
    room: room + vector.length * LONGEST_LENGTH,
    put(row, into, at) {
      const length = words[row * 4]!;
      const size = packedSize(length);
      if (size === 1) into.setUint8(at, length);
      else copyViewed(viewOf(packed(length)), 0, size, into, at);
      return put(row, into, at + size);
    },
  };
}

/** Numbers as the engine holds them, which is little-endian too. */
export function fixedCells(vector: Vector): Cells {
  const [source, width] = [viewOf(vector.view(Uint8Array)), valueWidth(vector.type)];
  return {
    room: source.byteLength,
    put(row, into, at) {
      copyViewed(source, row * width, width, into, at);
      return at + width;
    },
  };
}

const REMEMBERED_DAYS = 4096;

/** A column holds few different days. Each slot has the last day that fell on it, and its fields. */
const days = new Int32Array(REMEMBERED_DAYS).fill(2 ** 31 - 1);
const dates = new Int32Array(REMEMBERED_DAYS);

/** The fields of a date, as the binary protocol has them. */
function dateFields(day: number): number {
  const slot = day & (REMEMBERED_DAYS - 1);
  if (days[slot] !== day) {
    const [year, month, dayOfMonth] = civilDate(day);
    if (year < 0 || year > 9999)
      throw invalid(`MySQL's protocol has no room for the year of ${formatDate(day)}; cast it to STRING`);
    [days[slot], dates[slot]] = [day, year | (month << 16) | (dayOfMonth << 24)];
  }
  return dates[slot]!;
}

/** With exactly `digits` of the second's fraction. */
export function textMoments(vector: Vector, digits: number): Cells {
  const print = momentPrinter(vector, { digits });
  return momentCells(vector, (day, second, micros, into, at) => {
    // It refuses the years that have no four digits.
    dateFields(day);
    return print(day, second, micros, into, at);
  });
}

/** A date's fields, or for a time no sign and no days, and then the clock's. */
export function binaryMoments(vector: Vector): Cells {
  const [hasDate, hasClock] = [vector.type.kind !== 'TIME', vector.type.kind !== 'DATE'];
  return momentCells(vector, (day, second, micros, into, at) => {
    let end = at + 4;
    into.setInt32(at, hasDate ? dateFields(day) : 0, true);
    if (!hasClock) return end;
    if (!hasDate) into.setUint8(end++, 0);
    into.setUint8(end, (second / 3600) | 0);
    into.setUint8(end + 1, ((second / 60) | 0) % 60);
    into.setUint8(end + 2, second % 60);
    into.setInt32(end + 3, micros, true);
    return end + 7;
  });
}
