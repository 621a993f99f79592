// How to reach a server, by the option names of Flink CDC and of Connector/J.
import { invalid } from '../../../types/errors.ts';
import { type Options, option, optionTypes } from '../../../types/options.ts';

const TLS_MODES = ['DISABLED', 'PREFERRED', 'REQUIRED', 'VERIFY_CA', 'VERIFY_IDENTITY'] as const;
type TlsMode = (typeof TLS_MODES)[number];

export const connectionOptions = {
  host: option(optionTypes.text, { key: 'hostname', description: "The server's name or address." }),
  port: option(optionTypes.integer(1), { key: 'port', default: '3306', description: "The server's port." }),
  user: option(optionTypes.text, { key: 'username', description: 'The account to log in as.' }),
  password: option(optionTypes.text, { key: 'password', default: '', description: "The account's password." }),
  connectTimeout: option(optionTypes.duration, {
    key: 'connect.timeout',
    default: '30 s',
    description: 'How long a login may take, and how long the binlog may be without a heartbeat.',
  }),
  answerTimeout: option(optionTypes.duration, {
    key: 'jdbc.properties.socketTimeout',
    default: '10 min',
    description: 'How long the server may be silent during a query. 0 sets no limit.',
  }),
  tlsMode: option(optionTypes.choice(...TLS_MODES), {
    key: 'jdbc.properties.sslMode',
    aliases: ['debezium.database.ssl.mode'],
    description:
      'Whether to use TLS, and what to check of the certificate. Unless the older options below say otherwise it is ' +
      'PREFERRED: TLS if the server has it, and no check.',
  }),
  useTls: option(optionTypes.boolean, { key: 'jdbc.properties.useSSL', description: 'False means DISABLED.' }),
  requireTls: option(optionTypes.boolean, { key: 'jdbc.properties.requireSSL', description: 'True means REQUIRED.' }),
  verifyCertificate: option(optionTypes.boolean, {
    key: 'jdbc.properties.verifyServerCertificate',
    description: 'True means VERIFY_CA.',
  }),
  authorities: option(optionTypes.text, {
    key: 'jdbc.properties.trustCertificateKeyStoreUrl',
    aliases: ['debezium.database.ssl.truststore'],
    description: "A PEM file of the authorities that the VERIFY modes trust, in place of Node's own.",
  }),
  clientStore: option(optionTypes.text, {
    key: 'jdbc.properties.clientCertificateKeyStoreUrl',
    aliases: ['debezium.database.ssl.keystore'],
    description: "A PKCS #12 or PEM file with the client's certificate and key.",
  }),
  clientStorePassword: option(optionTypes.text, {
    key: 'jdbc.properties.clientCertificateKeyStorePassword',
    aliases: ['debezium.database.ssl.keystore.password'],
    description: "The password of the client's key.",
  }),
  serverKey: option(optionTypes.text, {
    key: 'jdbc.properties.serverRSAPublicKeyFile',
    description: "A PEM file with the server's public key, which protects the password where there is no TLS.",
  }),
  askForServerKey: option(optionTypes.boolean, {
    key: 'jdbc.properties.allowPublicKeyRetrieval',
    default: 'false',
    description: 'Where there is no TLS, takes that key from the server itself, which an impostor could exploit.',
  }),
};

type Declared = typeof connectionOptions;

export type ConnectionSettings = {
  readonly [Name in Exclude<keyof Declared, 'useTls' | 'requireTls' | 'verifyCertificate'>]: ReturnType<
    Declared[Name]['read']
  >;
} & { readonly host: string; readonly user: string; readonly tlsMode: TlsMode };

const HIGHEST_PORT = 65_535;

export function connectionSettings(options: Options): ConnectionSettings {
  const declared = connectionOptions;
  const required = (name: 'host' | 'user'): string => {
    const value = declared[name].read(options);
    if (!value) throw invalid(`a MySQL source needs the option '${declared[name].key}'`);
    return value;
  };
  const port = declared.port.read(options);
  if (port > HIGHEST_PORT) throw invalid(`option 'port' must be at most ${HIGHEST_PORT}, not '${port}'`);
  return {
    host: required('host'),
    port,
    user: required('user'),
    password: declared.password.read(options),
    connectTimeout: declared.connectTimeout.read(options),
    answerTimeout: declared.answerTimeout.read(options),
    tlsMode: declared.tlsMode.read(options) ?? olderTlsMode(options),
    authorities: declared.authorities.read(options),
    clientStore: declared.clientStore.read(options),
    clientStorePassword: declared.clientStorePassword.read(options),
    serverKey: declared.serverKey.read(options),
    askForServerKey: declared.askForServerKey.read(options),
  };
}

function olderTlsMode(options: Options): TlsMode {
  if (connectionOptions.useTls.read(options) === false) return 'DISABLED';
  if (connectionOptions.verifyCertificate.read(options)) return 'VERIFY_CA';
  return connectionOptions.requireTls.read(options) ? 'REQUIRED' : 'PREFERRED';
}

/** For messages. */
export function serverName({ host, port }: ConnectionSettings): string {
  return `MySQL at ${host}:${port}`;
}
