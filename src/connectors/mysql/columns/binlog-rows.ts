// Decodes rows events into columns. A row image is a bitmap of its NULLs and then its other values.

import type { PlainColumn } from '../../../files/spool/plain-column.ts';
import { viewOf } from '../../../types/bytes/views.ts';
import { RowKind } from '../../../types/datum.ts';
import { corrupt, invalid } from '../../../types/errors.ts';
import type { RowsEvent } from '../binlog/events.ts';
import { Cursor } from '../wire/cursor.ts';
import { failureAt } from '../wire/errors.ts';
import type { Cell } from './cell.ts';
import { Form } from './column-plan.ts';
import { printJson, readJson } from './json-binary.ts';
import { editJson } from './json-edits.ts';
import type { RowGroup } from './row-group.ts';
import { putNumber, putTemporal } from './stored-values.ts';

const PARTIAL_JSON_OPTION = 1;
const NULL = -1;

export class BinlogRows {
  private readonly bitmapSize: number;
  private readonly jsonColumns: readonly number[];
  /** Where the values of an update's old row start and end, and those of the new one. */
  private readonly oldSpans: Int32Array;
  private readonly newSpans: Int32Array;
  private bytes: Buffer = Buffer.alloc(0);
  private view = viewOf(this.bytes);

  /** With `key`, the positions of a key's columns in order, an old row is left out if the update keeps its key. */
  constructor(
    private readonly cells: readonly Cell[],
    private readonly key: readonly number[] | undefined,
  ) {
    this.bitmapSize = Math.ceil(cells.length / 8);
    this.jsonColumns = cells.flatMap((cell, i) => (cell.form === Form.json ? [i] : []));
    this.oldSpans = new Int32Array(cells.length * 2);
    this.newSpans = new Int32Array(cells.length * 2);
  }

  /** Returns the count of changed rows. */
  append(group: RowGroup, event: RowsEvent, stamp: number): number {
    const { body, change } = event;
    this.bytes = body;
    this.view = viewOf(body);
    const kind = change === 'insert' ? RowKind.insert : RowKind.delete;
    let count = 0;
    let at = this.firstImage(change === 'update' ? 2 : 1);
    for (; at < body.length; count++) {
      if (change === 'update') at = this.update(group, at, event.partialJson, stamp);
      else {
        at = this.image(group, at, undefined);
        group.endRow(kind, stamp);
      }
    }
    if (at > body.length) throw corrupt('the data ends early');
    return count;
  }

  /** Checks that the images have every column. */
  private firstImage(bitmaps: number): number {
    const cursor = new Cursor(this.bytes);
    if (cursor.packed() !== this.cells.length) throw corrupt('the rows do not have the columns of their table map');
    for (let i = 0; i < bitmaps; i++) {
      const bitmap = cursor.skip(this.bitmapSize);
      const absent = this.cells.findIndex((_, column) => !this.bit(bitmap, column));
      if (absent < 0) continue;
      const { name } = this.cells[absent]!.plan.source;
      throw invalid(`a row was logged without its column ${name}; binlog_row_image must be FULL, in every session`);
    }
    return cursor.at;
  }

  private update(group: RowGroup, start: number, partialJson: boolean, stamp: number): number {
    const { key } = this;
    let at =
      key || partialJson ? this.measure(start, this.oldSpans, this.cells.length) : this.oldRow(group, start, stamp);
    let edited: Set<number> | undefined;
    if (partialJson) {
      const cursor = new Cursor(this.bytes, at);
      if (cursor.packed() & PARTIAL_JSON_OPTION) {
        const bitmap = cursor.skip(Math.ceil(this.jsonColumns.length / 8));
        edited = new Set(this.jsonColumns.filter((_, i) => this.bit(bitmap, i)));
      }
      at = cursor.at;
    }
    if (key ? !this.keepsKey(at, key) : partialJson) this.oldRow(group, start, stamp);
    at = this.image(group, at, edited);
    group.endRow(RowKind.updateAfter, stamp);
    return at;
  }

  private oldRow(group: RowGroup, start: number, stamp: number): number {
    const end = this.image(group, start, undefined);
    group.endRow(RowKind.updateBefore, stamp);
    return end;
  }

  private keepsKey(newImage: number, key: readonly number[]): boolean {
    const { bytes, oldSpans, newSpans } = this;
    this.measure(newImage, newSpans, key[key.length - 1]! + 1);
    for (let i = 0; i < key.length; i++) {
      const span = key[i]! * 2;
      const [oldStart, newStart] = [oldSpans[span]!, newSpans[span]!];
      const size = oldSpans[span + 1]! - oldStart;
      if (size !== newSpans[span + 1]! - newStart) return false;
      for (let j = 0; j < size; j++) if (bytes[oldStart + j] !== bytes[newStart + j]) return false;
    }
    return true;
  }

  /** Finds the first `count` values of an image without decoding them, and returns their end. */
  private measure(image: number, spans: Int32Array, count: number): number {
    let at = image + this.bitmapSize;
    for (let i = 0; i < count; i++) {
      if (this.bit(image, i)) {
        spans[i * 2] = NULL;
        spans[i * 2 + 1] = NULL;
        continue;
      }
      const { size, prefix } = this.cells[i]!;
      spans[i * 2] = at + prefix;
      at += prefix === 0 ? size : prefix + this.lengthAt(at, prefix);
      spans[i * 2 + 1] = at;
    }
    if (at > this.bytes.length) throw corrupt('the data ends early');
    return at;
  }

  private bit(bitmap: number, index: number): boolean {
    return (this.bytes[bitmap + (index >> 3)]! & (1 << (index & 7))) !== 0;
  }

  private lengthAt(at: number, prefix: number): number {
    if (prefix === 1) return this.view.getUint8(at);
    return prefix === 2 ? this.view.getUint16(at, true) : this.bytes.readUIntLE(at, prefix);
  }

  /** Returns the image's end. */
  private image(group: RowGroup, image: number, edited: ReadonlySet<number> | undefined): number {
    const { cells, view } = this;
    const { columns, rowCount: row } = group;
    let at = image + this.bitmapSize;
    let i = 0;
    try {
      for (; i < cells.length; i++) {
        const column = columns[i]!;
        if (this.bit(image, i)) {
          column.nulls.push(row);
          continue;
        }
        const cell = cells[i]!;
        const size = cell.prefix === 0 ? cell.size : this.lengthAt(at, cell.prefix);
        at += cell.prefix;
        if (cell.form === Form.bytes || (cell.form === Form.extendedAscii && this.isAscii(at, size)))
          column.copy(view, at, size);
        else if (edited?.has(i)) this.putEdited(column, i, this.slice(at, size));
        else if (!putNumber(cell, column, view, at) && !putTemporal(cell, column, row, view, at)) {
          cell.putStored(column, this.slice(at, size));
        }
        at += size;
      }
    } catch (error) {
      throw failureAt(`column ${cells[i]!.plan.source.name}`, error);
    }
    return at;
  }

  private isAscii(start: number, size: number): boolean {
    for (let at = start; at < start + size; at++) if (this.view.getInt8(at) < 0) return false;
    return true;
  }

  private putEdited(column: PlainColumn, index: number, edits: Buffer): void {
    const start = this.oldSpans[index * 2]!;
    if (start === NULL) throw corrupt('a JSON edit has no old value');
    column.text(printJson(editJson(readJson(this.bytes.subarray(start, this.oldSpans[index * 2 + 1])), edits)));
  }

  private slice(at: number, size: number): Buffer {
    return new Cursor(this.bytes, at).take(size);
  }
}
