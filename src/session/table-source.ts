import { ALWAYS, allOf, type Predicate } from '../expr/predicate.ts';
import type { Source } from '../sql/ports.ts';
import { startModeOf } from '../table/history/start-options.ts';
import { liveBuckets } from '../table/log/live-files.ts';
import type { Partition } from '../table/log/partition.ts';
import { scanTable } from '../table/scan/scan.ts';
import { definitionOptions } from '../table/schema/options.ts';
import type { Table } from '../table/table.ts';
import { invalid } from '../types/errors.ts';
import { pairLists } from './procedures/parameters.ts';
import { describedPartitions } from './procedures/partitions.ts';

/** The rows that the table's options choose. */
export function tableSource(table: Table): Source {
  return {
    fields: table.fields,
    async scan(work, { columns, filter }) {
      const request = { columns, filter: allOf([filter, chosenPartitions(table)]) };
      if (startModeOf(table.options) !== 'incremental') return scanTable(work, table, request);
      return (await import('../table/changes/incremental.ts')).scanIncremental(work, table, request);
    },
  };
}

function chosenPartitions(table: Table): Predicate {
  const { scanPartitions } = definitionOptions;
  const text = scanPartitions.read(table.options);
  // As in Flink, the newest partitions are chosen only for lookup joins.
  if (text === undefined || /^max_(two_)?pt\(\)$/i.test(text)) return ALWAYS;
  const lists = pairLists.parse(text);
  if (!lists) throw invalid(`option '${scanPartitions.key}' must be ${pairLists.expected}, not '${text}'`);
  return describedPartitions(table, lists);
}

/** The matching partitions that have a file in the newest snapshot. */
export async function livePartitions(table: Table, filter: Predicate): Promise<Partition[]> {
  const buckets = await liveBuckets(table, await table.snapshots.latest(), filter);
  const holding = buckets.filter(({ files }) => files.length > 0);
  return [...new Map(holding.map(({ partition }) => [partition.key, partition])).values()];
}
