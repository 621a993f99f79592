import type { Environment } from '../../../types/environment.ts';
import type { Options } from '../../../types/options.ts';
import type { RemoteClient } from '../client.ts';
import { Bucket } from './bucket.ts';
import { type Dialect, requireBucketName } from './dialect.ts';
import { ObjectClient } from './object-client.ts';

export async function openBucket(
  name: string,
  dialect: Dialect,
  options: () => Promise<Options>,
  environment: Environment,
): Promise<RemoteClient> {
  return new ObjectClient(
    new Bucket(requireBucketName(name), dialect, options, await options(), environment),
    environment,
  );
}
