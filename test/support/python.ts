import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { missingForPython, pythonWith } from '../../scripts/peers/python.ts';
import { needs } from './needs.ts';

export const needsPython = needs(missingForPython());

/** Runs a program that may import `pypaimon`, `lance`, `mosaic` and `pyarrow`, and gives what it prints. */
export async function runPython(program: string, ...args: string[]) {
  const python = await pythonWith('peers/python/requirements.txt');
  const { stdout } = await promisify(execFile)(python, ['-c', program, ...args], {
    maxBuffer: Number.POSITIVE_INFINITY,
    env: { ...process.env, AWS_EC2_METADATA_DISABLED: 'true' },
  });
  return stdout;
}
