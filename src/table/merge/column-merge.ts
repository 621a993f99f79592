// The query of the engines that merge each column on its own: one hash aggregation, with a window or a join before
// it only where a late value or a removed row demands one.
import { column } from '../../engine/relation.ts';
import { quoteText, raise } from '../../engine/sql-text.ts';
import { lambda } from '../../expr/share.ts';
import { RowKind } from '../../types/datum.ts';
import type { Fold } from './fold.ts';
import type { MergeTable, RecordFacts } from './merge-engine.ts';
import { allOf, DELETES, groupingFields, orderKey, RETRACTS, sequenceTerms, where } from './records.ts';
import type { Refusal } from './rules.ts';

/** The sequence fields of a sequence group. */
export type Sequence = readonly number[];

export interface ColumnRule {
  readonly fold: Fold;
  readonly ignoresRetractions: boolean;
  readonly sequence?: Sequence | undefined;
  /** The fold sees records in the order of `sequence`, so that the highest wins. Otherwise it sees all as they merge. */
  readonly followsSequence?: boolean;
}

export interface ColumnRules {
  rule(position: number): ColumnRule;
  /** A -D removes the whole row: always, or if it is not behind in one of these sequence groups. */
  readonly removal: 'always' | readonly Sequence[];
  /** A key that has only retractions stays deleted. */
  readonly needsAddition: boolean;
  refusals(fields: readonly number[]): Refusal[];
}

/** From this many records on, sorting them costs more than a reproducible last digit is worth. */
const MANY_RECORDS = 200_000;

export const areMany = ({ count = 0 }: RecordFacts): boolean => count >= MANY_RECORDS;

export const anyPresent = (values: readonly string[]): string =>
  `(${values.map((value) => `${value} IS NOT NULL`).join(' OR ')})`;

export function mergeColumns(
  table: MergeTable,
  rules: ColumnRules,
  records: string,
  fields: readonly number[],
  known: RecordFacts,
): string {
  return new ColumnMerge(table, rules, known).sql(records, fields);
}

class ColumnMerge {
  private readonly keys: string;
  private readonly retractions: boolean;
  private readonly removes: boolean;
  /** The sequence groups whose late records some fold must tell apart, by their column's name. */
  private readonly timed = new Map<string, Sequence>();

  constructor(
    private readonly table: MergeTable,
    private readonly rules: ColumnRules,
    private readonly known: RecordFacts,
  ) {
    this.keys = groupingFields(table).map(column).join(', ');
    this.retractions = known.retractions !== false;
    this.removes = this.retractions && (rules.removal === 'always' || rules.removal.length > 0);
  }

  sql(records: string, fields: readonly number[]): string {
    const keys = groupingFields(this.table);
    const values = fields.map((i) => `${keys.includes(i) ? column(i) : this.merged(i)} AS ${column(i)}`);
    const seq = sequenceTerms(this.table).length === 0 ? 'max(seq)' : 'arg_max(seq, arrival)';
    const ordered = `SELECT *, ${orderKey(sequenceTerms(this.table))} AS arrival FROM (${records})`;
    const source = this.withLateness(this.removes ? this.withRemoval(ordered) : ordered);
    return `SELECT ${values.join(', ')}, ${seq} AS seq, CAST(${this.kind(fields)} AS TINYINT) AS kind
      FROM (${source}) GROUP BY ${this.keys}`;
  }

  private merged(position: number): string {
    const { fold, ignoresRetractions, sequence, followsSequence } = this.rules.rule(position);
    const raw = column(position);
    const retracts = this.retractions && !ignoresRetractions && fold.canRetract ? this.retracts() : undefined;
    const inGroup = sequence && anyPresent(sequence.map((i) => this.value(i)));
    const required = !this.table.fields[position]!.type.nullable;
    const restarts = this.removes && required ? 'arrival = removal' : undefined;
    const counts = followsSequence
      ? undefined
      : allOf(
          this.survives(position),
          inGroup && restarts ? `(${inGroup} OR ${restarts})` : inGroup,
          this.retractions && !retracts ? `NOT ${this.retracts()}` : undefined,
        );
    const timing = sequence && !followsSequence && !fold.commutes ? this.timing(sequence) : undefined;
    const order = sequence && followsSequence ? this.groupOrder(sequence, (i) => this.value(i)) : (timing ?? 'arrival');
    let result = fold.sql({
      value: followsSequence ? this.value(position) : where(counts, raw),
      order: where(counts, order),
      arrival: where(counts, 'arrival'),
      retracts,
      late: timing && `(${timing} < 0)`,
      work: this.known.work,
      many: areMany(this.known),
    });
    if (required && (this.retractions || sequence)) {
      const restarted = restarts ? [`any_value(${where(restarts, raw)})`] : [];
      result = `coalesce(${[result, ...restarted, `arg_max(${raw}, arrival)`].join(', ')})`;
    }
    // A key's only record passes through. Most folds give that anyway, so only the others' values are kept aside.
    const exceptions = [...(this.retractions ? [RETRACTS] : []), ...(inGroup ? [`NOT ${inGroup}`] : [])];
    if (fold.altersOne) return `CASE WHEN count(*) = 1 THEN any_value(${raw}) ELSE ${result} END`;
    if (exceptions.length === 0) return result;
    return `coalesce(${where('count(*) = 1', `any_value(${where(exceptions.join(' OR '), raw)})`)}, ${result})`;
  }

  private kind(fields: readonly number[]): string {
    const cases = ['WHEN count(*) = 1 THEN max(kind)'];
    if (this.retractions) {
      for (const { when, message } of this.rules.refusals(fields)) {
        cases.push(`WHEN bool_or(${when}) THEN ${raise(quoteText(message))}`);
      }
      if (this.removes) cases.push(`WHEN max(arrival) = max(removal) THEN ${RowKind.delete}`);
      if (this.rules.needsAddition) cases.push(`WHEN bool_and(${RETRACTS}) THEN ${RowKind.delete}`);
    }
    return `CASE ${cases.join(' ')} ELSE ${RowKind.insert} END`;
  }

  /** The -D that removes a row starts the next one, with its values for the NOT NULL columns. */
  private retracts(): string {
    return this.removes ? `(${RETRACTS} AND arrival IS DISTINCT FROM removal)` : `(${RETRACTS})`;
  }

  private survives(position: number): string | undefined {
    if (!this.removes) return undefined;
    return `(removal IS NULL OR arrival ${this.table.fields[position]!.type.nullable ? '>' : '>='} removal)`;
  }

  private value(position: number): string {
    return where(this.survives(position), column(position));
  }

  /** Orders records by a sequence group and then by arrival; NULL if the record leaves the group out. */
  private groupOrder(sequence: Sequence, value: (position: number) => string): string {
    const terms = sequence.map((i) => ({ sql: value(i), type: this.table.fields[i]!.type }));
    return where(anyPresent(terms.map((term) => term.sql)), orderKey([...terms, ...sequenceTerms(this.table)]));
  }

  /** The name of a column that numbers a key's records as they merge, and is negative for the late ones. */
  private timing(sequence: Sequence): string {
    const name = `timing${sequence.join('_')}`;
    this.timed.set(name, sequence);
    return name;
  }

  private withLateness(records: string): string {
    if (this.timed.size === 0) return records;
    const timings = [...this.timed].map(([name, sequence]) => {
      const order = this.groupOrder(sequence, (i) => this.value(i));
      return `row_number() OVER merging * CASE WHEN ${order} < max(${order}) OVER merging THEN -1 ELSE 1 END AS ${name}`;
    });
    return `SELECT *, ${timings.join(', ')} FROM (${records})
      WINDOW merging AS (PARTITION BY ${this.keys} ORDER BY arrival ROWS UNBOUNDED PRECEDING)`;
  }

  /** Adds `removal`: the arrival of the last record that removes its key's row, or NULL. */
  private withRemoval(records: string): string {
    const { removal } = this.rules;
    const sameKey = groupingFields(this.table)
      .map((i) => `r.${column(i)} IS NOT DISTINCT FROM d.${column(i)}`)
      .join(' AND ');
    const deletes = `SELECT * FROM arrivals WHERE ${DELETES}`;
    const removals =
      removal === 'always'
        ? `SELECT ${this.keys}, max(arrival) AS removal FROM (${deletes}) GROUP BY ALL`
        : `SELECT ${this.keys}, ${this.lastRemoval(removal)} AS removal
          FROM arrivals r SEMI JOIN (${deletes}) d ON ${sameKey} GROUP BY ${this.keys}`;
    return `WITH arrivals AS MATERIALIZED (${records})
      SELECT r.*, d.removal FROM arrivals r LEFT JOIN (${removals}) d ON ${sameKey}`;
  }

  /** Whether a -D is behind depends on the removals before it, so a key's records are replayed. */
  private lastRemoval(sequences: readonly Sequence[]): string {
    const restart = (i: number): string => where(this.table.fields[i]!.type.nullable ? 'false' : undefined, column(i));
    const groups = sequences.map(
      (sequence, i) =>
        `reached${i}: ${this.groupOrder(sequence, column)}, restart${i}: ${this.groupOrder(sequence, restart)}`,
    );
    const step = lambda(2, (state, next) => {
      const current = sequences.map(
        (_, i) => `coalesce(${next}.reached${i} >= ${state}.reached${i}, ${next}.reached${i} IS NOT NULL)`,
      );
      const restarted = sequences.map((_, i) => `reached${i} := ${next}.restart${i}`);
      const advanced = sequences.map((_, i) => `reached${i} := greatest(${state}.reached${i}, ${next}.reached${i})`);
      return `CASE WHEN ${next}.deletion IS NOT NULL AND (${current.join(' OR ')})
        THEN struct_update(${next}, ${restarted.join(', ')})
        ELSE struct_update(${state}, ${advanced.join(', ')}) END`;
    });
    const entry = `{deletion: ${where(DELETES, 'arrival')}, ${groups.join(', ')}}`;
    const blank = `{deletion: NULL, ${sequences.map((_, i) => `reached${i}: NULL, restart${i}: NULL`).join(', ')}}`;
    return `list_reduce(list_prepend(${blank}, list(${entry} ORDER BY arrival)), ${step}).deletion`;
  }
}
