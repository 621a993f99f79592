// Python environments, each made once in the peers' cache.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectPath } from '../project.ts';
import { cachePath } from './cache.ts';
import { missingPrograms } from './programs.ts';
import { makeOnce } from './servers.ts';

const INSTALL = 'python3 -m venv "$0" && "$0/bin/python" -m pip install --quiet --no-compile -r "$1"';

export function missingForPython(): string[] {
  return missingPrograms('python3', 'flock');
}

/** An interpreter that has the packages of a requirements file of this project. */
export async function pythonWith(requirementsFile: string): Promise<string> {
  const requirements = projectPath(requirementsFile);
  const folder = cachePath('python', readFileSync(requirements, 'utf8'));
  await makeOnce(folder, ['bash', '-c', INSTALL, folder, requirements]);
  return join(folder, 'bin/python');
}
