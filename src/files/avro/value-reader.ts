// Avro's records, value by value, into columns. One class serves every type, so that its call sites stay monomorphic.
import type { DataType } from '../../types/data-type.ts';
import type { ByteCursor } from '../columns/byte-cursor.ts';
import { ByteSink } from '../columns/byte-sink.ts';
import { type Column, columnKind, nullColumn, wordsPerValue } from '../columns/column.ts';
import { multiplyTicks } from '../columns/ticks.ts';
import { readLength, readRunLength } from './container.ts';

/** What to do with the next bytes. The steps that skip come last. */
export const Step = {
  boolean: 0,
  int: 1,
  long: 2,
  float: 3,
  double: 4,
  bytes: 5,
  decimal: 6,
  list: 7,
  record: 8,
  skipFixed: 9,
  skipVarint: 10,
  skipBytes: 11,
  skipList: 12,
  skipRecord: 13,
  skipUnion: 14,
} as const;
export type Step = (typeof Step)[keyof typeof Step];

export interface ReaderPlan {
  readonly step: Step;
  /** Of the column that it fills. */
  readonly type?: DataType;
  /** In a union of NULL and one type, the branch that is NULL. */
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

const FIRST_CAPACITY = 64;
const NONE = -1;

export class ValueReader {
  private readonly step: number;
  private readonly nullBranch: number;
  private readonly size: number;
  private readonly parts: readonly ValueReader[];
  /** The words of each value, or 1 for its offset. */
  private readonly width: number;
  private readonly strings = new ByteSink(0);
  private length = 0;
  private count = 0;
  private present = new Uint8Array();
  private words = new Int32Array(1);

  constructor(readonly plan: ReaderPlan) {
    this.step = plan.step;
    this.nullBranch = plan.nullBranch ?? NONE;
    this.size = plan.size ?? NONE;
    this.parts = plan.parts ?? [];
    this.width = plan.type ? wordsPerValue(plan.type) : 0;
  }

  read(cursor: ByteCursor): void {
    const isPresent = this.nullBranch === NONE || readBranch(cursor) !== this.nullBranch;
    if (this.step >= Step.skipFixed) {
      if (isPresent) this.skip(cursor);
      return;
    }
    if (this.length === this.present.length) this.grow();
    this.present[this.length++] = isPresent ? 1 : 0;
    if (!isPresent) return;
    const { words } = this;
    const index = this.count++;
    switch (this.step) {
      case Step.boolean:
        words[index] = cursor.byte() === 0 ? 0 : 1;
        return;
      case Step.int:
        words[index] = cursor.zigzag();
        return;
      case Step.long:
        words[index * 2] = cursor.zigzag();
        words[index * 2 + 1] = cursor.high;
        return;
      case Step.float:
        words[index] = cursor.littleEndian();
        return;
      case Step.double:
        words[index * 2] = cursor.littleEndian();
        words[index * 2 + 1] = cursor.littleEndian();
        return;
      case Step.bytes: {
        const size = this.sizeOfNext(cursor);
        this.strings.append(cursor.bytes, cursor.skip(size), size);
        words[index + 1] = this.strings.length;
        return;
      }
      case Step.decimal:
        cursor.bigEndian(this.sizeOfNext(cursor), words, index * this.width, this.width);
        return;
      case Step.list:
        words[index + 1] = words[index]! + this.readItems(cursor);
        return;
      default:
        this.readParts(cursor);
    }
  }

  /** The values since the last call, in memory that the next ones will reuse. */
  take(): Column {
    const { length, count, plan } = this;
    const type = plan.type!;
    const slots = { length, count, present: count === length ? null : this.present.subarray(0, length) };
    const offsets = this.words.subarray(0, count + 1);
    const bytes = this.strings.view();
    const children = (plan.children ?? []).map((child) =>
      child instanceof ValueReader ? child.take() : nullColumn(child, count),
    );
    this.length = this.count = this.strings.length = 0;
    const kind = columnKind(type);
    if (kind === 'bytes') return { kind, ...slots, offsets, bytes };
    if (kind === 'list') return { kind, ...slots, offsets, children };
    if (kind === 'row') return { kind, ...slots, children };
    const words = this.words.subarray(0, count * this.width);
    if (plan.factor) multiplyTicks(words, plan.factor);
    return { kind, ...slots, words };
  }

  private sizeOfNext(cursor: ByteCursor): number {
    return this.size === NONE ? readLength(cursor) : this.size;
  }

  private readParts(cursor: ByteCursor): void {
    const { parts } = this;
    for (let i = 0; i < parts.length; i++) parts[i]!.read(cursor);
  }

  private readItems(cursor: ByteCursor): number {
    let total = 0;
    for (let count = readRunLength(cursor); count > 0; count = readRunLength(cursor)) {
      total += count;
      for (; count > 0; count--) {
        const { at } = cursor;
        this.readParts(cursor);
        if (cursor.at === at) throw new Error('an array has items of no size');
      }
    }
    return total;
  }

  private skip(cursor: ByteCursor): void {
    if (this.step === Step.skipVarint) while (cursor.byte() > 0x7f);
    else if (this.step === Step.skipBytes) cursor.skip(readLength(cursor));
    else if (this.step === Step.skipFixed) cursor.skip(this.size);
    else if (this.step === Step.skipList) this.readItems(cursor);
    else if (this.step === Step.skipRecord) this.readParts(cursor);
    else this.parts[readBranch(cursor, this.parts.length)]!.read(cursor);
  }

  private grow(): void {
    const present = new Uint8Array(Math.max(FIRST_CAPACITY, this.length * 2));
    const words = new Int32Array(present.length * this.width + 1);
    present.set(this.present);
    words.set(this.words);
    this.present = present;
    this.words = words;
  }
}

function readBranch(cursor: ByteCursor, branches = 2): number {
  const byte = cursor.byte();
  if (byte === 2 && branches > 1) return 1;
  cursor.at--;
  const branch = readLength(cursor);
  if (branch >= branches) throw new Error('a value is of no type that its union has');
  return branch;
}
