// Aggregate functions are written in terms of a few of the engine's own. Those that can be kept up to date from a
// running value become slots here, and the function's own definition then computes its result from the slots.
import { engineCast } from '../../../expr/cast.ts';
import { decimalType, MAX_PRECISION, wrapIntegerSql } from '../../../expr/numbers.ts';
import { type DataType, isFloating, isInteger, types } from '../../../types/data-type.ts';
import { primitiveSql } from '../../functions/aggregates.ts';
import type { Primitive } from '../../functions/call.ts';
import type { Aggregation } from '../../plan/plan.ts';
import { writer } from '../rows/stateless.ts';

export interface Slot {
  readonly type: DataType;
  /** Names the rows that it is computed from; empty for the operator's input. */
  readonly feed: string;
  /** Its value for one step's rows. With `over` it is a window function. */
  partial(over?: string): string;
  /** Its new value. `old` is NULL for a new group, and `added` if the feed has no rows. */
  merged(old: string, added: string): string;
  /** The aggregate that adds up its values from several groups, where one can. */
  combined?(value: string): string;
}

/** SQL for a value, given the SQL for each slot by its position. */
export type Reading = (slot: (index: number) => string) => string;

interface Folded extends Primitive {
  /** The call's value is this one's, and so has its type and its order. */
  readonly isWhole: boolean;
}

export function primitivesOf(call: Aggregation): Folded[] {
  const found: Primitive[] = [];
  const sql = writer.aggregated(call, { fold: (primitive) => `p${found.push(primitive)}` });
  return found.map((primitive) => ({ ...primitive, isWhole: sql === 'p1' }));
}

export const isAdditive = ({ name }: Primitive): boolean => /^(count|sum|avg)$/.test(name);
export const isExtreme = ({ name, isWhole }: Folded): boolean => isWhole && /^(MIN|MAX)$/.test(name);
export const isPositional = ({ name, isWhole }: Folded): boolean => isWhole && /^(first|last)$/.test(name);

const both = (...conditions: readonly string[]): string => conditions.filter((each) => each !== '').join(' AND ');

export class Accumulators {
  readonly slots: Slot[] = [];
  private readonly known = new Map<string, number>();

  /** Slot 0 counts the group's rows. Unless it `retracts`, every weight is 1, and a row has an `arrival` if needed. */
  constructor(private readonly retracts: boolean) {
    this.count('*', '', '');
  }

  /** The call must be additive or, without retractions, extreme or positional. Its DISTINCT is the feed's business. */
  add(call: Aggregation, feed = ''): Reading {
    const readings = primitivesOf(call).map((primitive) => this.accumulate(primitive, call.column.type, feed));
    return (slot) => {
      let next = 0;
      return writer.aggregated(call, { fold: () => readings[next++]!(slot) });
    };
  }

  /** A slot whose feed gives its whole new value. */
  replaced(type: DataType, feed: string, partial: () => string): Reading {
    const index = this.slots.push({ type, feed, partial, merged: (_, added) => added }) - 1;
    return (slot) => slot(index);
  }

  private accumulate(primitive: Folded, result: DataType, feed: string): Reading {
    const { name, args, filter } = primitive;
    if (name === 'count') return this.count(args, filter, feed);
    if (name === 'sum') return this.sum(args, filter, feed, primitive.type!);
    if (name === 'avg') {
      const [sum, count] = [this.sum(args, filter, feed, types.double), this.count(args, filter, feed)];
      return (slot) => `(${sum(slot)} / ${count(slot)})`;
    }
    if (isExtreme(primitive)) {
      const merged = (old: string, added: string): string =>
        `${name === 'MIN' ? 'least' : 'greatest'}(${old}, ${added})`;
      const combined = (value: string): string => `${name}(${value})`;
      return this.slot({ type: result, feed, merged, combined, partial: (over) => plain(name, args, filter, over) });
    }
    // In a list, so that a NULL value differs from no row.
    const list = this.slot({
      type: types.array(result),
      feed,
      partial: (over) => plain(name === 'first' ? 'arg_min' : 'arg_max', `[${args}], arrival`, filter, over),
      merged: (old, added) => (name === 'first' ? `coalesce(${old}, ${added})` : `coalesce(${added}, ${old})`),
    });
    return (slot) => `(${list(slot)})[1]`;
  }

  private count(args: string, filter: string, feed: string): Reading {
    const counted = both(filter, args === '*' ? '' : `${args} IS NOT NULL`) || 'true';
    return this.slot({
      type: types.bigint,
      feed,
      partial: (over) =>
        this.retracts
          ? `CAST(sum(CASE WHEN ${counted} THEN weight END) AS BIGINT)`
          : plain('count', args, filter, over),
      merged: (old, added) => `(coalesce(${old}, 0) + coalesce(${added}, 0))`,
      combined: (value) => `CAST(sum(${value}) AS BIGINT)`,
    });
  }

  private sum(args: string, filter: string, feed: string, type: DataType): Reading {
    if (!this.retracts) return this.total(args, filter, feed, type);
    const floating = isFloating(type);
    // An infinity or NaN that was added could never be subtracted again, so they are counted apart.
    const total = this.total(args, both(filter, floating ? `isfinite(${args})` : ''), feed, type);
    const count = this.count(args, filter, feed);
    if (!floating) return (slot) => `CASE WHEN ${count(slot)} > 0 THEN ${total(slot)} END`;
    const beyond = (sign: string): Reading => {
      const found = this.count(args, both(filter, `(isnan(${args}) OR ${args} = '${sign}inf')`), feed);
      return (slot) => `CASE WHEN ${found(slot)} > 0 THEN CAST('${sign}inf' AS DOUBLE) ELSE 0 END`;
    };
    const [above, below] = [beyond(''), beyond('-')];
    return (slot) =>
      `CASE WHEN ${count(slot)} > 0 THEN coalesce(${total(slot)}, 0) + ${above(slot)} + ${below(slot)} END`;
  }

  private total(args: string, filter: string, feed: string, type: DataType): Reading {
    const wide = type.kind === 'DECIMAL' ? decimalType(MAX_PRECISION, type.scale) : types.double;
    const widened = (sql: string): string => (isInteger(type) ? `CAST(${sql} AS HUGEINT)` : engineCast(sql, wide));
    // Weights are nearly always 1 or -1, and wide multiplication is slow.
    const weighted = `CASE weight WHEN 1 THEN ${widened(args)} WHEN -1 THEN -${widened(args)} ELSE ${widened(args)} * weight END`;
    return this.slot({
      // Integer sums wrap, so 64 bits lose nothing.
      type: isInteger(type) ? types.bigint : wide,
      feed,
      partial: (over) => plain('sum', this.retracts ? weighted : args, filter, over),
      combined: (value) => `sum(${value})`,
      merged(old, added) {
        const sum = `coalesce(${old} + ${added}, ${old}, ${added})`;
        return isInteger(type) ? wrapIntegerSql(sum, types.bigint) : engineCast(sum, wide);
      },
    });
  }

  private slot(slot: Slot): Reading {
    const key = `${slot.feed} ${slot.partial()}`;
    if (!this.known.has(key)) this.known.set(key, this.slots.push(slot) - 1);
    const index = this.known.get(key)!;
    return (sql) => sql(index);
  }
}

const plain = (name: string, args: string, filter: string, over: string | undefined): string =>
  primitiveSql({ name, args, filter, distinct: false }, over);
