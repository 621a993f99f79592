import '../scripts/no-cloud.ts';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { ENGINES } from './engines/engines.ts';
import { type Figure, ratiosTable } from './figures.ts';
import { PARTS, partsNamed } from './parts.ts';
import { writePage } from './record/page.ts';
import { saveResult } from './record/results.ts';
import { duration } from './report.ts';
import type { Settings } from './run.ts';
import type { EngineName } from './workload.ts';

interface Flags extends Omit<Settings, 'scale'> {
  readonly scale?: number;
  readonly prepare?: boolean;
  readonly record?: boolean;
  readonly page?: boolean;
}

function positive(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('It must be a number above 0.');
  return Number(text);
}

function engineNames(text: string): EngineName[] {
  const names = text.split(',');
  if (names.every((name): name is EngineName => Object.hasOwn(ENGINES, name))) return names;
  throw new InvalidArgumentError(`The engines are ${Object.keys(ENGINES).join(', ')}.`);
}

function flagsOf({ scale, only, runs, memory, input }: Settings): string {
  const given = Object.entries({ scale, only, runs: runs > 1 && runs, memory, input: input !== 'flink' && input });
  return given.flatMap(([name, value]) => (value ? `--${name} ${value}` : [])).join(' ');
}

const NAMES = new Set(['all', ...Object.keys(PARTS), ...Object.values(PARTS).flatMap(({ pieces = [] }) => pieces)]);

const command = new Command('npm run bench --')
  .description('Runs Lochan and its peers on the same work, compares their answers and prints a table of ratios.')
  .addArgument(
    new Argument('[names...]', 'parts, or pieces of them; by default all but the long parts').choices([...NAMES]),
  )
  .option('--only <engines>', `some of ${Object.keys(ENGINES)}, separated by commas`, engineNames)
  .option('--runs <count>', 'report the medians of this many runs', positive, 1)
  .option('--scale <factor>', "the size of the input, in place of each part's own", positive)
  .option('--memory <size>', "Lochan's memory, such as 1GB")
  .addOption(new Option('--input <engine>', 'who writes the input').choices(['flink', 'lochan']).default('flink'))
  .option('--prepare', 'time nothing, and only generate the inputs that the cache lacks')
  .option('--record', "keep each part's results in bench/results, and renew docs/performance.md and its chart")
  .option('--page', 'run nothing, and renew the page from the results that are kept')
  .parse();
const flags = command.opts<Flags>();
const asked = flags.page ? new Map<string, readonly string[]>() : partsNamed(command.args);
for (const [name, pieces] of asked) {
  if (flags.record && pieces.length < (PARTS[name]!.pieces?.length ?? 0))
    command.error(`error: only a whole part is recorded. Name ${name} in place of ${pieces.join(', ')}.`);
}

const cores = `${availableParallelism()} cores (${cpus()[0]?.model})`;
const machine = `${cores}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}`;
const figures = new Map<string, readonly Figure[]>();
const failed: string[] = [];
for (const [name, pieces] of asked) {
  const part = PARTS[name]!;
  const settings = { ...flags, scale: flags.scale ?? part.scale ?? 1, only: flags.only ?? part.only };
  if (flags.prepare) {
    await part.prepare?.(settings, pieces);
    continue;
  }
  const began = performance.now();
  console.log(`## ${name}, at scale ${settings.scale}\n`);
  try {
    const report = await part.run(settings, pieces);
    console.log(report.details);
    figures.set(name, report.figures);
    if (report.figures.some(({ ours }) => ours === undefined)) failed.push(name);
    if (flags.record) saveResult(name, { machine, flags: flagsOf(settings), ...report });
  } catch (error) {
    console.error(error);
    failed.push(name);
  }
  console.error(`${name} took ${duration(performance.now() - began)}\n`);
}

if (figures.size > 0) console.log(`## Ratios\n\n${machine}\n\n${ratiosTable(figures)}`);
if (flags.record || flags.page) {
  for (const miss of writePage()) console.error(`bench/results/misses.yaml gives no reason for ${miss}`);
}
if (failed.length > 0) command.error(`These parts failed: ${failed.join(' ')}`);
