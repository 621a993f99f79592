import { after, before } from 'node:test';
import { type KafkaBroker, missingForKafka, startKafka } from '../../scripts/kafka/broker.ts';
import { needs } from './needs.ts';

export const needsKafka = needs(missingForKafka());

/** One broker for the tests of a `describe(name, needsKafka, …)`. Its members are there once the first test runs. */
export function sharedKafka() {
  const broker = {} as KafkaBroker;
  before(async () => {
    Object.assign(broker, await startKafka());
  });
  after(() => broker.stop?.());
  return broker;
}

let topics = 0;

/** Java takes bytes as Latin-1 text. Objects become JSON, and text becomes UTF-8. */
const latin1 = (part) =>
  part === undefined || part === null
    ? null
    : Buffer.from(typeof part === 'string' || Buffer.isBuffer(part) ? part : JSON.stringify(part)).toString('latin1');

const utf8 = (text) => text && Buffer.from(text, 'latin1').toString();

/** A topic's name, and Kafka's Java clients at work on it. */
export function topicOn(kafka: KafkaBroker, name = `t${process.pid}-${topics++}`) {
  const java = (action, request = {}) => kafka.java(action, { topic: name, ...request });
  const send = (action, records, codec?) =>
    java(action, {
      codec,
      records: records.map((record) => ({ ...record, key: latin1(record.key), value: latin1(record.value) })),
    });
  const options = (more = {}) => ({ topic: name, 'properties.bootstrap.servers': kafka.servers.PLAINTEXT, ...more });
  return {
    name,
    java,
    /** Gives each record's partition. */
    produce: (records, codec?) => send('produce', records, codec),
    values: (...values) =>
      send(
        'produce',
        values.map((value) => ({ value })),
      ),
    begin: (...values) =>
      send(
        'begin',
        values.map((value) => ({ value })),
      ),
    consume: async () =>
      (await java('consume')).map((record) => ({ ...record, key: utf8(record.key), value: utf8(record.value) })),
    options,
    /** A statement that declares the topic as a table. An option that is undefined is left out. */
    table: (table, columns, more = {}) =>
      `CREATE TEMPORARY TABLE ${table} (${columns}) ${withClause({ connector: 'kafka', format: 'json', 'scan.startup.mode': 'earliest-offset', ...options(more) })};`,
  };
}

export async function newTopic(kafka: KafkaBroker, partitions = 1, name?: string) {
  const topic = topicOn(kafka, name);
  await topic.java('create', { partitions });
  return topic;
}

export function withClause(options) {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return `WITH (${given.map(([key, value]) => `'${key}' = '${String(value).replaceAll("'", "''")}'`).join(', ')})`;
}

export const UPSERT = {
  connector: 'upsert-kafka',
  'key.format': 'json',
  'value.format': 'json',
  format: undefined,
  'scan.startup.mode': undefined,
};

/** Runs statements in streaming mode, and leaves the session in batch mode. */
export const streaming = (script) =>
  `SET 'execution.runtime-mode' = 'streaming'; SET 'execution.checkpointing.interval' = '10 ms'; ${script}; SET 'execution.runtime-mode' = 'batch'`;
