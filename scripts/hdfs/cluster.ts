// A throw-away HDFS, Hadoop's mini cluster, on free loopback ports.
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Options } from '../../src/types/options.ts';
import { cachePath } from '../peers/cache.ts';
import { missingPrograms } from '../peers/programs.ts';
import { LOOPBACK, makeOnce, supervise } from '../peers/servers.ts';
import { projectPath } from '../project.ts';

export interface HdfsCluster extends AsyncDisposable {
  /** As Java names it, by the port for RPC: `hdfs://127.0.0.1:1234`. */
  readonly root: string;
  /** The name node's host and port for HTTP. */
  readonly httpAddress: string;
  /** Those of a catalog on this cluster, for its superuser. */
  readonly options: Options;
  /** Also removes the data. Both happen by themselves when this process ends, however it does. */
  stop(): Promise<void>;
}

const START_LIMIT_MILLIS = 180_000;
const JAVA_FLAGS = [
  ...['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-Xmx512m', '-Djava.net.preferIPv4Stack=true'],
  ...['--add-opens=java.base/java.lang=ALL-UNNAMED', '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn'],
];

export const missingForHdfs = (): string[] => missingPrograms('java', 'javac', 'mvn', 'flock');

export async function startHdfs(): Promise<HdfsCluster> {
  const recipe = ['install', 'pom.xml', 'Cluster.java'].map((name) => readFileSync(projectPath('peers/hdfs', name)));
  const home = cachePath('hdfs', recipe.join());
  await makeOnce(home, [projectPath('peers/hdfs/install'), home]);
  const folder = mkdtempSync(join(tmpdir(), 'lochan-hdfs-'));
  const [ports, log] = [join(folder, 'ports'), join(folder, 'cluster.log')];
  const java = ['java', ...JAVA_FLAGS, `-Djava.io.tmpdir=${folder}`, '-cp', `${home}/lib/*:${home}/classes`];
  const { stop } = supervise(folder, ['bash', '-c', 'exec "$@" 2>"$0"', log, ...java, 'Cluster', folder]);

  for (const deadline = Date.now() + START_LIMIT_MILLIS; !existsSync(ports); await setTimeout(200)) {
    const written = readFileSync(log, { encoding: 'utf8', flag: 'a+' });
    if (Date.now() > deadline || written.includes('Exception in thread "main"')) {
      await stop();
      throw new Error(`HDFS did not start:\n${written.slice(-4000)}`);
    }
  }
  const [rpcPort, httpPort] = readFileSync(ports, 'utf8').split(' ');
  const httpAddress = `${LOOPBACK}:${httpPort}`;
  const options = { 'dfs.namenode.http-address': httpAddress, 'hadoop.user.name': userInfo().username };
  return { root: `hdfs://${LOOPBACK}:${rpcPort}`, httpAddress, options, stop, [Symbol.asyncDispose]: stop };
}
