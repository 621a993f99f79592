import { option, optionTypes } from '../../types/options.ts';

const { boolean, choice, duration, long } = optionTypes;

export const changeOptions = {
  pollInterval: option(duration, {
    key: 'continuous.discovery-interval',
    default: '100 ms',
    description: 'How often a stream that has caught up looks for a new snapshot.',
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
  ignoreProgress: option(boolean, {
    key: 'consumer.ignore-progress',
    default: 'false',
    description: "A stream starts where the scan options say, not at its consumer's saved place.",
  }),
  readOverwrites: option(boolean, {
    key: 'streaming-read-overwrite',
    default: 'false',
    description: 'The stored changes of a primary-key table include overwrites, as deletes and inserts.',
  }),
  readAppendOverwrites: option(boolean, {
    key: 'streaming-read-append-overwrite',
    default: 'false',
    description: 'The stored changes of an append table include the rows that overwrites add.',
  }),
  incrementalMode: option(choice('auto', 'delta', 'changelog', 'diff'), {
    key: 'incremental-between-scan-mode',
    default: 'auto',
    description:
      'What an incremental read gives: the written records, the changelog, or the rows that differ between its ends. By default the changelog, if the table has one.',
  }),
};
