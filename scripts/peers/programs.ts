import { spawnSync } from 'node:child_process';

/** Those of the programs that are not on the PATH. */
export function missingPrograms(...programs: string[]): string[] {
  return programs.filter((program) => spawnSync('bash', ['-c', 'command -v "$0"', program]).status !== 0);
}
