import { type ReactNode, useEffect, useRef } from 'react';
import Plot from 'uplot';
import { themeColour, useDark } from '../app/theme.ts';
import { timeText } from '../grid/values.ts';
import { compact, moment } from '../ui/format.ts';
import type { ChartData, ResultAxis } from './result-data.ts';

export const MOST_SERIES = 6;

/** For marks that are at least so many seconds apart, the part of `2025-01-31 09:30:00.250` that tells them apart. */
const TIME_PARTS: readonly (readonly [least: number, part: readonly [number, number]])[] = [
  [86_400, [0, 10]],
  [3600, [5, 16]],
  [60, [11, 16]],
  [0, [11, 23]],
];

interface ChartProps {
  readonly label: string;
  readonly data: ChartData;
  /** `clock` is the browser's zone; `time` shows times without a zone as they are written. */
  readonly axis: ResultAxis | 'clock';
  readonly look: 'line' | 'area' | 'bars' | 'points';
  readonly xName: string;
  readonly format?: (value: number) => string;
}

export function Chart(props: ChartProps): ReactNode {
  const { label, data, axis, look, xName } = props;
  const host = useRef<HTMLElement>(null);
  const plot = useRef<Plot>(undefined);
  const latest = useRef(props);
  latest.current = props;
  const shape = JSON.stringify([useDark(), axis, look, xName, data.series.map(({ name }) => name)]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: a plot's options are fixed, so another shape needs a new one
  useEffect(() => {
    const element = host.current!;
    const made = new Plot(plotOptions(latest), aligned(latest.current.data), element);
    plot.current = made;
    const resizing = new ResizeObserver(() => {
      const legend = made.root.querySelector('.u-legend')!.clientHeight;
      made.setSize({ width: element.clientWidth, height: Math.max(60, element.clientHeight - legend) });
    });
    resizing.observe(element);
    return () => {
      resizing.disconnect();
      made.destroy();
    };
  }, [shape]);

  useEffect(() => plot.current!.setData(aligned(data)), [data]);

  return <figure ref={host} className="chart" aria-label={label} />;
}

function aligned({ x, series }: ChartData): Plot.AlignedData {
  return [x, ...series.map(({ values }) => values)] as unknown as Plot.AlignedData;
}

function plotOptions(latest: { readonly current: ChartProps }): Plot.Options {
  const { data, axis, look, xName, format } = latest.current;
  const labelAt = (x: number): string => latest.current.data.labels?.[x] ?? '';
  const xText = {
    clock: (x: number) => moment(x * 1000),
    time: timeText,
    number: String,
    category: labelAt,
  }[axis];
  const lines = { stroke: themeColour('--faint-line'), width: 1 };
  const shared = { stroke: themeColour('--muted'), font: `11px ${getComputedStyle(document.body).fontFamily}` };
  const timed = axis === 'clock' || axis === 'time';
  const times: Plot.Axis = {
    space: 100,
    values: (_plot, places, _axis, _space, step) => {
      const [from, to] = TIME_PARTS.find(([least]) => step >= least)![1];
      return places.map((x) => xText(x).slice(from, to));
    },
  };
  const categories: Plot.Axis = {
    incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000],
    space: 80,
    grid: { show: false },
    values: (_, places) => places.map((x) => labelAt(x).replace(/^(.{12}).{2,}/su, '$1…')),
  };
  return {
    width: 400,
    height: 200,
    padding: [14, 24, 0, 4],
    ...(axis === 'time' && { tzDate: (x) => Plot.tzDate(new Date(x * 1000), 'UTC') }),
    cursor: { y: false, ...(look === 'bars' && { points: { show: false } }) },
    scales: {
      x: {
        time: timed,
        ...(axis === 'category' && { range: (_, min, max) => [min - 0.5, max + 0.5] }),
      },
      y: {
        range: (_, min, max) => (min || max ? Plot.rangeNum(Math.min(min, 0), Math.max(max, 0), 0.1, true) : [0, 100]),
      },
    },
    axes: [
      {
        ...shared,
        grid: lines,
        ticks: lines,
        size: 32,
        space: 80,
        ...(axis === 'category' && categories),
        ...(timed && times),
      },
      {
        ...shared,
        grid: lines,
        ticks: { show: false },
        size: 60,
        values: (_, ys) =>
          ys.map((y) => (format ?? compact)(y)).map((text, i, all) => (text === all[i - 1] ? '' : text)),
      },
    ],
    series: [
      { label: xName, value: (_, x) => (x === null ? '–' : xText(x)) },
      ...data.series.map(({ name }, i): Plot.Series => {
        const colour = themeColour(`--series-${i}`);
        return {
          label: name,
          stroke: colour,
          width: look === 'bars' ? 0 : 2,
          value: (_, y) => (y === null ? '–' : (format ?? String)(y)),
          ...(look === 'area' && { fill: `color-mix(in srgb, ${colour} 14%, transparent)`, points: { show: false } }),
          ...(look === 'points' && { paths: () => null, points: { show: true, size: 5, fill: colour } }),
          ...(look === 'bars' && { fill: colour, points: { show: false }, paths: bars(i, data.series.length) }),
        };
      }),
    ],
  };
}

/** The bars of one series, beside those of the others. */
function bars(series: number, count: number): Plot.Series.PathBuilder {
  const width = 0.7 / count;
  return Plot.paths.bars!({
    disp: {
      x0: { unit: 1, values: ({ data }) => Array.from(data[0], (x) => x - 0.35 + series * width) },
      size: { unit: 1, values: () => [width] },
    },
  });
}
