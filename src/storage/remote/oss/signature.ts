import { encodeKey, encodeQuery, type Query } from '../address.ts';
import type { Credentials } from '../credentials.ts';
import type { Headers } from '../http/exchange.ts';
import {
  canonicalHeaders,
  compactTime,
  signatureOf,
  UNSIGNED_PAYLOAD,
  type UnsignedRequest,
} from '../objects/signature.ts';

const SIGNED_HEADER = /^(x-oss-|content-type$|content-md5$)/;

const ALGORITHM = 'OSS4-HMAC-SHA256';

const scopeOf = ({ time, region }: UnsignedRequest): string[] => [
  compactTime(time).slice(0, 8),
  region,
  'oss',
  'aliyun_v4_request',
];

const credentialOf = (request: UnsignedRequest, { keyId }: Credentials): string =>
  [keyId, ...scopeOf(request)].join('/');

const tokenOf = ({ token }: Credentials): Query => (token === undefined ? {} : { 'x-oss-security-token': token });

/** OSS's signature version 4. `resource` is `bucket/key`, wherever the request names the bucket. */
export function signForOss(request: UnsignedRequest, credentials: Credentials, resource: string): Headers {
  const headers = {
    ...request.headers,
    'x-oss-date': compactTime(request.time),
    'x-oss-content-sha256': UNSIGNED_PAYLOAD,
    ...tokenOf(credentials),
  };
  const signature = signatureFor({ ...request, headers }, credentials, resource);
  return {
    ...headers,
    authorization: `${ALGORITHM} Credential=${credentialOf(request, credentials)},Signature=${signature}`,
  };
}

export function presignForOss(
  request: UnsignedRequest,
  credentials: Credentials,
  resource: string,
  seconds: number,
): Query {
  const query = {
    'x-oss-signature-version': ALGORITHM,
    'x-oss-credential': credentialOf(request, credentials),
    'x-oss-date': compactTime(request.time),
    'x-oss-expires': String(seconds),
    ...tokenOf(credentials),
  };
  return { ...query, 'x-oss-signature': signatureFor({ ...request, query }, credentials, resource) };
}

function signatureFor(request: UnsignedRequest, credentials: Credentials, resource: string): string {
  const { method, headers } = request;
  const names = Object.keys(headers).filter((name) => SIGNED_HEADER.test(name));
  const query = encodeQuery(request.query).replace(/=(?=&|$)/g, '');
  const canonical = [
    method,
    `/${encodeKey(resource)}`,
    query,
    canonicalHeaders(headers, names.sort()),
    '',
    UNSIGNED_PAYLOAD,
  ];
  const scheme = { algorithm: ALGORITHM, keyPrefix: 'aliyun_v4', scope: scopeOf(request) };
  return signatureOf(scheme, credentials, compactTime(request.time), canonical.join('\n'));
}
