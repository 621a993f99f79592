import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { parseSteps, type Step } from '../conformance/script.ts';
import { projectPath } from '../project.ts';
import { missingPrograms } from './programs.ts';

export const FLINK_SQL = projectPath('peers/flink-sql');

/** The programs that Flink's runner needs and this machine lacks. */
export function missingForFlink(): string[] {
  return missingPrograms('java', 'javac', 'mvn', 'flock');
}

/** Runs a program that prints a script with each answer under its statement, as peers/flink-sql does. */
export async function transcribe(
  program: string,
  args: readonly string[],
  variables: Record<string, string> = {},
): Promise<Step[]> {
  const env = { ...process.env, LC_ALL: 'C.UTF-8', ...variables };
  const { stdout } = await promisify(execFile)(program, args, { env, maxBuffer: 2 ** 30 });
  return parseSteps(stdout);
}
