// How a state's rows are stored: the shape's columns, `weight`, and `written`, the time of the write, which rises
// strictly and so also tells a row's versions apart.
import { column } from '../../../engine/relation.ts';
import { engineType, literal } from '../../../engine/sql-text.ts';
import { valueWidth } from '../../../engine/vector.ts';
import { type DataType, isTimestamp, types } from '../../../types/data-type.ts';
import { NANOS_PER_MILLI } from '../../../types/temporal.ts';
import type { StateShape } from './keyed-state.ts';

type Order = NonNullable<StateShape['order']>[number];

/** The names of the first `count` columns. */
const leading = (count: number): string[] => Array.from({ length: count }, (_, i) => column(i));

export const same = (left: string, right: string, columns: readonly string[]): string =>
  columns.map((name) => `${left}.${name} IS NOT DISTINCT FROM ${right}.${name}`).join(' AND ') || 'true';

export class Layout {
  readonly columns: readonly string[];
  readonly key: readonly string[];
  /** Undefined if weights add up. A bag that forgets holds totals instead, as a part must not expire alone. */
  readonly identity: readonly string[] | undefined;
  /** All stored columns, as a select list. */
  readonly stored: string;
  /** Their types, as binary rows can hold them. */
  readonly storedTypes: readonly DataType[];
  /** The least that a row takes in the engine. */
  readonly rowBytes: number;
  /** All versions of a row have one time, so rows can be dropped by time without looking at the others. */
  readonly timeIsFixed: boolean;

  constructor(readonly shape: StateShape) {
    const { keyWidth, identityWidth, time = 0, ttlMillis, appendOnly } = shape;
    this.columns = leading(shape.types.length);
    this.key = leading(keyWidth);
    this.identity =
      identityWidth === undefined ? (ttlMillis && !appendOnly ? this.columns : undefined) : leading(identityWidth);
    this.stored = [...this.columns, 'weight', 'written'].join(', ');
    this.storedTypes = [...shape.types.map(plainType), types.bigint, types.bigint];
    this.rowBytes = this.storedTypes.reduce((sum, type) => sum + valueWidth(type), 0);
    this.timeIsFixed = shape.time === undefined || identityWidth === undefined || time < identityWidth;
  }

  /** Tells whether stored rows mean what this layout takes them for. */
  get signature(): string {
    const identity = this.identity ? `identity ${this.identity.length}` : 'bag';
    return `${this.shape.types.map(engineType).join(', ')}; key ${this.key.length}; ${identity}`;
  }

  /** The first `count` columns, with exactly their types. */
  cast(count: number): string[] {
    return this.shape.types.slice(0, count).map((type, i) => `${column(i)}::${engineType(type)} AS ${column(i)}`);
  }

  /** The stored columns of rows that an operator gives. */
  stamped(sql: string, written: number): string {
    const values = this.cast(this.columns.length);
    const weight = this.identity ? 'CASE WHEN weight > 0 THEN weight ELSE -1 END' : 'weight';
    return `SELECT ${[...values, `(${weight})::BIGINT AS weight`, `${written}::BIGINT AS written`]} FROM (${sql})`;
  }

  /** One row for each identity, or for each distinct row of a bag. Deletions stay. */
  merged(sql: string): string {
    const { identity, columns } = this;
    if (identity) {
      const partition = identity.length > 0 ? `PARTITION BY ${identity}` : '';
      return `SELECT ${this.stored} FROM (${sql}) QUALIFY row_number() OVER (${partition} ORDER BY written DESC) = 1`;
    }
    if (this.shape.appendOnly) return sql;
    const totals = [...columns, 'sum(weight)::BIGINT AS weight', '0::BIGINT AS written'];
    return `SELECT * FROM (SELECT ${totals} FROM (${sql}) GROUP BY (${columns})) WHERE weight <> 0`;
  }

  /** As `merged`, for rows with an identity, but only the identities of the `newer` rows are held in memory. */
  unreplaced(sql: string, newer: string): string {
    const replaced = `${same('old', 'new', this.identity!)} AND old.written < new.written`;
    return `SELECT * FROM (${sql}) AS old ANTI JOIN (${newer}) AS new ON ${replaced}`;
  }

  /** Bytes that sort as the rows of one key do. */
  get place(): string {
    const parts = this.shape.order!.map((order) => sortTerm(column(order.column), order));
    return parts.length > 0 ? `create_sort_key(${parts})` : "''::BLOB";
  }

  /** An aggregate: a `place` about where the rows begin that tie with row number `count` in the first sort key. */
  placeOfRow(count: number): string {
    const [lead, ...others] = this.shape.order as [Order, ...Order[]];
    const value = `${lead.descending ? 'max' : 'min'}(${column(lead.column)}, ${count})[${count}]`;
    // The type of a sort key depends on all of its parts.
    const lowest = others.map((order) =>
      sortTerm(literal(null, this.shape.types[order.column]!), { ...order, nullsFirst: true }),
    );
    return `CASE WHEN ${value} IS NOT NULL THEN create_sort_key(${[sortTerm(value, lead), ...lowest]}) END`;
  }

  /** A row's time in milliseconds, rounded down. */
  get millis(): string {
    const { time, types: columnTypes } = this.shape;
    if (time === undefined) return 'NULL::BIGINT';
    const name = column(time);
    if (!isTimestamp(columnTypes[time]!)) return `${name}::BIGINT`;
    return `epoch_ms(${name}) - (epoch_ms(epoch_ms(${name})) > ${name})::INTEGER`;
  }

  /** Whether a row's time is at most `bound`. It tests the bare column, so that the engine skips row groups. */
  notAfter(bound: number): string {
    const type = this.shape.types[this.shape.time!]!;
    const next = BigInt(Math.floor(bound)) + 1n;
    const limit = isTimestamp(type) ? literal(next * NANOS_PER_MILLI, type) : literal(next, types.bigint);
    return `${column(this.shape.time!)} < ${limit}`;
  }
}

const sortTerm = (value: string, { descending, nullsFirst }: Order): string =>
  `${value}, '${descending ? 'desc' : 'asc'} nulls ${nullsFirst ? 'first' : 'last'}'`;

function plainType(type: DataType): DataType {
  if (type.kind === 'INTERVAL_MILLIS') return types.bigint;
  return type.kind === 'INTERVAL_MONTHS' || type.kind === 'NULL' ? types.int : type;
}
