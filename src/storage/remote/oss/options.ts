import { option, optionTypes } from '../../../types/options.ts';
import { networkOptions } from '../http/network-options.ts';
import { partSize, regionName } from '../objects/dialect.ts';

const { text, boolean, choice } = optionTypes;

export const ossOptions = {
  endpoint: option(text, {
    key: 'fs.oss.endpoint',
    description:
      'The host or URL, such as `oss-cn-hangzhou.aliyuncs.com`. A location may also hold it after the bucket.',
  }),
  region: option(regionName, { key: 'fs.oss.region', description: 'Needed where the endpoint does not name it.' }),
  pathStyle: option(boolean, {
    key: 'fs.oss.sld.enabled',
    default: 'false',
    description: 'Names the bucket in the path, and not in the host.',
  }),
  ownDomain: option(boolean, {
    key: 'fs.oss.cname.enabled',
    default: 'false',
    description: 'The endpoint is a domain of your own, which stands for the bucket.',
  }),
  secure: option(boolean, {
    key: 'fs.oss.connection.secure.enabled',
    default: 'true',
    description: 'Whether an endpoint without a scheme is reached by HTTPS.',
  }),
  keyId: option(text, {
    key: 'fs.oss.accessKeyId',
    description: "The access key. Without it, Alibaba Cloud's usual sources are asked.",
  }),
  secret: option(text, { key: 'fs.oss.accessKeySecret', description: 'The secret key.' }),
  token: option(text, { key: 'fs.oss.securityToken', description: 'The token of temporary credentials.' }),
  encryption: option(choice('AES256', 'KMS', 'SM4'), {
    key: 'fs.oss.server-side-encryption',
    aliases: ['fs.oss.server-side-encryption-algorithm'],
    description: 'How the store encrypts new objects.',
  }),
  encryptionKey: option(text, { key: 'fs.oss.server-side-encryption-key-id', description: 'The ID of the KMS key.' }),
  dataEncryption: option(choice('SM4'), {
    key: 'fs.oss.server-side-data-encryption',
    description: 'The cipher under KMS, if it is not AES.',
  }),
  partSize: option(partSize, {
    key: 'fs.oss.multipart.upload.size',
    default: '16 mb',
    description: 'A file of more than twice this size is uploaded in parts, side by side.',
  }),
  ...networkOptions({
    connections: ['fs.oss.connection.maximum'],
    retries: ['fs.oss.attempts.maximum'],
    connectMillis: ['fs.oss.connection.establish.timeout'],
    idleMillis: ['fs.oss.connection.timeout'],
  }),
};
