import { isIP } from 'node:net';
import { invalid } from '../../../types/errors.ts';
import { type Options, type OptionType, optionTypes } from '../../../types/options.ts';
import type { Query } from '../address.ts';
import type { CredentialSource, Credentials } from '../credentials.ts';
import type { Headers } from '../http/exchange.ts';
import type { NetworkSettings } from '../http/service.ts';
import type { UnsignedRequest } from './signature.ts';

/** What the options say of one bucket. */
export interface BucketSettings extends Route {
  readonly region: string;
  /** None for a public bucket. */
  readonly credentials: CredentialSource | undefined;
  readonly network: NetworkSettings;
  readonly partSize: number;
  readonly everyRequestHeaders: Headers;
  /** They ask for encryption. */
  readonly newObjectHeaders: Headers;
}

export interface Route {
  readonly origin: URL;
  /** The path names the bucket. */
  readonly pathStyle: boolean;
}

/** What sets one bucket's store apart. S3 and OSS share their requests and replies otherwise. */
export interface Dialect {
  readonly name: string;
  /** What locations have after their scheme. */
  readonly authority: string;
  readonly bucket: string;
  readonly endpointOption: string;
  readonly headerPrefix: string;
  /** They make a PUT fail if the object exists. */
  readonly ifAbsentHeaders: Headers;
  /** What to do about a store that ignores those. */
  readonly conditionRemedy: string;
  /** In a listing with encoded keys. */
  readonly encodesContinuationToken: boolean;
  /** `region` is the one that the service has named, if it has. */
  settings(options: Options, region: string | undefined): BucketSettings;
  /** The request's headers with a signature. */
  sign(request: UnsignedRequest, credentials: Credentials, key: string): Headers;
  /** The query that stands in for those headers for so many seconds. */
  presign(request: UnsignedRequest, credentials: Credentials, key: string, seconds: number): Query;
}

export const regionName: OptionType<string> = {
  expected: 'the name of a region',
  parse: (text) => /^[\w-]+$/.exec(text.trim())?.[0],
};

export const partSize: OptionType<number> = {
  expected: 'a size from 5 mb to 1 gb',
  parse: (text) => [optionTypes.size.parse(text)].find((bytes = 0) => bytes >= 5 * 2 ** 20 && bytes <= 2 ** 30),
};

export function requireBucketName(bucket: string): string {
  if (/^[a-z\d][\w.-]{0,254}$/i.test(bucket)) return bucket;
  throw invalid(`'${bucket}' is not the name of a bucket; a host and port belong in the endpoint option`);
}

/** A bucket goes into the host name only where DNS and wildcard certificates allow it. */
export function routeTo(bucket: string, endpoint: URL, pathStyle: boolean): Route {
  const { hostname, host, protocol } = endpoint;
  const hasSubdomains = hostname.includes('.') && !hostname.startsWith('[') && isIP(hostname) === 0;
  return pathStyle || !hasSubdomains || !/^[a-z\d-]{1,63}$/.test(bucket)
    ? { origin: endpoint, pathStyle: true }
    : { origin: new URL(`${protocol}//${bucket}.${host}`), pathStyle: false };
}

/** Those of the headers that have a value. */
export function presentHeaders(headers: Readonly<Record<string, string | undefined>>): Headers {
  return Object.fromEntries(Object.entries(headers).filter((entry): entry is [string, string] => Boolean(entry[1])));
}
