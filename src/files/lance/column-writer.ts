import { packBits } from '../../types/bytes/bits.ts';
import { ByteSink } from '../../types/bytes/sink.ts';
import { bytesOf } from '../../types/bytes/views.ts';
import type { DataType } from '../../types/data-type.ts';
import { childTypes } from '../../types/data-type.ts';
import { type Column, columnKind } from '../columns/column.ts';
import type { ArrayEncoding, FixedEncoding } from './metadata.ts';
import { bitsOf, rawOf } from './types.ts';

export interface NewPage {
  readonly length: number;
  readonly encoding: ArrayEncoding;
  readonly buffers: readonly Uint8Array[];
}

const flat = (bits: number, index: number): FixedEncoding => ({ flat: { bits, buffer: { index } } });
const withoutNulls = (bits: number): FixedEncoding => ({ nullable: { noNulls: { values: flat(bits, 0) } } });

/** Gathers the next page of one field, and has writers for the fields inside it. */
export class ColumnWriter {
  readonly children: readonly ColumnWriter[];
  private readonly present = new ByteSink();
  /** Fixed-width values, or the bytes of strings. */
  private readonly values = new ByteSink();
  /** Of strings and lists, 32 bits each. */
  private readonly ends = new ByteSink();
  private end = 0;

  constructor(private readonly type: DataType) {
    this.children = childTypes(type).map((child) => new ColumnWriter(child));
  }

  /** The bytes of the page that `takePage` would give now. */
  get size(): number {
    return this.type.kind === 'ROW' ? 0 : this.values.length + 2 * this.ends.length + this.present.length / 8;
  }

  /** `outer` has the slots of the enclosing ROW, if some are NULL: its fields have slots there too. */
  add(column: Column, outer: Uint8Array | null = null): void {
    const present = slotsOf(column, outer);
    this.present.append(present);
    if (column.kind === 'fixed') this.values.append(rawOf(column.words, present, this.type));
    if (column.kind === 'bytes' || column.kind === 'list') this.addEnds(column.offsets, present);
    if (column.kind === 'bytes') {
      const { bytes, offsets, count } = column;
      this.values.append(bytes, offsets[0], offsets[count]! - offsets[0]!);
    }
    if (column.kind === 'list' || column.kind === 'row') {
      const within = column.kind === 'row' && column.count < present.length ? present : null;
      for (const [i, child] of this.children.entries()) child.add(column.children[i]!, within);
    }
  }

  /** The page's buffers are valid until the next `add`. Lance wants a single page for a ROW, so that one comes last. */
  takePage(isLast: boolean): NewPage | undefined {
    const present = this.present.view();
    if (this.type.kind === 'ROW' ? !isLast : present.length === 0) return undefined;
    const page = { length: present.length, ...this.encode(present) };
    this.present.length = this.values.length = this.ends.length = this.end = 0;
    return page;
  }

  private addEnds(offsets: Int32Array, present: Uint8Array): void {
    const ends = new Int32Array(present.length);
    const base = this.end - offsets[0]!;
    for (let slot = 0, value = 0; slot < ends.length; slot++) {
      value += present[slot]!;
      ends[slot] = base + offsets[value]!;
    }
    this.end = ends.at(-1) ?? this.end;
    this.ends.append(bytesOf(ends));
  }

  private encode(present: Buffer): Omit<NewPage, 'length'> {
    const kind = columnKind(this.type);
    const validity = present.includes(0) ? [packBits(present, 1)] : [];
    // This version has no NULL for a struct. Other readers pass over the buffer, and see NULL in each field.
    if (kind === 'row') return { encoding: { struct: {} }, buffers: validity };
    if (kind === 'fixed') {
      if (!present.includes(1)) return { encoding: { nullable: { allNulls: {} } }, buffers: [] };
      const bits = bitsOf(this.type);
      const someNulls = { validity: flat(1, 0), values: flat(bits, 1) };
      return {
        encoding: validity.length > 0 ? { nullable: { someNulls } } : withoutNulls(bits),
        buffers: [...validity, bits === 1 ? packBits(this.values.view(), 1) : this.values.view()],
      };
    }
    const nullAdjustment = this.end + 1;
    const wideEnds = new Uint32Array(present.length * 2);
    for (let slot = 0; slot < present.length; slot++) {
      wideEnds[slot * 2] = this.ends.bytes.readInt32LE(slot * 4) + (present[slot] ? 0 : nullAdjustment);
    }
    const spans = { ends: withoutNulls(64), nullAdjustment };
    return kind === 'list'
      ? { encoding: { list: { ...spans, itemCount: this.end } }, buffers: [bytesOf(wideEnds)] }
      : { encoding: { binary: { ...spans, bytes: flat(8, 1) } }, buffers: [bytesOf(wideEnds), this.values.view()] };
  }
}

/** A byte for each slot that the column has in the file: 1 if there is a value. */
function slotsOf({ present, length }: Column, outer: Uint8Array | null): Uint8Array {
  if (!outer || !present) return outer ?? present ?? new Uint8Array(length).fill(1);
  let slot = 0;
  return outer.map((isThere) => isThere && present[slot++]!);
}
