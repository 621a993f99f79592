// From Flink's stack traces to messages that name the cause and the remedy.
import { invalid, LochanError } from '../types/errors.ts';
import { notOnCluster } from './sql/text.ts';

const PAIMON = 'paimon-flink-1.20-1.3.1.jar (org.apache.paimon)';
const MYSQL_DRIVER = 'mysql-connector-j-8.4.0.jar (com.mysql)';
const KAFKA = 'flink-sql-connector-kafka-3.3.0-1.20.jar (org.apache.flink)';

const factory = (names: string): RegExp =>
  new RegExp(`Could not find any (format )?factory for identifier '(${names})'`);
const missingClass = (name: string): RegExp => new RegExp(`(ClassNotFoundException|NoClassDefFoundError): ${name}`);
const paimonStore = (scheme: string): RegExp => new RegExp(`file io implementation for scheme '${scheme}'`);
const flinkStore = (scheme: string): RegExp => new RegExp(`file system implementation for scheme '${scheme}'`);

const MISSING: readonly (readonly [sign: RegExp, jars: string, folder?: string])[] = [
  [factory('paimon'), PAIMON],
  [factory('mysql-cdc'), `flink-sql-connector-mysql-cdc-3.5.0.jar (org.apache.flink) and ${MYSQL_DRIVER}`],
  [factory('(upsert-)?kafka'), KAFKA],
  [factory('parquet'), 'flink-sql-parquet-1.20.3.jar (org.apache.flink)'],
  [paimonStore('s3a?'), 'paimon-s3-1.3.1.jar (org.apache.paimon)'],
  [paimonStore('oss'), 'paimon-oss-1.3.1.jar (org.apache.paimon)'],
  [
    flinkStore('s3a?'),
    "flink-s3-fs-hadoop from Flink's opt/, with the store's keys in its config.yaml,",
    'plugins/s3/',
  ],
  [
    flinkStore('oss'),
    "flink-oss-fs-hadoop from Flink's opt/, with the store's keys in its config.yaml,",
    'plugins/oss/',
  ],
  [missingClass('org.apache.paimon'), PAIMON],
  [missingClass('org.apache.hadoop'), 'hadoop-client-api and hadoop-client-runtime 3.3.6 (org.apache.hadoop)'],
  [missingClass('com.mysql'), MYSQL_DRIVER],
  [missingClass('org.apache.(flink.connector.)?kafka'), KAFKA],
];

/** It ends with a whole word, as half of a secret would not be masked. */
const LONG_CAUSE = /^(.{1000}\S*).*/;
const PLANNER = /^org\.apache\.(calcite|flink\.(sql|table\.(?!gateway)))/;

/** The statement would fail whatever its tables held. */
export class FlinkRefusal extends LochanError {}

/** `subject` is what has failed, if that was more than a statement that Flink would not take. */
export function flinkFailure(trace: string, subject?: string): LochanError {
  const missing = MISSING.find(([sign]) => sign.test(trace));
  if (missing) {
    const [, jars, folder = 'lib/'] = missing;
    const message = `the cluster lacks a jar: put ${jars} into ${folder} of each Flink process, the gateway too, and restart them`;
    return new FlinkRefusal('unavailable', message);
  }
  if (trace.includes('Sink materializer must not be used')) return sharedKeys();
  const cause = rootCause(trace);
  if (/Connection refused|ConnectException|NoResourceAvailable|UnknownHostException/.test(trace))
    return new LochanError('unavailable', `${subject ?? 'the statement'} failed on the cluster: ${cause}`);
  if (subject) return invalid(`${subject} failed on the cluster: ${cause}`);
  const [, thrower = ''] = /^\s+at (org\.apache\.\S+)/m.exec(rootOf(trace)) ?? [];
  const Failure = PLANNER.test(thrower) ? FlinkRefusal : LochanError;
  return new Failure('invalid', `the cluster refuses the statement: ${cause}`);
}

export function sharedKeys(): LochanError {
  return notOnCluster(
    'a streaming INSERT whose updated rows may share a key of the Paimon table',
    "group or deduplicate by that key or, if they never do, SET 'parallelism.default' = '1' and 'table.exec.sink.upsert-materialize' = 'NONE'",
  );
}

const rootOf = (trace: string): string => trace.split(/^Caused by: /m).at(-1)!;

function rootCause(trace: string): string {
  const [heading = ''] = rootOf(trace).split(/^\s+(?:at |\.\.\. \d+ more)|^Was expecting/m);
  return heading
    .replace(/^(Internal server error\.\s*)?(<Exception on server side:\s*)?([\w$]+\.)+\w*(Exception|Error): /, '')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/\.$/, '')
    .replace(LONG_CAUSE, '$1');
}
