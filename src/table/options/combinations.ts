import type { TableSchema } from '../../format/schema.ts';
import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';
import { changelogOptions, compactionOptions, deletionVectorOptions } from '../compact/options.ts';
import { startModeOf } from '../history/start-options.ts';
import { validateHistoryOptions } from '../history/validate.ts';
import { definitionOptions } from '../schema/options.ts';
import { bucketOptions } from '../table.ts';
import { writeOptions } from '../write/options.ts';

/** A table may be declared with any format that Paimon has; reading and writing refuse those that Lochan lacks. */
const PAIMON_FORMATS = ['parquet', 'orc', 'avro', 'csv', 'json', 'lance', 'mosaic', 'vortex', 'row'];

/** Refuses options that contradict each other or the table's keys. The merge engines check their own. */
export function requireCompatibleOptions(schema: TableSchema): void {
  const { options } = schema;
  const format = writeOptions.format.read(options);
  if (!PAIMON_FORMATS.includes(format.toLowerCase())) {
    throw invalid(`unknown 'file.format' '${format}'${didYouMean(format, PAIMON_FORMATS) || "; use 'parquet'"}`);
  }
  startModeOf(options);
  validateHistoryOptions(options, schema.partitionKeys);
  const problem = (schema.primaryKeys.length > 0 ? keyTableProblem : appendTableProblem)(schema);
  if (problem) throw invalid(problem);
}

const isOn = (options: Options, key: string): boolean => options[key]?.toLowerCase() === 'true';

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
  return undefined;
}

function keyTableProblem({ options, fields }: TableSchema): string | undefined {
  const producer = changelogOptions.producer.read(options);
  if (definitionOptions.writeMode.read(options) === 'append-only') {
    return "'write-mode' = 'append-only' allows no primary key: drop the key, or set 'change-log'";
  }
  if (deletionVectorOptions.enabled.read(options) && producer === 'full-compaction') {
    return "deletion vectors do not go with 'changelog-producer' = 'full-compaction'; set 'lookup' instead";
  }
  if (isOn(options, 'streaming-read-overwrite') && (producer === 'lookup' || producer === 'full-compaction')) {
    return `'streaming-read-overwrite' would repeat changes under 'changelog-producer' = '${producer}'; drop one of them`;
  }
  const forAppendTables = ['row-tracking.enabled', 'data-evolution.enabled', 'clustering.incremental'];
  const misplaced = options['upsert-key'] ? 'upsert-key' : forAppendTables.find((key) => isOn(options, key));
  if (misplaced) return `'${misplaced}' is for tables without a primary key; drop one of them`;
  const names = fields.map((field) => field.name);
  const stray = changelogOptions.ignoredFields.read(options).find((name) => !names.includes(name));
  return (
    stray && `'${changelogOptions.ignoredFields.key}' names '${stray}', which is no column${didYouMean(stray, names)}`
  );
}
