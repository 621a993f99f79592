// Dates, and times and timestamps in microseconds.
import { formatDate } from '../../types/temporal.ts';
import type { Vector } from '../vector.ts';
import type { Cells } from './cells.ts';
import { PAIRS, putDigits } from './numbers.ts';

const LONGEST_MOMENT = '-yyyyyyy-MM-ddTHH:mm:ss.SSSSSSZ'.length;
const [ZERO, COLON, POINT, SPACE, LETTER_T, LETTER_Z] = [0x30, 0x3a, 0x2e, 0x20, 0x54, 0x5a];
const SECONDS_PER_DAY = 86_400;
/** A second in units of 64 microseconds. */
const COARSE_PER_SECOND = 15_625;

export type PutMoment = (day: number, second: number, micros: number, into: DataView, at: number) => number;

export function momentCells(vector: Vector, putMoment: PutMoment): Cells {
  const words = vector.view(Int32Array);
  const room = vector.length * LONGEST_MOMENT;
  if (vector.type.kind === 'DATE') return { room, put: (row, into, at) => putMoment(words[row]!, 0, 0, into, at) };
  return {
    room,
    put(row, into, at) {
      // Microseconds pass 2^53, but a 64th of them does not.
      const coarse = words[row * 2 + 1]! * 2 ** 26 + (words[row * 2]! >>> 6);
      const seconds = Math.floor(coarse / COARSE_PER_SECOND);
      const day = Math.floor(seconds / SECONDS_PER_DAY) | 0;
      const micros = (coarse - seconds * COARSE_PER_SECOND) * 64 + (words[row * 2]! & 63);
      return putMoment(day, (seconds - day * SECONDS_PER_DAY) | 0, micros | 0, into, at);
    },
  };
}

export interface MomentStyle {
  /** How many of the second's fraction; by default all up to the last that is not 0. */
  readonly digits?: number;
  /** As ISO 8601 writes an instant in UTC. */
  readonly isInstant?: boolean;
}

/** Prints the parts that a value of the vector's type has. */
export function momentPrinter({ type }: Vector, { digits, isInstant = false }: MomentStyle): PutMoment {
  const [hasDate, hasClock] = [type.kind !== 'TIME', type.kind !== 'DATE'];
  const unit = 10 ** (6 - (digits ?? 6));
  return (day, second, micros, into, at) => {
    let end = hasDate ? putDate(day, into, at) : at;
    if (!hasClock) return end;
    if (hasDate) into.setUint8(end++, isInstant ? LETTER_T : SPACE);
    into.setUint16(end, PAIRS[(second / 3600) | 0]!, true);
    into.setUint8(end + 2, COLON);
    into.setUint16(end + 3, PAIRS[((second / 60) | 0) % 60]!, true);
    into.setUint8(end + 5, COLON);
    into.setUint16(end + 6, PAIRS[second % 60]!, true);
    end += 8;
    if ((digits ?? micros) > 0) {
      into.setUint8(end, POINT);
      end = putDigits((micros / unit) | 0, digits ?? 6, into, end + 1);
      if (digits === undefined) while (into.getUint8(end - 1) === ZERO) end--;
    }
    if (isInstant) into.setUint8(end++, LETTER_Z);
    return end;
  };
}

const REMEMBERED_DAYS = 16_384;
const DATE_LENGTH = 'yyyy-MM-dd'.length;
/** A column holds few different days. Each slot has four words: the last day that fell on it, and that day's text. */
const remembered = new Int32Array(REMEMBERED_DAYS * 4);

function putDate(day: number, into: DataView, at: number): number {
  const slot = (day & (REMEMBERED_DAYS - 1)) * 4;
  if (remembered[slot] === day && remembered[slot + 1] !== 0) {
    into.setInt32(at, remembered[slot + 1]!, true);
    into.setInt32(at + 4, remembered[slot + 2]!, true);
    into.setUint16(at + 8, remembered[slot + 3]!, true);
    return at + DATE_LENGTH;
  }
  const text = formatDate(day);
  for (let i = 0; i < text.length; i++) into.setUint8(at + i, text.charCodeAt(i));
  if (text.length === DATE_LENGTH)
    remembered.set([day, into.getInt32(at, true), into.getInt32(at + 4, true), into.getUint16(at + 8, true)], slot);
  return at + text.length;
}
