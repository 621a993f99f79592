// Avro's records into columns. One loop reads every type, as a call for each value would cost more than the value.

import { type ByteCursor, EndOfBytes } from '../../types/bytes/cursor.ts';
import { ByteSink } from '../../types/bytes/sink.ts';
import type { DataType } from '../../types/data-type.ts';
import { type Column, columnKind, nullColumn, wordsPerValue } from '../columns/column.ts';
import { multiplyTicks } from '../columns/ticks.ts';
import { readLength, readRunLength } from './container.ts';

/** What to do with the next bytes. The steps up to `skipBytes` start with a number. */
export enum Step {
  int,
  long,
  bytes,
  decimal,
  skipNumber,
  skipBytes,
  boolean,
  float,
  double,
  fixedBytes,
  fixedDecimal,
  list,
  record,
  skipFixed,
  skipList,
  skipRecord,
  skipUnion,
}

export interface ReaderPlan {
  readonly step: Step;
  /** Of the column that it fills, unless it skips. */
  readonly type?: DataType;
  /** In a union of NULL and one type, the branch that is NULL. Otherwise it is negative. */
  readonly nullBranch?: number;
  /** The bytes of each value, if they do not state their own length. */
  readonly size?: number | undefined;
  /** What timestamps are multiplied by. */
  readonly factor?: number;
  /** What it reads in turn. */
  readonly parts?: readonly ValueReader[];
  /** The readers of the column's children. A field that the file lacks has its type instead. */
  readonly children?: readonly (ValueReader | DataType)[];
}

export class ValueReader {
  private readonly step: Step;
  /** How the NULL branch is stored. */
  private readonly nullByte: number;
  private readonly size: number;
  private readonly parts: readonly ValueReader[];
  /** The words of each value, or 1 for its offset. */
  private readonly width: number;
  private readonly strings = new ByteSink(0);
  private count = 0;
  private nulls = 0;
  /** Ones, until a NULL comes. */
  private present = new Uint8Array();
  private words = new Int32Array(1);

  constructor(private readonly plan: ReaderPlan) {
    this.step = plan.step;
    this.nullByte = 2 * (plan.nullBranch ?? -1);
    this.size = plan.size ?? 0;
    this.parts = plan.parts ?? [];
    this.width = plan.type ? wordsPerValue(plan.type) : 0;
  }

  /** Reads its own values. */
  read(cursor: ByteCursor, times: number): void {
    const isBareRecord = this.step === Step.record && this.nullByte < 0;
    ValueReader.readEach(isBareRecord ? this.parts : [this], cursor, times);
    if (isBareRecord) this.count += times;
  }

  /** The values since the last call, in memory that the next ones will reuse. */
  take(): Column {
    const { count, plan } = this;
    const type = plan.type!;
    const length = count + this.nulls;
    const slots = { length, count, present: count === length ? null : this.present.slice(0, length) };
    const offsets = this.words.subarray(0, count + 1);
    const bytes = this.strings.view();
    const children = (plan.children ?? []).map((child) =>
      child instanceof ValueReader ? child.take() : nullColumn(child, count),
    );
    if (count < length) this.present.fill(1);
    this.count = this.nulls = this.strings.length = 0;
    const kind = columnKind(type);
    if (kind === 'bytes') return { kind, ...slots, offsets, bytes };
    if (kind === 'list') return { kind, ...slots, offsets, children };
    if (kind === 'row') return { kind, ...slots, children };
    const words = this.words.subarray(0, count * this.width);
    if (plan.factor) multiplyTicks(words, plan.factor);
    return { kind, ...slots, words };
  }

  /** Reads a value for each reader in turn, and that so many times. Past the end it reads zeros, until the check. */
  private static readEach(readers: readonly ValueReader[], cursor: ByteCursor, times: number): void {
    const { bytes, view } = cursor;
    for (const reader of readers) reader.reserve(times);
    let { at } = cursor;
    for (let time = 0; time < times; time++) {
      for (let i = 0; i < readers.length; i++) {
        const reader = readers[i]!;
        const { step, nullByte, words, count } = reader;
        if (nullByte >= 0) {
          const branch = bytes[at++]!;
          if ((branch | 2) !== 2) throw new Error('a value is of no type that its union has');
          if (branch === nullByte) {
            if (reader.width > 0) reader.present[count + reader.nulls++] = 0;
            continue;
          }
        }
        let low = 0;
        let high = 0;
        if (step <= Step.skipBytes) {
          let byte = bytes[at++]!;
          low = byte & 0x7f;
          for (let shift = 7; byte > 0x7f && shift < 70; shift += 7) {
            byte = bytes[at++]!;
            if (shift < 32) low |= (byte & 0x7f) << shift;
            if (shift >= 28) high |= shift === 28 ? (byte & 0x7f) >> 4 : (byte & 0x7f) << (shift - 32);
          }
          const sign = -(low & 1);
          low = ((low >>> 1) | (high << 31)) ^ sign;
          high = (high >>> 1) ^ sign;
        }
        switch (step) {
          case Step.int:
            words[count] = low;
            break;
          case Step.long:
            words[count * 2] = low;
            words[count * 2 + 1] = high;
            break;
          case Step.bytes:
            if ((high | (low >> 31)) !== 0 || low > bytes.length - at) throw new EndOfBytes();
            reader.strings.appendViewed(view, at, low);
            words[count + 1] = reader.strings.length;
            at += low;
            break;
          case Step.skipNumber:
            continue;
          case Step.skipBytes:
            if ((high | (low >> 31)) !== 0 || low > bytes.length - at) throw new EndOfBytes();
            at += low;
            continue;
          case Step.skipFixed:
            at += reader.size;
            continue;
          case Step.boolean:
            words[count] = bytes[at++] === 0 ? 0 : 1;
            break;
          case Step.float:
            words[count] = view.getInt32(at, true);
            at += 4;
            break;
          case Step.double:
            words[count * 2] = view.getInt32(at, true);
            words[count * 2 + 1] = view.getInt32(at + 4, true);
            at += 8;
            break;
          default:
            cursor.at = at;
            reader.readCompound(cursor, low);
            at = cursor.at;
            if (reader.width === 0) continue;
        }
        reader.count = count + 1;
      }
      if (at > bytes.length) throw new EndOfBytes();
    }
    cursor.at = at;
  }

  /** `stated` is the number that the value starts with, if it does. */
  private readCompound(cursor: ByteCursor, stated: number): void {
    const { words, count, width, parts } = this;
    switch (this.step) {
      case Step.decimal:
      case Step.fixedDecimal:
        cursor.bigEndian(this.step === Step.decimal ? stated : this.size, words, count * width, width);
        return;
      case Step.fixedBytes:
        this.strings.append(cursor.take(this.size));
        words[count + 1] = this.strings.length;
        return;
      case Step.list:
        words[count + 1] = words[count]! + this.readItems(cursor);
        return;
      case Step.skipList:
        this.readItems(cursor);
        return;
      case Step.skipUnion: {
        const branch = parts[readLength(cursor)];
        if (!branch) throw new Error('a value is of no type that its union has');
        branch.read(cursor, 1);
        return;
      }
      default:
        ValueReader.readEach(parts, cursor, 1);
    }
  }

  private readItems(cursor: ByteCursor): number {
    let total = 0;
    for (let count = readRunLength(cursor); count > 0; count = readRunLength(cursor)) {
      const { at } = cursor;
      if (count <= cursor.remaining) ValueReader.readEach(this.parts, cursor, count);
      if (cursor.at - at < count) throw new Error('an array claims more items than it has bytes');
      total += count;
    }
    return total;
  }

  private reserve(more: number): void {
    const needed = this.count + this.nulls + more;
    if (needed <= this.present.length || this.width === 0) return;
    const present = new Uint8Array(Math.max(needed, this.present.length * 2)).fill(1);
    const words = new Int32Array(present.length * this.width + 1);
    present.set(this.present);
    words.set(this.words);
    this.present = present;
    this.words = words;
  }
}
