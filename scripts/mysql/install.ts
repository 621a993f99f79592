// MySQL's programs and an initialised data folder, each made once in the peers' cache.
import { spawnSync } from 'node:child_process';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { cachePath } from '../peers/cache.ts';
import { missingPrograms } from '../peers/programs.ts';
import { makeOnce } from '../peers/servers.ts';

export type MysqlVersion = '8.4' | '8.0';

const PACKAGES = { '8.4': 'mysql-server=8.4', '8.0': 'mysql-server=8.0.33' };

/** Options that every run of mysqld gets, and that must come first. */
export const BASE_ARGS = ['--no-defaults', `--user=${userInfo().username}`, '--innodb-redo-log-capacity=16M'];

function isOnPath(version: MysqlVersion): boolean {
  const { stdout } = spawnSync('mysqld', ['--version'], { encoding: 'utf8' });
  return stdout?.includes(` Ver ${version}.`) === true;
}

/** The programs that this machine lacks to run that version. */
export function missingForMysql(version: MysqlVersion = '8.4'): string[] {
  return isOnPath(version) ? missingPrograms('flock') : missingPrograms('flock', 'micromamba');
}

/** The `mysqld` on the PATH if it has that version, and otherwise conda-forge's. */
export async function installMysqld(version: MysqlVersion): Promise<string> {
  if (isOnPath(version)) return 'mysqld';
  const prefix = cachePath(`mysql-${version}`, PACKAGES[version]);
  await makeOnce(prefix, ['micromamba', 'create', '-q', '-y', '-p', prefix, '-c', 'conda-forge', PACKAGES[version]]);
  return join(prefix, 'bin/mysqld');
}

/** A data folder to copy, which is much quicker than initialising another. */
export async function emptyDataFolder(mysqld: string, version: MysqlVersion, args: readonly string[]): Promise<string> {
  const fixedAtStart = args.filter((arg) => /^--lower[-_]case[-_]table[-_]names/.test(arg));
  const command = [mysqld, ...BASE_ARGS, ...fixedAtStart, '--initialize-insecure'];
  const folder = cachePath(`mysql-${version}-data`, command.join(' '));
  await makeOnce(folder, [...command, `--datadir=${folder}`]);
  return folder;
}
