import { open, rm } from 'node:fs/promises';
import { parse } from 'node:path';
import type { PipelineOptions } from '../index.ts';
import { invalid, messageOf } from '../types/errors.ts';
import { note } from './output.ts';
import type { LakeFlags } from './program.ts';
import { readScript } from './read-script.ts';
import { inPipeline } from './report-error.ts';
import { withLake } from './with-lake.ts';

interface ExportFlags extends LakeFlags {
  readonly var?: PipelineOptions['variables'];
}

export async function exportCommand(file: string, output: string, flags: ExportFlags): Promise<void> {
  const script = await readScript(file);
  // It is made first, so that a job is not stopped for a file that cannot be written.
  const handle = await open(output, 'wx', 0o600).catch((error) =>
    Promise.reject(invalid(`cannot create ${output}: ${messageOf(error)}`)),
  );
  try {
    await withLake(flags, async (lake) =>
      handle.writeFile(await lake.exportPipeline(script.text, { variables: flags.var, defaultName: parse(file).name })),
    );
  } catch (error) {
    await rm(output);
    throw inPipeline(error, script);
  } finally {
    await handle.close();
  }
  note(`The job no longer runs here, and ${output} holds its passwords. Go on with:\n  ${flinkCommand(output)}`);
}

/** The commands that take a pipeline to Flink CDC. The values of flags are left out, as they may be secrets. */
export function exportSteps(file: string, flags: ExportFlags): string {
  const output = `${parse(file).name}.flink.yaml`;
  const named = (flag: string, pairs = {}): string[] => Object.keys(pairs).map((name) => `${flag} ${name}=…`);
  const words = [
    `lochan export ${shellWord(file)} ${shellWord(output)} --warehouse ${shellWord(flags.warehouse)}`,
    ...named('--warehouse-option', flags.warehouseOption),
    ...named('--var', flags.var),
  ];
  return `  ${words.join(' ')}\n  ${flinkCommand(output)}`;
}

/** Flink commits at checkpoints, and takes none by default. */
const flinkCommand = (file: string): string => `flink-cdc.sh ${shellWord(file)} -Dexecution.checkpointing.interval=10s`;

const shellWord = (text: string): string => (/^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
