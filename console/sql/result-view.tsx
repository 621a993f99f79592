import { useMutation } from '@tanstack/react-query';
import { Download, Radio } from 'lucide-react';
import { type ReactNode, useDeferredValue, useMemo, useState } from 'react';
import { Lexer } from '../../src/sql/parse/lexer.ts';
import { ResultChart } from '../chart/result-chart.tsx';
import { Grid } from '../grid/grid.tsx';
import { Summary } from '../grid/summary.tsx';
import { rowsWith } from '../grid/values.ts';
import { Button } from '../ui/button.tsx';
import { plural, whole } from '../ui/format.ts';
import { Badge, Failure } from '../ui/notices.tsx';
import { Choice } from '../ui/sections.tsx';
import { useWatched, type Watched } from '../ui/stored.ts';
import type { Result, Step } from './run.ts';

const VIEWS = { table: 'Table', chart: 'Chart', summary: 'Summary' };
const LIVE_VIEWS = { table: 'Table', changes: 'Changes', chart: 'Chart', summary: 'Summary' };
/** A download runs its statement again, which must change nothing. */
const ONLY_READS = new Set(['SELECT', 'WITH', 'VALUES', 'TABLE', '(', 'SHOW', 'DESCRIBE', 'DESC', 'EXPLAIN']);

export type View = keyof typeof LIVE_VIEWS;

interface ResultViewProps {
  readonly step: Step;
  readonly result: Result;
  /** Of the script. */
  readonly running: boolean;
  /** It outlasts the result. */
  readonly view: Watched<View>;
  readonly download: (sql: string) => Promise<void>;
  /** Goes first in the toolbar. */
  readonly children: ReactNode;
}

export function ResultView({ step, result, running, view: chosen, download, children }: ResultViewProps): ReactNode {
  const { columns, live, shown } = result;
  const liked = useWatched(chosen);
  const view = liked === 'changes' && !live ? 'table' : liked;
  const [filter, setFilter] = useState('');
  const wanted = useDeferredValue(filter);
  const all = view === 'changes' ? shown.changes : shown.rows;
  const rows = useMemo(() => rowsWith(all, wanted), [all, wanted]);
  const changeColumns = useMemo(() => [{ name: 'op', type: 'change' }, ...columns], [columns]);
  const saving = useMutation({ mutationFn: download });
  const verb = new Lexer(step.text).next().key;
  const part = live?.overflowed
    ? 'The latest '
    : step.end?.truncated || (!live && result.received > shown.rows.length)
      ? 'The first '
      : '';
  return (
    <>
      <div className="toolbar">
        {children}
        <Choice
          label="View"
          choices={(live ? LIVE_VIEWS : VIEWS) as typeof LIVE_VIEWS}
          value={view}
          onChange={(to) => chosen.set(to)}
        />
        {live && running && !step.end && (
          <Badge tone="good">
            <Radio />
            Live
          </Badge>
        )}
        <output className="muted">
          {part}
          {plural(shown.rows.length, 'row')}
          {live && ` from ${plural(result.received, 'change')}`}
          {wanted && `, ${whole(rows.length)} matching`}
        </output>
        <input
          type="search"
          className="push"
          placeholder="Filter rows"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
        {!live && ONLY_READS.has(verb) && (
          <Button
            icon={Download}
            title="Runs the query again, and saves all its rows"
            disabled={running}
            busy={saving.isPending}
            onClick={() => saving.mutate(step.text)}
          >
            CSV
          </Button>
        )}
      </div>
      {saving.error && <Failure error={saving.error} />}
      {view === 'table' &&
        (verb === 'EXPLAIN' ? (
          <pre className="fill padded scroll">{rows.flat().join('\n')}</pre>
        ) : (
          <Grid key={Number(all.length > 0)} columns={columns} rows={rows} arrivals={live?.arrivals} />
        ))}
      {view === 'changes' && <Grid columns={changeColumns} rows={rows} />}
      {view === 'chart' && <ResultChart columns={columns} rows={rows} />}
      {view === 'summary' && (
        <div className="fill">
          <Summary columns={columns} rows={rows} />
        </div>
      )}
    </>
  );
}
