import type { Work } from '../../../engine/work.ts';
import { RowWriter } from '../../../format/binary-row.ts';
import { KeyIndex } from '../../../table/scan/key-index.ts';
import { types } from '../../../types/data-type.ts';
import type { Datum } from '../../../types/datum.ts';
import type { Layout } from './layout.ts';

/** The engine scans a smaller run in less time than it takes to pass keys and rows through JavaScript. */
const LEAST_ROWS = 150_000;
/** A scan reads this many rows in the time that the index takes for one key or one row. */
const ROWS_PER_PROBE = 200;
/** Bounds the rows that JavaScript holds. */
const MOST_PROBES = 50_000;
/** A stray small step among bulk ones does not pay for an index. */
const SCANS_BEFORE_BUILD = 3;

/** The engine's hash may change with its version, which is one reason why no index outlives the process. */
export const hashOf = (key: readonly string[]): string => (key.length > 0 ? `(hash(${key}) >> 33)::INTEGER` : '0');

/** A disposable copy of a run, ordered by the hash of the key, so that any type and NULL can be a key. */
export class RunIndex {
  private index: KeyIndex | undefined;
  private scans = 0;

  constructor(
    private readonly layout: Layout,
    private readonly rowCount: number,
    private readonly rows: () => string,
  ) {}

  /** Whether to look this many keys up rather than scan. The index is built once that has been so a few times. */
  async serves(work: Work, keyCount: number): Promise<boolean> {
    if (this.rowCount < LEAST_ROWS || keyCount > this.budget) return false;
    if (!this.index && this.scans++ < SCANS_BEFORE_BUILD) return false;
    const { layout } = this;
    const order = layout.shape.order ? `, ${layout.place}` : '';
    const sql = `SELECT ${hashOf(layout.key)} AS hash, * FROM (${this.rows()}) ORDER BY hash${order}`;
    this.index ??= await KeyIndex.build(work, { sql, types: [types.int, ...layout.storedTypes] }, 1, this.rowCount);
    return true;
  }

  /**
   * The first `limit` rows of each hash, in order. Each has its hash, the stored columns, and whether it is the last
   * that the limit allowed. Undefined if they are so many that a scan is cheaper.
   */
  find(hashes: readonly number[], limit: number): Datum[][] | undefined {
    const writer = new RowWriter([types.int]);
    const found: Datum[][] = [];
    const most = 2 * this.budget;
    for (const hash of hashes) {
      const key = [hash];
      const rows = this.index!.find(key, writer.setRow(key).hash(), Math.min(limit, most + 1 - found.length));
      for (const [i, row] of rows.entries()) {
        row[row.length - 1] = i + 1 === limit;
        found.push(row);
      }
      if (found.length > most) return undefined;
    }
    return found;
  }

  close(): void {
    this.index?.close();
    this.index = undefined;
  }

  private get budget(): number {
    return Math.min(MOST_PROBES, Math.floor(this.rowCount / ROWS_PER_PROBE));
  }
}
