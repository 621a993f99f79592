// The Java client's settings, which tables and pipelines pass as `properties.*`.
import { distance } from 'fastest-levenshtein';
import { invalid, unsupported } from '../../../types/errors.ts';
import { type Option, type Options, type OptionType, option, optionTypes } from '../../../types/options.ts';

export interface Address {
  readonly host: string;
  readonly port: number;
}

const PREFIX = 'properties.';
const { text, choice, integer, boolean } = optionTypes;

const addresses: OptionType<Address[]> = {
  expected: "addresses such as 'host1:9092,host2:9092'",
  parse(list) {
    const found = optionTypes.names.parse(list).map((name) => /^(?:\w+:\/\/)?\[?([\w.:%-]+?)\]?:(\d{1,5})$/.exec(name));
    if (found.length === 0 || !found.every((parts) => parts && Number(parts[2]) < 2 ** 16)) return undefined;
    return found.map((parts) => ({ host: parts![1]!, port: Number(parts![2]) }));
  },
};

const textProperty = (name: string, description: string): Option<string | undefined> =>
  option(text, { key: PREFIX + name, description });

export const clientOptions = {
  servers: option(addresses, { key: `${PREFIX}bootstrap.servers`, description: 'Brokers to start from. Required.' }),
  clientId: option(text, { key: `${PREFIX}client.id`, default: 'lochan', description: 'The name that brokers see.' }),
  requestMillis: option(integer(1), {
    key: `${PREFIX}request.timeout.ms`,
    default: '30000',
    description: 'How long a broker may take to answer.',
  }),
  patienceMillis: option(integer(0), {
    key: `${PREFIX}default.api.timeout.ms`,
    default: '60000',
    description: 'How long a read that has an end waits for a broker to come back. An endless one always waits.',
  }),
  protocol: option(choice('PLAINTEXT', 'SSL', 'SASL_PLAINTEXT', 'SASL_SSL'), {
    key: `${PREFIX}security.protocol`,
    default: 'PLAINTEXT',
    description: 'Whether to use TLS, and whether to log in.',
  }),
  mechanism: textProperty('sasl.mechanism', '`PLAIN`, `SCRAM-SHA-256` or `SCRAM-SHA-512`.'),
  jaas: textProperty('sasl.jaas.config', 'A login module with `username="…" password="…";`.'),
  trustStore: textProperty('ssl.truststore.location', 'A JKS, PKCS12 or PEM file of the authorities to trust.'),
  trustStorePassword: textProperty('ssl.truststore.password', 'The password of that file.'),
  trusted: textProperty('ssl.truststore.certificates', 'The authorities to trust, as PEM text.'),
  keyStore: textProperty('ssl.keystore.location', "A JKS, PKCS12 or PEM file of the client's key and certificate."),
  keyStorePassword: textProperty('ssl.keystore.password', 'The password of that file.'),
  key: textProperty('ssl.keystore.key', "The client's key, as PEM text."),
  chain: textProperty('ssl.keystore.certificate.chain', "The client's certificates, as PEM text."),
  keyPassword: textProperty('ssl.key.password', 'The password of the key, if it has its own.'),
  identification: option(text, {
    key: `${PREFIX}ssl.endpoint.identification.algorithm`,
    default: 'https',
    description: "If empty, a broker's certificate need not name its host.",
  }),
  group: textProperty('group.id', 'The consumer group that a job reports its offsets to, after each checkpoint.'),
  reportOffsets: option(boolean, {
    key: `${PREFIX}commit.offsets.on.checkpoint`,
    default: 'true',
    description: "If false, the group's offsets are left as they are.",
  }),
  reset: option(choice('none', 'earliest', 'latest'), {
    key: `${PREFIX}auto.offset.reset`,
    default: 'none',
    description: 'Where `group-offsets` starts in a partition for which the group has no offset.',
  }),
  isolation: option(choice('read_committed', 'read_uncommitted'), {
    key: `${PREFIX}isolation.level`,
    default: 'read_committed',
    description: 'Whether records of open and aborted transactions are read.',
  }),
  compression: option(choice('none', 'gzip', 'snappy', 'lz4', 'zstd'), {
    key: `${PREFIX}compression.type`,
    default: 'none',
    description: 'The codec for writing. All are read.',
  }),
  recordBytes: option(integer(1), {
    key: `${PREFIX}max.request.size`,
    default: '1048576',
    description: 'The most bytes that a record may have.',
  }),
  deliveryMillis: option(integer(0), {
    key: `${PREFIX}delivery.timeout.ms`,
    default: '120000',
    description: 'How long a write waits for a broker to come back.',
  }),
  transactionMillis: option(integer(1), {
    key: `${PREFIX}transaction.timeout.ms`,
    description: 'When brokers abort the transaction of a killed writer. By default a minute, and more for large ones.',
  }),
};

/** These name Java classes that would change what is read or written. */
const JAVA_CLASSES =
  /^(interceptor\.classes|partitioner\.class|(config|security)\.providers|ssl\.engine\.factory\.class|sasl\..*\.class)$/;

/** Checks the `properties.*`, and gives the other options. Properties that are not declared only tune Java's client. */
export function withoutProperties(options: Options, owner: string): Options {
  const declared = Object.values(clientOptions);
  for (const property of declared) property.read(options);
  const keys = declared.map(({ key }) => key);
  for (const key of Object.keys(options).filter((given) => given.startsWith(PREFIX) && !keys.includes(given))) {
    if (JAVA_CLASSES.test(key.slice(PREFIX.length)))
      throw unsupported(`'${key}', which names a Java class,`, { remedy: 'leave it out' });
    const meant = keys.find((known) => distance(key, known) <= 2);
    if (meant) throw invalid(`${owner} has the unknown option '${key}'; did you mean '${meant}'?`);
  }
  if (!clientOptions.servers.isSet(options)) throw invalid(`${owner} needs the option '${clientOptions.servers.key}'`);
  return Object.fromEntries(Object.entries(options).filter(([key]) => !key.startsWith(PREFIX)));
}
