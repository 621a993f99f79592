import { option, optionTypes } from '../../types/options.ts';

const { boolean, choice, duration, long, size } = optionTypes;

/** The most rows that one step of a stream takes, unless one commit has more. */
export const STEP_ROWS = 2 ** 21;

export const changeOptions = {
  watermarkPace: option(choice('on-event', 'on-periodic'), {
    key: 'scan.watermark.emit.strategy',
    default: 'on-event',
    description:
      'Whether the watermark of a table that is one log moves with each row, or only with each commit, as that of other tables does.',
  }),
  pollInterval: option(duration, {
    key: 'continuous.discovery-interval',
    default: '100 ms',
    description: 'How often a stream that has caught up looks for a snapshot of which the file system has not told it.',
  }),
  stepSize: option(size, {
    key: 'source.split.target-size',
    default: '128 mb',
    description: "The size of the files that a job takes in one step when it first reads the table's rows.",
  }),
  delay: option(duration, {
    key: 'streaming.read.snapshot.delay',
    default: '0',
    description: 'A stream reads a snapshot only once it is this old.',
  }),
  lastWatermark: option(long, {
    key: 'scan.bounded.watermark',
    description: 'A stream ends at the first snapshot whose watermark is above this.',
  }),
  asBatch: option(boolean, {
    key: 'scan.bounded',
    default: 'false',
    description: 'A streaming query reads the rows that a batch would, and no later changes.',
  }),
  ignoreProgress: option(boolean, {
    key: 'consumer.ignore-progress',
    default: 'false',
    description: "A stream starts where the scan options say, not at its consumer's saved place.",
  }),
  readOverwrites: option(boolean, {
    key: 'streaming-read-overwrite',
    default: 'false',
    description:
      'The stored changes of a primary-key table include overwrites, as deletes and inserts. A job follows overwrites unless this is set to false.',
  }),
  readAppendOverwrites: option(boolean, {
    key: 'streaming-read-append-overwrite',
    default: 'false',
    description:
      'The stored changes of an append table include the rows that overwrites add. Unless it is set either way, a job stops at one that removes rows.',
  }),
  incrementalMode: option(choice('auto', 'delta', 'changelog', 'diff'), {
    key: 'incremental-between-scan-mode',
    default: 'auto',
    description:
      'What an incremental read gives: the written records, the changelog, or the rows that differ between its ends. By default the changelog, if the table has one.',
  }),
};

export const dimensionOptions = {
  cacheSize: option(size, {
    key: 'lookup.cache-max-memory-size',
    default: '256 mb',
    description:
      'A lookup join keeps the table in memory if the columns that it needs fit in this, and otherwise reads the files that each step probes.',
  }),
  partitionRefresh: option(duration, {
    key: 'lookup.dynamic-partition.refresh-interval',
    default: '1 h',
    description: 'How often a lookup join under `max_pt()` or `max_two_pt()` looks for a newer partition.',
  }),
};
