import { holdsNanos } from '../../engine/sql-text.ts';
import { listElement, type Vector, valueWidth } from '../../engine/vector.ts';
import { type DataType, isBinary, isNested, isText } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { ByteStrings } from './byte-strings.ts';
import { PagedWords } from './paged-words.ts';

/**
 * One column of buffered rows, in the engine's own representation. A row's id is its position. A string's value is
 * its address in `strings`, and a list's is the id of its first element and the number of its elements.
 */
export class Column {
  length = 0;
  readonly values: PagedWords;
  readonly strings: ByteStrings | undefined;
  /** A row's fields, or the one column that holds the elements of all lists. */
  readonly children: readonly Column[];
  /** 1 for NULL. It ends after the last NULL, or later. */
  private nulls: Uint8Array | undefined;

  constructor(readonly type: DataType) {
    this.strings = isText(type) || isBinary(type) ? new ByteStrings() : undefined;
    this.children = (
      type.kind === 'ROW' ? type.fields.map((field) => field.type) : isNested(type) ? [listElement(type)] : []
    ).map((child) => new Column(child));
    this.values = new PagedWords(this.strings ? 1 : isNested(type) ? 2 : Math.ceil(valueWidth(type) / 4));
  }

  get mayHaveNulls(): boolean {
    return this.nulls !== undefined;
  }

  /** The memory in use. */
  get byteLength(): number {
    return this.total((column) => column.strings?.byteLength ?? 0);
  }

  /** The size with every repeated value spelt out. */
  get plainLength(): number {
    return this.total((column) => column.strings?.plainLength ?? 0);
  }

  isNull(id: number): boolean {
    return this.nulls !== undefined && id < this.nulls.length && this.nulls[id] === 1;
  }

  append(vector: Vector): void {
    this.appendNulls(vector);
    const { type, strings } = this;
    if (strings) this.values.append(strings.append(vector));
    else if (type.kind !== 'ROW') this.values.append(isNested(type) ? this.spansOf(vector) : wordsOf(vector));
    for (const [i, child] of vector.children().entries()) this.children[i]!.append(child);
    this.length += vector.length;
  }

  /** Adds values of a fixed width that are not NULL. */
  appendWords(words: Int32Array): this {
    this.values.append(words);
    this.length += words.length / this.values.width;
    return this;
  }

  /** The value of a scalar that is not NULL. */
  datumAt(id: number): Datum {
    return this.datumOf(this.values.pick(Int32Array.of(id)));
  }

  /** `words` holds one value, as `values.gather` gives it, and starts its buffer. */
  datumOf(words: Int32Array): Datum {
    const { type, strings } = this;
    if (strings) return isText(type) ? strings.copyOf(words[0]!).toString() : new Uint8Array(strings.copyOf(words[0]!));
    const integer = (): bigint =>
      words.reduceRight(
        (high, word, i) => (i === words.length - 1 ? BigInt(word) : (high << 32n) | BigInt(word >>> 0)),
        0n,
      );
    switch (type.kind) {
      case 'BOOLEAN':
        return words[0] !== 0;
      case 'FLOAT':
        return new Float32Array(words.buffer)[0]!;
      case 'DOUBLE':
        return new Float64Array(words.buffer)[0]!;
      case 'TIME':
        return Number(integer() / 1000n);
      case 'TIMESTAMP':
      case 'TIMESTAMP_LTZ':
        return integer() * (holdsNanos(type) ? 1n : 1000n);
      default:
        return type.kind === 'DECIMAL' || words.length > 1 ? integer() : words[0]!;
    }
  }

  /** Gives each row the id `moved[id]`, and lays the strings of each block of ids side by side. */
  move(moved: Int32Array, blockShift: number): void {
    const { nulls, strings } = this;
    if (strings?.isWorthMoving) {
      const addresses = this.values.toArray();
      strings.move(addresses, moved, blockShift);
      this.values.clear();
      this.values.append(addresses);
    }
    this.values.move(moved);
    if (this.type.kind === 'ROW') for (const child of this.children) child.move(moved, blockShift);
    if (!nulls) return;
    this.nulls = new Uint8Array(moved.length);
    for (let id = 0; id < Math.min(moved.length, nulls.length); id++) if (nulls[id] === 1) this.nulls[moved[id]!] = 1;
  }

  release(): void {
    this.length = 0;
    this.values.clear();
    this.strings?.release();
    for (const child of this.children) child.release();
  }

  private total(ofStrings: (column: Column) => number): number {
    const own = this.values.byteLength + (this.nulls?.length ?? 0) + ofStrings(this);
    return this.children.reduce((sum, child) => sum + child.total(ofStrings), own);
  }

  private appendNulls(vector: Vector): void {
    if (!vector.hasNulls()) return;
    const end = this.length + vector.length;
    if (!this.nulls || this.nulls.length < end) {
      const larger = new Uint8Array(end * 2);
      larger.set(this.nulls ?? []);
      this.nulls = larger;
    }
    for (let row = 0; row < vector.length; row++) if (vector.isNull(row)) this.nulls[this.length + row] = 1;
  }

  private spansOf(lists: Vector): Int32Array {
    const raw = lists.view(Int32Array);
    const spans = new Int32Array(lists.length * 2);
    for (let row = 0; row < lists.length; row++) {
      spans[row * 2] = this.children[0]!.length + raw[row * 4]!;
      spans[row * 2 + 1] = raw[row * 4 + 2]!;
    }
    return spans;
  }
}

/** Narrow integers take a whole word each. */
function wordsOf(vector: Vector): Int32Array {
  const width = valueWidth(vector.type);
  if (width >= 4) return vector.view(Int32Array);
  const words = new Int32Array(vector.length);
  words.set(width === 1 ? vector.view(Int8Array) : vector.view(Int16Array));
  return words;
}

/** Some rows of a column, in the order in which a file takes them. */
export interface Selection {
  readonly column: Column;
  readonly ids: Int32Array;
}
