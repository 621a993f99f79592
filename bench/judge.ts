import { differences } from '../scripts/conformance/compare.ts';
import { keepsOrder, type Step } from '../scripts/conformance/script.ts';
import type { Run } from './run.ts';
import type { Scenario, Suite } from './workload.ts';

export interface Cost {
  readonly millis: number;
  readonly cpuMillis: number;
  /** The most that the process had held by the workload's end. */
  readonly peakKibibytes: number;
}

/** Why a workload does not count. */
export interface Fault {
  readonly fault: 'refused' | 'wrong answer' | 'skips the work';
  readonly detail: string;
}

export type Outcome = Cost | Fault;

export const isCost = (outcome: Outcome): outcome is Cost => !('fault' in outcome);

/** Engines add floats in different orders. */
const TOLERANCE = 1e-9;

/** The outcome of each workload of `run`, whose answers must be those of `reference`. */
export function judge(suite: Suite, run: Run, reference: Run): Map<string, Outcome> {
  const outcomes = new Map<string, Outcome>();
  for (const [index, scenario] of suite.scenarios.entries()) {
    const steps = run.steps[index]!;
    const refusedAt = steps.findIndex(({ answer }) => answer.kind === 'failure');
    const discredit =
      (refusedAt < 0 ? lackOfEvidence(scenario, run) : undefined) ??
      wrongAnswer(refusedAt < 0 ? steps : steps.slice(0, refusedAt), reference.steps[index]!) ??
      unchecked(steps, refusedAt);
    for (const workload of new Set(scenario.statements.flatMap(({ workload }) => workload ?? []))) {
      const own = scenario.statements.map((statement) => statement.workload === workload);
      const refused = refusedAt >= 0 && own.lastIndexOf(true) >= refusedAt;
      const costs = steps.filter((_, i) => own[i]).map(costOf);
      const cost = scenario.statements[own.indexOf(true)]!.isSample ? typical(costs) : sum(costs);
      outcomes.set(workload, refused ? refusal(steps[refusedAt]!) : (discredit ?? cost));
    }
  }
  return outcomes;
}

function refusal({ answer }: Step): Fault {
  return { fault: 'refused', detail: answer.kind === 'failure' ? answer.message : '' };
}

/** Writes count only once a query has shown them to be right. */
function unchecked(steps: readonly Step[], refusedAt: number): Fault | undefined {
  const checked = refusedAt < 0 || steps.slice(0, refusedAt).some(({ answer }) => answer.kind === 'rows');
  return checked ? undefined : refusal(steps[refusedAt]!);
}

function lackOfEvidence({ evidence }: Scenario, run: Run): Fault | undefined {
  if (evidence === undefined || run.files.some((file) => evidence.pattern.test(file))) return undefined;
  return { fault: 'skips the work', detail: evidence.lacking };
}

function wrongAnswer(steps: readonly Step[], reference: readonly Step[]): Fault | undefined {
  const found = steps.flatMap(({ sql, answer }, i) => {
    const expected = reference[i]!.answer;
    if (expected.kind !== 'rows' || answer.kind !== 'rows') return [];
    // Only Flink and Lochan name their types.
    const types = (expected.types && answer.types) || expected.types;
    return differences(expected, { ...answer, types }, { ordered: keepsOrder(sql), tolerance: TOLERANCE });
  });
  return found.length === 0 ? undefined : { fault: 'wrong answer', detail: found.slice(0, 3).join('; ') };
}

export function costOf(step: Step): Cost {
  const [millis, cpuMillis, peakKibibytes] = step.cost!.split(',').map(Number.parseFloat) as [number, number, number];
  return { millis, cpuMillis, peakKibibytes };
}

export function sum(costs: readonly Cost[]): Cost {
  return {
    millis: costs.reduce((total, cost) => total + cost.millis, 0),
    cpuMillis: costs.reduce((total, cost) => total + cost.cpuMillis, 0),
    peakKibibytes: Math.max(...costs.map((cost) => cost.peakKibibytes)),
  };
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((left, right) => left - right);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

export const percentile99 = (values: readonly number[]): number =>
  values.toSorted((left, right) => left - right)[Math.ceil(values.length * 0.99) - 1]!;

/** The medians of several runs, unless one of them does not count. */
export function typical(outcomes: readonly Outcome[]): Outcome {
  if (!outcomes.every(isCost)) return outcomes.find((outcome) => !isCost(outcome))!;
  const of = (measure: keyof Cost): number => median(outcomes.map((cost) => cost[measure]));
  return { millis: of('millis'), cpuMillis: of('cpuMillis'), peakKibibytes: of('peakKibibytes') };
}
