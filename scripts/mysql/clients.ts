// Other people's MySQL clients, each installed once in the peers' cache.
import { join } from 'node:path';
import { cachePath } from '../peers/cache.ts';
import { mavenJar } from '../peers/maven.ts';
import { missingPrograms } from '../peers/programs.ts';
import { pythonWith } from '../peers/python.ts';
import { makeOnce } from '../peers/servers.ts';
import { projectPath } from '../project.ts';

const SHELL = 'mysql-client=8.4';
const CONNECTOR = 'com.mysql:mysql-connector-j:9.4.0';

export const missingForShell = (): string[] => missingPrograms('flock', 'micromamba');
export const missingForJdbc = (): string[] => missingPrograms('flock', 'java', 'mvn');

/** The command that starts the `mysql` shell, with no option files. */
export async function mysqlShell(): Promise<string[]> {
  const prefix = cachePath('mysql-client', SHELL);
  await makeOnce(prefix, ['micromamba', 'create', '-q', '-y', '-p', prefix, '-c', 'conda-forge', SHELL]);
  return [join(prefix, 'bin/mysql'), '--no-defaults'];
}

/** The command that runs peers/mysql-clients/Client.java on Connector/J. */
export async function jdbcClient(): Promise<string[]> {
  const flags = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-Dfile.encoding=UTF-8', '-Duser.timezone=UTC'];
  return ['java', ...flags, '-cp', await mavenJar(CONNECTOR), projectPath('peers/mysql-clients/Client.java')];
}

/** The command that runs peers/mysql-clients/reflect.py on SQLAlchemy and PyMySQL. */
export async function sqlAlchemyClient(): Promise<string[]> {
  return [await pythonWith('peers/mysql-clients/requirements.txt'), projectPath('peers/mysql-clients/reflect.py')];
}
