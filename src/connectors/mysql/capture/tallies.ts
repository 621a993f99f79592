// Counts what the job has been given of each table that a foreign key acts on. CASCADE and SET NULL can only lower the
// server's own count, so while the two agree, they have changed nothing.
import { isDeepStrictEqual } from 'node:util';
import { column } from '../../../engine/relation.ts';
import type { Work } from '../../../engine/work.ts';
import { types } from '../../../types/data-type.ts';
import { RowKind } from '../../../types/datum.ts';
import type { CapturedRows } from '../../capture.ts';
import { tableKey } from '../schema/state.ts';
import type { MysqlConnection } from '../wire/connection.ts';
import { quoteName } from '../wire/quote.ts';
import { quoteTable } from './chunk-key.ts';
import type { ForeignKey } from './foreign-keys.ts';
import type { Draft } from './outbox.ts';
import { isTable, nameOf, type TableName, type Tally } from './position.ts';

const { insert, updateAfter, delete: deletion } = RowKind;

export class Tallies {
  /** Resolves once they include the last draft that the job took. */
  settled: Promise<unknown> = Promise.resolve();
  /** Some table may need a first count. */
  mayLackSome = false;
  private known = new Map<string, Tally>();
  /** An empty tally for each table that a key acts on, over the columns that it may set to NULL. */
  private blanks = new Map<string, Tally>();

  restore(saved: readonly Tally[] = []): void {
    this.known = new Map(saved.map((tally) => [tableKey(tally), tally]));
  }

  watch(keys: readonly ForeignKey[]): void {
    this.blanks = new Map();
    for (const { child, effects, columns } of keys) {
      const nulled = Object.values(effects).includes('null') ? columns.map(({ own }) => own) : [];
      const all = new Set([...(this.blanks.get(tableKey(child))?.columns ?? []), ...nulled]);
      this.blanks.set(tableKey(child), { ...nameOf(child), columns: [...all].sort(), sum: 0 });
    }
    this.mayLackSome = keys.length > 0;
  }

  get lacking(): TableName[] {
    return [...this.blanks.values()].filter((table) => !this.of(table));
  }

  of(table: TableName): Tally | undefined {
    const [tally, blank] = [this.known, this.blanks].map((all) => all.get(tableKey(table)));
    return isDeepStrictEqual(tally?.columns, blank?.columns) ? tally : undefined;
  }

  needsOldRows(table: TableName): boolean {
    return (this.blanks.get(tableKey(table))?.columns.length ?? 0) > 0;
  }

  /** What the server holds. Undefined if no key acts on the table. */
  async count(connection: MysqlConnection, table: TableName): Promise<Tally | undefined> {
    const blank = this.blanks.get(tableKey(table));
    if (!blank) return undefined;
    const counts = ['*', ...blank.columns.map(quoteName)].map((counted) => `COUNT(${counted})`);
    const [row] = await connection.query(`SELECT ${counts.join(' + ')} FROM ${quoteTable(table)}`);
    return { ...blank, sum: Number(row![0]) };
  }

  /** Takes up a batch, all or nothing, and gives what its position must hold. */
  async add(
    work: Work,
    { events, position, recounts = [] }: Pick<Draft, 'events' | 'position' | 'recounts'>,
    changes: readonly CapturedRows[],
  ): Promise<Tally[] | undefined> {
    const next = new Map([...this.known].filter(([, tally]) => this.of(tally)));
    for (const { kind, table } of events) {
      const blank = this.blanks.get(tableKey(table));
      const isEmpty = kind === 'truncate' || (kind === 'create' && position.copies.some(isTable(table)));
      if (blank && isEmpty) next.set(tableKey(table), blank);
      else if (kind !== 'alter') next.delete(tableKey(table));
    }
    for (const rows of changes) {
      const key = tableKey(rows.table);
      const tally = next.get(key);
      const growth = tally && (await growthBy(work, rows, tally));
      if (growth === undefined) next.delete(key);
      else next.set(key, { ...tally!, sum: tally!.sum + growth });
    }
    for (const tally of recounts) next.set(tableKey(tally), tally);
    this.known = next;
    return next.size > 0 ? [...next.values()] : undefined;
  }
}

/** Undefined if the rows are from before a column got its name. */
async function growthBy(work: Work, { table, rows }: CapturedRows, { columns }: Tally): Promise<number | undefined> {
  const positions = columns.map((name) => table.fields.findIndex((field) => field.name === name));
  if (positions.includes(-1)) return undefined;
  const kind = rows.changes ? 'kind' : insert;
  // The old row of an update may be left out, so neither half counts as a row.
  const counted = [`${kind} IN (${insert}, ${deletion})`, ...positions.map((at) => `${column(at)} IS NOT NULL`)];
  const weight = `if(${kind} IN (${insert}, ${updateAfter}), 1, -1) * (${counted.map((test) => `(${test})::INT`).join(' + ')})`;
  const [row] = await work.rows(`SELECT CAST(coalesce(sum(${weight}), 0) AS BIGINT) FROM (${rows.sql})`, [
    types.bigint,
  ]);
  return Number(row![0]);
}
