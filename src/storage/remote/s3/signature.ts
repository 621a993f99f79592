import { sha256 } from '../../../types/digest.ts';
import { encodeQuery, type Query } from '../address.ts';
import type { Credentials } from '../credentials.ts';
import type { Headers } from '../http/exchange.ts';
import {
  canonicalHeaders,
  compactTime,
  type SigningScheme,
  signatureOf,
  UNSIGNED_PAYLOAD,
  type UnsignedRequest,
} from '../objects/signature.ts';

/** Hashing a data file would cost as much CPU as sending it, and TLS guards it already. */
const MAX_HASHED_BYTES = 1 << 20;

function schemeOf(time: string, region: string, service: string): SigningScheme {
  return {
    algorithm: 'AWS4-HMAC-SHA256',
    keyPrefix: 'AWS4',
    scope: [time.slice(0, 8), region, service, 'aws4_request'],
  };
}

export function presignForAws(request: UnsignedRequest, credentials: Credentials, seconds: number): Query {
  const { method, host, path, region } = request;
  const time = compactTime(request.time);
  const scheme = schemeOf(time, region, 's3');
  const query = {
    'X-Amz-Algorithm': scheme.algorithm,
    'X-Amz-Credential': [credentials.keyId, ...scheme.scope].join('/'),
    'X-Amz-Date': time,
    'X-Amz-Expires': String(seconds),
    'X-Amz-SignedHeaders': 'host',
    ...(credentials.token === undefined ? {} : { 'X-Amz-Security-Token': credentials.token }),
    // Some stores guess a type from the bytes, and a browser would run what looks like a page.
    'response-content-type': 'application/octet-stream',
  };
  const canonical = [method, path, encodeQuery(query), canonicalHeaders({ host }, ['host']), 'host', UNSIGNED_PAYLOAD];
  return { ...query, 'X-Amz-Signature': signatureOf(scheme, credentials, time, canonical.join('\n')) };
}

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
  const scheme = schemeOf(time, region, service);
  const { algorithm, scope } = scheme;
  const signature = signatureOf(scheme, credentials, time, canonical.join('\n'));
  const credential = [credentials.keyId, ...scope].join('/');
  return {
    ...headers,
    authorization: `${algorithm} Credential=${credential}, SignedHeaders=${names.join(';')}, Signature=${signature}`,
  };
}
