// For each value of a column, the rows that hold it. A head leads from a value to its Roaring bitmap: in version 1 as
// one list, and in version 2 as sorted blocks behind a list of their first values.
import { type DataType, isBinary, isNested, isText } from '../../types/data-type.ts';
import { lastNotAbove } from '../../types/search.ts';
import type { Roaring } from '../roaring.ts';
import { Input, Output } from './big-endian.ts';
import { compareKeys, type IndexKey } from './keys.ts';

export type BitmapVersion = 1 | 2;

/** The length that goes with a value of one row, whose offset is then that row, inverted. */
const NO_LENGTH = -1;

export const fitsBitmap = (type: DataType): boolean =>
  type.kind !== 'DECIMAL' && !isBinary(type) && type.kind !== 'VARIANT' && !isNested(type);

const KEY_WIDTHS: Partial<Record<DataType['kind'], number>> = {
  BOOLEAN: 1,
  TINYINT: 1,
  SMALLINT: 2,
  INT: 4,
  FLOAT: 4,
  DATE: 4,
  TIME: 4,
};

function writeKey(output: Output, key: IndexKey, type: DataType): Output {
  if (typeof key !== 'bigint') return output.int(key.length).raw(key);
  const width = KEY_WIDTHS[type.kind];
  return width ? output.int(Number(key), width) : output.long(key);
}

function readKey(input: Input, type: DataType): IndexKey {
  if (isText(type)) return input.take(input.int());
  const width = KEY_WIDTHS[type.kind];
  return width ? BigInt(input.int(width)) : input.long();
}

export class BitmapIndexWriter {
  private readonly firstKeys = new Output();
  private readonly entries = new Output();
  private readonly bitmaps = new Output();
  private nulls: Place | undefined;
  private rowCount = 0;
  private keyCount = 0;
  private blockCount = 0;
  private blockStart = 0;
  private keysInBlock = 0;

  constructor(
    private readonly type: DataType,
    private readonly version: BitmapVersion,
    private readonly blockSize: number,
    private readonly roaring: Roaring,
  ) {}

  /** NULL comes first, and then the keys in rising order. */
  add(key: IndexKey | null, rows: Uint32Array): void {
    const bitmap = rows.length > 1 ? this.roaring.encode(rows).bytes : undefined;
    const [offset, length] = bitmap ? [this.bitmaps.length, bitmap.length] : [~rows[0]!, NO_LENGTH];
    if (bitmap) this.bitmaps.raw(bitmap);
    this.rowCount += rows.length;
    if (key === null) {
      this.nulls = { offset, length };
      return;
    }
    this.keyCount++;
    if (this.version === 2) this.countInBlock(key);
    writeKey(this.entries, key, this.type).int(offset);
    if (this.version === 2) this.entries.int(length);
  }

  finish(): Buffer {
    const { version, nulls, entries } = this;
    const head = new Output()
      .int(version, 1)
      .int(this.rowCount)
      .int(this.keyCount)
      .int(nulls ? 1 : 0, 1);
    if (nulls) head.int(nulls.offset);
    if (nulls && version === 2) head.int(nulls.length);
    if (version === 2) head.int(this.blockCount).raw(this.firstKeys.view()).int(entries.length);
    return Buffer.concat([head, entries, this.bitmaps].map((part) => part.view()));
  }

  private countInBlock(key: IndexKey): void {
    const { entries } = this;
    if (this.blockCount === 0 || entries.length - this.blockStart >= this.blockSize) {
      this.blockCount++;
      this.blockStart = entries.length;
      this.keysInBlock = 0;
      writeKey(this.firstKeys, key, this.type).int(this.blockStart);
      entries.int(0);
    }
    entries.patchInt(this.blockStart, ++this.keysInBlock);
  }
}

interface Place {
  readonly offset: number;
  readonly length: number;
}

interface Entry extends Place {
  readonly key: IndexKey;
}

export class BitmapIndex {
  readonly rowCount: number;
  private readonly nulls: Place | undefined;
  /** Sorted: all values in version 1, and each block's first in version 2. */
  private readonly listed: readonly Entry[];
  private readonly blocksStart: number | undefined;
  private readonly blocks = new Map<Entry, Entry[]>();
  private readonly bitmapsStart: number;

  /** Undefined for a later version. */
  static decode(bytes: Buffer, type: DataType, roaring: Roaring): BitmapIndex | undefined {
    return bytes[0] === 1 || bytes[0] === 2 ? new BitmapIndex(bytes, type, roaring) : undefined;
  }

  private constructor(
    private readonly bytes: Buffer,
    private readonly type: DataType,
    private readonly roaring: Roaring,
  ) {
    const input = new Input(bytes);
    const inBlocks = input.int(1) === 2;
    this.rowCount = input.int();
    const keyCount = input.count();
    this.nulls = input.int(1) === 0 ? undefined : readPlace(input, inBlocks);
    const listed = this.readEntries(input, inBlocks ? input.count() : keyCount, false);
    this.listed = inBlocks ? listed : listed.sort((left, right) => compareKeys(left.key, right.key, type));
    const blocksLength = inBlocks ? input.int() : 0;
    this.blocksStart = inBlocks ? input.at : undefined;
    this.bitmapsStart = input.at + blocksLength;
  }

  /** Undefined if no row holds the key. Otherwise a function that decodes those rows, which may be many. */
  find(key: IndexKey | null): (() => Uint32Array) | undefined {
    const place = key === null ? this.nulls : this.entryOf(key);
    return place && (() => this.rowsAt(place));
  }

  private entryOf(key: IndexKey): Entry | undefined {
    const floorIn = (entries: readonly Entry[]): Entry | undefined =>
      entries[lastNotAbove(entries.length, (i) => compareKeys(entries[i]!.key, key, this.type))];
    const listed = floorIn(this.listed);
    const entry = listed && this.blocksStart !== undefined ? floorIn(this.block(listed)) : listed;
    return entry && compareKeys(entry.key, key, this.type) === 0 ? entry : undefined;
  }

  private block(first: Entry): Entry[] {
    if (!this.blocks.has(first)) {
      const input = new Input(this.bytes, this.blocksStart! + first.offset);
      this.blocks.set(first, this.readEntries(input, input.count(), true));
    }
    return this.blocks.get(first)!;
  }

  private readEntries(input: Input, count: number, withLengths: boolean): Entry[] {
    return Array.from({ length: count }, () => ({
      key: readKey(input, this.type),
      ...readPlace(input, withLengths),
    }));
  }

  private rowsAt({ offset, length }: Place): Uint32Array {
    const tooMany = (): Error => new Error(`a bitmap has more than the ${this.rowCount} rows of its file`);
    const start = this.bitmapsStart + offset;
    // Version 1 keeps no lengths, but a bitmap shows where it ends.
    const end = length === NO_LENGTH ? undefined : start + length;
    const rows =
      offset < 0
        ? Uint32Array.of(~offset)
        : this.roaring.decode(this.bytes.subarray(start, end), (count) => {
            if (count > this.rowCount) throw tooMany();
          });
    if (rows.at(-1)! >= this.rowCount) throw tooMany();
    return rows;
  }
}

function readPlace(input: Input, withLength: boolean): Place {
  return { offset: input.int(), length: withLength ? input.int() : NO_LENGTH };
}
