// Version 4 signatures. Amazon's and Alibaba's derive the key alike, and differ in what they sign.

import { createHmac } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { sha256 } from '../../../types/digest.ts';
import type { Query } from '../address.ts';
import type { Credentials } from '../credentials.ts';
import type { Body, Headers } from '../http/exchange.ts';

export interface UnsignedRequest {
  readonly method: string;
  readonly host: string;
  /** Encoded. */
  readonly path: string;
  readonly query: Query;
  /** With names in lower case. */
  readonly headers: Headers;
  readonly body?: Body | undefined;
  readonly region: string;
  /** Milliseconds since 1970. */
  readonly time: number;
}

export interface SigningScheme {
  readonly algorithm: string;
  readonly keyPrefix: string;
  /** The day, the region, the service and a closing word. */
  readonly scope: readonly string[];
}

export const UNSIGNED_PAYLOAD = 'UNSIGNED-PAYLOAD';

const signingKeys = new LRUCache<string, Buffer>({ max: 256 });

/** As in `20130524T000000Z`. */
export const compactTime = (time: number): string => new Date(time).toISOString().replace(/[-:]|\.\d+/g, '');

export function canonicalHeaders(headers: Headers, names: readonly string[]): string {
  return names.map((name) => `${name}:${headers[name]!.trim()}\n`).join('');
}

export function signatureOf(scheme: SigningScheme, { secret }: Credentials, time: string, canonical: string): string {
  const scope = scheme.scope.join('/');
  const name = `${scope}/${secret}`;
  const key =
    signingKeys.get(name) ??
    scheme.scope.reduce<Buffer>(
      (derived, part) => createHmac('sha256', derived).update(part).digest(),
      Buffer.from(scheme.keyPrefix + secret),
    );
  signingKeys.set(name, key);
  return createHmac('sha256', key)
    .update([scheme.algorithm, time, scope, sha256(canonical)].join('\n'))
    .digest('hex');
}
