import { Command } from 'commander';
import { casesOf, MOST_SHOWN, runCases } from '../run-cases.ts';
import { CaseRunner, casesAt } from './run.ts';

const command = new Command('npm run ingest-cases --')
  .description('Runs pipelines from a real MySQL and compares the lake with the answers that the cases record.')
  .argument('<paths...>', 'cases, or folders of cases, in the format of test/ingest-cases/README.md')
  .option('--all', `show every mismatch of a case, not just the first ${MOST_SHOWN}`)
  .parse();

const runner = new CaseRunner();
await runCases(casesOf(command, 'ingest-cases', casesAt), (folder) => runner.run(folder), command.opts().all);
await runner.stop();
