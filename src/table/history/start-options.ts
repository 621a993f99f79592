import { invalid } from '../../types/errors.ts';
import { type Option, type Options, option, optionTypes } from '../../types/options.ts';
import { localTime } from './wall-clock.ts';

const { choice, integer, long, text } = optionTypes;

const MODES = [
  'latest-full',
  'latest',
  'compacted-full',
  'from-snapshot',
  'from-snapshot-full',
  'from-timestamp',
  'from-file-creation-time',
  'from-creation-timestamp',
  'incremental',
] as const;

export type StartMode = (typeof MODES)[number];

export const startOptions = {
  mode: option(choice('default', 'full', ...MODES), {
    key: 'scan.mode',
    aliases: ['log.scan'],
    default: 'default',
    description: 'Where a read starts. By default the other options of this group decide, or else it is `latest-full`.',
  }),
  snapshotId: option(integer(), { key: 'scan.snapshot-id', description: 'The snapshot to read.' }),
  tagName: option(text, { key: 'scan.tag-name', description: 'The tag to read.' }),
  watermark: option(long, {
    key: 'scan.watermark',
    description: 'Reads the first snapshot whose watermark is at least this.',
  }),
  version: option(text, {
    key: 'scan.version',
    description: "A tag's name, or else a snapshot's id, or `watermark-` and a watermark.",
  }),
  timestampMillis: option(integer(), {
    key: 'scan.timestamp-millis',
    aliases: ['log.scan.timestamp-millis'],
    description: 'Reads the table as it was at this time, in milliseconds since 1970.',
  }),
  timestamp: option(localTime, {
    key: 'scan.timestamp',
    description: "Reads the table as it was at this time, in the machine's time zone.",
  }),
  fileCreationTime: option(integer(), {
    key: 'scan.file-creation-time-millis',
    description: 'Reads only the data files made at this time or later.',
  }),
  creationTime: option(integer(), {
    key: 'scan.creation-time-millis',
    description: 'Reads the first snapshot since this time or, if the history starts later, the files made since.',
  }),
  between: option(text, {
    key: 'incremental-between',
    description: 'Reads the changes after one snapshot or tag, up to and including another, as in `5,10`.',
  }),
  betweenTimes: option(text, {
    key: 'incremental-between-timestamp',
    description: 'Reads the changes after one time, up to and including another.',
  }),
  toAutomaticTag: option(text, {
    key: 'incremental-to-auto-tag',
    description: 'Reads the changes between this automatic tag and the one before it.',
  }),
};

/** The options that give each mode its position. Without `scan.mode`, the first mode that takes the option applies. */
const POSITIONS: Partial<Record<StartMode, readonly Option<unknown>[]>> = {
  'from-snapshot': [startOptions.snapshotId, startOptions.tagName, startOptions.watermark, startOptions.version],
  'from-snapshot-full': [startOptions.snapshotId],
  'from-timestamp': [startOptions.timestampMillis, startOptions.timestamp],
  'from-file-creation-time': [startOptions.fileCreationTime],
  'from-creation-timestamp': [startOptions.creationTime],
  incremental: [startOptions.between, startOptions.betweenTimes, startOptions.toAutomaticTag],
};

const POSITION_OPTIONS = [...new Set(Object.values(POSITIONS).flat())];

const keysOf = (options: readonly Option<unknown>[], joint: string): string =>
  options.map(({ key }) => `'${key}'`).join(joint);

/** The mode in effect. Throws if the options contradict each other, so it also validates them. */
export function startModeOf(options: Options): StartMode {
  const given = POSITION_OPTIONS.filter((position) => position.isSet(options));
  if (given.length > 1) throw invalid(`a read has one start: set only one of ${keysOf(given, ' and ')}`);
  const [position] = given;
  const implied = (position && MODES.find((mode) => POSITIONS[mode]?.includes(position))) ?? 'latest-full';
  const stated = startOptions.mode.read(options);
  if (stated === 'default') return implied;

  const mode = stated === 'full' ? 'latest-full' : stated;
  const accepted = POSITIONS[mode] ?? [];
  if (position && !accepted.includes(position)) {
    throw invalid(`'${position.key}' does not go with 'scan.mode' = '${stated}'; use '${implied}' or leave it out`);
  }
  if (!position && accepted.length > 0) throw invalid(`'scan.mode' = '${stated}' needs ${keysOf(accepted, ' or ')}`);
  return mode;
}

/** The time that the mode `from-timestamp` names, in milliseconds since 1970. */
export function startTimeOf(options: Options): number | undefined {
  return startOptions.timestampMillis.read(options) ?? startOptions.timestamp.read(options);
}
