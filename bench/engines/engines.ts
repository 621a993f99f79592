import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { bundleAside } from '../../scripts/bundle.ts';
import { FLINK_SQL } from '../../scripts/flink.ts';
import { projectPath } from '../../scripts/project.ts';
import { pythonWith } from '../../scripts/python.ts';
import type { EngineName } from '../workload.ts';

export interface Command {
  readonly program: string;
  readonly args: readonly string[];
  readonly variables?: Record<string, string>;
}

/** A program that runs a script on a warehouse, and prints each statement's answer and cost. */
export interface BenchEngine {
  readonly title: string;
  /** Statements that come before any script. */
  readonly settings?: readonly string[];
  /** `memory` limits Lochan alone. */
  command(warehouse: string, script: string, memory: string | undefined): Promise<Command>;
  /** The quickest way from no process to an answer, where that is another command. */
  quickCommand?(warehouse: string, script: string): Command;
}

export const ENGINES: Readonly<Record<EngineName, BenchEngine>> = {
  lochan: {
    title: 'Lochan',
    command: (warehouse, script, memory) => nodeProgram('lochan', [warehouse, script, memory ?? '']),
    quickCommand: (warehouse, script) => ({
      program: process.execPath,
      args: [projectPath('bin/lochan.cjs'), 'sql', '--warehouse', warehouse, '-f', script],
    }),
  },
  flink: {
    title: 'Flink',
    settings: [
      `SET 'parallelism.default' = '${availableParallelism()}'`,
      `SET 'table.exec.resource.default-parallelism' = '${availableParallelism()}'`,
      // A local cluster's default of 128 MB would make its joins and sorts spill.
      "SET 'taskmanager.memory.managed.size' = '2 gb'",
    ],
    command: async (warehouse, script) => ({
      program: FLINK_SQL,
      args: ['--time', '--warehouse', warehouse, script],
      variables: { JAVA_OPTS: process.env.JAVA_OPTS ?? '-Xmx8g' },
    }),
    quickCommand: (warehouse, script) => ({ program: FLINK_SQL, args: ['--warehouse', warehouse, script] }),
  },
  rust: {
    title: 'paimon-rust',
    command: async (warehouse, script) => ({
      program: await pythonWith('bench/engines/requirements.txt'),
      args: [projectPath('bench/engines/rust.py'), warehouse, script],
    }),
  },
  duckdb: {
    title: 'DuckDB',
    command: (warehouse, script) => nodeProgram('duckdb', [warehouse, script]),
  },
};

const bundled = new Map<string, Promise<string>>();

async function bundleProgram(name: string): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), 'lochan-bench-'));
  process.once('exit', () => rmSync(folder, { recursive: true }));
  await bundleAside({ [name]: `bench/engines/${name}.ts` }, folder);
  return join(folder, `${name}.js`);
}

/** A program of this folder, bundled as the package is, so that no loader adds to its time or memory. */
export async function nodeProgram(name: string, args: readonly string[]): Promise<Command> {
  if (!bundled.has(name)) bundled.set(name, bundleProgram(name));
  return {
    program: process.execPath,
    args: [await bundled.get(name)!, ...args],
    variables: { UV_THREADPOOL_SIZE: '16' },
  };
}
