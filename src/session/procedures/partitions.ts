import { castDatum } from '../../expr/cast-datum.ts';
import { allOf, anyOf, holds, type Predicate } from '../../expr/predicate.ts';
import { partitionNameOptions } from '../../format/partition-path.ts';
import type { Table } from '../../table/table.ts';
import { isText, types } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';

/** The partitions that any of the lists of `column=value` describes. A list may leave columns out. */
export function describedPartitions(table: Table, lists: readonly Options[]): Predicate {
  return anyOf(lists.map((list) => allOf(Object.entries(list).map(([name, text]) => condition(table, name, text)))));
}

function condition(table: Table, name: string, text: string): Predicate {
  const { partitionKeys } = table.schema;
  const position = table.partitionKey[partitionKeys.indexOf(name)];
  if (position === undefined) {
    throw invalid(`'${name}' is no partition column of table ${table.name}${didYouMean(name, partitionKeys)}`);
  }
  if (text === partitionNameOptions.defaultName.read(table.options)) return holds(position, null);
  const { type } = table.fields[position]!;
  // A cast would cut text to the column's length, and so name another partition.
  return holds(position, isText(type) ? text : castDatum(text, types.string, type, { timeZone: 'UTC' }));
}
