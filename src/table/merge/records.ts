// SQL about the records that every engine merges.
import { column } from '../../engine/relation.ts';
import { bitsOf } from '../../expr/numbers.ts';
import { type DataType, isInteger, isNested, typeName } from '../../types/data-type.ts';
import { RowKind } from '../../types/datum.ts';
import { invalid } from '../../types/errors.ts';
import { didYouMean } from '../../types/suggest.ts';
import type { MergeTable } from './merge-engine.ts';
import { mergeOptions } from './options.ts';

export const RETRACTS = `kind IN (${RowKind.updateBefore}, ${RowKind.delete})`;
export const DELETES = `kind = ${RowKind.delete}`;

/** The value where the condition holds, else NULL. No condition always holds. */
export function where(condition: string | undefined, value: string): string {
  return condition === undefined ? value : `CASE WHEN ${condition} THEN ${value} END`;
}

export function allOf(...conditions: (string | undefined)[]): string | undefined {
  const present = conditions.filter((condition) => condition !== undefined);
  return present.length === 0 ? undefined : `(${present.join(' AND ')})`;
}

export function rising(...lists: (readonly number[])[]): number[] {
  return [...new Set(lists.flat())].sort((left, right) => left - right);
}

/** The fields that identify a row across partitions. */
export function groupingFields(table: MergeTable): number[] {
  return rising(table.primaryKey, table.partitionKey);
}

/** The fields that merging combines. */
export function valueFields(table: MergeTable): number[] {
  const keys = groupingFields(table);
  return [...table.fields.keys()].filter((i) => !keys.includes(i));
}

/** The position of the column that the option `key` names. */
export function fieldNamed(table: MergeTable, name: string, key: string): number {
  const names = table.fields.map((field) => field.name);
  if (names.includes(name)) return names.indexOf(name);
  throw invalid(`option '${key}' names '${name}', which is not a column of ${table.name}${didYouMean(name, names)}`);
}

/** The positions of columns that the option `key` orders rows by. */
export function orderingFields(table: MergeTable, names: readonly string[], key: string): number[] {
  return names.map((name, i) => {
    const position = fieldNamed(table, name, key);
    const { type } = table.fields[position]!;
    if (names.indexOf(name) < i) throw invalid(`option '${key}' names '${name}' twice`);
    if ((isNested(type) && type.kind !== 'ARRAY') || type.kind === 'VARIANT') {
      throw invalid(`option '${key}' names '${name}', but values of ${typeName(type)} have no order`);
    }
    return position;
  });
}

export function sequenceFields(table: MergeTable): number[] {
  return orderingFields(table, mergeOptions.sequenceFields.read(table.options), mergeOptions.sequenceFields.key);
}

export interface OrderTerm {
  readonly sql: string;
  readonly type: DataType;
  readonly descending?: boolean;
}

export function sequenceTerms(table: MergeTable): OrderTerm[] {
  const descending = mergeOptions.sequenceOrder.read(table.options) === 'descending';
  return sequenceFields(table).map((i) => ({ sql: column(i), type: table.fields[i]!.type, descending }));
}

/** One value that orders records by `terms`, NULL first, and then by sequence number. */
export function orderKey(terms: readonly OrderTerm[], seq = 'seq'): string {
  const [first] = terms;
  if (!first) return seq;
  // Aggregates compare a number in place, and must copy a sort key.
  if (terms.length === 1 && !first.descending && isInteger(first.type)) {
    const belowAll = -(2n ** BigInt(bitsOf(first.type) - 1)) - 1n;
    return `(coalesce(CAST(${first.sql} AS HUGEINT), ${belowAll}) * ${2n ** 63n} + ${seq})`;
  }
  const parts = terms.map((term) => `${term.sql}, '${term.descending ? 'DESC' : 'ASC'} NULLS FIRST'`);
  return `create_sort_key(${parts.join(', ')}, ${seq}, 'ASC NULLS FIRST')`;
}
