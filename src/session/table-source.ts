import { ALWAYS, allOf, type Predicate } from '../expr/predicate.ts';
import type { Source } from '../sql/ports.ts';
import type { Newest } from '../table/changes/dimension.ts';
import { scanRowsOrChanges } from '../table/changes/incremental.ts';
import { readsVariantParts } from '../table/scan/variant-parts.ts';
import { definitionOptions } from '../table/schema/options.ts';
import { asQueried } from '../table/schema/vectors.ts';
import type { Table } from '../table/table.ts';
import { invalid } from '../types/errors.ts';
import { parsePairs } from '../types/options.ts';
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

const NEWEST = /max_(two_)?pt\(\)/i;

/** Undefined unless the options choose partitions by `max_pt()` or `max_two_pt()`. */
export function newestChosen({ name, options, schema: { partitionKeys } }: Table): Newest | undefined {
  const { scanPartitions } = definitionOptions;
  const text = scanPartitions.read(options)?.trim() ?? '';
  const [call, two] = NEWEST.exec(text) ?? [];
  if (call === undefined) return undefined;
  if (partitionKeys.length === 0)
    throw invalid(`table ${name} has no partitions, so a lookup join cannot choose its newest`);
  if (call === text) return { count: two ? 2 : 1, depth: partitionKeys.length };
  const pairs = Object.entries(parsePairs(text) ?? {});
  const leading = partitionKeys.slice(0, pairs.length);
  if (
    pairs.length > 0 &&
    pairs.every(([column, value]) => leading.includes(column) && value.toLowerCase() === 'max_pt()')
  )
    return { count: 1, depth: pairs.length };
  throw invalid(
    `option '${scanPartitions.key}' takes max_pt() for the first partition columns and nothing beside, as in '${partitionKeys[0]}=max_pt()', not '${text}'`,
  );
}

export function chosenPartitions(table: Table): Predicate {
  const { scanPartitions } = definitionOptions;
  const text = scanPartitions.read(table.options);
  // As in Flink, the newest partitions are chosen only for lookup joins.
  if (text === undefined || NEWEST.test(text)) return ALWAYS;
  const lists = pairLists.parse(text);
  if (!lists) throw invalid(`option '${scanPartitions.key}' must be ${pairLists.expected}, not '${text}'`);
  return describedPartitions(table, lists);
}
