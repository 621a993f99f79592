import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** A path in the cache of peers/flink-sql, for something made from `recipe`. Another recipe gives another path. */
export function cachePath(name: string, recipe: string): string {
  const { LOCHAN_PEERS, XDG_CACHE_HOME = join(homedir(), '.cache') } = process.env;
  const digest = createHash('sha256').update(recipe).digest('hex').slice(0, 12);
  return join(LOCHAN_PEERS ?? join(XDG_CACHE_HOME, 'lochan-peers'), `${name}-${digest}`);
}
