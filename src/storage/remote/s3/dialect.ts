import type { Environment } from '../../../types/environment.ts';
import { unsupported } from '../../../types/errors.ts';
import type { Options } from '../../../types/options.ts';
import { originOf } from '../address.ts';
import type { Headers } from '../http/exchange.ts';
import { networkSettings } from '../http/network-options.ts';
import { type Dialect, presentHeaders, regionName, requireBucketName, routeTo } from '../objects/dialect.ts';
import { amazonHost, awsCredentials } from './credentials.ts';
import { optionsOfBucket, s3Options } from './options.ts';
import { presignForAws, signForAws } from './signature.ts';

const REGION_IN_HOST = /(?:^|\.)s3(?:-fips)?(?:\.dualstack)?[.-]([a-z]{2}(?:-[a-z]+)+-\d+)\.(?:vpce\.)?amazonaws\.com/;
/** An endpoint that stands for Amazon as a whole, so that the bucket's region may take its place. */
const PUBLIC_AMAZON = /^s3([.-][a-z]{2}(-[a-z]+)+-\d+)?\.amazonaws\.com$/;
const ENCRYPTIONS = { AES256: 'AES256', 'SSE-S3': 'AES256', 'SSE-KMS': 'aws:kms', 'DSSE-KMS': 'aws:kms:dsse' };

export function s3Dialect(bucket: string, environment: Environment): Dialect {
  const credentialsOf = awsCredentials(environment);
  return {
    name: 'S3',
    authority: bucket,
    bucket: requireBucketName(bucket),
    endpointOption: s3Options.endpoint.key,
    headerPrefix: 'x-amz-',
    ifAbsentHeaders: { 'if-none-match': '*' },
    conditionRemedy: 'use a version of it that has conditional writes. Reading works',
    encodesContinuationToken: false,
    sign: (request, credentials) => signForAws(request, credentials, 's3'),
    presign: (request, credentials, _, seconds) => presignForAws(request, credentials, seconds),
    settings(allOptions, namedRegion) {
      const options = optionsOfBucket(allOptions, bucket);
      const { endpoint, region } = locate(options, namedRegion);
      return {
        ...routeTo(bucket, endpoint, s3Options.pathStyle.read(options)),
        region,
        credentials: credentialsOf(options, region),
        network: networkSettings(s3Options, options),
        partSize: s3Options.partSize.read(options),
        everyRequestHeaders: presentHeaders({
          'x-amz-request-payer': s3Options.requesterPays.read(options) ? 'requester' : '',
        }),
        newObjectHeaders: encryptionHeaders(options),
      };
    },
  };
}

function locate(options: Options, namedRegion: string | undefined): { endpoint: URL; region: string } {
  const { AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL, AWS_REGION, AWS_DEFAULT_REGION } = process.env;
  const parse = (text: string): URL => originOf(text, s3Options.endpoint.key, s3Options.secure.read(options));
  const written = s3Options.endpoint.read(options) || AWS_ENDPOINT_URL_S3 || AWS_ENDPOINT_URL;
  const given = written ? parse(written) : undefined;
  const region =
    namedRegion ??
    s3Options.region.read(options) ??
    REGION_IN_HOST.exec(given?.hostname ?? '')?.[1] ??
    regionName.parse(AWS_REGION || AWS_DEFAULT_REGION || '') ??
    'us-east-1';
  const isFixed = given !== undefined && !(namedRegion && PUBLIC_AMAZON.test(given.hostname));
  return { endpoint: isFixed ? given : parse(amazonHost('s3', region)), region };
}

function encryptionHeaders(options: Options): Headers {
  const kind = s3Options.encryption.read(options);
  if (kind === undefined) return {};
  if (kind === 'SSE-C' || kind === 'CSE-KMS' || kind === 'CSE-CUSTOM')
    throw unsupported(`${kind} encryption on S3`, { remedy: 'use SSE-KMS or AES256' });
  return presentHeaders({
    'x-amz-server-side-encryption': ENCRYPTIONS[kind],
    'x-amz-server-side-encryption-aws-kms-key-id': kind.endsWith('KMS') ? s3Options.encryptionKey.read(options) : '',
  });
}
