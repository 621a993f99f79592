import { closeSync, openSync, readSync, writeFileSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import type { Relation } from '../../engine/relation.ts';
import type { Vector } from '../../engine/vector.ts';
import type { Work } from '../../engine/work.ts';
import { decodeRow } from '../../format/binary-row.ts';
import { type DataType, isNested, types } from '../../types/data-type.ts';
import { compareRows, type Datum } from '../../types/datum.ts';
import { lastNotAbove } from '../../types/search.ts';
import { VectorRows } from '../buckets/vector-rows.ts';

const BLOCK_RECORDS = 128;
const FILTER_BITS_PER_KEY = 10;
const FILTER_PROBES = 4;
const FLUSH_BYTES = 2 ** 20;

/**
 * A disposable copy of a data file's records in which one key costs one small read. Parquet would decode a whole row
 * group for it.
 *
 * The copy is a temporary file of binary rows in key order, each after its length. Memory holds a Bloom filter and
 * the first key of each block.
 */
export class KeyIndex {
  private readonly firstKeys: Datum[][] = [];
  private readonly blockStarts: number[] = [];
  private readonly filter: Int32Array;
  private readonly rowTypes: readonly DataType[];
  private readonly keyTypes: readonly DataType[];
  size = 0;

  private constructor(
    private descriptor: number,
    private readonly columnTypes: readonly DataType[],
    keyWidth: number,
    rowCount: number,
  ) {
    this.filter = new Int32Array(Math.ceil((rowCount * FILTER_BITS_PER_KEY) / 32) + 1);
    this.rowTypes = columnTypes.map((type) => (isNested(type) ? types.bytes : type));
    this.keyTypes = columnTypes.slice(0, keyWidth);
  }

  /** `rows` has the key in its first `keyWidth` columns, and is in key order. */
  static async build(work: Work, rows: Relation, keyWidth: number, rowCount: number): Promise<KeyIndex> {
    // The work removes the name; the file lives as long as it is open.
    const index = new KeyIndex(openSync(await work.scratchPath(), 'wx+'), rows.types, keyWidth, rowCount);
    try {
      await index.fill(work.vectors(rows));
    } catch (error) {
      index.close();
      throw error;
    }
    return index;
  }

  close(): void {
    closeSync(this.descriptor);
    // The number may soon mean another file.
    this.descriptor = -1;
  }

  /**
   * The first `limit` records of a key, each followed by its position in the file. `hash` is that of the key's binary
   * row.
   */
  find(key: readonly Datum[], hash: number, limit = 1): Datum[][] {
    const found: Datum[][] = [];
    if (!this.visitFilter(hash, false)) return found;
    const { firstKeys } = this;
    const before = lastNotAbove(firstKeys.length, (i) => (compareRows(firstKeys[i]!, key) < 0 ? -1 : 1));
    for (let block = Math.max(0, before); found.length < limit; block++) {
      if (block === firstKeys.length || compareRows(firstKeys[block]!, key) > 0) break;
      this.findInBlock(block, key, limit, found);
    }
    return found;
  }

  private findInBlock(block: number, key: readonly Datum[], limit: number, found: Datum[][]): void {
    const start = this.blockStarts[block]!;
    const length = (this.blockStarts[block + 1] ?? this.size) - start;
    const bytes = Buffer.allocUnsafe(length);
    readSync(this.descriptor, bytes, 0, length, start);
    const starts: number[] = [];
    for (let at = 0; at < length; at += 4 + bytes.readUInt32LE(at)) starts.push(at + 4);
    const order = (i: number): number => compareRows(decodeRow(bytes.subarray(starts[i]), this.keyTypes), key);
    const first = lastNotAbove(starts.length, (i) => (order(i) < 0 ? -1 : 1)) + 1;
    for (let row = first; row < starts.length && found.length < limit && order(row) === 0; row++) {
      const values = decodeRow(bytes.subarray(starts[row]), this.rowTypes).map((value, i) =>
        value !== null && isNested(this.columnTypes[i]!) ? (deserialize(value as Uint8Array) as Datum) : value,
      );
      values.push(BigInt(block * BLOCK_RECORDS + row));
      found.push(values);
    }
  }

  private async fill(chunks: AsyncIterable<readonly Vector[]>): Promise<void> {
    const [keys, records] = [new VectorRows(this.keyTypes), new VectorRows(this.rowTypes)];
    let pending = new DataView(new ArrayBuffer(FLUSH_BYTES));
    let [used, count] = [0, 0];
    const flush = (): void => {
      writeFileSync(this.descriptor, new Uint8Array(pending.buffer, 0, used));
      used = 0;
    };
    for await (const vectors of chunks) {
      keys.use(vectors.slice(0, this.keyTypes.length));
      records.use(vectors, serialize);
      for (let row = 0, { length } = vectors[0]!; row < length; row++) {
        const key = keys.at(row);
        this.visitFilter(key.hash(), true);
        if (count++ % BLOCK_RECORDS === 0) {
          this.firstKeys.push(decodeRow(key.toBytes(), this.keyTypes));
          this.blockStarts.push(this.size);
        }
        const record = records.at(row);
        const length = 4 + record.byteLength;
        if (used + length > pending.byteLength) flush();
        if (length > pending.byteLength) pending = new DataView(new ArrayBuffer(length));
        pending.setUint32(used, record.byteLength, true);
        record.copyTo(pending, used + 4);
        used += length;
        this.size += length;
      }
    }
    flush();
  }

  /** Whether all of the hash's bits were set; with `add`, sets them. They share a word, to cost one cache miss. */
  private visitFilter(hash: number, add: boolean): boolean {
    const word = (hash >>> 0) % this.filter.length;
    const mixed = Math.imul(hash, 0x9e3779b1);
    let bits = 0;
    for (let probe = 0; probe < FILTER_PROBES; probe++) bits |= 1 << (mixed >>> (27 - probe * 5));
    const present = (this.filter[word]! & bits) === bits;
    if (add) this.filter[word]! |= bits;
    return present;
  }
}
