import type { Relation } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { decodeRow } from '../../format/binary-row.ts';
import type { DataType } from '../../types/data-type.ts';
import { compareRows, type Datum } from '../../types/datum.ts';
import { lastNotAbove } from '../../types/search.ts';
import { VectorRows } from '../buckets/vector-rows.ts';
import { HashFilter } from './hash-filter.ts';
import { RowBlocks } from './row-blocks.ts';

const BLOCK_RECORDS = 128;

/**
 * A disposable copy of a data file's records in which one key costs one small read. Parquet would decode a whole row
 * group for it.
 *
 * The copy is in key order. Memory holds a Bloom filter and the first key of each block.
 */
export class KeyIndex {
  private constructor(
    private readonly blocks: RowBlocks,
    private readonly firstKeys: readonly Datum[][],
    private readonly filter: HashFilter,
    private readonly keyTypes: readonly DataType[],
  ) {}

  /** `rows` has the key in its first `keyWidth` columns, and is in key order. */
  static async build(work: Work, rows: Relation, keyWidth: number, rowCount: number): Promise<KeyIndex> {
    const keyTypes = rows.types.slice(0, keyWidth);
    const [keys, filter] = [new VectorRows(keyTypes), new HashFilter(rowCount)];
    const firstKeys: Datum[][] = [];
    const blocks = await RowBlocks.write(work, rows, BLOCK_RECORDS, (vectors) => {
      keys.use(vectors.slice(0, keyWidth));
      return (row, startsBlock) => {
        const key = keys.at(row);
        filter.add(key.hash());
        if (startsBlock) firstKeys.push(decodeRow(key.toBytes(), keyTypes));
      };
    });
    return new KeyIndex(blocks, firstKeys, filter, keyTypes);
  }

  get size(): number {
    return this.blocks.size;
  }

  close(): void {
    this.blocks.close();
  }

  /** The record of a key, followed by its position in the file. `hash` is that of the key's binary row. */
  find(key: readonly Datum[], hash: number): Datum[] | undefined {
    if (!this.filter.mayHave(hash)) return undefined;
    const number = lastNotAbove(this.firstKeys.length, (i) => compareRows(this.firstKeys[i]!, key));
    if (number < 0) return undefined;
    const block = this.blocks.read(number);
    const { bytes, starts } = block;
    const order = (i: number): number => compareRows(decodeRow(bytes.subarray(starts[i]), this.keyTypes), key);
    const row = lastNotAbove(starts.length, order);
    if (order(row) !== 0) return undefined;
    return [...this.blocks.decode(block, row), BigInt(number * BLOCK_RECORDS + row)];
  }
}
