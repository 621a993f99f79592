// Dates, and times in microseconds, as the cells of rows.
import type { Vector } from '../../../engine/vector.ts';
import { civilDate } from '../../../expr/calendar.ts';
import { invalid } from '../../../types/errors.ts';
import { formatDate } from '../../../types/temporal.ts';
import { type Cells, PAIRS, putDigits } from './cells.ts';

const LONGEST_MOMENT = 1 + 'yyyy-MM-dd HH:mm:ss.SSSSSS'.length;
const [DASH, SPACE, COLON, POINT] = [0x2d, 0x20, 0x3a, 0x2e];
const SECONDS_PER_DAY = 86_400;
/** A second in units of 64 microseconds. */
const COARSE_PER_SECOND = 15_625;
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

/** Writes a moment behind the byte for its length, and gives the place after it. */
type PutMoment = (day: number, second: number, micros: number, into: DataView, at: number) => number;

function momentCells(vector: Vector, putMoment: PutMoment): Cells {
  const words = vector.view(Int32Array);
  const isDate = vector.type.kind === 'DATE';
  return {
    room: vector.length * LONGEST_MOMENT,
    put(row, into, at) {
      let end: number;
      if (isDate) end = putMoment(words[row]!, 0, 0, into, at + 1);
      else {
        // Microseconds pass 2^53, but a 64th of them does not.
        const coarse = words[row * 2 + 1]! * 2 ** 26 + (words[row * 2]! >>> 6);
        const seconds = Math.floor(coarse / COARSE_PER_SECOND);
        const day = Math.floor(seconds / SECONDS_PER_DAY) | 0;
        const micros = (coarse - seconds * COARSE_PER_SECOND) * 64 + (words[row * 2]! & 63);
        end = putMoment(day, (seconds - day * SECONDS_PER_DAY) | 0, micros | 0, into, at + 1);
      }
      into.setUint8(at, end - at - 1);
      return end;
    },
  };
}

function putPairAfter(mark: number, value: number, into: DataView, at: number): number {
  into.setUint8(at, mark);
  into.setUint16(at + 1, PAIRS[value]!, true);
  return at + 3;
}

/** With exactly `digits` of the second's fraction. */
export function textMoments(vector: Vector, digits: number): Cells {
  const [hasDate, hasClock] = [vector.type.kind !== 'TIME', vector.type.kind !== 'DATE'];
  const unit = 10 ** (6 - digits);
  return momentCells(vector, (day, second, micros, into, at) => {
    let end = at;
    if (hasDate) {
      const fields = dateFields(day);
      end = putDigits(fields & 0xffff, 4, into, end);
      end = putPairAfter(DASH, (fields >> 16) & 0xff, into, end);
      end = putPairAfter(DASH, fields >> 24, into, end);
      if (!hasClock) return end;
      into.setUint8(end++, SPACE);
    }
    end = putDigits((second / 3600) | 0, 2, into, end);
    end = putPairAfter(COLON, ((second / 60) | 0) % 60, into, end);
    end = putPairAfter(COLON, second % 60, into, end);
    if (digits === 0) return end;
    into.setUint8(end, POINT);
    return putDigits((micros / unit) | 0, digits, into, end + 1);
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
