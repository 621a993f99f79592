import { after, before } from 'node:test';
import { type FlinkCluster, missingForCluster, startFlinkCluster } from '../../scripts/cluster/flink-cluster.ts';
import { needs } from './needs.ts';

export const needsCluster = needs(missingForCluster());

/** One cluster for the tests of a `describe(name, needsCluster, …)`. Its members are there once the first test runs. */
export function sharedCluster() {
  const cluster = {} as FlinkCluster;
  before(async () => {
    Object.assign(cluster, await startFlinkCluster());
  });
  after(() => cluster.stop?.());
  return cluster;
}
