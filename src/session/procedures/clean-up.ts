import { expireSnapshots, expiryOptions } from '../../table/history/expire.ts';
import { forgetMissingFiles } from '../../table/history/missing-files.ts';
import { type Orphan, removeOrphans } from '../../table/history/orphans.ts';
import { expirePartitions, partitionExpiryOptions } from '../../table/history/partition-expiry.ts';
import { partitionTimeOptions, valueTexts } from '../../table/history/partition-time.ts';
import { purgeFiles } from '../../table/history/purge.ts';
import { overrideOptions } from '../../table/options/changes.ts';
import { types } from '../../types/data-type.ts';
import type { Option } from '../../types/options.ts';
import {
  boolean,
  choice,
  count,
  duration,
  OPTIONS,
  optional,
  PARALLELISM,
  required,
  TABLE,
  tableName,
  text,
  time,
} from './parameters.ts';
import { type Procedure, procedure } from './procedure.ts';

const DRY_RUN = optional(boolean, 'Only reports what it would do.');

const inPlaceOf = ({ key }: Option<unknown>): string => `In place of the table's \`${key}\`.`;

export const cleanUpProcedures: readonly Procedure[] = [
  procedure({
    name: 'expire_snapshots',
    description: 'Deletes old snapshots and the files that nothing else needs. It answers with their number.',
    parameters: {
      table: TABLE,
      retain_max: optional(count(1), inPlaceOf(expiryOptions.retainMax)),
      retain_min: optional(count(1), inPlaceOf(expiryOptions.retainMin)),
      older_than: optional(time, 'Snapshots from before this time may expire.'),
      max_deletes: optional(count(1), inPlaceOf(expiryOptions.limit)),
      options: OPTIONS,
    },
    async run(args) {
      const expired = await expireSnapshots(overrideOptions(args.table, args.options ?? {}), {
        retainMax: args.retain_max,
        retainMin: args.retain_min,
        olderThanMillis: args.older_than,
        maxDeletes: args.max_deletes,
      });
      return [[String(expired)]];
    },
  }),
  procedure({
    name: 'expire_partitions',
    description: 'Drops the partitions that are past an age, and lists them.',
    parameters: {
      table: TABLE,
      expiration_time: optional(duration, inPlaceOf(partitionExpiryOptions.time)),
      timestamp_formatter: optional(text, inPlaceOf(partitionTimeOptions.formatter)),
      timestamp_pattern: optional(text, inPlaceOf(partitionTimeOptions.pattern)),
      expire_strategy: optional(choice('values-time', 'update-time'), inPlaceOf(partitionExpiryOptions.strategy)),
      max_expires: optional(count(0), inPlaceOf(partitionExpiryOptions.maxCount)),
      options: OPTIONS,
    },
    result: [{ name: 'expired_partitions', type: types.string }],
    async run(args) {
      const overrides = Object.entries({
        [partitionExpiryOptions.time.key]: args.expiration_time && Math.ceil(args.expiration_time),
        [partitionTimeOptions.formatter.key]: args.timestamp_formatter,
        [partitionTimeOptions.pattern.key]: args.timestamp_pattern,
        [partitionExpiryOptions.strategy.key]: args.expire_strategy,
        [partitionExpiryOptions.maxCount.key]: args.max_expires,
      }).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]]));
      const table = overrideOptions(args.table, { ...args.options, ...Object.fromEntries(overrides) });
      const expired = (await expirePartitions(table)).map((partition) =>
        valueTexts(table, partition).map((value, i) => `${table.schema.partitionKeys[i]}=${value}`),
      );
      return expired.length === 0 ? [['No expired partitions.']] : expired.map((pairs) => [pairs.join(', ')]);
    },
  }),
  procedure({
    name: 'remove_orphan_files',
    description:
      'Deletes the files that no snapshot, tag or branch needs. It answers with their number, then their bytes.',
    parameters: {
      table: required(tableName, "`'database.table'`, or `'database.*'`."),
      older_than: optional(time, 'Younger files stay, as they may be about to be committed. By default a day ago.'),
      dry_run: DRY_RUN,
      parallelism: PARALLELISM,
      mode: optional(choice('distributed', 'local'), PARALLELISM.description),
    },
    async run({ table: { database, name }, older_than, dry_run }, context) {
      let orphans: Orphan[] = [];
      for (const each of name === '*' ? await context.tables(database) : [name]) {
        const table = await context.table(database, each);
        orphans = orphans.concat(await removeOrphans(table, { olderThan: older_than, dryRun: dry_run }));
      }
      return [[String(orphans.length)], [String(orphans.reduce((sum, { size }) => sum + size, 0))]];
    },
  }),
  procedure({
    name: 'remove_unexisting_files',
    description: 'Takes data files that have been lost out of the table, with their rows, and lists them.',
    parameters: { table: TABLE, dry_run: DRY_RUN, parallelism: PARALLELISM },
    run: async ({ table, dry_run = false }, { work }) =>
      (await forgetMissingFiles(work, table, dry_run)).map((path) => [path]),
  }),
  procedure({
    name: 'purge_files',
    description:
      'Empties a table for good: its rows, snapshots, tags, branches and consumers go, and its schemas stay.',
    parameters: { table: TABLE },
    run: ({ table }) => purgeFiles(table),
  }),
];
