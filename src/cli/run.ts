import { parse } from 'node:path';
import { NeedsExport } from '../cluster/pipelines/needs-export.ts';
import type { JobOptions, PipelineOptions } from '../index.ts';
import { invalid } from '../types/errors.ts';
import { exportSteps } from './export.ts';
import { showJobs } from './job-progress.ts';
import { noteNotice } from './output.ts';
import type { LakeFlags } from './program.ts';
import { readScript } from './read-script.ts';
import { inPipeline } from './report-error.ts';
import { runToEnd } from './run-script.ts';
import { interruption, withLake } from './with-lake.ts';

interface RunFlags extends LakeFlags, Pick<JobOptions, 'once' | 'fresh' | 'reload' | 'on'> {
  readonly var?: PipelineOptions['variables'];
}

export async function runCommand(file: string, flags: RunFlags): Promise<void> {
  const { ext, name } = parse(file);
  if (!/^\.(ya?ml|sql)$/i.test(ext))
    throw invalid(`${file} must end in .yaml or .yml for a pipeline, or in .sql for a script`);
  const script = await readScript(file);
  const signal = interruption();
  const display = showJobs();
  const { once, fresh, reload, on } = flags;
  const jobs = { once, fresh, reload, on, onStatus: display.onStatus, onNotice: noteNotice };
  await withLake(
    flags,
    async (lake) => {
      if (ext.toLowerCase() === '.sql')
        return runToEnd(lake, [script], { format: 'table', signal, jobs, finished() {} });
      try {
        await (await lake.runPipeline(script.text, { ...jobs, signal, defaultName: name })).done;
      } catch (error) {
        if (error instanceof NeedsExport) error.message += `:\n${exportSteps(file, flags)}`;
        throw inPipeline(error, script);
      }
    },
    flags.var,
  ).finally(display.stop);
}
