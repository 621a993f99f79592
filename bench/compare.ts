import { ENGINES } from './engines/engines.ts';
import { firstAnswer } from './first-answer.ts';
import { isCost, judge, type Outcome, sum, typical } from './judge.ts';
import { faultNotes, resourcesTable, timesTable } from './report.ts';
import { type Run, runSuite, type Settings } from './run.ts';
import type { EngineName, Suite } from './workload.ts';

/** Whose answers are taken to be right: the first of these that runs. */
const AUTHORITIES: readonly EngineName[] = ['flink', 'duckdb', 'lochan', 'rust'];

/** Runs a suite on each engine in turn and prints the results. Tells whether all of Lochan's count. */
export async function compareEngines(suite: Suite, settings: Settings): Promise<boolean> {
  const names = suite.engines.filter((name) => settings.only?.includes(name) ?? true);
  if (names.length === 0) throw new Error(`this suite runs on ${suite.engines.join(', ')} only`);
  const runs = new Map(names.map((name) => [name, [] as Run[]]));
  for (let round = 1; round <= settings.runs; round++) {
    for (const name of names) {
      console.error(`Run ${round} of ${settings.runs} on ${ENGINES[name].title}`);
      runs.get(name)!.push(await runSuite(suite, name, settings));
    }
  }

  const authority = AUTHORITIES.find((name) => runs.has(name))!;
  const results = new Map(names.map((name) => [name, outcomesOf(suite, runs.get(name)!, runs.get(authority)![0]!)]));
  if (suite.total) addTotal([...results.values()]);
  const resources = resourcesTable(results);
  if (suite.firstAnswer) {
    for (const [name, outcomes] of results) outcomes.set('first-answer', await firstAnswer(name, settings));
  }
  const checked = names.length > 1 ? `compared with ${ENGINES[authority].title}'s` : 'not compared: no peer ran';
  if (suite.summary) console.log(suite.summary(results));
  console.log([timesTable(results), resources, `Answers were ${checked}.\n`, faultNotes(results)].join('\n'));
  return [...(results.get('lochan')?.values() ?? [])].every(isCost);
}

function outcomesOf(suite: Suite, runs: readonly Run[], reference: Run): Map<string, Outcome> {
  const judged = runs.map((run) => judge(suite, run, reference));
  return new Map([...judged[0]!.keys()].map((name) => [name, typical(judged.map((outcomes) => outcomes.get(name)!))]));
}

/** Sums the workloads that count for every engine. */
function addTotal(results: readonly Map<string, Outcome>[]): void {
  const shared = [...results[0]!.keys()].filter((name) => results.every((outcomes) => isCost(outcomes.get(name)!)));
  if (shared.length === 0) return;
  for (const outcomes of results) {
    outcomes.set(`total of ${shared.length}`, sum(shared.map((name) => outcomes.get(name)!).filter(isCost)));
  }
}
