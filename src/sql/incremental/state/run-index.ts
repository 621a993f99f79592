import type { Work } from '../../../engine/work.ts';
import { HashFilter } from '../../../table/scan/hash-filter.ts';
import { RowBlocks } from '../../../table/scan/row-blocks.ts';
import { types } from '../../../types/data-type.ts';
import type { Datum } from '../../../types/datum.ts';
import { lastNotAbove } from '../../../types/search.ts';
import type { Layout } from './layout.ts';

/** The engine scans a smaller run in less time than it takes to pass keys and rows through JavaScript. */
const LEAST_ROWS = 150_000;
/** A scan reads this many rows in the time that the index takes for one key or one row. */
const ROWS_PER_PROBE = 200;
/** Bounds the rows that JavaScript holds. */
const MOST_PROBES = 50_000;
/** A stray small step among bulk ones does not pay for an index. */
const SCANS_BEFORE_BUILD = 3;
const BLOCK_ROWS = 32;

/** The engine's hash may change with its version, which is one reason why no index outlives the process. */
export const hashOf = (key: readonly string[]): string => (key.length > 0 ? `(hash(${key}) >> 33)::INTEGER` : '0');

interface Copy {
  readonly blocks: RowBlocks;
  readonly firstHashes: Int32Array;
  readonly filter: HashFilter;
}

/** A disposable copy of a run, ordered by the hash of the key, so that any type and NULL can be a key. */
export class RunIndex {
  private copy: Copy | undefined;
  private scans = 0;

  constructor(
    private readonly layout: Layout,
    private readonly key: readonly string[],
    private readonly rowCount: number,
    private readonly rows: () => string,
  ) {}

  /** Whether to look this many keys up rather than scan. The copy is made once that has been so a few times. */
  async serves(work: Work, keyCount: number): Promise<boolean> {
    if (this.rowCount < LEAST_ROWS || keyCount > this.budget) return false;
    if (!this.copy && this.scans++ < SCANS_BEFORE_BUILD) return false;
    this.copy ??= await this.build(work);
    return true;
  }

  /**
   * The first `limit` rows of each hash, in order. Each has its hash, the stored columns, and whether it is the last
   * that the limit allowed. Undefined if they are so many that a scan is cheaper.
   */
  find(hashes: readonly number[], limit: number): Datum[][] | undefined {
    const found: Datum[][] = [];
    const most = 2 * this.budget;
    for (const hash of hashes) {
      if (this.copy!.filter.mayHave(hash)) this.collect(hash, Math.min(limit, most + 1 - found.length), found);
      if (found.length > most) return undefined;
    }
    return found;
  }

  close(): void {
    this.copy?.blocks.close();
    this.copy = undefined;
  }

  private get budget(): number {
    return Math.min(MOST_PROBES, Math.floor(this.rowCount / ROWS_PER_PROBE));
  }

  private async build(work: Work): Promise<Copy> {
    const { layout, rowCount } = this;
    const order = layout.shape.order ? `, ${layout.place}` : '';
    const sql = `SELECT ${hashOf(this.key)} AS hash, * FROM (${this.rows()}) ORDER BY hash${order}`;
    const [filter, firstHashes] = [new HashFilter(rowCount), new Int32Array(Math.ceil(rowCount / BLOCK_ROWS))];
    let block = 0;
    const blocks = await RowBlocks.write(
      work,
      { sql, types: [types.int, ...layout.storedTypes] },
      BLOCK_ROWS,
      ([vector]) => {
        const hashes = vector!.view(Int32Array);
        return (row, startsBlock) => {
          filter.add(hashes[row]!);
          if (startsBlock) firstHashes[block++] = hashes[row]!;
        };
      },
    );
    return { blocks, firstHashes, filter };
  }

  private collect(hash: number, limit: number, found: Datum[][]): void {
    const { blocks, firstHashes } = this.copy!;
    let room = limit;
    let number = Math.max(
      0,
      lastNotAbove(firstHashes.length, (i) => firstHashes[i]! - hash + 1),
    );
    for (; number < firstHashes.length && firstHashes[number]! <= hash; number++) {
      const block = blocks.read(number);
      for (let row = 0; row < block.starts.length; row++) {
        if (blocks.field(block, row, 0) !== hash) continue;
        const values = blocks.decode(block, row);
        values.push(--room === 0);
        found.push(values);
        if (room === 0) return;
      }
    }
  }
}
