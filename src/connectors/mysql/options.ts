// The options of a MySQL source, by Flink CDC's names.
import { invalid, unsupported } from '../../types/errors.ts';
import { type OptionGroup, type Options, type OptionType, option, optionTypes } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';
import { withoutEffect } from '../known-options.ts';
import type { TypeMapping } from './schema/types.ts';
import { connectionOptions } from './wire/settings.ts';

const { boolean, choice, duration, integer, names, text } = optionTypes;

const MAX_SERVER_ID = 2 ** 32 - 1;

const serverIds: OptionType<readonly [first: number, last: number]> = {
  expected: `a number from 1 to ${MAX_SERVER_ID}, or a range such as 5400-5404`,
  parse(given) {
    const [, first, last = first] = /^\s*(\d+)\s*(?:-\s*(\d+)\s*)?$/.exec(given) ?? [];
    const range = [Number(first), Number(last)] as const;
    return range[0] >= 1 && range[0] <= range[1] && range[1] <= MAX_SERVER_ID ? range : undefined;
  },
};

export const mysqlOptions = {
  ...connectionOptions,
  serverId: option(serverIds, {
    key: 'server-id',
    description: 'The id under which the job reads the binlog. Of a range it takes one. By default, a random one.',
  }),
  timeZone: option(text, {
    key: 'server-time-zone',
    description: "Checked against the server's. Values do not depend on it, as a TIMESTAMP is read as its instant.",
  }),
  maxRetries: option(integer(0), {
    key: 'connect.max-retries',
    description: 'Failed attempts in a row to reconnect, after which the job stops. By default it never gives up.',
  }),
  heartbeat: option(duration, {
    key: 'heartbeat.interval',
    default: '30 s',
    description: 'How often the position is saved while no captured table changes.',
  }),
  mode: option(choice('initial', 'snapshot', 'earliest-offset', 'latest-offset', 'specific-offset', 'timestamp'), {
    key: 'scan.startup.mode',
    default: 'initial',
    description: "Where the job's first run starts.",
  }),
  startFile: option(text, { key: 'scan.startup.specific-offset.file', description: 'The binlog file to start in.' }),
  startOffset: option(integer(0), {
    key: 'scan.startup.specific-offset.pos',
    description: 'The offset in that file, which must lie between transactions.',
  }),
  startGtids: option(text, {
    key: 'scan.startup.specific-offset.gtid-set',
    description: 'The transactions to pass over. It takes precedence over a file and offset.',
  }),
  startTime: option(integer(0), {
    key: 'scan.startup.timestamp-millis',
    description: 'Start with the first transaction that was committed at or after this time.',
  }),
  chunkRows: option(integer(1), {
    key: 'scan.incremental.snapshot.chunk.size',
    description: 'The most rows that one query of the first copy reads. By default, the size follows the bytes.',
  }),
  rereadRows: option(integer(0), {
    key: 'scan.reread.max-rows',
    description:
      'A job only warns of a larger table whose rows may have changed behind the binlog. By default, no limit.',
  }),
  unloggedChanges: option(choice('stop', 'warn'), {
    key: 'scan.unlogged-changes',
    default: 'stop',
    description: 'What a job does when rows have changed behind the binlog, and it cannot follow.',
  }),
  copiesNewTables: option(boolean, {
    key: 'scan.newly-added-table.enabled',
    default: 'false',
    description: 'At a restart, copy the tables that match and are not captured yet.',
  }),
  followsNewTables: option(boolean, {
    key: 'scan.binlog.newly-added-table.enabled',
    default: 'false',
    description: 'Capture the matching tables that are created while the job runs.',
  }),
  onlineSchemaChanges: option(boolean, {
    key: 'scan.parse.online.schema.changes.enabled',
    default: 'true',
    description: 'Read a swap by gh-ost or pt-online-schema-change as an ALTER TABLE, and not as a new table.',
  }),
  tinyint1AsBoolean: option(boolean, {
    key: 'treat-tinyint1-as-boolean.enabled',
    aliases: ['jdbc.properties.tinyInt1isBit'],
    default: 'true',
    description: 'Map TINYINT(1) to BOOLEAN.',
  }),
  comments: option(boolean, {
    key: 'include-comments.enabled',
    default: 'false',
    description: 'Carry over the comments of tables and columns.',
  }),
  metadata: option(names, {
    key: 'metadata.list',
    description: "Metadata that a pipeline's transforms may use. `op_ts` is there even if it is not listed.",
  }),
  ...withoutEffect(
    'chunk-key.even-distribution.factor.lower-bound',
    'chunk-key.even-distribution.factor.upper-bound',
    'chunk-meta.group.size',
    'connection.pool.size',
    'debezium.bigint.unsigned.handling.mode',
    'debezium.binlog.buffer.size',
    'debezium.connect.keep.alive',
    'debezium.connect.keep.alive.interval.ms',
    'debezium.database.history.store.only.captured.tables.ddl',
    'debezium.decimal.handling.mode',
    'debezium.max.batch.size',
    'debezium.max.queue.size',
    'debezium.max.queue.size.in.bytes',
    'debezium.min.row.count.to.stream.results',
    'debezium.poll.interval.ms',
    'debezium.snapshot.fetch.size',
    'debezium.snapshot.locking.mode',
    'jdbc.properties.autoReconnect',
    'jdbc.properties.characterEncoding',
    'jdbc.properties.characterSetResults',
    'jdbc.properties.connectionTimeZone',
    'jdbc.properties.serverTimezone',
    'jdbc.properties.useCursorFetch',
    'jdbc.properties.useUnicode',
    'jdbc.properties.zeroDateTimeBehavior',
    'scan.incremental.close-idle-reader.enabled',
    'scan.incremental.snapshot.backfill.skip',
    'scan.incremental.snapshot.chunk.key-column',
    'scan.incremental.snapshot.enabled',
    'scan.incremental.snapshot.unbounded-chunk-first.enabled',
    'scan.only.deserialize.captured.tables.changelog.enabled',
    'scan.parallel-deserialize-changelog.enabled',
    'scan.parallel-deserialize-changelog.handler.size',
    'scan.snapshot.fetch.size',
    'split-key.even-distribution.factor.lower-bound',
    'split-key.even-distribution.factor.upper-bound',
    'use.legacy.json.format',
  ),
};

/** The startup mode begins with the tables' rows, and not in the binlog. */
export const startsWithCopy = (options: Options): boolean =>
  ['initial', 'snapshot'].includes(mysqlOptions.mode.read(options));

export function typeMapping(options: Options): TypeMapping {
  return {
    tinyint1AsBoolean: mysqlOptions.tinyint1AsBoolean.read(options),
    comments: mysqlOptions.comments.read(options),
  };
}

/** A job resumes only between transactions, so these may be given only as 0. */
const WITHIN_TRANSACTION = ['scan.startup.specific-offset.skip-events', 'scan.startup.specific-offset.skip-rows'];
const PASSED_THROUGH = /^(debezium|jdbc\.properties)\./;

/** Why a MySQL source cannot take the option, if it cannot. `others` are options that the caller reads itself. */
export function mysqlOptionProblem(key: string, value: string, others: OptionGroup = {}): Error | undefined {
  const declared = [...Object.values(mysqlOptions), ...Object.values(others)];
  const keys = declared.flatMap((known) => [known.key, ...(known.aliases ?? [])]);
  if (keys.includes(key)) return undefined;
  if (WITHIN_TRANSACTION.includes(key)) {
    const remedy = 'give the offset at which a transaction begins, or a GTID set';
    return Number(value) === 0 ? undefined : unsupported(`starting within a transaction ('${key}'; ${remedy})`);
  }
  if (key.startsWith('rds.'))
    return unsupported(`reading the binlog from the archive of ApsaraDB RDS ('${key}')`, {
      remedy: 'leave the option out, and keep the binlog longer on the server',
    });
  if (PASSED_THROUGH.test(key)) return unsupported(`the option '${key}'`, { remedy: 'leave it out' });
  return invalid(`a MySQL source has no option '${key}'${didYouMean(key, keys)}`);
}

/** Refuses unknown options and malformed values. */
export function checkMysqlOptions(options: Options, others: OptionGroup = {}): void {
  for (const [key, value] of Object.entries(options)) {
    const problem = mysqlOptionProblem(key, value, others);
    if (problem) throw problem;
  }
  for (const declared of [...Object.values(mysqlOptions), ...Object.values(others)]) declared.read(options);
}
