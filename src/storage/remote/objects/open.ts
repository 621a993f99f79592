import type { Environment } from '../../../types/environment.ts';
import type { Options } from '../../../types/options.ts';
import type { RemoteClient } from '../client.ts';
import { Bucket } from './bucket.ts';
import type { Dialect } from './dialect.ts';
import { ObjectClient } from './object-client.ts';

export async function openBucket(
  dialect: Dialect,
  options: () => Promise<Options>,
  environment: Environment,
): Promise<RemoteClient> {
  return new ObjectClient(new Bucket(dialect, options, await options(), environment), environment);
}
