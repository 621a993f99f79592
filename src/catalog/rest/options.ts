import { networkOptions } from '../../storage/remote/http/network-options.ts';
import { option, optionTypes } from '../../types/options.ts';

const { text, boolean, choice } = optionTypes;

export const restOptions = {
  uri: option(text, { key: 'uri', description: "The server's address, without `/v1`." }),
  tokenProvider: option(choice('bear', 'dlf'), {
    key: 'token.provider',
    default: 'bear',
    description: 'How requests are authenticated: by a bearer token, or by signing them as DLF asks.',
  }),
  token: option(text, { key: 'token', description: 'The bearer token.' }),
  prefix: option(text, {
    key: 'prefix',
    description: "The step after `/v1` in each request's path. The server normally names it.",
  }),
  header: option(text, { key: 'header.<name>', description: 'A header for each request.' }),
  dataToken: option(boolean, {
    key: 'data-token.enabled',
    default: 'false',
    description: "Whether the server hands out the credentials for each table's files. DLF turns this on itself.",
  }),
  ossEndpoint: option(text, {
    key: 'dlf.oss-endpoint',
    description: 'Replaces the OSS endpoint that comes with those credentials.',
  }),
};

export const restNetworkOptions = networkOptions({
  connections: ['rest.max-connections'],
  retries: ['rest.max-retries'],
  connectMillis: ['rest.connect-timeout'],
  idleMillis: ['rest.idle-timeout'],
});

export const dlfAuthOptions = {
  region: option(text, { key: 'dlf.region', description: 'Such as `cn-hangzhou`; by default taken from `uri`.' }),
  keyId: option(text, { key: 'dlf.access-key-id', description: "The access key's id." }),
  secret: option(text, { key: 'dlf.access-key-secret', description: "The access key's secret." }),
  token: option(text, { key: 'dlf.security-token', description: 'The token of a temporary access key.' }),
  tokenPath: option(text, {
    key: 'dlf.token-path',
    description: 'A local JSON file that holds a temporary key. It is read again before the key expires.',
  }),
  tokenLoader: option(choice('ecs', 'local_file'), {
    key: 'dlf.token-loader',
    description: "Where temporary keys come from: the ECS instance's role, or `dlf.token-path`.",
  }),
  metadataUrl: option(text, {
    key: 'dlf.token-ecs-metadata-url',
    default: 'http://100.100.100.200/latest/meta-data/Ram/security-credentials/',
    description: 'Where the instance lists its roles.',
  }),
  roleName: option(text, { key: 'dlf.token-ecs-role-name', description: 'By default the role that it lists.' }),
  algorithm: option(choice('default', 'openapi'), {
    key: 'dlf.signing-algorithm',
    description: 'By default `openapi` for the public `dlfnext` endpoints, and `default` for all others.',
  }),
};
