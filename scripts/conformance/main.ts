import { Command } from 'commander';
import { casesOf, MOST_SHOWN, runCases } from '../run-cases.ts';
import { describeMismatch, runScript, scriptsAt } from './run.ts';

const command = new Command('npm run conformance --')
  .description('Runs SQL scripts on Lochan and compares the answers with those that the scripts record.')
  .argument('<paths...>', 'scripts, or folders of scripts, in the format of peers/README.md')
  .option('--warehouse <folder>', 'work on this warehouse, instead of an empty one for each script')
  .option('--all', `show every mismatch of a script, not just the first ${MOST_SHOWN}`)
  .parse();
const options = command.opts<{ warehouse?: string; all?: boolean }>();

await runCases(
  casesOf(command, 'conformance', scriptsAt),
  async (script) => (await runScript(script, options)).map((mismatch) => describeMismatch(script, mismatch)),
  options.all,
);
