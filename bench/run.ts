import {
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { type Step, scriptOf } from '../scripts/conformance/script.ts';
import { cachePath } from '../scripts/peers/cache.ts';
import { ENGINES, type Script } from './engines/engines.ts';
import type { EngineName, Input, Suite } from './workload.ts';

export interface Settings {
  readonly only: readonly EngineName[] | undefined;
  /** The engine that writes generated input. */
  readonly input: EngineName;
  readonly runs: number;
  readonly scale: number;
  readonly memory: string | undefined;
}

/** One engine's run of a suite. */
export interface Run {
  /** The steps of each scenario. */
  readonly steps: readonly (readonly Step[])[];
  /** What it left in the database's folder. */
  readonly files: readonly string[];
}

export async function inScratchFolder<T>(task: (folder: string) => Promise<T>, parent = tmpdir()): Promise<T> {
  const folder = mkdtempSync(join(parent, 'lochan-bench-'));
  try {
    return await task(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export async function runStatements(
  name: EngineName,
  warehouse: string,
  statements: readonly string[],
  memory?: string,
): Promise<Step[]> {
  const { settings = [], needsTables, run } = ENGINES[name];
  if (needsTables) {
    const creations = statements.filter((sql) => /^(CREATE (TABLE|CATALOG)|USE)/.test(sql));
    requireSuccess('lochan', await runStatements('lochan', warehouse, creations));
  }
  return inScratchFolder(async (folder) => {
    const steps = await run(scriptIn(folder, warehouse, [...settings, ...statements], memory));
    return steps.slice(settings.length);
  });
}

export function scriptIn(folder: string, warehouse: string, statements: readonly string[], memory?: string): Script {
  const file = join(folder, 'script.sql');
  writeFileSync(file, scriptOf(statements));
  return { warehouse, statements, file, memory };
}

export function requireSuccess(name: EngineName, steps: readonly Step[]): void {
  for (const { sql, answer } of steps) {
    if (answer.kind === 'failure') throw new Error(`${ENGINES[name].title} failed on ${sql}\n${answer.message}`);
  }
}

/** The warehouse that holds the input, generated if the cache lacks it. */
export async function inputWarehouse(input: Input, usualWriter: EngineName): Promise<string> {
  const { writer = usualWriter } = input;
  const folder = cachePath(`${input.name}-by-${writer}`, scriptOf(input.statements));
  if (existsSync(folder)) return folder;
  console.error(`Generating ${input.name} with ${ENGINES[writer].title}, into ${folder}`);
  mkdirSync(dirname(folder), { recursive: true });
  await inScratchFolder(async (partial) => {
    requireSuccess(writer, await runStatements(writer, partial, input.statements));
    // Another run may have made it meanwhile.
    if (!existsSync(folder)) renameSync(partial, folder);
  }, dirname(folder));
  return folder;
}

export async function inputsOf(suite: Suite, settings: Settings): Promise<Set<string>> {
  const folders = new Set<string>();
  for (const { input } of [suite, ...suite.scenarios])
    if (input) folders.add(await inputWarehouse(input, settings.input));
  return folders;
}

/** Links are quicker than copies, and leave the disk nothing to write during a run. Only the hints are ever rewritten. */
function linkInto(target: string, source: string): void {
  mkdirSync(target, { recursive: true });
  for (const entry of readdirSync(source, { withFileTypes: true })) {
    const [from, to] = [join(source, entry.name), join(target, entry.name)];
    if (entry.isDirectory()) linkInto(to, from);
    else if (['EARLIEST', 'LATEST'].includes(entry.name)) copyFileSync(from, to);
    else linkSync(from, to);
  }
}

/** Each run has a process and a warehouse to itself. That lies beside the input, as links cannot leave a disk. */
export async function runSuite(suite: Suite, name: EngineName, settings: Settings): Promise<Run> {
  const inputs = [...(await inputsOf(suite, settings))];
  const runIn = async (warehouse: string): Promise<Run> => {
    for (const input of inputs) linkInto(warehouse, input);
    const statements = suite.scenarios.flatMap((scenario) => scenario.statements.map(({ sql }) => sql));
    const untimed = [...(suite.settings?.[name] ?? []), ...suite.warmUp];
    const steps = await runStatements(name, warehouse, [...untimed, ...statements], settings.memory ?? suite.memory);
    const warming = steps.splice(0, untimed.length);
    // The floor knows only some of the statements.
    if (ENGINES[name].role !== 'floor') requireSuccess(name, warming);
    return {
      steps: suite.scenarios.map((scenario) => steps.splice(0, scenario.statements.length)),
      files: readdirSync(join(warehouse, 'default.db'), { recursive: true, encoding: 'utf8' }),
    };
  };
  return inScratchFolder(runIn, inputs[0] && dirname(inputs[0]));
}
