import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { projectPath, scratchFolder } from './folders.ts';

let home: string | undefined;

/** Starts `lochan` from source. The processes of one test file share a home. */
export function startCli(args: readonly string[], warehouse = scratchFolder()) {
  home ??= scratchFolder();
  const command = ['--import', 'tsx', projectPath('src/cli/main.ts'), ...args, '--warehouse', warehouse];
  return spawn(process.execPath, command, { cwd: projectPath(), env: { ...process.env, LOCHAN_HOME: home } });
}

export async function finish(child, output = text(child.stdout)) {
  const [stdout, stderr, [status]] = await Promise.all([output, text(child.stderr), once(child, 'exit')]);
  // A busy machine adds progress lines.
  return { stdout, stderr: stderr.replace(/^.*\(\d+ s\)\n/gm, ''), status };
}
