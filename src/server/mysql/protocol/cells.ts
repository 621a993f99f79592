// The ways in which a column's values that are not NULL lie in rows.
import { viewOf } from '../../../connectors/spool/column.ts';
import type { Vector } from '../../../engine/vector.ts';
import type { DataType } from '../../../types/data-type.ts';
import { invalid } from '../../../types/errors.ts';
import { columnType } from '../column-types.ts';
import { packed, packedSize } from './packets.ts';

export interface Cells {
  /** Adds each value's size to its row's. */
  measure(vector: Vector, sizes: Uint32Array): void;
  /** Writes each value at its row's place, and moves that place past it. */
  write(vector: Vector, bytes: Buffer, places: Uint32Array): void;
}

/** Up to here, a loop copies faster than a call does. */
const SHORT = 96;
const [ZERO, DASH] = Buffer.from('0-');
const DATE_LENGTH = 'yyyy-MM-dd '.length;
const CLOCK_LENGTH = 'HH:mm:ss'.length;

function measuring(size: number): Cells['measure'] {
  return (vector, sizes) => {
    for (let row = 0; row < vector.length; row++) if (!vector.isNull(row)) sizes[row]! += size;
  };
}

/** Copies four bytes at a time, from sources that change seldom. */
class Copier {
  private source: Buffer | undefined;
  private view: DataView;
  private readonly views = new Map<Buffer, DataView>();
  private readonly into: DataView;

  constructor(private readonly target: Buffer) {
    this.into = viewOf(target);
    this.view = this.into;
  }

  copy(source: Buffer, start: number, length: number, at: number): void {
    if (length > SHORT) {
      source.copy(this.target, at, start, start + length);
      return;
    }
    if (source !== this.source) {
      if (!this.views.has(source)) this.views.set(source, viewOf(source));
      this.view = this.views.get(source)!;
      this.source = source;
    }
    const { view, into } = this;
    let i = 0;
    for (; i + 4 <= length; i += 4) into.setInt32(at + i, view.getInt32(start + i, true), true);
    for (; i < length; i++) into.setUint8(at + i, view.getUint8(start + i));
  }
}

/** Text or bytes behind their length. */
export const sizedCells: Cells = {
  measure(vector, sizes) {
    const words = vector.view(Uint32Array);
    for (let row = 0; row < vector.length; row++)
      if (!vector.isNull(row)) sizes[row]! += packedSize(words[row * 4]!) + words[row * 4]!;
  },
  write(vector, bytes, places) {
    const copier = new Copier(bytes);
    vector.forEachBytes((row, source, start, length) => {
      let at = places[row]!;
      if (packedSize(length) === 1) bytes[at++] = length;
      else at += packed(length).copy(bytes, at);
      copier.copy(source, start, length, at);
      places[row] = at + length;
    });
  },
};

/** Numbers as the engine holds them, which is little-endian too. */
export function fixedCells(width: number): Cells {
  return {
    measure: measuring(width),
    write(vector, bytes, places) {
      const raw = vector.view(Uint8Array);
      const [source, copier] = [Buffer.from(raw.buffer, raw.byteOffset, raw.length), new Copier(bytes)];
      for (let row = 0; row < vector.length; row++) {
        if (vector.isNull(row)) continue;
        copier.copy(source, row * width, width, places[row]!);
        places[row]! += width;
      }
    },
  };
}

function requireFourDigitYear(type: DataType, text: Buffer, start: number, length: number): void {
  if (type.kind === 'TIME' || text[start + 4] === DASH) return;
  throw invalid(
    `MySQL's protocol has no room for the year of ${text.toString('latin1', start, start + length)}; cast it to STRING`,
  );
}

/** A printed date or time, with exactly the digits that its type has. */
export function momentTextCells(type: DataType): Cells {
  const { length: size, fractionDigits = 0 } = columnType(type);
  const padding = Buffer.from(`.${'0'.repeat(fractionDigits)}`.padStart(size));
  return {
    measure: measuring(1 + size),
    write(vector, bytes, places) {
      const copier = new Copier(bytes);
      vector.forEachBytes((row, text, start, length) => {
        requireFourDigitYear(type, text, start, length);
        const at = places[row]! + 1;
        bytes[at - 1] = size;
        copier.copy(text, start, Math.min(length, size), at);
        for (let i = length; i < size; i++) bytes[at + i] = padding[i]!;
        places[row] = at + size;
      });
    },
  };
}

/** A printed date or time, as its binary fields: a date, or a sign and days, and then the clock. */
export function momentCells(type: DataType): Cells {
  const size = type.kind === 'DATE' ? 4 : type.kind === 'TIME' ? 12 : 11;
  return {
    measure: measuring(1 + size),
    write(vector, bytes, places) {
      const view = viewOf(bytes);
      vector.forEachBytes((row, text, start, length) => {
        requireFourDigitYear(type, text, start, length);
        const at = places[row]!;
        const end = at + 1 + size;
        bytes[at] = size;
        places[row] = end;
        if (type.kind !== 'TIME') {
          view.setUint16(at + 1, twoDigits(text, start) * 100 + twoDigits(text, start + 2), true);
          bytes[at + 3] = twoDigits(text, start + 5);
          bytes[at + 4] = twoDigits(text, start + 8);
        }
        if (type.kind === 'DATE') return;
        const clock = type.kind === 'TIME' ? start : start + DATE_LENGTH;
        for (let i = 0; i < 3; i++) bytes[end - 7 + i] = twoDigits(text, clock + i * 3);
        let micros = 0;
        for (let i = clock + CLOCK_LENGTH + 1, n = 0; n < 6; i++, n++)
          micros = micros * 10 + (i < start + length ? text[i]! - ZERO! : 0);
        view.setUint32(end - 4, micros, true);
      });
    },
  };
}

const twoDigits = (text: Buffer, at: number): number => (text[at]! - ZERO!) * 10 + text[at + 1]! - ZERO!;
