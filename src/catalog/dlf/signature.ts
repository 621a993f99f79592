import { createHmac } from 'node:crypto';
import { encodeQuery } from '../../storage/remote/address.ts';
import type { Credentials } from '../../storage/remote/credentials.ts';
import type { Headers } from '../../storage/remote/http/exchange.ts';
import { canonicalHeaders, type UnsignedRequest } from '../../storage/remote/objects/signature.ts';
import { sha256 } from '../../types/digest.ts';

const ALGORITHM = 'ACS3-HMAC-SHA256';

/** Version 3 of the signature of Alibaba Cloud's OpenAPI gateway. */
export function signForGateway(
  request: Omit<UnsignedRequest, 'region' | 'body'> & { readonly body: Buffer | undefined },
  credentials: Credentials,
  nonce: string,
): Headers {
  const payload = sha256(request.body ?? '');
  const headers = {
    ...request.headers,
    host: request.host,
    'x-acs-date': new Date(request.time).toISOString().replace(/\.\d+/, ''),
    'x-acs-signature-nonce': nonce,
    'x-acs-content-sha256': payload,
    ...(credentials.token && { 'x-acs-accesskey-id': credentials.keyId, 'x-acs-security-token': credentials.token }),
  };
  const names = Object.keys(headers).sort();
  const { method, path, query } = request;
  const canonical = [method, path, encodeQuery(query), canonicalHeaders(headers, names), names.join(';'), payload];
  const signature = createHmac('sha256', credentials.secret)
    .update(`${ALGORITHM}\n${sha256(canonical.join('\n'))}`)
    .digest('hex');
  return {
    ...headers,
    authorization: `${ALGORITHM} Credential=${credentials.keyId},SignedHeaders=${names.join(';')},Signature=${signature}`,
  };
}
