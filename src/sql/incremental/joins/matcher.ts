// The delta rule of a join: the changes of one side meet the stored rows of the other, and are then stored themselves.
//
// A row of a preserved side is stored with the number of its matches. That number follows from the other side alone, so
// a retraction cancels its row, and a row's fate is known, without reading the rows that share its side and key.
import { quoteText, raise } from '../../../engine/sql-text.ts';
import type { Work } from '../../../engine/work.ts';
import { unionAll } from '../../../table/scan/records.ts';
import { nameOf } from '../../emit/scalars.ts';
import { groupSql, listOf, type StagedChanges, sameKeysSql, stageRows } from '../changes.ts';
import type { Changes, Input, OperatorContext } from '../operator.ts';
import { RowState } from '../row-state.ts';
import { writer } from '../rows/stateless.ts';
import { columnsOfJoin, givesPairs, isPreserved, type Join, oneByOne, paddedItems } from './join.ts';
import { MATCHES, type Side } from './side.ts';

const SEVERAL_ROWS = 'a subquery that is used as a value returned more than one row; aggregate it or add LIMIT 1';

export class Matcher {
  private readonly states: readonly RowState[];
  private readonly on: string;
  /** Rows have a time at which they expire. Only then is it known that one has no match. */
  private readonly timed: boolean;
  private readonly forgets: boolean;

  constructor(
    private readonly join: Join,
    private readonly sides: readonly [Side, Side],
    context: OperatorContext,
    private readonly givesInserts: boolean,
  ) {
    this.timed = sides[0].time !== undefined;
    this.forgets = !this.timed && !!context.ttlMillis;
    this.states = sides.map(
      (side) =>
        new RowState(context, side.index === 0 ? 'left' : 'right', {
          key: side.key,
          values: this.counts(side) ? [...side.values, MATCHES] : side.values,
          time: side.time,
          appendOnly: side.onlyInserts && !this.counts(side),
        }),
    );
    this.on = [...sides[0].meets(sides[1]), ...writer.all(join.residual)].join(' AND ') || 'true';
  }

  async match(work: Work, inputs: readonly Input[]): Promise<Changes[]> {
    // The preserved side comes last, so that its new rows are not first padded and then taken back.
    const order = this.join.kind === 'right' ? this.sides : this.sides.toReversed();
    const parts: Changes[] = [];
    for (const side of order) {
      const changes = await side.netted(work, inputs[side.index]!.changes);
      if (changes) parts.push(...(await this.apply(work, side, changes)));
    }
    return parts;
  }

  earliest(side: Side): number {
    return this.states[side.index]!.earliest;
  }

  /** Forgets a side's rows up to a time, and gives those that the result must have without a match. */
  async expire(work: Work, side: Side, bound: number): Promise<Changes[]> {
    const stored = this.states[side.index]!;
    const due = this.counts(side) && (await stored.due(work, bound));
    const padded = due && (await stageRows(work, this.verdict(side, due)));
    await stored.drop(work, bound);
    return padded ? [padded] : [];
  }

  private async apply(work: Work, side: Side, changes: StagedChanges): Promise<Changes[]> {
    const other = this.sides[1 - side.index]!;
    const theirs = this.states[other.index]!;
    const parts: Changes[] = [];
    const fetched = theirs.empty ? undefined : await theirs.fetch(work, side.keysFor(other, changes));
    const partners = fetched && this.join.kind !== 'inner' ? await stageRows(work, fetched) : undefined;
    const partnersSql = this.join.kind === 'inner' ? fetched : partners?.sql;
    if (partnersSql && givesPairs(this.join.kind)) {
      parts.push({
        sql: this.pairs(changes.sql, partnersSql),
        rowCount: Math.max(changes.rowCount, partners?.rowCount ?? 0),
      });
    }
    if (partners && this.counts(other)) parts.push(...(await this.recount(work, other, partners, changes)));
    if (!this.counts(side)) {
      await this.store(work, side, changes);
      return parts;
    }
    const counted = await this.counted(work, side, changes, partners);
    await this.store(work, side, this.forgets ? await this.asStored(work, side, counted) : counted);
    const decided = this.timed ? `${counted.sql} WHERE NOT (${side.matchable})` : counted.sql;
    return [...parts, { sql: this.verdict(side, decided), rowCount: changes.rowCount }];
  }

  private store(work: Work, side: Side, { sql, rowCount }: Changes): Promise<void> {
    return this.states[side.index]!.write(work, `SELECT * FROM (${sql}) WHERE ${side.matchable}`, rowCount);
  }

  private pairs(some: string, others: string): string {
    const columns = columnsOfJoin(this.join);
    const items = listOf(columns.map(nameOf), 'x.weight * y.weight AS weight');
    const sql = `SELECT ${items} FROM (${some}) AS x JOIN (${others}) AS y ON ${this.on}`;
    return this.givesInserts && this.join.kind !== 'inner' ? oneByOne(columns, sql) : sql;
  }

  /** For the `row` of each of `rows` that has a match, the `total` of the matches' weights. */
  private totals(rows: StagedChanges, partners: StagedChanges): string {
    return `SELECT x.rowid AS row, sum(y.weight)::BIGINT AS total
      FROM ${rows.table} AS x JOIN ${partners.table} AS y ON ${this.on} GROUP BY x.rowid`;
  }

  private async counted(work: Work, side: Side, changes: StagedChanges, partners?: StagedChanges): Promise<Changes> {
    const items = listOf(side.columns.map(nameOf), 'weight');
    const unmatched = `SELECT * FROM (SELECT ${items}, 0::BIGINT AS matches FROM ${changes.table})`;
    if (!partners) return { sql: unmatched, rowCount: changes.rowCount };
    const sql = `SELECT ${items}, ${this.limited(side, 'coalesce(total, 0)')} AS matches
      FROM ${changes.table} AS x LEFT JOIN (${this.totals(changes, partners)}) ON x.rowid = row`;
    return (await stageRows(work, sql))!;
  }

  /** Brings the matches of a side's stored rows up to date with the other side's changes. */
  private async recount(work: Work, side: Side, stored: StagedChanges, changes: StagedChanges): Promise<Changes[]> {
    const moved = await stageRows(
      work,
      `SELECT * FROM (SELECT x.*, ${this.limited(side, 'greatest(matches + total, 0)')} AS after
       FROM ${stored.table} AS x JOIN (${this.totals(stored, changes)}) ON x.rowid = row) WHERE after <> matches`,
    );
    if (!moved) return [];
    const replaced = (condition: string): string =>
      unionAll([
        `SELECT * REPLACE (-weight AS weight) FROM ${moved.table} WHERE ${condition}`,
        `SELECT * REPLACE (after AS matches) FROM ${moved.table} WHERE ${condition}`,
      ]);
    await this.store(work, side, { sql: replaced('true'), rowCount: 2 * moved.rowCount });
    if (this.timed) return [];
    return [{ sql: this.verdict(side, replaced('(matches > 0) <> (after > 0)')), rowCount: moved.rowCount }];
  }

  /** Once matches have been forgotten, a row is no longer stored with the number that is found now. */
  private async asStored(work: Work, side: Side, counted: Changes): Promise<Changes> {
    if (side.onlyInserts) return counted;
    const stored = await this.states[side.index]!.fetch(work, counted);
    const items = listOf(side.columns.map(nameOf), 'max(matches) AS matches');
    const sql = `SELECT x.* REPLACE (coalesce(y.matches, x.matches) AS matches) FROM (${counted.sql}) AS x
      LEFT JOIN (SELECT ${items} FROM (${stored}) ${groupSql(side.columns)}) AS y ON ${sameKeysSql(side.columns, 'x', 'y')}`;
    return { sql, rowCount: counted.rowCount };
  }

  /** What rows of a preserved side add to the result by themselves. */
  private verdict(side: Side, rows: string): string {
    const { join } = this;
    const condition = join.kind === 'mark' ? 'true' : join.kind === 'semi' ? 'matches > 0' : 'matches = 0';
    const sql = `SELECT ${listOf(paddedItems(join, side.index), 'weight')} FROM (${rows}) WHERE ${condition}`;
    return this.givesInserts ? oneByOne(columnsOfJoin(join), sql) : sql;
  }

  /** Matches that are never taken back need not be counted past the first. */
  private limited(side: Side, matches: string): string {
    if (this.join.single) return `CASE WHEN ${matches} > 1 THEN ${raise(quoteText(SEVERAL_ROWS))} ELSE ${matches} END`;
    return this.sides[1 - side.index]!.onlyInserts ? `least(${matches}, 1)` : matches;
  }

  private counts(side: Side): boolean {
    return isPreserved(this.join.kind, side.index);
  }
}

export function together(parts: readonly Changes[]): Changes | undefined {
  if (parts.length <= 1) return parts[0];
  const rowCount = parts.reduce((sum, part) => sum + part.rowCount, 0);
  return { sql: unionAll(parts.map(({ sql }) => sql)), rowCount };
}
