import { networkOptions } from '../../storage/remote/http/network-options.ts';
import { regionName } from '../../storage/remote/objects/dialect.ts';
import { option, optionTypes } from '../../types/options.ts';

const { text, boolean, duration } = optionTypes;

export const dlfOptions = {
  catalogId: option(text, { key: 'dlf.catalog.id', description: "The catalog; by default the account's own." }),
  endpoint: option(text, {
    key: 'dlf.catalog.endpoint',
    description: "The host or URL, such as `dlf-vpc.cn-hangzhou.aliyuncs.com`; by default the region's public one.",
  }),
  region: option(regionName, { key: 'dlf.catalog.region', description: 'Such as `cn-hangzhou`.' }),
  keyId: option(text, {
    key: 'dlf.catalog.accessKeyId',
    description: "The access key. Without it, Alibaba Cloud's usual sources are asked.",
  }),
  secret: option(text, { key: 'dlf.catalog.accessKeySecret', description: 'The secret key.' }),
  token: option(text, { key: 'dlf.catalog.securityToken', description: 'The token of temporary credentials.' }),
  locks: option(boolean, {
    key: 'lock.enabled',
    default: 'true',
    description: "Whether a commit takes DLF's lock on the table, which keeps Java's writers from overwriting it.",
  }),
  lockTimeout: option(duration, {
    key: 'lock-acquire-timeout',
    default: '8 min',
    description: 'How long a commit waits for that lock.',
  }),
  ...networkOptions({
    connections: ['dlf.catalog.client.threads'],
    retries: ['dlf.catalog.max-retries'],
    connectMillis: ['dlf.catalog.server.conn.timeout.mills'],
    idleMillis: ['dlf.catalog.server.read.timeout.mills'],
  }),
};
