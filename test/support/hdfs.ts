import { after, before } from 'node:test';
import { type HdfsCluster, missingForHdfs, startHdfs } from '../../scripts/hdfs/cluster.ts';
import { needs } from './needs.ts';

export const needsHdfs = needs(missingForHdfs());

/** One cluster for the tests of a `describe(name, needsHdfs, …)`. Its members are there once the first test runs. */
export function sharedHdfs() {
  let folders = 0;
  const hdfs = { freshFolder: () => `${hdfs.root}/t${++folders}` } as HdfsCluster & { freshFolder(): string };
  before(async () => {
    Object.assign(hdfs, await startHdfs());
  });
  after(() => hdfs.stop?.());
  return hdfs;
}
