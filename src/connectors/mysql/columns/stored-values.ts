// Numbers, dates and times as the server stores them. Each function says whether the form was one of its own.

import type { PlainColumn } from '../../../files/spool/plain-column.ts';
import type { Cell } from './cell.ts';
import { Form } from './column-plan.ts';
import { clockSeconds, daysOf, putDate, putDatetime, putTime, putZeroDate } from './dates.ts';
import { putStoredDecimal } from './decimals.ts';

export function putNumber(cell: Cell, column: PlainColumn, view: DataView, at: number): boolean {
  switch (cell.form) {
    case Form.decimal:
      putStoredDecimal(column, view, at, cell.groups);
      return true;
    case Form.int24:
      column.int32(view.getUint16(at, true) | (view.getInt8(at + 2) << 16));
      return true;
    case Form.uint24:
      column.int32(uint24(view, at));
      return true;
    case Form.year:
      column.int32(view.getUint8(at) && view.getUint8(at) + 1900);
      return true;
    case Form.enum:
      cell.putLabel(column, cell.size === 1 ? view.getUint8(at) : view.getUint16(at, true));
      return true;
    default:
      return putInteger(cell.form, column, view, at) > 0;
  }
}

/** The forms that a query's rows share with the binlog's. Returns the value's size, or 0 for any other form. */
export function putInteger(form: Form, column: PlainColumn, view: DataView, at: number): number {
  switch (form) {
    case Form.int32:
      column.int32(view.getInt32(at, true));
      return 4;
    case Form.int64:
      column.halves(view.getInt32(at, true), view.getInt32(at + 4, true));
      return 8;
    case Form.int8:
      column.int32(view.getInt8(at));
      return 1;
    case Form.uint8:
      column.int32(view.getUint8(at));
      return 1;
    case Form.int16:
      column.int32(view.getInt16(at, true));
      return 2;
    case Form.uint16:
      column.int32(view.getUint16(at, true));
      return 2;
    case Form.uint32:
      column.halves(view.getInt32(at, true), 0);
      return 4;
    case Form.uint64:
      column.int128(view.getInt32(at, true), view.getUint32(at + 4, true));
      return 8;
    default:
      return 0;
  }
}

const uint24 = (view: DataView, at: number): number => view.getUint16(at, true) | (view.getUint8(at + 2) << 16);

/** Microseconds for each unit of a fraction, by its bytes. */
const FRACTION_UNITS = [0, 10_000, 100, 1];

function fractionAt(view: DataView, at: number, size: number): number {
  let value = 0;
  for (let i = 0; i < size; i++) value = (value << 8) | view.getUint8(at + i);
  return value;
}

/** But for DATE these are big-endian bit fields, followed by up to three bytes of fraction. */
export function putTemporal(cell: Cell, column: PlainColumn, row: number, view: DataView, at: number): boolean {
  const fractionSize = (cell.scale + 1) >> 1;
  switch (cell.form) {
    case Form.date: {
      const packed = uint24(view, at);
      putDate(column, row, cell, daysOf(packed >> 9, (packed >> 5) & 15, packed & 31, cell.isKey));
      return true;
    }
    case Form.datetime: {
      const high = view.getInt32(at) & 0x7fff_ffff;
      const months = high >> 14;
      const days = daysOf((months / 13) | 0, months % 13, (high >> 9) & 31, cell.isKey);
      const seconds = clockSeconds(((high & 0x1ff) << 8) | view.getUint8(at + 4));
      putDatetime(
        column,
        row,
        cell,
        days,
        seconds,
        fractionAt(view, at + 5, fractionSize) * FRACTION_UNITS[fractionSize]!,
      );
      return true;
    }
    case Form.timestamp: {
      const seconds = view.getUint32(at);
      if (seconds === 0) putZeroDate(column, row, cell.nullable);
      else column.micros(seconds, fractionAt(view, at + 4, fractionSize) * FRACTION_UNITS[fractionSize]!);
      return true;
    }
    case Form.time: {
      // One signed number over the clock and the fraction, with its top bit flipped.
      const unit = 256 ** fractionSize;
      const signed = (fractionAt(view, at, 3) - 0x80_0000) * unit + fractionAt(view, at + 3, fractionSize);
      const size = Math.abs(signed);
      putTime(column, signed < 0, clockSeconds(Math.floor(size / unit)), (size % unit) * FRACTION_UNITS[fractionSize]!);
      return true;
    }
    default:
      return false;
  }
}
