import '../../scripts/no-cloud.ts';
import { after, before } from 'node:test';
import { type S3Proxy, startProxy } from '../../scripts/s3/proxy.ts';
import { missingForS3, type S3Server, startS3 } from '../../scripts/s3/server.ts';
import { needs } from './needs.ts';

export const needsS3 = needs(missingForS3());

let folders = 0;

/** One SeaweedFS for the tests of a `describe(name, needsS3, …)`. Its members are there once the first test runs. */
export function sharedS3() {
  const proxies: S3Proxy[] = [];
  const s3 = {
    /** A location that nothing has used, as in `s3://lake/t1`. */
    freshFolder: () => `s3://${s3.bucket}/t${++folders}`,
    /** Another proxy in front of the server. It stops with the server. */
    async proxy(settings?: { delayMillis?: number }) {
      const proxy = await startProxy(s3, settings);
      proxies.push(proxy);
      return proxy;
    },
  } as S3Server & { freshFolder(): string; proxy(settings?: { delayMillis?: number }): Promise<S3Proxy> };
  before(async () => {
    Object.assign(s3, await startS3());
  });
  after(async () => {
    await Promise.all(proxies.map((proxy) => proxy.stop()));
    await s3.stop?.();
  });
  return s3;
}
