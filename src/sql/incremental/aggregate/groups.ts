// The state of a GROUP BY: one row of slots for each group.

import { literal } from '../../../engine/sql-text.ts';
import type { Work } from '../../../engine/work.ts';
import { allDone } from '../../../types/all-done.ts';
import { nameOf, namesOf } from '../../emit/scalars.ts';
import { primitiveSql } from '../../functions/aggregates.ts';
import type { Primitive } from '../../functions/call.ts';
import type { Aggregation, Column } from '../../plan/plan.ts';
import { Arrivals, groupSql, listOf, ONE, type StagedChanges, sameKeysSql, stageRows } from '../changes.ts';
import type { Changes, OperatorContext } from '../operator.ts';
import { type RowShape, RowState } from '../row-state.ts';
import { writer } from '../rows/stateless.ts';
import {
  Accumulators,
  isAdditive,
  isExtreme,
  isPositional,
  primitivesOf,
  type Reading,
  type Slot,
} from './accumulators.ts';
import { distinctValues, extremeValues, type Feed, type FeedSite, wholeGroups } from './feeds.ts';
import { operandsOf } from './operands.ts';

/** The columns that hold the slots' new values, and their old ones. */
export const slotName = (index: number): string => `slot${index}`;
export const oldSlotName = (index: number): string => `old${index}`;
/** The column that holds what a step adds to a slot. */
export const addedName = (index: number): string => `added${index}`;

export const slotColumns = (slots: readonly Slot[]): Column[] =>
  slots.map(({ type }, i) => ({ kind: 'column', id: -100 - i, name: slotName(i), type }));

const WHOLE = 'rows';

export class Groups {
  readonly state: RowState;
  readonly arrivals: Arrivals;
  /** One for each call. */
  readonly results: readonly Reading[];
  private readonly accumulators: Accumulators;
  private readonly feeds = new Map<string, Feed>();
  private readonly recomputed: Aggregation[] = [];
  private numbersRows = false;

  /** The calls' arguments and filters are constants, or columns other than the keys. */
  constructor(
    private readonly context: OperatorContext,
    private readonly shape: Pick<RowShape, 'key' | 'time' | 'lasting'>,
    calls: readonly Aggregation[],
    private readonly retracts: boolean,
  ) {
    this.arrivals = new Arrivals(context.saved);
    this.accumulators = new Accumulators(retracts);
    this.results = calls.map((call) => this.plan(call));
    const operands = operandsOf(this.recomputed);
    if (this.recomputed.length > 0) this.feed(WHOLE, (site) => wholeGroups(site, operands));
    this.state = new RowState(context, 'groups', {
      ...shape,
      identity: [],
      values: slotColumns(this.accumulators.slots),
    });
  }

  /** Gives each changed group's keys, and its slots before and after. Before, those of a new group are NULL. */
  async update(work: Work, changes: Changes): Promise<StagedChanges | undefined> {
    let rows = changes.sql;
    let input: StagedChanges | undefined;
    if (this.feeds.size > 0 || this.numbersRows) {
      input = await work.stage({ sql: rows, types: [] });
      rows = this.numbersRows ? `SELECT *, ${this.arrivals.number(input)} AS arrival FROM ${input.table}` : input.sql;
    }
    return this.add(work, this.partialsSql('', rows), input);
  }

  /** Adds rows of slots to the groups whose keys they have. Every slot must be one that can be `combined`. */
  async absorb(work: Work, rows: string): Promise<void> {
    await this.add(work, this.combinedSql(this.shape.key, rows, addedName));
  }

  combinedSql(key: readonly Column[], rows: string, name: (index: number) => string): string {
    const slots = this.accumulators.slots.map((slot, i) => `${slot.combined!(slotName(i))} AS ${name(i)}`);
    return `SELECT ${listOf(namesOf(key), slots)} FROM (${rows}) ${groupSql(key)}`;
  }

  private async add(work: Work, partials: string, input?: StagedChanges): Promise<StagedChanges | undefined> {
    const { key } = this.shape;
    const { slots } = this.accumulators;
    const { main, joins } = await this.contributions(work, partials, input);
    const values = slots.flatMap((slot, i) => {
      const old = joins.has('old') ? `old.${slotName(i)}` : literal(null, slot.type);
      return [`${old} AS ${oldSlotName(i)}`, `${slot.merged(old, addedName(i))} AS ${slotName(i)}`];
    });
    const joined = [...joins].map(
      ([name, sql]) => ` LEFT JOIN (${sql}) AS ${name} ON ${sameKeysSql(key, 'main', name)}`,
    );
    const keys = key.map((column) => `main.${nameOf(column)}`);
    const updated = await stageRows(work, `SELECT ${listOf(keys, values)} FROM (${main}) AS main${joined.join('')}`);
    if (!updated) return undefined;
    const weight = `CASE WHEN ${this.existsSql(slotName)} THEN ${ONE} ELSE -1 END AS weight`;
    await this.state.write(work, `SELECT *, ${weight} FROM ${updated.table}`, updated.rowCount);
    return updated;
  }

  /** A `lasting` group stays when its last row goes. */
  existsSql(slot: (index: number) => string): string {
    return this.shape.lasting ? `${slot(0)} IS NOT NULL` : `coalesce(${slot(0)}, 0) > 0`;
  }

  async drop(work: Work, bound: number): Promise<void> {
    await allDone([this, ...this.feeds.values()].map(({ state }) => state.drop(work, bound)));
  }

  /** One row for each changed group, and what is to be joined to it. */
  private async contributions(
    work: Work,
    partials: string,
    input: StagedChanges | undefined,
  ): Promise<{ main: string; joins: Map<string, string> }> {
    if (this.feeds.size === 0 && this.state.empty) return { main: partials, joins: new Map() };
    const groups = await work.stage({ sql: partials, types: [] });
    const fetched = await this.state.fetch(work, groups);
    const old = [...this.feeds.values()].some(({ readsOld }) => readsOld)
      ? (await work.stage({ sql: fetched, types: [] })).sql
      : fetched;
    const fed = [...this.feeds].map(
      async ([name, feed], i) => [`feed${i}`, this.partialsSql(name, await feed.rows(work, input!, old))] as const,
    );
    return { main: groups.sql, joins: new Map([['old', old], ...(await allDone(fed))]) };
  }

  private partialsSql(feed: string, rows: string): string {
    const { key } = this.shape;
    const partials = this.accumulators.slots.flatMap((slot, i) =>
      slot.feed === feed ? `${slot.partial()} AS ${addedName(i)}` : [],
    );
    return `SELECT ${listOf(namesOf(key), partials)} FROM (${rows}) ${groupSql(key)}`;
  }

  private plan(call: Aggregation): Reading {
    const { accumulators, retracts } = this;
    const { column, args, filter } = call;
    const primitives = primitivesOf(call);
    const values = operandsOf([{ args }]);
    const signature = `${namesOf(values)} ${filter ? writer.scalar(filter) : ''}`;
    if (primitives.every(isAdditive)) {
      if (!primitives[0]!.distinct) return accumulators.add(call);
      const feed = this.feed(`distinct ${signature}`, (site) => distinctValues(site, values, filter));
      return accumulators.add({ ...call, filter: undefined }, feed);
    }
    if (!retracts && primitives.every((each) => isExtreme(each) || (isPositional(each) && !each.distinct))) {
      this.numbersRows ||= primitives.some(isPositional);
      return accumulators.add(call);
    }
    if (primitives.every(isExtreme) && primitives[0]!.name === call.name && values.length === 1) {
      const slot = slotName(accumulators.slots.length);
      const feed = this.feed(`${call.name} ${signature}`, (site) =>
        extremeValues(site, values[0]!, filter, call.name === 'MAX', slot),
      );
      return accumulators.replaced(column.type, feed, () => writer.aggregated({ ...call, filter: undefined }, {}));
    }
    this.recomputed.push(call);
    return accumulators.replaced(column.type, WHOLE, () => writer.aggregated(call, { fold: inOrder }));
  }

  private feed(signature: string, make: (site: FeedSite) => Feed): string {
    const { context, shape, arrivals, feeds } = this;
    if (!feeds.has(signature)) feeds.set(signature, make({ ...shape, context, arrivals, name: `feed${feeds.size}` }));
    return signature;
  }
}

/** The engine orders the values of a DISTINCT aggregate only by themselves. */
function inOrder(primitive: Primitive): string {
  const isOrdered = /^(first|last|list|string_agg)$/.test(primitive.name) && !primitive.distinct;
  return primitiveSql(isOrdered ? { ...primitive, args: `${primitive.args} ORDER BY arrival` } : primitive);
}
