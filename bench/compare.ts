import { ENGINES } from './engines/engines.ts';
import { againstFastestPeer, type Report } from './figures.ts';
import { firstAnswer } from './first-answer.ts';
import { isCost, judge, type Outcome, sum, typical } from './judge.ts';
import { faultNotes, resourcesTable, timesTable } from './report.ts';
import { type Run, runSuite, type Settings } from './run.ts';
import type { EngineName, Suite } from './workload.ts';

/** Whose answers are taken to be right: the first of these that does a scenario's work. */
const AUTHORITIES: readonly EngineName[] = ['flink', 'java', 'duckdb', 'lochan'];

/** Runs a suite on each engine in turn. */
export async function compareEngines(suite: Suite, settings: Settings): Promise<Report> {
  const names = suite.engines.filter((name) => settings.only?.includes(name) ?? true);
  if (names.length === 0) return { figures: [], details: `This part runs on ${suite.engines.join(', ')} only.\n` };
  const runs = new Map(names.map((name) => [name, [] as Run[]]));
  for (let round = 1; round <= settings.runs; round++) {
    for (const name of names) {
      console.error(`Run ${round} of ${settings.runs} on ${ENGINES[name].title}`);
      runs.get(name)!.push(await runSuite(suite, name, settings));
    }
  }

  const reference = referenceOf([...AUTHORITIES, ...names].flatMap((name) => runs.get(name)?.[0] ?? []));
  const results = new Map(names.map((name) => [name, outcomesOf(suite, runs.get(name)!, reference)]));
  if (suite.total) addTotal([...results.values()]);
  const resources = resourcesTable(results);
  if (!suite.reportsResources) console.error(resources);
  if (suite.firstAnswer) {
    for (const [name, outcomes] of results) outcomes.set('first-answer', await firstAnswer(name, settings));
  }
  const details = [
    suite.summary?.(results),
    timesTable(results),
    suite.reportsResources && resources,
    names.length === 1 && 'Answers were not compared, as one engine ran.\n',
    faultNotes(results),
  ];
  return { figures: (suite.figures ?? againstFastestPeer)(results), details: details.filter(Boolean).join('\n') };
}

/** For each scenario, the steps of the first run that refused none of it. */
export function referenceOf(runs: readonly Run[]): Run {
  const steps = runs[0]!.steps.map(
    (first, i) => runs.find((run) => run.steps[i]!.every(({ answer }) => answer.kind !== 'failure'))?.steps[i] ?? first,
  );
  return { steps, files: [] };
}

function outcomesOf(suite: Suite, runs: readonly Run[], reference: Run): Map<string, Outcome> {
  const judged = runs.map((run) => judge(suite, run, reference));
  return new Map([...judged[0]!.keys()].map((name) => [name, typical(judged.map((outcomes) => outcomes.get(name)!))]));
}

/** Sums the workloads, for the engines for which they all count. */
function addTotal(results: readonly Map<string, Outcome>[]): void {
  for (const outcomes of results) {
    const all = [...outcomes.values()];
    outcomes.set('total', all.every(isCost) ? sum(all) : typical(all));
  }
}
