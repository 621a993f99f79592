// The options of Flink's connectors `kafka` and `upsert-kafka`, apart from the client's `properties.*`.
import { compileRegex } from '../../sql/functions/java-regex.ts';
import { invalid } from '../../types/errors.ts';
import { type Option, type Options, type OptionType, option, optionTypes } from '../../types/options.ts';
import { withoutEffect } from '../known-options.ts';
import { clientOptions } from './client/properties.ts';

const { text, choice, long, duration } = optionTypes;

export const isTopicName = (name: string): boolean => /^(?!\.\.?$)[\w.-]{1,249}$/.test(name);

const split = (list: string): string[] => [...new Set(list.split(';').flatMap((name) => name.trim() || []))];

const topicNames: OptionType<string[]> = {
  expected: 'names of topics separated by semicolons',
  parse: (list) => (split(list).length > 0 && split(list).every(isTopicName) ? split(list) : undefined),
};

const wholeMatch: OptionType<RegExp> = {
  expected: 'a regular expression',
  parse(pattern) {
    const script = compileRegex(pattern)?.script;
    return script && new RegExp(`^(?:${script.source})$`, script.flags.replace('g', ''));
  },
};

const partitionOffsets: OptionType<Map<number, number>> = {
  expected: "like 'partition:0,offset:42;partition:1,offset:300'",
  parse(list) {
    const found = split(list).map((entry) => /^partition:(\d{1,9}),\s*offset:(\d{1,15})$/.exec(entry));
    if (found.length === 0 || found.includes(null)) return undefined;
    return new Map(found.map((parts) => [Number(parts![1]), Number(parts![2])]));
  },
};

export const topicOptions = {
  topics: option(topicNames, { key: 'topic', description: 'One topic or several. It or `topic-pattern` is required.' }),
  pattern: option(wholeMatch, { key: 'topic-pattern', description: 'The topics whose whole name matches.' }),
};

export const messageOptions = {
  valueFormat: option(text, {
    key: 'value.format',
    aliases: ['format'],
    description: 'One of json, debezium-json, canal-json, csv, raw. Required.',
  }),
  keyFormat: option(text, { key: 'key.format', description: 'One of json, csv, raw.' }),
  keyFields: option(
    { expected: 'names separated by semicolons', parse: split },
    { key: 'key.fields', description: 'The columns in the key. For `upsert-kafka` they are the primary key.' },
  ),
  keyPrefix: option(text, {
    key: 'key.fields-prefix',
    description: "What the key's columns start with in the table, and not in the record.",
  }),
  valueFields: option(choice('ALL', 'EXCEPT_KEY'), {
    key: 'value.fields-include',
    default: 'ALL',
    description: "Whether the value holds the key's columns too.",
  }),
};

export const scanOptions = {
  start: option(choice('group-offsets', 'earliest-offset', 'latest-offset', 'timestamp', 'specific-offsets'), {
    key: 'scan.startup.mode',
    default: 'group-offsets',
    description:
      'Where a first run starts. For `upsert-kafka`, pipelines and catalogs the default is `earliest-offset`.',
  }),
  startTime: option(long, { key: 'scan.startup.timestamp-millis', description: 'For the startup mode `timestamp`.' }),
  startOffsets: option(partitionOffsets, {
    key: 'scan.startup.specific-offsets',
    description:
      "For the startup mode `specific-offsets`. Other partitions start at the group's offset, or else at their first.",
  }),
  end: option(choice('unbounded', 'group-offsets', 'latest-offset', 'timestamp', 'specific-offsets'), {
    key: 'scan.bounded.mode',
    default: 'unbounded',
    description: 'Where reading ends. In batch mode, `unbounded` means `latest-offset`.',
  }),
  endTime: option(long, { key: 'scan.bounded.timestamp-millis', description: 'For the bounded mode `timestamp`.' }),
  endOffsets: option(partitionOffsets, {
    key: 'scan.bounded.specific-offsets',
    description: 'For the bounded mode `specific-offsets`. Other partitions are not read.',
  }),
  discoveryMillis: option(duration, {
    key: 'scan.topic-partition-discovery.interval',
    default: '10 s',
    description: 'How often a job looks for new topics and partitions; 0 for only when it starts.',
  }),
  idleMillis: option(duration, {
    key: 'scan.watermark.idle-timeout',
    description: 'In place of the setting `table.exec.source.idle-timeout`.',
  }),
  ...withoutEffect(
    'scan.parallelism',
    'scan.watermark.emit.strategy',
    'scan.watermark.alignment.group',
    'scan.watermark.alignment.max-drift',
    'scan.watermark.alignment.update-interval',
  ),
};

export const sinkOptions = {
  partitioner: option(text, {
    key: 'sink.partitioner',
    default: 'default',
    description:
      '`default` and `round-robin` hash keys as Java does, and spread other records; `fixed` uses partition 0.',
  }),
  guarantee: option(choice('exactly-once', 'at-least-once', 'none'), {
    key: 'sink.delivery-guarantee',
    aliases: ['sink.semantic'],
    default: 'exactly-once',
    description: 'The other two use no transactions, so records may be written again after a failure.',
  }),
  transactionPrefix: option(text, {
    key: 'sink.transactional-id-prefix',
    default: 'lochan',
    description: "Starts the writer's transactional id, and the name of the group that records its last commit.",
  }),
  ...withoutEffect(
    'sink.parallelism',
    'sink.buffer-flush.max-rows',
    'sink.buffer-flush.interval',
    'sink.transaction-naming-strategy',
  ),
};

/** The topics of a table or a pipeline. */
export interface TopicChoice {
  /** Undefined if any topic may match. */
  readonly names: readonly string[] | undefined;
  matches(topic: string): boolean;
}

export function topicChoice(options: Options, owner: string): TopicChoice {
  const [names, pattern] = [topicOptions.topics.read(options), topicOptions.pattern.read(options)];
  if (!names === !pattern) throw invalid(`${owner} needs either the option 'topic' or 'topic-pattern'`);
  return { names, matches: (topic) => names?.includes(topic) ?? pattern!.test(topic) };
}

/** The options, with the first record as the place to start if they name none. */
export const fromEarliest = (options: Options): Options => ({ [scanOptions.start.key]: 'earliest-offset', ...options });

export const isBounded = (options: Options): boolean => scanOptions.end.read(options) !== 'unbounded';

export function checkBounds(options: Options): void {
  const { start, startTime, startOffsets, end, endTime, endOffsets } = scanOptions;
  const sides: readonly (readonly [Option<string>, Option<unknown>, Option<unknown>])[] = [
    [start, startTime, startOffsets],
    [end, endTime, endOffsets],
  ];
  for (const [declared, time, offsets] of sides) {
    const mode = declared.read(options);
    const needed = { timestamp: time, 'specific-offsets': offsets, 'group-offsets': clientOptions.group }[mode];
    if (needed && !needed.isSet(options)) {
      const other = declared.isSet(options) ? '' : ", or another mode, such as 'earliest-offset'";
      throw invalid(`'${declared.key}' = '${mode}' needs the option '${needed.key}'${other}`);
    }
    if (needed === offsets && topicOptions.topics.read(options)?.length !== 1) {
      throw invalid(`'${offsets.key}' needs a single 'topic'`);
    }
  }
}
