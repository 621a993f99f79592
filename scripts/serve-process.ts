// `lochan serve` in a process of its own, for tests and benchmarks.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { projectPath } from './project.ts';

export interface ServeProcess extends AsyncDisposable {
  readonly url: string;
  /** The token in the console's link, if that has one. */
  readonly token: string | undefined;
  /** What it has written to standard error so far. */
  readonly log: readonly string[];
  /** Gives its exit status. */
  stop(signal: NodeJS.Signals): Promise<number | null>;
}

/** `args` are Node's, and so name the program and its command. It listens on a free port. */
export async function startServeProcess(args: readonly string[], variables: NodeJS.ProcessEnv): Promise<ServeProcess> {
  const child = spawn(process.execPath, [...args, '--port', '0'], {
    cwd: projectPath(),
    env: { ...process.env, ...variables },
  });
  const closed = once(child, 'close');
  const log: string[] = [];
  createInterface(child.stderr).on('line', (line) => log.push(line));
  const stop = async (signal: NodeJS.Signals): Promise<number | null> => {
    child.kill(signal);
    return (await closed)[0];
  };
  for await (const line of createInterface(child.stdout)) {
    const [, url, token] = /Console +(\S+?)\/(?:#token=(\S+))?$/.exec(line) ?? [];
    if (url === undefined) continue;
    child.stdout.resume();
    return { url, token, log, stop, [Symbol.asyncDispose]: async () => void (await stop('SIGKILL')) };
  }
  await closed;
  throw new Error(`the server did not start:\n${log.join('\n')}`);
}
