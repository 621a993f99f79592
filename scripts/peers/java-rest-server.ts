// The REST catalog server of Paimon's own tests, as a stand-in for DLF, on a free loopback port.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Options } from '../../src/types/options.ts';
import { projectPath } from '../project.ts';
import { cachePath } from './cache.ts';
import { FLINK_SQL } from './flink.ts';
import { makeOnce, supervise } from './servers.ts';

export interface JavaRestServer {
  readonly uri: string;
  /** Those that a catalog needs besides `uri`. */
  readonly options: Options;
  stop(): Promise<void>;
}

const START_LIMIT_MILLIS = 120_000;
/** In the order of the program's arguments. */
const ACCOUNT = {
  warehouse: 'shared',
  'dlf.region': 'cn-hangzhou',
  'dlf.access-key-id': 'STS.lochan-test',
  'dlf.access-key-secret': 'dlf-s3cret/with+signs',
  'dlf.security-token': 'dlf-t0ken==',
};

export async function startJavaRestServer(): Promise<JavaRestServer> {
  const source = projectPath('peers/rest-server');
  const home = cachePath(
    'rest-server',
    ['install', 'pom.xml', 'Server.java'].map((name) => readFileSync(join(source, name))).join(),
  );
  await makeOnce(home, [join(source, 'install'), home]);
  const folder = mkdtempSync(join(tmpdir(), 'lochan-rest-'));
  const [address, log] = [join(folder, 'uri'), join(folder, 'server.log')];
  const classpath = `${home}/classes:${home}/lib/*:${execFileSync(FLINK_SQL, ['--classpath'], { encoding: 'utf8' }).trim()}`;
  const java = ['java', '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-Dfile.encoding=UTF-8', '-cp', classpath];
  const { stop } = supervise(folder, [
    'bash',
    '-c',
    'exec "$@" 2>"$0"',
    log,
    ...java,
    'Server',
    folder,
    ...Object.values(ACCOUNT),
  ]);
  for (const deadline = Date.now() + START_LIMIT_MILLIS; !existsSync(address); await setTimeout(200)) {
    const written = readFileSync(log, { encoding: 'utf8', flag: 'a+' });
    if (Date.now() < deadline && !written.includes('Exception in thread "main"')) continue;
    await stop();
    throw new Error(`Paimon's REST server did not start:\n${written.slice(-4000)}`);
  }
  return { uri: readFileSync(address, 'utf8'), options: { 'token.provider': 'dlf', ...ACCOUNT }, stop };
}
