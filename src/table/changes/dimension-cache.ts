import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { type Snapshot, sameSnapshot } from '../../format/snapshot.ts';
import { pinSnapshot } from '../history/pins.ts';
import { isInLog } from '../log/live-state.ts';
import { columnList, IS_ROW } from '../scan/records.ts';
import { isRoutine } from './commit-changes.ts';
import type { FollowedRead } from './followed-read.ts';
import { stepChanges } from './step-changes.ts';

/** Past this many commits it is quicker to read the rows anew. */
const MOST_COMMITS = 128;

/** A table's rows in the engine, which its commits are applied to. They have the fields of the read's extent. */
export class DimensionCache {
  /** The engine does not reuse the room of deleted rows, so the rows are read anew once as many have changed. */
  private changed = 0;

  private constructor(
    readonly followed: FollowedRead,
    private snapshot: Snapshot,
    readonly table: string,
    private readonly rowCount: number,
  ) {}

  /** `rows` has the fields of the extent, in their order. */
  static async load(lifetime: Work, followed: FollowedRead, snapshot: Snapshot, rows: string): Promise<DimensionCache> {
    const { fields } = followed.extent;
    const named = fields.length > 0 ? `SELECT * FROM (${rows}) AS dimension(${columnList(fields)})` : rows;
    const { table, rowCount } = await lifetime.stage({ sql: named, types: [] });
    return new DimensionCache(followed, snapshot, table, rowCount);
  }

  release(work: Work): Promise<void> {
    return work.run(`DROP TABLE ${this.table}`);
  }

  /** False if the rows must be read anew. */
  async advance(work: Work, to: Snapshot): Promise<boolean> {
    const { followed, snapshot: from } = this;
    const { table, extent } = followed;
    if (sameSnapshot(from, to)) return true;
    if (to.id <= from.id || to.id - from.id > MOST_COMMITS || this.changed > this.rowCount) return false;
    pinSnapshot(work, table, from);
    if (!(await isInLog(table, from))) return false;
    const commits = await table.snapshots.range(from.id + 1, to.id);
    const keyed = table.primaryKey.length > 0;
    if (!commits.every((commit) => isRoutine(table, commit))) return false;
    const sql = await stepChanges(work, followed, { records: 'exact', shown: false }, from, commits);
    if (sql !== undefined) {
      const changes = await work.stage({ sql, types: [] });
      const added = await work.stage({
        sql: `SELECT ${columnList(extent.fields) || 'NULL'} FROM ${changes.table} WHERE ${IS_ROW}`,
        types: [],
      });
      if (!keyed && added.rowCount < changes.rowCount) return false;
      const sameKey = table.primaryKey.map(column).map((name) => `kept.${name} = changes.${name}`);
      if (keyed)
        await work.run(
          `DELETE FROM ${this.table} AS kept USING ${changes.table} AS changes WHERE ${sameKey.join(' AND ')}`,
        );
      await work.run(`INSERT INTO ${this.table} ${added.sql}`);
      this.changed += changes.rowCount - added.rowCount;
    }
    this.snapshot = to;
    return true;
  }
}
