import { ChartColumn } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { isNumeric, type RowSet } from '../grid/values.ts';
import { whole } from '../ui/format.ts';
import { Empty } from '../ui/notices.tsx';
import { Choice } from '../ui/sections.tsx';
import { Chart, MOST_SERIES } from './chart.tsx';
import { axisOf, resultData } from './result-data.ts';

const LOOKS = { bars: 'Bars', line: 'Line', points: 'Points' };
const ROW_NUMBER = -1;
const MOST_BARS = 500;

export function ResultChart({ columns, rows }: RowSet): ReactNode {
  const numeric = [...columns.keys()].filter((column) => isNumeric(columns[column]!));
  const [x, setX] = useState(() =>
    columns.length > 1 ? columns.findIndex((_, i) => i !== numeric.at(-1)) : ROW_NUMBER,
  );
  const [ys, setYs] = useState(numeric.slice(-1));
  const [look, setLook] = useState<keyof typeof LOOKS>(
    x === ROW_NUMBER || axisOf(columns[x]) === 'category' ? 'bars' : 'line',
  );
  const axis = look === 'bars' ? 'category' : axisOf(columns[x]);
  const drawn = look === 'bars' ? Math.min(rows.length, MOST_BARS) : rows.length;
  const data = useMemo(
    () => resultData({ columns, rows: rows.slice(0, drawn) }, x, ys, axis),
    [columns, rows, drawn, x, ys, axis],
  );
  if (numeric.length === 0) return <Empty icon={ChartColumn} title="A chart needs a column of numbers" />;
  return (
    <>
      <div className="toolbar chart-tools">
        <Choice label="Kind of chart" choices={LOOKS} value={look} onChange={setLook} />
        <label className="row">
          <span className="muted">X</span>
          <select value={x} onChange={({ target }) => setX(Number(target.value))}>
            <option value={ROW_NUMBER}>Row number</option>
            {[...columns.entries()].map(([column, { name }]) => (
              <option key={column} value={column}>
                {name}
              </option>
            ))}
          </select>
        </label>
        <span className="muted">Y</span>
        {numeric.map((column) => (
          <label key={column} className="row">
            <input
              type="checkbox"
              checked={ys.includes(column)}
              disabled={ys.length === (ys.includes(column) ? 1 : MOST_SERIES)}
              onChange={({ target }) => setYs(target.checked ? [...ys, column] : ys.filter((y) => y !== column))}
            />
            {columns[column]!.name}
          </label>
        ))}
        {drawn < rows.length && <span className="muted push">The first {whole(drawn)} rows</span>}
      </div>
      <Chart label="Chart of the result" data={data} axis={axis} look={look} xName={columns[x]?.name ?? 'Row'} />
    </>
  );
}
