import { markdownTable } from '../scripts/markdown.ts';
import { ENGINES } from './engines/engines.ts';
import { type Cost, isCost, type Outcome } from './judge.ts';
import type { EngineName } from './workload.ts';

/** Each engine's outcome of each workload. */
export type Results = ReadonlyMap<EngineName, ReadonlyMap<string, Outcome>>;

export function duration(millis: number): string {
  if (millis >= 1000) return `${(millis / 1000).toFixed(2)} s`;
  return `${millis.toFixed(millis < 100 ? 1 : 0)} ms`;
}

export const count = (value: number): string => Math.round(value).toLocaleString('en');

export const ratio = (value: number): string => `${value.toFixed(value < 10 ? 2 : 1)}x`;

/** Times, and how many times as long as Lochan each peer takes. */
export function timesTable(results: Results): string {
  const peers = results.has('lochan') ? [...results.keys()].filter((name) => ENGINES[name].role !== 'lochan') : [];
  const rows = workloadsOf(results).map((workload) => {
    const ratios = peers.map((peer) => {
      const [ours, theirs] = [results.get('lochan')!.get(workload)!, results.get(peer)!.get(workload)!];
      return isCost(ours) && isCost(theirs) ? ratio(theirs.millis / ours.millis) : '-';
    });
    return [workload, ...cells(results, workload, (cost) => duration(cost.millis)), ...ratios];
  });
  return markdownTable(['Time', ...titles(results), ...peers.map((peer) => `${ENGINES[peer].title} / Lochan`)], rows);
}

export function resourcesTable(results: Results): string {
  const show = (cost: Cost): string =>
    Number.isNaN(cost.cpuMillis) ? '-' : `${duration(cost.cpuMillis)}, ${Math.round(cost.peakKibibytes / 1024)} MiB`;
  const rows = workloadsOf(results).map((workload) => [workload, ...cells(results, workload, show)]);
  return markdownTable(['CPU time, peak memory so far', ...titles(results)], rows);
}

/** One line for each reason why something does not count. */
export function faultNotes(results: Results): string {
  const notes = new Map<string, string[]>();
  for (const [name, outcomes] of results) {
    for (const [workload, outcome] of outcomes) {
      if (isCost(outcome)) continue;
      const note = `${ENGINES[name].title}, ${outcome.fault}: ${outcome.detail.slice(0, 400)}`;
      notes.set(note, [...(notes.get(note) ?? []), workload]);
    }
  }
  return [...notes].map(([note, workloads]) => `- ${note} (${workloads.join(', ')})\n`).join('');
}

export const titles = (results: Results): string[] => [...results.keys()].map((name) => ENGINES[name].title);

const workloadsOf = (results: Results): string[] => [...[...results.values()][0]!.keys()];

function cells(results: Results, workload: string, show: (cost: Cost) => string): string[] {
  return [...results.values()].map((outcomes) => {
    const outcome = outcomes.get(workload)!;
    return isCost(outcome) ? show(outcome) : outcome.fault;
  });
}
