import { ALWAYS, allOf, type Predicate } from '../expr/predicate.ts';
import type { Source } from '../sql/ports.ts';
import { scanRowsOrChanges } from '../table/changes/incremental.ts';
import { readsVariantParts } from '../table/scan/variant-parts.ts';
import { definitionOptions } from '../table/schema/options.ts';
import { asQueried } from '../table/schema/vectors.ts';
import type { Table } from '../table/table.ts';
import { invalid, unsupported } from '../types/errors.ts';
import { pairLists } from './procedures/parameters.ts';
import { describedPartitions } from './procedures/partitions.ts';

/** The rows that the table's options choose. */
export function tableSource(table: Table): Source {
  return {
    fields: table.fields.map(asQueried),
    storedTypes: table.fields.map(({ type }) => type),
    withPart: readsVariantParts(table) ? (part) => tableSource(table.withPart(part)) : undefined,
    scan: async (work, { filter, ...read }) =>
      scanRowsOrChanges(work, table, { ...read, filter: allOf([filter, chosenPartitions(table)]) }),
    async search(work, request) {
      const { searchTable } = await import('../table/search/search.ts');
      return searchTable(work, table, request, chosenPartitions(table));
    },
  };
}

/** How many of the newest partitions the options choose, if they choose that way. */
export function newestPartitionCount(table: Table): number | undefined {
  const match = /^max_(two_)?pt\(\)$/i.exec(definitionOptions.scanPartitions.read(table.options)?.trim() ?? '');
  return match ? (match[1] ? 2 : 1) : undefined;
}

export function chosenPartitions(table: Table): Predicate {
  const { scanPartitions } = definitionOptions;
  const text = scanPartitions.read(table.options);
  // As in Flink, the newest partitions are chosen only for lookup joins.
  if (text === undefined || newestPartitionCount(table)) return ALWAYS;
  if (/max_(two_)?pt\(\)/i.test(text)) throw unsupported(`max_pt() for one column of '${scanPartitions.key}'`);
  const lists = pairLists.parse(text);
  if (!lists) throw invalid(`option '${scanPartitions.key}' must be ${pairLists.expected}, not '${text}'`);
  return describedPartitions(table, lists);
}
