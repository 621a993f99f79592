// What is sound today, but costs speed or space, or invites a loss.

import { LochanError } from '../../types/errors.ts';
import { quoteString } from '../../types/scalar-text.ts';
import { MILLIS_PER_DAY } from '../../types/temporal.ts';
import { changelogOptions, compactionOptions, hidesLevel0 } from '../compact/options.ts';
import { JOB_PREFIX, readConsumers, WRITER_PREFIX } from '../history/consumers.ts';
import { expiryOptions } from '../history/expire.ts';
import { removeOrphans } from '../history/orphans.ts';
import { UNANNOUNCED_MILLIS } from '../history/pins.ts';
import type { BucketFiles } from '../log/live-files.ts';
import { mergeOptions } from '../merge/options.ts';
import { requireSupport } from '../options/support.ts';
import type { Table } from '../table.ts';
import { isSideFile } from '../tracking/ranges.ts';
import { smallFileSize, targetFileSize } from '../write/options.ts';
import { advice, type Finding, firstOf, type Patient } from './finding.ts';

const MANY_SMALL_FILES = 20;
/** In files of the target size: 2 GB and 512 MB by default. A bucket is merged as a whole. */
const LARGE_BUCKET = 16;
const GOOD_BUCKET = 4;
/** A write that is under way has rows on level 0 too. */
const SETTLING_MILLIS = 60_000;

const mebibytes = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MB`;

export function examineLayout(patient: Patient, buckets: readonly BucketFiles[], committedAt: number): Finding[] {
  const { table } = patient;
  const findings: Finding[] = [];
  const compact = patient.call('compact');
  const keyed = table.primaryKey.length > 0;
  const hidden = buckets.flatMap(({ files }) => files).filter(({ level }) => level === 0);
  const isIdle = table.context.environment.now() - committedAt > SETTLING_MILLIS;
  if (
    keyed &&
    hidesLevel0(table.options) &&
    hidden.length > 0 &&
    (isIdle || compactionOptions.writeOnly.read(table.options))
  ) {
    const count = hidden.reduce((sum, { rowCount }) => sum + rowCount, 0);
    findings.push(
      advice('compaction', `${count} records are committed, but reads will not show them until a compaction`, compact),
    );
  }
  const smallIn = ({ files }: BucketFiles): number =>
    files.filter((file) => !isSideFile(file) && file.size < smallFileSize(table)).length;
  const crowded = buckets
    .filter((bucket) => smallIn(bucket) >= MANY_SMALL_FILES)
    .sort((a, b) => smallIn(b) - smallIn(a));
  if (crowded.length > 0) {
    const place = firstOf(crowded.map((bucket) => table.paths.bucketFolder(bucket)));
    findings.push(
      advice('compaction', `${place} has ${smallIn(crowded[0]!)} small files, which slow every read`, compact),
    );
  }
  const sizeOf = ({ files }: BucketFiles): number => files.reduce((sum, { size }) => sum + size, 0);
  const [largest] = buckets.toSorted((a, b) => sizeOf(b) - sizeOf(a));
  if (largest && keyed && table.bucketMode === 'fixed' && sizeOf(largest) > LARGE_BUCKET * targetFileSize(table)) {
    const count = table.bucketCount * Math.ceil(sizeOf(largest) / (GOOD_BUCKET * targetFileSize(table)));
    const message = `${table.paths.bucketFolder(largest)} holds ${mebibytes(sizeOf(largest))}, which makes its compactions long`;
    findings.push(advice('buckets', message, patient.call('rescale', { bucket_num: count })));
  }
  return findings;
}

export async function examineLeftovers(patient: Patient, newestId: number): Promise<Finding[]> {
  const { table } = patient;
  const now = table.context.environment.now();
  const findings: Finding[] = [];
  for (const { id, nextSnapshot, modified } of await readConsumers(table)) {
    if (now - modified < MILLIS_PER_DAY || nextSnapshot >= newestId) continue;
    const owner = [JOB_PREFIX, WRITER_PREFIX].some((prefix) => id.startsWith(prefix)) ? 'job' : 'reader';
    const days = Math.floor((now - modified) / MILLIS_PER_DAY);
    const message = `consumer '${id}' has not moved for ${days} days, and keeps ${newestId - nextSnapshot} snapshots from expiring; remove it if its ${owner} will not run again`;
    findings.push(advice('consumers', message, patient.call('reset_consumer', { consumer_id: quoteString(id) })));
  }
  const orphans = await removeOrphans(table, { dryRun: true });
  if (orphans.length > 0) {
    const size = mebibytes(orphans.reduce((sum, orphan) => sum + orphan.size, 0));
    findings.push(
      advice('files', `${orphans.length} files of ${size} belong to no snapshot`, patient.call('remove_orphan_files')),
    );
  }
  return findings;
}

interface Harm {
  readonly key: string;
  applies(table: Table): boolean;
  readonly effect: string;
}

const INDEX_LIFETIME = 'cross-partition-upsert.index-ttl';
const { retainMax, timeRetained } = expiryOptions;
const LOSES_READS = 'lets expiry take files from under queries and streams in other processes';

const HARMS: readonly Harm[] = [
  {
    key: compactionOptions.writeOnly.key,
    applies: ({ options }) => compactionOptions.writeOnly.read(options),
    effect: 'stops compaction and expiry, so files pile up unless something else calls sys.compact',
  },
  { key: retainMax.key, applies: ({ options }) => retainMax.read(options) < 10, effect: LOSES_READS },
  {
    key: timeRetained.key,
    applies: ({ options }) => timeRetained.read(options) <= UNANNOUNCED_MILLIS,
    effect: LOSES_READS,
  },
  {
    key: compactionOptions.runTrigger.key,
    applies: ({ options, primaryKey }) => primaryKey.length > 0 && compactionOptions.runTrigger.read(options) > 50,
    effect: 'makes every read merge that many runs',
  },
  {
    key: changelogOptions.producer.key,
    applies: ({ options }) =>
      changelogOptions.producer.read(options) === 'input' && mergeOptions.engine.read(options) !== 'deduplicate',
    effect: "gives Flink's streams the input, which is not how this table's merged rows change",
  },
  {
    key: INDEX_LIFETIME,
    applies: ({ options }) => INDEX_LIFETIME in options,
    effect: "lets Flink's writers forget a key, and then store it twice",
  },
];

export function examineOptions(patient: Patient): Finding[] {
  const { table } = patient;
  const findings = HARMS.filter(({ applies }) => applies(table)).map(({ key, effect }) =>
    advice(
      'options',
      `'${key}' = '${table.options[key] ?? 'true'}' ${effect}`,
      patient.alter(`RESET (${quoteString(key)})`),
    ),
  );
  try {
    requireSupport(table, 'write');
  } catch (error) {
    if (!(error instanceof LochanError)) throw error;
    findings.push(advice('options', error.message));
  }
  return findings;
}
