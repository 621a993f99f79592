import { invalid } from '../../../types/errors.ts';
import { encodeKey, encodeQuery } from '../address.ts';
import type { Credentials } from '../credentials.ts';
import type { BucketSettings, Dialect } from './dialect.ts';

export interface LinkRequest {
  readonly key: string;
  /** Milliseconds since 1970. */
  readonly time: number;
  readonly seconds: number;
}

/** A URL by which anyone may GET one object for some time. */
export function presignedUrl(
  dialect: Dialect,
  { origin, pathStyle, region }: BucketSettings,
  credentials: Credentials | undefined,
  { key, time, seconds }: LinkRequest,
): string {
  if (!credentials) throw invalid(`a presigned URL needs credentials, but ${dialect.bucket} is reached without any`);
  // Such an endpoint of OSS is known only within Alibaba's network.
  const url = new URL(origin.origin.replace(/-internal(?=\.aliyuncs\.com(:\d+)?$)/, ''));
  const path = `${pathStyle ? `/${dialect.bucket}` : ''}/${encodeKey(key)}`;
  const request = { method: 'GET', host: url.host, path, query: {}, headers: {}, region, time };
  return `${url.origin}${path}?${encodeQuery(dialect.presign(request, credentials, key, seconds))}`;
}
