import { type Option, type Options, type OptionType, option, optionTypes } from '../../../types/options.ts';
import { networkOptions } from '../http/network-options.ts';
import { partSize, regionName } from '../objects/dialect.ts';

const { text, boolean, choice, duration } = optionTypes;

/** Paimon's prefix, then Hadoop's. */
const PREFIXES = ['s3.', 's3a.', 'fs.s3a.'];

const spellings = (...names: string[]): string[] => PREFIXES.flatMap((prefix) => names.map((name) => prefix + name));

function named(...names: string[]): { readonly key: string; readonly aliases: readonly string[] } {
  const [key, ...aliases] = spellings(...names);
  return { key: key!, aliases };
}

const optional = <T>(type: OptionType<T>, names: string[], description: string): Option<T | undefined> =>
  option(type, { ...named(...names), description });

export const s3Options = {
  endpoint: optional(text, ['endpoint'], "The store's host or URL. By default `AWS_ENDPOINT_URL`, or else Amazon's."),
  region: optional(
    regionName,
    ['region', 'endpoint.region'],
    "By default the endpoint's, or `AWS_REGION`. Amazon corrects a wrong one.",
  ),
  pathStyle: option(boolean, {
    ...named('path.style.access', 'path-style-access'),
    default: 'false',
    description: 'Names the bucket in the path. That is always so for an IP address or a host name without dots.',
  }),
  secure: option(boolean, {
    ...named('connection.ssl.enabled'),
    default: 'true',
    description: 'Whether an endpoint without a scheme is reached by HTTPS.',
  }),
  keyId: optional(text, ['access-key', 'access.key'], "The access key. Without it, AWS's usual sources are asked."),
  secret: optional(text, ['secret-key', 'secret.key'], 'The secret key.'),
  token: optional(text, ['session.token', 'session-token'], 'The session token of temporary credentials.'),
  provider: optional(
    text,
    ['aws.credentials.provider'],
    "With Hadoop's `AnonymousAWSCredentialsProvider`, requests are not signed. Other classes change nothing.",
  ),
  role: optional(text, ['assumed.role.arn'], 'A role to assume with the credentials.'),
  roleSession: option(text, {
    ...named('assumed.role.session.name'),
    default: 'lochan',
    description: "The name of the role's session.",
  }),
  roleDuration: option(duration, {
    ...named('assumed.role.session.duration'),
    default: '1 h',
    description: "How long the role's credentials last. They are renewed.",
  }),
  roleExternalId: optional(text, ['assumed.role.external.id'], 'The external ID that the role asks for.'),
  rolePolicy: optional(text, ['assumed.role.policy'], "A JSON policy that narrows the role's rights."),
  stsEndpoint: optional(text, ['assumed.role.sts.endpoint'], "Where roles are assumed. By default Amazon's STS."),
  stsRegion: optional(regionName, ['assumed.role.sts.endpoint.region'], 'The region of that endpoint.'),
  encryption: optional(
    choice('AES256', 'SSE-S3', 'SSE-KMS', 'DSSE-KMS', 'SSE-C', 'CSE-KMS', 'CSE-CUSTOM'),
    ['encryption.algorithm', 'server-side-encryption-algorithm'],
    'How the store encrypts new objects. `SSE-C` and the `CSE` kinds are refused.',
  ),
  encryptionKey: optional(text, ['encryption.key', 'server-side-encryption.key'], 'The ID of the KMS key.'),
  requesterPays: option(boolean, {
    ...named('requester.pays.enabled'),
    default: 'false',
    description: 'Accepts the charges of a bucket whose requesters pay.',
  }),
  partSize: option(partSize, {
    ...named('multipart.size'),
    default: '16 mb',
    description: 'A file of more than twice this size is uploaded in parts, side by side.',
  }),
  ...networkOptions({
    connections: spellings('connection.maximum'),
    retries: spellings('retry.limit'),
    connectMillis: spellings('connection.establish.timeout'),
    idleMillis: spellings('connection.timeout'),
  }),
};

/** In Hadoop, `fs.s3a.bucket.NAME.endpoint` overrides `fs.s3a.endpoint` for one bucket, and so on. */
export function optionsOfBucket(options: Options, bucket: string): Options {
  const overrides = Object.entries(options).flatMap(([key, value]) => {
    const prefix = spellings(`bucket.${bucket}.`).find((start) => key.startsWith(start));
    const name = prefix && `s3.${key.slice(prefix.length)}`;
    const declared = Object.values(s3Options).find(({ key, aliases }) => name === key || aliases?.includes(name ?? ''));
    return declared ? [[declared.key, value]] : [];
  });
  return { ...options, ...Object.fromEntries(overrides) };
}
