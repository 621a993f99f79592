import { type Options, option, optionTypes } from '../../types/options.ts';
import { mergeOptions } from '../merge/options.ts';

const { boolean, choice, duration, integer, names, size } = optionTypes;

export const compactionOptions = {
  writeOnly: option(boolean, {
    key: 'write-only',
    aliases: ['write.compaction-skip'],
    default: 'false',
    description: 'Writes neither compact nor expire anything; something else must call `sys.compact`.',
  }),
  runTrigger: option(integer(1), {
    key: 'num-sorted-run.compaction-trigger',
    default: '5',
    description: 'The number of sorted runs at which a bucket of a primary-key table is compacted.',
  }),
  levels: option(integer(2), {
    key: 'num-levels',
    description: 'The levels of each bucket, level 0 included. By default one more than the compaction trigger.',
  }),
  maxAmplification: option(integer(0), {
    key: 'compaction.max-size-amplification-percent',
    default: '200',
    description: 'A bucket is compacted fully once its newer runs exceed this percentage of its oldest.',
  }),
  sizeRatio: option(integer(0), {
    key: 'compaction.size-ratio',
    default: '1',
    description: 'A run joins a compaction if it is at most this percentage larger than the newer runs together.',
  }),
  minFiles: option(integer(1), {
    key: 'compaction.min.file-num',
    default: '5',
    description: 'The small files at which a bucket of an append table is compacted; twice that without buckets.',
  }),
  fullInterval: option(duration, {
    key: 'compaction.optimization-interval',
    description: "A write compacts a bucket fully once the bucket's top level is this old.",
  }),
  fullBelowSize: option(size, {
    key: 'compaction.total-size-threshold',
    description: 'A write compacts a bucket fully while the bucket is smaller than this.',
  }),
  fullEveryCommits: option(integer(1), {
    key: 'full-compaction.delta-commits',
    description: 'Commits of a stream between full compactions. A batch write then always ends with one.',
  }),
  leaveLevel0: option(boolean, {
    key: 'compaction.force-up-level-0',
    default: 'false',
    description: 'Every write moves its files out of level 0.',
  }),
  rewriteAll: option(boolean, {
    key: 'compaction.force-rewrite-all-files',
    default: 'false',
    description: 'A compaction rewrites even the files that it could keep.',
  }),
  forceLookup: option(boolean, {
    key: 'force-lookup',
    default: 'false',
    immutable: true,
    description: "Every write merges its rows with their keys' stored rows at once.",
  }),
};

export const changelogOptions = {
  producer: option(choice('none', 'input', 'lookup', 'full-compaction'), {
    key: 'changelog-producer',
    default: 'none',
    description: 'What is stored as the changelog: nothing, the input, or row images at each write or full compaction.',
  }),
  skipUnchanged: option(boolean, {
    key: 'changelog-producer.row-deduplicate',
    default: 'false',
    description: 'An update that changes no value gives no changelog.',
  }),
  ignoredFields: option(names, {
    key: 'changelog-producer.row-deduplicate-ignore-fields',
    default: '',
    description: 'Columns whose changes do not count under `changelog-producer.row-deduplicate`.',
  }),
};

export const deletionVectorOptions = {
  enabled: option(boolean, {
    key: 'deletion-vectors.enabled',
    default: 'false',
    immutable: true,
    description: 'Writes mark replaced and deleted rows in bitmaps, so that reads need no merge.',
  }),
  bitmap64: option(boolean, {
    key: 'deletion-vectors.bitmap64',
    default: 'false',
    description: 'Writes deletion vectors in the 64-bit format, which Iceberg reads too.',
  }),
};

const isFirstRow = (options: Options): boolean => mergeOptions.engine.read(options) === 'first-row';

/**
 * Each write is merged with its keys' stored rows as it leaves level 0. Above that level a key's newest record is
 * then its whole row, whatever the merge engine.
 */
export function usesLookup(options: Options): boolean {
  return (
    hidesLevel0(options) ||
    changelogOptions.producer.read(options) === 'lookup' ||
    compactionOptions.forceLookup.read(options)
  );
}

/** Above level 0 each key is live in one file only, and batch reads leave level 0 out so as to need no merge. */
export function hidesLevel0(options: Options): boolean {
  return deletionVectorOptions.enabled.read(options) || isFirstRow(options);
}

export function topLevel(options: Options): number {
  return (compactionOptions.levels.read(options) ?? compactionOptions.runTrigger.read(options) + 1) - 1;
}

/** The changelog comes from full compactions. */
export const logsAtTop = (options: Options): boolean => changelogOptions.producer.read(options) === 'full-compaction';
