import type { Environment } from '../../types/environment.ts';
import { unsupported } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { addressOf } from './address.ts';
import type { RemoteClient } from './client.ts';

/**
 * The client for one bucket or cluster. It makes no request yet. `options` is asked before each one, and should give
 * the same object for as long as nothing has changed.
 */
export async function openClient(
  location: string,
  options: () => Promise<Options>,
  environment: Environment,
): Promise<RemoteClient> {
  const address = addressOf(location);
  const { scheme, authority } = address;
  switch (scheme) {
    case 's3':
    case 's3a':
    case 's3n': {
      const [{ openBucket }, { s3Dialect }] = await Promise.all([
        import('./objects/open.ts'),
        import('./s3/dialect.ts'),
      ]);
      return openBucket(s3Dialect(authority, environment), options, environment);
    }
    case 'oss':
    case 'dls': {
      const [{ openBucket }, { ossDialect }] = await Promise.all([
        import('./objects/open.ts'),
        import('./oss/dialect.ts'),
      ]);
      return openBucket(ossDialect(address, environment), options, environment);
    }
    case 'hdfs':
    case 'webhdfs':
    case 'swebhdfs': {
      const { openHdfs } = await import('./hdfs/hdfs-client.ts');
      return openHdfs(address, await options(), environment);
    }
    default:
      throw unsupported(`storage at ${scheme}://, as opposed to s3://, oss://, hdfs:// or a local disk,`);
  }
}
