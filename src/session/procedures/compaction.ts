import { ALWAYS, allOf, anyOf, type Predicate } from '../../expr/predicate.ts';
import { type Clustering, clusteringBy, STRATEGIES, type Strategy } from '../../table/clustering/options.ts';
import { compactManifests } from '../../table/commit/commit.ts';
import { compactTable } from '../../table/compact/compact.ts';
import { rescaleTable } from '../../table/compact/rescale.ts';
import { sortTable } from '../../table/compact/sort.ts';
import { summarisePartitions } from '../../table/history/partition-summary.ts';
import { wallClockAt } from '../../table/history/wall-clock.ts';
import { partitionOf, partitionPredicate } from '../../table/log/partition.ts';
import { overrideOptions } from '../../table/options/changes.ts';
import type { Table } from '../../table/table.ts';
import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import {
  boolean,
  choice,
  count,
  duration,
  names,
  OPTIONS,
  optional,
  PARALLELISM,
  pairLists,
  pairs,
  pattern,
  required,
  TABLE,
  text,
} from './parameters.ts';
import { describedPartitions } from './partitions.ts';
import { type Procedure, type ProcedureContext, procedure } from './procedure.ts';

const SCHEDULING = {
  partition_idle_time: optional(duration, 'Only partitions without a new file for this long.'),
  compact_strategy: optional(
    choice('full', 'minor'),
    '`full`, the default, leaves one sorted run in each bucket; `minor` does what a write would.',
  ),
};

async function idlePartitions(table: Table, idleTime: number | undefined): Promise<Predicate> {
  if (idleTime === undefined) return ALWAYS;
  const limit = wallClockAt(table.context.environment.now()) - idleTime;
  const summaries = await summarisePartitions(table, await table.snapshots.latest());
  const idle = summaries.filter(({ lastCreation = limit }) => lastCreation <= limit);
  return anyOf(idle.map(({ partition }) => partitionPredicate(table, partition)));
}

async function partitionsWhere(
  table: Table,
  condition: string | undefined,
  context: ProcedureContext,
): Promise<Predicate> {
  if (condition === undefined) return ALWAYS;
  if (table.partitionKey.length === 0) throw invalid(`where picks partitions, and table ${table.name} has none`);
  const fields = table.partitionKey.map((position) => table.fields[position]!);
  const summaries = await summarisePartitions(table, await table.snapshots.latest());
  const rows = summaries.map(({ partition }) => partition.values);
  const kept = await context.select(fields, rows, condition);
  return anyOf(kept.map((values) => partitionPredicate(table, partitionOf(table, values))));
}

function requestedClustering(
  table: Table,
  strategy: Strategy | 'none' | undefined,
  columns: readonly string[] = [],
): Clustering | undefined {
  if (strategy === 'none' || (strategy === undefined && columns.length === 0)) return undefined;
  if (strategy === undefined || columns.length === 0) throw invalid('sorting needs both order_strategy and order_by');
  return clusteringBy(table.fields, columns, strategy, 'order_by');
}

async function matchingTables(
  args: Record<`${'including' | 'excluding'}_tables` | 'including_databases', RegExp | undefined> & {
    table_options: Options | undefined;
  },
  context: ProcedureContext,
): Promise<Table[]> {
  const tables: Table[] = [];
  for (const database of await context.databases()) {
    if (args.including_databases?.test(database) === false) continue;
    for (const name of await context.tables(database)) {
      const fullName = `${database}.${name}`;
      if (args.including_tables?.test(fullName) === false || args.excluding_tables?.test(fullName)) continue;
      tables.push(overrideOptions(await context.table(database, name), args.table_options ?? {}));
    }
  }
  if (tables.length === 0) throw invalid("no table matches; the patterns for tables are matched with 'database.table'");
  return tables;
}

export const compactionProcedures: readonly Procedure[] = [
  procedure({
    name: 'compact',
    description: "Merges a table's files, which drops replaced and deleted records and changes no answer.",
    parameters: {
      table: TABLE,
      partitions: optional(pairLists, "As in `'day=mon,shop=1;day=tue'`; by default all."),
      order_strategy: optional(choice(...STRATEGIES, 'none'), '[Sorts](../store/clustering.md) the rows in this way.'),
      order_by: optional(names, "The columns to sort by, as in `'x,y'`."),
      options: OPTIONS,
      where: optional(text, "A condition on the partition columns, as in `'day > 20250101'`."),
      ...SCHEDULING,
    },
    targets: async ({ table, options }) => [overrideOptions(table, options ?? {})],
    async run(args, context) {
      const table = overrideOptions(args.table, args.options ?? {});
      const clustering = requestedClustering(table, args.order_strategy, args.order_by);
      const partitions = allOf([
        args.partitions ? describedPartitions(table, args.partitions) : ALWAYS,
        await partitionsWhere(table, args.where, context),
        await idlePartitions(table, args.partition_idle_time),
      ]);
      if (clustering) await sortTable(context.work, table, clustering, partitions);
      else await compactTable(context.work, table, { partitions, strategy: args.compact_strategy ?? 'full' });
    },
  }),
  procedure({
    name: 'compact_chain_table',
    description: "Stores a [chain table](../store/chain-tables.md)'s merged partition in its snapshot branch.",
    parameters: {
      table: TABLE,
      partition: required(pairs, "As in `'region=eu,day=20250811'`. Columns that it leaves out may have any value."),
      overwrite: optional(boolean, 'Merges anew a partition that the snapshot branch has already.'),
    },
    async run({ table, partition, overwrite = false }, { work }) {
      const values = Object.values(partition);
      if (values.length === 0 || values.some((value) => value.includes(';')))
        throw invalid("sys.compact_chain_table takes one partition, as in 'day=20250811'");
      const { compactChain } = await import('../../table/chain/compact.ts');
      // Paimon's manual puts the values in double quotes.
      const unquoted = Object.entries(partition).map(([name, value]) => [name, value.replace(/^"(.*)"$/, '$1')]);
      const count = await compactChain(
        work,
        table,
        describedPartitions(table, [Object.fromEntries(unquoted)]),
        overwrite,
      );
      return [[count > 0 ? 'Success' : 'No partition to compact.']];
    },
  }),
  procedure({
    name: 'compact_database',
    description: 'Compacts many tables, one after another.',
    parameters: {
      including_databases: optional(pattern, 'A regular expression; by default all.'),
      mode: optional(choice('divided', 'combined'), "Accepted for Flink's sake; it has no effect."),
      including_tables: optional(pattern, 'A regular expression for `database.table`; by default all.'),
      excluding_tables: optional(pattern, 'A regular expression for the tables to leave out.'),
      table_options: OPTIONS,
      ...SCHEDULING,
    },
    targets: matchingTables,
    async run(args, context) {
      for (const table of await matchingTables(args, context)) {
        const partitions = await idlePartitions(table, args.partition_idle_time);
        await compactTable(context.work, table, { partitions, strategy: args.compact_strategy ?? 'full' });
      }
    },
  }),
  procedure({
    name: 'compact_manifest',
    description: 'Rewrites the manifests so that they list only live files.',
    parameters: { table: TABLE, options: OPTIONS },
    async run({ table, options }) {
      await compactManifests(overrideOptions(table, options ?? {}));
      return [['success']];
    },
  }),
  procedure({
    name: 'rescale',
    description: 'Rewrites a table, or one partition, with another number of buckets.',
    parameters: {
      table: TABLE,
      bucket_num: optional(count(1), "By default the table's `bucket` option."),
      partition: optional(pairs, "As in `'day=mon,shop=1'`; by default all."),
      scan_parallelism: PARALLELISM,
      sink_parallelism: PARALLELISM,
    },
    async run({ table, bucket_num = table.bucketCount, partition }, { work }) {
      const partitions = partition && describedPartitions(table, [partition]);
      await rescaleTable(work, table, { buckets: bucket_num, ...(partitions && { partitions }) });
    },
  }),
];
