// The programs that the engines are, each built on first use.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { bundleAside } from '../../scripts/bundle.ts';
import type { Step } from '../../scripts/conformance/script.ts';
import { cachePath } from '../../scripts/peers/cache.ts';
import { FLINK_SQL, transcribe } from '../../scripts/peers/flink.ts';
import { pythonWith } from '../../scripts/peers/python.ts';
import { makeOnce } from '../../scripts/peers/servers.ts';
import { projectPath } from '../../scripts/project.ts';
import type { Script } from './engines.ts';

export interface Command {
  readonly program: string;
  readonly args: readonly string[];
  readonly variables?: Record<string, string>;
}

/** Runs scripts with a program that prints each statement's answer and cost. */
export function transcribed(commandFor: (script: Script) => Promise<Command>): (script: Script) => Promise<Step[]> {
  return async (script) => {
    const { program, args, variables } = await commandFor(script);
    return transcribe(program, args, { ...variables, LOCHAN_HOME: dirname(script.file) });
  };
}

/** The path of the `lochan` command, as the package has it. */
export async function builtCommand(): Promise<string> {
  await import('../../scripts/build.ts');
  return projectPath('bin/lochan.cjs');
}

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
  const variables = { UV_THREADPOOL_SIZE: '16' };
  return { program: process.execPath, args: [await bundled.get(name)!, ...args], variables };
}

export async function pythonProgram(name: string, requirements: string, args: readonly string[]): Promise<Command> {
  const variables = { PYTHONPYCACHEPREFIX: cachePath('python-bytecode', '') };
  return { program: await pythonWith(requirements), args: [projectPath(`bench/engines/${name}`), ...args], variables };
}

/** peers/java-api, on the jars of Flink's runner. */
export async function javaApi(javaFlags: string, args: readonly string[]): Promise<Command> {
  const jars = execFileSync(FLINK_SQL, ['--classpath'], { encoding: 'utf8' }).trim();
  const folder = projectPath('peers/java-api');
  const sources = readdirSync(folder).map((name) => join(folder, name));
  const classes = cachePath('java-api', jars + sources.map((source) => readFileSync(source, 'utf8')).join());
  await makeOnce(classes, ['javac', '-nowarn', '-proc:none', '-cp', jars, '-d', classes, ...sources]);
  return { program: 'java', args: [...javaFlags.split(' '), '-cp', `${classes}:${jars}`, 'Script', ...args] };
}
