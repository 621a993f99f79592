// The two ways in which Alibaba Cloud's Data Lake Formation wants requests signed.

import { createHash, createHmac } from 'node:crypto';
import { formDecode } from '../../../storage/remote/address.ts';
import type { Credentials } from '../../../storage/remote/credentials.ts';
import type { Headers } from '../../../storage/remote/http/exchange.ts';
import { compactTime, signatureOf, UNSIGNED_PAYLOAD } from '../../../storage/remote/objects/signature.ts';
import { formEncode } from '../protocol/names.ts';

export interface SignedParts {
  readonly method: string;
  /** From `/v1` on, encoded. */
  readonly path: string;
  /** Not encoded. */
  readonly query: Readonly<Record<string, string>>;
  readonly body: Buffer | undefined;
}

const ALGORITHM = 'DLF4-HMAC-SHA256';
const JSON_TYPE = 'application/json';

/** For the endpoints within a VPC. */
export function signForRegion(request: SignedParts, key: Credentials, region: string, now: number): Headers {
  const time = compactTime(now);
  const headers = {
    ...bodyHeaders(request),
    'x-dlf-content-sha256': UNSIGNED_PAYLOAD,
    'x-dlf-date': time,
    'x-dlf-version': 'v1',
    ...(key.token && { 'x-dlf-security-token': key.token }),
  };
  const canonical = [request.method, request.path, queryText(request, formEncode), ...lines(headers), UNSIGNED_PAYLOAD];
  const scope = [time.slice(0, 8), region, 'DlfNext', 'aliyun_v4_request'];
  const signature = signatureOf(
    { algorithm: ALGORITHM, keyPrefix: 'aliyun_v4', scope },
    key,
    time,
    canonical.join('\n'),
  );
  const credential = [key.keyId, ...scope].join('/');
  return { ...headers, authorization: `${ALGORITHM} Credential=${credential},Signature=${signature}` };
}

/** For the public endpoints, which take Alibaba Cloud's ROA signature. */
export function signForOpenApi(request: SignedParts, key: Credentials, nonce: string, now: number): Headers {
  const [date, body] = [new Date(now).toUTCString(), bodyHeaders(request)];
  const own = {
    'x-acs-signature-method': 'HMAC-SHA1',
    'x-acs-signature-nonce': nonce,
    'x-acs-signature-version': '1.0',
    'x-acs-version': '2026-01-18',
    ...(key.token && { 'x-acs-security-token': key.token }),
  };
  const query = queryText(request, (value) => value);
  const resource = formDecode(request.path) + (query && `?${query}`);
  const text = [request.method, JSON_TYPE, body['content-md5'], body['content-type'], date, ...lines(own), resource];
  const signature = createHmac('sha1', key.secret).update(text.join('\n')).digest('base64');
  return { ...body, ...own, accept: JSON_TYPE, date, authorization: `acs ${key.keyId}:${signature}` };
}

function bodyHeaders({ body }: SignedParts): Headers {
  return body ? { 'content-md5': createHash('md5').update(body).digest('base64'), 'content-type': JSON_TYPE } : {};
}

function queryText({ query }: SignedParts, encode: (value: string) => string): string {
  return Object.keys(query)
    .sort()
    .map((name) => (query[name] ? `${name}=${encode(query[name])}` : name))
    .join('&');
}

function lines(headers: Headers): string[] {
  return Object.keys(headers)
    .sort()
    .map((name) => `${name}:${headers[name]}`);
}
