import type { Work } from '../../../engine/work.ts';
import { isNested, types } from '../../../types/data-type.ts';
import { nameOf, namesOf } from '../../emit/scalars.ts';
import type { Column, SortKey } from '../../plan/plan.ts';
import { groupSql, listOf, ONE, partitionSql, type StagedChanges, sameKeysSql, staged, stageRows } from '../changes.ts';
import type { Changes, OperatorContext } from '../operator.ts';
import { RowState } from '../row-state.ts';
import { writer } from '../rows/stateless.ts';

export interface Ranking {
  /** ROW_NUMBER, RANK or DENSE_RANK. */
  readonly name: string;
  readonly key: readonly Column[];
  /** The input's other columns. */
  readonly values: readonly Column[];
  readonly order: readonly SortKey[];
  /** Of rows that tie, the one that came later is ahead. */
  readonly latestWins: boolean;
  readonly rank: Column;
  readonly limit: number;
}

export const rankSql = ({ name, key, order }: Pick<Ranking, 'name' | 'key' | 'order'>): string =>
  `${name}() OVER (${partitionSql(key)}${writer.orderBy(order)})`;

/** A row's position in its partition. Unlike a rank, no two rows share one. */
const PLACE: Column = { kind: 'column', id: -10, name: 'place', type: types.bigint };
const TURN: Column = { kind: 'column', id: -11, name: 'turn', type: types.bigint };
const IN_TURN: SortKey = { value: TURN, descending: false, nullsFirst: false };

/** From here on it pays to rule rows out before they are sorted. */
const MANY_ROWS = 20_000;
/** The engine keeps a heap of this size for each partition. */
const MOST_IN_HEAP = 1000;

/** The top rows of input that only inserts. A row that falls out can never return, so it is forgotten. */
export class Leaders {
  readonly state: RowState;

  constructor(
    context: OperatorContext,
    private readonly ranking: Ranking,
    time?: Column,
  ) {
    const { key, values, rank } = ranking;
    this.state = new RowState(context, 'leaders', { key, identity: [PLACE], values: [...values, rank], time });
  }

  /** Gives the rows that moved, with `old_rank` and `new_rank`, each NULL outside the limit, and with `arrival`. */
  async update(work: Work, changes: Changes | undefined): Promise<StagedChanges | undefined> {
    const { key, values, order, rank, limit, name, latestWins } = this.ranking;
    const input = await staged(work, changes);
    if (!input) return undefined;
    const names = namesOf([...key, ...values]);
    const turn = latestWins ? '-1 - rowid' : `rowid + ${2 ** 53}`;
    const arrived = `SELECT ${listOf(names, `${turn} AS turn, rowid AS arrival`)} FROM ${input.table}`;
    const held = await this.state.fetch(work, input);
    const { fresh, old } =
      input.rowCount < MANY_ROWS ? { fresh: arrived, old: held } : await this.contenders(work, arrived, held);
    const rows = `${fresh} UNION ALL BY NAME
      SELECT ${listOf(names, `place AS turn, place AS old_place, ${nameOf(rank)} AS old_rank`)} FROM (${old})`;
    const place = rankSql({ name: 'ROW_NUMBER', key, order: [...order, IN_TURN] });
    const ranked = `SELECT *, ${place} AS place, ${name === 'ROW_NUMBER' ? 'place' : rankSql(this.ranking)} AS reached FROM (${rows})`;
    const moved = await stageRows(
      work,
      `SELECT *, CASE WHEN reached <= ${limit} THEN reached END AS new_rank FROM (${ranked})
      WHERE CASE WHEN old_place IS NULL THEN reached <= ${limit} ELSE old_place <> place OR old_rank <> reached END`,
    );
    if (!moved) return undefined;
    const stored = (place: string, weight: string, where: string): Promise<void> =>
      this.state.write(
        work,
        `SELECT ${listOf(names, `${place} AS place, new_rank AS ${nameOf(rank)}, ${weight} AS weight`)} FROM ${moved.table} WHERE ${where}`,
        moved.rowCount,
      );
    // Rows that tie leave together, which can leave places empty.
    if (name !== 'ROW_NUMBER') await stored('old_place', `-${ONE}`, 'old_place IS NOT NULL');
    await stored('place', ONE, 'new_rank IS NOT NULL');
    return moved;
  }

  /** Leaves out the rows that are behind `limit` others in the first sort key, and the partitions that get no other. */
  private async contenders(work: Work, arrived: string, held: string): Promise<{ fresh: string; old: string }> {
    const { key, order, name, limit } = this.ranking;
    const { value, descending, nullsFirst } = order[0] ?? IN_TURN;
    if (name === 'DENSE_RANK' || isNested(value.type) || (order.length === 0 && name === 'RANK')) {
      return { fresh: arrived, old: held };
    }
    const lead = nameOf(value as Column);
    const reaching = (rows: string, bars: string): string =>
      `SELECT fresh.* FROM (${rows}) AS fresh LEFT JOIN (${bars}) AS bars ON ${sameKeysSql(key, 'fresh', 'bars')}
      WHERE bar IS NULL OR coalesce(fresh.${lead} ${descending ? '>=' : '<='} bar, ${nullsFirst})`;
    const old = await work.stage({ sql: held, types: [] });
    const oldBars = `SELECT ${listOf(namesOf(key), `${order.length > 0 ? lead : 'place'} AS bar`)} FROM ${old.table} WHERE place = ${limit}`;
    const passed = old.rowCount > 0 ? await work.stage({ sql: reaching(arrived, oldBars), types: [] }) : undefined;
    const rest = passed?.sql ?? arrived;
    const best = descending ? 'max' : 'min';
    const bar = limit === 1 ? `${best}(${lead})` : `${best}(${lead}, ${limit})[${limit}]`;
    const crowded = limit <= MOST_IN_HEAP && (!passed || passed.rowCount > 2 * old.rowCount);
    return {
      fresh: crowded
        ? reaching(rest, `SELECT ${listOf(namesOf(key), `${bar} AS bar`)} FROM (${rest}) ${groupSql(key)}`)
        : rest,
      old: passed
        ? `SELECT * FROM ${old.table} AS old SEMI JOIN ${passed.table} AS fresh ON ${sameKeysSql(key, 'old', 'fresh')}`
        : old.sql,
    };
  }
}
