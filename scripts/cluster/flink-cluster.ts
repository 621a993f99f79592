// A Flink cluster with two task managers and its SQL Gateway, on free loopback ports.
import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { missingForFlink } from '../peers/flink.ts';
import { missingPrograms } from '../peers/programs.ts';
import { freePort, LOOPBACK, supervise } from '../peers/servers.ts';
import { projectPath } from '../project.ts';

export interface FlinkCluster {
  /** The SQL Gateway's URL. */
  readonly gateway: string;
  /** The URL of the job manager's REST API. */
  readonly jobManager: string;
  /** With SIGKILL. A new one takes its place. */
  killTaskManager(which: 1 | 2): void;
  stop(): Promise<void>;
}

/** The first start fetches the jars. */
const START_LIMIT_MILLIS = 600_000;

export const missingForCluster = (): string[] => [...missingForFlink(), ...missingPrograms('setpriv')];

export async function startFlinkCluster(): Promise<FlinkCluster> {
  const folder = mkdtempSync(join(tmpdir(), 'lochan-flink-'));
  const ports = await Promise.all([freePort(), freePort(), freePort()]);
  const { stop } = supervise(folder, [
    'env',
    'SLOTS=8',
    projectPath('peers/flink-gateway'),
    folder,
    ...ports.map(String),
  ]);
  const [gateway, jobManager] = ports.map((port) => `http://${LOOPBACK}:${port}`) as [string, string];
  const read = (name: string): string => readFileSync(join(folder, name), { encoding: 'utf8', flag: 'a+' });
  for (const deadline = Date.now() + START_LIMIT_MILLIS; !(await isUp(gateway, jobManager)); await setTimeout(500)) {
    const logs = read('jobmanager.log') + read('gateway.log');
    if (Date.now() < deadline && !logs.includes('Exception')) continue;
    await stop();
    throw new Error(`Flink did not start:\n${logs.slice(-4000)}`);
  }
  return {
    gateway,
    jobManager,
    killTaskManager: (which) => void process.kill(Number.parseInt(read(`taskmanager-${which}.pid`), 10), 'SIGKILL'),
    stop,
  };
}

async function isUp(gateway: string, jobManager: string): Promise<boolean> {
  try {
    const overview = (await (await fetch(`${jobManager}/overview`)).json()) as { taskmanagers: number };
    return overview.taskmanagers === 2 && (await fetch(`${gateway}/v1/info`)).ok;
  } catch {
    return false;
  }
}
