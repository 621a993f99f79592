import { readFileSync } from 'node:fs';
import { type Answer, answerLines, parseSteps } from '../../scripts/conformance/script.ts';
import { messageOf } from '../../src/types/errors.ts';

/** Runs a script and prints it as `peers/flink-sql --time` does. */
export async function printTranscript(script: string, answerTo: (sql: string) => Promise<Answer>): Promise<void> {
  for (const { sql } of parseSteps(readFileSync(script, 'utf8'))) {
    const [start, cpuAtStart] = [performance.now(), process.cpuUsage()];
    const answer = await answerTo(sql).catch((error): Answer => ({ kind: 'failure', message: messageOf(error) }));
    const [millis, { user, system }] = [performance.now() - start, process.cpuUsage(cpuAtStart)];
    const cost = `--~ ${millis} ms, ${(user + system) / 1000} ms of CPU, ${process.resourceUsage().maxRSS} KiB at peak`;
    console.log([`${sql};`, ...answerLines(answer), cost].join('\n'));
  }
}
