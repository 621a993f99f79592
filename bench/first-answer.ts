import { execFileSync } from 'node:child_process';
import { ENGINES } from './engines/engines.ts';
import { median, type Outcome } from './judge.ts';
import { inputWarehouse, inScratchFolder, type Settings, scriptIn } from './run.ts';
import type { EngineName, Input } from './workload.ts';

const GREETING = 'the first answer';
/** Starts are repeated this often, or until they have taken this long. */
const [STARTS, ENOUGH_MILLIS] = [15, 5000];

const INPUT: Input = {
  name: 'greetings',
  statements: [
    "CREATE TABLE greetings (id INT, words STRING, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '1')",
    `INSERT INTO greetings VALUES (1, '${GREETING}'), (2, 'another')`,
  ],
};

/** The whole life of a process that reads one row of a table. The first start only fills the caches. */
export async function firstAnswer(name: EngineName, settings: Settings): Promise<Outcome> {
  const warehouse = await inputWarehouse(INPUT, settings.input);
  return inScratchFolder(async (folder) => {
    const script = scriptIn(folder, warehouse, ['SELECT words FROM greetings WHERE id = 1']);
    const { program, args, variables } = await ENGINES[name].quickCommand!(script);
    const env = { ...process.env, ...variables, LOCHAN_HOME: folder, JAVA_OPTS: '' };
    const times: number[] = [];
    const deadline = performance.now() + ENOUGH_MILLIS;
    while (times.length < 2 || (times.length < STARTS && performance.now() < deadline)) {
      const start = performance.now();
      const output = execFileSync(program, args, { env, encoding: 'utf8', stdio: 'pipe' });
      times.push(performance.now() - start);
      if (!output.includes(GREETING)) return { fault: 'wrong answer', detail: output };
    }
    return { millis: median(times.slice(1)), cpuMillis: Number.NaN, peakKibibytes: Number.NaN };
  });
}
