// What throw-away servers share: things made once in the peers' cache, a port, and an end with their parent.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { dirname } from 'node:path';
import { promisify } from 'node:util';

export const LOOPBACK = '127.0.0.1';

/** Runs the command that makes `folder`. Test files run side by side, and any of them may be killed half-way. */
export async function makeOnce(folder: string, command: readonly string[]): Promise<void> {
  mkdirSync(dirname(folder), { recursive: true });
  const script = '[ -e "$0.done" ] || { rm -rf "$0" && "$@" && touch "$0.done"; }';
  await promisify(execFile)('flock', [`${folder}.lock`, 'bash', '-c', script, folder, ...command]);
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export interface Supervised {
  /** Resolves once the server has shut down and is starting again. */
  restart(): Promise<void>;
  /** Also removes the folder. Both happen by themselves when this process ends, however it does. */
  stop(): Promise<void>;
}

/** Each line of input restarts the server. The input ends with the parent process, even one that is killed. */
const SUPERVISOR = `
  trap '' INT
  while "$@" </dev/null >/dev/null & read -r; do kill $!; wait; echo; done
  kill -9 $!; wait; rm -rf "$0"`;

export function supervise(folder: string, command: readonly string[]): Supervised {
  const supervisor = spawn('bash', ['-c', SUPERVISOR, folder, ...command], {
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: true,
  });
  const exited = once(supervisor, 'exit');
  const output = supervisor.stdout as Socket;
  for (const handle of [supervisor, supervisor.stdin as Socket, output]) handle.unref();
  return {
    async restart() {
      output.ref();
      supervisor.stdin.write('\n');
      await once(output, 'data');
      output.unref();
    },
    async stop() {
      supervisor.ref();
      supervisor.stdin.end();
      await exited;
    },
  };
}
