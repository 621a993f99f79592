import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scriptOf } from '../scripts/conformance/script.ts';
import { ENGINES } from './engines/engines.ts';
import { median, type Outcome } from './judge.ts';
import { inputWarehouse, inScratchFolder, type Settings } from './run.ts';
import type { EngineName, Input } from './workload.ts';

const GREETING = 'the first answer';
const STARTS = 3;

const INPUT: Input = {
  name: 'greetings',
  statements: [
    "CREATE TABLE greetings (id INT, words STRING, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '1')",
    `INSERT INTO greetings VALUES (1, '${GREETING}'), (2, 'another')`,
  ],
};

/** The whole life of a process that reads one row of a table. Only its time is measured. */
export async function firstAnswer(name: EngineName, settings: Settings): Promise<Outcome> {
  const warehouse = await inputWarehouse(INPUT, settings.input);
  return inScratchFolder(async (folder) => {
    const script = join(folder, 'script.sql');
    writeFileSync(script, scriptOf(['SELECT words FROM greetings WHERE id = 1']));
    const { quickCommand, command } = ENGINES[name];
    const { program, args } = quickCommand?.(warehouse, script) ?? (await command(warehouse, script, undefined));
    const env = { ...process.env, LOCHAN_HOME: folder, JAVA_OPTS: '' };
    const times: number[] = [];
    while (times.length < STARTS) {
      const start = performance.now();
      const output = execFileSync(program, args, { env, encoding: 'utf8', stdio: 'pipe' });
      times.push(performance.now() - start);
      if (!output.includes(GREETING)) return { fault: 'wrong answer', detail: output };
    }
    return { millis: median(times), cpuMillis: Number.NaN, peakKibibytes: Number.NaN };
  });
}
