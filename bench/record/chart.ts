import { type Figure, isMissed, leadOf, USUAL_GOAL } from '../figures.ts';
import { ratio } from '../report.ts';

const [WIDTH, LEFT, RIGHT, TOP, ROW, BOTTOM] = [860, 120, 30, 64, 30, 36];
const COLOURS = { met: '#0969da', missed: '#d1570f', text: '#24292f', grid: '#d8dee4' };

const escaped = (text: string): string => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

const label = (x: number, y: number, anchor: string, text: string, colour = COLOURS.text): string =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}" fill="${colour}">${escaped(text)}</text>`;

/** An SVG with a row for each part and a dot for each workload, at its lead over the fastest peer, on a scale of doublings. */
export function chartOf(parts: ReadonlyMap<string, readonly Figure[]>): string {
  const rows = [...parts]
    .map(([part, figures]) => ({ part, figures: figures.filter((one) => one.charted && leadOf(one) !== undefined) }))
    .filter(({ figures }) => figures.length > 0);
  const powers = rows.flatMap(({ figures }) => figures.map((figure) => Math.log2(leadOf(figure)!)));
  const [least, most] = [Math.floor(Math.min(-1, ...powers)), Math.ceil(Math.max(2, ...powers))];
  const xOf = (lead: number): number =>
    Math.round(LEFT + ((Math.log2(lead) - least) / (most - least)) * (WIDTH - LEFT - RIGHT));
  const bottom = TOP + rows.length * ROW;

  const grid = Array.from({ length: most - least + 1 }, (_, i) => 2 ** (least + i)).flatMap((lead) => {
    const stroke = lead === 1 || lead === USUAL_GOAL ? COLOURS.text : COLOURS.grid;
    const dashes = lead === USUAL_GOAL ? ' stroke-dasharray="4 4"' : '';
    return [
      `<path d="M${xOf(lead)} ${TOP}V${bottom}" stroke="${stroke}"${dashes}/>`,
      label(xOf(lead), bottom + 20, 'middle', lead < 1 ? `1/${1 / lead}` : `${lead}x`),
    ];
  });
  const dots = rows.flatMap(({ part, figures }, row) => {
    const y = TOP + (row + 0.5) * ROW;
    const dot = (figure: Figure, i: number): string => {
      const lead = leadOf(figure)!;
      const title = escaped(`${figure.name}: ${ratio(lead)} ${figure.against!.name}`);
      const fill = isMissed(figure) ? COLOURS.missed : COLOURS.met;
      return `<circle cx="${xOf(lead)}" cy="${y + (((i + 1) % 3) - 1) * 5}" r="4" fill="${fill}" fill-opacity="0.7"><title>${title}</title></circle>`;
    };
    return [label(LEFT - 12, y + 4, 'end', part), ...figures.map(dot)];
  });
  const title = "Lochan's speed as a multiple of the fastest peer's, a dot for each workload";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + BOTTOM}" font-family="sans-serif" font-size="13">`,
    `<title>${title}</title>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    label(LEFT, 24, 'start', title),
    label(LEFT, 46, 'start', '● goal met', COLOURS.met),
    label(LEFT + 100, 46, 'start', '● goal missed', COLOURS.missed),
    ...grid,
    ...dots,
    '</svg>\n',
  ].join('\n');
}
