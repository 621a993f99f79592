import type { TableSchema } from '../../format/schema.ts';
import { invalid } from '../../types/errors.ts';
import { type Options, optionTypes } from '../../types/options.ts';
import { clusteringOptions } from '../clustering/options.ts';
import { changelogOptions, compactionOptions, deletionVectorOptions } from '../compact/options.ts';
import { expiryOptions } from '../history/expire.ts';
import { startModeOf } from '../history/start-options.ts';
import { validateHistoryOptions } from '../history/validate.ts';
import { mergeOptions } from '../merge/options.ts';
import { definitionOptions } from '../schema/options.ts';
import { SUBJECT } from '../schema/rename-in-options.ts';
import { bucketOptions } from '../table.ts';
import { splitsColumns, trackingOptions } from '../tracking/options.ts';

/** Refuses options that contradict each other or the table's keys. The merge engines check their own. */
export function requireCompatibleOptions(schema: TableSchema): void {
  const { options } = schema;
  startModeOf(options);
  validateHistoryOptions(options, schema.partitionKeys);
  const ofKind = schema.primaryKeys.length > 0 ? keyTableProblem : appendTableProblem;
  const problem = retentionProblem(options) ?? strayColumnProblem(schema) ?? ofKind(schema);
  if (problem) throw invalid(problem);
}

const COLUMN_LISTS = [changelogOptions.ignoredFields.key, 'record-level.time-field', 'upsert-key'];

const isOn = (options: Options, key: string): boolean => options[key]?.toLowerCase() === 'true';

function retentionProblem(options: Options): string | undefined {
  const { retainMin, retainMax, changelogMin, changelogMax } = expiryOptions;
  const [least, most] = [retainMin.read(options), retainMax.read(options)];
  if (least > most) return `'${retainMin.key}' is ${least}, above '${retainMax.key}'; set it to ${most} or less`;
  const inverted = (changelogMin.read(options) ?? least) > (changelogMax.read(options) ?? most);
  return inverted ? `'${changelogMin.key}' must not be above '${changelogMax.key}'; set both` : undefined;
}

function strayColumnProblem({ options, fields }: TableSchema): string | undefined {
  const names = fields.map((field) => field.name);
  for (const [key, value] of Object.entries(options)) {
    const subject = key.startsWith('fields.') ? SUBJECT.exec(key)?.[2] : undefined;
    const list = subject ?? (COLUMN_LISTS.includes(key) ? value : '');
    const stray = names.includes(list)
      ? undefined
      : optionTypes.names.parse(list).find((name) => !names.includes(name));
    if (stray !== undefined) {
      return `the option '${key}' names '${stray}', which the table would not have; change or RESET the option`;
    }
  }
  return undefined;
}

function appendTableProblem({ options }: TableSchema): string | undefined {
  const unbucketed = bucketOptions.bucket.read(options) === -1;
  if (definitionOptions.writeMode.read(options) === 'change-log') {
    return "'write-mode' = 'change-log' needs a primary key: add one, or set 'append-only'";
  }
  if (changelogOptions.producer.read(options) !== 'none') {
    return "'changelog-producer' needs a primary key: add one, or drop the option";
  }
  if (isOn(options, 'streaming-read-overwrite')) {
    return "'streaming-read-overwrite' needs a primary key; an append table takes 'streaming-read-append-overwrite'";
  }
  if (unbucketed && compactionOptions.fullEveryCommits.isSet(options)) {
    return "'full-compaction.delta-commits' needs a primary key or buckets: set 'bucket', or drop the option";
  }
  if (!unbucketed && isOn(options, 'row-tracking.enabled')) return "'row-tracking.enabled' needs 'bucket' = '-1'";
  if (isOn(options, 'data-evolution.enabled') && !isOn(options, 'row-tracking.enabled')) {
    return "'data-evolution.enabled' needs 'row-tracking.enabled' = 'true'";
  }
  if (splitsColumns({ options }) && clusteringOptions.columns.isSet(options)) {
    return "with 'data-evolution.enabled' rows stay in the order of their ids, so they cannot be clustered";
  }
  if (trackingOptions.vectorFormat.isSet(options) && !splitsColumns({ options })) {
    return "'vector.file.format' needs 'data-evolution.enabled' = 'true'";
  }
  return undefined;
}

function keyTableProblem({ options }: TableSchema): string | undefined {
  const producer = changelogOptions.producer.read(options);
  if (definitionOptions.writeMode.read(options) === 'append-only') {
    return "'write-mode' = 'append-only' allows no primary key: drop the key, or set 'change-log'";
  }
  if (mergeOptions.engine.read(options) === 'first-row') {
    if (producer !== 'none' && producer !== 'lookup')
      return "a first-row table takes 'changelog-producer' = 'none' or 'lookup'";
    if (deletionVectorOptions.enabled.read(options))
      return "a first-row table replaces no rows; drop 'deletion-vectors.enabled'";
  }
  if (deletionVectorOptions.enabled.read(options) && producer === 'full-compaction') {
    return "deletion vectors do not go with 'changelog-producer' = 'full-compaction'; set 'lookup' instead";
  }
  if (isOn(options, 'streaming-read-overwrite') && (producer === 'lookup' || producer === 'full-compaction')) {
    return `'streaming-read-overwrite' would repeat changes under 'changelog-producer' = '${producer}'; drop one of them`;
  }
  const forAppendTables = ['row-tracking.enabled', 'data-evolution.enabled', 'clustering.incremental'];
  const misplaced = options['upsert-key'] ? 'upsert-key' : forAppendTables.find((key) => isOn(options, key));
  return misplaced && `'${misplaced}' is for tables without a primary key; drop one of them`;
}
