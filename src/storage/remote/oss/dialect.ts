import type { Environment } from '../../../types/environment.ts';
import { invalid, LochanError } from '../../../types/errors.ts';
import type { Options } from '../../../types/options.ts';
import { requireMachineCredentials } from '../../machine-credentials.ts';
import { type Address, originOf } from '../address.ts';
import { keysInOptions } from '../credentials.ts';
import type { Headers } from '../http/exchange.ts';
import { networkSettings } from '../http/network-options.ts';
import { type Dialect, presentHeaders, requireBucketName, routeTo } from '../objects/dialect.ts';
import { ambientAlibabaCredentials, ossVariables } from './credentials.ts';
import { ossOptions } from './options.ts';
import { presignForOss, signForOss } from './signature.ts';

const REGION = String.raw`([a-z]{2}-[a-z\d-]+?)(?:-internal)?`;
const REGION_IN_HOST = new RegExp(String.raw`(?:^|\.)(?:oss-${REGION}|${REGION}\.oss(?:-internal)?)\.aliyuncs\.com$`);

export function ossDialect({ scheme, authority }: Address, environment: Environment): Dialect {
  // A bucket's name has no dots, so what follows one is an endpoint.
  const [, bucket = '', ownEndpoint] = /^([^.]*)(?:\.(.+))?$/s.exec(authority) ?? [];
  if (scheme === 'dls') throw ossHdfsRefusal();
  const ambient = ambientAlibabaCredentials('OSS', ossOptions, environment);
  return {
    name: 'OSS',
    authority,
    bucket: requireBucketName(bucket),
    endpointOption: ossOptions.endpoint.key,
    headerPrefix: 'x-oss-',
    ifAbsentHeaders: { 'x-oss-forbid-overwrite': 'true' },
    conditionRemedy: 'OSS ignores it in a bucket whose versioning is on or suspended, so use another bucket',
    encodesContinuationToken: true,
    sign: (request, credentials, key) => signForOss(request, credentials, `${bucket}/${key}`),
    presign: (request, credentials, key, seconds) => presignForOss(request, credentials, `${bucket}/${key}`, seconds),
    settings(options) {
      const origin = endpointOf(options, ownEndpoint);
      const isOwnDomain = ossOptions.ownDomain.read(options) || origin.hostname.startsWith(`${bucket}.oss-`);
      const keys = keysInOptions(ossOptions, options);
      if (!keys) requireMachineCredentials(options, ossOptions.keyId, ossOptions.secret);
      return {
        ...(isOwnDomain ? { origin, pathStyle: false } : routeTo(bucket, origin, ossOptions.pathStyle.read(options))),
        region: regionOf(options, origin),
        credentials: keys ?? ossVariables() ?? ambient,
        network: networkSettings(ossOptions, options),
        partSize: ossOptions.partSize.read(options),
        // Without it, a range that passes the end brings the whole object.
        everyRequestHeaders: { 'x-oss-range-behavior': 'standard' },
        newObjectHeaders: encryptionHeaders(options),
      };
    },
  };
}

function endpointOf(options: Options, ownEndpoint: string | undefined): URL {
  const { endpoint, secure } = ossOptions;
  const written = ownEndpoint ?? endpoint.read(options);
  if (!written) throw invalid(`storage at oss:// needs '${endpoint.key}', such as 'oss-cn-hangzhou.aliyuncs.com'`);
  const origin = originOf(written, endpoint.key, secure.read(options));
  if (/(^|\.)oss-dls[.-]/.test(origin.hostname)) throw ossHdfsRefusal();
  return origin;
}

function regionOf(options: Options, { hostname }: URL): string {
  const [, classic, dualStack] = REGION_IN_HOST.exec(hostname) ?? [];
  const region = ossOptions.region.read(options)?.replace(/^oss-/, '') ?? classic ?? dualStack;
  if (region !== undefined) return region;
  throw invalid(`the endpoint ${hostname} names no region, so set '${ossOptions.region.key}', such as 'cn-hangzhou'`);
}

function encryptionHeaders(options: Options): Headers {
  const [keyId, cipher] = [ossOptions.encryptionKey.read(options), ossOptions.dataEncryption.read(options)];
  const kind = ossOptions.encryption.read(options) ?? (keyId || cipher ? 'KMS' : undefined);
  if ((keyId || cipher) && kind !== 'KMS') {
    throw invalid(`a key or a cipher of its own needs '${ossOptions.encryption.key}' = 'KMS', not '${kind}'`);
  }
  return presentHeaders({
    'x-oss-server-side-encryption': kind,
    'x-oss-server-side-encryption-key-id': keyId,
    'x-oss-server-side-data-encryption': cipher,
  });
}

function ossHdfsRefusal(): LochanError {
  return new LochanError(
    'unsupported',
    "OSS-HDFS (dls://, or an oss-dls endpoint) is not supported: its protocol is not public, and only Alibaba's closed JindoSDK speaks it. Keep the warehouse on plain OSS, or reach it through a JindoFuse mount as a local path",
  );
}
