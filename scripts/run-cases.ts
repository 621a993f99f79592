// The command line of a program that runs cases and counts those that pass.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { messageOf } from '../src/types/errors.ts';

/** Later problems of a case often follow from its first. */
export const MOST_SHOWN = 5;

/** The cases at the command's paths. `script` is its name in package.json. */
export function casesOf(command: Command, script: string, find: (path: string) => string[]): string[] {
  // npm starts a script in the package's folder, wherever it was called from.
  process.chdir(process.env.npm_lifecycle_event === script ? (process.env.INIT_CWD ?? '.') : '.');
  return command.args.flatMap((path) => {
    const found = existsSync(path) ? find(path) : [];
    return found.length > 0 ? found : command.error(`error: there is nothing to run at ${resolve(path)}`);
  });
}

/** `run` gives the problems of a case. */
export async function runCases(
  cases: readonly string[],
  run: (path: string) => Promise<string[]>,
  all = false,
): Promise<void> {
  let failed = 0;
  for (const path of cases) {
    const reports = await run(path).catch((error) => [`${path}: ${messageOf(error)}`]);
    console.log(`${reports.length === 0 ? 'ok  ' : 'FAIL'} ${path}`);
    const shown = all ? reports : reports.slice(0, MOST_SHOWN);
    for (const report of shown) console.log(report.replace(/^/gm, '  '));
    if (reports.length > shown.length) console.log(`  and ${reports.length - shown.length} more, which --all shows`);
    if (reports.length > 0) failed++;
  }
  console.log(`${cases.length - failed} passed, ${failed} failed`);
  if (failed > 0) process.exitCode = 1;
}
