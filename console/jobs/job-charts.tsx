import { ChartLine } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { JobSample } from '../api/types.ts';
import { Chart } from '../chart/chart.tsx';
import { compact, span } from '../ui/format.ts';
import { Empty } from '../ui/notices.tsx';
import { Choice, Panel } from '../ui/sections.tsx';

/** By their minutes. */
const WINDOWS = { '5': '5 min', '15': '15 min', '60': '1 h' };

const CHARTS = [
  { title: 'Throughput', name: 'Rows a second', format: compact, measure: (sample: JobSample) => sample.rowsPerSecond },
  { title: 'Lag', name: 'Lag', format: span, measure: (sample: JobSample) => sample.lagMillis ?? null },
];

export function JobCharts({ samples }: { readonly samples: readonly JobSample[] }): ReactNode {
  const [minutes, setMinutes] = useState<keyof typeof WINDOWS>('15');
  const since = (samples.at(-1)?.time ?? 0) - Number(minutes) * 60_000;
  const shown = samples.filter(({ time }) => time >= since);
  const x = shown.map(({ time }) => time / 1000);
  return (
    <div className="side-by-side job-charts">
      {CHARTS.map(({ title, name, format, measure }) => (
        <Panel
          key={title}
          title={title}
          tools={<Choice label="Period" choices={WINDOWS} value={minutes} onChange={setMinutes} />}
        >
          {shown.length < 2 ? (
            <Empty icon={ChartLine} title="No measurements yet" />
          ) : (
            <Chart
              label={title}
              axis="clock"
              look="area"
              xName="Time"
              format={format}
              data={{ x, series: [{ name, values: shown.map(measure) }] }}
            />
          )}
        </Panel>
      ))}
    </div>
  );
}
