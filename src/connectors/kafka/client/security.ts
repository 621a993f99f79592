// TLS and SASL, from the settings that Java's client takes.
import { readFile } from 'node:fs/promises';
import type { ConnectionOptions as TlsOptions } from 'node:tls';
import type { SASLOptions } from '@platformatic/kafka';
import { invalid, messageOf, unsupported } from '../../../types/errors.ts';
import type { Option, Options } from '../../../types/options.ts';
import { clientOptions } from './properties.ts';

const MECHANISMS = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512'] as const;
const JAAS_SETTING = /([\w.-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;"']+))/g;

export function saslOf(options: Options): SASLOptions | undefined {
  const { protocol, mechanism: declared, jaas } = clientOptions;
  if (!protocol.read(options).startsWith('SASL')) return undefined;
  const name = declared.read(options);
  if (name === undefined) throw invalid(`SASL needs the option '${declared.key}': one of ${MECHANISMS.join(', ')}`);
  const mechanism = MECHANISMS.find((known) => known === name.toUpperCase());
  if (!mechanism) throw unsupported(`the SASL mechanism '${name}'`, { remedy: `use one of ${MECHANISMS.join(', ')}` });
  const written = jaas.read(options) ?? '';
  // Flink's manual writes a backslash before each quote.
  const config = /username\s*=\s*\\"/.test(written) ? written.replaceAll('\\"', '"') : written;
  const settings = new Map(
    [...config.matchAll(JAAS_SETTING)].map(([, key, double, single, bare]) => [
      key,
      (double ?? single)?.replace(/\\(.)/g, '$1') ?? bare,
    ]),
  );
  const [username, password] = [settings.get('username'), settings.get('password')];
  if (username !== undefined && password !== undefined) return { mechanism, username, password };
  throw invalid(`'${jaas.key}' must be like: PlainLoginModule required username="…" password="…";`);
}

export async function tlsOf(options: Options): Promise<TlsOptions | undefined> {
  const { protocol, trustStore, trustStorePassword, keyStore, keyStorePassword, keyPassword } = clientOptions;
  if (!protocol.read(options).endsWith('SSL')) return undefined;
  const trusted = clientOptions.trusted.read(options) ?? (await storeAsPem(options, trustStore, trustStorePassword));
  const own = await storeAsPem(options, keyStore, keyStorePassword);
  const [key, chain] = [clientOptions.key.read(options) ?? own, clientOptions.chain.read(options) ?? own];
  const passphrase = keyPassword.read(options);
  return {
    ...(trusted !== undefined && { ca: pemBlocks(trusted, 'CERTIFICATE', 'the trust store') }),
    ...(key !== undefined && { key: pemBlocks(key, 'PRIVATE KEY', 'the key store') }),
    ...(chain !== undefined && { cert: pemBlocks(chain, 'CERTIFICATE', 'the key store') }),
    ...(passphrase !== undefined && { passphrase }),
    ...(clientOptions.identification.read(options) === '' && { checkServerIdentity: () => undefined }),
  };
}

/** The blocks of one kind. Java takes them with spaces for line ends, but OpenSSL does not. */
function pemBlocks(pem: string, kind: string, source: string): string {
  const blocks = [...pem.matchAll(/-----BEGIN ([A-Z ]+)-----([^-]*)-----END/g)]
    .filter(([, label]) => label!.endsWith(kind))
    .map(
      ([, label, body]) => `-----BEGIN ${label}-----\n${body!.trim().replace(/\s+/g, '\n')}\n-----END ${label}-----`,
    );
  if (blocks.length === 0) throw invalid(`${source} for Kafka holds no ${kind.toLowerCase()}`);
  return blocks.join('\n');
}

type TextOption = Option<string | undefined>;

async function storeAsPem(options: Options, location: TextOption, password: TextOption): Promise<string | undefined> {
  const path = location.read(options);
  if (path === undefined) return undefined;
  const bytes = await readFile(path).catch((error: unknown) => {
    throw invalid(`'${location.key}' cannot be read: ${messageOf(error)}`);
  });
  if (bytes.includes('-----BEGIN')) return bytes.toString();
  const { toPem } = await import('jks-js');
  try {
    const entries = Object.values(toPem(bytes, password.read(options) ?? '', clientOptions.keyPassword.read(options)));
    // A client's own certificate must come before those of its authorities.
    return [...entries.flatMap(({ key, cert }) => [key, cert]), ...entries.map(({ ca }) => ca)].join('\n');
  } catch {
    throw invalid(`${path} is no JKS, PKCS12 or PEM file, or '${password.key}' is not its password`);
  }
}
