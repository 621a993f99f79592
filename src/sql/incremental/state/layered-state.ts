import { batchOf } from '../../../engine/relation.ts';
import { emptyRelation } from '../../../engine/sql-text.ts';
import type { Work } from '../../../engine/work.ts';
import { unionAll } from '../../../table/scan/records.ts';
import { types } from '../../../types/data-type.ts';
import type { Datum } from '../../../types/datum.ts';
import type { Environment } from '../../../types/environment.ts';
import type { CountedQuery, KeyedState } from './keyed-state.ts';
import { type Layout, same } from './layout.ts';
import { pickMerge } from './pick-merge.ts';
import { Run, type Shelf } from './run.ts';
import { hashOf } from './run-index.ts';

/** A merge that keeps less than this share of its rows shows that writes revisit rows. */
const OVERLAP_SHARE = 0.8;
/** How many rows `first` reads of a key beyond those wanted, as some will have been deleted since. */
const SPARE_ROWS = 8;
const SPARE_GROWTH = 8;
/** From here on it pays to rule scanned rows out before they are sorted, by a heap for each key. */
const MANY_ROWS = 20_000;
const MOST_IN_HEAP = 2000;

/** Values of some leading columns, with exactly their types, on which a hash depends. */
interface Wanted extends CountedQuery {
  readonly key: readonly string[];
}

/** The stored rows of some keys. */
interface Found {
  readonly sql: string;
  /** If a limit cut some keys short: for each such `hash`, the `place` from which rows may be lacking. */
  readonly cuts: string | undefined;
}

const ofKeys = (stored: string, keys: Wanted): string =>
  `SELECT * FROM (${stored}) AS stored SEMI JOIN (${keys.sql}) AS wanted ON ${same('stored', 'wanted', keys.key)}`;

/** A log-structured state: each write adds a run, reads combine the runs, and merges keep them few. */
export class LayeredState implements KeyedState {
  private overlapping = false;
  private lastWritten: number;

  constructor(
    private readonly shelf: Shelf,
    private readonly environment: Environment,
    readonly layout: Layout,
    /** Oldest first. */
    public runs: readonly Run[],
    private readonly retire: (run: Run) => void,
  ) {
    this.lastWritten = Math.max(0, ...runs.map((run) => run.summary.written));
  }

  get empty(): boolean {
    return this.runs.length === 0;
  }

  get earliest(): number {
    return Math.min(...this.runs.map((run) => run.earliest));
  }

  async fetch(work: Work, keys: CountedQuery, key = this.layout.key): Promise<string> {
    if (this.empty || keys.rowCount === 0) return this.nothing();
    return this.live((await this.find(work, this.wanted(keys, key), Number.POSITIVE_INFINITY)).sql);
  }

  async first(work: Work, wanted: CountedQuery, count: number): Promise<string> {
    if (this.empty || wanted.rowCount === 0) return this.nothing();
    const keys = this.wanted(wanted, this.layout.key);
    const { key, place } = this.layout;
    const rank = `dense_rank() OVER (${key.length > 0 ? `PARTITION BY ${key}` : ''} ORDER BY ${place})`;
    for (let limit = count + SPARE_ROWS; ; limit *= SPARE_GROWTH) {
      const { sql, cuts } = await this.find(work, keys, limit);
      if (!cuts) return `SELECT * FROM (${this.live(sql)}) QUALIFY ${rank} <= ${count}`;
      const certain = `SELECT * FROM (${sql}) ANTI JOIN (${cuts}) ON hash = ${hashOf(key)} AND ${place} >= place`;
      const ranked = await work.stage({
        sql: `SELECT *, ${rank} AS rank FROM (${this.live(certain)}) QUALIFY rank <= ${count}`,
        types: [],
      });
      const [short] = await work.rows(
        `SELECT true FROM (${keys.sql}) AS stored SEMI JOIN (${cuts}) ON hash = ${hashOf(key.map((name) => `stored.${name}`))}
         ANTI JOIN (${ranked.sql} WHERE rank = ${count}) AS wanted ON ${same('stored', 'wanted', keys.key)} LIMIT 1`,
        [types.boolean],
      );
      if (!short) return `SELECT * EXCLUDE (rank) FROM ${ranked.table}`;
    }
  }

  async due(work: Work, bound: number): Promise<string> {
    const runs = this.runsDue(bound);
    if (runs.length === 0) return this.nothing();
    const candidates = unionAll(runs.map((run) => run.select([...run.due(bound), ...this.unexpired])));
    if (this.layout.timeIsFixed) return this.live(candidates, runs);
    // A later version of the row may have another time.
    const keys = await work.stage({ sql: `SELECT ${[...this.layout.key, 'weight']} FROM (${candidates})`, types: [] });
    const latest = Math.max(...runs.map((run) => run.summary.latest!));
    return `SELECT * FROM (${await this.fetch(work, keys)}) WHERE ${this.layout.notAfter(Math.min(bound, latest))}`;
  }

  async write(work: Work, rows: CountedQuery): Promise<void> {
    if (rows.rowCount === 0) return;
    const { layout } = this;
    const totalled = layout.identity && layout.shape.identityWidth === undefined;
    const sql = totalled ? await this.totals(work, rows) : rows.sql;
    this.lastWritten = Math.max(this.lastWritten + 1, this.environment.now());
    const stamped = layout.stamped(
      layout.identity ? sql : `SELECT * FROM (${sql}) WHERE weight <> 0`,
      this.lastWritten,
    );
    this.runs = [...this.runs, await Run.of(work, this.shelf, layout, stamped, rows.rowCount, this.lastWritten)];
    this.removeRuns((run) => run.spent);
  }

  async drop(work: Work, bound: number): Promise<void> {
    const runs = this.runsDue(bound);
    if (runs.length > 0 && !this.layout.timeIsFixed) {
      const sql = `SELECT * REPLACE (-1 AS weight) FROM (${await this.due(work, bound)})`;
      await this.write(work, await work.stage({ sql, types: [] }));
    }
    for (const run of runs) run.drop(bound);
    this.removeRuns((run) => run.spent);
  }

  /** Frees what has expired, and merges runs if that is due. */
  async tidy(work: Work): Promise<void> {
    this.removeRuns((run) => run.summary.written <= this.expiredUpTo);
    const sizes = this.runs.map(({ summary, droppedRows }) => ({ ...summary, droppedRows }));
    const first = pickMerge(sizes, this.overlapping);
    if (first === undefined) return;
    const { layout } = this;
    const runs = this.runs.slice(first);
    const merged = layout.identity
      ? layout.unreplaced(this.scan(runs), this.scan(runs.slice(1)))
      : layout.merged(this.scan(runs));
    // With nothing older left, a deletion has nothing to hide.
    const kept = `SELECT * FROM (${merged})${first === 0 && layout.identity ? ' WHERE weight > 0' : ''}`;
    const sql = layout.shape.time === undefined ? kept : `${kept} ORDER BY ${layout.columns[layout.shape.time]}`;
    const rowCount = runs.reduce((sum, run) => sum + run.rows, 0);
    const run = await Run.of(work, this.shelf, layout, sql, rowCount, runs.at(-1)!.summary.written);
    this.overlapping = run.rows < rowCount * OVERLAP_SHARE;
    this.runs = [...this.runs, run];
    this.removeRuns((other) => runs.includes(other) || other.spent);
  }

  /** At least the first `limit` stored rows of each key in each run. */
  private async find(work: Work, keys: Wanted, limit: number): Promise<Found> {
    const { layout } = this;
    const scanned: Run[] = [];
    const probed: Run[] = [];
    const rows: Datum[][] = [];
    let hashes: number[] | undefined;
    for (const run of this.runs) {
      const index = run.index(keys.key);
      const indexed = await index.serves(work, keys.rowCount);
      if (indexed) hashes ??= await this.hashesOf(work, keys);
      const found = indexed ? index.find(hashes!, limit) : undefined;
      if (!found) scanned.push(run);
      else if (found.length > 0) {
        for (const row of found) {
          row.push(probed.length);
          rows.push(row);
        }
        probed.push(run);
      }
    }
    const parts = scanned.length > 0 ? [this.scan(scanned)] : [];
    const cuts = await this.cutScans(work, scanned, keys, limit);
    if (rows.length > 0 || parts.length === 0) {
      const rowTypes = [types.int, ...layout.storedTypes, types.boolean, types.int];
      const { table } = await work.load(rowTypes, [batchOf(rows, rowTypes.length)]);
      const source = `${table} AS found(hash, ${layout.stored}, cut, run)`;
      const kept = probed.flatMap((run, i) => run.kept.map((condition) => `(run <> ${i} OR ${condition})`));
      parts.push(`SELECT ${layout.stored} FROM ${source} WHERE ${[...kept, ...this.unexpired, 'true'].join(' AND ')}`);
      if (rows.some((row) => row.at(-2))) {
        cuts.push(`SELECT hash, min(${layout.place}) AS place FROM ${source} WHERE cut GROUP BY hash`);
      }
    }
    return { sql: ofKeys(unionAll(parts), keys), cuts: cuts.length > 0 ? unionAll(cuts) : undefined };
  }

  /** A query like `Found.cuts`, if the runs have enough rows for that to pay. */
  private async cutScans(work: Work, runs: readonly Run[], keys: Wanted, limit: number): Promise<string[]> {
    const { layout } = this;
    const rows = runs.reduce((sum, run) => sum + run.rows, 0);
    if (limit > MOST_IN_HEAP || rows < Math.max(MANY_ROWS, limit * keys.rowCount) || !layout.shape.order?.length)
      return [];
    const places = `SELECT ${hashOf(keys.key)} AS hash, ${layout.placeOfRow(limit)} AS place
      FROM (${ofKeys(this.scan(runs), keys)}) GROUP BY (${keys.key})`;
    const cuts = await work.stage({ sql: `SELECT * FROM (${places}) WHERE place IS NOT NULL`, types: [] });
    return cuts.rowCount > 0 ? [cuts.sql] : [];
  }

  private wanted({ sql, rowCount }: CountedQuery, key: readonly string[]): Wanted {
    return { sql: `SELECT ${this.layout.cast(key.length).join(', ') || 'true'} FROM (${sql})`, rowCount, key };
  }

  private async hashesOf(work: Work, keys: Wanted): Promise<number[]> {
    const sql = `SELECT ${hashOf(keys.key)} FROM (${keys.sql})`;
    return [...new Set((await work.rows(sql, [types.int])).map(([hash]) => hash as number))];
  }

  /** What the rows' weights add up to with those that are stored. */
  private async totals(work: Work, rows: CountedQuery): Promise<string> {
    const { columns } = this.layout;
    const sql = `SELECT ${[...columns, 'sum(weight) AS weight']} FROM (${rows.sql}) GROUP BY (${columns})`;
    const change = await work.stage({ sql, types: [] });
    // An order is a sign of large keys, for which a second index pays.
    const stored = await this.fetch(work, change, this.layout.shape.order ? columns : this.layout.key);
    return `SELECT change.* REPLACE (change.weight + coalesce(stored.weight, 0) AS weight)
      FROM ${change.table} AS change LEFT JOIN (${stored}) AS stored ON ${same('change', 'stored', columns)}`;
  }

  private scan(runs: readonly Run[]): string {
    return unionAll(runs.map((run) => run.select([...run.kept, ...this.unexpired])));
  }

  /** The rows that stored rows of these runs amount to. */
  private live(stored: string, runs = this.runs): string {
    const { layout } = this;
    const overlap = layout.identity ? runs.length > 1 : runs.some((run) => run.summary.deletions > 0);
    const rows = overlap ? layout.merged(stored) : stored;
    return `SELECT ${[...layout.columns, 'weight']} FROM (${rows})${layout.identity ? ' WHERE weight > 0' : ''}`;
  }

  private nothing(): string {
    return `SELECT ${[...this.layout.columns, '1::BIGINT AS weight']} FROM (${emptyRelation(this.layout.shape.types).sql})`;
  }

  private runsDue(bound: number): Run[] {
    return this.runs.filter((run) => Number.isFinite(run.earliest) && run.earliest <= bound);
  }

  private removeRuns(gone: (run: Run) => boolean): void {
    this.runs.filter(gone).forEach(this.retire);
    this.runs = this.runs.filter((run) => !gone(run));
  }

  private get expiredUpTo(): number {
    const { ttlMillis } = this.layout.shape;
    return ttlMillis ? this.environment.now() - ttlMillis : Number.NEGATIVE_INFINITY;
  }

  private get unexpired(): string[] {
    return this.layout.shape.ttlMillis ? [`written > ${this.expiredUpTo}`] : [];
  }
}
