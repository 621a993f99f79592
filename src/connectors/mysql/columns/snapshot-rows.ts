// Decodes the rows of a prepared statement into columns. A row is a zero, a bitmap of its NULLs and its other values.

import type { PlainColumn } from '../../../files/spool/plain-column.ts';
import { viewOf } from '../../../types/bytes/views.ts';
import { RowKind } from '../../../types/datum.ts';
import { corrupt } from '../../../types/errors.ts';
import { Cursor } from '../wire/cursor.ts';
import { failureAt } from '../wire/errors.ts';
import type { Cell } from './cell.ts';
import { Form } from './column-plan.ts';
import { daysOf, putDate, putDatetime, putTime } from './dates.ts';
import { putPrintedDecimal } from './decimals.ts';
import type { RowGroup } from './row-group.ts';
import { putInteger } from './stored-values.ts';

/** The zero and two unused bits come before the first column's bit. */
const FIRST_BIT = 10;
const LONGEST_SHORT_LENGTH = 250;

export class SnapshotRows {
  private bytes: Buffer = Buffer.alloc(0);
  private view = viewOf(this.bytes);

  constructor(private readonly cells: readonly Cell[]) {}

  append(group: RowGroup, bytes: Buffer, start: number, end: number, stamp: number): void {
    if (bytes !== this.bytes) {
      this.bytes = bytes;
      this.view = viewOf(bytes);
    }
    const { cells, view } = this;
    const { columns, rowCount: row } = group;
    let at = start + ((FIRST_BIT + cells.length + 7) >> 3);
    let i = 0;
    try {
      for (; i < cells.length; i++) {
        const column = columns[i]!;
        const bit = FIRST_BIT + i;
        if (bytes[start + (bit >> 3)]! & (1 << (bit & 7))) column.nulls.push(row);
        else at += putInteger(cells[i]!.form, column, view, at) || this.put(cells[i]!, column, row, at);
      }
    } catch (error) {
      throw failureAt(`column ${cells[i]!.plan.source.name}`, error);
    }
    if (at !== end) throw corrupt('a row does not have the size of its values');
    group.endRow(RowKind.insert, stamp);
  }

  /** Returns the bytes that the value took. */
  private put(cell: Cell, column: PlainColumn, row: number, at: number): number {
    const { bytes, view } = this;
    const { form } = cell;
    if (form === Form.int24 || form === Form.uint24) return putInteger(Form.int32, column, view, at);
    if (form === Form.year) return putInteger(Form.uint16, column, view, at);
    if (form === Form.roundedFloat) {
      cell.putSelected(column, bytes.subarray(at, at + 4));
      return 4;
    }
    let size = view.getUint8(at);
    let start = at + 1;
    if (size > LONGEST_SHORT_LENGTH) {
      const cursor = new Cursor(bytes, at);
      size = cursor.packed();
      start = cursor.skip(size);
    }
    switch (form) {
      case Form.decimal:
        putPrintedDecimal(column, bytes, start, start + size);
        break;
      case Form.date:
        putDate(column, row, cell, this.days(start, size, cell.isKey));
        break;
      // Fields at the end that are zero are left out.
      case Form.datetime:
      case Form.timestamp: {
        const seconds = size > 4 ? this.seconds(start + 4) : 0;
        putDatetime(
          column,
          row,
          cell,
          this.days(start, size, cell.isKey),
          seconds,
          size > 7 ? view.getUint32(start + 7, true) : 0,
        );
        break;
      }
      case Form.time: {
        const seconds = size > 0 ? view.getUint32(start + 1, true) * 86_400 + this.seconds(start + 5) : 0;
        putTime(column, size > 0 && bytes[start] !== 0, seconds, size > 8 ? view.getUint32(start + 8, true) : 0);
        break;
      }
      case Form.decimalText:
      case Form.flag:
      case Form.bits:
      case Form.geometry:
        cell.putSelected(column, bytes.subarray(start, start + size));
        break;
      default:
        column.copy(view, start, size);
    }
    return start + size - at;
  }

  private days(at: number, size: number, isKey: boolean): number | undefined {
    const { view } = this;
    return size === 0
      ? undefined
      : daysOf(view.getUint16(at, true), view.getUint8(at + 2), view.getUint8(at + 3), isKey);
  }

  private seconds(at: number): number {
    const { view } = this;
    return view.getUint8(at) * 3600 + view.getUint8(at + 1) * 60 + view.getUint8(at + 2);
  }
}
