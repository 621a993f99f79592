import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command } from 'commander';
import { messageOf } from '../../src/types/errors.ts';
import { describeMismatch, runScript, scriptsAt } from './run.ts';

/** Later mismatches of a script often follow from its first. */
const MOST_SHOWN = 5;

const command = new Command('npm run conformance --')
  .description('Runs SQL scripts on Lochan and compares the answers with those that the scripts record.')
  .argument('<paths...>', 'scripts, or folders of scripts, in the format of peers/README.md')
  .option('--warehouse <folder>', 'work on this warehouse, instead of an empty one for each script')
  .option('--all', `show every mismatch of a script, not just the first ${MOST_SHOWN}`)
  .parse();
const options = command.opts<{ warehouse?: string; all?: boolean }>();

// npm starts a script in the package's folder, wherever it was called from.
process.chdir(process.env.npm_lifecycle_event === 'conformance' ? (process.env.INIT_CWD ?? '.') : '.');
const scripts = command.args.flatMap((path) => {
  const found = existsSync(path) ? scriptsAt(path) : [];
  return found.length > 0 ? found : command.error(`error: there is no script at ${resolve(path)}`);
});

let failed = 0;
for (const script of scripts) {
  const reports = await runScript(script, options).then(
    (mismatches) => mismatches.map((mismatch) => describeMismatch(script, mismatch)),
    (error) => [`${script}: ${messageOf(error)}`],
  );
  console.log(`${reports.length === 0 ? 'ok  ' : 'FAIL'} ${script}`);
  const shown = options.all ? reports : reports.slice(0, MOST_SHOWN);
  for (const report of shown) console.log(report.replace(/^/gm, '  '));
  if (reports.length > shown.length) console.log(`  and ${reports.length - shown.length} more, which --all shows`);
  if (reports.length > 0) failed++;
}
console.log(`${scripts.length - failed} passed, ${failed} failed`);
if (failed > 0) process.exitCode = 1;
