import { encodeQuery } from '../address.ts';
import type { Credentials } from '../credentials.ts';
import type { Headers } from '../http/exchange.ts';
import {
  canonicalHeaders,
  compactTime,
  sha256,
  signatureOf,
  UNSIGNED_PAYLOAD,
  type UnsignedRequest,
} from '../objects/signature.ts';

/** Hashing a data file would cost as much CPU as sending it, and TLS guards it already. */
const MAX_HASHED_BYTES = 1 << 20;

/** Amazon's Signature Version 4. */
export function signForAws(request: UnsignedRequest, credentials: Credentials, service: 's3' | 'sts'): Headers {
  const { method, host, path, query, body = Buffer.alloc(0), region } = request;
  const time = compactTime(request.time);
  const payload = body instanceof Uint8Array && body.length <= MAX_HASHED_BYTES ? sha256(body) : UNSIGNED_PAYLOAD;
  const headers = {
    ...request.headers,
    host,
    'x-amz-date': time,
    'x-amz-content-sha256': payload,
    ...(credentials.token === undefined ? {} : { 'x-amz-security-token': credentials.token }),
  };
  const names = Object.keys(headers).sort();
  const canonical = [method, path, encodeQuery(query), canonicalHeaders(headers, names), names.join(';'), payload];
  const scope = [time.slice(0, 8), region, service, 'aws4_request'];
  const algorithm = 'AWS4-HMAC-SHA256';
  const signature = signatureOf({ algorithm, keyPrefix: 'AWS4', scope }, credentials, time, canonical.join('\n'));
  const credential = [credentials.keyId, ...scope].join('/');
  return {
    ...headers,
    authorization: `${algorithm} Credential=${credential}, SignedHeaders=${names.join(';')}, Signature=${signature}`,
  };
}
