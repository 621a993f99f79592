import { showJobs } from './job-progress.ts';
import { note } from './output.ts';
import type { ScriptFlag, SqlFlags } from './program.ts';
import { readScript } from './read-script.ts';
import { runToEnd } from './run-script.ts';
import { counted, jobText } from './terminal-text.ts';
import { interruption, withLake } from './with-lake.ts';

export async function sqlCommand(given: readonly ScriptFlag[], flags: SqlFlags): Promise<void> {
  if (given.length === 0 && process.stdin.isTTY) {
    const { repl } = await import('./repl/repl.ts');
    return withLake(flags, (lake) => repl(lake, flags), flags.var);
  }
  const wanted = given.length > 0 ? given : [{ path: '-' }];
  const scripts = await Promise.all(wanted.map((script) => ('path' in script ? readScript(script.path) : script)));
  const signal = interruption();
  const display = showJobs();
  await withLake(
    flags,
    (lake) =>
      runToEnd(lake, scripts, {
        format: flags.format,
        signal,
        jobs: { once: flags.once, fresh: flags.fresh, onStatus: display.onStatus },
        finished(result, millis) {
          if (result.kind === 'count' && process.stderr.isTTY) note(`${counted(result.count, 'row')} written`);
          if (result.kind === 'job' && result.job.status.state === 'running') note(jobText(result.job));
          if (flags.time) note(`--~ ${Math.round(millis)} ms`);
        },
      }),
    flags.var,
  ).finally(display.stop);
}
