import { describe } from 'node:test';
import { needsCluster, sharedCluster } from '../support/cluster.ts';
import { moveTests } from './cluster/moves.ts';
import { pipelineTests } from './cluster/pipelines.ts';
import { scriptTests } from './cluster/scripts.ts';

describe('a Flink cluster', needsCluster, () => {
  const cluster = sharedCluster();
  for (const tests of [scriptTests, moveTests, pipelineTests]) tests(cluster);
});
