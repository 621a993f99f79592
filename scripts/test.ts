import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import './no-cloud.ts';
import { projectPath } from './project.ts';

/** Tests in these folders need Java, a server, or minutes. */
const SLOW = /^test\/(java|services|simulation|slow)\//;

const { quick } = parseArgs({ options: { quick: { type: 'boolean' } } }).values;
const files = readdirSync(projectPath('test'), { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.test.ts'))
  .map((file) => `test/${file}`)
  .filter((file) => !(quick && SLOW.test(file)));

// Many tests spend their time waiting for a server.
const atOnce = availableParallelism() + 1;
const { status } = spawnSync(
  process.execPath,
  ['--import=tsx', '--test', '--test-reporter=spec', `--test-concurrency=${atOnce}`, ...files],
  { cwd: projectPath(), stdio: 'inherit' },
);
process.exitCode = status ?? 1;
