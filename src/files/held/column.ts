import { type Vector, valueWidth } from '../../engine/vector.ts';
import { childTypes, type DataType, types } from '../../types/data-type.ts';
import { columnKind } from '../columns/column.ts';
import type { Memory } from './memory.ts';
import { HeldStrings } from './strings.ts';

/** A column in this thread's memory, which can be read in any order. Unlike in a `Column`, a NULL takes a slot. */
export class HeldColumn {
  readonly kind: ReturnType<typeof columnKind>;
  /** The words of a slot: a value as the engine has it, a string's id, or a list's first element and its size. */
  readonly width: number;
  readonly strings: HeldStrings | undefined;
  readonly children: readonly HeldColumn[];
  length = 0;
  words: Int32Array;
  /** 1 for each slot that is NULL; null if none is. */
  absent: Uint8Array | null = null;
  private alike = 0;

  constructor(
    readonly type: DataType,
    private readonly memory: Memory,
    private capacity: number,
  ) {
    this.kind = columnKind(type);
    this.width = { fixed: Math.ceil(valueWidth(type) / 4), bytes: 1, list: 2, row: 0 }[this.kind];
    this.strings = this.kind === 'bytes' ? new HeldStrings(memory, capacity) : undefined;
    this.children = childTypes(type).map((child) => new HeldColumn(child, memory, capacity));
    this.words = memory.words(capacity * this.width);
  }

  /** A BIGINT column with one value throughout. */
  static repeating(value: bigint, memory: Memory, length: number): HeldColumn {
    const column = new HeldColumn(types.bigint, memory, length);
    new BigInt64Array(column.words.buffer).fill(value, 0, length);
    column.length = length;
    return column;
  }

  get byteLength(): number {
    const own = 4 * (this.length * this.width + (this.strings?.used ?? 0)) + (this.absent ? this.length : 0);
    return this.children.reduce((sum, child) => sum + child.byteLength, own);
  }

  /** All slots have the same words. */
  get isConstant(): boolean {
    const { words, width } = this;
    for (; this.alike < (this.length - 1) * width; this.alike++)
      if (words[this.alike] !== words[this.alike + width]) return false;
    return true;
  }

  append(vector: Vector): void {
    const first = this.length;
    this.length += vector.length;
    if (this.length > this.capacity) this.grow(first);
    if (vector.hasNulls()) {
      this.absent ??= new Uint8Array(this.capacity);
      const { absent } = this;
      for (let row = 0; row < vector.length; row++) absent[first + row] = vector.isNull(row) ? 1 : 0;
    }
    if (this.strings) this.strings.append(vector, this.words, first);
    else if (this.kind === 'fixed') this.words.set(wordsOf(vector), first * this.width);
    else this.appendNested(vector, first);
  }

  private appendNested(vector: Vector, first: number): void {
    let parts = vector.children();
    if (this.kind === 'list') {
      const [spans, base] = [vector.view(Int32Array), this.children[0]!.length];
      for (let row = 0, at = first * 2; row < vector.length; row++) {
        this.words[at++] = base + spans[row * 4]!;
        this.words[at++] = spans[row * 4 + 2]!;
      }
      if (this.type.kind !== 'ARRAY') parts = parts[0]!.children();
    }
    for (const [i, child] of this.children.entries()) child.append(parts[i]!);
  }

  private grow(used: number): void {
    this.capacity = this.length * 2;
    this.words = this.memory.grown(this.words, used * this.width, this.capacity * this.width);
    if (!this.absent) return;
    const absent = new Uint8Array(this.capacity);
    absent.set(this.absent);
    this.absent = absent;
  }
}

function wordsOf(vector: Vector): ArrayLike<number> {
  const width = valueWidth(vector.type);
  return width === 1 ? vector.view(Int8Array) : width === 2 ? vector.view(Int16Array) : vector.view(Int32Array);
}
