import { encodeKey, encodeQuery } from '../address.ts';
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

/** OSS's signature version 4. `resource` is `bucket/key`, wherever the request names the bucket. */
export function signForOss(request: UnsignedRequest, credentials: Credentials, resource: string): Headers {
  const time = compactTime(request.time);
  const headers = {
    ...request.headers,
    'x-oss-date': time,
    'x-oss-content-sha256': UNSIGNED_PAYLOAD,
    ...(credentials.token === undefined ? {} : { 'x-oss-security-token': credentials.token }),
  };
  const names = Object.keys(headers).filter((name) => SIGNED_HEADER.test(name));
  const query = encodeQuery(request.query).replace(/=(?=&|$)/g, '');
  const canonical = [
    request.method,
    `/${encodeKey(resource)}`,
    query,
    canonicalHeaders(headers, names.sort()),
    '',
    UNSIGNED_PAYLOAD,
  ];
  const scope = [time.slice(0, 8), request.region, 'oss', 'aliyun_v4_request'];
  const algorithm = 'OSS4-HMAC-SHA256';
  const signature = signatureOf({ algorithm, keyPrefix: 'aliyun_v4', scope }, credentials, time, canonical.join('\n'));
  const credential = [credentials.keyId, ...scope].join('/');
  return { ...headers, authorization: `${algorithm} Credential=${credential},Signature=${signature}` };
}
