import { readFileSync, writeFileSync } from 'node:fs';
import { projectPath } from '../../scripts/project.ts';
import { type Figure, isMissed, leadOf, ratiosTable } from '../figures.ts';
import { median } from '../judge.ts';
import { PARTS } from '../parts.ts';
import { ratio } from '../report.ts';
import { chartOf } from './chart.ts';
import { type Reason, type Result, reasonsForMisses, savedResult } from './results.ts';

const PAGE = projectPath('docs/performance.md');
const CHART = projectPath('docs/performance.svg');

type Saved = ReadonlyMap<string, Result>;

/** Renews the chart and the page's generated blocks. Gives the misses that have no reason. */
export function writePage(): string[] {
  const saved: Saved = new Map(
    Object.keys(PARTS).flatMap((part) => {
      const result = savedResult(part);
      return result ? [[part, result] as const] : [];
    }),
  );
  const figures = new Map([...saved].map(([part, result]) => [part, result.figures]));
  const { text, unexplained } = ratiosWithReasons(figures, reasonsForMisses());
  const blocks = { summary: summaryOf(saved), ratios: text, details: detailsOf(saved) };
  let page = readFileSync(PAGE, 'utf8');
  for (const [name, block] of Object.entries(blocks)) {
    const place = new RegExp(`(?<=<!-- generated: ${name} -->\n).*?(?=<!-- end -->)`, 's');
    if (!place.test(page)) throw new Error(`${PAGE} has lost the marks of its block ${name}`);
    page = page.replace(place, () => `\n${block.trim()}\n\n`);
  }
  writeFileSync(PAGE, page);
  writeFileSync(CHART, chartOf(figures));
  return unexplained;
}

/** The table, whose misses refer by number to the reasons below it. */
export function ratiosWithReasons(
  figures: ReadonlyMap<string, readonly Figure[]>,
  reasons: readonly Reason[],
): { text: string; unexplained: string[] } {
  const [used, unexplained]: [Reason[], string[]] = [[], []];
  const table = ratiosTable(figures, (part, { name }) => {
    const reason = reasons.find(({ workloads }) => workloads.test(`${part}: ${name}`));
    if (reason === undefined) {
      unexplained.push(`${part}: ${name}`);
      return ', not profiled';
    }
    if (!used.includes(reason)) used.push(reason);
    return ` (${used.indexOf(reason) + 1})`;
  });
  const notes = used.map(({ reason }, i) => `${i + 1}. ${reason.trim()}\n`).join('');
  return { text: notes ? `${table}\n### Why goals are missed\n\n${notes}` : table, unexplained };
}

function summaryOf(saved: Saved): string {
  if (saved.size === 0) return 'No run is recorded.';
  const figures = [...saved.values()].flatMap((result) => result.figures);
  const judged = figures.filter((figure) => figure.against || isMissed(figure));
  const leads = figures.flatMap((figure) => (figure.charted ? (leadOf(figure) ?? []) : []));
  const absent = Object.keys(PARTS).filter((part) => !saved.has(part));
  return [
    `Lochan meets ${judged.filter((figure) => !isMissed(figure)).length} of the ${judged.length} goals below.`,
    `Against the fastest peer, its median lead over ${leads.length} workloads is ${ratio(median(leads))},`,
    `and it is the slower on ${leads.filter((lead) => lead < 1).length}.`,
    `The machine: ${[...new Set([...saved.values()].map(({ machine }) => machine))].join('; ')}.`,
    ...(absent.length > 0 ? [`Not recorded: ${absent.map((part) => `\`${part}\``).join(', ')}.`] : []),
  ].join('\n');
}

function detailsOf(saved: Saved): string {
  const section = ([part, { flags, details }]: [string, Result]): string =>
    `### ${part}\n\n\`npm run bench -- ${part} ${flags}\`\n\n${details.trim()}\n`;
  return [...saved].map(section).join('\n');
}
