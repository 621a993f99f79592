import { markdownTable } from '../scripts/markdown.ts';
import { ENGINES } from './engines/engines.ts';
import { isCost } from './judge.ts';
import { count, duration, type Results, ratio } from './report.ts';
import type { EngineName } from './workload.ts';

const UNITS = {
  millis: { show: duration, moreIsBetter: false },
  rate: { show: (value: number): string => `${count(value)}/s`, moreIsBetter: true },
  mebibytes: { show: (value: number): string => `${count(value)} MiB`, moreIsBetter: false },
  percent: { show: (value: number): string => `${value.toFixed(1)}%`, moreIsBetter: false },
  recall: { show: (value: number): string => value.toFixed(3), moreIsBetter: true },
  count: { show: (value: number): string => String(Number(value.toFixed(1))), moreIsBetter: false },
};

export type Unit = keyof typeof UNITS;

/** A row of the table of ratios. */
export interface Figure {
  readonly name: string;
  readonly unit: Unit;
  /** Absent if Lochan failed at the work. */
  readonly ours?: number;
  /** A peer, a limit, or Lochan itself on other work. Absent if no peer did the work. */
  readonly against?: { readonly name: string; readonly value: number };
  /** How many times better Lochan is meant to be. */
  readonly goal: number;
  /** It is against the fastest peer, and so belongs in the chart. */
  readonly charted?: boolean;
}

/** What a part of the benchmark found: its figures, and tables of its own in Markdown. */
export interface Report {
  readonly figures: readonly Figure[];
  readonly details: string;
}

export const USUAL_GOAL = 2;

export function leadOf({ unit, ours, against }: Figure): number | undefined {
  if (ours === undefined || against === undefined) return undefined;
  return UNITS[unit].moreIsBetter ? ours / against.value : against.value / ours;
}

export const isMissed = (figure: Figure): boolean =>
  figure.ours === undefined || (leadOf(figure) ?? Number.POSITIVE_INFINITY) < figure.goal;

/** A bound that does not depend on a peer. */
export function withinLimit(name: string, unit: Unit, ours: number | undefined, limit: number): Figure {
  return { name, unit, ours, against: { name: 'the target', value: limit }, goal: 1 };
}

/** Lochan's time, against its own time on the work that `baseline` names. */
export function againstItself(name: string, ours: number, baseline: string, value: number, goal: number): Figure {
  return { name, unit: 'millis', ours, against: { name: baseline, value }, goal };
}

export function millisOf(results: Results, engine: EngineName, workload: string): number | undefined {
  const outcome = results.get(engine)?.get(workload);
  return outcome && isCost(outcome) ? outcome.millis : undefined;
}

/** Each workload against the quickest peer that did the work. Where Lochan has several interfaces, its slowest counts. */
export function againstFastestPeer(results: Results): Figure[] {
  const inRole = (role: 'lochan' | 'peer'): EngineName[] =>
    [...results.keys()].filter((name) => ENGINES[name].role === role);
  const [first] = inRole('lochan');
  return [...(first ? results.get(first)!.keys() : [])].map((name) => {
    const own = inRole('lochan').map((engine) => millisOf(results, engine, name));
    const [against] = inRole('peer')
      .flatMap((peer) => timeOf(results, peer, name) ?? [])
      .sort((left, right) => left.value - right.value);
    const ours = own.every((time) => time !== undefined) ? Math.max(...own) : undefined;
    return { name, unit: 'millis', ours, against, goal: USUAL_GOAL, charted: true };
  });
}

/** The goals, by workload, that are set against one engine. There are none unless both engines ran. */
export function againstEngine(results: Results, engine: EngineName, goals: Readonly<Record<string, number>>): Figure[] {
  return Object.entries(goals).flatMap(([workload, goal]): Figure[] => {
    const against = timeOf(results, engine, workload);
    if (!against || !results.has('lochan')) return [];
    const name = `${workload}, against ${against.name}`;
    return [{ name, unit: 'millis', ours: millisOf(results, 'lochan', workload), against, goal }];
  });
}

function timeOf(results: Results, engine: EngineName, workload: string): Figure['against'] {
  const value = millisOf(results, engine, workload);
  return value === undefined ? undefined : { name: ENGINES[engine].title, value };
}

/** The figures of each part. `noteOn` gives what follows the word "missed". */
export function ratiosTable(
  parts: ReadonlyMap<string, readonly Figure[]>,
  noteOn: (part: string, figure: Figure) => string = () => '',
): string {
  const rows = [...parts].flatMap(([part, figures]) =>
    figures.map((figure) => {
      const { name, unit, ours, against, goal } = figure;
      const { show } = UNITS[unit];
      const lead = leadOf(figure);
      return [
        part,
        name,
        ours === undefined ? 'failed' : show(ours),
        against ? show(against.value) : '-',
        against?.name ?? '-',
        // Rounded down, so that no miss shows the ratio of its goal.
        lead === undefined ? '-' : ratio(Math.floor(lead * 100) / 100),
        `${Number(goal.toFixed(2))}x`,
        isMissed(figure) ? `**missed**${noteOn(part, figure)}` : against ? 'met' : 'no peer',
      ];
    }),
  );
  return markdownTable(['Part', 'Workload', 'Lochan', 'Against', 'Of', 'Ratio', 'Goal', 'Result'], rows);
}
