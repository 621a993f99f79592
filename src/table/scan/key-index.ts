import type { Relation } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { decodeRow } from '../../format/binary-row.ts';
import { compareDatums, type Datum } from '../../types/datum.ts';
import { lastNotAbove } from '../../types/search.ts';
import { VectorRows } from '../buckets/vector-rows.ts';
import { HashFilter } from './hash-filter.ts';
import { type Block, RowBlocks } from './row-blocks.ts';

/** A block has about so many values, which one read fetches at little more than the cost of the call. */
const BLOCK_VALUES = 256;
const LEAST_BLOCK_RECORDS = 4;

/** A key, and the hash of its binary row. */
export interface HashedKey {
  readonly key: readonly Datum[];
  readonly hash: number;
}

/**
 * A disposable copy of a data file's records in which one key costs one small read. Parquet would decode a whole row
 * group for it.
 *
 * The copy is in key order. Memory holds a Bloom filter and the first key of each block.
 */
export class KeyIndex {
  private constructor(
    private readonly blocks: RowBlocks,
    private readonly blockRecords: number,
    /** One array for each column of the key. */
    private readonly firstKeys: readonly Datum[][],
    private readonly filter: HashFilter,
  ) {}

  /** `rows` has the key in its first `keyWidth` columns, and is in key order. */
  static async build(work: Work, rows: Relation, keyWidth: number, rowCount: number): Promise<KeyIndex> {
    const keyTypes = rows.types.slice(0, keyWidth);
    const [keys, filter] = [new VectorRows(keyTypes), new HashFilter(rowCount)];
    const firstKeys = keyTypes.map((): Datum[] => []);
    const blockRecords = Math.max(LEAST_BLOCK_RECORDS, Math.floor(BLOCK_VALUES / rows.types.length));
    const blocks = await RowBlocks.write(work, rows, blockRecords, (vectors) => {
      keys.use(vectors.slice(0, keyWidth));
      return (row, startsBlock) => {
        const key = keys.at(row);
        filter.add(key.hash());
        if (startsBlock)
          for (const [i, value] of decodeRow(key.toBytes(), keyTypes).entries()) firstKeys[i]!.push(value);
      };
    });
    return new KeyIndex(blocks, blockRecords, firstKeys, filter);
  }

  get size(): number {
    return this.blocks.size;
  }

  close(): void {
    this.blocks.close();
  }

  /** Tells `take` of each key that has a record: how to read that record's columns, and its position in the file. The keys are in order. */
  find<Key extends HashedKey>(
    keys: readonly Key[],
    take: (key: Key, read: (column: number) => Datum, position: number) => void,
  ): void {
    const { blocks } = this;
    let [number, row, block]: [number, number, Block?] = [-1, 0];
    const read = (column: number): Datum => blocks.field(block!, row, column);
    for (const wanted of keys) {
      const { key, hash } = wanted;
      if (!this.filter.mayHave(hash)) continue;
      const holder = this.blockOf(key, Math.max(0, number));
      if (holder < 0) continue;
      if (holder !== number) [number, block] = [holder, blocks.read(holder)];
      row = lastNotAbove(block!.starts.length, (i) => this.compare(block!, i, key));
      if (this.compare(block!, row, key) === 0) take(wanted, read, number * this.blockRecords + row);
    }
  }

  /** Looks in widening steps from the block `from`, as among many keys the next is near. -1 before the first block. */
  private blockOf(key: readonly Datum[], from: number): number {
    const { firstKeys } = this;
    const order = (block: number): number => {
      let result = 0;
      for (let field = 0; result === 0 && field < key.length; field++)
        result = compareDatums(firstKeys[field]![block]!, key[field]!);
      return result;
    };
    const count = firstKeys[0]!.length;
    let [start, step] = [from, 1];
    for (; start + step < count && order(start + step) <= 0; step *= 4) start += step;
    return start + lastNotAbove(Math.min(step, count - start), (i) => order(start + i));
  }

  private compare(block: Block, row: number, key: readonly Datum[]): number {
    let order = 0;
    for (let field = 0; order === 0 && field < key.length; field++)
      order = compareDatums(this.blocks.field(block, row, field), key[field]!);
    return order;
  }
}
